"""Signed-in browsers. A cookie names a session, so signing out ends it on the server too."""

from datetime import UTC, datetime, timedelta

from grader.gradebook import tokens
from grader.gradebook.book import Gradebook

LIFETIME = timedelta(days=30)
MOST_PER_TOKEN = 20


def begin(book: Gradebook, token: str) -> str:
    """Start a session for the holder of a valid token, and return its secret."""
    secret, owner = tokens.new(), tokens.digest(token)
    with book.transaction():
        now = datetime.now(UTC).isoformat()
        book.insert("sessions", hash=tokens.digest(secret), token=owner, began=now)
        delete = """DELETE FROM sessions WHERE token = ?1 AND hash NOT IN (
                        SELECT hash FROM sessions WHERE token = ?1 ORDER BY began DESC LIMIT ?2)"""
        book.execute(delete, owner, MOST_PER_TOKEN)
    return secret


def user(book: Gradebook, secret: str) -> tokens.User | None:
    """Whose session this is. Revoking a token ends all that were begun with it."""
    query = """SELECT t.role, t.name FROM sessions s JOIN tokens t ON t.hash = s.token
               WHERE s.hash = ? AND s.began > ? AND t.revoked IS NULL"""
    oldest = (datetime.now(UTC) - LIFETIME).isoformat()
    return next(
        (tokens.User(**row) for row in book.rows(query, tokens.digest(secret), oldest)), None
    )


def end(book: Gradebook, secret: str) -> None:
    """Sign a browser out."""
    book.execute("DELETE FROM sessions WHERE hash = ?", tokens.digest(secret))
