import os
import platform
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks.table import HEADER

PARTS = (
    "models",
    "study",
    "whole_class",
    "moving",
    "nbclient",
    "one_file",
    "analysis",
    "scale",
    "imports",
)
LIBRARIES = ("numpy", "pandas", "scikit-learn", "statsmodels", "nbclient")


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return (
        f"{next(iter(models), platform.machine())}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {platform.release()}, "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
        + f". Other work took {psutil.cpu_percent(1):.0f}% of the CPU at the start."
    )


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--quick", is_flag=True, help="Tiny samples, to see that it runs. Not for figures.")
def main(parts: tuple[str, ...], quick: bool) -> None:
    """Measure these parts, or all, and print a Markdown table. Needs Linux and a quiet machine."""
    if platform.system() != "Linux":
        raise click.ClickException("The benchmarks need Linux, as confined grading does.")
    # Before NumPy loads, here or in any tool: idle BLAS threads spin, and would count as work.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    click.echo(f"{machine()}\n")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # every tool inherits this
    click.echo(HEADER)
    minutes = []
    for part in parts or PARTS:
        start = time.perf_counter()
        with TemporaryDirectory(prefix="benchmark-") as scratch:
            for row in import_module(f"benchmarks.{part}").measure(Path(scratch), quick):
                click.echo(row)
        minutes.append(f"{part} {(time.perf_counter() - start) / 60:.1f}")
    click.echo(f"\nMinutes taken: {', '.join(minutes)}.")


if __name__ == "__main__":
    main()
