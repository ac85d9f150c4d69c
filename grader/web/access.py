"""Signing in, and the one gate that every request passes.

The cookie holds the token itself. So revoking a token ends its sessions at once, a restart ends
none, and a copy of the gradebook lets nobody in.
"""

import hmac

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from grader.gradebook import tokens

COOKIE = "course_token"
# A blueprint that is not listed here is for staff.
AUDIENCES = {"access": None, "student": "student", "api": "student"}

pages = Blueprint("access", __name__)


def gate() -> Response | None:
    needed = AUDIENCES.get(request.blueprint or "access", "staff")
    by_program = request.blueprint == "api"  # takes no cookie, so no other site can forge a call
    if by_program:
        g.token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    else:
        # Strangers get a token that opens nothing, to protect the sign-in form too.
        g.token = request.cookies.get(COOKIE) or tokens.new()
    g.user = tokens.holder(g.book, g.token)
    if needed and not g.user:
        if by_program:
            abort(401, "That token is not valid. Ask your teacher for a new one.")
        if request.method == "POST":
            abort(403, "You are signed out, so nothing was saved. Sign in and try again.")
        return redirect(url_for("access.sign_in", next=request.full_path.rstrip("?")))
    if needed and g.user.role != needed:
        abort(403, f"This needs a {needed} token.")
    if request.method == "POST" and not by_program:
        _refuse_forgery()
    return None


def form_key() -> str:
    """Only pages of this site, shown to this visitor, can know it."""
    return hmac.new(g.token.encode(), b"form", "sha256").hexdigest()


def _refuse_forgery() -> None:
    # Browsers share cookies between the ports of a host, so the key alone is not enough there.
    ours = request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
    sent = request.form.get("form_key", "")
    if not (ours and hmac.compare_digest(sent.encode(), form_key().encode())):
        abort(403, "This form is out of date or came from another site. Reload it and try again.")


@pages.get("/")
def home() -> Response:
    return redirect(url_for(f"{g.user.role}.home" if g.user else "access.sign_in"))


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Response:
    typed = request.form.get("token", "").strip()
    if tokens.holder(g.book, typed):
        wanted = request.args.get("next", "")
        # Only ever a path on this site: "//host" and "/\host" would lead elsewhere.
        ours = wanted.startswith("/") and wanted[1:2].isalpha() and wanted.isprintable()
        return _remembering(typed, redirect(wanted if ours else "/", 303))
    failed = request.method == "POST"
    page = render_template("sign_in.html", failed=failed)
    return _remembering(g.token, Response(page, 403 if failed else 200, mimetype="text/html"))


@pages.post("/sign-out")
def sign_out() -> Response:
    return _remembering(tokens.new(), redirect(url_for(".sign_in"), 303))


def _remembering(token: str, response: Response) -> Response:
    response.set_cookie(COOKIE, token, httponly=True, samesite="Lax", secure=request.is_secure)
    return response
