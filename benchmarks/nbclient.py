"""Grading each of the other notebooks, against merely executing it with nbclient."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.classes import CORES, COURSE, grade, make_class
from benchmarks.meter import metered
from benchmarks.peers.environments import variables
from benchmarks.peers.graders import without_check, write
from benchmarks.table import Row

LEFT_OUT = ("03", "06", "08", "14")  # those of `whole_class`, and the project
# It reports its own imports' CPU time, which a batch would pay only once.
EXECUTE = """
import pathlib, sys, time, nbclient, nbformat
pathlib.Path("start-up").write_text(str(time.process_time()))
notebook = nbformat.read("work.ipynb", 4)
client = nbclient.NotebookClient(notebook, allow_errors=True, store_widget_state=False)
client.comm_open_handlers.clear()  # following a slider's output can hang it
client.execute()
"""


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    size = 10 if quick else 200
    others = [name for name in COURSE.assignments if name[:2] not in LEFT_OUT]
    ours, samples = {}, []
    for name in others[:1] if quick else others:
        folder = scratch / name
        files = make_class(COURSE.assignments[name], size, folder / "class", "lived in")
        ours[name] = grade(folder / "class", folder / "grading").cpu / size
        write(folder / "work.ipynb", without_check(files[0]))
        samples.append(folder)
    with ThreadPoolExecutor(len(CORES)) as threads:
        for name, theirs in zip(ours, threads.map(_execute, samples)):
            yield Row(f"{name[:2]}, lived in, class of {size}", ours[name], "nbclient", theirs, 20)


def _execute(folder: Path) -> float:
    cost = metered([sys.executable, "-c", EXECUTE], folder, variables(Path(sys.executable).parent))
    return cost.cpu - float((folder / "start-up").read_text())
