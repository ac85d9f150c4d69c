"""Derive each student's grade from attempts, results and staff decisions. Every view uses this."""

from collections.abc import Iterator
from datetime import datetime
from sqlite3 import Row

from msgspec.structs import replace

from grader.gradebook import attempts, choice, downloads, flags, notebooks, people, queries
from grader.gradebook.book import Gradebook
from grader.gradebook.records import (
    DAYS_LATE,
    Attempt,
    Extension,
    Flag,
    Grade,
    Mark,
    Notebook,
    Override,
    Status,
    Student,
    WrittenAnswer,
)


def class_grades(book: Gradebook, notebook: str | None = None) -> Iterator[Grade]:
    """The class's grades as of one moment: for a notebook, or for all that have any work."""
    with book.transaction(write=False):
        for each in [notebooks.get(book, notebook)] if notebook else notebooks.with_work(book):
            rows = queries.rows_by_person(book, each.name)
            expected = people.expected(book, each.name) if each.is_set else set()
            for student in people.students(book, each):
                theirs = rows.pop(student.person, None) or queries.PersonRows()
                if theirs.attempts or theirs.overrides or student.person in expected:
                    yield _derive(book, each, student, theirs)
        if notebook is None:
            yield from unplaced(book)


def grade_of(book: Gradebook, student: str | int, notebook: str) -> Grade:
    """One student's grade for a notebook, which is given by its full name.

    student: any of their ids, their full name, or the gradebook's number for the person.
    """
    with book.transaction(write=False):
        person = student if isinstance(student, int) else people.find(book, student, notebook)
        rows = queries.rows_by_person(book, notebook, person)[person]
        who = people.student(book, person, notebook)
        return _derive(book, notebooks.get(book, notebook), who, rows)


def unplaced(book: Gradebook) -> Iterator[Grade]:
    """An entry for each file that could not be graded, and that nothing ties to a notebook."""
    for attempt in attempts.unplaced(book):
        yield Grade(
            student=replace(people.student(book, attempt.person, ""), id=attempt.label),
            notebook=None,
            status=attempt.status,
            reason=attempt.reason,
            attempt=attempt,
            attempts=[attempt],
        )


def _derive(
    book: Gradebook, notebook: Notebook, student: Student, rows: queries.PersonRows
) -> Grade:
    theirs = [attempts.from_row(book, row) for row in rows.attempts]
    overrides = {row["part"]: _override(row) for row in rows.overrides}
    attempt = choice.counting(theirs, notebook, overrides)
    if theirs:
        student = replace(student, id=(attempt or theirs[-1]).label)

    deadline, extension = _deadline(book, notebook, attempt, rows.extensions)
    if DAYS_LATE in overrides:
        days_late = int(overrides[DAYS_LATE].value)
    else:
        days_late = book.policy.late.days(attempt.time if attempt else None, deadline)

    status, reason = (
        (attempt.status, attempt.reason) if attempt else _absence(book, notebook, theirs)
    )
    grade = Grade(
        student=student,
        notebook=notebook,
        status=status,
        reason=reason,
        attempt=attempt,
        attempts=theirs,
        overrides=overrides,
        written=_written(notebook, attempt, theirs, rows.marks),
        deadline=deadline,
        extension=extension,
        days_late=days_late,
        late_percent=book.policy.late.percent(days_late),
        auto=notebook.score(attempt.result, overrides) if attempt and attempt.result else None,
    )
    raised = [_with_decision(flag, rows.decisions) for flag in flags.raised(book, grade)]
    return replace(grade, flags=raised) if raised else grade


def _override(row: Row) -> Override:
    return Override(**{name: row[name] for name in Override.__struct_fields__})


def _with_decision(flag: Flag, decisions: list[Row]) -> Flag:
    for row in decisions:
        if (row["kind"], row["evidence"]) == (flag.kind, flag.evidence):
            return replace(flag, decision=row["reason"], decided_by=row["author"])
    return flag


def _deadline(
    book: Gradebook, notebook: Notebook, attempt: Attempt | None, rows: list[Row]
) -> tuple[datetime | None, Extension | None]:
    """The student's own deadline and their extension. Neither ever comes before the class's."""
    deadline, extension = book.policy.deadline(notebook.name), None
    # With no deadline for the class, only work that the LMS calls late can be.
    applies = deadline is not None or (attempt is not None and attempt.marked_late)
    for row in rows:
        until = book.policy.local(row["until"], notebook.name)
        if deadline is None or until > deadline:
            deadline = until
            if row["origin"] != "lms due date":
                extension = Extension(until, row["reason"], row["author"])
    return deadline if applies else None, extension


def _absence(book: Gradebook, notebook: Notebook, theirs: list[Attempt]) -> tuple[Status, str]:
    """The status of someone who has no attempt that counts, and the reason for it."""
    if downloads.may_be_unread(book, notebook.name):
        return "pending", "A download is only partly read, and this work may be in the rest."
    if not theirs:
        return "missing", "Nothing was handed in."
    last = theirs[-1]
    if last.notebook == notebook.name:
        return "missing", f"{last.file} was handed in as {last.meant_for}, so it does not count."
    return "missing", f"{last.file} is work for another notebook: {last.notebook}."


def _written(
    notebook: Notebook, attempt: Attempt | None, theirs: list[Attempt], rows: list[Row]
) -> dict[str, WrittenAnswer]:
    if attempt is None or attempt.result is None:
        return {}
    marks = {row["question"]: _mark(row) for row in rows}
    by_id = {each.id: each for each in theirs}
    written = {}
    for name, question in notebook.written.items():
        answer, mark = attempt.inspection.answers.get(name), marks.get(name)
        changed = False
        if mark and (marked := by_id[mark.attempt]).work != attempt.work:
            # Both were read under one edition, so rewording the question changes neither.
            changed = answer is None or marked.inspection.answers.get(name) != answer
        written[name] = WrittenAnswer(question.title, question.points, answer == "", mark, changed)
    return written


def _mark(row: Row) -> Mark:
    return Mark(
        row["id"], row["attempt"], row["points"], row["out_of"], row["comment"], row["marker"]
    )
