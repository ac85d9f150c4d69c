"""The queue of regrade requests, which markers and staff answer."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.gradebook import Grade, grade_of, requests
from grader.gradebook.records import TOTAL, Request
from grader.reports.hand_ins import HandInView
from grader.web.common import ID, form_digest, number, page_of, refuse_if_stale, status_of
from grader.web.rubrics import question_of

pages = Blueprint("requests", __name__, url_prefix="/staff/requests")


@pages.get("/")
def queue() -> str:
    """The requests that wait for a reply, oldest first."""
    return render_template("requests.html", page=page_of(requests.waiting(g.book)))


@pages.get(f"/{ID}")
def one(id: int, problem: Refusal | None = None) -> str:
    """A request beside the work that it is about."""
    asked = requests.get(g.book, id)
    grade = grade_of(g.book, asked.person, asked.notebook)
    written = grade.written.get(asked.part)
    assert grade.notebook
    return render_template(
        "request.html",
        asked=asked,
        grade=grade,
        view=grade.result and grade.attempt and HandInView(g.book, grade.attempt, grade.notebook),
        written=written,
        question=written and question_of(grade.notebook, asked.part),
        exercise=grade.result and grade.result.exercises.get(asked.part),
        total_is_set=TOTAL in grade.overrides,
        seen=_stamp(grade, asked),
        problem=problem,
    )


@pages.post(f"/{ID}")
def reply(id: int) -> ResponseReturnValue:
    """Save a reply, with any change of points, and go on to the next request."""
    asked = requests.get(g.book, id)
    try:
        with g.book.transaction():
            if requests.get(g.book, id).reply is None:  # otherwise `answer` says who replied
                grade = grade_of(g.book, asked.person, asked.notebook)
                refuse_if_stale(_stamp(grade, asked), "The points for this")
            points = number("points") if request.form.get("points") else None
            requests.answer(g.book, id, request.form["reply"], points, author=g.user.name)
    except Refusal as problem:
        return one(id, problem), status_of(problem)
    flash("The reply is sent.")
    following = next(iter(requests.waiting(g.book)), None)
    return redirect(url_for(".one", id=following.id) if following else url_for(".queue"), 303)


def _stamp(grade: Grade, asked: Request) -> str:
    return form_digest(grade.attempt and grade.attempt.id, grade.points_for(asked.part))
