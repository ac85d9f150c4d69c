"""Identities: each id under which someone is known, together with the source that gave it.

"301" on the roster and "301" in one Moodle assignment are two identities, and may be two people.
`linking` decides which identities are one person.
"""

from msgspec import Struct

from grader import lms
from grader.gradebook.database import Database
from grader.lms.names import squash
from grader.lms.records import RosterRow, Sender

# The sources that are not an LMS's download.
ROSTER = "roster"  # the term's class list, whose ids the site's tokens are for
WORKSHEET = "worksheet"  # a class list that holds for one notebook, as Moodle's does
FOLDER = "folder"  # the name that a teacher gave a student's folder
FILE = "file"  # the name of one file, which says nothing of the next file with that name


class Identity(Struct, kw_only=True):
    """A row of the `identities` table, whose columns schema.sql explains."""

    id: int
    source: str
    notebook: str
    scope: str
    given_id: str
    name: str
    email: str
    listed: int
    told: str | None
    person: int
    label: str
    question: str

    @property
    def sender(self) -> Sender:
        """The identity as a Sender, which is what `matching.match` looks up in a roster."""
        return Sender(self.given_id, self.name, lms_name(self.source))


SELECT = f"SELECT {', '.join(Identity.__struct_fields__)} FROM identities"


def lms_name(source: str) -> str:
    """The name of the LMS that this source is, or "" if it is none."""
    return "" if source in (ROSTER, WORKSHEET, FOLDER, FILE) else source


def everyone(book: Database) -> dict[int, Identity]:
    """Every identity by its number, oldest first."""
    return {row["id"]: Identity(**row) for row in book.rows(f"{SELECT} ORDER BY id")}


def ensure(
    book: Database, source: str, given_id: str, name: str, notebook: str = "", scope: str = ""
) -> int:
    """Return the number of this identity, adding it if it is new. It starts as its own person."""
    key = {"source": source, "notebook": notebook, "scope": scope, "given_id": given_id}
    query = """SELECT id FROM identities
               WHERE source = ? AND notebook = ? AND scope = ? AND given_id = ?"""
    with book.transaction():
        id = book.value(query, *key.values())
        if id is None:
            id = book.insert("identities", **key, name=name or given_id, label=given_id)
            book.execute("UPDATE identities SET person = id WHERE id = ?", id)
        elif name not in ("", given_id):
            book.execute("UPDATE identities SET name = ?1 WHERE id = ?2 AND name != ?1", name, id)
        return id


def of_row(book: Database, source: str, row: RosterRow, notebook: str) -> int:
    """Return the number of the identity for a roster's row, and mark it as listed."""
    id = ensure(book, source, row.id, row.name, notebook)
    update = "UPDATE identities SET listed = 1, told = NULL, email = ?, other_ids = ? WHERE id = ?"
    book.execute(update, row.email, " ".join(row.other_ids), id)
    return id


def of_sender(book: Database, sender: Sender, notebook: str, own_file: str | None) -> int:
    """Return the number of the identity that a download names, adding it if it is new.

    notebook: what the download is for.
    own_file: the file's SHA-256, if its name is all that names the sender.
    """
    if sender.lms:
        system = lms.named(sender.lms)
        # A group can have a student's number, so there the name is part of the id.
        scope = squash(sender.name) if system.private_ids else ""
        only_for = notebook if system.per_assignment else ""
        return ensure(book, sender.lms, sender.id, sender.name, only_for, scope)
    if own_file:
        return ensure(book, FILE, sender.id, sender.name, scope=own_file)
    return ensure(book, FOLDER, sender.id, sender.name)
