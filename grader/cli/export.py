"""`grader export`, and `grader match` for when it has to ask whose work is whose."""

from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.opening import opened
from grader.gradebook import enrolment, people
from grader.gradebook.identities import FILE
from grader.reports import views
from grader.text import count, line


@click.command()
@click.argument("notebook")
@click.option(
    "--into",
    type=options.EXISTING_FILE,
    required=True,
    help="The gradebook downloaded from your LMS, or a plain CSV. It is not changed.",
)
@click.option(
    "--to",
    type=options.NEW_FILE,
    required=True,
    help="The file to upload. The feedback goes in a zip beside it.",
)
@options.directory
@click.option("--column", help="The column to fill, if its name is not the notebook's.")
@click.option(
    "--auto-only",
    is_flag=True,
    help="Scale the automatic score alone to the column, without waiting for marks or flags.",
)
def export(
    notebook: str, into: Path, to: Path, directory: Path, column: str | None, auto_only: bool
) -> None:
    """Fill in your LMS's gradebook, ready to upload."""
    from grader.reports import export as exporting

    with opened(directory) as book:
        done = exporting.export(book, notebook, into, to, column, auto_only)
    scale = f", out of {done.column.maximum}" if done.column.maximum else ""
    click.echo(line(f'Wrote {count(done.written, "grade")} in "{done.column.title}"{scale}: {to}'))
    click.echo(line(f"Feedback: {done.feedback}"))
    if done.advice:
        click.echo(done.advice)
        if to.suffix.lower() != done.suffix:
            click.echo(line(f"Rename {to.name} to end in {done.suffix} before you upload it."))
    if done.not_returned:
        click.echo(
            "The LMS cannot return the feedback of these, so send them their page from the zip:"
            f"{exporting.listing(done.not_returned)}"
        )
    if done.held_back:
        click.echo(
            "Feedback gives the answers, so it is held back while an extension runs. "
            f"Export again later for:{exporting.listing(done.held_back)}"
        )
    if done.flagged:
        click.echo(
            f"Open flags were left aside in {count(done.flagged, 'grade')}: see `grader status`."
        )
    if done.left_out:
        click.echo(f"No grade was written for these:{exporting.listing(done.left_out)}")


@click.command()
@click.argument("student")
@click.argument("roster_id", required=False)
@click.option("--nobody", is_flag=True, help="They have no row, and their grade goes nowhere.")
@click.option("--notebook", help="Whose download it was, if Moodle gave the number to two people.")
@options.directory
def match(
    student: str, roster_id: str | None, nobody: bool, notebook: str | None, directory: Path
) -> None:
    """Say which row of the roster a student is, where a name cannot tell."""
    if nobody == bool(roster_id):
        raise click.UsageError("Give either ROSTER_ID or --nobody.")
    with opened(directory) as book:
        name = notebook and book.notebook_name(notebook)
        sender = enrolment.tell(book, student, roster_id or "", name)
        row = people.student(book, sender.person, sender.notebook)
        views.write(book)
    reach = "for this file" if sender.source == FILE else f"for {sender.notebook or 'all work'}"
    terminal.say(f"{student} is {row.name if roster_id else 'nobody'} on the roster, {reach}.")
