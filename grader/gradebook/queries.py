"""Reads what is stored of each student for a notebook, in four queries for a class of any size."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from sqlite3 import Row
from typing import NamedTuple

from grader.gradebook.attempts import WITH_RESULTS
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Student

THESE = "notebook = :notebook AND student BETWEEN :first AND :last"
# In the order of a Page's fields. Each is sorted by its first column, the student.
QUERIES = (
    f"""{WITH_RESULTS} WHERE :notebook IN (a.notebook, meant_for)
        AND a.student BETWEEN :first AND :last ORDER BY a.student, a.id""",
    f"""SELECT student, part, value, reason, sha256, max_total
        FROM overrides WHERE {THESE} ORDER BY student""",
    # One that was granted under the roster's id holds for work that came under another.
    f"""SELECT student, until, reason, 1 AS own FROM extensions WHERE {THESE} UNION ALL
        SELECT sender, until, reason, 0 FROM extensions JOIN aliased USING (student, notebook)
        WHERE notebook = :notebook AND sender BETWEEN :first AND :last ORDER BY 1, own""",
    f"""SELECT student, question, revision, points, comment, marker, answer, sha256
        FROM marks WHERE {THESE} ORDER BY student, question, revision""",
)


class Page(NamedTuple):
    student: Student
    attempts: list[Row]
    overrides: list[Row]
    extensions: list[Row]
    marks: list[Row]


def pages(book: Gradebook, notebook: str, students: list[Student]) -> Iterator[Page]:
    """For one student, or for all in order of id. Only one student's rows are held at a time."""
    if students:
        span = {"notebook": notebook, "first": students[0].id, "last": students[-1].id}
        columns = (_dealt(book.sql.execute(query, span), students) for query in QUERIES)
        yield from map(Page, students, *columns)


def _dealt(rows: Iterator[Row], students: list[Student]) -> Iterator[list[Row]]:
    groups = groupby(rows, itemgetter(0))
    group = next(groups, None)
    for student in students:
        if group and group[0] == student.id:
            theirs, group = list(group[1]), next(groups, None)
            yield theirs
        else:
            yield []
