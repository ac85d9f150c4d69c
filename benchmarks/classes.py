"""Make up a class, and grade it as a teacher would."""

import json
import os
import random
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from benchmarks.feedback import IMPORTS, read_answers
from benchmarks.meter import Cost, metered
from benchmarks.peers.environments import ROOT
from course_utils.running.skipping import binds
from grader.authoring import made_up
from grader.course import Assignment, Course

COURSE = Course(ROOT)
CORES = sorted(os.sched_getaffinity(0))[:2]
GRADER = [sys.executable, "-m", "grader"]

Habit = Literal["functions only", "as released", "played with", "lived in"]
SCRATCH = """\
scratch = np.random.default_rng({number}).normal(size=200)
plt.hist(scratch)
plt.show()
vars()"""


def make_class(
    assignment: Assignment, size: int, folder: Path, habit: Habit = "as released"
) -> list[Path]:
    """Write the files of a made-up class. Each student has an id, and so data, of their own.

    No two files are alike, and a smaller class is the start of a larger one.

    habit: "functions only" leaves out the illustrations and the investigation. In "played with",
        each student has edited two illustrations, and added a cell that plots and calls `vars()`.
        In "lived in", besides, half the mistakes in functions are ones that no catalogue lists.
    """
    rng = random.Random(0)
    master = json.loads(assignment.path.read_bytes())["cells"]
    checked = {exercise.cell for exercise in assignment.exercises.values()}
    folder.mkdir(parents=True)
    files = [folder / f"student{number:04}.ipynb" for number in range(size)]
    for number, file in enumerate(files):
        student = made_up.student(assignment, rng)
        notebook = json.loads(student.file)
        # Real hand-ins have been run, so they carry the figures' weight. The solution's verdicts
        # from `check` are left out, since they would contradict a wrong answer.
        for index, (cell, executed) in enumerate(zip(notebook["cells"], master)):
            if "outputs" in executed:
                cell["outputs"] = [
                    output
                    for output in executed["outputs"]
                    if index not in checked or "image/png" in output.get("data", {})
                ]
        if habit == "functions only":
            notebook["cells"] = _functions_only(assignment, notebook["cells"])
        if habit in ("played with", "lived in"):
            _play(assignment, notebook["cells"], number)
        if habit == "lived in":
            _stray_from_the_catalogue(assignment, notebook["cells"], student.mistakes, number)
        file.write_text(json.dumps(notebook, indent=1))
    return files


def _functions_only(assignment: Assignment, cells: list[Any]) -> list[Any]:
    steps = [step.cell for step in assignment.steps.values()]
    functions = {each.cell for each in assignment.exercises.values() if not each.is_step}
    investigation = set(range(min(steps), max(steps) + 1)) - functions if steps else set()
    return [
        cell
        for index, cell in enumerate(cells)
        if index not in investigation and cell["source"] not in assignment.illustrations
    ]


def _play(assignment: Assignment, cells: list[Any], number: int) -> None:
    illustrations = [cell for cell in cells if cell["source"] in assignment.illustrations]
    for cell in random.Random(number).sample(illustrations, min(2, len(illustrations))):
        cell["source"] += f"\ntried = {number}"
    cells.append(cells[-1] | {"id": "scratch", "source": SCRATCH.format(number=number)})


def _stray_from_the_catalogue(
    assignment: Assignment, cells: list[Any], wrong: Iterable[str], number: int
) -> None:
    chance = random.Random(number)
    for name in wrong:
        if (unlisted := _unlisted_mistakes().get(name)) and chance.random() < 0.5:
            exercise, body = assignment.exercises[name], chance.choice(unlisted)
            head = f"def {name}({', '.join(exercise.parameters)}):\n"
            words = set(re.findall(r"\w+", body))
            imports = [line for line in IMPORTS.splitlines() if words & binds(line)]
            answer = "\n".join([*imports, head + textwrap.indent(body, "    ")])
            cell = made_up.cells(assignment, {name: answer})[exercise.cell]
            cells[exercise.cell]["source"] = cell.source


@cache
def _unlisted_mistakes() -> dict[str, list[str]]:
    """The bodies of the faulty answers on which explanations are measured, by exercise."""
    bodies: dict[str, list[str]] = {}
    for answer in read_answers():
        bodies.setdefault(answer.exercise, []).append(answer.body)
    return bodies


def grade(
    submitted: Path,
    grading: Path,
    cores: list[int] = CORES,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> Cost:
    """All of `grader grade`: start-up, confinement, the proof, the gradebook and the feedback."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    options = ["--dir", str(grading), "--jobs", str(len(cores)), *options]
    environment = {**os.environ, **(variables or {})}
    cost = metered([*pinned, *GRADER, "grade", submitted, *options], ROOT, environment)
    if ungraded := [each for each in results(grading).values() if each["status"] != "graded"]:
        raise RuntimeError(f"{len(ungraded)} files were not graded, such as {ungraded[0]}.")
    return cost


def results(grading: Path) -> dict[str, Any]:
    """What a grading folder's results.json says of each student."""
    submissions = json.loads((grading / "results.json").read_bytes())["submissions"]
    return {submission["student"]: submission for submission in submissions}
