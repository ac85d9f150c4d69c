"""`grader build`: prove each assignment, then release it."""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path

import nbformat

from course_utils.checking.waiting import WAITING
from grader.authoring import release
from grader.authoring.validate import problems
from grader.course import Assignment, Course
from grader.errors import Refusal
from grader.scoring.suite import CheckSuite


def build(course: Course, assignment: Assignment, check: bool, execute: bool) -> list[Path]:
    """Returns the files that were out of date. With `check`, they are left so."""
    os.environ.setdefault("MPLBACKEND", "agg")
    _refuse_shared_names(course, assignment)
    suite = CheckSuite(assignment, seed="build")
    if found := list(problems(suite)):
        raise Refusal("\n".join(found))
    folder = course.root / "notebooks"
    notebook, examples = folder / assignment.path.name, folder / f"examples/{assignment.name}.json"
    stale = []

    def update(path: Path, text: str) -> None:
        if not release.is_current(path, text):
            stale.append(path)
            if not check:
                if path == notebook:
                    release.refuse_if_worked_in(path)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")

    example_sets = [suite.example_set(name, public=True) for name in assignment.exercises]
    update(examples, release.examples_text(example_sets))
    if execute:  # after the examples, which the master's own calls of `check` read
        _execute(assignment.path)
    update(notebook, release.notebook_text(assignment))
    for source in assignment.data_files:
        copy = folder / source.relative_to(assignment.path.parent)
        if not (copy.exists() and filecmp.cmp(source, copy, shallow=False)):
            stale.append(copy)
            if not check:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
    return stale


def _refuse_shared_names(course: Course, assignment: Assignment) -> None:
    for other in course.assignments.values():
        shared: set[str] = set()
        with suppress(Refusal):  # a slip in another notebook stops the build of that one
            shared = set() if other is assignment else set(other.exercises)
        for name in shared & set(assignment.exercises):
            raise Refusal(
                f"{assignment.exercises[name].where}: `{name}` is also an exercise in "
                f"{other.exercises[name].where}. Rename one of them."
            )


def _execute(path: Path) -> None:
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError

    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=600,
        resources={"metadata": {"path": str(path.parent)}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    # When nbclient plays the browser's part for a slider, it now and then waits for ever.
    client.comm_open_handlers.clear()
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    try:
        client.execute(env=environment)
    except (CellExecutionError, CellTimeoutError) as error:
        raise Refusal(f"{path.name} does not run:\n{error}") from error
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            if WAITING.items() <= output.get("metadata", {}).items():
                raise Refusal(f"{path.name}, cell {number}: {output.data['text/plain']}")
        if release.shows_widget(cell):
            cell.outputs = []  # a slider is dead without its kernel
    nbformat.write(notebook, path)
