"""Is this value the expected one? Both have been through `wire`, so both are plain data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import IntEnum
from typing import Any, Literal

import numpy as np
import pandas as pd

_NUMBERS = int | float | complex | np.number | np.bool_
_LABELS = str | bytes | pd.Interval | pd.Period
_NEAR = 0.01


class Agreement(IntEnum):
    """How far two values agree. Ordered, so that a whole is the `min` of its parts."""

    DIFFERENT = 0
    MISSHAPEN = 1  # the right values, with an axis of length one too many or too few
    SAME = 2


@dataclass(frozen=True)
class Rule:
    """What counts as the same answer to one exercise.

    tolerance, floor: an entry may be off by `floor + tolerance * abs(expected)`.
    up_to: a way in which right answers may differ among themselves.
    choices: the options of a concept question.
    any_overflow: whether NaN and the infinities all count as one value.
    promises: what holds of every result, by the clause that says it (see `promises`).
    """

    tolerance: float = 1e-6
    floor: float = 1e-9
    up_to: Literal["row constant", "scale", "curve", "row order"] | None = None
    choices: Sequence[str] = ()
    any_overflow: bool = False
    promises: Mapping[str, str] = field(default_factory=dict)


def choice(answer: Any) -> str | None:
    """The option that a student meant by " (B)." or the like."""
    return answer.strip("()[]. \t\n").casefold() if isinstance(answer, str) else None


def compare(actual: Any, expected: Any, rule: Rule) -> Agreement:
    """How far a value agrees with the expected one. A list may stand for an array, and so on."""
    if rule.up_to is None and (agreement := _of_plain_floats(actual, expected, rule)) is not None:
        return agreement
    if rule.choices and isinstance(expected, str):
        return _verdict(choice(actual) == choice(expected))
    if rule.up_to == "curve" and _same_curve(actual, expected, rule):
        return Agreement.SAME
    match expected:
        case pd.DataFrame():
            return _frames(actual, expected, rule)
        case pd.Series() if _is_labelled(expected) and isinstance(actual, dict):
            # As after a groupby, sorted labels mean that the order is no part of the answer.
            if expected.index.is_unique and expected.index.is_monotonic_increasing:
                return compare(actual, expected.to_dict(), rule)
            return compare((list(actual), list(actual.values())), (expected.index, expected), rule)
        case pd.Series() if _is_labelled(expected) and _is_labelled(actual):
            if rule.up_to == "row order" and isinstance(actual, pd.Series):
                return _frames(actual.to_frame(0), expected.to_frame(0), rule)
            if compare(actual.index, expected.index, Rule()) != Agreement.SAME:
                return Agreement.DIFFERENT
        case dict():
            actual = actual.to_dict() if isinstance(actual, pd.Series) else actual
            if not isinstance(actual, dict) or actual.keys() != expected.keys():
                return Agreement.DIFFERENT
            return _all(compare(actual[key], expected[key], rule) for key in expected)
        case set() | frozenset():
            return _verdict(isinstance(actual, set | frozenset) and actual == expected)
        case None:
            return _verdict(actual is None)
    wanted = None if isinstance(expected, tuple) else as_array(expected)
    if wanted is not None:
        return _arrays(as_array(actual), wanted, rule)
    # A tuple, or a collection of things that make no array: part by part.
    parts, wanted_parts = _parts(actual), _parts(expected)
    if parts is None or wanted_parts is None or len(parts) != len(wanted_parts):
        return Agreement.DIFFERENT
    return _all(compare(*pair, rule) for pair in zip(parts, wanted_parts))


def is_near(actual: Any, expected: Any, rule: Rule) -> bool:
    """Whether a value is within about 1% of the expected one, or is that one rounded.

    Where the author's own tolerance is already that loose, nothing outside it is near.
    """
    if max(rule.tolerance, rule.floor) >= _NEAR / 10:
        return False
    loose = replace(rule, tolerance=_NEAR, floor=max(rule.floor, _NEAR / 10 * _scale(expected)))
    return compare(actual, expected, loose) != Agreement.DIFFERENT or is_rounded(
        actual, expected, rule
    )


def is_rounded(actual: Any, expected: Any, rule: Rule) -> bool:
    """Whether a value is the expected one with some parts rounded, to 2 places or more."""
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        return all(is_rounded(actual[key], expected[key], rule) for key in expected)
    if isinstance(expected, tuple) and len(parts := _parts(actual) or ()) == len(expected):
        return all(is_rounded(*pair, rule) for pair in zip(parts, expected))
    if compare(actual, expected, rule) != Agreement.DIFFERENT:
        return True
    wanted = as_array(expected)
    if wanted is None or wanted.dtype.kind != "f":
        return False
    # Rounding to two places moves no entry by more than 0.005.
    loose = replace(rule, floor=rule.floor + 0.01)
    if not rule.up_to and compare(actual, wanted, loose) == Agreement.DIFFERENT:
        return False
    return any(
        compare(actual, wanted.round(places), rule) != Agreement.DIFFERENT for places in range(2, 9)
    )


def _of_plain_floats(actual: Any, expected: Any, rule: Rule) -> Agreement | None:
    """A short cut for the commonest values: two floats, or two arrays of them. None for others."""
    if isinstance(actual, float) and isinstance(expected, float) and math.isfinite(expected):
        gap = abs(float(actual) - float(expected))
        return _verdict(gap <= rule.floor + rule.tolerance * abs(float(expected)))
    if not (type(actual) is type(expected) is np.ndarray and actual.shape == expected.shape):
        return None
    if not (actual.dtype == expected.dtype == np.float64 and expected.size):
        return None
    # Most of what is compared, in the search for an explanation, is far off in every entry.
    last, wanted = actual.item(-1), expected.item(-1)
    if abs(last - wanted) > rule.floor + rule.tolerance * abs(wanted):
        return Agreement.DIFFERENT
    return _verdict(_close(actual, expected, rule))


def _scale(value: Any) -> float:
    """The size of a value's entries, at most 1. An entry near 0 is judged against the others."""
    array = None if isinstance(value, tuple) else as_array(value)
    if array is None or array.dtype.kind != "f":
        return 0.0
    return min(1.0, float(np.abs(array[np.isfinite(array)]).max(initial=0)))


