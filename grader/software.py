"""The versions that a class is scored under, so that none is scored under two sets."""

import hashlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from grader.scoring.versions import installed_versions

GRADER = "classification-course"


def installed_software() -> dict[str, str]:
    """The versions of Python, the grader and its libraries, and a digest of all other packages."""
    packages = sorted(
        path.name
        for folder in _import_path()
        for path in Path(folder).glob("*.dist-info")
        if not path.name.startswith(GRADER.replace("-", "_"))
    )
    digest = hashlib.sha256(" ".join(packages).encode()).hexdigest()[:16]
    return installed_versions() | {"other packages": digest}


def libraries(software: dict[str, str]) -> dict[str, str]:
    """All of the versions but the grader's own."""
    return {name: version for name, version in software.items() if name != GRADER}


def is_installed(module: str) -> bool:
    """Whether a module can be imported. Its name comes from a student, so it is not imported."""
    PathFinder.invalidate_caches()
    return PathFinder.find_spec(module.partition(".")[0], _import_path()) is not None


def _import_path() -> list[str]:
    """Without the current folder, which the grading processes do not search."""
    return [folder for folder in sys.path if folder and Path(folder) != Path.cwd()]
