"""Signing in, and the one gate that every request passes."""

import hmac

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from grader.gradebook import sessions, tokens

COOKIE = "course_session"
TEAM = ("marker", "staff")
# The roles that may use each blueprint or page. Whatever is not listed here is for staff alone.
AUDIENCES: dict[str, tuple[str, ...]] = {
    "access": (),  # anyone
    "student": ("student",),
    "api": ("student",),
    "marking": TEAM,
    "requests": TEAM,
    "hand_ins": TEAM,
    "staff.home": TEAM,
}

pages = Blueprint("access", __name__)


def gate() -> Response | None:
    """Find out who is asking, and turn away anyone who may not."""
    roles = AUDIENCES.get(request.blueprint or "access", ("staff",))
    roles = AUDIENCES.get(request.endpoint or "", roles)
    by_program = request.blueprint == "api"  # takes no cookie, so no other site can forge a call
    if by_program:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        g.user = tokens.holder(g.book, token)
    else:
        # Strangers get a secret that opens nothing, to protect the sign-in form too.
        g.secret = request.cookies.get(COOKIE) or tokens.new()
        g.user = sessions.user(g.book, g.secret)
    if roles and not g.user:
        if by_program:
            abort(401, "That token is not valid. Ask your teacher for a new one.")
        if request.method == "POST":
            abort(403, "You are signed out, so nothing was saved. Sign in and try again.")
        return redirect(url_for("access.sign_in", next=request.full_path.rstrip("?")))
    if roles and g.user.role not in roles:
        abort(403, f"This needs a {roles[-1]} token.")
    if request.method == "POST" and not by_program:
        _refuse_forgery()
    return None


def form_key() -> str:
    """A value for forms that only this site's pages, shown to this visitor, can know."""
    return hmac.new(g.secret.encode(), b"form", "sha256").hexdigest()


def _refuse_forgery() -> None:
    # Browsers share cookies between the ports of a host, so the key alone is not enough there.
    ours = request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
    sent = request.form.get("form_key", "")
    if not (ours and hmac.compare_digest(sent.encode(), form_key().encode())):
        abort(403, "This form is out of date or came from another site. Reload it and try again.")


@pages.get("/")
def home() -> Response:
    """Send each visitor to their own first page."""
    if not g.user:
        return redirect(url_for("access.sign_in"))
    return redirect(url_for("staff.home" if g.user.role in TEAM else "student.home"))


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response:
    """Exchange a token for a session."""
    typed = request.form.get("token", "").strip()
    if tokens.holder(g.book, typed):
        wanted = request.args.get("next", "")
        # Only ever a path on this site: "//host" and "/\host" would lead elsewhere.
        ours = wanted.startswith("/") and wanted[1:2].isalpha() and wanted.isprintable()
        sessions.end(g.book, g.secret)
        return _remembering(sessions.begin(g.book, typed), redirect(wanted if ours else "/", 303))
    failed = request.method == "POST"
    page = render_template("sign_in.html", failed=failed)
    return _remembering(g.secret, Response(page, 403 if failed else 200, mimetype="text/html"))


@pages.post("/sign-out")
def sign_out() -> Response:
    """End the session, so that a copy of its cookie opens nothing either."""
    sessions.end(g.book, g.secret)
    return _remembering(tokens.new(), redirect(url_for(".sign_in"), 303))


def _remembering(secret: str, response: Response) -> Response:
    response.set_cookie(COOKIE, secret, httponly=True, samesite="Lax", secure=request.is_secure)
    return response
