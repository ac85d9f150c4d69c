"""Read a student's choices, and run the solution on those that it can run on."""

from typing import Any

import numpy as np
from msgspec import Struct

from course_utils.checking.choices import plain, plainness_problem
from course_utils.conventions import STUDENT_ID
from course_utils.own_data import plain_id
from grader.course.exercises import Exercise
from grader.execution.messages import CRASH, OUT_OF_TIME, Failure, Selection
from grader.scoring.remote import Caller, known_error
from grader.scoring.solution import Solution
from grader.scoring.suite import CheckSuite


class Choices(Struct):
    """A student's choices. For any that is missing or refused, the master's is used.

    values: those that the solution runs on.
    refused: why each of the others that they made cannot be used.
    solution: the master, on `values`.
    """

    values: dict[str, Any]
    refused: dict[str, str]
    solution: Solution

    @property
    def student_id(self) -> str | None:
        """The id that seeded their data, in its plain form."""
        return plain_id(self.values.get(STUDENT_ID))


def read_choices(suite: CheckSuite, caller: Caller) -> Choices:
    """The choices in the caller's notebook. Close their `solution` after use."""
    values, refused = {}, {}
    for name, step in suite.assignment.steps.items():
        if step.choice and name in caller.session.ran.bindings:
            outcome = caller.call(Selection(name), name, None)
            value = object() if outcome.error else outcome.result
            if problem := plainness_problem(name, value):
                refused[name] = problem
            else:
                values[name] = like_the_masters(plain(value), suite.solution.value_of(name))
    start = caller.session.start_clean
    solution = suite.solution_on(values, start)
    if not solution.failures:
        return Choices(values, refused, solution)
    # Take them up one at a time, to find which is at fault.
    usable: dict[str, Any] = {}
    for name, value in values.items():
        close(suite, solution)
        solution = suite.solution_on(usable | {name: value}, start)
        if solution.failures:
            refused[name] = _cannot_run(suite, solution.failures[0])
        else:
            usable[name] = value
    close(suite, solution)
    return Choices(usable, refused, suite.solution_on(usable, start))


def changed_at(suite: CheckSuite, caller: Caller, step: Exercise) -> dict[str, object]:
    """The choices that the step needs and that held another value after it, with those values."""
    exercises, answered = suite.assignment.exercises, caller.session.ran.bindings
    changed: dict[str, object] = {}
    for name in step.needs if step.name in answered else []:
        # Another id would be another student's data.
        if exercises[name].choice and name != STUDENT_ID and name in answered:
            first, then = (caller.call(Selection(at), name, None) for at in (name, step.name))
            is_usable = not then.error and not plainness_problem(name, then.result)
            if is_usable and then.value != first.value:
                changed[name] = plain(then.result)
    return changed


def close(suite: CheckSuite, solution: Solution) -> None:
    """End a solution's process, unless it is the suite's own."""
    if solution is not suite.solution:
        solution.close()


def like_the_masters(value: Any, masters: Any) -> Any:
    """Convert a student's choice to the type of the master's: a list, a tuple or an array."""
    if not isinstance(value, list | tuple):
        return value
    if isinstance(masters, np.ndarray) and all(isinstance(v, int | float | str) for v in value):
        return np.array(value)
    return tuple(value) if isinstance(masters, tuple) else list(value)


def _cannot_run(suite: CheckSuite, failure: Failure) -> str:
    """Only the type of the error is told, since its message could quote the solution."""
    steps = suite.assignment.steps.values()
    where = next((f" in `{s.name}`" for s in steps if s.cell + 1 == failure.step.cell), "")
    what = f"raises {known_error(failure.error)}"
    if failure.error in (OUT_OF_TIME, CRASH):
        what = "runs out of time or memory"
    return f"A right analysis cannot be run on this choice: it {what}{where}. Choose again."
