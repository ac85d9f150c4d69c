"""Collect an assignment's pytest checks once, and run them for student after student."""

import inspect
from collections.abc import Collection
from typing import Any

import pytest
from msgspec import Struct

from course_utils.checking.context import CheckContext
from course_utils.checking.observe import names_used
from grader.course import Assignment
from grader.course.checks_file import owner
from grader.course.exercises import Exercise
from grader.errors import GraderFault, Refusal
from grader.scoring.pytest_items import collect_items, parameters_of, run_item, uses_only

_OUR_FIXTURES = {"student", "solution", "rng"}
_OUR_MARKS = {"public", "minor", "points"}


class Check(Struct, frozen=True):
    """One pytest test of one exercise.

    parameters: the fixtures that it asks for by name.
    about: the property in its name, in words.
    public, minor: whether it has these marks.
    is_plain: whether it is a function that needs nothing of pytest, and so can simply be called.
    points: those of its own, from `@pytest.mark.points`.
    given: the keywords of `@pytest.mark.public`.
    reads_output: whether it reads what the answer prints or draws.

    Example:

        error = check.failure(solution.check_context("sigmoid", seed, student))
    """

    item: pytest.Function
    parameters: list[str]
    about: str
    public: bool
    minor: bool
    is_plain: bool
    points: float | None
    given: dict[str, Any]
    reads_output: bool

    @property
    def uses_solution(self) -> bool:
        """Whether it asks for the `solution` fixture."""
        return "solution" in self.item.fixturenames

    def failure(self, context: CheckContext) -> BaseException | None:
        """Run the check. Returns what it raised, or None if it passed."""
        try:
            with context.active():
                if self.is_plain:  # pytest's set-up takes twice as long as a typical check
                    self.item.obj(**self._arguments(context))
                else:
                    echo_to_capsys(context, self.item.fixturenames)
                    run_item(self.item)
        except (GraderFault, KeyboardInterrupt):
            raise
        except BaseException as error:  # credit needs a pass, and a skip is no Exception
            return error
        return None

    def _arguments(self, context: CheckContext) -> dict[str, Any]:
        values = {"student": context.student, "solution": context.solution}
        if "rng" in self.parameters:
            values["rng"] = context.rng(self.item.name)
        return {name: values[name] for name in self.parameters}


def echo_to_capsys(context: CheckContext, fixtures: Collection[str]) -> None:
    """Have what the answers print arrive here only if the check is going to read it."""
    for side in (context.student, context.solution):
        side._echo = "capsys" in fixtures or "capfd" in fixtures


def exercise_of(assignment: Assignment, test: str) -> str:
    """The exercise that a test belongs to. Raises Refusal if there is none."""
    if name := owner(test, assignment.exercises):
        return name
    raise Refusal(
        f"{assignment.checks_path.name}: `{test}` belongs to no exercise of "
        f"{assignment.path.name}. Name it test_<exercise>_<property>."
    )


def collect(assignment: Assignment) -> dict[str, list[Check]]:
    """Each exercise's checks: the public first, the minor last."""
    suite: dict[str, list[Check]] = {name: [] for name in assignment.exercises}
    slips = []
    path = assignment.checks_path
    for item in collect_items(path) if path.exists() else []:
        try:
            name, check = _check(assignment, item)
            suite[name].append(check)
        except Refusal as refusal:
            slips.append(str(refusal))
    for name, found in suite.items():
        found.sort(key=lambda check: (check.minor, not check.public))
        if problem := _problem(assignment, assignment.exercises[name], found):
            slips.append(f"{assignment.exercises[name].where}: `{name}` {problem}")
    for slip in dict.fromkeys(slips):
        assignment.slip(slip)
    return suite


def _check(assignment: Assignment, item: Any) -> tuple[str, Check]:
    if (
        type(item) is not pytest.Function
        or inspect.iscoroutinefunction(item.obj)
        or "subtests" in item.fixturenames
    ):  # these fail without raising
        raise Refusal(f"{item.nodeid}: write a plain `def`, without unittest or subtests.")
    name = exercise_of(assignment, item.originalname)
    marks = {mark.name: mark for mark in item.iter_markers()}
    if "public" in marks and "rng" in item.fixturenames:
        raise Refusal(f"{item.nodeid}: a public check cannot use `rng`. Write its inputs out.")
    points = [*marks["points"].args, "missing"][0] if "points" in marks else None
    if points is not None and not (isinstance(points, int | float) and points >= 0):
        raise Refusal(f"{item.nodeid}: give a number, as in @pytest.mark.points(2).")
    parameters = parameters_of(item)
    is_plain = (
        item.cls is None
        and marks.keys() <= _OUR_MARKS
        and set(parameters) <= _OUR_FIXTURES
        and uses_only(item, {*_OUR_FIXTURES, "_check_context", "request"})
    )
    mentioned = {*item.fixturenames, *names_used(getattr(item.obj, "__code__", None))}
    return name, Check(
        item,
        parameters,
        about=item.originalname.removeprefix(f"test_{name}").replace("_", " ").strip(),
        public="public" in marks,
        minor="minor" in marks,
        is_plain=is_plain,
        points=points,
        given=dict(marks["public"].kwargs) if "public" in marks else {},
        reads_output=bool(mentioned & {"capsys", "capfd", "drawn", "printed"}),
    )


def _problem(assignment: Assignment, exercise: Exercise, checks: list[Check]) -> str | None:
    """What is wrong with an exercise's checks taken together."""
    if not checks and not exercise.choice:
        return (
            f"has no check. Add a function `test_{exercise.name}_<property>` to "
            f"checks/{assignment.checks_path.name}."
        )
    own = {check.item.originalname: check.points for check in checks}
    total = sum(points or 0 for points in own.values())
    is_all_given = bool(own) and None not in own.values()
    if total > exercise.points + 1e-9 or (is_all_given and total < exercise.points - 1e-9):
        return (
            f"is worth {exercise.points:g}, but its checks' own points add up to {total:g}. "
            f'Change those, or give it "points": {total:g} in EXERCISES.'
        )
    return None
