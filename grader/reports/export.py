"""Fill in the gradebook that a teacher downloaded, and pack the feedback to go back with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from grader.errors import Refusal
from grader.gradebook import Grade, Gradebook, class_grades
from grader.gradebook.records import Attempt
from grader.intake.matching import Match, Sender, match
from grader.intake.roster import Roster, Student, read_roster
from grader.lms import named, sender_of
from grader.reports import feedback, pages
from grader.reports.columns import Column, choose_column, filled
from grader.text import count, line, person

LISTED = 20


@dataclass(frozen=True)
class ExportedGrade:
    who: str
    sender: Sender
    score: float | None  # None is unknown, and is never written
    max_score: float
    reason: str  # why it is unknown
    flagged: bool


@dataclass(frozen=True)
class Exported:
    column: Column
    written: int
    left_out: list[str]  # who got no grade, and why
    flagged: int  # grades written in spite of an open flag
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
        grades = _grades(class_grades(book, assignment.name), auto_only)
        if not grades:
            raise Refusal(f"Nobody has handed in {assignment.name}.")
        matches = match(roster, (entry.sender for entry in grades))
        placed, left_out = _place(grades, matches, roster, column, auto_only)
        scores = {s.row: (g.score or 0) * column.scale(g.max_score) for s, g in placed.items()}
        Path(drafts, "grades").write_bytes(filled(roster, column, scores))
        _pack_feedback(book, assignment.name, roster, matches, Path(drafts, "feedback"))
        Path(drafts, "feedback").replace(archive)
        Path(drafts, "grades").replace(to)
    return Exported(column, len(placed), left_out, sum(g.flagged for g in placed.values()), archive)


def listing(lines: list[str]) -> str:
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return "".join(f"\n  {line(text)}" for text in lines[:LISTED] + more)


def _grades(everyone: Iterable[Grade], auto_only: bool) -> list[ExportedGrade]:
    grades, pending, unsettled = [], 0, []
    for grade in everyone:
        student, attempt = grade.student, _handed_in(grade)
        pending += any(each.status == "pending" for each in grade.attempts)
        waiting = [f"{name} is unmarked" for name in grade.unmarked]
        waiting += [f"flagged {flag.kind}" for flag in grade.open_flags]
        if waiting and not auto_only:
            unsettled.append(f"{student.id}: {', '.join(waiting)}")
        if attempt or grade.total is not None:
            origin = (attempt.file, attempt.lms) if attempt else ("", "")
            sender = sender_of(student.id, student.name, *origin)
            score = grade.auto_total if auto_only else grade.total
            most = grade.max_auto if auto_only else grade.max_total
            reason = grade.reason
            # A Moodle worksheet does not name its assignment, so it could be the wrong one.
            for flag in grade.open_flags:
                if flag.kind == "other_notebook" and named(sender.lms).per_assignment:
                    score, reason = None, flag.detail
            grades.append(
                ExportedGrade(str(student), sender, score, most, reason, bool(grade.open_flags))
            )
    if pending:
        raise Refusal(f"Work by {count(pending, 'student')} is not graded yet. Run `grader grade`.")
    if unsettled:
        raise Refusal(
            f"The grades of {count(len(unsettled), 'student')} are not final:{listing(unsettled)}\n"
            "Mark and decide these in `grader serve`, or leave them aside with --auto-only."
        )
    return grades


def _place(
    grades: list[ExportedGrade],
    matches: dict[str, Match],
    roster: Roster,
    column: Column,
    auto_only: bool,
) -> tuple[dict[Student, ExportedGrade], list[str]]:
    """Each row's grade, and a line for each student who gets none."""
    # Another assignment's Moodle worksheet has all the same names, and none of the numbers.
    by_name = not roster.lms.per_assignment or any(e.sender.lms != roster.lms.name for e in grades)
    rows = ((id, row) for id, found in matches.items() for row in found.candidates)
    if not any(by_name or matches[id].student or row.id == id for id, row in rows):
        raise Refusal(
            "Nobody who handed in is in that gradebook. Is it this course's and, "
            f"for Moodle, this assignment's?{listing([next(iter(matches.values())).question])}"
        )
    placed: dict[Student, ExportedGrade] = {}
    left_out: list[str] = []
    questions: list[str] = []
    for entry in grades:
        found = matches[entry.sender.id]
        if entry.score is None:
            left_out.append(f"{entry.who}: {entry.reason}")
        elif not found.student:
            (questions if found.candidates else left_out).append(
                found.question or f"{entry.who}: you said that they have no row."
            )
        elif reason := roster.lms.protected(roster, found.student, column):
            left_out.append(f"{entry.who}: {reason}")
        elif (other := placed.setdefault(found.student, entry)) is not entry:
            raise Refusal(
                f"{other.sender.id} and {entry.sender.id} both have a grade for "
                f"{found.student.id}. Set one aside with: grader match ID --nobody"
            )
    if questions and not auto_only:
        raise Refusal(f"Say whose work this is, then export again:{listing(questions)}")
    present = {student for found in matches.values() for student in found.candidates}
    absent = [person(s.id, s.name) for s in roster.students if s not in present]
    return placed, questions + left_out + [f"{who}: nothing was handed in." for who in absent]


def _handed_in(grade: Grade) -> Attempt | None:
    """The attempt that counts or, if all were for another notebook, the last."""
    return grade.attempt or next(reversed(grade.attempts), None)


def _pack_feedback(
    book: Gradebook, notebook: str, roster: Roster, matches: dict[str, Match], path: Path
) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for grade in class_grades(book, notebook):
            if attempt := _handed_in(grade):
                row = matches[attempt.student].student
                name = named(attempt.lms).return_name(attempt.file, roster, row)
                name = name or PurePosixPath(pages.feedback_path(grade)).name
                archive.writestr(name, feedback.page(grade).encode("utf-8", "replace"))
