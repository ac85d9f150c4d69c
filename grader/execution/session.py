"""One notebook, run and ready for calls. A process that dies is replaced by replaying it."""

import io
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any, Protocol, Self
from unittest.mock import Mock

from msgspec.structs import replace

from course_utils.checking.examples import ExampleSet
from course_utils.checking.observe import Outcome
from course_utils.checking.repair.findings import Findings
from course_utils.checking.wire import Tree, WireError
from grader.course import Assignment
from grader.execution.kernel import Kernel
from grader.execution.layout import Layout
from grader.execution.messages import (
    CRASH,
    OUT_OF_TIME,
    RUN_AWAY,
    Call,
    Cause,
    Failure,
    Pin,
    Ran,
    Reply,
    Request,
    Run,
    Search,
    Selection,
    Step,
    StepPlan,
)
from grader.execution.process import Process, Stopped, Watched, out_of_budget
from grader.records import Cell

MAX_REPLAYS = 30
_GARBLED = "it tampered with the grader's connection"

Start = Callable[[], Process]


class Link(Protocol):
    """The way to a kernel. `spent` is the CPU time of the submission so far."""

    spent: float

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        """Have the kernel carry out a request. `announce` is told of each statement first."""

    def close(self) -> object:
        """End the kernel."""


class InProcess:
    """A kernel for the course's own code only: no limits and no confinement."""

    spent = 0.0

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.namespace = {"__name__": "__main__", "get_ipython": Mock(), "display": Mock()}
        self._kernel = Kernel(self.namespace, None)

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        """Carry out a request in the master's folder, quietly."""
        with (
            chdir(self._folder),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            return self._kernel.respond(request, announce)

    def close(self) -> None:
        """There is no process to end."""


class Session:
    """A notebook that has been run, and whose answers can now be called.

    start: starts a confined process among the student's files. Without it the cells are
        trusted, and run in this process.
    start_clean: starts one with the course's files alone, for the solution. By default, `start`.
    draw: the cells whose figures are to be made into pictures.
    pins, replacements: right steps, and right functions as source, in place of the notebook's.
    inputs: for each step of which variants will be run, the variables that those read.
    without: the numbers of cells that are not to be run.
    after: an earlier run of the same cells. Its time counts, and what hung in it is left out.
        Its process is taken over if nothing in it could change this run, since a new one costs
        more than most notebooks do.
    retrying: the cells in which it is not left out, since what made it hang may be mended.
    reusing: a session that is finished with, whose process is taken over. Only the solution's is.
    request: what to run, if that is not just `cells`, as with test cells among them.

    Example:

        with Session(assignment, cells, start) as session:
            outcome = session.call(Selection("sigmoid"), "sigmoid", None, encode(((0.5,), {})))
    """

    def __init__(
        self,
        assignment: Assignment,
        cells: list[Cell],
        start: Start | None = None,
        *,
        start_clean: Start | None = None,
        draw: Collection[int] = (),
        pins: Sequence[Pin] = (),
        replacements: Mapping[str, str] | None = None,
        inputs: Mapping[str, list[str]] | None = None,
        without: Collection[int] = (),
        after: "Session | None" = None,
        retrying: Collection[int] = (),
        reusing: "Session | None" = None,
        request: Run | None = None,
    ) -> None:
        self.assignment, self.cells, self.layout = assignment, cells, Layout(assignment, cells)
        self.start, self.start_clean, self.draw = start, start_clean or start, draw
        self.stopped: Stopped | None = None  # set once nothing more can be run
        self.causes: dict[str, list[Cause]] = defaultdict(list)  # of failed calls, by exercise
        request = request or _request(assignment, cells, self.layout, draw, inputs or {})
        self._request = replace(
            request,
            cells=[cell for cell in request.cells if cell.number not in without],
            pins=list(pins),
            replacements=dict(replacements or {}),
        )
        self._link: Link | None = None
        self._is_spoilt = False  # whether calls have left something in the process
        if after and after.ran.is_repeatable and not after._is_spoilt:
            reusing = after
        if reusing:
            self._link, reusing._link = reusing._link, None
        self._spent = after.spent if after else 0.0
        self._calls, self._replays = 0, 0
        self._fatal: dict[Step, Failure] = {}
        if after:
            hung = [each for each in after.ran.failures if each.error == OUT_OF_TIME]
            fatal = {failure.step: failure for failure in hung} | after._fatal
            self._fatal = {step: fatal[step] for step in fatal if step.cell not in retrying}
        try:
            self.ran: Ran = self._run()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def spent(self) -> float:
        """The CPU seconds that the submission has used."""
        return self._link.spent if self._link else self._spent

    @property
    def namespace(self) -> dict[str, Any]:
        """The globals of a notebook that runs in this process."""
        assert isinstance(self._link, InProcess)
        return self._link.namespace

    def call(
        self, selection: Selection, target: str | int, attribute: str | None, arguments: Tree
    ) -> Outcome:
        """Read a global or a handle's attribute, and call it if there are arguments."""
        if self._link is None and self.stopped is None:
            self._run()
        seconds = self.assignment.exercises[selection.exercise].seconds
        try:
            if self._link is None:
                raise self.stopped or Stopped(CRASH, _GARBLED)
            self._calls += 1
            call = Call(self._calls, selection, target, attribute, arguments, seconds)
            reply = self._link.respond(call, lambda step: None)
            if not isinstance(reply, Reply) or reply.number != call.number:
                raise Stopped(CRASH, _GARBLED)
            _ = reply.outcome.result  # raises if it is malformed
        except (Stopped, WireError) as error:
            self.close()
            stop = (
                error if isinstance(error, Stopped) else Stopped(CRASH, "its result is malformed")
            )
            return Outcome(error=stop.error, detail=stop.detail)
        # A step's solution must not be at hand when that step is run again.
        has_seen_step = any(name in self.assignment.steps for name, _ in selection.replacements)
        self._is_spoilt |= has_seen_step or reply.outcome.error in RUN_AWAY
        if reply.cause and reply.cause not in self.causes[selection.exercise]:
            self.causes[selection.exercise].append(reply.cause)
        if reply.outcome.error in (OUT_OF_TIME, CRASH):
            # The words for these are shown after hidden calls too, so they must be our own.
            detail = f"stopped after {seconds or self.assignment.limits.step_seconds:g} s of CPU"
            return Outcome(None, OUT_OF_TIME, detail, reply.outcome.file, reply.outcome.line)
        return reply.outcome

    def search(
        self, selection: Selection, example_set: ExampleSet, outcomes: list[Outcome]
    ) -> Findings:
        """Try edits of an answer. What is found is shown, so no hidden call may have been made."""
        if self._link is None:
            return Findings()
        try:
            self._calls += 1
            request = Search(self._calls, selection, example_set, outcomes)
            reply = self._link.respond(request, lambda step: None)
            if not isinstance(reply, Reply) or reply.number != request.number or not reply.findings:
                raise Stopped(CRASH, _GARBLED)
            repair = reply.findings.repair
            # Reading a result raises if it is malformed.
            if repair and len([each.result for each in repair.outcomes]) != len(outcomes):
                raise Stopped(CRASH, _GARBLED)
        except (Stopped, WireError):
            self.close()
            return Findings()
        return reply.findings

    def close(self) -> None:
        """End the process. A later call would start another, and run the notebook again."""
        link, self._link = self._link, None
        if link:
            link.close()
            self._spent = link.spent

    def _run(self) -> Ran:
        assignment, limits = self.assignment, self.assignment.limits
        # The process's own alarm keeps each exercise's limit. The watchdog allows the longest.
        longest = max(
            limits.step_seconds, *(e.seconds or 0 for e in assignment.exercises.values()), 0
        )
        while self._spent <= limits.total_seconds and self._replays <= MAX_REPLAYS:
            self._replays += 1
            steps = deque([Step(0, 0, 0)], maxlen=1)
            if self.start is None:
                self._link = InProcess(assignment.path.parent)
            elif self._link is None:
                self._link = Watched(
                    self.start(), replace(limits, step_seconds=longest), self._spent
                )
            try:
                avoid = [(step.cell, step.index) for step in self._fatal]
                ran = self._link.respond(replace(self._request, avoid=avoid), steps.append)
                if not isinstance(ran, Ran):
                    raise Stopped(CRASH, _GARBLED)
                if ran.exhausted is None:
                    return replace(ran, failures=[*self._fatal.values(), *ran.failures])
                self._fatal[steps[0]] = ran.exhausted
            except Stopped as stop:
                self._fatal[steps[0]] = Failure(steps[0], stop.error, stop.detail)
            self.close()
        crashes = Stopped(CRASH, f"Python had to be restarted more than {MAX_REPLAYS} times")
        self.stopped = out_of_budget(limits) if self._spent > limits.total_seconds else crashes
        return Ran({}, list(self._fatal.values()), [])


def _request(
    assignment: Assignment,
    cells: list[Cell],
    layout: Layout,
    draw: Collection[int],
    inputs: Mapping[str, list[str]],
) -> Run:
    exercises = assignment.exercises.values()
    code = layout.code_cells(needed=draw)
    blanks = {assignment.released[exercise.cell].source.strip() for exercise in exercises}
    plans = [
        StepPlan(
            name,
            step.variables,
            step.watched,
            step.needs,
            step.choice,
            step.draws,
            step.prints,
            layout.homes[name],
            assignment.released[step.cell].source,
            inputs.get(name),
        )
        for name, step in assignment.steps.items()
    ]
    seconds = {
        number: limit
        for plan in plans
        if (limit := assignment.steps[plan.name].seconds)
        for number in [*range(plan.home[0], plan.home[1] + 1), *layout.checks[plan.name]]
    }
    return Run(
        code,
        functions=[exercise.name for exercise in exercises if not exercise.is_variable],
        variables=[exercise.name for exercise in exercises if exercise.is_variable],
        avoid=[],
        options={exercise.name: exercise.choices for exercise in exercises if exercise.choices},
        stubs=[cell.number for cell in code if cell.source.strip() in blanks],
        given=layout.given if plans else [],
        steps=plans,
        seconds=seconds,
        draw=sorted(draw),
        watch_figures=bool(draw) or any(exercise.draws for exercise in exercises),
        watch_text=any(exercise.prints for exercise in exercises),
    )
