"""`grader status`: the class, one notebook or one student, with nothing changed."""

import shlex
import sys
from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.opening import opened
from grader.cli.terminal import out_of, say, table
from grader.gradebook import (
    Attempt,
    Grade,
    Gradebook,
    attempts,
    grade_of,
    gradings,
    history,
    notebooks,
)
from grader.gradebook.grades import unplaced
from grader.reports import overview, pages
from grader.text import count, number, printable

# How to change a flagged grade, where that is not by overriding an exercise.
REMEDIES = {
    **dict.fromkeys(
        ("identical", "copy", "master_copy", "student_id", "draft"),
        "grader override {} total POINTS --reason TEXT",
    ),
    **dict.fromkeys(
        ("lower_attempt", "several_attempts", "other_notebook", "unconfirmed"),
        "grader override {} attempt ID --reason TEXT",
    ),
    **dict.fromkeys(("old_override", "new_maximum"), "give the override or the mark again"),
    "answer_changed": "grader mark {} QUESTION POINTS",
    "late": "grader override {} days-late DAYS --reason TEXT",
    "later_file": "ask for the file again",
    "missing_library": "install the library, then run `grader grade`",
}


@click.command()
@click.argument("notebook", required=False)
@click.argument("student", required=False)
@click.option("--file", "as_file", is_flag=True, help="Write out the student's file instead.")
@options.directory
def status(notebook: str | None, student: str | None, as_file: bool, directory: Path) -> None:
    """Show how the class stands, or all about one student."""
    from grader.regrading import is_out_of_date

    with opened(directory) as book:
        name = notebook and book.notebook_name(notebook)
        if name and student:
            grade = grade_of(book, student, name)
            return _write_file(book, grade) if as_file else _one_student(book, grade)
        if as_file:
            raise click.UsageError("--file needs a NOTEBOOK and a STUDENT.")
        terminal.course(book)
        shown = [each for each in notebooks.with_work(book) if name in (None, each.name)]
        for each in shown:
            terminal.summary(overview.gather(book, each.name), None if name else terminal.LISTED)
            say("Released." if each.released else "Not released.")
            if is_out_of_date(book, each.name):
                say("Its checks have changed. Run `grader grade` to regrade.", "yellow")
        strays = overview.Overview(None)
        for stray in () if name else unplaced(book):
            strays.add(stray)
        if strays.rows:
            terminal.summary(strays)
        elif not shown:
            say("Nothing has been handed in.")
        terminal.loose_ends(book)


def _write_file(book: Gradebook, grade: Grade) -> None:
    if grade.attempt is None:
        raise click.ClickException(printable(grade.reason))
    if sys.stdout.isatty():
        raise click.UsageError("Send the file somewhere: add  > work.ipynb")
    click.echo(book.file(grade.attempt.sha256), nl=False)


def _one_student(book: Gradebook, grade: Grade) -> None:
    assert grade.notebook
    notebook = grade.notebook.name
    say(f"{grade.student}, {notebook}: {grade.status}. {grade.reason}", "bold")
    say(
        f"Total {out_of(grade.total, grade.max_total)}; "
        f"exercises {out_of(grade.auto, grade.max_auto)}."
    )
    if grade.group:
        say(f"In a group with {', '.join(map(str, grade.group))}.")
    if grade.deadline:
        late = f"{count(grade.days_late, 'day')} late, which costs {number(grade.late_percent)}%"
        say(f"Due {pages.when(grade.deadline)}{f'; {late}' if grade.days_late else ''}.")
    if grade.attempts:
        say("")
        rows = (
            (
                f"{each.id}{_standing(each, grade)}",
                pages.when(each.time) if each.time else "-",
                each.file,
                number(each.result.score) if each.result else each.status,
            )
            for each in grade.attempts
        )
        table(("Attempt", "Handed in", "File", "Score"), rows)
    if grade.result:
        say("")
        rows = (
            (name, out_of(each.score, each.max_score), each.status, each.mistake or "")
            for name, each in grade.result.exercises.items()
        )
        table(("Exercise", "Checks gave", "Status", "Mistake"), rows, numbers=(1,))
    _written_answers(book, grade)
    say("")
    for flag in grade.flags:
        say(f"Flag {flag.kind} ({'decided' if flag.decision else 'open'}): {flag.detail}", "yellow")
        if not flag.decision:
            _how_to_settle(flag.kind, shlex.join([notebook, grade.student.id]))
    for event in history.about(book, grade.people, notebook):
        author = f", {event.author}" if event.author else ""
        say(f"{pages.when(event.at)}{author}: {event.text}")


def _how_to_settle(kind: str, whose: str) -> None:
    remedy = REMEDIES.get(kind, "grader override {} EXERCISE POINTS --reason TEXT")
    say(f"  To change the grade: {remedy.format(whose)}")
    say(f"  To let it stand: grader decide {whose} {kind} --reason TEXT")


def _standing(attempt: Attempt, grade: Grade) -> str:
    if attempt == grade.attempt:
        return " (counts)"
    return " (held)" if attempt.held else ""


def _written_answers(book: Gradebook, grade: Grade) -> None:
    if not (grade.notebook and grade.attempt):
        return
    answers = gradings.answers(book, grade.notebook.grading, grade.attempt.work)
    for name, written in grade.written.items():
        say("")
        say(f"{name}: {out_of(written.score, written.max_score)}", "bold")
        if (answer := answers.get(name)) is None:
            say("Any answer is not under its heading. Read the whole notebook: add --file.")
        else:
            click.echo(printable(answer) or "No answer.")
    if names := attempts.attachment_names(book, grade.attempt.work):
        say("")
        say(f"Handed in beside it, and shown by `grader serve`: {', '.join(names)}")
