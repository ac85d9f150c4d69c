"""The student's side: run the notebook statement by statement, then answer calls."""

import gc
import inspect
import pickle
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from course_utils.checking.observe import Outcome, observe
from course_utils.checking.output import Output, Recorder, recording
from course_utils.checking.repair.findings import Findings
from course_utils.checking.repair.search import STEPS_IN_GRADER, search
from course_utils.checking.wire import FUNCTION, encode, runnable
from course_utils.conventions import filename
from course_utils.running.statements import statements
from grader.course.limits import Limits
from grader.execution.alarm import Alarm, OutOfTime
from grader.execution.delegation import may_delegate
from grader.execution.messages import (
    ARGUMENTS,
    CLASSES,
    DRAWN,
    OUT_OF_TIME,
    PICKLED,
    PRINTED,
    Call,
    Cause,
    Ran,
    Reply,
    Request,
    Run,
    Search,
    Selection,
    Step,
)
from grader.execution.notebook_run import NotebookRun
from grader.execution.pins import solution_of
from grader.execution.tested_run import TestedRun


class Kernel:
    """Serves a `Run`, and then any number of `Call`s, in a namespace.

    limits: None for the course's own code, which is trusted.
    """

    def __init__(self, namespace: dict[str, Any], limits: Limits | None) -> None:
        self.namespace = namespace
        self.limits = limits
        self.alarm = Alarm(limits.step_seconds if limits else None)
        self._notebook = NotebookRun(Run([], [], [], []), namespace, self.alarm, limits)
        self._selection: Selection | None = None
        self._kept: list[Any] = []
        self._may_delegate: dict[str, bool] = {}  # by name, under the selection
        self._redirected: list[tuple[Any, Any]] = []  # replaced functions, with their own code
        self._output = Output()  # of the selected step, or of the last call of a function
        self._arguments: Any = None  # of that call, as it left them
        self._cause: Cause | None = None
        self._first_globals: dict[str, Any] | None = None

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        """Carry out a request. `announce` is told of each statement before it runs."""
        if isinstance(request, Run):
            self._start_afresh()
            kind = TestedRun if request.has_test_cells else NotebookRun
            self._notebook = kind(request, self.namespace, self.alarm, self.limits)
        run = self._notebook.request
        is_watched = run.watch_figures or run.watch_text
        with recording(run.watch_figures) if is_watched else nullcontext(Recorder()) as recorder:
            if isinstance(request, Run):
                return self._notebook.run(announce, recorder)
            if isinstance(request, Search):
                return Reply(request.number, Outcome(), findings=self._search(request, recorder))
            outcome = self._call(request, recorder)
        return Reply(request.number, outcome, self._cause)

    def _start_afresh(self) -> None:
        """Forget an earlier run, if there was one."""
        if self._first_globals is None:
            self._first_globals = dict(self.namespace)
            return
        from grader.execution.stand_ins import reseed  # only a kernel's process may load these

        self.namespace.clear()
        self.namespace.update(self._first_globals)
        self._selection, self._kept = None, []
        self._notebook = NotebookRun(Run([], [], [], []), self.namespace, self.alarm, self.limits)
        gc.collect()  # or the earlier run's memory would count against this one
        reseed()

    def _call(self, call: Call, recorder: Recorder) -> Outcome:
        self._cause = None
        share = call.seconds / self.limits.step_seconds if call.seconds and self.limits else 1
        if call.selection != self._selection:
            with self.alarm.armed(share):
                self._select(call.selection, recorder)
        exercise = call.selection.exercise

        def answer(*args: Any, **kwargs: Any) -> Any:
            try:
                value = self._look_up(call.target, call.attribute)
                if not call.arguments:
                    return value
                self._arguments = args, kwargs
                return value(*args, **kwargs)
            except Exception as error:
                self._cause = self._notebook.causes.behind(error)
                raise

        with self.alarm.armed(share):
            outcome = observe(
                answer,
                call.arguments or encode(((), {})),
                self._ban_to_watch(call),
                self._keep,
                self._fetch,
                helpers=list(takewhile(exercise.__ne__, self._notebook.answers.functions)),
                namespace=self.namespace,
            )
        if call.arguments and exercise not in self._notebook.snapshots.plans:
            self._output = recorder.take()
        return replace(outcome, value=None, error=OUT_OF_TIME) if self.alarm.rang else outcome

    def _ban_to_watch(self, call: Call) -> tuple[str, ...]:
        ban, name = call.selection.ban, call.target
        if not ban or self._kept or not isinstance(name, str) or call.attribute:
            return ban  # an object that stayed behind can hold anything
        if name not in self._may_delegate:
            try:
                self._may_delegate[name] = may_delegate(self.namespace.get(name), ban)
            except Exception:  # looking at a student's object may run their code
                return ban
        return ban if self._may_delegate[name] else ()

    def _search(self, request: Search, recorder: Recorder) -> Findings:
        name, notebook = request.selection.exercise, self._notebook
        sources = {filename(cell.source): cell.source for cell in notebook.request.cells}
        with suppress(OutOfTime), self.alarm.armed():
            if request.selection != self._selection:
                self._select(request.selection, recorder)
            return search(
                self.namespace.get(name),
                request.example_set,
                request.outcomes,
                lambda file: sources.get(file, ""),
                list(takewhile(name.__ne__, notebook.answers.functions)),
                STEPS_IN_GRADER,
            )
        return Findings()

    def _look_up(self, target: str | int, attribute: str | None) -> Any:
        if target == DRAWN:
            return self._output.panels()
        if target == PRINTED:
            return self._output.text
        if target == ARGUMENTS:
            return self._arguments
        value = self.namespace[target] if isinstance(target, str) else self._kept[target]
        if attribute == DRAWN:
            return Output([value]).panels()
        if attribute == CLASSES:
            return [(kind.__module__, kind.__qualname__) for kind in type(value).__mro__]
        if attribute == PICKLED:
            return pickle.dumps(value)
        return getattr(value, attribute) if attribute else value

    def _select(self, selection: Selection, recorder: Recorder) -> None:
        self._selection, snapshots = selection, self._notebook.snapshots
        self._may_delegate.clear()
        while self._redirected:
            function, code = self._redirected.pop()
            function.__code__ = code
        if selection.variant:
            snapshots.restore_inputs(selection.exercise)
            with suppress(BaseException):  # then it is not the mistake that the student made
                for statement in statements(selection.variant):
                    if statement.checks is None:
                        statement.run(self.namespace)
            self._output = recorder.take()
        elif selection.exercise in snapshots.plans:
            self._output = snapshots.restore(selection.exercise, selection.version)
        else:
            self._notebook.answers.restore(selection.exercise, selection.version)
        for name, source in selection.replacements:
            with suppress(Exception):  # the other replacements may be enough
                theirs, self.namespace[name] = self.namespace.get(name), solution_of(name, source)
                if inspect.isfunction(theirs) and theirs.__globals__ is self.namespace:
                    # An alias or a default argument may still hold theirs.
                    self._redirected.append((theirs, theirs.__code__))
                    theirs.__code__ = eval(f"lambda *_a, **_k: {name}(*_a, **_k)").__code__

    def _keep(self, value: Any) -> int:
        self._kept.append(value)
        return len(self._kept) - 1

    def _fetch(self, number: int, kind: str) -> Any:
        return runnable(number, kind) if number == FUNCTION else self._kept[number]
