"""The rules for taking a student's file."""

from datetime import datetime, timedelta
from pathlib import PureWindowsPath

from flask import abort

from grader.gradebook import Attempt, Grade, Gradebook, attempts, grade_of, uploads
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
        attempt = attempts.get(book, uploads.store(book, student, name, content, now))
        _limit_rate(book, attempt.person, now)
        if attempt.notebook and is_released(grade_of(book, attempt.person, attempt.notebook), now):
            abort(409, "Its feedback is out, so this notebook is closed. Ask for an extension.")
    return attempt


def is_released(theirs: Grade, now: datetime) -> bool:
    """Feedback explains the answers, so a student may read it or hand in, but never both."""
    released = theirs.notebook is not None and theirs.notebook.released
    return released and not theirs.extension_is_running(now)


def _limit_rate(book: Gradebook, person: int, now: datetime) -> None:
    for period, (length, most) in RATES.items():
        if attempts.uploads_since(book, person, (now - length).isoformat()) > most:
            abort(429, f"The limit is {most} uploads a {period}. Your earlier ones are safe.")
