"""Keeps the class list, which tells who is missing."""

from pathlib import Path

from grader.files import replacing
from grader.gradebook.book import Gradebook
from grader.gradebook.records import Student
from grader.intake.layouts import sender_of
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
    senders: dict[str, dict[str, Sender]] = {}
    query = """SELECT meant_for, notebook, s.id, s.name, file, lms
               FROM attempts a JOIN students s ON s.id = student ORDER BY a.id"""
    for meant_for, notebook, id, *named in book.rows(query):
        for name in {meant_for, notebook} - {None}:
            senders.setdefault(name, {})[id] = sender_of(id, *named)
    only_for = None
    if roster.lms == "moodle":
        ids = {row.id for row in roster.students}
        overlap = {name: len(ids & some.keys()) for name, some in senders.items()}
        if any(overlap.values()):
            only_for = max(overlap, key=lambda name: overlap[name])
            senders = {only_for: senders[only_for]}

    questions = set()
    with book.transaction():
        book.enrol((Student(row.id, row.name) for row in roster.students), only_for)
        for notebook, some in senders.items():
            book.sql.execute("DELETE FROM aliased WHERE notebook = ?", (notebook,))
            for id, found in match(roster, some.values()).items():
                questions.add(found.question)
                for row in found.candidates:
                    if row.id != id:
                        sender = id if found.student else None
                        book.put("aliased", notebook=notebook, student=row.id, sender=sender)
                if some[id].lms and not (found.student and found.student.id == id):
                    # A row with this number, if there is one, must not lend the work its name.
                    rename = "UPDATE students SET name = ? WHERE id = ? AND on_roster"
                    book.sql.execute(rename, (some[id].name, id))
    return sorted(questions - {""})
