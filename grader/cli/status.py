"""`grader status`: the class, one notebook or one student, with nothing changed."""

import sys
from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.terminal import out_of, say, table
from grader.gradebook import Grade, Gradebook, attempts, grade_of
from grader.gradebook.grades import handed_in, unplaced
from grader.reports import overview, pages
from grader.text import count, number, printable


@click.command()
@click.argument("notebook", required=False)
@click.argument("student", required=False)
@click.option("--file", "as_file", is_flag=True, help="Write out the student's file instead.")
@options.directory
def status(notebook: str | None, student: str | None, as_file: bool, directory: Path) -> None:
    """Show how the class stands, or all about one student."""
    with Gradebook(directory) as book:
        name = notebook and book.course.assignment(notebook).name
        if name and student:
            now = grade_of(book, book.student(student, name).id, name)
            return _write_file(book, now) if as_file else _one_student(book, now, name)
        if as_file:
            raise click.UsageError("--file needs a NOTEBOOK and a STUDENT.")
        terminal.course(book)
        notebooks = [each for each in handed_in(book) if name in (None, each.name)]
        for each in notebooks:
            terminal.summary(overview.gather(book, each.name), None if name else terminal.LISTED)
            say("Released." if each.released else "Not released.")
            current = book.course.assignments.get(each.name)
            if current and current.version != each.version:
                say("Its checks have changed. Run `grader grade` to regrade.", "yellow")
        strays = overview.Overview(None)
        for stray in () if name else unplaced(book):
            strays.add(stray)
        if strays.rows:
            terminal.summary(strays)
        elif not notebooks:
            say("Nothing has been handed in.")


def _write_file(book: Gradebook, now: Grade) -> None:
    if now.attempt is None:
        raise click.ClickException(printable(now.reason))
    if sys.stdout.isatty():
        raise click.UsageError("Send the file somewhere: add  > work.ipynb")
    click.echo(attempts.content(book, now.attempt.sha256), nl=False)


def _one_student(book: Gradebook, now: Grade, notebook: str) -> None:
    say(f"{now.student}, {notebook}: {now.status}. {now.reason}", "bold")
    say(f"Total {out_of(now.total, now.max_total)}; exercises {out_of(now.auto, now.max_auto)}.")
    if now.deadline:
        late = f"{count(now.days_late, 'day')} late, which costs {number(now.late_percent)}%"
        say(f"Due {pages.when(now.deadline)}{f'; {late}' if now.days_late else ''}.")
    if now.attempts:
        say("")
        rows = (
            (
                f"{each.id}{' (counts)' if each == now.attempt else ''}",
                pages.when(each.time) if each.time else "-",
                each.file,
                number(each.result.score) if each.result else each.status,
            )
            for each in now.attempts
        )
        table(("Attempt", "Handed in", "File", "Score"), rows)
    if now.result:
        say("")
        rows = (
            (name, out_of(each.score, each.max_score), each.status, each.mistake or "")
            for name, each in now.result.exercises.items()
        )
        table(("Exercise", "Checks gave", "Status", "Mistake"), rows, numbers=(1,))
    for name, written in now.written.items():
        say("")
        say(f"{name}: {out_of(written.score, written.max_score)}", "bold")
        gone = "The heading is gone. Read the whole notebook: add --file."
        click.echo(gone if written.answer is None else printable(written.answer) or "No answer.")
    say("")
    for flag in now.flags:
        say(f"Flag {flag.kind} ({'decided' if flag.decision else 'open'}): {flag.detail}", "yellow")
    query = "SELECT at, event FROM history WHERE notebook = ? AND (student = ? OR student IS NULL)"
    for at, event in book.rows(query, notebook, now.student.id):
        say(f"{pages.when(book.policy.local(at, notebook))}: {event}")
