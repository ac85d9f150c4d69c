"""Flags on work that may not be the student's own."""

import json
from collections.abc import Iterator

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Flag, Grade

NAMED = 5  # of the students who share a piece of work

# The other people who have an attempt `a`, with a result `r`, that meets a condition.
OTHERS = """
    SELECT min(i.label) FROM attempts a
    JOIN identities i ON i.id = a.identity
    JOIN notebooks n ON n.name = a.notebook
    LEFT JOIN results r ON r.grading = n.grading AND r.work = a.work
    WHERE n.name = ? AND i.person NOT IN (SELECT value FROM json_each(?)) AND {} = ?
    GROUP BY i.person LIMIT ?
"""


def raised(book: Gradebook, grade: Grade) -> Iterator[Flag]:
    """Yield a grade's flags of the kinds `master_copy`, `identical`, `copy` and `student_id`."""
    attempt = grade.attempt
    if attempt is None or attempt.notebook is None or attempt.blank:
        return
    if traces := attempt.inspection.master_traces:
        yield Flag(
            "master_copy", f"It has these from the master: {', '.join(traces)}.", attempt.sha256
        )
    if not attempt.has_twin:
        return
    if names := _others(book, grade, "a.sha256", attempt.sha256):
        yield Flag("identical", f"The same file, byte for byte, came from {names}.", attempt.sha256)
    elif names := _others(book, grade, "r.fingerprint", attempt.inspection.fingerprint):
        detail = f"Its own cells are those of {names}, but for spacing."
        yield Flag("copy", detail, attempt.inspection.fingerprint or "")
    elif attempt.result and (id := attempt.result.student_id):
        yield from _shared_id(book, grade, id)


def _shared_id(book: Gradebook, grade: Grade, id: str) -> Iterator[Flag]:
    owners = book.column("SELECT person FROM identities WHERE label = ?", id)
    if owners and set(grade.people).isdisjoint(owners):
        yield Flag("student_id", f"Its data were drawn with {id}, another student's id.", id)
    elif names := _others(book, grade, "r.student_id", id):
        yield Flag("student_id", f"Its data were drawn with {id}, as were those of {names}.", id)


def _others(book: Gradebook, grade: Grade, column: str, value: str | None) -> str:
    query = OTHERS.format(column)
    assert grade.notebook
    labels = book.column(query, grade.notebook.name, json.dumps(grade.people), value, NAMED + 1)
    return ", ".join(labels[:NAMED]) + (" and others" if len(labels) > NAMED else "")
