"""Keeps students' text as text."""

import re

# Control characters but tab and newline, marks that reverse the text, and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace whatever a terminal would obey, or UTF-8 cannot hold."""
    return UNPRINTABLE.sub("\ufffd", text)
