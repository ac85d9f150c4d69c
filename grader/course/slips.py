"""Report slips: an author's mistakes in a master or in its checks.

Grading stops at the first one. `build` collects them all, so that they can be mended together.
"""

import difflib
from collections.abc import Callable, Iterable
from typing import NoReturn

from grader.errors import Refusal

# Takes a sentence that places a slip and says how to mend it. If it returns, reading goes on.
Slip = Callable[[str], None]


def refuse(sentence: str) -> NoReturn:
    """Report a slip by raising Refusal, which stops the reading."""
    raise Refusal(sentence)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or else lists them."""
    known = list(known)
    if near := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean `{near[0]}`?"
    return f"Use one of: {', '.join(known)}."
