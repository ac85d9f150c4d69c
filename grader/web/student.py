"""What a student can do, in a browser or through `submit()`. All of it concerns their own work."""

from typing import Any

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug import Response

from grader.errors import Refusal
from grader.gradebook import (
    Attempt,
    Grade,
    attempts,
    grade_of,
    notebooks,
    outlook,
    people,
    requests,
)
from grader.reports import feedback as feedback_page
from grader.web import receipts, uploads
from grader.web.common import ID, download

pages = Blueprint("student", __name__)
api = Blueprint("api", __name__, url_prefix="/api")


@pages.get("/work")
def home() -> str:
    """Each notebook that is set, with what counts for it and what an upload would change."""
    person, late = _person(), g.book.policy.late
    grades = [grade_of(g.book, person, each.name) for each in notebooks.that_are_set(g.book)]
    return render_template(
        "student.html",
        student=people.student(g.book, person, ""),
        standings=[
            (each, uploads.is_released(each, g.now), outlook.of_upload_at(late, each, g.now))
            for each in grades
        ],
        attempts=attempts.of(g.book, person),
        lateness=receipts.lateness,
        limit=uploads.MAX_BYTES // uploads.MB,
    )


@pages.post("/work")
def upload() -> Response:
    """Take a file from the form, and show its receipt."""
    file = request.files.get("notebook")
    if not file:
        abort(400, "Choose your notebook's file first.")
    attempt = uploads.receive(file.filename or "", file.read(), ask="ask" in request.form)
    return redirect(url_for(".receipt", id=attempt.id), 303)


@pages.get(f"/receipts/{ID}")
def receipt(id: int) -> str:
    """What was stored, whether it counts, and how it does on the public examples."""
    attempt = _awaited(id)
    return render_template("receipt.html", attempt=attempt, receipt=receipts.receipt(attempt))


@pages.post(f"/receipts/{ID}")
def choose(id: int) -> Response:
    """Say whether a held file is to count."""
    uploads.confirm_or_decline(_own(id), counts=request.form["counts"] == "yes")
    return redirect(url_for(".receipt", id=id), 303)


@pages.get(f"/receipts/{ID}/file")
def file(id: int) -> Response:
    """The file as it was stored."""
    return download(_own(id))


@pages.get("/feedback/<notebook>")
def feedback(notebook: str, problem: Refusal | None = None) -> str:
    """Released feedback, with a form to query each part that lost marks."""

    def query_form(part: str) -> Markup:
        return Markup(render_template("query.html", part=part, most=requests.MAX_TEXT))

    body = feedback_page.fragment(g.book, _released(notebook), query_form)
    return render_template("released.html", body=body, problem=problem)


@pages.post("/feedback/<notebook>")
def query(notebook: str) -> ResponseReturnValue:
    """Ask staff to look at one part again."""
    part = request.form["part"]
    try:
        requests.ask(g.book, _released(notebook), part, request.form["text"])
    except Refusal as problem:
        return feedback(notebook, problem), 400
    flash("Your request is sent. The reply will appear on this page.")
    return redirect(url_for(".feedback", notebook=notebook, _anchor=part), 303)


@api.post("/submissions")
def submit() -> tuple[dict[str, Any], int]:
    """Take the request's body as a file. 202 means that it waits for the student's word."""
    name, ask = request.args.get("name", ""), "ask" in request.args
    attempt = uploads.receive(name, request.get_data(), ask=ask)
    if not attempt.notebook:
        abort(422, f"The file was stored, but cannot be graded. {attempt.reason}")
    answer = receipts.receipt(attempt)
    if attempt.held == "closed":
        abort(409, answer["standing"])
    return answer, 202 if attempt.held else 201


@api.get(f"/submissions/{ID}")
def result(id: int) -> dict[str, Any]:
    """The receipt, once the file is graded or a moment has passed."""
    return receipts.receipt(_awaited(id))


@api.post(f"/submissions/{ID}/<any(confirm, decline):word>")
def confirm(id: int, word: str) -> dict[str, Any]:
    """Say whether a held file is to count."""
    uploads.confirm_or_decline(_own(id), counts=word == "confirm")
    return receipts.receipt(attempts.get(g.book, id))


def _person() -> int:
    """Whom the token is for. Its name is an id on the roster, and is looked up nowhere else."""
    return people.on_roster(g.book, g.user.name) or abort(403, "You are not on the roster.")


def _released(notebook: str) -> Grade:
    if notebook not in notebooks.stored(g.book):
        abort(404)
    grade = grade_of(g.book, _person(), notebook)
    if not uploads.is_released(grade, g.now):
        abort(403, "This feedback has not been released yet.")
    return grade


def _own(id: int) -> Attempt:
    """An attempt of the student's own, or of their group's for that notebook."""
    person = _person()
    if owner := attempts.owner(g.book, id):
        attempt = attempts.get(g.book, id)
        if owner == person or (
            attempt.notebook and owner in grade_of(g.book, person, attempt.notebook).people
        ):
            return attempt
    abort(404, "You have no such receipt.")


def _awaited(id: int) -> Attempt:
    g.worker.wait_for(_own(id).id)
    return attempts.get(g.book, id)
