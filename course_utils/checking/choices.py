"""A student's free choice: which values are plain, and on which the solution is known to fail."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_utils.conventions import STUDENT_ID
from course_utils.own_data import plain_id

EXAMPLE_ID = (
    "public-example"  # or 0 if ids are numbers. Its results are released, so it is nobody's
)
MAX_ENTRIES = 10_000


@dataclass(frozen=True)
class Fault:
    """A way in which a choice can be unfit.

    sample: given the master's choice, one with this fault, on which `build` tries the solution.
    """

    applies: Callable[[Any], bool]
    sample: Callable[[Any], Any]
    shows: Callable[[Any], bool]
    sentence: str


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


FAULTS = {
    "no list": Fault(
        lambda master: _is_list(master) and len(master) > 0,
        lambda master: master[0],
        lambda value: not _is_list(value),
        "It must be a list, in square brackets, even if it has one entry.",
    ),
    "empty": Fault(_is_list, lambda master: [], lambda v: v in ([], ()), "It must not be empty."),
    "no number": Fault(
        _is_number, str, lambda v: not _is_number(v), "It must be one number, without quotes."
    ),
    "no text": Fault(
        _is_text, lambda master: 15, lambda v: not _is_text(v), "It must be text, in quotes."
    ),
    "fraction": Fault(
        lambda master: type(master) is int,
        lambda master: master + 0.5,
        lambda value: isinstance(value, float),
        "It must be a whole number, with no decimal point.",
    ),
    "zero": Fault(_is_number, lambda master: master * 0, lambda v: v == 0, "It must not be 0."),
    "negative": Fault(
        lambda master: _is_number(master) and master > 0,
        lambda master: -master,
        lambda value: _is_number(value) and value < 0,
        "It must not be negative.",
    ),
}


def plain(value: Any) -> Any:
    """The value as numbers, text, lists and dictionaries. Raises ValueError if it is more."""
    entries = 0

    def walk(value: Any, depth: int) -> Any:
        nonlocal entries
        entries += 1
        if entries > MAX_ENTRIES or depth > 10:
            raise ValueError(f"has more than {MAX_ENTRIES:,} entries or 10 levels")
        match value:
            case np.ndarray() | np.generic() | pd.Index():
                return walk(value.tolist(), depth + 1)
            case None | bool() | int() | float() | str():
                return value
            case list() | range():
                return [walk(item, depth + 1) for item in value]
            case tuple():
                return tuple(walk(item, depth + 1) for item in value)
            case dict():
                return {walk(key, depth + 1): walk(item, depth + 1) for key, item in value.items()}
        raise ValueError(f"holds a {getattr(value, 'kind', type(value).__name__)!s:.40}")

    return walk(value, 0)


def plainness_problem(name: str, value: Any) -> str | None:
    """Why this value cannot be a choice at all, if it cannot."""
    if name == STUDENT_ID:
        is_usable = plain_id(value) not in (None, "0") and not str(
            value
        ).strip().casefold().startswith(EXAMPLE_ID)
        return None if is_usable else 'Give your own student id, in quotes, as in "ab1234".'
    try:
        plain(value)
    except ValueError as error:
        return f"A choice must be plain: a number, text, or a list of those. This one {error}."
    return None


def names_in(value: Any) -> list[str]:
    """The text of a choice that is one name or a list of names, and nothing for any other."""
    items = list(value) if _is_list(value) else [value]
    return items if all(map(_is_text, items)) else []


def fault_of(value: Any, faults: list[str], allowed: list[str]) -> str | None:
    """Why the solution could not run on this plain value, as far as `build` has found out."""
    for fault in (FAULTS[name] for name in faults):
        if fault.shows(value):
            return fault.sentence
    for item in (list(value) if _is_list(value) else [value]) if allowed else []:
        if item not in allowed:
            listed = ", ".join(allowed[:30]) + (", ..." if allowed[30:] else "")
            return f"{item!r:.60} cannot be used. Choose among: {listed}."
    return None
