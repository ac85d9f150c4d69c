"""Keeps students' text as text."""

import re

# Control characters but tab and newline, marks that reverse the text, and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace whatever a terminal would obey, or UTF-8 cannot hold."""
    return UNPRINTABLE.sub("\ufffd", text)


def line(text: str) -> str:
    """The text on one printable line, where a break would pass for the next row or message."""
    return " ".join(printable(text).split())


def cell(text: str) -> str:
    """The text as a safe CSV cell. A spreadsheet would run text that starts like a formula."""
    text = line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def number(value: float | None) -> str:
    """Format points as people write them: 2.5, 3, and "" for None."""
    return "" if value is None else f"{round(value, 2) + 0:.10g}"


def person(id: str, name: str) -> str:
    """Name someone as "Wei Tan (wtan)", or by their id alone if there is no name."""
    return id if name in ("", id) else f"{name} ({id})"


def count(n: int, noun: str) -> str:
    """A number with its noun: "1 file", "1,200 files"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
