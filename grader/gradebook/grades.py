"""Derive each student's grade from attempts, results and staff decisions. Every view uses this."""

import json
from collections.abc import Iterator
from datetime import datetime
from sqlite3 import Row

from msgspec.structs import replace

from grader.gradebook import attempts, choice, downloads, flags, groups, notebooks, people, queries
from grader.gradebook.book import Gradebook
from grader.gradebook.records import (
    DAYS_LATE,
    TOTAL,
    UPGRADE,
    Attempt,
    Extension,
    Flag,
    Grade,
    Mark,
    Notebook,
    Override,
    Request,
    RubricItem,
    Status,
    Student,
    WrittenAnswer,
)

# The flags whose remedy is an overridden total. Setting one decides them.
DECIDED_BY_TOTAL = {"identical", "copy", "master_copy", "student_id", "draft", "late"}


def class_grades(book: Gradebook, notebook: str | None = None) -> Iterator[Grade]:
    """The class's grades as of one moment: for a notebook, or for all that have any work."""
    with book.transaction(write=False):
        for each in [notebooks.get(book, notebook)] if notebook else notebooks.with_work(book):
            teams = groups.of_notebook(book, each.name)
            rows = queries.rows_by_person(book, each.name, teams)
            rubric = queries.rubric_items(book, each.name)
            expected = people.expected(book, each.name) if each.is_set else set()
            students = {student.person: student for student in people.students(book, each)}
            fellows = {person: team for team in teams for person in team}
            for person, student in students.items():
                theirs = rows.pop(person, None) or queries.PersonRows()
                if theirs.attempts or theirs.overrides or person in expected:
                    group = [
                        students[other] for other in fellows.get(person, ()) if other != person
                    ]
                    yield _derive(book, each, rubric, student, group, theirs)
        if notebook is None:
            yield from unplaced(book)


def grade_of(book: Gradebook, student: str | int, notebook: str) -> Grade:
    """One student's grade for a notebook, which is given by its full name.

    student: any of their ids, their full name, or the gradebook's number for the person.
    """
    with book.transaction(write=False):
        person = student if isinstance(student, int) else people.find(book, student, notebook)
        team = next(
            (each for each in groups.of_notebook(book, notebook) if person in each), [person]
        )
        return _derive(
            book,
            notebooks.get(book, notebook),
            queries.rubric_items(book, notebook),
            people.student(book, person, notebook),
            [people.student(book, other, notebook) for other in team if other != person],
            queries.rows_by_person(book, notebook, [team], only=team)[person],
        )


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
    book: Gradebook,
    notebook: Notebook,
    rubric: dict[int, RubricItem],
    student: Student,
    group: list[Student],
    rows: queries.PersonRows,
) -> Grade:
    theirs = [attempts.from_row(book, row) for row in rows.attempts]
    overrides = {row["part"]: _override(row) for row in rows.overrides}
    attempt = choice.counting(theirs, notebook, overrides)
    if own := [each for each in (*theirs, attempt) if each and each.person == student.person]:
        student = replace(student, id=own[-1].label)

    deadline, extension = _deadline(book, notebook, attempt, rows.extensions)
    if DAYS_LATE in overrides:
        days_late = int(overrides[DAYS_LATE].value)
    else:
        days_late = book.policy.late.days(attempt.time if attempt else None, deadline)

    status, reason = (
        (attempt.status, attempt.reason) if attempt else _absence(book, notebook, theirs)
    )
    marks = {row["question"]: _mark(row, rubric) for row in rows.marks}
    grade = Grade(
        student=student,
        notebook=notebook,
        status=status,
        group=group,
        reason=reason,
        attempt=attempt,
        attempts=theirs,
        overrides=overrides,
        written=_written(notebook, attempt, theirs, marks),
        requests={row["part"]: Request(**row) for row in rows.requests},
        deadline=deadline,
        extension=extension,
        days_late=days_late,
        late_percent=book.policy.late.percent(days_late),
        auto=notebook.score(attempt.result, overrides) if attempt and attempt.result else None,
    )
    raised = [_with_decision(flag, grade, rows.decisions) for flag in flags.raised(book, grade)]
    return replace(grade, flags=raised) if raised else grade


def _override(row: Row) -> Override:
    return Override(**{name: row[name] for name in Override.__struct_fields__})


def _with_decision(flag: Flag, grade: Grade, decisions: list[Row]) -> Flag:
    for row in decisions:
        if (row["kind"], row["evidence"]) == (flag.kind, flag.evidence):
            return replace(flag, decision=row["reason"], decided_by=row["author"])
    total = grade.overrides.get(TOTAL) if flag.kind in DECIDED_BY_TOTAL else None
    if total and total.author != UPGRADE and total.work == (grade.attempt and grade.attempt.work):
        return replace(flag, decision=total.reason, decided_by=total.author)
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
    if last.held:
        return "missing", f"{last.file} came after the notebook was closed, so it does not count."
    if last.notebook == notebook.name:
        return "missing", f"{last.file} was handed in as {last.meant_for}, so it does not count."
    return "missing", f"{last.file} is work for another notebook: {last.notebook}."


def _written(
    notebook: Notebook, attempt: Attempt | None, theirs: list[Attempt], marks: dict[str, Mark]
) -> dict[str, WrittenAnswer]:
    if attempt is None or attempt.result is None:
        return {}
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


def _mark(row: Row, rubric: dict[int, RubricItem]) -> Mark:
    return Mark(
        revision=row["id"],
        attempt=row["attempt"],
        items=[rubric[id] for id in json.loads(row["items"])],
        adjustment=row["points"],
        out_of=row["out_of"],
        comment=row["comment"],
        marker=row["marker"],
    )
