"""The notebooks that the gradebook knows, and which of them were set."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from sqlite3 import Row

import msgspec

from grader.course import Assignment
from grader.course.limits import Limits
from grader.course.tested.assignment import open_assignment
from grader.errors import Refusal
from grader.gradebook import editions, rubrics
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Notebook, Outline, Question

STORED = """
    SELECT n.name, n.grading, n.released, n.worksheet, g.edition, g.outline,
           n.is_set OR n.released
           OR EXISTS (SELECT 1 FROM attempts WHERE meant_for = n.name AND sets) AS is_set
    FROM notebooks n JOIN gradings g ON g.id = n.grading
"""


def stored(book: Gradebook) -> dict[str, Notebook]:
    """The notebooks that have a row in the gradebook, by name."""
    return {row["name"]: _notebook(book, row) for row in book.rows(f"{STORED} ORDER BY n.name")}


def get(book: Gradebook, name: str) -> Notebook:
    """A notebook by its full name. Asking about one that nobody has touched stores nothing."""
    for row in book.rows(f"{STORED} WHERE n.name = ?", name):
        return _notebook(book, row)
    outline = outline_of(book.course.assignment(name))
    return Notebook(name, outline, is_set=name in book.policy.deadlines)


def that_are_set(book: Gradebook) -> list[Notebook]:
    """The notebooks that the class was asked for, so that a student can be missing from them."""
    known = stored(book)
    names = known.keys() | (book.policy.deadlines.keys() & book.course.assignments.keys())
    everything = (known.get(name) or get(book, name) for name in sorted(names))
    return [notebook for notebook in everything if notebook.is_set]


def with_work(book: Gradebook) -> list[Notebook]:
    """The notebooks for which anyone has handed anything in, or been given a total."""
    query = """SELECT notebook FROM attempts UNION SELECT meant_for FROM attempts
               UNION SELECT notebook FROM overrides"""
    names = book.column(query)
    return [notebook for name, notebook in stored(book).items() if name in names]


def hand_in_counts(book: Gradebook) -> dict[str, int]:
    """How many people have handed in each notebook."""
    query = """SELECT a.notebook, count(DISTINCT i.person) AS people
               FROM attempts a JOIN identities i ON i.id = a.identity GROUP BY a.notebook"""
    return {row["notebook"]: row["people"] for row in book.rows(query)}


def introduce(book: Gradebook, name: str) -> None:
    """Store the notebook with its present edition, unless it is stored already."""
    with book.transaction():
        if not book.value("SELECT 1 FROM notebooks WHERE name = ?", name):
            assignment = own_edition(book, name) or book.course.assignment(name)
            grading = book.insert(
                "gradings",
                notebook=name,
                edition=editions.store(book, assignment),
                outline=msgspec.json.encode(outline_of(assignment)),
            )
            book.insert("notebooks", name=name, grading=grading)
            rubrics.follow_master(book, assignment)


def declare_set(book: Gradebook, name: str) -> None:
    """Record that staff have asked the class for this notebook."""
    with book.transaction():
        introduce(book, name)
        book.execute("UPDATE notebooks SET is_set = 1 WHERE name = ?", name)


def edition_of(book: Gradebook, notebook: Notebook) -> Assignment | None:
    """The assignment that a notebook was graded with, or None if 0.1.0 graded it and kept none."""
    if notebook.grading is None:
        return book.course.assignment(notebook.name)
    return editions.load(book, notebook.edition) if notebook.edition else None


def own_edition(book: Gradebook, name: str) -> Assignment | None:
    """The notebook as it is now in the teacher's own course, if the gradebook follows one."""
    if book.home.course is None or book.source is None:
        return None
    return book.source.assignments.get(name)


def follow_rubrics(book: Gradebook) -> None:
    """Take up edits of the rubrics on which marks rest, so that no grade is read without them."""
    if (course := book.home.course) is None or book.has_moved:
        return
    for name in rubrics.notebooks_with_ticks(book):
        path = Path(course, "solutions", f"{name}.ipynb")
        with suppress(OSError, Refusal):  # it may be gone, or have a slip while it is being edited
            rubrics.follow_master(book, _master_as_saved(path, path.stat().st_mtime_ns))


@lru_cache(maxsize=64)
def _master_as_saved(path: Path, saved_at: int) -> Assignment:
    """Read once for each time that it is saved, and not for each of the site's pages."""
    return open_assignment(path, Limits())


def outline_of(assignment: Assignment) -> Outline:
    """The parts of an assignment, with their points."""
    exercises = assignment.exercises
    return Outline(
        assignment.title,
        {name: exercise.points for name, exercise in exercises.items()},
        {name: Question(each.title, each.points) for name, each in assignment.written.items()},
        [name for name, exercise in exercises.items() if getattr(exercise, "extra_credit", False)],
    )


def _notebook(book: Gradebook, row: Row) -> Notebook:
    dropped = book.rows("SELECT part, reason FROM dropped WHERE notebook = ?", row["name"])
    return Notebook(
        name=row["name"],
        outline=msgspec.json.decode(row["outline"], type=Outline),
        grading=row["grading"],
        edition=row["edition"],
        is_set=bool(row["is_set"]) or row["name"] in book.policy.deadlines,
        released=bool(row["released"]),
        has_worksheet=row["worksheet"] is not None,
        dropped={each["part"]: each["reason"] for each in dropped},
    )
