"""Print a failing example: its arguments, what came back, and what should have."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.examples import Example, ExampleSet
from course_utils.checking.explain.values import all_numbers
from course_utils.checking.observe import Outcome
from course_utils.checking.wire import decode

_DIGITS, _MAX_LENGTH = 6, 2000


def show_example(example_set: ExampleSet, example: Example, outcome: Outcome) -> str:
    """The example as a table of labelled values, for a fixed-width font."""
    args, kwargs = decode(example.arguments)
    names = [*example_set.parameters, *["argument"] * len(args)]
    rows = [(name, text_of(value)) for name, value in [*zip(names, args), *kwargs.items()]]
    if outcome.error:
        rows.append(("raised", f"{outcome.error}: {outcome.detail}"))
        rows.append(("expected", text_of(example.right.result)))
    else:
        rows += side_by_side(outcome.result, example.right.result)
    width = max(len(name) for name, _ in rows) + 2
    lines = [
        f"{name:<{width}}" + textwrap.indent(text, " " * width).lstrip() for name, text in rows
    ]
    allowance = f" (up to {example_set.rule.up_to})" if example_set.rule.up_to else ""
    return "\n".join([f"Example: {example_set.name} {example.about}{allowance}", *lines])


def side_by_side(mine: Any, right: Any) -> list[tuple[str, str]]:
    """Labelled texts of a result and the right one. Values that differ never print alike."""
    digits = _digits_to_tell_apart(mine, right)
    returned, expected = text_of(mine, digits), text_of(right, digits)
    rows = [("returned", returned), ("expected", expected)]
    if returned == expected and (difference := _first_difference(mine, right)):
        rows.append(("differs", difference))  # in a part that is too long to print
    return rows


def text_of(value: Any, digits: int = _DIGITS) -> str:
    """A value for reading, with floats to so many significant digits, cut short if it is long."""

    def number(entry: float) -> str:
        return f"{entry:.{digits}g}"

    match value:
        case np.ndarray() if value.dtype.kind == "f":
            width = max((len(number(entry)) for entry in value.flat[:200]), default=0)
            width *= value.ndim > 1  # columns line up
            formatter: Any = {"float_kind": lambda entry: number(entry).rjust(width)}
            text = np.array2string(value, separator=", ", threshold=200, formatter=formatter)
        case np.ndarray():
            text = np.array2string(value, precision=digits, separator=", ", threshold=200)
        case pd.DataFrame() | pd.Series():
            text = value.to_string(max_rows=30, float_format=number)
        case tuple():
            text = "(" + ",\n ".join(text_of(part, digits) for part in value[:20]) + ")"
        case float():
            text = repr(float(number(value)))
        case _:
            try:
                text = repr(value)
            except ValueError:  # Python refuses to print enormous integers
                text = "a number too long to print"
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + " ..."


def _digits_to_tell_apart(mine: Any, right: Any) -> int:
    a, b = all_numbers(mine), all_numbers(right)
    if a is None or b is None or a.shape != b.shape:
        return 12 if text_of(mine) == text_of(right) else _DIGITS
    with np.errstate(all="ignore"):
        gaps = np.abs(a - b) / np.maximum(np.abs(a), np.abs(b))
    gaps = gaps[gaps > 0]
    # Round-off is no difference, unless there is no other.
    real = gaps[gaps > 1e-9] if (gaps > 1e-9).any() else gaps[gaps > 1e-13]
    return max(_DIGITS, int(np.ceil(-np.log10(real.min()))) + 1) if len(real) else _DIGITS


def _first_difference(mine: Any, right: Any, where: str = "") -> str | None:
    if isinstance(mine, pd.DataFrame | pd.Series) and isinstance(right, type(mine)):
        found = _first_difference(mine.to_numpy(), right.to_numpy(), f"{where}.values")
        return found or _first_difference(list(mine.index), list(right.index), f"{where}.index")
    if isinstance(mine, dict) and isinstance(right, dict):
        keys = [key for key in right if key in mine]
    elif _is_sequence(mine) and _is_sequence(right):
        keys = list(range(min(len(mine), len(right))))
    else:
        is_round_off = isinstance(mine, float) and isinstance(right, float)
        is_round_off = is_round_off and bool(np.isclose(mine, right, 1e-9, 1e-12, equal_nan=True))
        texts = [
            text_of(each.item() if isinstance(each, np.generic) else each, 17)
            for each in (mine, right)
        ]
        if is_round_off or texts[0] == texts[1]:
            return None
        return f"result{where} is {texts[0]} and should be {texts[1]}"
    for key in keys:
        if found := _first_difference(mine[key], right[key], f"{where}[{key!r}]"):
            return found
    if len(mine) != len(right):
        return f"result{where} has length {len(mine)} and should have {len(right)}"
    return None


def _is_sequence(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) > _MAX_LENGTH
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
