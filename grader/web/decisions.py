"""What staff can change, marks apart: flags, overrides, extensions, release and export."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from flask import Blueprint, flash, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from grader.errors import Refusal
from grader.gradebook import class_grades, staff
from grader.reports.export import export
from grader.reports.overview import gather
from grader.text import count
from grader.web.staff import known

pages = Blueprint("decisions", __name__, url_prefix="/staff/notebooks/<notebook>")


def number(field: str) -> float:
    try:
        return float(request.form[field])
    except ValueError:
        raise Refusal("Write a number, such as 3 or 2.5.") from None


@pages.post("/flags")
def decide(notebook: str) -> Response:
    """Let stand the grades whose flags are ticked, each as it was when the page was loaded."""
    form, name, stale = request.form, known(notebook).name, 0
    ticked = [each.partition(" ") for each in form.getlist("flag")]
    if not ticked:
        raise Refusal("Tick at least one student.")
    with g.book.transaction():
        grades = {str(each.student.person): each for each in class_grades(g.book, name)}
        for person, _, evidence in ticked:
            flags = grades[person].open_flags if person in grades else []
            if any((flag.kind, flag.evidence) == (form["kind"], evidence) for flag in flags):
                staff.decide(
                    g.book, grades[person], form["kind"], form["reason"], author=g.user.name
                )
            else:
                stale += 1
    notice = f"Decided {count(len(ticked) - stale, 'flag')}."
    if stale:
        notice += f" {stale} had changed since the page was loaded, and stayed as they were."
    if "student" in form:
        return _back_to_student(notebook, notice)
    flash(notice)
    return redirect(url_for("staff.flags", notebook=notebook), 303)


@pages.post("/overrides")
def override(notebook: str) -> Response:
    form = request.form
    value, reason = (None, "") if "undo" in form else (number("value"), form["reason"])
    staff.override(
        g.book,
        form["student"],
        known(notebook).name,
        form["part"],
        value,
        reason,
        author=g.user.name,
    )
    return _back_to_student(notebook, f"The override is {'undone' if value is None else 'saved'}.")


@pages.post("/extensions")
def extend(notebook: str) -> Response:
    form = request.form
    until, reason = (None, "") if "undo" in form else (form["until"], form["reason"])
    staff.extend(g.book, form["student"], known(notebook).name, until, reason, author=g.user.name)
    return _back_to_student(notebook, f"The extension is {'undone' if until is None else 'saved'}.")


@pages.get("/finish")
def finish(notebook: str) -> str:
    found = known(notebook)
    return render_template("finish.html", notebook=found, overview=gather(g.book, notebook))


@pages.post("/release")
def release(notebook: str) -> Response:
    released = "undo" not in request.form
    staff.release(g.book, known(notebook).name, released, author=g.user.name)
    flash("Students can now read their feedback." if released else "Feedback is hidden again.")
    return redirect(url_for(".finish", notebook=notebook), 303)


@pages.post("/export")
def fill_in(notebook: str) -> Response:
    """The two files that `grader export` writes, and what it prints, in one zip."""
    name, upload, bundle = known(notebook).name, request.files["gradebook"], BytesIO()
    with TemporaryDirectory(dir=g.book.directory) as folder, ZipFile(bundle, "w") as archive:
        into, to = Path(folder, "download.csv"), Path(folder, f"{name}.csv")
        upload.save(into)
        column = request.form.get("column", "").strip() or None
        try:
            done = export(g.book, name, into, to, column, "auto_only" in request.form)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(into), upload.filename or "the file")) from None
        archive.write(to, name + done.suffix)
        archive.write(done.feedback, done.feedback.name)
        if done.advice:
            archive.writestr("how-to-upload.txt", done.advice + "\n")
        if done.not_returned:
            archive.writestr("send-feedback-by-hand.txt", "\n".join(done.not_returned) + "\n")
        if done.left_out:
            archive.writestr("no-grade-written.txt", "\n".join(done.left_out) + "\n")
    return send_file(BytesIO(bundle.getvalue()), "application/zip", True, f"{name}-export.zip")


def _back_to_student(notebook: str, notice: str) -> Response:
    flash(notice)
    return redirect(url_for("staff.student", notebook=notebook, id=request.form["student"]), 303)
