"""Lay out an assignment as each peer wants it, grade some files, and read the scores back."""

import json
import re
import subprocess
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.meter import Cost, Stalled, metered
from benchmarks.peers.environments import install, variables
from benchmarks.peers.recording import converted, record
from course_utils.checking.waiting import GRADERS_READY
from grader.course import Assignment

INSIDE = Path(__file__).with_name("inside")
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
OTTER_TEST = """\
from otter.test_files import test_case
from replay import replay

OK_FORMAT = False
name = {name!r}

@test_case(points={points})
def test_recorded_calls(env):
    replay(name, env[name])
"""

Scores = dict[str, dict[str, float]]  # by student, then exercise


def otter(assignment: Assignment, files: Sequence[Path], folder: Path) -> tuple[Cost, Scores]:
    """Grade the files with `otter.api.grade_submission`, in one process."""
    programs = install("otter")
    for file in files:
        write(folder / "submitted" / file.name, without_check(file))
    with zipfile.ZipFile(folder / "autograder.zip", "w") as bundle:
        for name, content in _support(assignment).items():
            bundle.writestr(f"files/{name}", content)
        for name, exercise in converted(assignment).items():
            test = OTTER_TEST.format(name=name, points=exercise.points)
            bundle.writestr(f"tests/{name}.py", test)
    cost = metered([programs / "python", INSIDE / "otter_batch.py"], folder, variables(programs))
    return cost, json.loads((folder / "scores.json").read_bytes())


def nbgrader(assignment: Assignment, files: Sequence[Path], folder: Path) -> tuple[Cost, Scores]:
    """Grade the files with one `nbgrader autograde`."""
    programs = install("nbgrader")
    env = variables(programs)
    tests = [_nbgrader_test(name, each.points) for name, each in converted(assignment).items()]
    # Only the tests are registered, which gives nbgrader the fewest cells to verify and store.
    write(folder / "source/work/work.ipynb", tests)
    for name, content in _support(assignment).items():
        (folder / "source/work" / name).write_bytes(content)
    for file in files:
        write(folder / "submitted" / file.stem / "work/work.ipynb", without_check(file) + tests)

    def untimed(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)

    untimed(programs / "nbgrader", "generate_assignment", "work")
    cost = metered([programs / "nbgrader", "autograde", "work"], folder, env)
    untimed(programs / "python", INSIDE / "nbgrader_scores.py")
    return cost, json.loads((folder / "scores.json").read_bytes())


GRADERS = {"nbgrader": nbgrader, "otter": otter}


def run_peer(
    peer: str, assignment: Assignment, files: Sequence[Path], folder: Path
) -> tuple[Cost, Scores]:
    """nbclient, inside both peers, now and then hangs on a slider. That run is not counted."""
    for attempt in range(3):
        with suppress(Stalled):
            return GRADERS[peer](assignment, files, folder / str(attempt))
    raise Stalled(f"{peer} hung three times on {assignment.name}.")


def _nbgrader_test(name: str, points: float) -> nbformat.NotebookNode:
    flags = {"grade": True, "locked": True, "solution": False, "task": False}
    metadata = {"nbgrader": flags | {"grade_id": name, "points": points, "schema_version": 3}}
    return new_code_cell(f"from replay import replay\nreplay({name!r}, {name})", metadata=metadata)


def _support(assignment: Assignment) -> dict[str, bytes]:
    recordings = {f"{name}.pickle": calls for name, calls in record(assignment).items()}
    return recordings | {"replay.py": (INSIDE / "replay.py").read_bytes()}


def without_check(file: Path) -> list[nbformat.NotebookNode]:
    """A file's cells less their calls of `check`, which our grader does not replay either.

    `ready` would run the checks too, so a first cell makes it say yes at no cost.
    """
    cells = nbformat.read(file, as_version=4).cells
    for cell in cells:
        if cell.cell_type == "code":
            cell.source = re.sub(r"(?m)^check\(.*\)$", "", cell.source)
    return [new_code_cell(f"{GRADERS_READY} = lambda exercises: True"), *cells]


def write(path: Path, cells: list[nbformat.NotebookNode]) -> None:
    """Save cells as a notebook, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
