"""`grader build`: prove each assignment, then release it."""

import filecmp
import shutil
from functools import partial
from pathlib import Path

import matplotlib
import nbformat

from course_utils.checking.waiting import WAITING
from grader.authoring import cell_release, release
from grader.authoring.public_checks import PublicExamples
from grader.authoring.validate import problems
from grader.course import Assignment, Course
from grader.course.tested.assignment import CellAssignment
from grader.errors import Refusal
from grader.scoring.suite import CheckSuite


def build(course: Course, assignment: Assignment, check: bool, execute: bool) -> list[Path]:
    """Write an assignment's student notebook, examples and data under `notebooks/`.

    Returns the files that were out of date. With `check`, they are left so. With `execute`, the
    master is run and saved first. Raises Refusal, with every slip that was found.
    """
    # The master runs in this process, where `plt.show()` must not open a window and wait.
    matplotlib.use("agg")
    if isinstance(assignment, CellAssignment):
        cell_release.prove(assignment)
        examples_text = cell_release.examples_text(assignment)
        notebook_text = partial(cell_release.notebook_text, assignment)
        execute = False  # none of its outputs is released
    else:
        public = _prove(assignment)
        examples_text = release.examples_text(public.example_sets.values(), public.fingerprints)
        notebook_text = partial(release.notebook_text, assignment)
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

    update(examples, examples_text)
    if execute:  # after the examples, which the master's own calls of `check` read
        _execute(assignment.path)
    update(notebook, notebook_text())
    for source in assignment.released_data_files:
        copy = folder / source.relative_to(assignment.path.parent)
        if not (copy.exists() and filecmp.cmp(source, copy, shallow=False)):
            stale.append(copy)
            if not check:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
    return stale


def _prove(assignment: Assignment) -> PublicExamples:
    """Read the assignment afresh, going on after each slip so that all are told at once."""
    slips: list[str] = []
    try:
        suite = CheckSuite(Assignment(assignment.path, assignment.limits, slips.append), "build")
        examples = PublicExamples(suite)
        slips.extend(problems(suite, examples))
    except Refusal as refusal:  # as when the checks cannot be imported
        slips.append(str(refusal))
    if slips:
        raise Refusal("\n".join(dict.fromkeys(slips)))
    return examples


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
    try:
        client.execute()
    except (CellExecutionError, CellTimeoutError) as error:
        raise Refusal(f"{path.name} does not run:\n{error}") from error
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            if WAITING.items() <= output.get("metadata", {}).items():
                raise Refusal(f"{path.name}, cell {number}: {output.data['text/plain']}")
        if release.shows_widget(cell):
            cell.outputs = []  # a slider is dead without its kernel
    nbformat.write(notebook, path)
