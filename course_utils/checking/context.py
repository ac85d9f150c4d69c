"""What a check is run with, and `assert_same`, which compares under the exercise's rule.

pytest loads this in every run, so the scientific stack is imported only when it is used.
"""

import zlib
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_utils.checking.compare import Rule


@dataclass
class CheckContext:
    """Everything that one check is run with."""

    student: Any
    solution: Any
    rule: "Rule"
    seed: str
    misshapen: bool = False

    def rng(self, check: str) -> Any:
        """A NumPy generator that depends on the seed and on the name of the check."""
        import numpy as np

        entropy = [int.from_bytes(self.seed.encode()), zlib.crc32(check.encode())]
        return np.random.default_rng(entropy)


current: ContextVar[CheckContext | None] = ContextVar("context", default=None)


def assert_same(actual: Any, expected: Any, **rule: Any) -> None:
    """Compare under the exercise's rule. Keywords (`tolerance`, `floor`, `up_to`) amend it."""
    from course_utils.checking.compare import Agreement, Rule, compare

    __tracebackhide__ = True
    context = current.get()
    match = compare(actual, expected, replace(context.rule if context else Rule(), **rule))
    if match == Agreement.MISSHAPEN and context:
        context.misshapen = True  # part credit, if the rest of the check holds
    elif match != Agreement.SAME:
        raise Mismatch(actual, expected)


class Mismatch(AssertionError):
    """`assert_same` found a difference. Its arguments are the actual and the expected value."""

    def __str__(self) -> str:
        return "got {!r}, expected {!r}".format(*self.args)
