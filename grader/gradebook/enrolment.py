"""Store a class list, and staff's decisions on whose work is whose."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from grader.errors import Refusal
from grader.gradebook import groups, history, identities, linking, rosters, tokens, worksheets
from grader.gradebook.book import Gradebook
from grader.gradebook.identities import FILE, ROSTER, WORKSHEET, Identity
from grader.intake.matching import match
from grader.intake.roster import parse_roster
from grader.lms.names import squash
from grader.lms.records import Roster, RosterRow, Sender


def enrol(book: Gradebook, content: bytes, notebooks: Collection[str] = ()) -> None:
    """Make this file the class list. Whoever is no longer on it keeps their work.

    notebooks: what it is for, if it is a worksheet that holds for one assignment only.
    """
    roster = parse_roster(content, "the roster")
    with book.transaction():
        sha256 = book.store_file(content)
        if roster.lms.per_assignment:
            worksheets.enrol(book, roster, sha256, notebooks)
        elif sha256 != book.setting("roster", str):
            _enrol_term(book, roster)
            book.store_setting("roster", sha256)
        linking.relink(book)


def assign_to_roster(
    book: Gradebook, identity: int, roster_ids: Sequence[str], *, author: str
) -> None:
    """Record whose an identity's work is: one roster id's, several as a group, or nobody's."""
    with book.transaction():
        update = "UPDATE identities SET told = ?, person = id WHERE id = ? AND NOT listed"
        members = []
        for roster_id in reversed(roster_ids or [""]):  # the work itself stays with the first
            book.execute(update, roster_id, identity)
            linking.relink(book)
            members.append(book.value("SELECT person FROM identities WHERE id = ?", identity))
        query = "SELECT DISTINCT coalesce(meant_for, notebook) FROM attempts WHERE identity = ?"
        for notebook in filter(None, book.column(query, identity)):
            event = f"Matched to {', '.join(roster_ids) or 'nobody'}."
            history.log(book, identity, notebook, author, event)
            if len(members) > 1:
                groups.form(book, notebook, members[::-1], author=author)


def unlisted(book: Gradebook, ids: Sequence[str]) -> list[str]:
    """Those of these ids that are on no class list, if the gradebook holds any."""
    lists = [each for each in (rosters.of_term(book), *rosters.worksheets(book).values()) if each]
    matches = [match(each, [Sender(id, "") for id in ids]) for each in lists]
    return [id for id in ids if lists and not any(m[Sender(id, "")].student for m in matches)]


def names_agree(one: str, other: str) -> bool:
    """Whether two names share a word, as one person's do after most changes of name."""
    return bool(_words(one) & _words(other)) or squash(one) == squash(other)


def _words(name: str) -> set[str]:
    """Without initials, and without accents, which one list may have and another not."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return set(re.findall(r"\w{2,}", "".join(c for c in letters if not unicodedata.combining(c))))


def _enrol_term(book: Gradebook, roster: Roster) -> None:
    old = {
        each.given_id: each
        for each in identities.everyone(book).values()
        if each.source == ROSTER and not each.scope
    }
    book.execute("UPDATE identities SET listed = 0 WHERE source = ?", ROSTER)
    same_class = _has_most_names(roster, [each for each in old.values() if each.listed])
    numbers, stayed = {}, False
    for row in roster.students:
        before = old.pop(row.id, None)
        if before and _is_someone_else(before, row):
            # The id has passed to another person, who must get neither the work nor the token.
            book.execute("UPDATE identities SET scope = 'former ' || id WHERE id = ?", before.id)
            tokens.retire(book, tokens.User("student", row.id))
        elif before:
            stayed |= bool(before.listed)
        numbers[row.id] = identities.of_row(book, ROSTER, row, "")

    # Some may be there under other ids. Names tell only if the same class has changed all its ids:
    # on another section's list, a name is a namesake's.
    for key in ("given_id", "email"):
        senders = {each.id: Sender(getattr(each, key), each.name) for each in old.values()}
        senders = {id: sender for id, sender in senders.items() if sender.id}
        matches = match(roster, senders.values())
        for id, sender in senders.items():
            found = matches[sender]
            if found.student and (found.by_id or (same_class and not stayed)):
                update = "UPDATE identities SET person = ? WHERE id = ?"
                book.execute(update, numbers[found.student.id], id)


def _has_most_names(roster: Roster, listed: list[Identity]) -> bool:
    matches = match(roster, [Sender(each.given_id, each.name) for each in listed])
    return 2 * sum(bool(found.candidates) for found in matches.values()) > len(listed)


def _is_someone_else(before: Identity, row: RosterRow) -> bool:
    both_named = before.name != before.given_id and row.name != row.id
    same_email = row.email and row.email.casefold() == before.email.casefold()
    return both_named and not same_email and not names_agree(before.name, row.name)


def identities_named(book: Gradebook, sender: str, notebook: str | None) -> list[Identity]:
    """The identities that staff mean by SENDER in `grader match SENDER`. Raises Refusal."""
    everyone = [
        each
        for each in identities.everyone(book).values()
        if not each.listed
        and each.source != WORKSHEET
        and each.notebook in ("", notebook or each.notebook)
    ]
    found = [each for each in everyone if sender in (each.given_id, each.label)]
    found = found or [each for each in everyone if each.name == sender]
    if not found:
        raise Refusal(f"Nothing was handed in under {sender!r}. Use an id from grades.csv.")
    # The teacher is answering a question, if there is one, and otherwise correcting a match.
    found = [each for each in found if each.question] or found
    found = [each for each in found if each.told is None] or found
    if found[-1].source == FILE:
        # A zip's notebooks came together, but the next file of that name may be anyone's.
        query = """SELECT identity FROM attempts
                   WHERE download IN (SELECT download FROM attempts WHERE identity = ?)"""
        together = {found[-1].id, *book.column(query, found[-1].id)}
        return [each for each in found if each.id in together]
    if len({(each.source, each.given_id, each.name) for each in found}) > 1:
        choices = ", ".join(f"{each.label} ({each.name} {each.notebook})" for each in found)
        raise Refusal(f"{sender} could be any of {choices}. Give that id, or add --notebook.")
    return found
