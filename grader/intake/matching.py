"""Find each hand-in's row in the roster: by id, by name where ids cannot tell, never by guess."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from grader.lms import LMS, named
from grader.lms.names import spellings, squash
from grader.lms.records import Roster, RosterRow, Sender
from grader.text import person


class Match(Struct, frozen=True):
    """The outcome of looking a sender up in a roster: the rows that they may be.

    question: what the teacher must answer. It is empty when the match is certain.
    by_id: it is certain, and rests on an id rather than on a name alone.
    """

    candidates: tuple[RosterRow, ...] = ()
    question: str = ""
    by_id: bool = False

    @property
    def student(self) -> RosterRow | None:
        """The row, if it is certain."""
        return self.candidates[0] if self.candidates and not self.question else None


def match(roster: Roster, senders: Iterable[Sender]) -> dict[Sender, Match]:
    """Each sender's row. They are matched together, since a namesake may be anywhere among them.

    A sender whose name is "" stands for an id that is known to be one of this roster's, such as
    one that staff typed.

        match(roster, [Sender("7003", "tanwei", "canvas")])   # {Sender(...): Match((row,), ...)}
    """
    index = _Index(roster)
    sources: defaultdict[str, list[Sender]] = defaultdict(list)
    for sender in dict.fromkeys(senders):
        sources[sender.lms].append(sender)
    matches: dict[Sender, Match] = {}
    for name, group in sources.items():
        matches |= _match_source(index, named(name), group)
    return matches


class _Index:
    """A roster's rows, by their ids and by their names."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.own_ids = {row.id.casefold(): row for row in roster.students}
        self.other_ids: defaultdict[str, list[RosterRow]] = defaultdict(list)
        self.names: defaultdict[str, list[RosterRow]] = defaultdict(list)
        for row in roster.students:
            for key in set(map(_loosely, (row.id, *row.other_ids))):
                self.other_ids[key].append(row)
            for spelling in spellings(row.name):
                self.names[spelling].append(row)

    def with_name(self, sender: Sender) -> list[RosterRow]:
        return self.names.get(squash(sender.name), [])

    def with_id(self, sender: Sender) -> list[RosterRow]:
        """The rows that hold the sender's id, though it may mean someone else there."""
        lms, key = self.roster.lms, sender.id.removeprefix("#").casefold()
        own = [self.own_ids[key]] if key in self.own_ids else []
        others = self.other_ids.get(_loosely(key), [])
        if sender.lms and sender.lms == lms.name:
            return own if lms.ids_in_gradebook else []
        if sender.name and self._has_private_ids():
            return [row for row in others if self._has_public_id(row, key)] or own
        return own or others

    def confirms(self, sender: Sender, row: RosterRow) -> bool:
        """Whether a row that holds the sender's id is their row, and not another's by chance."""
        source = named(sender.lms)
        if source.private_ids:
            return source.name_agrees(sender, row, self.roster)
        is_own_gradebook = sender.lms and source is self.roster.lms
        if not sender.name or not sender.id.isdigit() or is_own_gradebook:
            return True
        if self._has_private_ids() and not self._has_public_id(row, sender.id):
            return row.name != row.id and row in self.with_name(sender)
        # Two lists may number people differently. Names that share no word give that away.
        unnamed = sender.name == sender.id or row.name == row.id
        return unnamed or row in self.with_name(sender) or bool(_words(sender) & _words(row))

    def _has_private_ids(self) -> bool:
        return self.roster.lms.private_ids and self.roster.lms.ids_in_gradebook

    @staticmethod
    def _has_public_id(row: RosterRow, id: str) -> bool:
        return _loosely(id) in map(_loosely, row.other_ids)


def _match_source(index: _Index, source: LMS, senders: list[Sender]) -> dict[Sender, Match]:
    """Match the senders of one LMS, no two of whom are one person."""
    is_own_gradebook = source is index.roster.lms
    identified = {
        sender: [row for row in index.with_id(sender) if index.confirms(sender, row)]
        for sender in senders
    }
    found = sum(map(bool, identified.values()))
    if source.private_ids and not is_own_gradebook and (found < 2 or 2 * found <= len(senders)):
        # This roster does not list by that LMS's numbers, so the few that agree do so by chance.
        identified, found = {sender: [] for sender in senders}, 0
    # Where ids do match, one that matches nothing is someone else, whatever their name.
    ids_work = bool(source.name) and source.ids_in_gradebook and (is_own_gradebook or found > 0)
    claims = Counter(
        row for sender, rows in identified.items() for row in rows or index.with_name(sender)
    )

    matches = {}
    for sender, with_that_id in identified.items():
        rows = with_that_id or index.with_name(sender)
        holders = [row for row in index.with_id(sender) if not index.confirms(sender, row)]
        if len(with_that_id) == 1:
            matches[sender] = Match((rows[0],), by_id=True)
        elif len(rows) == 1 and claims[rows[0]] == 1 and not ids_work:
            matches[sender] = Match((rows[0],))
        elif holders and not with_that_id and (is_own_gradebook or not rows):
            matches[sender] = Match(tuple(rows or holders), _dispute(sender, holders[0]))
        else:
            matches[sender] = Match(tuple(rows), _question(sender, rows))
    return matches


def _loosely(id: str) -> str:
    """A spreadsheet drops the zeros that a student number begins with."""
    return id.casefold().lstrip("0")


def _words(named: Sender | RosterRow) -> set[str]:
    return set(map(squash, re.split(r"[\s,-]+", named.name))) - {""}


def _question(sender: Sender, rows: list[RosterRow]) -> str:
    who = person(sender.id, sender.name)
    if not rows:
        return f"{who} is not on the roster. If they are, under another id: {_command(sender)}"
    choices = " or ".join(f"{row.id} ({row.email or row.name})" for row in rows)
    return f"Is {who} {choices}? A name cannot tell. Answer with: {_command(sender)}"


def _dispute(sender: Sender, row: RosterRow) -> str:
    return (
        f"{person(sender.id, sender.name)} has the number of {row.name} but not the name, so it "
        f"may be a group's number or another list's. Say whose work it is: {_command(sender)}"
    )


def _command(sender: Sender) -> str:
    return f"grader match {shlex.quote(sender.id)} ROSTER_ID"
