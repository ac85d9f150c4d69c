"""Guess from its text what a cell defines, for a student's cell that may not be valid Python.

Code that can be parsed goes to `course_utils.checking.flow` instead.
"""

import re

_ASSIGNED = r"^(\w+)[ \t]*(?::[^=\n]*)?=(?!=)"
_AT_TOP_LEVEL = re.compile(rf"^(?:def|class)[ \t]+(\w+)|{_ASSIGNED}", re.M)
_AT_ANY_DEPTH = re.compile(rf"\b(?:def|class)[ \t]+(\w+)|{_ASSIGNED}", re.M)
_WRITTEN = re.compile(r"^(?:def|class) +(\w+)|^(\w[\w, ]*?)(?:\[.*\])? *=(?!=)", re.M)
_IMPORTED = re.compile(r"\b(?:import|as) +(\w+)")


def defined_names(source: str, *, indented: bool = False) -> list[str]:
    """The functions, classes and variables that a cell defines, in order and with repeats.

    indented: whether a function or class counts even if it is not at the start of a line.
    """
    pattern = _AT_ANY_DEPTH if indented else _AT_TOP_LEVEL
    return [definition or variable for definition, variable in pattern.findall(source)]


def written_names(source: str) -> set[str]:
    """The names that a cell defines or assigns to, counting `a, b = ...` and `a[i] = ...` too."""
    targets = " ".join(definition or target for definition, target in _WRITTEN.findall(source))
    return set(re.findall(r"\w+", targets))


def imported_names(source: str) -> list[str]:
    """The names that follow `import` or `as`."""
    return _IMPORTED.findall(source)
