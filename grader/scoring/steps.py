"""Grade the steps of an analysis, in the three rounds that `scorer` describes."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property, lru_cache
from typing import Self

from msgspec.structs import replace

from course_utils.checking.context import Comparison, Mismatch
from course_utils.checking.explain.errors import meaning
from course_utils.checking.explain.relations import relation_between
from course_utils.checking.likeness import behaves_like, the_only
from grader.course.exercises import Exercise
from grader.course.names import defined_names
from grader.execution.messages import END_OF_CELL, OUT_OF_TIME, Pin, Selection
from grader.execution.session import Session
from grader.execution.snapshots import MOST_TRIED
from grader.records import Doubt, ExerciseResult, ExerciseStatus
from grader.scoring import wording
from grader.scoring.check_runs import FULL, CheckRun, best_run, status_of
from grader.scoring.choosing import changed_at, close, read_choices
from grader.scoring.collection import Check
from grader.scoring.own_order import doubt_of_order, own_sorts, read_orders
from grader.scoring.remote import Caller, Remote
from grader.scoring.solution import Solution
from grader.scoring.suite import CheckSuite

Results = dict[str, ExerciseResult]
_SETTLED = ("correct", "unanswered")


class StepScorer:
    """Grades one notebook's steps against the solution on that student's choices.

    Making one reads the choices and runs the public checks. Use it in a `with`, since the
    solution may have a process of its own.
    """

    def __init__(self, suite: CheckSuite, caller: Caller) -> None:
        self._suite, self._caller, self._session = suite, caller, caller.session
        self._steps = suite.assignment.steps
        self._finished: dict[str, CheckRun] = {}  # of the steps that have public checks only
        self._reordered: dict[str, Selection] = {}  # right steps whose rows are in another order
        self._inexact: set[str] = set()  # those, and right steps that are rounded
        self.choices = read_choices(suite, caller)
        try:
            self._public = {name: self._public_round(step) for name, step in self._steps.items()}
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        close(self._suite, self.choices.solution)

    def hidden_round(self) -> Results:
        """The result of each step, as the student left it."""
        results = {name: self._result(step) for name, step in self._steps.items()}
        lost = [name for name in self._steps if results[name].status not in _SETTLED]
        return results | (self._on_students_order(lost, results) if lost else {})

    def follow_through(self, results: Mapping[str, ExerciseResult]) -> Results:
        """Run the notebook again after each slip, with that slip put right, for the later steps.

        A rerun's process holds right values only of steps before the one that is being graded.
        Nothing but the credit leaves it.
        """
        improved: Results = {}
        if not self._steps:
            return improved
        slips: list[str] = []  # the exercises so far that a rerun puts right
        rerun, rerun_slips = self._session, slips[:]
        with ExitStack() as open_reruns:
            for name, exercise in self._suite.assignment.exercises.items():
                result = results[name]
                if exercise.choice:
                    slips += [name] if name not in self.choices.values else []
                    continue
                is_right = result.status == "correct"
                if exercise.choices or (is_right and not self._is_suspect(exercise, results)):
                    continue
                if exercise.is_step and slips and not is_right and result.status != "unanswered":
                    if slips != rerun_slips:
                        rerun, rerun_slips = self._rerun(slips, after=rerun), slips[:]
                        open_reruns.close()
                        open_reruns.enter_context(rerun)
                    improved[name] = self._with_credit(exercise, results, slips, rerun)
                    if improved[name].status == "follow_through" and name not in self._inexact:
                        continue
                if exercise.variables or exercise.handed_on or self._is_used(exercise):
                    slips.append(name)
        return improved

    def _on_students_order(self, lost: list[str], results: Results) -> Results:
        """Compare these steps with the solution on the student's order of rows, if they have one.

        Follow-through goes on with that solution if any step fits it.
        """
        places = [
            (at, v) for name, at in self._reordered.items() for v in self._steps[name].variables
        ]
        spans, plain = self._session.ran.spans, self.choices.solution
        for at, frame in own_sorts(self._session):
            later = (name for name in lost if name in self._session.ran.bindings)
            places += [(Selection(name), frame) for name in later if at <= spans[name][1]]
        if not (orders := read_orders(self._caller, plain, places)):
            return {}
        start = self._session.start_clean
        ordered = Solution(self._suite.assignment, self.choices.values, start, orders=orders)
        self.choices.solution, better = ordered, {}
        try:
            for name in [] if ordered.failures else lost:
                self._finished.pop(name, None)
                self._public[name] = self._public_round(self._steps[name])
                again = self._result(self._steps[name])
                if again.score > results[name].score:
                    doubt = doubt_of_order(self._steps[name], plain, ordered)
                    better[name] = replace(again, doubt=doubt or again.doubt)
                elif again.mistake and again.score == results[name].score:
                    better[name] = again
            if ordered.failures or not (better or self._reordered):
                self.choices.solution = plain
        finally:
            close(self._suite, ordered if self.choices.solution is plain else plain)
        return better

    def _note_inexact(self, check_run: CheckRun) -> None:
        name = check_run.selection.exercise
        if check_run.reordered:
            self._reordered[name] = check_run.selection
        if check_run.reordered or check_run.rounded:
            self._inexact.add(name)

    def _best(self, caller: Caller, step: Exercise, checks: list[Check]) -> CheckRun | None:
        binding = caller.session.ran.bindings.get(step.name)
        count = min(binding.versions, MOST_TRIED) if binding else 0
        versions = [Selection(step.name, version) for version in range(count)]
        if not versions:
            return None
        return best_run(self._suite, caller, versions, checks, self.choices.solution)

    def _public_round(self, step: Exercise) -> tuple[bool | None, str]:
        """The verdict that may be told before release, and its words."""
        if step.name in self.choices.refused:
            return False, self.choices.refused[step.name]
        checks = [check for check in self._suite.checks[step.name] if check.public]
        binding = self._session.ran.bindings.get(step.name)
        has_choice = any(self._suite.assignment.exercises[name].choice for name in step.needs)
        if binding and binding.is_typed and has_choice:
            # Or else handing in again and again would be a way to find one's own number.
            checks = [check for check in checks if not check.uses_solution]
        check_run = self._best(self._caller, step, checks) if checks else None
        if check_run and checks == self._suite.checks[step.name]:
            self._finished[step.name] = check_run
        if check_run is None or check_run.failed is None:
            return (True if check_run else None), ""
        return False, self._error(step) or wording.failed_public_check(self._session, check_run)

    def _result(self, step: Exercise) -> ExerciseResult:
        passed, public_message = self._public[step.name]
        binding = self._session.ran.bindings.get(step.name)
        if step.name in self.choices.refused:
            return ExerciseResult(
                0, step.points, "wrong", None, public_message, False, public_message
            )
        checks = self._suite.checks[step.name]
        check_run = self._finished.get(step.name) or self._best(self._caller, step, checks)
        if check_run and check_run.credit == FULL:
            self._note_inexact(check_run)
            return ExerciseResult(
                step.points,
                step.points,
                "correct",
                None,
                "",
                passed,
                public_message,
                metrics=check_run.metrics,
                doubt=self._doubt_of_figure(step, check_run),
            )
        error = self._error(step)
        if (
            check_run is None
            or binding is None
            or not (binding.is_attempted or check_run.credit or error)
        ):
            return self._missing(step)
        result = ExerciseResult(
            step.points * check_run.credit,
            step.points,
            status_of(check_run),
            public_passed=passed,
            public_message=public_message,
            metrics=check_run.metrics,
        )
        if check_run.failed is None:  # a scored check gave a share
            return replace(result, message=wording.scored(check_run))
        if error:
            status = result.status if check_run.credit else self._error_status(step)
            return replace(result, status=status, message=error, explained_by="error")
        if unset := [name for name in step.variables if name in binding.unset]:
            return replace(result, message=f"`{unset[0]}` was given no value in this step.")
        if mistake := self._diagnose(step, check_run.selection):
            return replace(result, mistake=mistake[0], message=mistake[1], explained_by="mistake")
        is_told = check_run.failed.public and public_message
        words = public_message if is_told else wording.failed_check(self._session, check_run)
        # Only after release: before it, a relation would give the right value away.
        if isinstance(check_run.error, Mismatch):
            mine, right = check_run.error.args
            rule = self._suite.solution.rule(step.name)
            is_hidden = not check_run.failed.public
            if relation := relation_between(mine, right, rule, is_shown=False, is_hidden=is_hidden):
                words, result = f"{words} {relation}", replace(result, explained_by="relation")
        return replace(result, message=f"{words} {wording.scored(check_run)}".strip())

    def _doubt_of_figure(self, step: Exercise, check_run: CheckRun) -> Doubt | None:
        """A figure is checked against the student's variables, which they may have spoilt for it.

        They may as well have mended them, or changed their units, and only a person can tell.
        """
        binding = self._session.ran.bindings[step.name]
        as_made = Selection(step.name, min(binding.versions, MOST_TRIED) - 1)
        if not (step.draws and binding.overwritten) or check_run.selection == as_made:
            return None
        checks, solution = self._suite.checks[step.name], self.choices.solution
        if best_run(self._suite, self._caller, [as_made], checks, solution).credit == FULL:
            return None
        if changed_at(self._suite, self._caller, step):  # so they had to work the data out again
            return None
        names = ", ".join(f"`{name[:40]}`" for name in binding.overwritten[:4])
        return Doubt("overwritten_data", f"It passes only on {names} as the student changed it.")

    def _missing(self, step: Exercise) -> ExerciseResult:
        status: ExerciseStatus = "unanswered"
        message = wording.not_found(self._session, step.name)
        if stop := self._session.stopped if not self._session.ran.bindings else None:
            status = "timeout" if stop.error == OUT_OF_TIME else "error"
            message = f"It could not be checked: {stop.detail}."
        elif error := self._error(step):
            status, message = self._error_status(step), error
        elif self._is_waiting(step):
            status, message = "error", "It did not run, since it waits for an earlier answer."
        return ExerciseResult(0, step.points, status, None, message, False, message)

    def _is_waiting(self, step: Exercise) -> bool:
        """Whether the student has written it under a `ready` that was false."""
        session = self._session
        own = set(session.layout.checks[step.name]) - set(session.layout.given)
        return any(re.search(r"(?m)^if ready\(", session.cells[n - 1].source) for n in own)

    def _error(self, step: Exercise) -> str:
        failures = wording.failures_of_step(self._session, step)
        if not failures:
            return ""
        usually = meaning(failures[0].error, failures[0].detail)
        return f"{wording.describe(self._session, failures[0])} {usually}".rstrip()

    def _error_status(self, step: Exercise) -> ExerciseStatus:
        first = wording.failures_of_step(self._session, step)[0]
        return "timeout" if first.error == OUT_OF_TIME else "error"

    def _diagnose(self, step: Exercise, selection: Selection) -> tuple[str, str] | None:
        """The known mistake that gives the student's values on the student's data."""
        entries = [
            e for e in self._suite.catalogue if (e.exercise, e.kind) == (step.name, "mistake")
        ]
        exercises, fitting = self._suite.assignment.exercises, {}
        theirs = self._compared(step, Remote(self._caller, selection, exercises)) if entries else []
        if all(comparison.agrees for check in theirs for comparison in check):
            return None
        for entry in entries:
            known = self._compared(step, self.choices.solution.with_mistake(entry))
            if behaves_like(theirs, [[each.actual for each in check] for check in known]):
                fitting[entry.name] = entry.message
        return the_only(fitting)

    def _compared(self, step: Exercise, student: Remote) -> list[list[Comparison]]:
        """What each check gives to `assert_same`."""
        compared = []
        for check in self._suite.checks[step.name]:
            context = self.choices.solution.check_context(step.name, self._suite.seed, student)
            context.keep_going = True
            check.failure(context)
            compared.append(context.comparisons)
        return compared

    def _is_suspect(self, exercise: Exercise, results: Mapping[str, ExerciseResult]) -> bool:
        """Whether an answer that passes its checks may still have spoilt a later step.

        A step may hand its values on rounded, or in another order. A function may have been mended
        only further down, or return a type that the step chokes on.
        """
        if exercise.is_variable:
            return exercise.name in self._inexact
        return self._times_defined[exercise.name] > 1 or any(
            exercise.name in step.needs and results[name].status == "error"
            for name, step in self._steps.items()
        )

    @cached_property
    def _times_defined(self) -> Counter[str]:
        own = (cell.source for cell in self._session.cells if cell.kind == "code")
        return Counter(name for source in own for name in _names_defined(source))

    def _is_used(self, function: Exercise) -> bool:
        """Whether a step could depend on this function, in the master or in the notebook."""
        if function.is_variable or any(function.name in s.needs for s in self._steps.values()):
            return not function.is_variable
        first = min(start for start, _ in self._session.layout.homes.values())
        cells = self._session.cells[max(first - 1, 0) :]
        return any(cell.kind == "code" and function.name in cell.source for cell in cells)

    def _rerun(self, slips: list[str], after: Session) -> Session:
        session, sources = self._session, self._suite.solution.sources
        retrying = set(session.layout.given)
        for name in self._steps.keys() - set(slips):
            start, stop = session.layout.homes[name]
            retrying.update(session.layout.checks[name], range(start, stop + 1))
        return Session(
            session.assignment,
            session.cells,
            session.start,
            pins=[self._pin(self._steps[name]) for name in slips if name in self._steps],
            replacements={name: sources[name] for name in slips if name not in self._steps},
            after=after,
            retrying=retrying,
        )

    def _pin(self, step: Exercise) -> Pin:
        start, stop = self._session.layout.homes[step.name]
        first, last = self._session.ran.spans.get(step.name, ((start, 0), (stop, END_OF_CELL)))
        pickles = self.choices.solution.pickles
        return Pin(
            step.name, first, last, pickles(step, step.variables), pickles(step, step.handed_on)
        )

    def _with_credit(
        self,
        step: Exercise,
        results: Mapping[str, ExerciseResult],
        slips: list[str],
        rerun: Session,
    ) -> ExerciseResult:
        check_run = self._best(Caller(rerun), step, self._suite.checks[step.name])
        used = [name for name in slips if name in step.needs]
        lost = [name for name in used if results[name].status != "correct"]
        credit = check_run.credit if check_run else 0
        if check_run:
            self._note_inexact(check_run)
        # A step's mistake is named only if its values are that mistake's on right inputs.
        is_tainted = bool(lost) and not results[step.name].mistake
        causes = wording.to_mend(results, used, slips)
        return wording.followed_through(results[step.name], credit, causes, is_tainted)


@lru_cache(maxsize=256)  # most cells are the released ones
def _names_defined(source: str) -> list[str]:
    return defined_names(source, indented=True)
