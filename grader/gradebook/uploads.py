"""Take one student's upload into the gradebook."""

from datetime import datetime

from msgspec.structs import asdict

from grader.errors import Refusal
from grader.gradebook import findings, identities, notebooks
from grader.gradebook.book import Gradebook
from grader.gradebook.findings import Finding
from grader.gradebook.records import Held
from grader.text import line

COURSE_AT_FAULT = (
    "The course's own files have a fault that staff must mend. Your file is safe, keeps its time, "
    "and will be graded once they have."
)


def store(book: Gradebook, roster_id: str, file: str, content: bytes, time: datetime) -> int:
    """Keep an upload, ungraded. It is on disk when this returns its attempt's id."""
    with book.transaction():
        identity = identities.ensure(book, identities.ROSTER, roster_id, "")
        sha256, work = findings.store_work(book, content, {})
        try:
            finding, meant_for = _place(book, line(file), content, identity)
        except Refusal:  # `findings.reread_unrecognised` takes it up later
            finding, meant_for = Finding("unrecognised", COURSE_AT_FAULT), None
        return book.insert(
            "attempts",
            identity=identity,
            file=line(file),
            sha256=sha256,
            work=work,
            size=len(content),
            time=time.isoformat(),
            meant_for=meant_for,
            **asdict(finding),
        )


def hold(book: Gradebook, attempt: int, why: Held | None) -> None:
    """Keep an upload from counting or, with None, let it count."""
    book.execute("UPDATE attempts SET held = ? WHERE id = ?", why, attempt)


def _place(book: Gradebook, file: str, content: bytes, identity: int) -> tuple[Finding, str | None]:
    """What the file is and, if it is no notebook of the course, what it was meant to be."""
    finding = findings.examine(book, content)
    meant_for = None if finding.notebook else findings.guess_notebook(book, file, identity)
    if notebook := finding.notebook or meant_for:
        notebooks.introduce(book, notebook)
    return finding, meant_for
