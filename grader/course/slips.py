"""How an author's slips are told: one at a time while grading, and all at once by `build`."""

import difflib
from collections.abc import Callable, Iterable
from typing import NoReturn

from grader.errors import Refusal

# Takes a sentence that places a slip and says how to mend it. If it returns, reading goes on.
Slip = Callable[[str], None]


def refuse(sentence: str) -> NoReturn:
    """Stop at the first slip."""
    raise Refusal(sentence)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or else lists them."""
    known = list(known)
    if near := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean `{near[0]}`?"
    return f"Use one of: {', '.join(known)}."
