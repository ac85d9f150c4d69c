"""A process that runs a saved notebook, and reports which exercises fail `check`.

It splits the cells, chooses among them and handles their magics with the grader's own code. As in
the grader, a statement that fails or never ends stops nothing after it, and one that ran too early
is tried again. Unlike the grader, it is not confined, and has no hidden checks.

    python -m course_utils.handin.rehearsal CELLS.json VERDICTS.json
"""

import _thread
import builtins
import getpass
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import course_utils
from course_utils.checking import history
from course_utils.checking.check import verdict_on
from course_utils.checking.examples import released, this_notebook
from course_utils.running.magics import QuietShell, nothing
from course_utils.running.skipping import worth_running
from course_utils.running.statements import Statement, statements

STEP_SECONDS = 10


@dataclass(frozen=True, eq=False)
class _Cell:
    """A code cell, with the marks that `skipping.Cell` describes."""

    source: str
    skippable: bool
    may_be_play: bool
    is_set_up: bool = False


def verdicts(cells: list[dict[str, Any]]) -> dict[str, str]:
    """Run the cells, and give the reason for each exercise that is unanswered or failing."""
    shell = QuietShell.instance()
    shell.home, namespace = Path.cwd(), shell.user_ns
    _answer_nobody()
    graded = {name for notebook in released() for name in notebook.exercises}
    too_early = []
    for cell in worth_running(_code_cells(cells), graded):
        history.note_cell(cell.source)  # `check` looks there for the code of a step
        for statement in statements(cell.source):
            if isinstance(_error_of(statement, namespace), NameError):
                too_early.append(statement)
    for statement in too_early:
        _error_of(statement, namespace)

    notebook = this_notebook(namespace)
    if notebook is None:
        return {"the notebook": "the `examples` folder is not beside it, so it cannot be checked."}
    reasons = {}
    for name in notebook.exercises:
        try:
            with _time_limit():
                if not (report := verdict_on(notebook, name, namespace)).is_fine:
                    reasons[name] = report.message
        except KeyboardInterrupt:
            reasons[name] = f"still running after {STEP_SECONDS} s. Is there an endless loop?"
    return reasons


def _code_cells(cells: list[dict[str, Any]]) -> list[_Cell]:
    given = {fingerprint for notebook in released() for fingerprint in notebook.cells}
    found = []
    for cell in cells:
        if cell["cell_type"] == "code":
            source = "".join(cell["source"])
            is_illustration = "illustration" in cell.get("metadata", {}).get("tags", [])
            is_edited = history.fingerprint(history.code_of(source)) not in given
            found.append(
                _Cell(source, is_illustration and not is_edited, is_illustration and is_edited)
            )
    return found


def _error_of(statement: Statement, namespace: dict[str, Any]) -> BaseException | None:
    """Run a statement. What an error costs shows in the verdicts."""
    try:
        with _time_limit():
            statement.run(namespace)
    except BaseException as error:
        return error
    return None


@contextmanager
def _time_limit() -> Iterator[None]:
    """Raise KeyboardInterrupt in code that goes on too long. This works on Windows too."""
    timer = threading.Timer(STEP_SECONDS, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _answer_nobody() -> None:
    stand_ins: list[tuple[Any, str, Any]] = [
        (course_utils, "submit", nothing),
        (builtins, "input", lambda *args: ""),
        (getpass, "getpass", lambda *args, **kwargs: ""),
    ]
    for owner, name, stand_in in stand_ins:
        setattr(owner, name, stand_in)


if __name__ == "__main__":
    job, report_path = map(Path, sys.argv[1:])
    # Started in the background, a process inherits deafness to interrupts, and so to the limit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The shell takes over `__main__`, and this module's globals would go with it.
    this_module = sys.modules[__name__]
    report_path.write_text(json.dumps(verdicts(json.loads(job.read_bytes()))), encoding="utf-8")
    os._exit(0)  # without waiting for the student's threads
