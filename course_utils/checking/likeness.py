"""Name a step's mistake by the values that its checks compare."""

from collections.abc import Mapping, Sequence
from typing import Any

from course_utils.checking.compare import Agreement, compare
from course_utils.checking.context import Comparison


def behaves_like(answer: Sequence[Sequence[Comparison]], known: Sequence[Sequence[Any]]) -> bool:
    """Whether an answer is wrong, and gives `assert_same` the values that a known mistake gives.

    Both have one entry for each check: the answer's comparisons, and the mistake's values.
    """
    if [len(each) for each in answer] != [len(each) for each in known]:
        return False
    pairs = [pair for mine, theirs in zip(answer, known) for pair in zip(mine, theirs)]
    return any(not mine.agrees for mine, _ in pairs) and all(
        compare(mine.actual, value, mine.rule) == Agreement.SAME for mine, value in pairs
    )


def the_only(fitting: Mapping[str, str]) -> tuple[str, str] | None:
    """The name and message of the mistake that fits, unless several do."""
    return next(iter(fitting.items())) if len(fitting) == 1 else None
