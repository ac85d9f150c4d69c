"""What staff can look at: the class, one student, and one file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, g, render_template, request
from werkzeug import Response

from grader.gradebook import attempts, class_grades, grade_of, history, notebooks
from grader.gradebook.grades import unplaced
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL, Notebook
from grader.reports import feedback, hand_ins, overview
from grader.web.student import ID, download, send_as_file

PAGE_LENGTH = 100
FLAGS_SHOWN = 300  # of each kind, at a time
PARTS = {TOTAL: "Total", DAYS_LATE: "Days late", ATTEMPT: "Attempt that counts"}

pages = Blueprint("staff", __name__, url_prefix="/staff")


def known(notebook: str) -> Notebook:
    """The notebook that an address names."""
    if notebook not in g.book.course.assignments and notebook not in notebooks.stored(g.book):
        abort(404, "The course has no such notebook.")
    return notebooks.get(g.book, notebook)


@pages.get("/")
def home() -> str:
    """Every notebook, and the files that fit none."""
    return render_template(
        "staff.html",
        met=notebooks.stored(g.book),
        handed_in=notebooks.hand_in_counts(g.book),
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
    by_kind = defaultdict(list)
    for grade in class_grades(g.book, notebook):
        for flag in grade.open_flags:
            by_kind[flag.kind].append((grade.student, flag))
    return render_template("flags.html", notebook=found, by_kind=by_kind, shown=FLAGS_SHOWN)


@pages.get("/notebooks/<notebook>/student")
def student(notebook: str) -> str:
    theirs = grade_of(g.book, request.args["id"], known(notebook).name)
    return render_template(
        "grade.html",
        notebook=theirs.notebook,
        grade=theirs,
        feedback=feedback.fragment(g.book, theirs),
        history=history.about(g.book, theirs.student.person, notebook)[::-1],
        parts=PARTS,
    )


@pages.get(f"/attempts/{ID}")
def attempt(id: int) -> str:
    """A whole notebook, as it was handed in."""
    found = attempts.get(g.book, id)
    if found.notebook is None:
        abort(404, f"That file cannot be shown. {found.reason}")
    files = attempts.attachment_names(g.book, found.work)
    return render_template("attempt.html", id=id, work=hand_ins.whole(g.book, found), files=files)


@pages.get(f"/attempts/{ID}/beside")
def attachment(id: int) -> Response:
    """A file that was handed in beside a notebook."""
    name = request.args["name"]
    files = attempts.attachments(g.book, attempts.get(g.book, id).work)
    if name not in files:
        abort(404, "No such file was handed in.")
    return send_as_file(files[name], name)


@pages.get(f"/attempts/{ID}/file")
def file(id: int) -> Response:
    return download(attempts.get(g.book, id))


def _page(rows: Sequence[object]) -> dict[str, Any]:
    last = max(1, -(-len(rows) // PAGE_LENGTH))
    number = min(max(1, request.args.get("page", 1, type=int)), last)
    shown = rows[(number - 1) * PAGE_LENGTH : number * PAGE_LENGTH]
    return {"rows": shown, "number": number, "last": last, "total": len(rows)}