def _verdict(same: Any) -> Agreement:
    return Agreement.SAME if same else Agreement.DIFFERENT


def _all(matches: Iterable[Agreement]) -> Agreement:
    return min(matches, default=Agreement.SAME)


def _is_labelled(value: Any) -> bool:
    """Row numbers carry no meaning, but labels do, as after a groupby."""
    return isinstance(value, pd.Series | pd.DataFrame) and (
        value.index.names != [None] or value.index.dtype.kind != "i"
    )


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | pd.Categorical):
        value = np.asarray(value)
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return list(value)
    return None


def as_array(value: Any) -> np.ndarray | None:
    """The value as an array of numbers, of times or of labels (as objects), if it is one."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufcMm":
        return value
    if isinstance(value, float):
        return np.array(value)
    try:
        array = np.asarray(value, dtype=object)
        # A list of arrays with no axis, as `np.cov` gives for one predictor, is a list of numbers.
        items = [item[()] if type(item) is np.ndarray else item for item in array.ravel().tolist()]
        if all(issubclass(kind, _NUMBERS) for kind in set(map(type, items))):
            return np.array(items).reshape(array.shape)
        if all(isinstance(item, date | np.datetime64) or item is pd.NaT for item in items):
            return pd.to_datetime(items, utc=True).tz_localize(None).to_numpy().reshape(array.shape)
        if all(isinstance(item, timedelta | np.timedelta64) or item is pd.NaT for item in items):
            return pd.to_timedelta(items).to_numpy().reshape(array.shape)
    except ValueError:  # ragged
        return None
    # Text with gaps: pandas marks them with None or NaN.
    if any(isinstance(item, _LABELS) for item in items) and all(
        item is None or isinstance(item, _LABELS) or (isinstance(item, float) and np.isnan(item))
        for item in items
    ):
        return np.where(pd.isna(array), np.array(None), array)
    return None


def _arrays(actual: np.ndarray | None, expected: np.ndarray, rule: Rule) -> Agreement:
    if actual is None or actual.squeeze().shape != expected.squeeze().shape:
        return Agreement.DIFFERENT
    best = Agreement.SAME if actual.shape == expected.shape else Agreement.MISSHAPEN
    actual = actual.reshape(expected.shape)
    kinds = {actual.dtype.kind, expected.dtype.kind}
    if kinds & {"M", "m"}:
        same = len(kinds) == 1 and np.array_equal(actual, expected, equal_nan=True)
        return min(best, _verdict(same))
    if "O" in kinds or (kinds <= {"i", "u"} and rule.up_to is None):  # floats would round these
        return min(best, _verdict(np.array_equal(actual, expected)))
    if expected.dtype.kind in "biu" and rule.up_to is None:  # counts and codes are exact
        return min(best, _verdict(_close(actual * 1.0, expected * 1.0, Rule(tolerance=0))))
    with np.errstate(all="ignore"):
        actual, expected = actual * 1.0, expected * 1.0
        if rule.up_to == "row constant" and expected.ndim and expected.size:
            actual, expected = actual - actual[..., :1], expected - expected[..., :1]
        if rule.up_to == "scale" and expected.any():
            largest = np.abs(expected).argmax()
            actual, expected = actual / actual.flat[largest], expected / expected.flat[largest]
    return min(best, _verdict(_close(actual, expected, rule)))


def _close(actual: np.ndarray, expected: np.ndarray, rule: Rule) -> bool:
    finite = np.isfinite(expected)
    if finite.all():
        with np.errstate(all="ignore"):
            allowed = rule.floor + rule.tolerance * np.abs(expected)
            return bool((np.abs(actual - expected) <= allowed).all())
    actual, expected = np.asarray(actual), np.asarray(expected)
    if rule.any_overflow:
        rest = not np.isfinite(actual[~finite]).any()
    else:
        rest = np.array_equal(actual[~finite], expected[~finite], equal_nan=True)
    return rest and _close(actual[finite], expected[finite], rule)


def _frames(actual: Any, expected: pd.DataFrame, rule: Rule) -> Agreement:
    if not isinstance(actual, pd.DataFrame):
        return Agreement.DIFFERENT
    if actual.shape != expected.shape or set(actual.columns) != set(expected.columns):
        return Agreement.DIFFERENT
    tables = [[frame[name].to_numpy() for name in expected.columns] for frame in (actual, expected)]
    for table, frame in zip(tables, (actual, expected)):
        if _is_labelled(expected):
            table.insert(0, frame.index.to_numpy())
        if rule.up_to == "row order":
            rows = list(zip(*(map(_sort_key, column) for column in table)))
            order = sorted(range(len(rows)), key=rows.__getitem__)
            table[:] = [column[order] for column in table]
    return _all(compare(mine, wanted, rule) for mine, wanted in zip(*tables))


def _sort_key(entry: Any) -> str:
    """Neither round-off nor 1 against 1.0 may change the order."""
    return f"{entry:.9g}" if isinstance(entry, np.number) else str(entry)


def _same_curve(actual: Any, expected: Any, rule: Rule) -> bool:
    """Two rising curves agree if they have the same ends and the same y at every x + y."""
    curves = []
    for value in (actual, expected):
        points = as_array(value)
        if points is None or points.dtype.kind not in "biuf" or points.ndim != 2:
            return False
        if len(points) != 2 or not points.size or not np.isfinite(points).all():
            return False
        if (np.diff(points * 1.0) < -rule.floor).any():
            return False
        curves.append(points * 1.0)
    knots = np.concatenate([x + y for x, y in curves])
    mine, wanted = (np.r_[x[[0, -1]], np.interp(knots, x + y, y)] for x, y in curves)
    return _close(mine, wanted, rule)
