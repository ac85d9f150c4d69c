"""Every file that was handed in, and its automatic result under each version of the checks."""

import sqlite3

import msgspec

from grader.course import Assignment
from grader.errors import Refusal
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Attempt, Outline, Question
from grader.records import Result

WITH_RESULTS = """
    SELECT a.*, r.result, r.answers FROM attempts a
    LEFT JOIN notebooks n ON n.name = a.notebook
    LEFT JOIN results r ON (r.sha256, r.notebook, r.version) = (a.sha256, n.name, n.version)
"""
_result = msgspec.json.Decoder(Result).decode


def get(book: Gradebook, attempt: int) -> Attempt:
    for row in book.rows(f"{WITH_RESULTS} WHERE a.id = ?", attempt):
        return _attempt(book, row)
    raise Refusal(f"There is no attempt {attempt}.")


def of(book: Gradebook, student: str, notebook: str | None = None) -> list[Attempt]:
    """A student's attempts in order of arrival: all, or those that are, or came as, `notebook`."""
    return [
        _attempt(book, row)
        for row in book.rows(f"{WITH_RESULTS} WHERE a.student = ? ORDER BY a.id", student)
        if notebook in (None, row["notebook"], row["meant_for"])
    ]


def content(book: Gradebook, sha256: str) -> bytes:
    return book.value("SELECT content FROM files WHERE sha256 = ?", sha256)


def ungraded(book: Gradebook, assignment: Assignment) -> list[str]:
    """The hashes of the files that have no result under the checks as they are now."""
    query = """
        SELECT sha256 FROM attempts a WHERE notebook = ? AND NOT EXISTS (
            SELECT 1 FROM results r
            WHERE (r.sha256, r.notebook, r.version) = (a.sha256, a.notebook, ?)
        ) GROUP BY sha256 ORDER BY min(id)
    """
    return [row[0] for row in book.rows(query, assignment.name, assignment.version)]


def record(
    book: Gradebook,
    assignment: Assignment,
    sha256: str,
    result: Result,
    answers: dict[str, str | None],
) -> None:
    book.sql.execute(
        "INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?)",
        (sha256, assignment.name, assignment.version, *map(msgspec.json.encode, (result, answers))),
    )


def introduce(book: Gradebook, assignment: Assignment) -> None:
    """Give the notebook a place in the gradebook, unless it has one."""
    if not book.value("SELECT 1 FROM notebooks WHERE name = ?", assignment.name):
        publish(book, assignment)


def outline(assignment: Assignment) -> Outline:
    return Outline(
        assignment.title,
        {name: exercise.points for name, exercise in assignment.exercises.items()},
        {name: Question(each.title, each.points) for name, each in assignment.written.items()},
    )


def publish(book: Gradebook, assignment: Assignment) -> None:
    """From now on, show readers the results of this version."""
    book.sql.execute(
        "INSERT INTO notebooks (name, version, outline) VALUES (?, ?, ?) "
        "ON CONFLICT (name) DO UPDATE SET version = excluded.version, outline = excluded.outline",
        (assignment.name, assignment.version, msgspec.json.encode(outline(assignment))),
    )


def _attempt(book: Gradebook, row: sqlite3.Row) -> Attempt:
    fields, graded = dict(row), row["result"] is not None
    fields.update(
        time=row["time"] and book.policy.local(row["time"], row["notebook"] or row["meant_for"]),
        status="graded" if graded else row["status"],
        marked_late=bool(row["marked_late"]),
        blank=bool(row["blank"]),
        result=_result(row["result"]) if graded else None,
        answers=msgspec.json.decode(row["answers"]) if graded else {},
    )
    return Attempt(**fields)
