"""The student's side: run the notebook statement by statement, then answer calls."""

import builtins
import inspect
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from course_utils.checking.observe import Outcome, describe, is_stub, observe, place
from course_utils.checking.waiting import GRADERS_READY
from course_utils.checking.wire import encode
from grader.course.limits import Limits
from grader.execution.alarm import Alarm
from grader.execution.answers import Answers
from grader.execution.messages import (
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
from grader.execution.statements import Statement, parse, worth_running

_LOOKS_BOUND = re.compile(r"(?m)(?:\b(?:def|class|import|as) +(\w+)|^(\w+) *=)")
MAX_FAILURES = 200
LONG_CELL = 5000  # characters


class Kernel:
    def __init__(self, namespace: dict[str, Any], limits: Limits | None) -> None:
        self.namespace = namespace
        self.limits = limits
        self.alarm = Alarm(limits.step_seconds if limits else None)
        self.answers = Answers(namespace, [], [])
        self._selection: Selection | None = None
        self._kept: list[Any] = []
        self._began = time.process_time()

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        if isinstance(request, Run):
            return self._run(request, announce)
        return Reply(request.number, self._call(request))

    def _run(self, run: Run, announce: Callable[[Step], None]) -> Ran:
        self.answers = Answers(self.namespace, run.functions, run.variables)
        self.namespace[GRADERS_READY] = self._ready
        failures: dict[Step, Failure] = {}
        too_early: dict[Step, Statement] = {}

        def attempt(step: Step, statement: Statement) -> None:
            announce(step)
            failures.pop(step, None)
            too_early.pop(step, None)
            if failure := self._execute(step, statement):
                failures[step] = failure
                if failure.error == "NameError":
                    too_early[step] = statement
            self.answers.after_statement(in_stub=step.cell in run.stubs)

        postponed = any("from __future__ import" in cell.source for cell in run.cells)
        for cell in worth_running(list(_readable(run, announce))):
            parsed = parse(cell.source, postponed)
            if isinstance(parsed, SyntaxError):
                failure = _unparsed(cell, parsed)
                failures[failure.step] = failure
                continue
            for index, statement in enumerate(parsed):
                step = Step(cell.number, index, statement.node.lineno)
                if statement.checks is not None:
                    self.answers.after_check(statement.checks)
                elif step not in run.avoid:
                    attempt(step, statement)

        # Cells out of order: what failed for want of a name may work now.
        first_failed, before = set(too_early), None
        while len(too_early) != before:
            before = len(too_early)
            for step, statement in list(too_early.items()):
                if not statement.binds & self.answers.answered():
                    attempt(step, statement)
        reordered = sorted({step.cell for step in first_failed - failures.keys()})
        return Ran(self.answers.settle(), list(failures.values())[:MAX_FAILURES], reordered)

    def _ready(self, exercises: tuple[Any, ...]) -> bool:
        answers = [self.namespace.get(e) if isinstance(e, str) else e for e in exercises]
        return not any(map(is_stub, answers))

    def _execute(self, step: Step, statement: Statement) -> Failure | None:
        # Many slow cells must leave time to define the answers below them and to check them.
        hurry = self.limits and time.process_time() - self._began > self.limits.total_seconds / 3
        try:
            with self.alarm.armed(0.05 if hurry else 1):
                statement.run(self.namespace)
            return None
        except BaseException as error:
            file, line = place(error)
            if file == statement.code.co_filename:
                step = Step(step.cell, step.index, line)
            detail = describe(error)
            if self.alarm.rang and self.alarm.seconds:
                detail = f"stopped after {self.alarm.seconds * (0.05 if hurry else 1):g} s of CPU"
            return Failure(step, type(error).__name__, detail, sorted(statement.binds))

    def _call(self, call: Call) -> Outcome:
        if call.selection != self._selection:
            self._select(call.selection)
        arguments = call.arguments or encode(((), {}))

        def answer(*args: Any, **kwargs: Any) -> Any:
            target = call.target
            value = self.namespace[target] if isinstance(target, str) else self._kept[target]
            value = getattr(value, call.attribute) if call.attribute else value
            return value(*args, **kwargs) if call.arguments else value

        helpers = list(takewhile(call.selection.exercise.__ne__, self.answers.functions))
        with self.alarm.armed():
            outcome = observe(
                answer,
                arguments,
                call.selection.ban,
                self._keep,
                self._fetch,
                helpers=helpers,
                namespace=self.namespace,
            )
        return replace(outcome, value=None, error=OUT_OF_TIME) if self.alarm.rang else outcome

    def _select(self, selection: Selection) -> None:
        self._selection = selection
        self.answers.restore(selection.exercise, selection.version)
        for name, source in selection.replacements:
            # In a namespace of its own, where the student's slips cannot reach it.
            apart = {"__name__": "solution", "__builtins__": builtins}
            with suppress(Exception):  # the other replacements may be enough
                exec(source, apart)
                theirs, self.namespace[name] = self.namespace.get(name), apart[name]
                if inspect.isfunction(theirs) and theirs.__globals__ is self.namespace:
                    # An alias or a default argument may still hold theirs. It is graded no more.
                    theirs.__code__ = eval(f"lambda *_a, **_k: {name}(*_a, **_k)").__code__

    def _keep(self, value: Any) -> int:
        self._kept.append(value)
        return len(self._kept) - 1

    def _fetch(self, number: int, kind: str) -> Any:
        return self._kept[number]


def _readable(run: Run, announce: Callable[[Step], None]) -> Iterator[CodeCell]:
    """Merely reading pasted output can take minutes, so for a long cell that is a step too."""
    for cell in run.cells:
        if len(cell.source) > LONG_CELL:
            if (reading := Step(cell.number, -1, 1)) in run.avoid:
                continue
            announce(reading)
            parse(cell.source, False)  # remembered
        yield cell


def _unparsed(cell: CodeCell, error: SyntaxError) -> Failure:
    names = ["".join(groups) for groups in _LOOKS_BOUND.findall(cell.source)]
    step = Step(cell.number, 0, error.lineno or 1)
    return Failure(step, type(error).__name__, f"{error.msg}; none of this cell ran", names)
