"""All that is known of an assignment before any student: checks, solution, examples, mistakes."""

import traceback
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from course_utils.checking.context import CheckContext, Comparison
from course_utils.checking.examples import Example, ExampleSet, Mistake
from course_utils.checking.observe import Outcome, observe
from course_utils.checking.promises import bind, find_breach
from course_utils.checking.wire import Tree, runnable
from course_utils.conventions import STUDENT_ID
from grader.course import Assignment, Course
from grader.course.catalogue import Entry
from grader.errors import Refusal
from grader.execution.delegation import may_delegate
from grader.execution.session import Start
from grader.scoring.collection import Check, collect, exercise_of
from grader.scoring.remote import is_data
from grader.scoring.solution import Memory, Solution, Standby

REMEMBERED_CHOICES = 32


class CheckSuite:
    """An assignment's checks, collected once and proved on its solution.

    seed: the teacher's secret, from which hidden checks draw their inputs.
    checks: each exercise's checks. solution: the master, on its own choices.
    standby: the process that is kept for the solution. Close it once grading is over.
    unsound: the exercises with a slip, if the assignment lets reading go on after one.

    Example:

        suite = CheckSuite(course.assignment("06"), seed)
        with Session(suite.assignment, cells, start) as session:
            result = score_notebook(suite, session)
    """

    def __init__(self, assignment: Assignment, seed: str) -> None:
        self.assignment, self.seed = assignment, seed
        self.checks = collect(assignment)
        self.solution = Solution(assignment)
        self.unsound = _unrunnable(self.solution) | {
            name
            for name, found in self.checks.items()
            if not found and not assignment.exercises[name].choice
        }
        self._examples = {
            name: [] if name in self.unsound else self._rehearse(name)
            for name in assignment.exercises
        }
        self._example_sets: dict[tuple[str, bool, bool], ExampleSet] = {}
        self._memories: OrderedDict[str, Memory] = OrderedDict()
        self.standby = Standby()

    @property
    def catalogue(self) -> list[Entry]:
        """The assignment's catalogued answers."""
        return self.assignment.catalogue

    def solution_on(self, choices: Mapping[str, Any], start: Start | None) -> Solution:
        """The solution on a student's choices. Close it after use; its results are remembered."""
        key = repr(sorted(choices.items()))
        if key == repr(sorted((name, self.solution.value_of(name)) for name in choices)):
            return self.solution
        self._memories[key] = self._memories.pop(key, Memory())
        if len(self._memories) > REMEMBERED_CHOICES:
            self._memories.popitem(last=False)
        memory = self._memories[key]
        return Solution(self.assignment, choices, start, memory, self.standby, self._idle_cells)

    @cached_property
    def _idle_cells(self) -> set[int]:
        """The cells of steps, such as figures, that leave nothing and that no check compares."""
        exercises = self.assignment.exercises.values()
        mistaken = {entry.exercise for entry in self.catalogue if entry.kind == "mistake"}
        # A cell must run to show that it can, on a choice.
        choices = {each.name for each in exercises if each.choice} - {STUDENT_ID}
        needed = {
            each.cell + 1
            for each in exercises
            if not each.is_step
            or each.variables
            or each.handed_on
            or each.name in mistaken
            or choices.intersection(each.needs)
            or any(each.name in other.needs for other in exercises)
            or any(check.uses_solution for check in self.checks[each.name])
        }
        return {each.cell + 1 for each in exercises} - needed

    def example_set(self, name: str, public: bool, with_mistakes: bool = True) -> ExampleSet:
        """The calls that the checks (or just the public ones) make, with the right results."""
        key = (name, public, with_mistakes)
        if key not in self._example_sets:
            exercise = self.assignment.exercises[name]
            examples = [each for check, each in self._examples[name] if check.public or not public]
            mistakes = [
                Mistake(entry.name, entry.message, _behaviour(entry, examples, exercise.ban))
                for entry in (self.catalogue if with_mistakes and examples else [])
                if entry.exercise == name and entry.kind == "mistake"
            ]
            rule = self.solution.rule(name)
            self._example_sets[key] = ExampleSet(
                name,
                exercise.parameters,
                rule,
                exercise.ban,
                examples,
                mistakes,
            )
        return self._example_sets[key]

    def _rehearse(self, name: str) -> list[tuple[Check, Example]]:
        """Run the checks on the solution, noting each call."""
        return [(check, each) for check in self.checks[name] for each in self._calls(name, check)]

    def _prove_promises(self, name: str, example: Example) -> None:
        exercise = self.assignment.exercises[name]
        if not exercise.promises:
            return
        names = bind(exercise.parameters, example.arguments) | {"result": example.right.result}
        rule = self.solution.rule(name)
        try:
            breach = find_breach(rule, names, strict=True)
            problem = breach and f'the solution to `{name}` breaks the promise "{breach.clause}"'
        except Exception as error:  # an author's expression may raise anything
            problem = f"a promise of `{name}` cannot be evaluated ({type(error).__name__}: {error})"
        if problem and name not in self.unsound:
            self.unsound.add(name)
            self.assignment.slip(
                f'{exercise.where}: {problem}, on the check "{example.about}". '
                "Correct the promise in EXERCISES."
            )

    def _calls(self, name: str, check: Check) -> list[Example]:
        exercise = self.assignment.exercises[name]
        calls: list[tuple[int, Example]] = []  # each with the number of comparisons before it

        def record(called: str, arguments: Tree, outcome: Outcome) -> None:
            plain = is_data(arguments) and is_data(outcome.value) and not outcome.error
            if called == name and plain and not (exercise.in_place or check.reads_output):
                example = Example(check.about, check.minor, arguments, outcome.value)
                calls.append((len(context.comparisons), example))
                self._prove_promises(name, example)

        student = self.solution.as_student(name, record)
        context = self.solution.check_context(name, self.seed, student)
        error = check.failure(context)
        if error or context.misshapen or context.share not in (None, 1):
            self.unsound.add(name)
            self.assignment.slip(
                f"{exercise.where}: the solution to `{name}` fails {check.item.name} "
                f"({_reason(error, context)}). Correct the solution or the check."
            )
        examples = []
        for start, example in calls:
            stop = next((later for later, _ in calls if later > start), None)
            examples.append(replace(example, amendments=_loosest(context.comparisons[start:stop])))
        return examples


