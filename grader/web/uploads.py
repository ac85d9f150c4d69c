"""The rules for taking a student's file."""

from datetime import datetime, timedelta
from pathlib import PureWindowsPath

from flask import abort

from grader import pipeline
from grader.gradebook import Attempt, Grade, Gradebook, attempts, grade_of
from grader.intake.limits import MB

MAX_BYTES = 20 * MB
RATES = {"minute": (timedelta(minutes=1), 10), "day": (timedelta(days=1), 100)}
TOO_LARGE = f"The limit is {MAX_BYTES // MB} MB. Clear the notebook's outputs and save it again."


def receive(book: Gradebook, student: str, name: str, content: bytes, now: datetime) -> Attempt:
    """Store a file, or refuse it and store nothing. It is on disk when this returns."""
    if len(content) > MAX_BYTES:
        abort(413)
    name = PureWindowsPath(name).name[-150:] or "notebook.ipynb"
    with book.transaction():
        _limit_rate(book, student, now)
        attempt = attempts.get(book, pipeline.store(book, student, name, content, now))
        if attempt.notebook and is_released(grade_of(book, student, attempt.notebook), now):
            abort(409, "Its feedback is out, so this notebook is closed. Ask for an extension.")
    return attempt


def is_released(theirs: Grade, now: datetime) -> bool:
    """Feedback explains the answers, so a student may read it or hand in, but never both."""
    extended = theirs.extension is not None and theirs.deadline and now <= theirs.deadline
    return bool(theirs.notebook and theirs.notebook.released and not extended)


def _limit_rate(book: Gradebook, student: str, now: datetime) -> None:
    query = "SELECT count(*) FROM attempts WHERE student = ? AND julianday(time) > julianday(?)"
    for period, (length, most) in RATES.items():
        if book.value(query, student, (now - length).isoformat()) >= most:
            abort(429, f"The limit is {most} uploads a {period}. Your earlier ones are safe.")
