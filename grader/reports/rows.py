"""Find each person's row in the file that an export fills in.

That file need not be the roster that the gradebook holds, so a person is looked for under each id
that the gradebook knows to be theirs.
"""

from collections import defaultdict
from collections.abc import Iterable

from grader.errors import Refusal
from grader.gradebook import Grade, Gradebook, identities
from grader.gradebook.enrolment import names_agree
from grader.gradebook.identities import ROSTER, WORKSHEET, Identity
from grader.intake.matching import Match, match
from grader.lms.records import Roster, Sender


def find_rows(
    book: Gradebook, grades: list[Grade], notebook: str, into: Roster
) -> dict[int, Match]:
    """Look each graded person up in the file. Returns a Match for each, by person number."""
    known = identities.everyone(book)
    relevant = [each for each in known.values() if each.notebook in ("", notebook)]
    listed = [known[grade.student.person] for grade in grades]
    by_sender = _match_senders([*relevant, *listed], into)
    by_person = _match_people([p for p in listed if p.source in (ROSTER, WORKSHEET)], into)

    # The ids that the file's own LMS gave are the surest, unless staff have said otherwise.
    own_ids = {
        each.person: by_sender[each.id]
        for each in relevant
        if _is_numbered_by(each, into) and each.told is None and each.id in by_sender
    }
    rows = {}
    for grade in grades:
        person = known[grade.student.person]
        _refuse_two_senders(grade, known)
        own, other = own_ids.get(person.id), by_person.get(person.id) or by_sender[person.id]
        if person.told == "":
            rows[person.id] = Match()
        elif own and (own.student or into.lms.per_assignment):
            rows[person.id] = own
        else:
            rows[person.id] = other
    return rows


def _is_numbered_by(identity: Identity, into: Roster) -> bool:
    if identity.source == WORKSHEET:
        return into.lms.per_assignment
    return identity.source == into.lms.name and into.lms.ids_in_gradebook


def _match_senders(known: Iterable[Identity], into: Roster) -> dict[int, Match]:
    """Each source's ids are matched together, since a namesake may be anywhere among them."""
    groups: defaultdict[str, dict[int, Sender]] = defaultdict(dict)
    for each in known:
        if each.source == WORKSHEET and each.listed and into.lms.per_assignment:
            groups[WORKSHEET][each.id] = Sender(each.given_id, each.name, into.lms.name)
        elif each.source not in (ROSTER, WORKSHEET):
            groups[each.sender.lms][each.id] = each.sender
    found: dict[int, Match] = {}
    for senders in groups.values():
        matches = match(into, set(senders.values()))
        found |= {id: matches[sender] for id, sender in senders.items()}
    return found


def _match_people(people: list[Identity], into: Roster) -> dict[int, Match]:
    """By id or email address. By name only if the file has other ids for the whole class."""
    found: dict[int, Match] = {}
    clashes = {}  # the row that has their id under another name
    for field in ("given_id", "email"):
        wanted = {
            each.id: Sender(getattr(each, field), "")
            for each in people
            if each.id not in found and getattr(each, field)
            if field == "email" or _id_can_be_in(each, into)
        }
        matches = match(into, set(wanted.values()))
        for each in people:
            if each.id in wanted and (row := matches[wanted[each.id]].student):
                unnamed = each.name == each.given_id or row.name == row.id
                if unnamed or names_agree(each.name, row.name):
                    found[each.id] = Match((row,))
                else:
                    clashes[each.id] = row

    rest = {each.id: each for each in people if each.id not in found}
    senders = {id: Sender(f"{each.name} ({each.label})", each.name) for id, each in rest.items()}
    ids_work = bool(found) and len(found) >= len(clashes)
    by_name = {} if ids_work else match(into, senders.values())
    for id, each in rest.items():
        named = by_name.get(senders[id], Match())
        if named.student:
            found[id] = named
        elif named.candidates or id in clashes:
            rows = named.candidates or (clashes[id],)
            choices = " or ".join(f"{row.name} ({row.id})" for row in rows)
            question = (
                f"Is {senders[id].id} {choices}? Neither an id nor a name tells. Put the same id "
                "or email address in both lists, and give the roster to `grader grade --roster`."
            )
            found[id] = Match(rows, question)
        else:
            who = each.label if each.name == each.given_id else senders[id].id
            found[id] = Match((), f"{who} has no row in that gradebook.")
    return found


def _id_can_be_in(person: Identity, into: Roster) -> bool:
    """A worksheet's numbers are its own, so only one that staff typed for it can match there."""
    if person.source == WORKSHEET or person.scope:
        return False
    return not into.lms.per_assignment or (not person.listed and person.name == person.given_id)


def _refuse_two_senders(grade: Grade, known: dict[int, Identity]) -> None:
    """Two ids of one LMS are two people, so staff cannot have meant both to be this one."""
    senders: dict[str, Identity] = {}
    own = [attempt for attempt in grade.attempts if attempt.person == grade.student.person]
    for attempt in own:
        each = known[attempt.identity]
        if each.sender.lms and each.notebook in ("", grade.notebook and grade.notebook.name):
            other = senders.setdefault(each.source, each)
            if other.given_id != each.given_id and (other.told or each.told):
                raise Refusal(
                    f"{other.label} and {each.label} both have a grade for {grade.student}. "
                    "Set one aside with: grader match ID --nobody"
                )
