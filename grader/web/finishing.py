"""What staff do to a whole notebook: regrade it, drop a part, release it and export it."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from grader import regrading
from grader.errors import Refusal
from grader.gradebook import downloads, enrolment, notebooks, staff
from grader.gradebook.records import Notebook
from grader.intake.roster import parse_roster
from grader.lms.records import Roster
from grader.reports import export, overview
from grader.reports.columns import WhichColumn
from grader.web.common import form_digest, notebook_or_404, refuse_if_stale, send_as_file, status_of

pages = Blueprint("finishing", __name__, url_prefix="/staff/notebooks/<notebook>")


@pages.get("/finish")
def finish(notebook: str, **problems: object) -> str:
    """The page of these actions. `problems` say why one was refused, and what it needs."""
    found = notebook_or_404(notebook)
    return render_template(
        "finish.html",
        notebook=found,
        overview=overview.gather(g.book, notebook),
        out_of_date=regrading.is_out_of_date(g.book, notebook),
        partly_read=downloads.problem(g.book),
        seen=_stamp(found),
        **problems,
    )


@pages.post("/finish")
def act(notebook: str) -> ResponseReturnValue:
    """Carry out whichever of the page's buttons was pressed."""
    try:
        with g.book.transaction():
            refuse_if_stale(
                _stamp(notebook_or_404(notebook)), "This notebook's release or dropped parts"
            )
            flash(_act(notebook, request.form["action"]))
    except Refusal as problem:
        return finish(notebook, problem=problem), status_of(problem)
    return redirect(url_for(".finish", notebook=notebook), 303)


def _act(notebook: str, action: str) -> str:
    form, author = request.form, g.user.name
    match action:
        case "release" | "hide":
            staff.release(g.book, notebook, action == "release", author=author)
            released = action == "release"
            return "Students can now read their feedback." if released else "Feedback is hidden."
        case "drop" | "restore":
            reason = form["reason"] if action == "drop" else None
            staff.drop(g.book, notebook, form["part"], reason, author=author)
            return f"{form['part']} {'is dropped' if reason else 'counts again'}."
        case "set":
            notebooks.declare_set(g.book, notebook)
            return "The notebook is set."
        case "regrade":
            g.worker.take_edits()
            return "Grading has begun. Reload this page to see when it is done."
        case "forget":
            downloads.forget_partial(g.book)
            return "The partly read download is set aside."
    raise Refusal("There is no such action.")


@pages.post("/export")
def fill_in(notebook: str) -> ResponseReturnValue:
    """Export, or come back with a question. The uploaded file is kept for the answer."""
    name, form, upload = (
        notebook_or_404(notebook).name,
        request.form,
        request.files.get("gradebook"),
    )
    label = (upload.filename if upload else form.get("label")) or "the gradebook"
    content = upload.read() if upload else g.book.file(form["kept"])
    try:
        roster = parse_roster(content, label)
    except Refusal as problem:
        return finish(notebook, problem=problem), 400
    kept = {"kept": g.book.store_file(content), "label": label}
    try:
        for key in form:
            if key.startswith("whose ") and form[key]:
                identity = int(key.removeprefix("whose "))
                enrolment.assign_to_roster(g.book, identity, [form[key]], author=g.user.name)
        return _bundle(name, roster, form.get("column") or None, "auto_only" in form)
    except WhichColumn as problem:
        return finish(notebook, columns=problem.choices, **kept), 400
    except export.Blocked as blocked:
        return finish(notebook, blocked=blocked, **kept), 400
    except Refusal as problem:
        return finish(notebook, problem=problem), 400


def _bundle(notebook: str, roster: Roster, column: str | None, auto_only: bool) -> Response:
    """The two files that `grader export` writes, and what it prints, in one zip."""
    bundle = BytesIO()
    with TemporaryDirectory(dir=g.book.directory) as folder, ZipFile(bundle, "w") as archive:
        to = Path(folder, f"{notebook}{roster.suffix}")
        done = export.export(g.book, notebook, roster, to, column, auto_only)
        archive.write(to, to.name)
        archive.write(done.feedback, done.feedback.name)
        notes = {
            "no-grade-written.txt": done.left_out,
            "feedback-held-back.txt": done.held_back,
            "send-feedback-by-hand.txt": done.not_returned,
            "how-to-upload.txt": [done.advice] if done.advice else [],
        }
        for name, lines in notes.items():
            if lines:
                archive.writestr(name, "\n".join(lines) + "\n")
    return send_as_file(bundle.getvalue(), f"{notebook}-export.zip")


def _stamp(notebook: Notebook) -> str:
    return form_digest(notebook.released, notebook.dropped)
