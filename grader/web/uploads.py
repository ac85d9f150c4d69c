"""The rules for taking a student's file. Within the limits, every file is kept."""

from datetime import datetime, timedelta
from pathlib import PureWindowsPath

from flask import abort, g

from grader.gradebook import Attempt, Grade, attempts, grade_of, history, outlook, uploads
from grader.gradebook.outlook import Outlook
from grader.intake.limits import MB

MAX_BYTES = 20 * MB
RATES = {"minute": (timedelta(minutes=1), 10), "day": (timedelta(days=1), 100)}
TOO_LARGE = f"The limit is {MAX_BYTES // MB} MB. Clear the notebook's outputs and save it again."


def receive(name: str, content: bytes, *, ask: bool) -> Attempt:
    """Store the signed-in student's file. It is on disk when this returns.

    ask: the sender can put a question to the student. A file that would lower their grade, as far
        as they may know, is then held until they answer.
    """
    if len(content) > MAX_BYTES:
        abort(413)
    book, name = g.book, PureWindowsPath(name).name[-150:] or "notebook.ipynb"
    with book.transaction():
        id = uploads.store(book, g.user.name, name, content, g.now)
        attempt = attempts.get(book, id)
        _limit_rate(attempt.person)
        if attempt.notebook:
            uploads.hold(book, id, "asked")  # so as to see the grade without it
            grade = grade_of(book, attempt.person, attempt.notebook)
            if is_released(grade, g.now):
                uploads.hold(book, id, "closed")
            elif not (ask and outlook_of(attempt).displaces):
                uploads.hold(book, id, None)
    g.worker.grade(attempt)
    if attempts.get(book, id).held == "asked":
        g.worker.wait_for(id)  # if it takes too long, only lateness is asked about
        if not outlook_of(attempts.get(book, id)).is_risky:
            uploads.hold(book, id, None)
    return attempts.get(book, id)


def confirm_or_decline(attempt: Attempt, *, counts: bool) -> None:
    """Record whether the student wants a held file to count. It keeps its time."""
    with g.book.transaction():
        if attempts.get(g.book, attempt.id).held not in ("asked", "declined"):
            return
        grade = grade_of(g.book, attempt.person, attempt.notebook or "")
        assert grade.notebook
        if counts and is_released(grade, g.now):
            abort(409, closed_notice(grade))
        uploads.hold(g.book, attempt.id, None if counts else "declined")
        event = f"Chose that attempt {attempt.id} should {'' if counts else 'not '}count."
        history.log(g.book, attempt.identity, grade.notebook.name, g.user.name, event)


def outlook_of(attempt: Attempt) -> Outlook:
    """How late a stored file is, and what it would displace."""
    grade = grade_of(g.book, attempt.person, attempt.notebook or "")
    return outlook.of_attempt(g.book.policy.late, grade, attempt)


def is_released(grade: Grade, now: datetime) -> bool:
    """Whether feedback is out. It explains the answers, so a student may then not hand in."""
    released = grade.notebook is not None and grade.notebook.released
    return released and not grade.extension_is_running(now)


def closed_notice(grade: Grade) -> str:
    """What to tell a student who hands in after release."""
    assert grade.notebook
    return (
        f'The feedback for "{grade.notebook.outline.title}" is out, so that notebook is closed. '
        "Your file is kept, but counts only if staff say so."
    )


def _limit_rate(person: int) -> None:
    for period, (length, most) in RATES.items():
        if attempts.uploads_since(g.book, person, (g.now - length).isoformat()) > most:
            abort(429, f"The limit is {most} uploads a {period}. Your earlier ones are safe.")
