"""Take one student's upload into the gradebook."""

from datetime import datetime

from msgspec.structs import asdict

from grader.gradebook import findings, identities, notebooks
from grader.gradebook.book import Gradebook
from grader.text import line


def store(book: Gradebook, roster_id: str, file: str, content: bytes, time: datetime) -> int:
    """Keep an upload, ungraded. It is on disk when this returns its attempt's id."""
    finding, file = findings.examine(book, content), line(file)
    with book.transaction():
        identity = identities.ensure(book, identities.ROSTER, roster_id, "")
        sha256, work = findings.keep(book, content, {})
        meant_for = None if finding.notebook else findings.guess_notebook(book, file, identity)
        if notebook := finding.notebook or meant_for:
            notebooks.introduce(book, notebook)
        return book.insert(
            "attempts",
            identity=identity,
            file=file,
            sha256=sha256,
            work=work,
            size=len(content),
            time=time.isoformat(),
            meant_for=meant_for,
            **asdict(finding),
        )
