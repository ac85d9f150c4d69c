"""Take downloads into the gradebook.

A download's files are stored as they are read. They become attempts in one transaction at the end,
when it is known what the download is for, so that a class is never half there.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.errors import Refusal
from grader.gradebook import (
    downloads,
    enrolment,
    findings,
    identities,
    linking,
    notebooks,
    placement,
    worksheets,
)
from grader.gradebook.book import Gradebook
from grader.gradebook.findings import Finding
from grader.intake.collect import HandIn
from grader.intake.matching import match
from grader.intake.roster import parse_roster
from grader.lms.records import Roster, Sender


class Arrival(Struct, frozen=True):
    """A hand-in whose files are stored, and so no longer held in memory."""

    hand_in: HandIn
    finding: Finding
    sha256: str
    work: str
    size: int
    draft: bool = False


def store_all(
    book: Gradebook,
    hand_ins: Iterable[HandIn],
    *,
    where: str,
    meant_for: Collection[str] = (),
    roster: bytes | None = None,
    on_new_work: Callable[[], object] = lambda: None,
) -> set[str]:
    """Store the hand-ins of one command as attempts, and return the notebooks that they are for.

    where: the paths, to name them if reading is interrupted.
    meant_for: the notebooks that the teacher says it is for.
    roster: the class list that came with it.
    on_new_work: called for each file that will need grading.
    """
    class_list = parse_roster(roster, "the roster") if roster else None
    worksheet = class_list if class_list and class_list.lms.per_assignment else None
    by_download: defaultdict[str, list[Arrival]] = defaultdict(list)
    for arrival in _read(book, hand_ins, where, on_new_work):
        by_download[arrival.hand_in.download].append(arrival)
    files = {each.sha256 for some in by_download.values() for each in some}

    try:
        with book.transaction():
            placed: set[str] = set()
            worksheets_notebooks = meant_for
            for arrivals in by_download.values():
                asked = set(meant_for) or _asked_for(book, arrivals)
                if worksheet and (timed := _with_worksheet(arrivals, worksheet)):
                    arrivals, worksheets_notebooks = timed, asked
                placed |= _store_download(book, arrivals, asked, told=bool(meant_for))
            if roster:
                enrolment.enrol(book, roster, worksheets_notebooks)
            elif files:
                linking.relink(book)
            downloads.finish(book, where, files)
    except Refusal:
        downloads.finish(book, where, set())  # the message says that none of it counts
        raise
    return placed


def _read(
    book: Gradebook, hand_ins: Iterable[HandIn], where: str, on_new_work: Callable[[], object]
) -> Iterator[Arrival]:
    for position, hand_in in enumerate(hand_ins):
        if hand_in.problem:
            finding = Finding("unreadable", hand_in.problem)
        else:
            finding = findings.examine(book, hand_in.data)
        with book.transaction():
            sha256, work = findings.store_work(book, hand_in.data, hand_in.beside)
            if position == 0:
                downloads.begin(book, where, sha256)
        if finding.notebook and not book.value("SELECT 1 FROM attempts WHERE work = ?", work):
            on_new_work()
        yield Arrival(
            replace(hand_in, data=b"", beside={}), finding, sha256, work, len(hand_in.data)
        )


def _with_worksheet(arrivals: list[Arrival], worksheet: Roster) -> list[Arrival]:
    """The arrivals with the times that the worksheet gives, or nothing if it is not about them."""
    senders = {each.hand_in.sender for each in arrivals}
    matches = match(worksheet, [each for each in senders if each.lms == worksheet.lms.name])
    timed = []
    for each in arrivals:
        if (found := matches.get(each.hand_in.sender)) and (row := found.student):
            hand_in = replace(each.hand_in, time=row.time, late=row.late)
            each = replace(each, hand_in=hand_in, draft=row.draft)
        timed.append(each)
    return timed if matches else []


def _envelopes(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    """The files that one student handed in at one time."""
    for _, together in groupby(arrivals, lambda each: (each.hand_in.sender, each.hand_in.time)):
        yield list(together)


def _asked_for(book: Gradebook, arrivals: list[Arrival]) -> set[str]:
    sent: defaultdict[Sender, set[str]] = defaultdict(set)
    for envelope in _envelopes(arrivals):
        known = [each.finding for each in envelope if each.finding.notebook]
        # A blank says what was asked for only if it came alone, and not as part of a whole kit.
        telling = [each for each in known if not each.blank] or (known if len(known) == 1 else [])
        sent[envelope[0].hand_in.sender] |= {each.notebook for each in telling if each.notebook}
    query = """SELECT DISTINCT a.meant_for
               FROM attempts a LEFT JOIN downloads d ON d.id = a.download
               WHERE a.sets AND (d.digest IS ?) = ?"""
    return set(book.column(query, _digest(arrivals), True)) or placement.asked_for(
        sent.values(),
        one_assignment=any(sender.lms for sender in sent),
        collected=set(book.column(query, _digest(arrivals), False)),
        earlier=_earlier_placing(book, arrivals),
        due=set(book.policy.deadlines),
    )


def _earlier_placing(book: Gradebook, arrivals: list[Arrival]) -> set[str]:
    """What these very files were set as, if some of them have been downloaded before."""
    query = "SELECT meant_for FROM attempts WHERE sha256 = ? AND file = ? AND sets"
    return {
        name for each in arrivals for name in book.column(query, each.sha256, each.hand_in.file)
    }


def _digest(arrivals: list[Arrival]) -> str:
    listing = sorted((each.hand_in.file, each.work) for each in arrivals)
    return hashlib.sha256(msgspec.json.encode(listing)).hexdigest()


def _store_download(
    book: Gradebook, arrivals: list[Arrival], asked: set[str], *, told: bool
) -> set[str]:
    """Make attempts of one download's files. Returns the notebooks that they are reported under."""
    book.insert_if_new("downloads", digest=_digest(arrivals))
    download = book.value("SELECT id FROM downloads WHERE digest = ?", _digest(arrivals))
    # A late file that the teacher names by itself does not say what the class was set.
    lone = len({each.hand_in.sender for each in arrivals}) == 1 and arrivals[0].hand_in.loose
    sets = told or not (lone and notebooks.that_are_set(book))
    main = min(asked) if len(asked) == 1 else None
    collected = set(book.column("SELECT DISTINCT meant_for FROM attempts WHERE sets"))

    placed = set()
    for each in _without_idle_blanks(arrivals, asked):
        hand_in, notebook = each.hand_in, each.finding.notebook
        own_file = each.sha256 if hand_in.named_by_file else None
        sent_as = notebook if notebook in asked else max(asked, default=None)
        identity = identities.of_sender(book, hand_in.sender, sent_as or "", own_file)
        if notebook is None:
            in_lms = main if told or hand_in.sender.lms else None
            meant_for = in_lms or findings.guess_notebook(book, hand_in.file, identity) or main
        else:
            meant_for = sent_as or notebook
        for name in filter(None, {notebook, meant_for}):
            notebooks.introduce(book, name)
        place = Placement(identity, download, meant_for, sets and meant_for in asked)
        _store_attempt(book, each, place, told, first=place.sets and meant_for not in collected)
        placed.add(meant_for)
    return set(filter(None, placed))


