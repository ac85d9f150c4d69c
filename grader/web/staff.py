"""Staff's views of a class: its notebooks, one notebook's list, and the term at a glance."""

import unicodedata
from collections.abc import Callable
from functools import partial

from flask import Blueprint, g, render_template, request

from grader.gradebook import notebooks, people
from grader.gradebook.grades import unplaced
from grader.gradebook.records import Student
from grader.reports import hand_ins, overview, term
from grader.web.common import notebook_or_404, page_of

pages = Blueprint("staff", __name__, url_prefix="/staff")


@pages.get("/")
def home() -> str:
    """Every notebook, and the files that fit none."""
    stored = notebooks.stored(g.book)
    titles = {name: each.outline.title for name, each in stored.items()}
    for name, assignment in g.book.course.assignments.items():
        titles.setdefault(name, assignment.title)
    return render_template(
        "staff.html",
        titles=dict(sorted(titles.items())),
        stored=stored,
        handed_in=notebooks.hand_in_counts(g.book),
        page=page_of(list(unplaced(g.book))[::-1] if g.user.role == "staff" else []),
    )


@pages.get("/notebooks/<notebook>")
def report(notebook: str) -> str:
    """The class report, and a list of students to search."""
    gathered = overview.gather(g.book, notebook_or_404(notebook).name)
    is_wanted, only = _search(), request.args.get("only")
    rows = [
        row
        for row in gathered.rows
        if is_wanted(row.student)
        and (not only or only in (row.status, row.unmarked and "unmarked", row.lateness and "late"))
    ]
    return render_template(
        "class.html",
        notebook=gathered.notebook,
        overview=gathered,
        page=page_of(rows),
        sample_of=partial(hand_ins.exercise, g.book),
    )


@pages.get("/term")
def term_at_a_glance() -> str:
    """Students against notebooks, with those who have stopped handing in first."""
    table, is_wanted = term.gather(g.book, g.now), _search()
    rows = [row for row in table.rows if is_wanted(row.student)]
    return render_template("term.html", term=table, page=page_of(rows))


def _search() -> Callable[[Student], bool]:
    """Whether a student has every word of the query, in any order and whatever its accents."""
    words = _folded(request.args.get("find", "")).replace(",", " ").split()
    terms = people.search_terms(g.book) if words else {}
    return lambda student: all(
        word in _folded(f"{student.id} {terms[student.person]}") for word in words
    )


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
