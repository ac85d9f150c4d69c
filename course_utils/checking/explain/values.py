"""Look at a result as numbers, and put numbers and lists into words."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.compare import as_array

_FEW_VALUES, _FEW_ENTRIES = 6, 40


def numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, if it is a real number or a table of them."""
    array = as_array(value)
    return array.astype(float) if array is not None and array.dtype.kind in "biuf" else None


def all_numbers(value: Any) -> np.ndarray | None:
    """Every number in a value of one or several parts, in one flat array. None if there is none."""
    if isinstance(value, dict):
        value = tuple(value[key] for key in sorted(value, key=str))
    parts = [numbers(part) for part in (value if isinstance(value, tuple) else [value])]
    flat = [part.ravel() for part in parts if part is not None]
    return (
        np.concatenate(flat)
        if len(flat) == len(parts) and any(part.size for part in flat)
        else None
    )


def could_be_chance(results: Sequence[Any]) -> bool:
    """Whether unrelated code could well give these results, as with a few labels or error rates."""
    found = [each for each in map(all_numbers, results) if each is not None]
    if not found:
        return True
    entries = np.concatenate(found)
    values = np.unique(entries[np.isfinite(entries)])
    if len(values) > _FEW_VALUES or (len(values) > 1 and len(entries) > _FEW_ENTRIES):
        return False
    return all(abs(float(Fraction(v).limit_denominator(20)) - v) < 1e-9 for v in values.tolist())


def shape_text(value: Any) -> str:
    """The shape as NumPy would print it, or the shape of each part of a tuple."""
    if isinstance(value, tuple):
        return " and ".join(shape_text(part) for part in value[:4])
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        return str(value.shape)
    try:
        return str(np.asarray(value, dtype=object).shape)  # text would be padded to its longest
    except ValueError:
        return "ragged"


def number_text(value: float) -> str:
    """A ratio or an offset in short: a simple fraction if it is one, and never a false 1."""
    fraction = Fraction(value).limit_denominator(12)
    if fraction and abs(float(fraction) - value) < 1e-7 * abs(value):
        return str(fraction) if abs(value) < 1 or fraction.denominator % 2 else f"{value:g}"
    short = f"{value:.4g}"
    return short if abs(float(short)) != 1 else f"{value:.8g}"


def listed(words: Sequence[str], last: str = "and") -> str:
    """Join words as in "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
