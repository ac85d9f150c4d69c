"""Keeps students' text as text."""

import re

# Control characters but tab and newline, marks that reverse the text, and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace whatever a terminal would obey, or UTF-8 cannot hold."""
    return UNPRINTABLE.sub("\ufffd", text)


def line(text: str) -> str:
    """For a place where a line break would pass for the next row or message."""
    return " ".join(printable(text).split())


def cell(text: str) -> str:
    """For a CSV file. A spreadsheet would run text that starts like a formula."""
    text = line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def number(value: float | None) -> str:
    """Points as people write them, and nothing for an unknown."""
    return "" if value is None else f"{round(value, 2) + 0:.10g}"


def person(id: str, name: str) -> str:
    return id if name in ("", id) else f"{name} ({id})"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
