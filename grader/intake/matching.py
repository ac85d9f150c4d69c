"""Find each hand-in's row in the roster: by id, by name where ids cannot tell, never by guess."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from grader.lms import named
from grader.lms.names import spellings, squash
from grader.lms.records import Roster, Sender, Student
from grader.text import person


@dataclass(frozen=True)
class Match:
    """The rows that a sender may be.

    question: what the teacher must answer. It is empty when the match is certain.
    by_id: it is certain, and rests on an id rather than on a name alone.
    """

    candidates: tuple[Student, ...] = ()
    question: str = ""
    by_id: bool = False

    @property
    def student(self) -> Student | None:
        """The row, if it is certain."""
        return self.candidates[0] if self.candidates and not self.question else None


def match(roster: Roster, senders: Iterable[Sender]) -> dict[Sender, Match]:
    """Each sender's row. They are matched together, since a namesake may be anywhere among them."""
    own_ids = {student.id.casefold(): student for student in roster.students}
    other_ids, names = defaultdict(list), defaultdict(list)
    for student in roster.students:
        for key in set(map(_loosely, (student.id, *student.other_ids))):
            other_ids[key].append(student)
        for spelling in spellings(student.name):
            names[spelling].append(student)

    def with_id(id: str) -> list[Student]:
        key = id.removeprefix("#").casefold()
        return [own_ids[key]] if key in own_ids else other_ids.get(_loosely(key), [])

    def numbered(sender: Sender) -> list[Student]:
        key = sender.id.casefold()
        if sender.lms == roster.lms.name and not roster.lms.ids_in_gradebook:
            return []  # neither number in its file names is in its gradebook
        if sender.lms == roster.lms.name != "":
            return [own_ids[key]] if key in own_ids else []
        return with_id(key)

    def by_name(sender: Sender) -> list[Student]:
        return names.get(squash(sender.name), [])

    identified = {
        sender: [row for row in numbered(sender) if _name_agrees(roster, sender, row)]
        for sender in senders
    }
    # Where ids do match, one that matches nothing is someone else, whatever their name.
    ids_work = {sender.lms for sender, rows in identified.items() if rows} | {roster.lms.name}
    ids_work = {name for name in ids_work if name and named(name).ids_in_gradebook}
    claims = Counter(row for sender, rows in identified.items() for row in rows or by_name(sender))

    matches = {}
    for sender, with_that_id in identified.items():
        rows = with_that_id or by_name(sender)
        if len(with_that_id) == 1:
            matches[sender] = Match((rows[0],), by_id=True)
        elif len(rows) == 1 and claims[rows[0]] == 1 and sender.lms not in ids_work:
            matches[sender] = Match((rows[0],))
        elif sender.lms == roster.lms.name and not with_that_id and (holders := numbered(sender)):
            matches[sender] = Match(tuple(rows or holders), _dispute(sender, holders[0]))
        else:
            matches[sender] = Match(tuple(rows), _question(sender, rows))
    return matches


def _name_agrees(roster: Roster, sender: Sender, row: Student) -> bool:
    lms = named(sender.lms)
    return not lms.private_ids or lms.name_agrees(sender, row, roster)


def _loosely(id: str) -> str:
    """A spreadsheet drops the zeros that a student number begins with."""
    return id.casefold().lstrip("0")


def _question(sender: Sender, rows: list[Student]) -> str:
    who = person(sender.id, sender.name)
    if not rows:
        return f"{who} is not on the roster. If they are, under another id: {_command(sender)}"
    choices = " or ".join(f"{row.id} ({row.email or row.name})" for row in rows)
    return f"Is {who} {choices}? A name cannot tell. Answer with: {_command(sender)}"


def _dispute(sender: Sender, row: Student) -> str:
    return (
        f"{person(sender.id, sender.name)} has the number of {row.name} but not the name, as in a "
        f"group or anonymous download. Say whose work it is: {_command(sender)}"
    )


def _command(sender: Sender) -> str:
    return f"grader match {shlex.quote(sender.id)} ROSTER_ID"
