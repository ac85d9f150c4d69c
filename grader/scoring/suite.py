"""All that is known of an assignment before any student: checks, solution, examples, mistakes."""

import ast
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from course_utils.checking.compare import Rule
from course_utils.checking.context import CheckContext
from course_utils.checking.examples import Example, ExampleSet, Mistake
from course_utils.checking.observe import Outcome, observe
from course_utils.checking.wire import Tree
from grader.course import Assignment, Course
from grader.course.catalogue import Entry, needed_by, read_catalogue
from grader.errors import Refusal
from grader.execution.messages import CodeCell, Selection
from grader.execution.session import Session
from grader.execution.statements import statements
from grader.scoring.collection import Check, collect, exercise_of
from grader.scoring.remote import Caller, Remote, is_data


class Solution:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._caller = Caller(Session(assignment, assignment.solution))
        ran = self._caller.session.ran
        for failure in ran.failures:
            raise Refusal(
                f"{assignment.path.name}, cell {failure.step.cell}, line {failure.step.line}: "
                f"the solution raises {failure.error}: {failure.detail}. Correct the cell."
            )
        for name in assignment.exercises.keys() - ran.bindings.keys():
            raise Refusal(f"{assignment.exercises[name].where}: write the solution to `{name}`.")

    def rule(self, name: str) -> Rule:
        exercise = self.assignment.exercises[name]
        return Rule(exercise.tolerance, exercise.floor, exercise.up_to, exercise.choices)

    def check_context(self, name: str, seed: str, student: Remote | None = None) -> CheckContext:
        solution = Remote(self._caller, Selection(name), self.assignment.exercises)
        return CheckContext(student or solution, solution, self.rule(name), seed)

    def as_student(self, name: str, record: Any) -> Remote:
        return Remote(self._caller, Selection(name), self.assignment.exercises, record)

    @cached_property
    def sources(self) -> dict[str, str]:
        """Each function's solution with all that it needs, to stand in for a wrong answer."""
        nodes = [
            statement.node
            for cell in self.assignment.master
            if cell.kind == "code" and not cell.is_illustration
            for statement in statements(CodeCell(0, cell.source))
        ]
        return {
            name: "\n".join(map(ast.unparse, needed_by(ast.parse(name).body[0], nodes)))
            for name, exercise in self.assignment.exercises.items()
            if not exercise.choices
        }


@cache
def _solution_for(checks: Path) -> Solution:
    return Solution(Course(checks.parents[2]).assignment(checks.stem.removeprefix("test_")))


def rehearsal(checks: Path, test: str) -> CheckContext:
    """The context for a check under plain pytest."""
    solution = _solution_for(checks)
    return solution.check_context(exercise_of(solution.assignment, test), "rehearsal")


class CheckSuite:
    def __init__(self, assignment: Assignment, seed: str) -> None:
        self.assignment, self.seed = assignment, seed
        self.checks = collect(assignment)
        self.solution = Solution(assignment)
        self._examples = {name: self._rehearse(name) for name in assignment.exercises}
        self._example_sets: dict[tuple[str, bool, bool], ExampleSet] = {}

    @cached_property
    def catalogue(self) -> list[Entry]:
        entries = read_catalogue(self.assignment.catalogue_path)
        for entry in entries:
            if entry.exercise not in self.assignment.exercises:
                raise Refusal(f"{entry.where}: `{entry.exercise}` is no exercise. Rename it.")
        return entries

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
        examples = []
        for check in self.checks[name]:

            def record(called: str, arguments: Tree, outcome: Outcome, by: Check = check) -> None:
                plain = is_data(arguments) and is_data(outcome.value) and not outcome.error
                if called == name and plain:
                    examples.append((by, Example(by.about, by.minor, arguments, outcome.value)))

            context = self.solution.check_context(
                name, self.seed, self.solution.as_student(name, record)
            )
            if (error := check.failure(context)) or context.misshapen:
                raise Refusal(
                    f"{self.assignment.exercises[name].where}: the solution to `{name}` fails "
                    f"{check.item.name} ({_reason(error)}). Correct the solution or the check."
                ) from error
        return examples


def _reason(error: BaseException | None) -> str:
    if error is None:
        return "the values are right, but their shape is not"
    outcome = getattr(error, "outcome", Outcome())
    if outcome.mutated:
        return "it changes its arguments, which no check can see: return a changed copy"
    if outcome.banned:
        return f"it calls {outcome.banned}, which is banned"
    return f"{outcome.error or type(error).__name__}: {str(error)[:500]}"


def define(entry: Entry) -> Any:
    namespace: dict[str, Any] = {"__name__": "catalogue"}
    try:
        exec(entry.source, namespace)
    except Exception as error:
        raise Refusal(f"{entry.where}: this entry cannot be defined: {error!r}") from error
    return namespace[entry.exercise]


def _behaviour(entry: Entry, examples: list[Example], ban: list[str]) -> list[Outcome]:
    answer, outcomes = define(entry), []
    for example in examples:
        outcome = observe(answer, example.arguments, ban, keep=lambda value: 0)
        # Neither is ever compared, and both change with the libraries' versions.
        value = None if outcome.banned else outcome.value
        outcomes.append(replace(outcome, value=value, detail=""))
    return outcomes
