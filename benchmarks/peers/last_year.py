"""Release an assignment and grade a class with the real tool, then import it and grade again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat

from benchmarks.classes import results
from benchmarks.meter import Cost, metered
from benchmarks.peers.assignments import Answers, answered, write_files, write_source
from benchmarks.peers.environments import install, variables
from benchmarks.peers.graders import INSIDE, Scores

SOURCE = "source/work/work.ipynb"


def release(peer: str, cells: list[Any], folder: Path, files: dict[str, str] | None = None) -> Path:
    """The students' notebook, as the tool itself makes it. `files` are the course's others."""
    write_files(files or {}, folder)
    write_source(cells, folder / SOURCE)
    if peer == "nbgrader":
        _run(peer, folder, "nbgrader", "generate_assignment", "work")
        return folder / "release/work/work.ipynb"
    _run(peer, folder, "otter", "assign", SOURCE, "dist", "--no-pdfs")
    shutil.copyfile(next(folder.glob("dist/autograder/*.zip")), folder / "autograder.zip")
    return folder / "dist/student/work.ipynb"


def write_class(released: Path, students: dict[str, Answers], to: Path) -> list[Path]:
    """One file for each student, named after them."""
    to.mkdir(parents=True)
    for student, answers in students.items():
        nbformat.write(answered(released, answers), to / f"{student}.ipynb")
    return sorted(to.iterdir())


def their_scores(peer: str, files: list[Path], folder: Path) -> tuple[Cost, Scores]:
    """Grade with the tool, in the folder in which it made the release."""
    programs = install(peer)
    for file in files:
        name = f"{file.stem}/work/work.ipynb" if peer == "nbgrader" else file.name
        (folder / "submitted" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / "submitted" / name)
    if peer == "nbgrader":
        cost = metered([programs / "nbgrader", "autograde", "work"], folder, variables(programs))
        _run(peer, folder, "python", str(INSIDE / "nbgrader_scores.py"))
    else:
        command = [programs / "python", INSIDE / "otter_batch.py"]
        cost = metered(command, folder, variables(programs))
    return cost, json.loads((folder / "scores.json").read_bytes())


def our_scores(handed_in: Path, folder: Path) -> tuple[Cost, Scores]:
    """Import the same source, and grade a folder of files. Only the grading is timed."""
    course, grader = folder / "course", [sys.executable, "-m", "grader"]
    course.mkdir()
    subprocess.run(
        [*grader, "import", folder / SOURCE], cwd=course, check=True, capture_output=True
    )
    cost = metered([*grader, "grade", handed_in], course)
    return cost, {
        student: {name: each["score"] for name, each in submission["exercises"].items()}
        for student, submission in results(course / "grading").items()
    }


def differences(ours: Scores, theirs: Scores) -> list[str]:
    """Each tested item on which the tool gave one of its students another score."""
    return [
        f"{student}, {name}: {score} here and {scores[name]} there"
        for student, scores in theirs.items()
        for name, score in ours[student].items()
        if abs(score - scores[name]) > 1e-4
    ]


def _run(peer: str, folder: Path, program: str, *arguments: str) -> None:
    programs = install(peer)
    command = [programs / program, *arguments]
    subprocess.run(command, cwd=folder, env=variables(programs), check=True, capture_output=True)
