"""Puts the site together: its pages, its headers, and what it says when a request fails."""

import secrets
import sqlite3
from datetime import UTC, datetime

from flask import Flask, g, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, FileSystemLoader
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from grader.errors import Refusal
from grader.gradebook import Gradebook, notebooks
from grader.gradebook.requests import waiting
from grader.reports import pages
from grader.web import (
    access,
    decisions,
    finishing,
    hand_ins,
    marking,
    requests,
    roster,
    rubrics,
    staff,
    student,
    uploads,
)
from grader.web.background import BackgroundGrader

HEADERS = {
    # Were the sanitiser to miss something of a student's, it could still neither run nor fetch.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(worker: BackgroundGrader) -> Flask:
    """The site, over the gradebook that `worker` grades."""
    app = Flask(__name__)
    app.secret_key = secrets.token_bytes()  # signs nothing but one-line notices
    app.config.update(
        MAX_CONTENT_LENGTH=uploads.MAX_BYTES + 10_000,  # room for a form around the file
        MAX_FORM_PARTS=10_000,  # a page of flags has a box for each
        SESSION_COOKIE_NAME="course_notice",
        SESSION_COOKIE_SAMESITE="Lax",
    )
    loader = ChoiceLoader([app.create_global_jinja_loader(), FileSystemLoader(pages.TEMPLATES)])
    app.jinja_options = {"loader": loader, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(pages.environment.filters)
    app.jinja_env.globals.update(
        pages.environment.globals,
        form_key=access.form_key,
        requests_waiting=lambda: len(waiting(g.book)),
    )

    readings: dict[str, marking.OpenAnswer] = {}

    @app.before_request
    def begin() -> Response | None:
        g.now, g.worker, g.readings = datetime.now(UTC), worker, readings
        g.book = Gradebook(worker.directory, worker.course)
        try:
            g.book.read_policy()
        except Refusal as slip:  # the last good deadlines hold, and only staff are told
            g.policy_slip = str(slip)
        notebooks.follow_rubrics(g.book)
        return access.gate()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.teardown_request
    def end(error: BaseException | None) -> None:
        if "book" in g:
            g.book.close()

    @app.get("/report.css")
    def report_style() -> Response:
        return Response(pages.style(), mimetype="text/css")

    @app.errorhandler(sqlite3.OperationalError)
    @app.errorhandler(OSError)
    def fault(error: Exception) -> ResponseReturnValue:
        app.logger.error("%s: %s", request.path, error)
        return _failure(
            503, "The site's disk failed, so nothing was saved. Try again, or tell staff."
        )

    app.register_error_handler(RequestEntityTooLarge, lambda _: _failure(413, uploads.TOO_LARGE))
    app.register_error_handler(HTTPException, lambda e: _failure(e.code, e.description))
    app.register_error_handler(Refusal, lambda refusal: _failure(400, str(refusal)))
    for part in (
        access,
        student,
        staff,
        hand_ins,
        marking,
        rubrics,
        requests,
        decisions,
        finishing,
        roster,
    ):
        app.register_blueprint(part.pages)
    app.register_blueprint(student.api)
    return app


def _failure(status: int, message: str) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        return jsonify(error=message), status
    return render_template("failure.html", status=status, message=message), status
