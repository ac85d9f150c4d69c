"""Accept a step's right value after the student has rounded it in order to show it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.compare import Agreement, Rule, as_array, compare

_PLACES = range(2, 9)


def is_rounded_for_show(actual: Any, expected: Any, rule: Rule) -> bool:
    """Whether a value is the expected one to three decimals or more, or to two if it reaches 1.

    A coarser value, such as an error rate of 0.13, may as well come of a wrong method.
    """
    if compare(actual, expected, replace(rule, floor=rule.floor + 0.01)) != Agreement.SAME:
        return False
    exact = Rule(tolerance=1e-9)
    return any(compare(actual, _rounded(expected, n), exact) == Agreement.SAME for n in _PLACES)


def _rounded(value: Any, places: int) -> Any:
    """The value with each part rounded, but for parts of which too little would be left."""
    if isinstance(value, dict):
        return {key: _rounded(part, places) for key, part in value.items()}
    if isinstance(value, tuple):
        return tuple(_rounded(part, places) for part in value)
    numbers = as_array(value.select_dtypes("number") if isinstance(value, pd.DataFrame) else value)
    if numbers is None or numbers.dtype.kind != "f":
        return value
    largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
    if largest < (1 if places == 2 else 10 ** (1 - places)):
        return value
    return (value if isinstance(value, pd.DataFrame | pd.Series) else numbers).round(places)
