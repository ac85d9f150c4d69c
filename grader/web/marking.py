"""One written question across the class, an answer at a time and with no names."""

import time
from typing import NamedTuple

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace
from werkzeug import Response

from grader.course.written import Written
from grader.errors import Refusal
from grader.gradebook import attempts, class_grades, comments, grade_of, gradings, notebooks, staff
from grader.reports import hand_ins
from grader.text import printable
from grader.web.decisions import number
from grader.web.staff import known
from grader.web.student import ID

READING_TIME = 600  # seconds for which other markers are steered past an answer that is open

pages = Blueprint("marking", __name__, url_prefix="/staff/notebooks/<notebook>/mark/<question>")


class Entry(NamedTuple):
    attempt: int
    score: float | None
    waiting: bool


class Reading(NamedTuple):
    question: str
    attempt: int
    since: float
    entries: list[Entry] | None = None  # handed from `next` to the page that it leads to


@pages.get("/")
def answers(notebook: str, question: str) -> str:
    written = _question(notebook, question)
    entries = _entries(notebook, question)
    return render_template(
        "answers.html", notebook=known(notebook), question=written, entries=entries
    )


@pages.get("/next")
def next_unmarked(notebook: str, question: str) -> Response:
    _question(notebook, question)
    after, others = request.args.get("after", 0, type=int), _open_elsewhere(question)
    entries = _entries(notebook, question)
    waiting = [entry.attempt for entry in entries if entry.waiting]
    if not waiting:
        return redirect(url_for(".answers", notebook=notebook, question=question))
    id = min(waiting, key=lambda id: (id in others, id <= after, id))
    g.readings[g.user.name] = Reading(question, id, time.monotonic(), entries)
    return redirect(url_for(".answer", notebook=notebook, question=question, id=id))


@pages.get(f"/{ID}")
def answer(notebook: str, question: str, id: int, problem: Refusal | None = None) -> str:
    written, attempt = _question(notebook, question), attempts.get(g.book, id)
    theirs = grade_of(g.book, attempt.person, notebook)
    if attempt.notebook != notebook or not attempt.result or question not in theirs.written:
        abort(404, "There is no such answer to mark.")
    led_here = g.readings.get(g.user.name)
    g.readings[g.user.name] = Reading(question, id, time.monotonic())
    entries = led_here.entries if led_here and led_here[:2] == (question, id) else None
    entries, now = entries or _entries(notebook, question), theirs.written[question]
    marked = attempts.get(g.book, now.mark.attempt) if now.mark and now.changed else None
    assert theirs.notebook
    text = gradings.answers(g.book, theirs.notebook.grading, attempt.work).get(question)
    page = {
        "work": hand_ins.answer(g.book, attempt, question),
        "text": text,
        "whole": text is None and theirs.notebook.edition and hand_ins.whole(g.book, attempt),
        "files": attempts.attachment_names(g.book, attempt.work),
        "now": now,
        "marked_work": marked and hand_ins.answer(g.book, marked, question),
        "counting": theirs.attempt and theirs.attempt.id,
        "earlier": [entry.attempt for entry in entries if entry.attempt < id],
        "later": [entry.attempt for entry in entries if entry.attempt > id],
        "comments": comments.kept(g.book, notebook, question),
        "other_marker": _open_elsewhere(question).get(id),
        "problem": problem,
    }
    return render_template(
        "answer.html", notebook=theirs.notebook, question=written, id=id, entries=entries, **page
    )


@pages.post(f"/{ID}")
def mark(notebook: str, question: str, id: int) -> ResponseReturnValue:
    _question(notebook, question)
    form = request.form
    own_words = printable("\n".join(form["comment"].splitlines())).strip()
    reused = ["\n".join(text.splitlines()) for text in form.getlist("reuse")]
    comment = "\n\n".join(filter(None, [*reused, own_words]))
    try:
        points, revision = number("points"), form.get("revision", 0, type=int)
        with g.book.transaction():
            staff.mark(g.book, id, question, points, comment, author=g.user.name, revision=revision)
            if own_words and "keep" in form:
                comments.keep(g.book, notebook, question, own_words, points)
    except Refusal as problem:  # the page comes back with all that was typed
        status = 409 if isinstance(problem, staff.Conflict) else 400
        return answer(notebook, question, id, problem), status
    return redirect(url_for(".next_unmarked", notebook=notebook, question=question, after=id), 303)


@pages.post(f"/{ID}/forget")
def forget(notebook: str, question: str, id: int) -> Response:
    comments.forget(g.book, request.form.get("comment", 0, type=int))
    flash("The comment is off the list. Marks that used it keep it.")
    return redirect(url_for(".answer", notebook=notebook, question=question, id=id), 303)


def _question(notebook: str, question: str) -> Written:
    """The question with its rubric, as far as the edition that was graded with is known."""
    found = known(notebook)
    if question not in found.outline.written:
        abort(404, "This notebook has no such question.")
    for edition in (notebooks.own_edition(g.book, notebook), notebooks.edition_of(g.book, found)):
        if edition and question in edition.written:
            return replace(edition.written[question], points=found.outline.written[question].points)
    outline = found.outline.written[question]
    return Written(question, outline.title, outline.points, "", "", "")


def _entries(notebook: str, question: str) -> list[Entry]:
    """In order of arrival, which unlike the alphabet gives no name away."""
    return sorted(
        Entry(each.attempt.id, written.score, question in each.unmarked or written.changed)
        for each in class_grades(g.book, notebook)
        if each.attempt and (written := each.written.get(question))
    )


def _open_elsewhere(question: str) -> dict[int, str]:
    """The markers who are reading an answer now, by attempt."""
    return {
        reading.attempt: marker
        for marker, reading in g.readings.copy().items()
        if marker != g.user.name
        and reading.question == question
        and time.monotonic() - reading.since < READING_TIME
    }
