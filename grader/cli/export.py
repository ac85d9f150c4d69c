"""`grader export`, and `grader match` for when it has to ask whose work is whose."""

from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.opening import opened
from grader.errors import Refusal
from grader.gradebook import enrolment
from grader.gradebook.identities import FILE
from grader.intake.roster import read_roster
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

    if to.exists() and to.samefile(into):
        raise Refusal(f"--to would overwrite {into}, your copy of the old grades. Name a new file.")
    with opened(directory) as book:
        done = exporting.export(book, notebook, read_roster(into), to, column, auto_only)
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
@click.argument("roster_ids", metavar="[ROSTER_ID]...", nargs=-1)
@click.option("--nobody", is_flag=True, help="They have no row, and their grade goes nowhere.")
@click.option("--notebook", help="Whose download it was, if Moodle gave the number to two people.")
@options.author
@options.directory
def match(
    student: str,
    roster_ids: tuple[str, ...],
    nobody: bool,
    notebook: str | None,
    author: str,
    directory: Path,
) -> None:
    """Say which row of the roster a student is, where a name cannot tell, or which a group is."""
    if nobody == bool(roster_ids):
        raise click.UsageError("Give either ROSTER_ID or --nobody.")
    with opened(directory) as book:
        with book.transaction():
            senders = enrolment.identities_named(
                book, student, notebook and book.notebook_name(notebook)
            )
            for sender in senders:
                enrolment.assign_to_roster(book, sender.id, roster_ids, author=author)
        views.write(book)
        unknown = enrolment.unlisted(book, roster_ids)
    reach = "this file" if sender.source == FILE else sender.notebook or "all work under that id"
    terminal.say(f"{student} is {', '.join(roster_ids) or 'nobody'} on the roster, for {reach}.")
    if unknown:
        names = ", ".join(unknown)
        terminal.say(f"But the roster has no {names}. If that is a slip, match again.", "yellow")
