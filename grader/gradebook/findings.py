"""Keep a handed-in file, and find out which notebook it is."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from grader.gradebook import notebooks
from grader.gradebook.book import Gradebook
from grader.intake.notebook import Unreadable, read_cells

UNRECOGNISED = "The file is a notebook, but has the exercises of none in this course."


class Finding(Struct, frozen=True):
    """What a file proved to be: `pending` work for a notebook, `unreadable` or `unrecognised`."""

    status: str
    reason: str = ""
    notebook: str | None = None
    blank: bool = False


def examine(book: Gradebook, data: bytes) -> Finding:
    """Find out which notebook a file is, or why it is none. A file is only ever read once."""
    query = "SELECT status, reason, notebook, blank FROM attempts WHERE sha256 = ? AND size LIMIT 1"
    for row in book.rows(query, hashlib.sha256(data).hexdigest()):
        return Finding(**row)
    return _read(book, data)


def store_work(book: Gradebook, data: bytes, beside: Mapping[str, bytes]) -> tuple[str, str]:
    """Store a file and those beside it. Returns its SHA-256, and a digest of the whole work."""
    with book.transaction():
        sha256 = book.store_file(data)
        if not beside:
            return sha256, sha256
        hashes = {name: book.store_file(beside[name]) for name in sorted(beside)}
        work = hashlib.sha256(msgspec.json.encode([sha256, hashes])).hexdigest()
        for name, each in hashes.items():
            book.insert_if_new("attachments", work=work, name=name, sha256=each)
        return sha256, work


def reread_unrecognised(book: Gradebook) -> None:
    """Try again to recognise stored files, since the course may have gained their notebook."""
    update = """UPDATE attempts SET status = ?1, reason = '', notebook = ?2, blank = ?3,
                                    stray = ifnull(meant_for != ?2, 0) WHERE sha256 = ?4"""
    for sha256 in book.column("SELECT DISTINCT sha256 FROM attempts WHERE status = 'unrecognised'"):
        finding = _read(book, book.file(sha256))
        if finding.notebook:
            with book.transaction():
                notebooks.introduce(book, finding.notebook)
                book.execute(update, finding.status, finding.notebook, finding.blank, sha256)


def guess_notebook(book: Gradebook, file: str, identity: int) -> str | None:
    """Guess a notebook for an unreadable file, from its name. This never affects a score."""
    query = """SELECT a.notebook FROM attempts a JOIN identities i ON i.id = a.identity
               WHERE i.label = (SELECT label FROM identities WHERE id = ?)
               AND a.file = ? AND a.notebook IS NOT NULL ORDER BY a.id DESC"""
    named = next((name for name in book.course.assignments if name in file), None)
    return named or book.value(query, identity, file)


def _read(book: Gradebook, data: bytes) -> Finding:
    try:
        cells = read_cells(data)
    except Unreadable as error:
        return Finding("unreadable", str(error))
    if assignment := book.course.recognise(cells):
        return Finding("pending", "", assignment.name, assignment.is_blank(cells))
    return Finding("unrecognised", UNRECOGNISED)
