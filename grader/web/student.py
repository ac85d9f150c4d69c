"""What a student can do, in a browser or through `submit()`. All of it concerns their own work."""

from io import BytesIO
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response
from werkzeug.utils import secure_filename

from grader.gradebook import Attempt, attempts, grade_of, notebooks, people
from grader.reports import feedback as feedback_page
from grader.web import uploads

pages = Blueprint("student", __name__)
api = Blueprint("api", __name__, url_prefix="/api")

ID = "<int(max=1000000000000):id>"  # SQLite cannot look up a number of any size


@pages.get("/work")
def home() -> str:
    grades = [grade_of(g.book, _person(), each.name) for each in notebooks.that_are_set(g.book)]
    return render_template(
        "student.html",
        student=people.student(g.book, _person(), ""),
        grades=[(each, uploads.is_released(each, g.now)) for each in grades],
        attempts=attempts.of(g.book, _person()),
        limit=uploads.MAX_BYTES // uploads.MB,
    )


@pages.post("/work")
def upload() -> Response:
    file = request.files.get("notebook")
    if not file:
        abort(400, "Choose your notebook's file first.")
    return redirect(url_for(".receipt", id=_take(file.filename or "", file.read()).id), 303)


@pages.get(f"/receipts/{ID}")
def receipt(id: int) -> str:
    return render_template("receipt.html", receipt=_receipt(_awaited(id)))


@pages.get(f"/receipts/{ID}/file")
def file(id: int) -> Response:
    return download(_own(id))


@pages.get("/feedback/<notebook>")
def feedback(notebook: str) -> str:
    if notebook not in notebooks.stored(g.book):
        abort(404)
    theirs = grade_of(g.book, _person(), notebook)
    if not uploads.is_released(theirs, g.now):
        abort(403, "This feedback has not been released yet.")
    return render_template("released.html", body=feedback_page.fragment(g.book, theirs))


@api.post("/submissions")
def submit() -> tuple[dict[str, Any], int]:
    attempt = _take(request.args.get("name", ""), request.get_data())
    if not attempt.notebook:
        abort(422, f"The file was stored, but cannot be graded. {attempt.reason}")
    return _as_json(attempt), 201


@api.get(f"/submissions/{ID}")
def result(id: int) -> dict[str, Any]:
    return _as_json(_awaited(id))


def download(attempt: Attempt) -> Response:
    """An attempt's file, under a name that Jupyter opens."""
    name = secure_filename(attempt.file).removesuffix(".ipynb") or "notebook"
    return send_as_file(g.book.file(attempt.sha256), f"{name}.ipynb")


def send_as_file(content: bytes, name: str) -> Response:
    """A student's file as a download and never as a page, since it may hold anything."""
    name = secure_filename(name) or "file"
    response = send_file(BytesIO(content), "application/octet-stream", True, name)
    response.cache_control.no_store = True
    return response


def _take(name: str, content: bytes) -> Attempt:
    attempt = uploads.receive(g.book, g.user.name, name, content, g.now)
    g.worker.grade(attempt)
    return attempt


def _person() -> int:
    """Whom the token is for. Its name is an id on the roster, and is looked up nowhere else."""
    return people.on_roster(g.book, g.user.name) or abort(403, "You are not on the roster.")


def _own(id: int) -> Attempt:
    if attempts.owner(g.book, id) != _person():
        abort(404, "You have no such receipt.")
    return attempts.get(g.book, id)


def _awaited(id: int) -> Attempt:
    g.worker.wait_for(_own(id).id)
    return attempts.get(g.book, id)


def _receipt(attempt: Attempt) -> dict[str, Any]:
    """All that a student may know of an attempt before release. No score is among it."""
    due = attempt.notebook and grade_of(g.book, attempt.person, attempt.notebook).deadline
    exercises = attempt.result.exercises if attempt.result else {}
    return {
        "id": attempt.id,
        "student": g.user.name,
        "notebook": attempt.notebook,
        "file": attempt.file,
        "received": attempt.time,
        "late": bool(due and attempt.time and g.book.policy.late.days(attempt.time, due)),
        "size": attempt.size,
        "sha256": attempt.sha256,
        "status": attempt.status,
        "reason": attempt.reason,
        "blank": attempt.blank,
        "notes": attempt.result.notes if attempt.result else [],
        "public": {
            name: {"passed": each.public_passed, "message": each.public_message}
            for name, each in exercises.items()
        },
    }


def _as_json(attempt: Attempt) -> dict[str, Any]:
    received = attempt.time and attempt.time.isoformat(" ", "seconds")
    return _receipt(attempt) | {"received": received}
