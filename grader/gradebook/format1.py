"""Recognise the edition that a format-1 gradebook was graded with, of which it kept a digest."""

import hashlib
import json
import tomllib

import msgspec

from grader.course import Assignment
from grader.gradebook import editions, gradings, rubrics
from grader.gradebook.book import Gradebook

LIMITS = {
    "step_seconds": 10,
    "total_seconds": 180,
    "memory_mb": 1024,
    "disk_mb": 100,
    "files": 1000,
}


def recover_edition(book: Gradebook, assignment: Assignment) -> None:
    """If the notebook's scores came from this edition, store it as theirs."""
    grading = gradings.published(book, assignment.name)
    if grading.edition is None and grading.format1_version == _version(assignment):
        gradings.set_edition(book, grading, editions.store(book, assignment))
        rubrics.follow_master(book, assignment)


def _version(assignment: Assignment) -> str:
    """The digest that 0.1.0 computed. It must not follow later changes to `Assignment`."""
    solutions = assignment.path.parent
    code = [
        ("".join(cell["source"]).replace("\r\n", "\n"), "illustration" in tags)
        for cell in json.loads(assignment.path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
        for tags in [cell["metadata"].get("tags", [])]
    ]
    settings = solutions.parent / "course.toml"
    stated = tomllib.loads(settings.read_text("utf-8-sig")) if settings.exists() else {}
    limits = LIMITS | {key: float(value) for key, value in stated.get("limits", {}).items()}
    digest = hashlib.sha256(msgspec.json.encode([code, limits]))

    own = [solutions / "checks" / f"{kind}_{assignment.name}.py" for kind in ("test", "catalogue")]
    shared = [
        path
        for path in sorted((solutions / "checks").rglob("*"))
        if not (path.name.startswith(("test_", "catalogue_")) and path.suffix == ".py")
    ]
    for path in [*own, *shared, *sorted((solutions / "data").rglob("*"))]:
        parts = path.relative_to(solutions).parts
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
