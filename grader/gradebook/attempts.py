"""Read the files that were handed in, each with the result that readers see."""

from sqlite3 import Row

import msgspec

from grader.errors import Refusal
from grader.gradebook.book import Gradebook
from grader.gradebook.database import Damaged
from grader.gradebook.records import Attempt
from grader.records import Inspection, Result

# The attempts of everyone but the sender of `a`, as `other`.
OF_OTHERS = """attempts other JOIN identities sender
               ON sender.id = other.identity AND sender.person != i.person"""
WITH_RESULTS = f"""
    SELECT a.id, i.person, a.identity, i.label, i.source, a.download, a.file, a.sha256, a.work,
           a.size, a.time, a.marked_late, a.draft, a.status, a.reason, a.blank, a.notebook,
           a.meant_for, a.stray, a.held, r.result, r.inspection, r.is_empty, r.moved_from,
           EXISTS (SELECT 1 FROM {OF_OTHERS} WHERE other.sha256 = a.sha256)
           OR EXISTS (SELECT 1 FROM results twin CROSS JOIN {OF_OTHERS} WHERE other.work = twin.work
                      AND twin.grading = r.grading AND twin.fingerprint = r.fingerprint)
           OR EXISTS (SELECT 1 FROM results twin CROSS JOIN {OF_OTHERS} WHERE other.work = twin.work
                      AND twin.grading = r.grading AND twin.student_id = r.student_id)
           OR EXISTS (SELECT 1 FROM identities owner
                      WHERE owner.label = r.student_id AND owner.person != i.person) AS has_twin
    FROM attempts a
    JOIN identities i ON i.id = a.identity
    LEFT JOIN notebooks n ON n.name = a.notebook
    LEFT JOIN results r ON r.grading = n.grading AND r.work = a.work
"""
_result = msgspec.json.Decoder(Result).decode
_inspection = msgspec.json.Decoder(Inspection).decode


def get(book: Gradebook, attempt: int) -> Attempt:
    """An attempt by its id."""
    for row in book.rows(f"{WITH_RESULTS} WHERE a.id = ?", attempt):
        return from_row(book, row)
    raise Refusal(f"There is no attempt {attempt}.")


def of(book: Gradebook, person: int) -> list[Attempt]:
    """All of a person's attempts, under whatever id, in order of arrival."""
    rows = book.rows(f"{WITH_RESULTS} WHERE i.person = ? ORDER BY a.id", person)
    return [from_row(book, row) for row in rows]


def owner(book: Gradebook, attempt: int) -> int | None:
    """The person whose attempt this is, or None if there is no such attempt."""
    query = "SELECT i.person FROM attempts a JOIN identities i ON i.id = a.identity WHERE a.id = ?"
    return book.value(query, attempt)


def unplaced(book: Gradebook) -> list[Attempt]:
    """The attempts that could not be graded, and that nothing ties to a notebook."""
    query = f"{WITH_RESULTS} WHERE a.notebook IS NULL AND a.meant_for IS NULL ORDER BY i.label"
    return [from_row(book, row) for row in book.rows(query)]


def any_waiting(book: Gradebook, notebook: str) -> bool:
    """Whether a notebook has ungraded attempts, not counting those in another's download."""
    query = f"{WITH_RESULTS} WHERE a.notebook = ? AND NOT a.stray AND r.result IS NULL LIMIT 1"
    return bool(book.rows(query, notebook))


def uploads_since(book: Gradebook, person: int, time: str) -> int:
    """How many files a person has uploaded since an ISO 8601 time."""
    query = """SELECT count(*) FROM attempts a JOIN identities i ON i.id = a.identity
               WHERE i.person = ? AND a.download IS NULL AND julianday(a.time) > julianday(?)"""
    return book.value(query, person, time)


def attachments(book: Gradebook, work: str) -> dict[str, bytes]:
    """The files that were handed in beside a notebook, by their paths relative to it."""
    query = "SELECT name, sha256 FROM attachments WHERE work = ? ORDER BY name"
    return {row["name"]: book.file(row["sha256"]) for row in book.rows(query, work)}


def attachment_names(book: Gradebook, work: str) -> list[str]:
    """The paths of the files that were handed in beside a notebook, without their content."""
    return book.column("SELECT name FROM attachments WHERE work = ? ORDER BY name", work)


def from_row(book: Gradebook, row: Row) -> Attempt:
    """Make an Attempt of a row that the WITH_RESULTS query returned."""
    try:
        result = row["result"] and _result(row["result"])
        inspection = _inspection(row["inspection"]) if result else Inspection()
    except msgspec.DecodeError as error:
        raise Damaged(book.path, f"the result of attempt {row['id']} is unreadable") from error
    return Attempt(
        id=row["id"],
        person=row["person"],
        identity=row["identity"],
        label=row["label"],
        source=row["source"],
        download=row["download"],
        file=row["file"],
        sha256=row["sha256"],
        work=row["work"],
        size=row["size"],
        time=row["time"] and book.policy.local(row["time"], row["notebook"] or row["meant_for"]),
        marked_late=bool(row["marked_late"]),
        draft=bool(row["draft"]),
        status="graded" if result else row["status"],
        reason=row["reason"],
        blank=bool(row["blank"] or row["is_empty"]),
        notebook=row["notebook"],
        meant_for=row["meant_for"],
        stray=bool(row["stray"]),
        held=row["held"],
        result=result,
        inspection=inspection,
        moved_from=row["moved_from"],
        has_twin=bool(row["has_twin"]),
    )
