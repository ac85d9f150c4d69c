"""A handed-in file, for markers and staff to read or download."""

from flask import Blueprint, abort, g, render_template, request
from werkzeug import Response

from grader.gradebook import attempts
from grader.reports.hand_ins import HandInView
from grader.web.common import ID, download, send_as_file

pages = Blueprint("hand_ins", __name__, url_prefix="/staff/attempts")


@pages.get(f"/{ID}")
def notebook(id: int) -> str:
    """The whole notebook, with numbered cells."""
    attempt = attempts.get(g.book, id)
    if attempt.notebook is None:
        abort(404, f"That file cannot be shown. {attempt.reason}")
    return render_template("attempt.html", id=id, view=HandInView(g.book, attempt))


@pages.get(f"/{ID}/file")
def file(id: int) -> Response:
    """Download the notebook as it was handed in."""
    return download(attempts.get(g.book, id))


@pages.get(f"/{ID}/beside")
def attachment(id: int) -> Response:
    """Download a file that was handed in beside the notebook."""
    name = request.args["name"]
    files = attempts.attachments(g.book, attempts.get(g.book, id).work)
    if name not in files:
        abort(404, "No such file was handed in.")
    return send_as_file(files[name], name)
