"""Run a notebook's cells statement by statement, so that a failure stops nothing after it."""

import io
import mmap
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from course_utils.checking.flow import call_of
from course_utils.checking.observe import describe, is_stub
from course_utils.checking.output import Output, Recorder
from course_utils.checking.waiting import GRADERS_READY
from course_utils.running.skipping import binds, may_leave_traces, worth_running
from course_utils.running.statements import Statement, parse
from grader.course.limits import Limits
from grader.course.names import defined_names, imported_names
from grader.execution.alarm import Alarm
from grader.execution.answers import Answers
from grader.execution.causes import Causes
from grader.execution.messages import (
    END_OF_CELL,
    RUN_AWAY,
    CodeCell,
    Failure,
    Position,
    Ran,
    Run,
    Step,
)
from grader.execution.pins import Pins
from grader.execution.snapshots import Passage, Snapshots

MAX_FAILURES = 200
LONG_CELL = 5000  # characters
HURRIED = 0.05  # the share of its time that a statement gets once a third of the total is gone
MAX_FIGURES = 6  # drawn for a marker, of one cell
MAX_PIXELS = 1400  # along a figure's longer side


class _Exhausted(Exception):
    """A statement has left too little memory to go on with. The argument is its Failure."""


class NotebookRun:
    """One run of a notebook. Afterwards `answers` and `snapshots` hold what it defined."""

    def __init__(
        self, request: Run, namespace: dict[str, Any], alarm: Alarm, limits: Limits | None
    ) -> None:
        self.request = request
        variables = {name: request.options.get(name, []) for name in request.variables}
        self.answers = Answers(namespace, request.functions, variables)
        self.snapshots = Snapshots(namespace, request.steps)
        self.causes = Causes()
        self._pins = Pins(namespace, request.pins, request.replacements, self._courses_names())
        self._namespace, self._alarm, self._limits = namespace, alarm, limits
        self._failures: dict[Step, Failure] = {}
        self._too_early: dict[Step, Statement] = {}
        self._attempted: list[Statement] = []
        self._figures: dict[int, list[bytes]] = {}
        self._began = time.process_time()

    def run(self, announce: Callable[[Step], None], recorder: Recorder) -> Ran:
        """Run the cells. `announce` is told of each statement first, so that a crash is placed."""
        self._announce, self._recorder = announce, recorder
        self._namespace[GRADERS_READY] = self._ready
        postponed = any("from __future__ import" in cell.source for cell in self.request.cells)
        try:
            for cell in worth_running(list(self._readable()), self._graded_names()):
                self._run_cell(cell, postponed)
            reordered = self._retry_too_early()
        except _Exhausted as exhausted:
            return Ran({}, [], [], exhausted=exhausted.args[0])
        bindings = {
            name: binding
            for name, binding in self.answers.settle().items()
            if name not in self.snapshots.plans
        } | self.snapshots.settle()
        # In the notebook's order, whatever was retried: the first failure is the likeliest cause.
        steps = sorted(self._failures, key=lambda step: (step.cell, step.index))
        failures = [self._failures[step] for step in steps[:MAX_FAILURES]]
        spans, repeats = self.snapshots.spans(), self._is_repeatable()
        return Ran(bindings, failures, reordered, spans, self._figures, is_repeatable=repeats)

    def _is_repeatable(self) -> bool:
        if not self.request.steps or self._limits is None:
            return False  # only the steps of a student's notebook are run again
        has_modules = any(Path().rglob("*.py"))  # which are imported once, and keep their state
        has_run_away = any(failure.error in RUN_AWAY for failure in self._failures.values())
        return not (has_modules or has_run_away or may_leave_traces(self._attempted))

    def _ready(self, exercises: tuple[Any, ...]) -> bool:
        """Stands in for `ready`. A wrong answer is ready too, since it may earn follow-through."""
        for exercise in exercises:
            if isinstance(exercise, str) and exercise in self.snapshots.plans:
                if not (self.snapshots.is_answered(exercise) or exercise in self._pins.applied):
                    return False
            elif is_stub(self._namespace.get(exercise) if isinstance(exercise, str) else exercise):
                return False
        return True

    def _graded_names(self) -> set[str]:
        names = {*self.request.functions, *self.request.variables}
        return names.union(*(plan.variables + plan.watched for plan in self.request.steps))

    def _courses_names(self) -> set[str]:
        given = (cell for cell in self.request.cells if cell.number in self.request.given)
        return self._graded_names().union(*(binds(cell.source) for cell in given))

    def _readable(self) -> Iterator[CodeCell]:
        """Merely reading pasted output can take minutes, so for a long cell that is a step too."""
        for cell in self.request.cells:
            if len(cell.source) > LONG_CELL:
                if (cell.number, -1) in self.request.avoid:
                    continue
                self._announce(Step(cell.number, -1, 1))
                parse(cell.source, False)  # remembered
            yield cell

    def _run_cell(self, cell: CodeCell, postponed: bool) -> None:
        self._pins.reach((cell.number, -1))
        self.snapshots.before_cell(cell.number)
        parsed = parse(cell.source, postponed)
        if isinstance(parsed, SyntaxError):
            names = defined_names(cell.source, indented=True) + imported_names(cell.source)
            step, detail = (
                Step(cell.number, 0, parsed.lineno or 1),
                f"{parsed.msg}; none of this cell ran",
            )
            cause = self.causes.behind(parsed, names)
            self._failures[step] = Failure(step, type(parsed).__name__, detail, names, cause)
            return
        passage: list[Statement] = []
        checks: list[str] = []
        shown = Output()
        for index, statement in enumerate(parsed):
            step = Step(cell.number, index, statement.node.lineno)
            if statement.checks is not None:
                self.answers.after_check(statement.checks)
                checks += call_of("check", statement.node) or []
                if index + 1 == len(parsed) or parsed[index + 1].checks is None:
                    shown += self._end_passage(passage, (cell.number, index), checks)
                    passage, checks = [], []
            elif (cell.number, index) not in self.request.avoid:
                self._attempt(step, statement)
                passage.append(statement)
        if passage:
            shown += self._end_passage(passage, (cell.number, END_OF_CELL), [])
        if cell.number in self.request.draw:
            self._draw(Step(cell.number, len(parsed), 1), shown)

    def _end_passage(self, passage: list[Statement], end: Position, checks: list[str]) -> Output:
        output = self._recorder.take()
        self._pins.reach(end)
        if self.request.steps:
            is_given = end[0] in self.request.given
            self.snapshots.after_passage(Passage(passage, end, checks, output, is_given))
        return output

    def _retry_too_early(self) -> list[int]:
        """What failed for want of a name may work now. Returns the cells in which it did."""
        first_failed, before = set(self._too_early), None
        while len(self._too_early) != before:
            before = len(self._too_early)
            for step, statement in list(self._too_early.items()):
                if not statement.binds & self.answers.answered():
                    self._attempt(step, statement)
                    if step not in self._failures:
                        self._end_passage([statement], (step.cell, step.index), [])
        return sorted({step.cell for step in first_failed - self._failures.keys()})

    def _attempt(self, step: Step, statement: Statement) -> None:
        self._announce(step)
        self._attempted.append(statement)
        self._failures.pop(step, None)
        self._too_early.pop(step, None)
        failure = self._execute(step, statement)
        has_run_away = failure is not None and failure.error in RUN_AWAY
        self._stop_if_out_of_memory(step, statement, has_run_away)
        if failure:
            self._failures[step] = failure
            if failure.error == "NameError":
                self._too_early[step] = statement
        self._pins.after_statement((step.cell, step.index), statement)
        self.snapshots.after_statement()
        self.answers.after_statement(in_stub=step.cell in self.request.stubs)

    def _execute(self, step: Step, statement: Statement) -> Failure | None:
        share = self._share_of_time(step.cell)
        try:
            with self._alarm.armed(share):
                statement.run(self._namespace)
            return None
        except BaseException as error:
            # The innermost line in this cell, even if a function from another cell raised.
            for frame, line in traceback.walk_tb(error.__traceback__):
                if frame.f_code.co_filename == statement.code.co_filename:
                    step = Step(step.cell, step.index, line)
            detail = describe(error)
            if self._alarm.rang and self._alarm.seconds:
                detail = f"stopped after {self._alarm.seconds * share:g} s of CPU"
            cause = self.causes.behind(error, statement.binds)
            return Failure(step, type(error).__name__, detail, sorted(statement.binds), cause)

    def _share_of_time(self, cell: int) -> float:
        if self._limits is None:
            return 1
        if cell in self.request.seconds:
            return self.request.seconds[cell] / self._limits.step_seconds
        # Many slow cells must leave time to define the answers below them and to check them.
        is_late = time.process_time() - self._began > self._limits.total_seconds / 3
        return HURRIED if is_late else 1

    def _stop_if_out_of_memory(self, step: Step, statement: Statement, has_run_away: bool) -> None:
        """What a runaway loop has filled stays full, and would fail every answer below it."""
        if self._limits is None:
            return
        wanted = int(self._limits.memory_mb * 2**20) // (4 if has_run_away else 32)
        try:
            # Address space only: no page is touched. A private mapping is the quickest to make.
            mmap.mmap(-1, wanted, access=mmap.ACCESS_COPY).close()
        except (OSError, MemoryError):
            self._namespace.clear()
            detail = f"it used up the {self._limits.memory_mb:g} MB of memory, and was left out"
            failure = Failure(step, "MemoryError", detail, sorted(statement.binds))
            raise _Exhausted(failure) from None

    def _draw(self, step: Step, output: Output) -> None:
        """Make pictures of a cell's figures, for a marker."""
        if (step.cell, step.index) in self.request.avoid:
            return
        self._announce(step)
        for figure in output.figures[:MAX_FIGURES]:
            with suppress(BaseException), self._alarm.armed():
                dpi = min(100, MAX_PIXELS / max(figure.get_size_inches()))
                picture = io.BytesIO()
                figure.canvas.print_figure(picture, format="png", dpi=dpi, bbox_inches="tight")
                self._figures.setdefault(step.cell, []).append(picture.getvalue())
