"""Read a date and time that an LMS wrote out in the teacher's language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache

# No word names one month in one of these and another month in another: a test holds that.
LANGUAGES = (
    *("en", "de", "fr", "es", "it", "pt", "nl", "ca", "gl", "sv", "da", "nb", "fi", "et", "pl"),
    *("cs", "sk", "sl", "hu", "ro", "el", "tr", "ru", "uk", "bg", "he", "id", "ms"),
)
CLOCK = re.compile(r"(?<!\d)(\d{1,2}) ?[:.h] ?(\d\d)(?::\d\d)?(?:\s*([ap])\.?\s?m\.?)?\s*$", re.I)
YEAR_FIRST = re.compile(r"(\d{4})\s*[-/年년]\s*(\d{1,2})\s*[-/月월]\s*(\d{1,2})")
WORD = re.compile(r"[^\W\d_]+")


def read_time(text: str) -> datetime | None:
    """The time at the end of a text such as "Montag, 1. März 2027, 13:10", or None.

    The month must be a word, or else the year must come first: 01/03/2027 is not guessed at.
    """
    clock = CLOCK.search(text[-40:])
    if not clock:
        return None
    hour, half = int(clock[1]), (clock[3] or "").lower()
    before = text.removesuffix(clock[0])
    if re.search("下午|午後|오후", before):
        half = "p"
    elif re.search("上午|午前|오전", before):
        half = "a"
    if half:
        hour = hour % 12 + 12 * (half == "p")
    for year, month, day in _dates(before):
        with suppress(ValueError):
            return datetime(year, month, day, hour, int(clock[2]))
    return None


def _dates(text: str) -> Iterator[tuple[int, int, int]]:
    if found := YEAR_FIRST.search(text):
        yield int(found[1]), int(found[2]), int(found[3])
    # The last two numbers are the day and the year, and the month's name is next to the day.
    numbers = sorted(list(re.finditer(r"\d+", text))[-2:], key=lambda number: len(number[0]))
    if len(numbers) == 2 and len(numbers[1][0]) == 4:
        day, year = numbers
        after, before = WORD.findall(text[day.end() :]), WORD.findall(text[: day.start()])
        for language in LANGUAGES:
            for word in (*after[:2], *before[-1:]):
                if month := months(language).get(word.casefold()):
                    yield int(year[0]), month, int(day[0])


@cache
def months(language: str) -> dict[str, int]:
    """The number of each month, by each of its names in a language."""
    from babel import Locale  # slow to import, and most runs read no such date

    names = Locale(language).months
    return {
        words[-1].casefold(): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
        if (words := WORD.findall(name))  # Catalan's is "de març"
    }
