"""Takes hand-ins into the gradebook: what each file is, and what it was meant to be."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from grader.gradebook import attempts
from grader.gradebook.book import Gradebook
from grader.intake.collect import HandIn
from grader.intake.notebook import Unreadable, read_cells

STRAY_SHARE = 0.2  # fewer students than this did not hand a second notebook in on request
UNRECOGNISED = "The file is a notebook, but has the exercises of none in this course."


class Finding(NamedTuple):
    status: str
    reason: str = ""
    notebook: str | None = None
    blank: bool = False


class Stored(NamedTuple):
    id: int
    student: str
    notebook: str | None


def store(book: Gradebook, hand_in: HandIn) -> int:
    """Keep one file. It is on disk when this returns its attempt's id."""
    sha256, finding = _examine(book, hand_in)
    return _keep(book, hand_in, sha256, finding).id


def store_all(book: Gradebook, hand_ins: Iterable[HandIn], told: str | None = None) -> set[str]:
    """Keep a download, and return the notebooks that it is for.

    Unless `told`, it is for the notebook that two thirds of it are.
    """
    stored: list[Stored] = []
    only_blanks = []
    for _, together in groupby(hand_ins, key=lambda hand_in: (hand_in.student, hand_in.time)):
        blanks, worked = [], False
        for hand_in in together:
            sha256, finding = _examine(book, hand_in)
            if finding.blank:
                blanks.append((hand_in, sha256, finding))
            else:
                stored.append(_keep(book, hand_in, sha256, finding))
                worked |= finding.status != "unrecognised"
        if blanks and not worked:
            only_blanks.append(blanks)

    lone_blanks = [blanks[0][2].notebook for blanks in only_blanks if len(blanks) == 1]
    notebook = told or _prevailing([each.notebook for each in stored] + lone_blanks)
    for blanks in only_blanks:  # of a whole untouched kit, only the notebook that was asked for
        for blank in [blank for blank in blanks if blank[2].notebook == notebook] or blanks:
            stored.append(_keep(book, *blank))
    return _place(book, stored, notebook, bool(told))


def look_again(book: Gradebook) -> None:
    """The course may have gained the notebook that an unrecognised file is."""
    for (sha256,) in book.rows(
        "SELECT DISTINCT sha256 FROM attempts WHERE status = 'unrecognised'"
    ):
        finding = _read(book, attempts.content(book, sha256))
        if finding.notebook:
            with book.transaction():
                attempts.introduce(book, book.course.assignments[finding.notebook])
                update = "UPDATE attempts SET (status, reason, notebook, blank) = (?, ?, ?, ?)"
                book.sql.execute(f"{update} WHERE sha256 = ?", (*finding, sha256))


def _examine(book: Gradebook, hand_in: HandIn) -> tuple[str, Finding]:
    sha256 = hashlib.sha256(hand_in.data).hexdigest()
    if hand_in.problem:
        return sha256, Finding("unreadable", hand_in.problem)
    query = "SELECT status, reason, notebook, blank FROM attempts WHERE sha256 = ? AND size LIMIT 1"
    seen = book.rows(query, sha256)
    return sha256, Finding(*seen[0]) if seen else _read(book, hand_in.data)


def _read(book: Gradebook, data: bytes) -> Finding:
    try:
        cells = read_cells(data)
    except Unreadable as error:
        return Finding("unreadable", str(error))
    if assignment := book.course.recognise(cells):
        return Finding("pending", "", assignment.name, assignment.is_blank(cells))
    return Finding("unrecognised", UNRECOGNISED)


def _keep(book: Gradebook, hand_in: HandIn, sha256: str, finding: Finding) -> Stored:
    key = {
        "student": hand_in.student,
        "sha256": sha256,
        "file": hand_in.file,
        "time": hand_in.time and hand_in.time.isoformat(),
    }
    query = "SELECT id FROM attempts WHERE student = ? AND sha256 = ? AND file = ? AND time IS ?"
    with book.transaction():
        if not book.value(query, *key.values()):
            if finding.notebook:
                attempts.introduce(book, book.course.assignment(finding.notebook))
            student = hand_in.student, hand_in.name
            book.sql.execute("INSERT OR IGNORE INTO students (id, name) VALUES (?, ?)", student)
            book.sql.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (sha256, hand_in.data))
            sent = {"marked_late": hand_in.late, "lms": hand_in.lms}
            book.put("attempts", **key, **sent, **finding._asdict(), size=len(hand_in.data))
        return Stored(book.value(query, *key.values()), hand_in.student, finding.notebook)


def _prevailing(notebooks: list[str | None]) -> str | None:
    votes = Counter(filter(None, notebooks))
    return next((name for name, n in votes.items() if 3 * n >= 2 * votes.total()), None)


def _place(book: Gradebook, stored: list[Stored], asked: str | None, told: bool) -> set[str]:
    """Note what each file was handed in as. The first answer stands, unless staff know better."""
    obliged = {each.student for each in stored if each.notebook == asked}
    senders = Counter(notebook for _, notebook in {each[1:] for each in stored})
    update = "UPDATE attempts SET meant_for = ? WHERE id = ? AND (meant_for IS NULL OR ?)"
    placed = set()
    with book.transaction():
        for id, student, notebook in stored:
            if notebook is None:
                meant_for = _guess(book, id, asked)
            elif (
                student in obliged and not told and senders[notebook] >= STRAY_SHARE * len(obliged)
            ):
                meant_for = notebook  # the download holds two assignments
            else:
                meant_for = asked or notebook
            if meant_for:
                attempts.introduce(book, book.course.assignment(meant_for))
                book.sql.execute(update, (meant_for, id, told and notebook == asked))
                placed.add(meant_for)
    return placed


def _guess(book: Gradebook, attempt: int, asked: str | None) -> str | None:
    """For a file whose content tells nothing. This decides where it is reported, not a score."""
    ((student, file),) = book.rows("SELECT student, file FROM attempts WHERE id = ?", attempt)
    named = next((name for name in book.course.assignments if name in file), None)
    query = "SELECT notebook FROM attempts WHERE student = ? AND file = ? AND notebook NOT NULL"
    return named or asked or book.value(f"{query} ORDER BY id DESC", student, file)
