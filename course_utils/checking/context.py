"""What a check is run with, and the functions by which it compares, reads output and scores.

pytest loads this in every run, so the scientific stack is imported only when it is used.
"""

import math
import warnings
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_utils.checking.compare import Rule
    from course_utils.checking.drawing import Drawing


@dataclass(frozen=True)
class Comparison:
    """One call of `assert_same`. `amendments` are its keywords, and `rule` includes them."""

    actual: Any
    expected: Any
    rule: "Rule"
    amendments: dict[str, Any]
    agrees: bool


@dataclass
class CheckContext:
    """What one check is run with, and what it found.

    keep_going: whether `assert_same` only notes a difference, so that later ones are seen too.
    misshapen: whether some values were right but for an axis of length one.
    forgives_near, near: whether values within about 1% are let through, and whether any were.
    share, metrics: what the check gave to `score`.
    own_columns: finds the columns that the student added to a step's frames for their own use.
    is_step: whether rows may be matched by their numbers, and values be rounded for show.
    reordered, rounded: whether any were.
    """

    student: Any
    solution: Any
    rule: "Rule"
    seed: str
    keep_going: bool = False
    misshapen: bool = False
    forgives_near: bool = False
    near: bool = False
    comparisons: list[Comparison] = field(default_factory=list)
    share: float | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    own_columns: Callable[[], Collection[str]] = set
    is_step: bool = False
    reordered: bool = False
    rounded: bool = False

    @contextmanager
    def active(self) -> Iterator[None]:
        """Run a check in this block: `assert_same` and `score` report here, and nothing warns."""
        token = current.set(self)
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            current.reset(token)

    def rng(self, check: str) -> Any:
        """A NumPy generator that depends on the seed and on the name of the check."""
        import numpy as np

        entropy = [int.from_bytes(self.seed.encode()), zlib.crc32(check.encode())]
        return np.random.default_rng(entropy)


current: ContextVar[CheckContext | None] = ContextVar("context", default=None)


def assert_same(actual: Any, expected: Any, **rule: Any) -> None:
    """Compare under the exercise's rule. Keywords (`tolerance`, `floor`, `up_to`) amend it."""
    from course_utils.checking.compare import Agreement, Rule, compare, is_near
    from course_utils.checking.own_columns import without_own_columns
    from course_utils.checking.rounding import is_rounded_for_show
    from course_utils.checking.row_order import is_reordered

    __tracebackhide__ = True
    context = current.get() or CheckContext(None, None, Rule(), "")
    amended = replace(context.rule, **rule)
    actual = without_own_columns(actual, expected, context.own_columns)
    match = compare(actual, expected, amended)
    if match == Agreement.DIFFERENT and context.is_step and is_reordered(actual, expected):
        match = compare(actual.sort_index(), expected, amended)
        context.reordered |= match == Agreement.SAME
    is_open = match == Agreement.DIFFERENT and context.is_step
    if is_open and is_rounded_for_show(actual, expected, amended):
        match, context.rounded = Agreement.SAME, True
    context.comparisons.append(Comparison(actual, expected, amended, rule, match == Agreement.SAME))
    if match == Agreement.MISSHAPEN and current.get():
        context.misshapen = True  # part credit, if the rest of the check holds
    elif match != Agreement.SAME and context.forgives_near and is_near(actual, expected, amended):
        context.near = True  # likewise
    elif match != Agreement.SAME and not context.keep_going:
        raise Mismatch(actual, expected)


class Mismatch(AssertionError):
    """`assert_same` found a difference. Its arguments are the actual and the expected value."""

    def __str__(self) -> str:
        return "got {!r}, expected {!r}".format(*self.args)


def score(share: float, **metrics: float) -> None:
    """Give the check this share of its points, clipped to 0..1, and record what was measured.

    score((auc - 0.5) / (0.85 - 0.5), auc=auc)
    """
    if context := current.get():
        context.share = 0.0 if math.isnan(share) else min(max(float(share), 0.0), 1.0)
        context.metrics |= {name: float(v) for name, v in metrics.items() if math.isfinite(v)}


def drawn(source: Any) -> "Drawing":
    """A figure as data: what `student` or `solution` drew, or an Axes or Figure of theirs."""
    from course_utils.checking.drawing import Drawing
    from course_utils.checking.figures import read_panels

    has_its_own = hasattr(type(source), "_drawn")
    return Drawing.of(source._drawn() if has_its_own else read_panels([source]))


def printed(source: Any) -> str:
    """What `student` or `solution` printed: in the step, or in the last call of a function."""
    return str(source._printed())
