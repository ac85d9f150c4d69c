"""Find each hand-in's row in the roster: by id, by name where ids cannot tell, never by guess."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from grader.intake.roster import Roster, Student, squash
from grader.text import person

# Their downloads carry a number that means nothing outside that LMS, and that is no student's own
# where work was handed in by groups. So the name beside it must agree.
PRIVATE_IDS = ("canvas", "moodle", "brightspace")


@dataclass(frozen=True)
class Sender:
    """Who handed something in, as far as the download says."""

    id: str
    name: str
    lms: str = ""


@dataclass(frozen=True)
class Match:
    candidates: tuple[Student, ...] = ()
    question: str = ""  # for the teacher; empty when the match is certain

    @property
    def student(self) -> Student | None:
        return self.candidates[0] if self.candidates and not self.question else None


def match(roster: Roster, senders: Iterable[Sender]) -> dict[str, Match]:
    """By sender's id. The class is matched as a whole, since a namesake may be anywhere in it."""
    own_ids = {student.id.casefold(): student for student in roster.students}
    other_ids, names = defaultdict(list), defaultdict(list)
    for student in roster.students:
        for key in set(map(_loosely, (student.id, *student.other_ids))):
            other_ids[key].append(student)
        for spelling in _spellings(student.name):
            names[spelling].append(student)

    def with_id(id: str) -> list[Student]:
        key = id.removeprefix("#").casefold()
        return [own_ids[key]] if key in own_ids else other_ids.get(_loosely(key), [])

    def numbered(sender: Sender) -> list[Student]:
        key = sender.id.casefold()
        if sender.lms == roster.lms == "brightspace":
            return []  # neither number in its file names is in its gradebook
        if sender.lms == roster.lms != "":
            return [own_ids[key]] if key in own_ids else []
        return with_id(key)

    def by_name(sender: Sender) -> list[Student]:
        return names.get(squash(sender.name), [])

    everyone = {sender.id: sender for sender in senders}
    told = {key: with_id(value) for key, value in roster.matches.items()}
    identified = {
        key: [row for row in numbered(sender) if _name_agrees(roster, sender, row)]
        for key, sender in everyone.items()
    }
    # Where ids do match, one that matches nothing is someone else, whatever their name.
    ids_work = {everyone[key].lms for key, rows in identified.items() if rows} | {roster.lms}
    ids_work -= {"", "brightspace"}
    claims = Counter(
        row for key, sender in everyone.items() for row in identified[key] or by_name(sender)
    )

    matches = {}
    for key, sender in everyone.items():
        rows = identified[key] or by_name(sender)
        if roster.matches.get(key) == "":
            matches[key] = Match()
        elif len(told.get(key, [])) == 1:
            matches[key] = Match(tuple(told[key]))
        # An answer about another roster does not unsettle a Moodle participant's own number.
        elif key in told and not (roster.lms == "moodle" and identified[key]):
            slip = f"You said that {key} is {roster.matches[key]}, which names no single row."
            matches[key] = Match(tuple(rows), f"{slip} {_question(sender, rows)}")
        elif len(rows) == 1 and (
            identified[key] or (claims[rows[0]] == 1 and sender.lms not in ids_work)
        ):
            matches[key] = Match((rows[0],))
        elif sender.lms == roster.lms and not identified[key] and (holders := numbered(sender)):
            matches[key] = Match(tuple(rows or holders), _dispute(sender, holders[0]))
        else:
            matches[key] = Match(tuple(rows), _question(sender, rows))
    return matches


def _name_agrees(roster: Roster, sender: Sender, row: Student) -> bool:
    if sender.lms not in PRIVATE_IDS:
        return True
    name, spellings = squash(sender.name), _spellings(row.name)
    if sender.lms != "moodle":  # Canvas has at times left out letters with accents
        spellings |= {spelling.encode("ascii", "ignore").decode() for spelling in spellings} - {""}
        return row.name == row.id or name in spellings
    # Marked anonymously, it is "Participant 303" in both. Older versions put a group's name first.
    cells = map(squash, roster.table.rows[row.row])
    return name + sender.id in cells or (row.name != row.id and name.endswith(tuple(spellings)))


def _loosely(id: str) -> str:
    """A spreadsheet drops the zeros that a student number begins with."""
    return id.casefold().lstrip("0")


def _spellings(name: str) -> set[str]:
    """Given name first or family name first, wherever the one ends and the other begins."""
    words = re.split(r"[\s,]+", name)[:12]
    return {squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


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
