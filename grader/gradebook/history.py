"""The record of who decided what, and when."""

import json
from datetime import UTC, datetime

from msgspec import Struct

from grader.gradebook.book import Gradebook
from grader.text import printable


class Event(Struct, frozen=True):
    """One entry of the history. It has no author if the grader made it."""

    at: datetime
    author: str
    text: str


def log(book: Gradebook, identity: int | None, notebook: str, author: str, text: str) -> None:
    """Add an entry about one student or, without an identity, about the whole class."""
    book.insert(
        "history",
        at=datetime.now(UTC).isoformat(timespec="seconds"),
        identity=identity,
        notebook=notebook,
        author=printable(author),
        event=printable(text.strip()),
    )


def about(book: Gradebook, people: list[int], notebook: str) -> list[Event]:
    """All that concerns the grade of a person or a group for a notebook, oldest first."""
    query = """SELECT h.at, h.author, h.event
               FROM history h LEFT JOIN identities i ON i.id = h.identity
               WHERE h.notebook = ?
               AND (h.identity IS NULL OR i.person IN (SELECT value FROM json_each(?)))
               ORDER BY h.id"""
    return [
        Event(book.policy.local(row["at"], notebook), row["author"], row["event"])
        for row in book.rows(query, notebook, json.dumps(people))
    ]
