"""Editions: each state of a notebook's master, checks, data and limits that was graded with.

The gradebook holds their files. Grading reads them from a copy under `editions/`, so that an edit
made during a run cannot reach half of a class.
"""

import hashlib
import json
import tomllib
from functools import lru_cache
from pathlib import Path

import msgspec

from grader.course import Assignment, Course
from grader.files import replacing
from grader.gradebook.database import Database


def identify(assignment: Assignment) -> str:
    """Compute the id of an assignment's present edition. Saved outputs do not affect it."""
    cells = [(cell.kind, cell.source, cell.is_illustration) for cell in assignment.master]
    digest = hashlib.sha256(msgspec.json.encode([assignment.name, assignment.version, cells]))
    return digest.hexdigest()[:16]


def store(book: Database, assignment: Assignment) -> str:
    """Keep this edition unless it is kept already, and return its id."""
    id = identify(assignment)
    if not book.value("SELECT 1 FROM editions WHERE id = ?", id):
        _ = assignment.released, assignment.written  # a master with a slip is refused, not kept
        root = assignment.path.parents[1]
        with book.transaction():
            files = {
                path.relative_to(root).as_posix(): book.store_file(path.read_bytes())
                for path in [assignment.path, *assignment.supporting_files]
            }
            files["course.toml"] = book.store_file(_limits_table(root).encode())
            book.insert_if_new("editions", id=id, notebook=assignment.name, files=json.dumps(files))
    return id


def load(book: Database, id: str) -> Assignment:
    """A stored edition. Its folder is written again if any of it is missing."""
    root = folder_of(book) / id
    [edition] = book.rows("SELECT notebook, files FROM editions WHERE id = ?", id)
    for name, sha256 in json.loads(edition["files"]).items():
        size = book.value("SELECT length(content) FROM files WHERE sha256 = ?", sha256)
        path = root / name
        if not path.exists() or path.stat().st_size != size:
            folder_of(book).mkdir(mode=0o700, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.buffer.write(book.file(sha256))
    return _assignment(root, edition["notebook"])


def published(book: Database) -> dict[str, Assignment]:
    """For each notebook, the edition behind the scores that readers see."""
    query = """SELECT n.name, g.edition FROM notebooks n JOIN gradings g ON g.id = n.grading
               WHERE g.edition IS NOT NULL"""
    return {row["name"]: load(book, row["edition"]) for row in book.rows(query)}


def others(book: Database, notebook: str, id: str) -> list[Assignment]:
    """The notebook's other stored editions, newest first. A student's kit may be any of them."""
    query = "SELECT id FROM editions WHERE notebook = ? AND id != ? ORDER BY rowid DESC"
    return [load(book, other) for other in book.column(query, notebook, id)]


def folder_of(book: Database) -> Path:
    """Where editions are unpacked."""
    return book.path.parent.resolve() / "editions"


@lru_cache(maxsize=256)
def _assignment(root: Path, notebook: str) -> Assignment:
    """An edition never changes, so the site's requests can share one reading of it."""
    return Course(root).assignments[notebook]


def _limits_table(root: Path) -> str:
    path = root / "course.toml"
    document = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    lines = [f"{key} = {value}\n" for key, value in document.get("limits", {}).items()]
    return "".join(["[limits]\n", *lines])
