"""Fill in the gradebook that a teacher downloaded, and pack the feedback to go back with it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct

from grader import lms, regrading
from grader.errors import Refusal
from grader.files import move_into_place
from grader.gradebook import Attempt, Grade, Gradebook, class_grades, downloads, notebooks
from grader.gradebook.identities import lms_name
from grader.gradebook.records import TOTAL
from grader.intake.matching import Match
from grader.lms.records import Column, Roster, RosterRow
from grader.reports import feedback, pages
from grader.reports.columns import choose_column, filled
from grader.reports.rows import find_rows
from grader.text import count, line, person

LISTED = 20


Remedy = Literal["read", "grade", "settle", "match"]
COMMANDS: dict[Remedy, str] = {
    "read": downloads.REMEDY,
    "grade": "Run `grader grade` first.",
    "settle": "Mark and decide these in `grader serve`, or leave them aside with --auto-only.",
    "match": "",  # each question ends with its own command
}


class Blocked(Refusal):
    """The grades cannot be exported yet. The site offers the remedy in its own way.

    problem: what is in the way, without any command.
    unplaced: for the remedy "match", each grade with the rows that it may belong in.
    """

    def __init__(
        self, problem: str, remedy: Remedy, unplaced: Sequence[tuple[Grade, Match]] = ()
    ) -> None:
        questions = listing([found.question for _, found in unplaced])
        super().__init__(f"{problem}{questions}\n{COMMANDS[remedy]}".strip())
        self.problem, self.remedy, self.unplaced = problem, remedy, unplaced


class Exported(Struct, frozen=True):
    """What an export wrote.

    left_out: who got no grade, and why.
    flagged: how many grades were written in spite of an open flag.
    held_back: whose feedback is not in the zip, because their extension is still running.
    not_returned: whose feedback is in the zip, but under a name that the LMS will ignore.
    suffix, advice: the suffix that the LMS wants the grades to have, and how to upload them.
    """

    column: Column
    written: int
    left_out: list[str]
    flagged: int
    feedback: Path
    held_back: list[str]
    not_returned: list[str]
    suffix: str
    advice: str


def export(
    book: Gradebook,
    notebook: str,
    roster: Roster,
    to: Path,
    column_name: str | None,
    auto_only: bool,
) -> Exported:
    """Write `roster` as `to` with one notebook's grades, and a zip of feedback beside it."""
    name = book.notebook_name(notebook)
    if not to.parent.is_dir():
        raise Refusal(f"There is no folder {to.parent} to write {to.name} in.")
    title = notebooks.get(book, name).outline.title
    column = choose_column(
        roster, name, title, column_name, book.course.assignments.keys() - {name}
    )
    archive = to.with_name(f"{to.stem}-feedback.zip")
    # One snapshot, so that the grades and the feedback agree while staff go on marking.
    with book.transaction(write=False), TemporaryDirectory(dir=to.parent) as drafts:
        grades = _final_grades(book, name, auto_only)
        rows = find_rows(book, grades, name, roster)
        placed, left_out = _place(grades, rows, roster, column, auto_only)
        scores = {
            row.row: (_score(grade, auto_only) or 0)
            * column.scale(grade.max_auto if auto_only else grade.max_total)
            for row, grade in placed.items()
        }
        Path(drafts, "grades").write_bytes(filled(roster, column, scores))
        held_back, not_returned = _pack_feedback(
            book, grades, roster, rows, Path(drafts, "feedback")
        )
        move_into_place(Path(drafts, "grades"), to)  # first, as the likelier to be open elsewhere
        move_into_place(Path(drafts, "feedback"), archive)
    flagged = sum(bool(grade.open_flags) for grade in placed.values())
    return Exported(
        column,
        len(placed),
        left_out,
        flagged,
        archive,
        held_back,
        not_returned,
        roster.suffix,
        roster.lms.upload_advice,
    )


def listing(lines: list[str]) -> str:
    """The first few of these lines, indented to follow a sentence."""
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return "".join(f"\n  {line(text)}" for text in lines[:LISTED] + more)


def _final_grades(book: Gradebook, notebook: str, auto_only: bool) -> list[Grade]:
    """The grades of all who handed something in or were given a total. Refuses unless final."""
    if problem := downloads.problem(book):
        raise Blocked(problem, "read")
    if regrading.is_out_of_date(book, notebook):
        raise Blocked(f"The checks of {notebook} have changed.", "grade")
    grades = [g for g in class_grades(book, notebook) if g.attempts or g.total is not None]
    if not grades:
        raise Refusal(f"Nobody has handed in {notebook}.")
    if not (grades[0].max_auto if auto_only else grades[0].max_total):
        kind = "automatic points" if auto_only else "points"
        raise Refusal(f"{notebook} has no {kind} that count, so every grade would be 0.")
    if pending := sum(map(_is_pending, grades)):
        raise Blocked(f"Work by {count(pending, 'student')} is not graded yet.", "grade")
    unsettled = []
    for grade in [] if auto_only else grades:
        waiting = [f"{name} is unmarked" for name in grade.unmarked]
        waiting += [f"flagged {flag.kind}" for flag in grade.open_flags]
        if waiting:
            unsettled.append(f"{grade.student.id}: {', '.join(waiting)}")
    if unsettled:
        students = count(len(unsettled), "student")
        raise Blocked(f"The grades of {students} are not final:{listing(unsettled)}", "settle")
    return grades


