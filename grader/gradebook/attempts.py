"""Every file that was handed in, and its automatic result under each version of the checks."""

import sqlite3

import msgspec

from grader.course import Assignment
from grader.errors import Refusal
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Attempt, Outline, Question
from grader.intake.notebook import read_cells
from grader.records import Cell, Result

WITH_RESULTS = """
    SELECT a.student, a.id, file, a.sha256, size, time, marked_late, lms, status, reason, blank,
           a.notebook, meant_for,
           EXISTS (SELECT 1 FROM attempts WHERE sha256 = a.sha256 AND student != a.student),
           r.result, r.answers
    FROM attempts a
    LEFT JOIN notebooks n ON n.name = a.notebook
    LEFT JOIN results r ON (r.sha256, r.notebook, r.version) = (a.sha256, n.name, n.version)
"""
_result = msgspec.json.Decoder(Result).decode


def get(book: Gradebook, attempt: int) -> Attempt:
    for row in book.rows(f"{WITH_RESULTS} WHERE a.id = ?", attempt):
        return from_row(book, row)
    raise Refusal(f"There is no attempt {attempt}.")


def of(book: Gradebook, student: str) -> list[Attempt]:
    """All of a student's attempts, in order of arrival."""
    rows = book.rows(f"{WITH_RESULTS} WHERE a.student = ? ORDER BY a.id", student)
    return [from_row(book, row) for row in rows]


def content(book: Gradebook, sha256: str) -> bytes:
    return book.value("SELECT content FROM files WHERE sha256 = ?", sha256)


def cells(book: Gradebook, sha256: str) -> list[Cell]:
    return read_cells(content(book, sha256))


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


def from_row(book: Gradebook, row: sqlite3.Row) -> Attempt:
    student, id, file, sha256, size, time, late, lms, status, reason, *rest = row
    blank, notebook, meant_for, shared, result, answers = rest
    return Attempt(
        id=id,
        student=student,
        file=file,
        sha256=sha256,
        size=size,
        time=time and book.policy.local(time, notebook or meant_for),
        marked_late=bool(late),
        lms=lms,
        status="graded" if result else status,
        reason=reason,
        blank=bool(blank),
        notebook=notebook,
        meant_for=meant_for,
        shared=bool(shared),
        result=result and _result(result),
        answers=msgspec.json.decode(answers) if result else {},
    )
