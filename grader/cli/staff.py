"""The commands by which staff decide things. Each brings the reports up to date."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.cli import options, terminal
from grader.errors import Refusal
from grader.gradebook import Grade, Gradebook, grade_of, staff
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL
from grader.reports import pages, views

notebook = click.argument("notebook")
student = click.argument("student")
reason = click.option("--reason", default="", help="Why. It is kept with the change.")
undo = click.option("--undo", is_flag=True, help="Take it back.")


@contextmanager
def _changing(directory: Path, notebook: str) -> Iterator[tuple[Gradebook, str]]:
    with Gradebook(directory) as book:
        with book.transaction():
            yield book, book.course.assignment(notebook).name
        views.write(book)


@contextmanager
def _regarding(
    directory: Path, notebook: str, student: str
) -> Iterator[tuple[Gradebook, str, str]]:
    with _changing(directory, notebook) as (book, name):
        who = book.student(student, name).id, name
        yield book, *who
        now = grade_of(book, *who)
    terminal.say(_in_brief(now))


def _in_brief(now: Grade) -> str:
    facts = [now.status, f"exercises {terminal.out_of(now.auto, now.max_auto)}"]
    facts += [f"total {terminal.out_of(now.total, now.max_total)}"]
    facts += [f"due {pages.when(now.deadline)}"] if now.deadline else []
    facts += [f"{len(now.unmarked)} to mark"] if now.unmarked else []
    facts += [f"flagged {flag.kind}" for flag in now.open_flags]
    return f"{now.student}: {'; '.join(facts)}"


@click.command()
@notebook
@student
@click.argument("question")
@click.argument("points", type=float)
@click.option("--comment", help="For the student, in Markdown.  [default: as it was]")
@click.option("--marker", default=getpass.getuser, help="Your name.  [default: your login]")
@options.directory
def mark(
    notebook: str,
    student: str,
    question: str,
    points: float,
    comment: str | None,
    marker: str,
    directory: Path,
) -> None:
    """Mark a written answer. QUESTION is the start of its name, as `status` shows it."""
    with _regarding(directory, notebook, student) as (book, id, name):
        now = grade_of(book, id, name)
        if not (now.attempt and now.result):
            raise Refusal(f"The work of {id} is {now.status}, so it has no answer to mark.")
        fitting = [each for each in now.written if each.startswith(question)]
        if question not in fitting and len(fitting) != 1:
            raise Refusal(f"Name one of the written questions: {', '.join(now.written) or 'none'}.")
        question = min(fitting)
        old = now.written[question]
        comment = old.mark.comment if comment is None and old.mark else comment or ""
        seen = {"attempt": now.attempt.id, "revision": old.revision}
        staff.mark(book, id, name, question, points, comment, marker=marker, **seen)


@click.command()
@notebook
@student
@click.argument("part")
@click.argument("value", type=float, required=False)
@reason
@undo
@options.directory
def override(
    notebook: str,
    student: str,
    part: str,
    value: float | None,
    reason: str,
    undo: bool,
    directory: Path,
) -> None:
    """Set part of a grade by hand.

    PART is an exercise, `total`, `days-late`, or `attempt` (the id of the one to count).
    The student reads the reason for an exercise or the total.
    """
    if undo == (value is not None):
        raise click.UsageError("Give either a VALUE or --undo.")
    with _regarding(directory, notebook, student) as (book, id, name):
        if part not in book.course.assignments[name].exercises:
            part = {"total": TOTAL, "days-late": DAYS_LATE, "attempt": ATTEMPT}.get(part, part)
        staff.override(book, id, name, part, value, reason)


@click.command()
@notebook
@student
@click.argument("until", required=False)
@reason
@undo
@options.directory
def extend(
    notebook: str, student: str, until: str | None, reason: str, undo: bool, directory: Path
) -> None:
    """Give a student until 2026-10-08 (the end of that day) or 2026-10-08T17:00."""
    if undo == (until is not None):
        raise click.UsageError("Give either UNTIL or --undo.")
    with _regarding(directory, notebook, student) as (book, id, name):
        staff.extend(book, id, name, until, reason)


@click.command()
@notebook
@student
@click.argument("flag")
@reason
@options.directory
def decide(notebook: str, student: str, flag: str, reason: str, directory: Path) -> None:
    """Close a flag and let the grade stand. To change the grade, use `override`."""
    with _regarding(directory, notebook, student) as (book, id, name):
        staff.decide(book, id, name, flag, reason)


@click.command()
@notebook
@click.argument("part")
@reason
@undo
@options.directory
def drop(notebook: str, part: str, reason: str, undo: bool, directory: Path) -> None:
    """Take an exercise or a written question out of everyone's score and maximum."""
    with _changing(directory, notebook) as (book, name):
        staff.drop(book, name, part, None if undo else reason)
    terminal.say(f"{part} counts again." if undo else f"{part} is dropped from {name}.")


@click.command()
@notebook
@undo
@options.directory
def release(notebook: str, undo: bool, directory: Path) -> None:
    """Let students see their scores and feedback on the site."""
    with _changing(directory, notebook) as (book, name):
        staff.release(book, name, not undo)
    terminal.say(f"{name} is {'no longer ' if undo else ''}released.")
