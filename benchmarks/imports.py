"""Commands that grade nothing must not wait for the scientific stack."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.classes import COURSE, GRADER, grade, make_class
from benchmarks.peers.environments import ROOT
from benchmarks.table import Bound

STACK = re.compile(r"\| +(?:numpy|pandas|scipy|sklearn|statsmodels|matplotlib|IPython)$", re.M)


def measure(scratch: Path, quick: bool) -> Iterator[Bound]:
    submitted, grading, roster = scratch / "class", scratch / "grading", scratch / "roster.csv"
    files = make_class(COURSE.assignment("03"), 3 if quick else 30, submitted)
    roster.write_text("id,name\n" + "".join(f"{file.stem},{file.stem}\n" for file in files))
    grade(submitted, grading)
    export = ["--into", roster, "--to", scratch / "upload.csv", "--dir", grading, "--auto-only"]
    commands: dict[str, list] = {
        "`grader --help`": ["--help"],
        "`grader export`": ["export", "03", *export],
        "`grader grade` with nothing new": ["grade", submitted, "--dir", grading],
    }
    for what, arguments in commands.items():
        env, start = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, time.perf_counter()
        run = subprocess.run(
            [*GRADER, *arguments], cwd=ROOT, env=env, capture_output=True, text=True
        )
        if run.returncode:
            raise RuntimeError(f"{what} failed:\n{run.stderr[-1000:]}")
        what = f"{what} ({time.perf_counter() - start:.2f} s), imports from the stack"
        yield Bound(what, len(STACK.findall(run.stderr)), 0, "packages")
