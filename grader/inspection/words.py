"""Compare texts by their words, so that spacing, emphasis and spelling slips do not count."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from unicodedata import normalize

# An option's label such as (a), a number, a word, or a sign that changes a formula's meaning.
_WORD = re.compile(r"\([a-z]\)|\d+(?:[.,]\d+)*|[^\W\d_]+|[-−+<>=/^≤≥]|_{3,}")
_NEGATIONS = {"not", "no", "never", "cannot", "-", "−"}
# Aligning two texts takes quadratic time at worst. No question or paragraph is this long.
_MOST_WORDS = 2_000


def squashed(text: str) -> str:
    """The text with no white space at all, and with each accent encoded in one way."""
    return normalize("NFC", "".join(text.split()))


def words(text: str) -> list[str]:
    """The words, numbers and signs of a text, in lower case. A list's bullets are none."""
    return _WORD.findall(re.sub(r"(?m)^ *[-+>] ", "", text.lower()))


def similarity(one: str, other: str) -> float:
    """The share of their distinct words that two texts have in common, from 0 to 1."""
    return overlap(set(words(one)), set(words(other)))


def overlap(one: set[str], other: set[str]) -> float:
    """The Dice coefficient of two sets, or 0 if both are empty."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def changes(given: list[str], found: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each place where `found` differs from `given`: the words removed, and the words put in."""
    given, found = given[:_MOST_WORDS], found[: 2 * _MOST_WORDS]
    for tag, i, j, k, l in SequenceMatcher(None, given, found, autojunk=False).get_opcodes():
        if tag != "equal":
            yield given[i:j], found[k:l]


def is_restated(given: str, found: str) -> bool:
    """Whether `found` says something other than `given`, notes added and misspellings apart."""
    if squashed(given) in squashed(found):
        return False
    for removed, added in changes(words(given), words(found)):
        removed = [word for word in removed if word not in ("the", "an")]
        if not removed and len(added) == 1 and added[0] in _NEGATIONS:
            return True
        if "".join(removed) != "".join(added) and not all(
            any(_is_misspelt(word, other) for other in added) for word in removed
        ):
            return True
    return False


def _is_misspelt(one: str, other: str) -> bool:
    """Whether two words differ by one letter put in or left out, or by two that are swapped."""
    if not (one.isalpha() and other.isalpha()) or max(len(one), len(other)) < 3:
        return False
    short, long = sorted((one, other), key=len)
    if len(short) < len(long):
        return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    differing = sum(a != b for a, b in zip(one, other))
    # One changed letter often makes another short word, as in LDA and QDA.
    return (differing == 2 and sorted(one) == sorted(other)) or (differing == 1 and len(one) > 5)
