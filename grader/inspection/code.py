"""Read code cells as text. A student's cell need not be valid Python, so nothing is parsed."""

import re

_STRING_OR_COMMENT = re.compile(
    r'''("""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)'''
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|#(.*)"""
)
_CHECKED = re.compile(r"^check\([ \t]*[\"']?(\w+)", re.M)
# What a release puts in place of an answer, in any edition, and calls that are no work.
_NO_WORK = re.compile(
    r"# (Replace (the `raise` line|each None|with) |Do not call: ).*"
    r"|# (Write y|Y)our code here( \([^)]*\))?\.?"
    r"|raise NotImplementedError\b.*|\.\.\.|pass|[\w, ]+= *(None|\.\.\.) *(# *Replace .*)?"
    r"|(check|submit)\(.*\)|from course_utils import submit|"
)


def checked_names(source: str) -> set[str]:
    """The names that a cell passes to `check`."""
    return set(_CHECKED.findall(source))


def is_work(line: str) -> bool:
    """Whether a line is more than a stub, a blank, or a call of `check` or `submit`."""
    return not _NO_WORK.fullmatch(line.strip())


def comments(source: str) -> list[str]:
    """The text of each comment."""
    return [comment.strip() for _, comment in _STRING_OR_COMMENT.findall(source) if comment]


def strings(source: str) -> list[str]:
    """Each string literal, with its quotes."""
    return [string for string, _ in _STRING_OR_COMMENT.findall(source) if string]


def without_comments(source: str) -> str:
    """The source with its comments removed."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", source)
