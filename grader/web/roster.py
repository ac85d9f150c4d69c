"""Who is in the class: the roster, whose work is whose, tokens and groups."""

import re

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.gradebook import enrolment, groups, linking, people, tokens
from grader.intake.roster import parse_roster
from grader.text import line
from grader.web.common import form_digest, notebook_or_404, refuse_if_stale, status_of

QUESTIONS_SHOWN = 50

pages = Blueprint("roster", __name__, url_prefix="/staff")


@pages.get("/people")
def everyone(problem: Refusal | None = None, token: tuple[str, str] | None = None) -> str:
    """The page of these actions. `token` is a name and a new token, which is shown this once."""
    return render_template(
        "people.html",
        unplaced=linking.unplaced(g.book),
        shown=QUESTIONS_SHOWN,
        students=[each for each in people.everyone(g.book) if each.roster_id],
        team=[user for user in tokens.holders(g.book) if user.role != "student"],
        problem=problem,
        token=token,
    )


@pages.post("/people")
def act() -> ResponseReturnValue:
    """Carry out whichever of the page's buttons was pressed."""
    try:
        with g.book.transaction():
            match request.form["action"]:
                case "issue":
                    user = _user()
                    return everyone(token=(user.name, tokens.issue(g.book, user)))
                case "revoke":
                    revoked = tokens.revoke(g.book, _user())
                    flash("The token is revoked." if revoked else "They hold no token.")
                case "enrol":
                    _enrol()
                case _:
                    _match()
    except Refusal as problem:
        return everyone(problem), status_of(problem)
    return redirect(url_for(".everyone"), 303)


def _user() -> tokens.User:
    name, role = line(request.form["name"]), request.form["role"]
    if role == "student":
        return tokens.User("student", people.roster_id(g.book, name))
    if not name or name == g.user.name:
        raise Refusal("Give the name of someone else on the team.")
    return tokens.User("staff" if role == "staff" else "marker", name)


def _enrol() -> None:
    upload = request.files["roster"]
    content = upload.read()
    roster = parse_roster(content, upload.filename or "the roster")
    enrolment.enrol(g.book, content)
    flash(f"The list has {len(roster.students)} students.")


def _match() -> None:
    identity = request.form.get("identity", 0, type=int)
    if all(each.id != identity for each in linking.unplaced(g.book)):
        raise Refusal("Someone has answered that since your page was loaded.")
    rows = [] if request.form["action"] == "nobody" else _names(request.form["rows"])
    if not rows and request.form["action"] != "nobody":
        raise Refusal("Give an id from the roster, or several for a group.")
    roster_ids = [people.roster_id(g.book, row) for row in rows]
    enrolment.assign_to_roster(g.book, identity, roster_ids, author=g.user.name)
    flash("The work is matched." if rows else "The work is set aside.")


@pages.get("/notebooks/<notebook>/groups")
def list_groups(notebook: str, problem: Refusal | None = None) -> str:
    """A notebook's groups."""
    found, teams = notebook_or_404(notebook), groups.of_notebook(g.book, notebook)
    students = {each.person: each for each in people.students(g.book, found)}
    return render_template(
        "groups.html",
        notebook=found,
        groups=[[students[person] for person in team] for team in teams],
        seen=form_digest(teams),
        problem=problem,
    )


@pages.post("/notebooks/<notebook>/groups")
def change_groups(notebook: str) -> ResponseReturnValue:
    """Form a group from each line, or dissolve one."""
    name, form = notebook_or_404(notebook).name, request.form
    try:
        with g.book.transaction():
            refuse_if_stale(form_digest(groups.of_notebook(g.book, name)), "The groups")
            if "dissolve" in form:
                groups.dissolve(g.book, name, form.get("dissolve", 0, int), author=g.user.name)
            for names in filter(None, map(_names, form.get("groups", "").splitlines())):
                members = [people.find(g.book, each, name) for each in names]
                groups.form(g.book, name, members, author=g.user.name)
    except Refusal as problem:
        return list_groups(notebook, problem), status_of(problem)
    flash("The groups are saved.")
    return redirect(url_for(".list_groups", notebook=notebook), 303)


def _names(text: str) -> list[str]:
    """Ids or names, as typed in a list or pasted from a spreadsheet's row."""
    return [name.strip() for name in re.split(r"[,;\t]", text) if name.strip()]
