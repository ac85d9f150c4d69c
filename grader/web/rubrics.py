"""A question's rubric: as the master has it now, and as staff change it on the site."""

from contextlib import suppress

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from grader.course.written import Written
from grader.errors import Refusal
from grader.gradebook import notebooks, rubrics
from grader.gradebook.records import Notebook, RubricItem
from grader.web.common import form_digest, notebook_or_404, number, refuse_if_stale, status_of

pages = Blueprint("rubrics", __name__, url_prefix="/staff/notebooks/<notebook>/rubric/<question>")


def question_of(notebook: Notebook, name: str) -> Written:
    """A question with its model answer, taking up any edit of its rubric in the master."""
    outline = notebook.outline.written.get(name) or abort(404, "There is no such question.")
    with suppress(Refusal):  # a master that is being edited may have a slip
        own = notebooks.own_edition(g.book, notebook.name)
        if own and name in own.written:
            if notebook.grading:
                rubrics.follow_master(g.book, own)
            return replace(own.written[name], points=outline.points)
    edition = notebooks.edition_of(g.book, notebook)
    if edition is None:  # it was graded before editions were kept
        return Written(name, outline.title, outline.points, "", "", "")
    return edition.written[name]


@pages.get("")
def edit(notebook: str, question: str, problem: Refusal | None = None) -> str:
    """The items, to reword, retire or give another worth."""
    found = notebook_or_404(notebook)
    written, items = question_of(found, question), rubrics.items(g.book, notebook, question)
    return render_template(
        "rubric.html",
        notebook=found,
        question=written,
        items=items,
        seen=form_digest(items),
        problem=problem,
    )


@pages.post("")
def save(notebook: str, question: str) -> ResponseReturnValue:
    """Save the items. Everyone who was given one is rescored at once."""
    form = request.form
    question_of(notebook_or_404(notebook), question)
    try:
        with g.book.transaction():
            items = rubrics.items(g.book, notebook, question)
            refuse_if_stale(form_digest(items), "The rubric")
            notebooks.introduce(g.book, notebook)
            for old in items:
                text, points = form[f"text {old.id}"], number(f"points {old.id}")
                new = RubricItem(old.id, text, points, f"offered {old.id}" not in form)
                rubrics.change(g.book, notebook, old, new, author=g.user.name)
            if form["text"].strip():
                rubrics.add(g.book, notebook, question, form["text"], number("points"))
    except Refusal as problem:
        return edit(notebook, question, problem), status_of(problem)
    flash("The rubric is saved, and every mark that uses it follows.")
    return redirect(url_for(".edit", notebook=notebook, question=question), 303)