def _without_idle_blanks(arrivals: list[Arrival], asked: set[str]) -> Iterator[Arrival]:
    """Leave out the untouched notebooks of a kit that merely came along."""
    for envelope in _envelopes(arrivals):
        blanks = [each for each in envelope if each.finding.blank]
        rest = [each for each in envelope if not each.finding.blank]
        yield from rest
        if all(each.finding.status == "unrecognised" for each in rest):
            yield from [each for each in blanks if each.finding.notebook in asked] or blanks


class Placement(Struct, frozen=True):
    """Where an attempt is filed: under which identity, download and notebook.

    meant_for: the notebook that it was handed in as, if that is known.
    sets: whether it shows that the class was asked for that notebook.
    """

    identity: int
    download: int
    meant_for: str | None
    sets: bool


def _store_attempt(
    book: Gradebook, arrival: Arrival, place: Placement, told: bool, *, first: bool
) -> None:
    """Add an attempt or, if it has come before, bring what is known of it up to date.

    told: the teacher named the download's notebook.
    first: this is the first download for the notebook that the attempt is now placed under.
    """
    hand_in, notebook = arrival.hand_in, arrival.finding.notebook
    time = hand_in.time and hand_in.time.isoformat()
    if time and worksheets.is_stale(book, place.identity, time, arrival.work, place.download):
        time = None
    placing = {
        "identity": place.identity,
        "meant_for": place.meant_for,
        "sets": place.sets,
        "stray": notebook not in (None, place.meant_for),
    }
    query = """
        SELECT a.id, a.download, a.meant_for, a.work FROM attempts a
        JOIN identities i ON i.id = a.identity JOIN identities new ON new.id = ?1
        WHERE a.sha256 = ?2 AND a.file = ?3 AND (a.time IS NULL OR ?4 IS NULL OR a.time = ?4)
        AND (i.id = new.id OR (a.download = ?5 AND i.given_id = new.given_id))
        AND (a.work = ?6 OR a.download IS NULL)
    """
    known = (place.identity, arrival.sha256, hand_in.file, time, place.download, arrival.work)
    for row in book.rows(query, *known):
        changes: dict[str, object] = {}
        if time:
            changes |= {"time": time, "marked_late": hand_in.late, "draft": arrival.draft}
        # The first placing stands, unless the teacher now says what this very download is for.
        corrected = told and (row["download"] == place.download or notebook == place.meant_for)
        # Work that came before it was asked for was stray only until now.
        was_early = first and notebook == place.meant_for
        if corrected or was_early or row["meant_for"] is None:
            changes |= placing
        elif place.sets and row["meant_for"] == place.meant_for:
            changes["sets"] = True
        for column, value in changes.items():
            book.execute(f"UPDATE attempts SET {column} = ? WHERE id = ?", value, row["id"])
        return
    book.insert(
        "attempts",
        download=place.download,
        file=hand_in.file,
        sha256=arrival.sha256,
        work=arrival.work,
        size=arrival.size,
        time=time,
        marked_late=hand_in.late,
        draft=arrival.draft,
        **placing,
        **asdict(arrival.finding),
    )
