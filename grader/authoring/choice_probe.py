"""Find which values of a choice the solution cannot run on, so that `check` can say so."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from course_utils.checking import choices
from course_utils.conventions import STUDENT_ID
from grader.course.exercises import Exercise
from grader.scoring.solution import Solution
from grader.scoring.suite import CheckSuite

MAX_COLUMNS_TRIED = 25
_UNKNOWN = "no such name"


def probe_choice(
    suite: CheckSuite, step: Exercise, variables: Mapping[str, Any]
) -> tuple[list[str], list[str]]:
    """Run the solution on faulty samples of a choice.

    variables: the master's, among which are the frames whose columns a choice may name.

    Returns the names of the `choices.FAULTS` on which it fails, and the columns to which the
    choice is limited. There are no columns if it is not limited to any.
    """
    value = suite.solution.value_of(step.name)
    if problem := choices.plainness_problem(step.name, value):
        suite.assignment.slip(f"{step.where}: `{step.name}` is a choice. {problem}")
        return [], []
    if suite.solution.failures:
        return [], []

    def fails(sample: Any) -> bool:
        return bool(Solution(suite.assignment, {step.name: sample}).failures)

    value = choices.plain(value)
    faults = [
        name
        for name, fault in choices.FAULTS.items()
        if fault.applies(value) and fails(fault.sample(value))
    ]
    names = choices.names_in(value) if step.name != STUDENT_ID else []

    def with_last(name: str) -> Any:
        return name if isinstance(value, str) else [*names[:-1], name]

    frames = [each for each in variables.values() if isinstance(each, pd.DataFrame)]
    columns = [str(column) for frame in frames if set(names) <= set(frame) for column in frame]
    if not (names and columns and fails(with_last(_UNKNOWN))):
        return faults, []
    # A term such as "I(weight)" works in a formula, where more than the columns is allowed.
    if not fails(with_last(f"I({names[-1]})")):
        return faults, []
    columns = list(dict.fromkeys(columns))
    if len(columns) <= MAX_COLUMNS_TRIED:
        columns = [name for name in columns if name in names or not fails(with_last(name))]
    return faults, columns
