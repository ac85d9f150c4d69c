"""Bring a gradebook that an earlier release wrote up to the present format.

Each migration takes a gradebook to the format of its number. A backup is made first, and all of
them run in one transaction, so a gradebook is never left between two formats.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from grader.gradebook.book import Gradebook
from grader.gradebook.database import FORMAT
from grader.gradebook.migrations import format2

# Each returns anything that the teacher should be told.
MIGRATIONS: dict[int, Callable[[Gradebook], str]] = {2: format2.migrate}


def upgrade(book: Gradebook) -> str:
    """Migrate an open gradebook, and return what to tell the teacher."""
    book.verify()
    backup = _back_up(book)
    book.execute("PRAGMA foreign_keys = OFF")  # tables are rebuilt, and checked at the end
    with book.transaction():
        notices = [MIGRATIONS[number](book) for number in range(book.format + 1, FORMAT + 1)]
        if broken := book.rows("PRAGMA foreign_key_check"):
            raise sqlite3.IntegrityError(f"the upgrade left a loose row in {broken[0]['table']}")
        book.execute(f"PRAGMA user_version = {FORMAT}")
    book.execute("PRAGMA foreign_keys = ON")
    book.format = FORMAT
    done = f"The gradebook was upgraded to format {FORMAT}. The old one is kept as {backup}."
    return " ".join(filter(None, [done, *notices]))


def _back_up(book: Gradebook) -> Path:
    backup = book.path.with_suffix(f".format{book.format}.sqlite")
    draft = backup.with_name(f".{backup.name}.draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as copy:
        book.sql.backup(copy)
    return draft.replace(backup)
