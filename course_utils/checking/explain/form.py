"""What is plainly wrong with the form of a result: its type, its shape, or entries that are NaN."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.compare import Rule, as_array
from course_utils.checking.explain.values import all_numbers, listed, shape_text
from course_utils.checking.wire import Opaque


def form_fault(mine: Any, right: Any, rule: Rule) -> str | None:
    """Sentences on how `mine` is not even the kind of value that `right` is."""
    if mine is None and right is not None:
        return "In the example below it returns nothing. Does every branch end in a `return`?"
    if isinstance(mine, Opaque):
        advice = " Is a pair of brackets missing?" if "method" in mine.kind else ""
        return f"It returns an object of type `{mine.kind}`, not {_kind(right)}.{advice}"
    if isinstance(right, dict) and isinstance(mine, dict) and mine.keys() != right.keys():
        missing = [f"`{key}`" for key in right if key not in mine]
        extra = [f"`{key}`" for key in mine if key not in right]
        facts = [f"lacks {listed(missing[:5])}"] * bool(missing)
        facts += [f"should not have {listed(extra[:5])}"] * bool(extra)
        return f"Its keys are not the ones asked for: it {listed(facts)}."
    if isinstance(right, dict | pd.DataFrame | set) and not isinstance(
        mine, type(right) | pd.Series
    ):
        return f"It returns {_kind(mine)}, not {_kind(right)}."
    if isinstance(mine, dict | set | str) and isinstance(right, np.ndarray | float | int):
        return f"It returns {_kind(mine)}, not {_kind(right)}."
    if isinstance(right, tuple):
        if not isinstance(mine, tuple | list | np.ndarray) or shape_text(mine) == "()":
            return f"It returns {_kind(mine)}, not {_kind(right)}."
        if len(mine) != len(right):
            return f"It returns {_kind(mine)}, not {_kind(right)}."
    sized = as_array(right) is not None or isinstance(right, tuple)
    if sized and rule.up_to != "curve":
        shaped = tuple(mine) if isinstance(right, tuple) else mine
        if shape_text(shaped) != shape_text(right):
            shapes = f"the shape is {shape_text(shaped)} and should be {shape_text(right)}"
            return f"The result does not fit: in the example below {shapes}."
    return _not_finite(all_numbers(mine), all_numbers(right))


def _not_finite(mine: np.ndarray | None, right: np.ndarray | None) -> str | None:
    if mine is None or right is None or not np.isfinite(right).all():
        return None
    if np.isnan(mine).any():
        return (
            "The result has NaN where it should have a number. That comes of 0/0, inf/inf, "
            "inf - inf, 0 * inf, the mean of nothing, or the log or root of a negative number."
        )
    if np.isinf(mine).any():
        return (
            "The result is infinite where it should be finite. That comes of log(0), a division "
            "by 0, or a number too large for a float, such as exp(800)."
        )
    return None


def _kind(value: Any) -> str:
    match value:
        case tuple():
            return f"{len(value)} values"
        case np.ndarray():
            return f"an array of shape {value.shape}"
        case bool() | int() | float():
            return "one number"
    return f"a {type(value).__name__}"
