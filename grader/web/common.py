"""What several of the site's pages need: addresses, forms, downloads and long lists."""

import hashlib
import math
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import msgspec
from flask import abort, g, request, send_file
from werkzeug import Response
from werkzeug.utils import secure_filename

from grader.errors import Refusal
from grader.gradebook import Attempt, notebooks
from grader.gradebook.records import Notebook
from grader.gradebook.staff import Stale

ID = "<int(max=1000000000000):id>"  # SQLite cannot look up a number of any size
PAGE_LENGTH = 100


def notebook_or_404(notebook: str) -> Notebook:
    """The notebook that an address names. If the course has none, the request ends with 404."""
    if notebook not in g.book.course.assignments and notebook not in notebooks.stored(g.book):
        abort(404, "The course has no such notebook.")
    return notebooks.get(g.book, notebook)


def number(field: str) -> float:
    """The number in one of the form's fields. Raises Refusal if it is none."""
    try:
        value = float(request.form[field])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Refusal("Write a number, such as 3 or 2.5.")
    return value


def form_digest(*state: object) -> str:
    """A digest of what a form's author is shown. The form sends it back as `seen`."""
    return hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:16]


def refuse_if_stale(present: str, what: str) -> None:
    """Save nothing from a form that was filled in before `what` changed."""
    if request.form.get("seen") != present:
        raise Stale(f"{what} changed after your page was loaded. Look again, then save again.")


def status_of(problem: Refusal) -> int:
    """The HTTP status of a page that comes back with a refused form."""
    return 409 if isinstance(problem, Stale) else 400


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


def page_of(rows: Sequence[object]) -> dict[str, Any]:
    """The part of a long list that the address asks for."""
    last = max(1, math.ceil(len(rows) / PAGE_LENGTH))
    current = min(max(1, request.args.get("page", 1, type=int)), last)
    shown = rows[(current - 1) * PAGE_LENGTH : current * PAGE_LENGTH]
    return {"rows": shown, "number": current, "last": last, "total": len(rows)}
