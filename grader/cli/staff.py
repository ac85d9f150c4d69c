"""The commands by which staff decide things. Each brings the reports up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.opening import opened
from grader.errors import Refusal
from grader.gradebook import Grade, Gradebook, class_grades, grade_of, groups, people, staff
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL
from grader.reports import pages, views
from grader.reports.pages import HIDES_FEEDBACK
from grader.text import count

notebook = click.argument("notebook")
student = click.argument("student")
reason = click.option("--reason", default="", help="Why. It is kept with the change.")
undo = click.option("--undo", is_flag=True, help="Take it back.")


@contextmanager
def _changing(directory: Path, notebook: str) -> Iterator[tuple[Gradebook, str]]:
    """The gradebook and the notebook's full name, for one change that is all or nothing."""
    with opened(directory) as book:
        with book.transaction():
            yield book, book.notebook_name(notebook)
        views.write(book)


@contextmanager
def _regarding(directory: Path, notebook: str, student: str) -> Iterator[tuple[Gradebook, Grade]]:
    """The gradebook and a student's grade, which is printed once it has been changed."""
    with _changing(directory, notebook) as (book, name):
        before = grade_of(book, student, name)
        yield book, before
        after = grade_of(book, before.student.person, name)
    terminal.say(_in_brief(after))


def _in_brief(grade: Grade) -> str:
    facts = [grade.status, f"exercises {terminal.out_of(grade.auto, grade.max_auto)}"]
    facts += [f"total {terminal.out_of(grade.total, grade.max_total)}"]
    facts += [f"due {pages.when(grade.deadline)}"] if grade.deadline else []
    facts += [f"{len(grade.unmarked)} to mark"] if grade.unmarked else []
    facts += [f"flagged {flag.kind}" for flag in grade.open_flags]
    return f"{grade.student}: {'; '.join(facts)}"


@click.command()
@notebook
@student
@click.argument("question")
@click.argument("points", type=float)
@click.option("--comment", help="For the student, in Markdown.  [default: as it was]")
@options.author
@options.directory
def mark(
    notebook: str,
    student: str,
    question: str,
    points: float,
    comment: str | None,
    author: str,
    directory: Path,
) -> None:
    """Mark a written answer. QUESTION is the start of its name, as `status` shows it."""
    with _regarding(directory, notebook, student) as (book, grade):
        if not (grade.attempt and grade.result):
            raise Refusal(f"The work of {student} is {grade.status}, so it has no answer to mark.")
        fitting = [each for each in grade.written if each.startswith(question)]
        if question not in fitting and len(fitting) != 1:
            names = ", ".join(grade.written) or "none"
            raise Refusal(f"Name one of the written questions: {names}.")
        question = min(fitting)
        old = grade.written[question]
        if comment is None:
            comment = old.mark.comment if old.mark else ""
        staff.mark(
            book, grade.attempt.id, question, points, comment, author=author, revision=old.revision
        )


@click.command()
@notebook
@student
@click.argument("part")
@click.argument("value", type=float, required=False)
@reason
@undo
@options.author
@options.directory
def override(
    notebook: str,
    student: str,
    part: str,
    value: float | None,
    reason: str,
    undo: bool,
    author: str,
    directory: Path,
) -> None:
    """Set part of a grade by hand.

    PART is an exercise, `total`, `days-late`, or `attempt` (the id of the one to count).
    The student reads the reason for an exercise or the total.
    """
    if undo == (value is not None):
        raise click.UsageError("Give either a VALUE or --undo.")
    with _regarding(directory, notebook, student) as (book, grade):
        assert grade.notebook
        if part not in grade.notebook.outline.exercises:
            part = {"total": TOTAL, "days-late": DAYS_LATE, "attempt": ATTEMPT}.get(part, part)
        person, name = grade.student.person, grade.notebook.name
        staff.override(book, person, name, part, value, reason, author=author)


@click.command()
@notebook
@student
@click.argument("until", required=False)
@reason
@undo
@options.author
@options.directory
def extend(
    notebook: str,
    student: str,
    until: str | None,
    reason: str,
    undo: bool,
    author: str,
    directory: Path,
) -> None:
    """Give a student a later deadline.

    UNTIL is as in 2026-10-08, which means the end of that day, or 2026-10-08T17:00.
    """
    if undo == (until is not None):
        raise click.UsageError("Give either UNTIL or --undo.")
    with _regarding(directory, notebook, student) as (book, grade):
        assert grade.notebook
        staff.extend(book, grade.student.person, grade.notebook.name, until, reason, author=author)
        if until and grade.notebook.released:
            terminal.say(HIDES_FEEDBACK, "yellow")


@click.command()
@notebook
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.argument("flag")
@click.option("--all", "everyone", is_flag=True, help="For everyone who has this flag open.")
@reason
@options.author
@options.directory
def decide(
    notebook: str,
    students: tuple[str, ...],
    flag: str,
    everyone: bool,
    reason: str,
    author: str,
    directory: Path,
) -> None:
    """Close a flag and let the grade stand. To change the grade, use `override`."""
    if everyone == bool(students):
        raise click.UsageError("Name the students, or give --all.")
    with _changing(directory, notebook) as (book, name):
        grades = [grade_of(book, student, name) for student in students] or [
            grade
            for grade in class_grades(book, name)
            if any(each.kind == flag for each in grade.open_flags)
        ]
        if not grades:
            raise Refusal(f"Nobody has an open flag {flag} in {name}.")
        for grade in grades:
            staff.decide(book, grade, flag, reason, author=author)
        decided = [grade_of(book, each.student.person, name) for each in grades[: terminal.LISTED]]
    for grade in decided:
        terminal.say(_in_brief(grade))
    if len(grades) > 1:
        terminal.say(f"Decided {count(len(grades), 'flag')}.")


@click.command()
@notebook
@click.argument("part")
@reason
@undo
@options.author
@options.directory
def drop(notebook: str, part: str, reason: str, undo: bool, author: str, directory: Path) -> None:
    """Take an exercise or a written question out of everyone's score and maximum."""
    with _changing(directory, notebook) as (book, name):
        staff.drop(book, name, part, None if undo else reason, author=author)
    terminal.say(f"{part} counts again." if undo else f"{part} is dropped from {name}.")


@click.command()
@notebook
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@undo
@options.author
@options.directory
def group(
    notebook: str, students: tuple[str, ...], undo: bool, author: str, directory: Path
) -> None:
    """Let what any of these students hands in count for all of them."""
    with _changing(directory, notebook) as (book, name):
        members = [people.find(book, student, name) for student in students]
        if undo:
            groups.dissolve(book, name, members[0], author=author)
        else:
            groups.form(book, name, members, author=author)
        grades = [grade_of(book, person, name) for person in members]
    for grade in grades:
        terminal.say(_in_brief(grade))


@click.command()
@notebook
@undo
@options.author
@options.directory
def release(notebook: str, undo: bool, author: str, directory: Path) -> None:
    """Let students see their scores and feedback on the site."""
    with _changing(directory, notebook) as (book, name):
        staff.release(book, name, not undo, author=author)
    terminal.say(f"{name} is {'no longer ' if undo else ''}released.")
