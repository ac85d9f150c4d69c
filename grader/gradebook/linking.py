"""Decide which identities are one person. Intake, the site and export all read the outcome.

Staff's word comes first. Then a download's id is looked up on its notebook's worksheet, if there
is one, and otherwise on the roster. What cannot be told stays apart, with a question for staff.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from grader import lms
from grader.gradebook import identities, rosters
from grader.gradebook.database import Database
from grader.gradebook.identities import FILE, FOLDER, ROSTER, WORKSHEET, Identity
from grader.intake.matching import Match, match
from grader.lms.records import Roster, Sender


def relink(book: Database) -> None:
    """Work out everyone's person and label afresh. Call it when a roster or a download came."""
    with book.transaction():
        linker = _Linker(book)
        linker.link_everyone()
        labels = _labels(linker.known.values(), linker.person_of)
        for each in linker.known.values():
            new = linker.person_of(each.id), labels[each.id], linker.questions.get(each.id, "")
            if new != (each.person, each.label, each.question):
                update = "UPDATE identities SET person = ?, label = ?, question = ? WHERE id = ?"
                book.execute(update, *new, each.id)


def unplaced(book: Database) -> list[Identity]:
    """The identities that have attempts, and that staff must match to a student by hand."""
    query = f"""{identities.SELECT}
                WHERE question != '' AND id IN (SELECT identity FROM attempts) ORDER BY label"""
    return [Identity(**row) for row in book.rows(query)]


class _Linker:
    """One pass over all identities. `links` leads from each towards its person."""

    def __init__(self, book: Database) -> None:
        self.book = book
        self.roster, self.worksheets = rosters.of_term(book), rosters.worksheets(book)
        self.known = identities.everyone(book)
        self.links: dict[int, int] = {}
        self.questions: dict[int, str] = {}
        self.rows = {
            (each.source, each.notebook, each.given_id): each.id
            for each in self.known.values()
            if each.source in (ROSTER, WORKSHEET) and not each.scope
        }

    def person_of(self, identity: int) -> int:
        while identity in self.links:
            identity = self.links[identity]
        return identity

    def link_everyone(self) -> None:
        for each in list(self.known.values()):
            if each.told:
                self._link(each, self._row_named(each.told, each.notebook))
            elif each.source in (ROSTER, WORKSHEET) and not each.listed and each.told is None:
                self._link(each, each.person)  # as was decided before they left the list
        for notebook, worksheet in self.worksheets.items():
            self._link_worksheet(notebook, worksheet)
        for group in self._groups():
            self._link_senders(group)
        self._join_namesake_files()

    def _link(self, identity: Identity, to: int) -> None:
        if self.person_of(to) != identity.id:  # or it would lead round in a circle
            self.links[identity.id] = to

    def _row_named(self, id: str, notebook: str) -> int:
        """The row that staff mean by an id. If no list has it, it is some other gradebook's."""
        wanted = Sender(id, "")
        for source, name, rows in (
            (ROSTER, "", self.roster),
            (WORKSHEET, notebook, self.worksheets.get(notebook)),
        ):
            if rows and (row := match(rows, [wanted])[wanted].student):
                return self.rows[source, name, row.id]
        number = identities.ensure(self.book, ROSTER, id, "")
        if number not in self.known:
            self.known[number] = identities.everyone(self.book)[number]
        return number

    def _link_worksheet(self, notebook: str, worksheet: Roster) -> None:
        """Its numbers mean nothing on the roster, so its rows go by email address, then name."""
        if self.roster is None:
            return
        senders = {row.id: Sender(row.email or row.name, row.name) for row in worksheet.students}
        matches = match(self.roster, senders.values())
        claimed = [matches[sender].student for sender in senders.values()]
        once = _appearing_once(row.id for row in claimed if row)
        for id, row in zip(senders, claimed):
            identity = self.known[self.rows[WORKSHEET, notebook, id]]
            before = self.known[identity.person]
            if identity.told is not None:
                continue
            if _has_left(before) and not matches[senders[id]].by_id:
                self._link(identity, before.id)  # their work stays together, whatever its source
            elif row and row.id in once:
                self._link(identity, self.rows[ROSTER, "", row.id])

    def _groups(self) -> list[list[Identity]]:
        """The senders who are matched together, because no two of them are one person."""
        query = "SELECT identity, coalesce(meant_for, notebook, '') AS notebook FROM attempts"
        notebook_of = {row["identity"]: row["notebook"] for row in self.book.rows(query)}
        groups: defaultdict[tuple[str, str], list[Identity]] = defaultdict(list)
        for each in self.known.values():
            if each.source in (FILE, FOLDER):
                groups["", notebook_of.get(each.id, "")].append(each)
            elif each.source not in (ROSTER, WORKSHEET):
                groups[each.source, each.notebook].append(each)
        return list(groups.values())

    def _link_senders(self, group: list[Identity]) -> None:
        notebook = group[0].notebook
        source = WORKSHEET if notebook in self.worksheets else ROSTER
        rows = self.worksheets.get(notebook, self.roster)
        if rows is None:
            return
        matches = match(rows, {each.sender for each in group})
        for each in group:
            found = matches[each.sender]
            key = source, notebook if source == WORKSHEET else ""
            row = self.known[self.rows[*key, found.student.id]] if found.student else None
            if each.told is None and not found.by_id and (former := self._former_row(each)):
                self._link(each, former.id)
            elif each.told is None:
                self._link_sender(each, found, row)
            elif each.told and row and source == WORKSHEET and row.id not in self.links:
                self._link(row, each.id)  # the word of staff holds for their own row too

    def _former_row(self, sender: Identity) -> Identity | None:
        """Their row on an earlier worksheet for the same notebook, such as another section's."""
        row = self.known.get(self.rows.get((WORKSHEET, sender.notebook, sender.given_id), 0))
        return row if row and not row.listed and row.person == sender.person else None

    def _link_sender(self, sender: Identity, found: Match, row: Identity | None) -> None:
        before = self.known[sender.person]
        # Work stays with someone who has left, even if a namesake or their id has come since.
        if _has_left(before) and (before.scope or not found.by_id):
            self._link(sender, before.id)
        elif row:
            self._link(sender, row.id)
        elif before.source == ROSTER and before.listed and not _is_namesake(sender, before, found):
            self._link(sender, before.id)  # the roster has changed their name since
        else:
            self.questions[sender.id] = found.question

    def _join_namesake_files(self) -> None:
        """A file or folder that no roster places is the work of whoever else has that id."""
        holders: dict[str, int] = {}
        for each in sorted(self.known.values(), key=lambda each: each.source in (FILE, FOLDER)):
            named_by_teacher = each.source in (FILE, FOLDER)
            if each.told is not None or lms.named(each.sender.lms).per_assignment:
                continue
            if (
                not named_by_teacher
                and each.source != WORKSHEET
                and (each.sender.lms or not each.scope)
            ):
                holders.setdefault(each.given_id, each.id)
            elif named_by_teacher and each.id not in self.links:
                self._link(each, holder := holders.setdefault(each.given_id, each.id))
                if holder in self.links:
                    self.questions.pop(each.id, None)


