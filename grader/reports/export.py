"""Fill in the gradebook that a teacher downloaded, and pack the feedback to go back with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from grader.errors import Refusal
from grader.gradebook import Gradebook, Standing, standings
from grader.gradebook.records import Attempt
from grader.intake.matching import Sender, match
from grader.intake.roster import Roster, Student, read_roster
from grader.reports import feedback, pages
from grader.reports.columns import Column, choose_column, filled
from grader.text import count, line

# What follows the LMS's own prefix in a returned file's name. The others have no bulk return.
RETURN_NAMES = {
    "canvas": "feedback.html",
    "moodle": "file_feedback.html",
    "brightspace": " - feedback.html",
}
LISTED = 20


@dataclass(frozen=True)
class Grade:
    sender: Sender
    score: float | None  # None is unknown, and is never written
    max_score: float
    reason: str  # why it is unknown


@dataclass(frozen=True)
class Exported:
    column: Column
    written: int
    left_out: list[str]  # who got no grade, and why
    feedback: Path


def export(
    book: Gradebook, notebook: str, into: Path, to: Path, column_name: str | None, auto_only: bool
) -> Exported:
    assignment = book.course.assignment(notebook)
    if to.exists() and to.samefile(into):
        raise Refusal(f"--to would overwrite {into}, your copy of the old grades. Name a new file.")
    if not to.parent.is_dir():
        raise Refusal(f"There is no folder {to.parent} to write {to.name} in.")
    roster = read_roster(into, book.directory)
    others = book.course.assignments.keys() - {assignment.name}
    column = choose_column(roster, assignment.name, assignment.title, column_name, others)
    archive = to.with_name(f"{to.stem}-feedback.zip")
    # One snapshot, so that the grades and the feedback agree while staff go on marking.
    with book.transaction(write=False), TemporaryDirectory(dir=to.parent) as drafts:
        known = book.notebooks().get(assignment.name)
        if known and known.version != assignment.version:
            raise Refusal(f"The checks of {known.name} have changed. Run `grader grade` first.")
        grades = _grades(standings(book, assignment.name), auto_only)
        if not grades:
            raise Refusal(f"Nobody has handed in {assignment.name}.")
        scores, left_out = _place(grades, roster, column, auto_only)
        Path(drafts, "grades").write_bytes(filled(roster, column, scores))
        _pack_feedback(book, assignment.name, Path(drafts, "feedback"))
        Path(drafts, "feedback").replace(archive)
        Path(drafts, "grades").replace(to)
    return Exported(column, len(scores), left_out, archive)


def listing(lines: list[str]) -> str:
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return "".join(f"\n  {line(text)}" for text in lines[:LISTED] + more)


def _grades(everyone: Iterable[Standing], auto_only: bool) -> list[Grade]:
    grades, pending, unsettled = [], 0, []
    for standing in everyone:
        student, attempt = standing.student, _handed_in(standing)
        pending += any(each.status == "pending" for each in standing.attempts)
        waiting = [f"{name} is unmarked" for name in standing.unmarked]
        waiting += [f"flagged {flag.kind}" for flag in standing.open_flags]
        if waiting and not auto_only:
            unsettled.append(f"{student.id}: {', '.join(waiting)}")
        if attempt or standing.total is not None:
            sender = Sender(student.id, student.name or student.id, attempt.lms if attempt else "")
            score = standing.auto_total if auto_only else standing.total
            most = standing.max_auto if auto_only else standing.max_total
            reason = standing.reason
            # A Moodle worksheet does not name its assignment, so it could be the wrong one.
            for flag in standing.open_flags:
                if flag.kind == "other_notebook" and sender.lms == "moodle":
                    score, reason = None, flag.detail
            grades.append(Grade(sender, score, most, reason))
    if pending:
        raise Refusal(f"Work by {count(pending, 'student')} is not graded yet. Run `grader grade`.")
    if unsettled:
        raise Refusal(
            f"The grades of {count(len(unsettled), 'student')} are not final:{listing(unsettled)}\n"
            "Mark and decide these in `grader serve`, or leave them aside with --auto-only."
        )
    return grades


def _place(
    grades: list[Grade], roster: Roster, column: Column, auto_only: bool
) -> tuple[dict[int, float], list[str]]:
    """The scaled scores by row, and a line for each student who gets none."""
    matches = match(roster, (grade.sender for grade in grades))
    # Another assignment's Moodle worksheet has all the same names, and none of the numbers.
    by_name = roster.lms != "moodle" or any(grade.sender.lms != "moodle" for grade in grades)
    if not any(found.student or (by_name and found.candidates) for found in matches.values()):
        raise Refusal(
            "Nobody who handed in is in that gradebook. Is it this course's and, "
            f"for Moodle, this assignment's?{listing([next(iter(matches.values())).question])}"
        )
    placed: dict[Student, Grade] = {}
    left_out: list[str] = []
    questions: list[str] = []
    for grade in grades:
        found = matches[grade.sender.id]
        if grade.score is None:
            left_out.append(f"{_who(grade.sender)}: {grade.reason}")
        elif not found.student:
            (questions if found.candidates else left_out).append(
                found.question or f"{_who(grade.sender)}: you said that they have no row."
            )
        elif roster.table.cell(found.student.row, column.index).upper() == "EX":
            left_out.append(f"{_who(grade.sender)}: excused in the gradebook.")
        elif (other := placed.setdefault(found.student, grade)) is not grade:
            raise Refusal(
                f"{other.sender.id} and {grade.sender.id} both have a grade for "
                f"{_who(found.student)}. Set one aside with: grader match ID --nobody"
            )
    if questions and not auto_only:
        raise Refusal(f"Say whose work this is, then export again:{listing(questions)}")
    present = {student for found in matches.values() for student in found.candidates}
    absent = [f"{_who(s)}: nothing was handed in." for s in roster.students if s not in present]
    scores = {s.row: (g.score or 0) * column.scale(g.max_score) for s, g in placed.items()}
    return scores, questions + left_out + absent


def _handed_in(standing: Standing) -> Attempt | None:
    """The attempt that counts or, if all were for another notebook, the last."""
    return standing.attempt or next(reversed(standing.attempts), None)


def _who(person: Sender | Student) -> str:
    return person.id if person.name == person.id else f"{person.name} ({person.id})"


def _pack_feedback(book: Gradebook, notebook: str, path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for standing in standings(book, notebook):
            if attempt := _handed_in(standing):
                name = PurePosixPath(pages.feedback_path(standing)).name
                if attempt.lms in RETURN_NAMES:
                    name = attempt.prefix + RETURN_NAMES[attempt.lms]
                archive.writestr(name, feedback.page(book, standing).encode("utf-8", "replace"))
