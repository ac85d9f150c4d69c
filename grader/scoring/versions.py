"""The versions of the software that can change a score."""

import re
import sys
from collections.abc import Iterable
from importlib import metadata

from grader.course import Assignment

PROJECT = "classification-course"
LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy", "statsmodels")
PYTHON = "{}.{}".format(*sys.version_info)
_IMPORT = re.compile(r"(?m)^\s*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))")


def installed_versions() -> dict[str, str]:
    """The versions of Python (such as "3.12"), of the grader and of the course's libraries."""
    names = [PROJECT, "ipython", *LIBRARIES]
    return {"python": PYTHON} | {name: metadata.version(name) for name in names}


def imported_libraries(assignments: Iterable[Assignment]) -> set[str]:
    """The installed distributions that these masters import, by their names for pip."""
    code = "\n".join(
        cell.source for each in assignments for cell in each.solution if cell.kind == "code"
    )
    modules = {
        module
        for source, listed in _IMPORT.findall(code)
        for module in re.findall(r"(?:^|,) *(\w+)", source or listed)
    }
    providers = metadata.packages_distributions()
    names = {name for module in modules for name in providers.get(module, [])}
    return {name.lower().replace("_", "-") for name in names} - {PROJECT}


def pinned(names: Iterable[str]) -> list[str]:
    """Requirements for pip that ask for the versions installed here."""
    lines = []
    for name in sorted(set(names)):
        try:
            # A local build's label, as in 2.1.0+cpu, is in no public index.
            lines.append(f"{name}=={metadata.version(name).partition('+')[0]}")
        except metadata.PackageNotFoundError:  # it is needed only on another platform
            lines.append(name)
    return lines
