"""Keeps the class list, which tells who is missing."""

from pathlib import Path

from grader.files import replacing
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Student
from grader.intake.matching import Sender, match
from grader.intake.roster import Roster, read_roster
from grader.lms import named, sender_of

COPY = "roster"


def load(book: Gradebook, path: Path | None) -> Roster | None:
    """The roster in this file, or else the last one given."""
    copy = book.directory / COPY
    if path is None:
        return read_roster(copy, book.directory) if copy.exists() else None
    roster = read_roster(path, book.directory)
    if not roster.lms.per_assignment:  # its worksheet holds for one notebook only
        with replacing(copy) as file:
            file.buffer.write(path.read_bytes())
    return roster


def enrol(book: Gradebook, roster: Roster) -> list[str]:
    """Make this the class. Returns what only the teacher can answer about who is who."""
    senders: dict[str, dict[str, Sender]] = {}
    query = """SELECT meant_for, notebook, s.id, s.name, file, lms
               FROM attempts a JOIN students s ON s.id = student ORDER BY a.id"""
    for meant_for, notebook, id, *origin in book.rows(query):
        for name in filter(None, (meant_for, notebook)):
            senders.setdefault(name, {})[id] = sender_of(id, *origin)
    only_for = _worksheets_notebook(roster, senders) if roster.lms.per_assignment else None
    if only_for:
        senders = {only_for: senders[only_for]}

    questions, rows = set(), {row.id for row in roster.students}
    with book.transaction():
        if only_for and (for_all := load(book, None)):
            enrol(book, for_all)  # its ids are those that students sign in to the site with
        book.enrol((Student(row.id, row.name) for row in roster.students), only_for)
        for notebook, some in senders.items():
            stale = "DELETE FROM aliased WHERE notebook = ? AND student = ?"
            book.sql.executemany(stale, ((notebook, id) for id in rows))
            for id, found in match(roster, some.values()).items():
                questions.add(found.question)
                for row in found.candidates:
                    if row.id != id:
                        sender = id if found.student else None
                        book.put("aliased", notebook=notebook, student=row.id, sender=sender)
                if id in rows and some[id].lms and not (found.student and found.student.id == id):
                    # The row with this number must not lend the work its name.
                    book.sql.execute(
                        "UPDATE students SET name = ? WHERE id = ?", (some[id].name, id)
                    )
    return sorted(questions - {""})


def _worksheets_notebook(roster: Roster, senders: dict[str, dict[str, Sender]]) -> str | None:
    """The one that most of its participants handed in or, with groups, the newest from Moodle."""
    ids = {row.id for row in roster.students}
    overlap = {
        name: len(ids & some.keys())
        for name, some in reversed(senders.items())
        if ids & some.keys() or any(named(sender.lms).per_assignment for sender in some.values())
    }
    return max(overlap, key=lambda name: overlap[name], default=None)