def _is_pending(grade: Grade) -> bool:
    """Whether an ungraded file could still change this grade."""
    assert grade.notebook
    return TOTAL not in grade.overrides and any(
        each.status == "pending" and each.notebook == grade.notebook.name and not each.stray
        for each in grade.attempts
    )


def _score(grade: Grade, auto_only: bool) -> float | None:
    """What to write, or None if it is unknown."""
    if grade.attempt and grade.attempt.stray and _stray_flags(grade):
        return None
    return grade.auto_total if auto_only else grade.total


def _stray_flags(grade: Grade) -> list[str]:
    return [flag.detail for flag in grade.open_flags if flag.kind == "other_notebook"]


def _place(
    grades: list[Grade], rows: dict[int, Match], roster: Roster, column: Column, auto_only: bool
) -> tuple[dict[RosterRow, Grade], list[str]]:
    """Each row's grade, and a line for each student who gets none."""
    # Another assignment's Moodle worksheet has all the same names, and none of the numbers.
    ids = {grade.student.person: grade.student.id for grade in grades}
    if not any(
        not roster.lms.per_assignment or found.student or row.id == ids[person]
        for person, found in rows.items()
        for row in found.candidates
    ):
        raise Refusal(
            "Nobody who handed in is in that gradebook. Is it this course's and, "
            f"for Moodle, this assignment's?{listing([next(iter(rows.values())).question])}"
        )
    placed: dict[RosterRow, Grade] = {}
    left_out: list[str] = []
    unplaced: list[tuple[Grade, Match]] = []
    for grade in grades:
        found, who = rows[grade.student.person], grade.student
        if _score(grade, auto_only) is None:
            left_out.append(f"{who}: {grade.reason or ' '.join(_stray_flags(grade))}")
        elif found.candidates and not found.student:
            unplaced.append((grade, found))
        elif not found.student:
            left_out.append(found.question or f"{who}: you said that they have no row.")
        elif reason := roster.lms.protected(roster, found.student, column):
            left_out.append(f"{who}: {reason}")
        elif (other := placed.setdefault(found.student, grade)) is not grade:
            raise Refusal(
                f"{other.student.id} and {who.id} both have a grade for {found.student.id}. "
                f"If they are one person: grader match {who.id} {found.student.id}. "
                "If not, set one aside: grader match ID --nobody"
            )
    if unplaced and not auto_only:
        raise Blocked("Say whose work this is, then export again:", "match", unplaced)
    questions = [found.question for _, found in unplaced]
    present = {student for found in rows.values() for student in found.candidates}
    absent = [person(s.id, s.name) for s in roster.students if s not in present]
    return placed, questions + left_out + [f"{who}: nothing was handed in." for who in absent]


def _pack_feedback(
    book: Gradebook, grades: list[Grade], roster: Roster, rows: dict[int, Match], path: Path
) -> tuple[list[str], list[str]]:
    """Write the zip. Return `Exported.held_back` and `Exported.not_returned`."""
    now, held_back, not_returned = datetime.now(UTC), [], []
    any_returned = False
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for grade in grades:
            if grade.extension and grade.extension_is_running(now):
                held_back.append(f"{grade.student}, until {pages.when(grade.extension.until)}")
            elif grade.attempts:
                # What came by no LMS, or by a group, can go back by a worksheet's numbers.
                attempt, row = _return_address(grade), rows[grade.student.person].student
                system = lms.named((attempt and lms_name(attempt.source)) or roster.lms.name)
                page = feedback.page(book, grade).encode("utf-8", "replace")
                if returned := system.feedback_file(
                    attempt.file if attempt else "", roster, row, page
                ):
                    archive.writestr(*returned)
                    any_returned = True
                else:
                    archive.writestr(PurePosixPath(pages.feedback_path(grade)).name, page)
                    not_returned.append(str(grade.student))
    return held_back, not_returned if any_returned else []


def _return_address(grade: Grade) -> Attempt | None:
    """The file by whose name an LMS can hand feedback back, or else any of the student's."""
    assert grade.notebook
    own = [each for each in grade.attempts if each.person == grade.student.person]
    here = [each for each in own if each.meant_for in (None, grade.notebook.name)]
    preferred = sorted(here, key=lambda a: (bool(lms_name(a.source)), a is grade.attempt, a.id))
    return preferred[-1] if preferred else None
