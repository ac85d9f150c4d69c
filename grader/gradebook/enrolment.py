"""Keeps the class list, which tells who is missing."""

from pathlib import Path

from grader.files import replacing
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Student
from grader.intake.matching import Sender, match
from grader.intake.roster import Roster, read_roster

COPY = "roster"


def load(book: Gradebook, path: Path | None) -> Roster | None:
    """The roster in this file, or else the last one given."""
    copy = book.directory / COPY
    if path is None:
        return read_roster(copy, book.directory) if copy.exists() else None
    roster = read_roster(path, book.directory)
    if roster.lms != "moodle":  # its worksheet holds for one notebook only
        with replacing(copy) as file:
            file.buffer.write(path.read_bytes())
    return roster


def enrol(book: Gradebook, roster: Roster) -> list[str]:
    """Make this the class. Returns what only the teacher can answer about who is who."""
    senders: dict[str, set[Sender]] = {}
    query = """SELECT DISTINCT coalesce(meant_for, notebook), notebook, s.id, s.name, lms
               FROM attempts JOIN students s ON s.id = student"""
    for meant_for, notebook, *sender in book.rows(query):
        for name in filter(None, (meant_for, notebook)):
            senders.setdefault(name, set()).add(Sender(*sender))
    only_for = None
    if roster.lms == "moodle":
        ids = {row.id for row in roster.students}
        overlap = {name: sum(each.id in ids for each in some) for name, some in senders.items()}
        if any(overlap.values()):
            only_for = max(overlap, key=lambda name: overlap[name])
            senders = {only_for: senders[only_for]}

    questions = set()
    with book.transaction():
        book.enrol((Student(row.id, row.name) for row in roster.students), only_for)
        for notebook, some in senders.items():
            book.sql.execute("DELETE FROM aliased WHERE notebook = ?", (notebook,))
            for id, found in match(roster, some).items():
                questions.add(found.question)
                for row in found.candidates:
                    if row.id != id:
                        book.put("aliased", notebook=notebook, student=row.id)
    return sorted(questions - {""})
