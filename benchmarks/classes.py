"""Make up a class, and grade it as a teacher would."""

import json
import os
import random
import sys
from pathlib import Path
from typing import Any

from benchmarks.meter import Cost, metered
from benchmarks.peers.environments import ROOT
from grader.authoring import made_up
from grader.course import Assignment, Course

COURSE = Course(ROOT)
CORES = sorted(os.sched_getaffinity(0))[:2]
GRADER = [sys.executable, "-m", "grader"]


def make_class(assignment: Assignment, size: int, folder: Path, bare: bool = False) -> list[Path]:
    """No two files are alike, and a smaller class is the start of a larger one.

    bare: leave out the illustration cells.
    """
    rng, left_out = random.Random(0), set(assignment.illustrations if bare else ())
    master = json.loads(assignment.path.read_bytes())["cells"]
    folder.mkdir(parents=True)
    files = [folder / f"student{number:04}.ipynb" for number in range(size)]
    for file in files:
        notebook = json.loads(made_up.student(assignment, rng).file)
        # Real hand-ins have been run, so they carry the figures' weight.
        for cell, executed in zip(notebook["cells"], master):
            if "outputs" in executed:
                cell["outputs"] = executed["outputs"]
        notebook["cells"] = [c for c in notebook["cells"] if "".join(c["source"]) not in left_out]
        file.write_text(json.dumps(notebook, indent=1))
    return files


def grade(submitted: Path, grading: Path, cores: list[int] = CORES) -> Cost:
    """All of `grader grade`: start-up, confinement, the proof, the gradebook and the feedback."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    options = ["--dir", str(grading), "--jobs", str(len(cores))]
    cost = metered([*pinned, *GRADER, "grade", submitted, *options], ROOT)
    if ungraded := [each for each in results(grading).values() if each["status"] != "graded"]:
        raise RuntimeError(f"{len(ungraded)} files were not graded, such as {ungraded[0]}.")
    return cost


def results(grading: Path) -> dict[str, Any]:
    submissions = json.loads((grading / "results.json").read_bytes())["submissions"]
    return {submission["student"]: submission for submission in submissions}
