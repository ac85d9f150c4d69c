"""A process that runs a notebook's cells much as the grader does, and reports what fails `check`.

As in the grader, a statement that fails or never ends stops nothing after it, one that ran too
early is tried again, and illustrations that no other cell needs are left out.

    python -m course_utils.handin.rehearsal CELLS.json VERDICTS.json
"""

import _thread
import ast
import builtins
import getpass
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

import course_utils
from course_utils.checking.check import verdict_on
from course_utils.checking.examples import this_notebook

STEP_SECONDS = 10


@contextmanager
def time_limit() -> Iterator[None]:
    """Raise KeyboardInterrupt in code that goes on too long. This works on Windows too."""
    timer = threading.Timer(STEP_SECONDS, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class TolerantShell(InteractiveShell):
    """Runs every statement of a cell, whatever became of those before it."""

    too_early: list[CodeType] = []

    async def run_code(
        self, code_obj: CodeType, result: Any = None, *, async_: bool = False
    ) -> bool:
        """Run one statement. Returning False lets the cell go on."""
        try:
            with time_limit():
                outcome = eval(code_obj, self.user_global_ns, self.user_ns)
                if async_:
                    await outcome
        except NameError:
            self.too_early.append(code_obj)
        except BaseException:  # what it costs shows in the verdicts
            pass
        return False

    def system(self, command: str) -> None:
        """Do nothing: the grader runs no commands, and one may be `!pip install`."""


def verdicts(cells: list[dict[str, Any]]) -> dict[str, str]:
    """Run the cells, and give the reason for each exercise that is unanswered or failing."""
    shell = TolerantShell.instance()
    _answer_nobody()
    for source in _worth_running(shell, cells):
        shell.run_cell(source, store_history=True)
    for statement in list(shell.too_early):
        with suppress(BaseException), time_limit():
            eval(statement, shell.user_ns)

    notebook = this_notebook(shell.user_ns)
    if notebook is None:
        return {"the notebook": "the `examples` folder is not beside it, so it cannot be checked."}
    reasons = {}
    for name in notebook.exercises:
        try:
            with time_limit():
                if not (report := verdict_on(notebook, name, shell.user_ns)).is_fine:
                    reasons[name] = report.message
        except KeyboardInterrupt:
            reasons[name] = f"still running after {STEP_SECONDS} s. Is there an endless loop?"
    return reasons


def _answer_nobody() -> None:
    stand_ins: list[tuple[Any, str, Any]] = [
        (course_utils, "submit", lambda *args, **kwargs: None),
        (builtins, "input", lambda *args: ""),
        (getpass, "getpass", lambda *args, **kwargs: ""),
    ]
    for owner, name, stand_in in stand_ins:
        setattr(owner, name, stand_in)


def _worth_running(shell: InteractiveShell, cells: list[dict[str, Any]]) -> list[str]:
    """The code. Illustrations are in it only if another cell reads a name that one alone sets."""
    code = [
        ("".join(cell["source"]), "illustration" in cell.get("metadata", {}).get("tags", []))
        for cell in cells
        if cell["cell_type"] == "code"
    ]
    work = [source for source, is_illustration in code if not is_illustration]
    read, set_by_work = _names(shell, work)
    _, set_by_any = _names(shell, [source for source, _ in code])
    return [source for source, _ in code] if read & (set_by_any - set_by_work) else work


def _names(shell: InteractiveShell, sources: list[str]) -> tuple[set[str], set[str]]:
    """The names that these cells read, and those that they set."""
    read, bound = set(), set()
    for source in sources:
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(shell.transform_cell(source))):
                match node:
                    case ast.Name(id=name, ctx=ast.Load()):
                        read.add(name)
                    case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.arg(arg=name):
                        bound.add(name)
                    case ast.alias(name=name, asname=alias):
                        bound.add(alias or name)
    return read, bound


if __name__ == "__main__":
    job, report_path = map(Path, sys.argv[1:])
    # Started in the background, a process inherits deafness to interrupts, and so to `time_limit`.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The shell takes over `__main__`, and this module's globals would go with it.
    this_module = sys.modules[__name__]
    report_path.write_text(json.dumps(verdicts(json.loads(job.read_bytes()))), encoding="utf-8")
    os._exit(0)  # without waiting for the student's threads
