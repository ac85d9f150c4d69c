"""One notebook, run and ready for calls. A process that dies is replaced by replaying it."""

import io
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Protocol, Self
from unittest.mock import Mock

from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree, WireError
from grader.course import Assignment
from grader.execution.kernel import Kernel
from grader.execution.messages import (
    CRASH,
    OUT_OF_TIME,
    Call,
    CodeCell,
    Failure,
    Ran,
    Reply,
    Request,
    Run,
    Selection,
    Step,
)
from grader.execution.process import Process, Stopped, Watched, out_of_budget
from grader.records import Cell

MAX_REPLAYS = 30
_GARBLED = "it tampered with the grader's connection"


class Link(Protocol):
    spent: float

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply: ...
    def close(self) -> object: ...


class InProcess:
    """For the course's own code only: no limits and no confinement."""

    spent = 0.0

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        namespace = {"__name__": "__main__", "get_ipython": Mock(), "display": Mock()}
        self._kernel = Kernel(namespace, None)

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        with (
            chdir(self._folder),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            return self._kernel.respond(request, announce)

    def close(self) -> None:
        pass


class Session:
    def __init__(
        self, assignment: Assignment, cells: list[Cell], start: Callable[[], Process] | None = None
    ) -> None:
        """Without `start`, the cells are trusted and run in this process."""
        self.cells = cells
        self._assignment, self._start = assignment, start
        self._link: Link | None = None
        self._spent, self._calls, self._replays = 0.0, 0, 0
        self._fatal: dict[Step, Failure] = {}
        self.stopped: Stopped | None = None  # set once nothing more can be run
        try:
            self.ran = self._run()
        except BaseException:
            self._hang_up()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._hang_up()

    def call(
        self, selection: Selection, target: str | int, attribute: str | None, arguments: Tree
    ) -> Outcome:
        if self._link is None and self.stopped is None:
            self._run()
        try:
            if self._link is None:
                raise self.stopped or Stopped(CRASH, _GARBLED)
            self._calls += 1
            call = Call(self._calls, selection, target, attribute, arguments)
            reply = self._link.respond(call, lambda step: None)
            if not isinstance(reply, Reply) or reply.number != call.number:
                raise Stopped(CRASH, _GARBLED)
            _ = reply.outcome.result  # raises if it is malformed
        except (Stopped, WireError) as error:
            self._hang_up()
            stop = (
                error if isinstance(error, Stopped) else Stopped(CRASH, "its result is malformed")
            )
            return Outcome(error=stop.error, detail=stop.detail)
        if reply.outcome.error in (OUT_OF_TIME, CRASH):
            # The words for these are shown after hidden calls too, so they must be our own.
            detail = f"stopped after {self._assignment.limits.step_seconds:g} s of CPU"
            return Outcome(None, OUT_OF_TIME, detail, reply.outcome.file, reply.outcome.line)
        return reply.outcome

    def _run(self) -> Ran:
        assignment, limits = self._assignment, self._assignment.limits
        unchanged = {source.strip() for source in assignment.illustrations}
        cells = [
            CodeCell(number, cell.source, cell.source.strip() in unchanged)
            for number, cell in enumerate(self.cells, 1)
            if cell.kind == "code"
        ]
        blanks = {assignment.released[e.cell].source.strip() for e in assignment.exercises.values()}
        stubs = [cell.number for cell in cells if cell.source.strip() in blanks]
        variables = [name for name, each in assignment.exercises.items() if each.is_variable]
        functions = [name for name in assignment.exercises if name not in variables]
        while self._spent <= limits.total_seconds and self._replays <= MAX_REPLAYS:
            self._replays += 1
            steps = deque([Step(0, 0, 0)], maxlen=1)
            if self._start is None:
                self._link = InProcess(assignment.path.parent)
            else:
                self._link = Watched(self._start(), limits, self._spent)
            try:
                run = Run(cells, functions, variables, list(self._fatal), stubs)
                ran = self._link.respond(run, steps.append)
                if not isinstance(ran, Ran):
                    raise Stopped(CRASH, _GARBLED)
                return Ran(ran.bindings, [*self._fatal.values(), *ran.failures], ran.reordered)
            except Stopped as stop:
                self._hang_up()
                self._fatal[steps[0]] = Failure(steps[0], stop.error, stop.detail)
        crashes = Stopped(CRASH, f"Python had to be restarted more than {MAX_REPLAYS} times")
        self.stopped = out_of_budget(limits) if self._spent > limits.total_seconds else crashes
        return Ran({}, list(self._fatal.values()), [])

    def _hang_up(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()
            self._spent = link.spent
