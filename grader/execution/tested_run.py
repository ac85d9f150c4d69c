"""Run a notebook with test cells among its own. Each test runs where it stands."""

import inspect
import io
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from course_utils.checking import cases
from course_utils.checking.observe import describe
from course_utils.checking.output import Recorder
from course_utils.running.statements import parse
from grader.execution.messages import OUT_OF_TIME, CellTest, CodeCell, Ran, Step, Verdict
from grader.execution.notebook_run import NotebookRun


class WroteToStderr(AssertionError):
    """A test cell wrote to standard error, which is one way for it to say that it failed."""


class _NoChecks:
    """Stands in for otter's `Notebook` and for `PublicTests`. The grader runs the tests itself."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


class TestedRun(NotebookRun):
    """A NotebookRun whose reply has a verdict on each test cell that came to an end."""

    def run(self, announce: Callable[[Step], None], recorder: Recorder) -> Ran:
        """Run the cells and the tests."""
        self._verdicts: dict[int, Verdict] = {}
        self._seeding = compile(self.request.seeding, "<seeding>", "exec")
        sys.modules["otter"] = otter = ModuleType("otter")
        vars(otter)["Notebook"] = _NoChecks
        vars(cases)["PublicTests"] = _NoChecks
        if any(test.kind != "cell" for test in self.request.tests.values()):
            self._namespace["grader"] = _NoChecks()  # in case the first cell was deleted
        return replace(super().run(announce, recorder), verdicts=self._verdicts)

    def _retry_too_early(self) -> list[int]:
        return []  # the tests have run, so it could change no score

    def _run_cell(self, cell: CodeCell, postponed: bool) -> None:
        test = self.request.tests.get(cell.number)
        if test is None or test.is_first:
            exec(self._seeding, self._namespace)
        if test is None:
            super()._run_cell(cell, postponed)
        elif (cell.number, 0) not in self.request.avoid:
            self._announce(Step(cell.number, 0, 1))
            self._verdicts[cell.number] = self._verdict(cell, test, postponed)

    def _verdict(self, cell: CodeCell, test: CellTest, postponed: bool) -> Verdict:
        self._line = 0
        try:
            with self._alarm.armed(self._share_of_time(cell.number)):
                if test.kind == "cell":
                    return _passed(self._run_as_cell(cell.source, test.ignored_stderr, postponed))
                cases.run_case(test.kind, cell.source, test.output, self._namespace)
            return Verdict()
        except BaseException as error:
            name = OUT_OF_TIME if self._alarm.rang else type(error).__name__
            return Verdict(name, describe(error), self._line, cause=self.causes.behind(error))

    def _run_as_cell(self, source: str, ignored_stderr: str, postponed: bool) -> object:
        """Run a test up to its first error, and return the value that Jupyter would show."""
        statements = parse(source, postponed)
        if isinstance(statements, SyntaxError):
            raise statements
        value, written = None, ""
        for statement in statements:
            self._line = statement.node.lineno
            with redirect_stderr(io.StringIO()) as errors:
                if statement.is_shown and not statement.code.co_flags & inspect.CO_COROUTINE:
                    value = eval(statement.code, self._namespace)
                else:
                    statement.run(self._namespace)
            text = errors.getvalue()
            if text and not written and not (ignored_stderr and re.search(ignored_stderr, text)):
                written, first_line = text, self._line
        if written:  # only now, since later cells may need what the rest of this one defines
            self._line = first_line
            raise WroteToStderr(written)
        return None if source.rstrip().endswith(";") else value


def _passed(value: object) -> Verdict:
    """The verdict on a test that raised nothing. A number that it ends with may be its score."""
    is_numpy = type(value).__module__ == "numpy"
    with suppress(ValueError):
        if (number := float(str(value) if is_numpy else repr(value))) >= 0:
            return Verdict(value=min(number, sys.float_info.max), is_numpy=is_numpy)
    return Verdict()