def _has_left(person: Identity) -> bool:
    """Whether this person was once on the roster and is no longer."""
    return person.source == ROSTER and not person.listed and person.name != person.given_id


def _is_namesake(sender: Identity, row: Identity, found: Match) -> bool:
    """Whether only a name tied the sender to the row, and that name now fits someone else too."""
    return sender.given_id != row.given_id and any(c.id == row.given_id for c in found.candidates)


def _appearing_once(ids: Iterable[str]) -> set[str]:
    return {id for id, times in Counter(ids).items() if times == 1}


def _labels(known: Iterable[Identity], person_of: Callable[[int], int]) -> dict[int, str]:
    """An id to show for each identity, such that no two people share one within a notebook.

    The roster keeps its ids. Whoever loses theirs is shown by their person's id or, if they are
    nobody else, with their source in front.
    """
    owners: dict[tuple[str, str], int] = {}
    labels: dict[int, str] = {}

    def precedence(each: Identity) -> tuple[bool, ...]:
        return person_of(each.id) != each.id, not each.listed or each.source != ROSTER

    for each in sorted(known, key=precedence):
        person = person_of(each.id)
        fallback = labels.get(person, f"{each.source}-{each.given_id}")
        for label in (each.given_id, fallback, f"{fallback}-{each.id}"):
            rivals = {owners.get((notebook, label)) for notebook in ("", each.notebook or "*")}
            if rivals <= {None, person}:
                owners[each.notebook, label] = person
                owners["*", label] = person  # so that no id for the whole term takes it
                labels[each.id] = label
                break
    return labels
