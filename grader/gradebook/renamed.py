"""Follow a master that the teacher has renamed, so that it stays one notebook with its grades."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.course import Assignment
from grader.errors import Refusal
from grader.gradebook import editions, history
from grader.gradebook.book import Gradebook

# Two different assignments may share their exercises' names and their opening cells.
SAME_TEXT = 0.8

# Each table's columns that hold a notebook's name.
NAME_COLUMNS = """
    SELECT t.name AS "table", c.name AS "column" FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table'
    AND (c.name IN ('notebook', 'meant_for') OR (t.name, c.name) = ('notebooks', 'name'))
"""


def follow(book: Gradebook) -> dict[str, str]:
    """Rename each notebook whose master is now under another name. Returns the new by the old.

    A master is taken as renamed if it is gone, and just one new master has nearly all of its text.
    """
    if book.home.course is None or book.has_moved:
        return {}
    on_disk = {path.stem for path in Path(book.home.course, "solutions").glob("*.ipynb")}
    stored = set(book.column("SELECT name FROM notebooks"))
    if stored <= on_disk or book.source is None:
        return {}
    renamed: dict[str, str] = {}
    with book.transaction():
        published = editions.published(book)
        unused = on_disk - published.keys() - stored
        for old in sorted(published.keys() - on_disk):
            candidates = (book.source.assignments[name] for name in unused)
            fitting = [each.name for each in candidates if is_same(published[old], each)]
            if len(fitting) == 1:
                _rename(book, old, fitting[0])
                renamed[old] = fitting[0]
                unused.remove(fitting[0])
    book.forget_course()
    return renamed


def is_same(old: Assignment, new: Assignment) -> bool:
    """Whether two masters share nearly all of their lines."""
    with suppress(Refusal):  # `grader build` tells of a master that cannot be read
        first, second = (
            {line for cell in each.master for line in cell.source.splitlines()}
            for each in (old, new)
        )
        return sum(map(len, first & second)) >= SAME_TEXT * sum(map(len, first | second))
    return False


def _rename(book: Gradebook, old: str, new: str) -> None:
    paths = [
        "solutions/{}.ipynb",
        "solutions/checks/test_{}.py",
        "solutions/checks/catalogue_{}.py",
    ]
    moved = {path.format(old): path.format(new) for path in paths}
    for edition in book.rows("SELECT id, files FROM editions WHERE notebook = ?", old):
        files = {moved.get(path, path): sha for path, sha in json.loads(edition["files"]).items()}
        book.execute("UPDATE editions SET files = ? WHERE id = ?", json.dumps(files), edition["id"])
        shutil.rmtree(editions.folder_of(book) / edition["id"], ignore_errors=True)
    for table, column in book.rows(NAME_COLUMNS):
        book.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old)
    deadlines = {new if name == old else name: due for name, due in book.policy.deadlines.items()}
    book.policy = replace(book.policy, deadlines=deadlines)
    book.store_setting("policy", book.policy)
    history.log(book, None, new, "", f"Renamed from {old}.")
