"""What staff can look at: the class, one student, and one file."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, g, render_template, request
from werkzeug import Response

from grader.gradebook import attempts, class_grades, grade_of
from grader.gradebook.grades import unplaced
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL, Notebook
from grader.reports import feedback, overview
from grader.web.student import ID, download

PAGE_LENGTH = 100
PARTS = {TOTAL: "Total", DAYS_LATE: "Days late", ATTEMPT: "Attempt that counts"}

pages = Blueprint("staff", __name__, url_prefix="/staff")


def known(notebook: str) -> Notebook:
    if notebook not in g.book.notebooks():
        if notebook not in g.book.course.assignments:
            abort(404, "The course has no such notebook.")
        attempts.introduce(g.book, g.book.course.assignments[notebook])
    return g.book.notebooks()[notebook]


@pages.get("/")
def home() -> str:
    query = "SELECT notebook, count(DISTINCT student) FROM attempts GROUP BY notebook"
    return render_template(
        "staff.html",
        met=g.book.notebooks(),
        handed_in=dict(g.book.rows(query)),
        page=_page(list(unplaced(g.book))[::-1]),
    )


@pages.get("/notebooks/<notebook>")
def report(notebook: str) -> str:
    gathered = overview.gather(g.book, known(notebook).name)
    text, only = request.args.get("find", "").casefold().strip(), request.args.get("only")
    rows = [
        row
        for row in gathered.rows
        if text in f"{row.student.id} {row.student.name}".casefold()
        and (not only or only in (row.status, row.unmarked and "unmarked", row.lateness and "late"))
    ]
    return render_template(
        "class.html", notebook=gathered.notebook, overview=gathered, page=_page(rows)
    )


@pages.get("/notebooks/<notebook>/flags")
def flags(notebook: str) -> str:
    found = known(notebook)
    flagged = [each for each in class_grades(g.book, notebook) if each.open_flags]
    return render_template("flags.html", notebook=found, page=_page(flagged))


@pages.get("/notebooks/<notebook>/student")
def student(notebook: str) -> str:
    theirs = grade_of(g.book, request.args["id"], known(notebook).name)
    query = "SELECT at, event FROM history WHERE student = ? AND notebook = ? ORDER BY rowid DESC"
    events = g.book.rows(query, theirs.student.id, notebook)
    return render_template(
        "grade.html",
        notebook=theirs.notebook,
        grade=theirs,
        feedback=feedback.fragment(theirs),
        history=[(g.book.policy.local(at, notebook), event) for at, event in events],
        parts=PARTS,
    )


@pages.get(f"/attempts/{ID}")
def attempt(id: int) -> str:
    cells = attempts.cells(g.book, attempts.get(g.book, id).sha256)
    return render_template("attempt.html", id=id, cells=cells)


@pages.get(f"/attempts/{ID}/file")
def file(id: int) -> Response:
    return download(attempts.get(g.book, id))


def _page(rows: Sequence[object]) -> dict[str, Any]:
    last = max(1, -(-len(rows) // PAGE_LENGTH))
    number = min(max(1, request.args.get("page", 1, type=int)), last)
    shown = rows[(number - 1) * PAGE_LENGTH : number * PAGE_LENGTH]
    return {"rows": shown, "number": number, "last": last, "total": len(rows)}
