"""One written question across the class, an answer at a time and with no names."""

import time

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug import Response

from grader.errors import Refusal
from grader.gradebook import attempts, class_grades, grade_of, rubrics, staff
from grader.reports.hand_ins import HandInView
from grader.text import printable
from grader.web.common import ID, notebook_or_404, number, status_of
from grader.web.rubrics import question_of

READING_TIME = 600  # seconds for which other markers are steered past an answer that is open

pages = Blueprint("marking", __name__, url_prefix="/staff/notebooks/<notebook>/mark/<question>")


class ListedAnswer(Struct, frozen=True, order=True):
    """One answer in a question's list."""

    attempt: int
    score: float | None
    waiting: bool


class OpenAnswer(Struct, frozen=True):
    """The answer that a marker has open."""

    question: str
    attempt: int
    since: float
    entries: list[ListedAnswer] | None = None  # handed from `next` to the page that it leads to


@pages.get("/")
def answers(notebook: str, question: str) -> str:
    """Every answer, with its points."""
    found = notebook_or_404(notebook)
    written, entries = question_of(found, question), _entries(notebook, question)
    return render_template("answers.html", notebook=found, question=written, entries=entries)


@pages.get("/next")
def next_unmarked(notebook: str, question: str) -> Response:
    """Lead to an unmarked answer that no other marker has open."""
    question_of(notebook_or_404(notebook), question)
    after, others = request.args.get("after", 0, type=int), _open_elsewhere(question)
    entries = _entries(notebook, question)
    waiting = [entry.attempt for entry in entries if entry.waiting]
    if not waiting:
        return redirect(url_for(".answers", notebook=notebook, question=question))
    id = min(waiting, key=lambda id: (id in others, id <= after, id))
    g.readings[g.user.name] = OpenAnswer(question, id, time.monotonic(), entries)
    return redirect(url_for(".answer", notebook=notebook, question=question, id=id))


@pages.get(f"/{ID}")
def answer(notebook: str, question: str, id: int, problem: Refusal | None = None) -> str:
    """One answer beside the rubric. After a refusal, the form keeps what was typed."""
    found, attempt = notebook_or_404(notebook), attempts.get(g.book, id)
    written, grade = question_of(found, question), grade_of(g.book, attempt.person, notebook)
    if attempt.notebook != notebook or not attempt.result or question not in grade.written:
        abort(404, "There is no such answer to mark.")
    last = g.readings.get(g.user.name)
    g.readings[g.user.name] = OpenAnswer(question, id, time.monotonic())
    led_here = last and (last.question, last.attempt) == (question, id) and last.entries
    entries, now = led_here or _entries(notebook, question), grade.written[question]
    marked = attempts.get(g.book, now.mark.attempt) if now.mark and now.changed else None
    given = now.mark.items if now.mark else []
    return render_template(
        "answer.html",
        notebook=found,
        question=written,
        id=id,
        entries=entries,
        view=HandInView(g.book, attempt, found),
        marked_view=marked and HandInView(g.book, marked, found),
        now=now,
        counting=grade.attempt and grade.attempt.id,
        earlier=[entry.attempt for entry in entries if entry.attempt < id],
        later=[entry.attempt for entry in entries if entry.attempt > id],
        items=[i for i in rubrics.items(g.book, notebook, question) if not i.retired or i in given],
        other_marker=_open_elsewhere(question).get(id),
        problem=problem,
    )


@pages.post(f"/{ID}")
def mark(notebook: str, question: str, id: int) -> ResponseReturnValue:
    """Save a mark, and go on to the next answer."""
    question_of(notebook_or_404(notebook), question)
    form = request.form
    comment = printable("\n".join(form["comment"].splitlines())).strip()
    items = set(form.getlist("item", type=int))
    try:
        with g.book.transaction():
            if not items and not form["points"]:
                raise Refusal("Tick an item or type the points, even if they are 0.")
            if comment and "keep" in form:
                items.add(rubrics.add(g.book, notebook, question, comment, 0))
                comment = ""
            points = number("points") if form["points"] else 0
            revision = _revision_seen(notebook, question, id)
            staff.mark(
                g.book,
                id,
                question,
                points,
                comment,
                items=items,
                author=g.user.name,
                revision=revision,
            )
    except Refusal as problem:
        return answer(notebook, question, id, problem), status_of(problem)
    return redirect(url_for(".next_unmarked", notebook=notebook, question=question, after=id), 303)


def _revision_seen(notebook: str, question: str, id: int) -> int:
    """The revision of the mark that this form's author means to replace.

    After Back or a reload, a browser can put an old form's values into a page that has a
    colleague's newer mark. So theirs is replaced only from the page that shows the two together.
    """
    attempt = attempts.get(g.book, id)
    if attempt.notebook != notebook:
        abort(404, "There is no such answer to mark.")
    now = grade_of(g.book, attempt.person, notebook).written.get(question)
    is_colleagues = now and now.mark and now.mark.marker != g.user.name and not now.changed
    return request.form.get("replace" if is_colleagues else "revision", 0, type=int)


def _entries(notebook: str, question: str) -> list[ListedAnswer]:
    """In order of arrival, which unlike the alphabet gives no name away. A group's stands once."""
    return sorted(
        ListedAnswer(grade.attempt.id, written.score, question in grade.to_mark)
        for grade in class_grades(g.book, notebook)
        if grade.attempt and grade.attempt.person == grade.student.person
        if (written := grade.written.get(question))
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
