"""One student's grade, and what staff can decide about it: flags, overrides and an extension."""

from collections import defaultdict
from collections.abc import Callable

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.gradebook import Grade, class_grades, grade_of, history, staff
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL
from grader.reports import feedback
from grader.reports.pages import HIDES_FEEDBACK
from grader.text import count
from grader.web.common import form_digest, notebook_or_404, number, refuse_if_stale, status_of

FLAGS_SHOWN = 300  # of each kind, at a time
PARTS = {TOTAL: "Total", DAYS_LATE: "Days late", ATTEMPT: "Attempt that counts"}

pages = Blueprint("decisions", __name__, url_prefix="/staff/notebooks/<notebook>")


@pages.get("/student")
def student(notebook: str, problem: Refusal | None = None) -> str:
    """All about one student's grade. After a refusal, the forms keep what was typed."""
    grade = grade_of(
        g.book, request.args.get("id") or request.form["student"], notebook_or_404(notebook).name
    )
    return render_template(
        "grade.html",
        notebook=grade.notebook,
        grade=grade,
        feedback=feedback.fragment(g.book, grade),
        history=history.about(g.book, grade.people, notebook)[::-1],
        parts=PARTS,
        seen=_stamp(grade),
        problem=problem,
    )


@pages.post("/overrides")
def override(notebook: str) -> ResponseReturnValue:
    """Set part of a grade by hand, or undo that."""

    def change(person: int) -> str:
        form = request.form
        value, reason = (None, "") if "undo" in form else (number("value"), form["reason"])
        staff.override(g.book, person, notebook, form["part"], value, reason, author=g.user.name)
        return f"The override is {'undone' if value is None else 'saved'}."

    return _changing(notebook, change)


@pages.post("/extensions")
def extend(notebook: str) -> ResponseReturnValue:
    """Give an extension, or undo it."""

    def change(person: int) -> str:
        form = request.form
        until, reason = (None, "") if "undo" in form else (form["until"], form["reason"])
        staff.extend(g.book, person, notebook, until, reason, author=g.user.name)
        if until is None:
            return "The extension is undone."
        warning = HIDES_FEEDBACK if notebook_or_404(notebook).released else ""
        return f"The extension is saved. {warning}"

    return _changing(notebook, change)


@pages.get("/flags")
def flags(notebook: str, problem: Refusal | None = None) -> str:
    """The open flags, by kind."""
    found, by_kind = notebook_or_404(notebook), defaultdict(list)
    for grade in class_grades(g.book, notebook):
        for flag in grade.open_flags:
            by_kind[flag.kind].append((grade.student, flag))
    return render_template(
        "flags.html", notebook=found, by_kind=by_kind, shown=FLAGS_SHOWN, problem=problem
    )


@pages.post("/flags")
def decide(notebook: str) -> ResponseReturnValue:
    """Close the ticked flags, each with the reason that was typed for its kind.

    One form holds every kind, so that deciding one wipes no reason typed for another.
    """
    form, name, stale = request.form, notebook_or_404(notebook).name, 0
    reasons = {key.removeprefix("reason "): form[key] for key in form if key.startswith("reason ")}
    ticked = [
        (kind, each) for kind in reasons if reasons[kind].strip() for each in form.getlist(kind)
    ]
    if not ticked:
        problem = Refusal("Tick a flag, and give a reason for its kind.")
        return (student if "student" in form else flags)(notebook, problem), 400
    with g.book.transaction():
        grades = {
            (flag.kind, f"{grade.student.person} {flag.evidence}"): grade
            for grade in class_grades(g.book, name)
            for flag in grade.open_flags
        }
        for kind, flag_key in ticked:
            if grade := grades.get((kind, flag_key)):
                staff.decide(g.book, grade, kind, reasons[kind], author=g.user.name)
            else:
                stale += 1
    flash(f"Decided {count(len(ticked) - stale, 'flag')}.")
    if stale:
        flash(f"{stale} had changed or been decided since your page was loaded, and were left.")
    if "student" in form:
        return redirect(url_for(".student", notebook=notebook, id=form["student"]), 303)
    return redirect(url_for(".flags", notebook=notebook), 303)


def _stamp(grade: Grade) -> str:
    """All that an override or an extension could be a mistake without having seen."""
    scores = [(each.id, each.held, each.result and each.result.score) for each in grade.attempts]
    return form_digest(grade.people, scores, grade.overrides, grade.extension, grade.max_total)


def _changing(notebook: str, change: Callable[[int], str]) -> ResponseReturnValue:
    """Make a change to the form's student, unless their grade has moved on since it was shown."""
    try:
        with g.book.transaction():
            grade = grade_of(g.book, request.form["student"], notebook_or_404(notebook).name)
            refuse_if_stale(_stamp(grade), "This student's work, overrides or extension")
            flash(change(grade.student.person))
            after = grade_of(g.book, grade.student.person, notebook)
    except Refusal as problem:
        return student(notebook, problem), status_of(problem)
    return redirect(url_for(".student", notebook=notebook, id=after.student.id), 303)