def rehearsal(checks: Path, test: str) -> CheckContext:
    """The context for a check under plain pytest, in which the solution sits it."""
    solution = _solution_for(checks)
    return solution.check_context(exercise_of(solution.assignment, test), "rehearsal")


@cache
def _solution_for(checks: Path) -> Solution:
    solution = Solution(Course(checks.parents[2]).assignment(checks.stem.removeprefix("test_")))
    _unrunnable(solution)
    return solution


def _unrunnable(solution: Solution) -> set[str]:
    """Report what raises in the master or is not written. Returns the exercises affected."""
    assignment, exercises = solution.assignment, solution.assignment.exercises
    first_in_cell = {failure.step.cell: failure for failure in reversed(solution.failures)}
    for number, failure in sorted(first_in_cell.items()):
        if number == min(first_in_cell) or failure.error != "NameError":  # else it only follows
            assignment.slip(
                f"{assignment.path.name}, cell {number}, line {failure.step.line}: the solution "
                f"raises {failure.error}: {failure.detail}. Correct the cell."
            )
    broken = {name for name, each in exercises.items() if each.cell + 1 in first_in_cell}
    broken |= {name for name, each in exercises.items() if broken.intersection(each.needs)}
    bindings = solution.caller.session.ran.bindings
    for name, exercise in exercises.items():
        if name not in bindings and name not in broken:
            broken.add(name)
            assignment.slip(f"{exercise.where}: write the solution to `{name}`.")
    return broken


def _loosest(comparisons: list[Comparison]) -> dict[str, Any]:
    """The keywords under which one result was compared, in one piece or in several."""
    loosest: dict[str, Any] = {}
    for key in ("tolerance", "floor", "up_to"):
        if any(key in each.amendments for each in comparisons):
            values = [getattr(each.rule, key) for each in comparisons]
            loosest[key] = max(filter(None, values), default=values[0])
    return loosest


def _reason(error: BaseException | None, context: CheckContext) -> str:
    if error is None and context.misshapen:
        return "the values are right, but their shape is not"
    if error is None:
        return f"it scores {context.share:.0%}, with {context.metrics}, and must score 100%"
    outcome = getattr(error, "outcome", Outcome())
    if outcome.mutated:
        return 'it changes its arguments: return a changed copy, or set "in_place": True'
    if outcome.banned:
        return f"it calls {outcome.banned}, which is banned"
    words = " ".join(str(error).split())[:500] or _failing_line(error)
    return f"{outcome.error or type(error).__name__}: {words}"


def _failing_line(error: BaseException) -> str:
    """A bare `assert` has no message, so its own text must do."""
    return traceback.extract_tb(error.__traceback__)[-1].line or ""


def define(entry: Entry) -> Any:
    """The function or class of a catalogued answer."""
    namespace: dict[str, Any] = {"__name__": "catalogue"}
    try:
        exec(entry.source, namespace)
    except Exception as error:
        raise Refusal(f"{entry.where}: this entry cannot be defined: {error!r}") from error
    return namespace[entry.exercise]


def _behaviour(entry: Entry, examples: list[Example], ban: list[str]) -> list[Outcome]:
    answer, outcomes = define(entry), []
    ban = ban if may_delegate(answer, ban) else []
    for example in examples:
        outcome = observe(answer, example.arguments, ban, keep=lambda value: 0, fetch=runnable)
        # Neither is ever compared, and both change with the libraries' versions.
        value = None if outcome.banned else outcome.value
        outcomes.append(replace(outcome, value=value, detail=""))
    return outcomes
