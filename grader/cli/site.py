"""`grader serve`, and `grader tokens` for who may use it."""

import csv
import os
from pathlib import Path

import click

from grader.cli import options, terminal
from grader.cli.opening import opened
from grader.errors import Refusal
from grader.gradebook import Gradebook, enrolment, people, tokens
from grader.intake.roster import read_roster
from grader.text import cell, count, line


@click.command()
@options.directory
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@options.jobs
@options.unconfined
def serve(directory: Path, port: int, host: str, jobs: int | None, unconfined: bool) -> None:
    """Run the site where students hand in and staff mark."""
    from grader.execution import confinement
    from grader.web import server
    from grader.web.background import BackgroundGrader

    if not (unconfined or confinement.available()):
        raise Refusal(confinement.obstacle())
    with opened(directory, create=True, to_grade=True) as book:
        terminal.course(book)

        def announce(address: str) -> None:
            if not tokens.ever_issued(book, "staff"):
                token = tokens.issue(book, tokens.User("staff", "staff"))
                click.echo(f"Staff token, shown only this once: {token}")
            if host not in ("127.0.0.1", "localhost", "::1"):
                click.echo("Warning: without an HTTPS proxy, tokens cross the network unencrypted.")
            click.echo(f"Serving at {address} (Ctrl+C stops it)")

        server.run(BackgroundGrader(book, jobs, unconfined), host, port, announce)


@click.group("tokens")
def token_commands() -> None:
    """Issue and revoke the tokens that open the site."""


staff_option = click.option("--staff", "role", flag_value="staff", help="NAME may do everything.")
marker_option = click.option(
    "--marker", "role", flag_value="marker", help="NAME may mark and answer requests."
)


@token_commands.command("roster")
@click.argument("roster_path", metavar="ROSTER", type=options.EXISTING_FILE)
@click.option("--to", type=options.NEW_FILE, required=True, help="A CSV file for a mail merge.")
@options.directory
def from_roster(roster_path: Path, to: Path, directory: Path) -> None:
    """Issue a token to each student on the roster who has never had one."""
    if to.exists() or not to.parent.is_dir():
        raise Refusal(f"{to} must be a new file in an existing folder: tokens are written once.")
    # The file is written inside the transaction, so no token is stored that nobody can read.
    with opened(directory, create=True) as book, book.transaction():
        roster = read_roster(roster_path)
        if roster.lms.per_assignment:
            raise Refusal(
                "A Moodle worksheet numbers students afresh for each assignment. "
                "Give a class list with ids that last, such as email addresses."
            )
        enrolment.enrol(book, roster_path.read_bytes())
        served = tokens.ever_issued(book, "student")
        newcomers = [student for student in roster.students if student.id not in served]
        if newcomers:
            private = os.open(to, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(private, "w", encoding="utf-8-sig", newline="") as file:
                sheet = csv.writer(file)
                sheet.writerow(["id", "name", "email", "token"])
                for each in newcomers:
                    token = tokens.issue(book, tokens.User("student", each.id))
                    sheet.writerow([*map(cell, (each.id, each.name, each.email)), token])
        holding = {user.name for user in tokens.holders(book) if user.role == "student"}
    wrote = f"Wrote {count(len(newcomers), 'token')} to {to}. Delete it once they are sent."
    click.echo(wrote if newcomers else "Nobody on the roster is new.")
    for id in sorted(holding - {student.id for student in roster.students}):
        click.echo(line(f"{id} has left the roster but holds a token: see `grader tokens revoke`."))


@token_commands.command()
@click.argument("name")
@staff_option
@marker_option
@options.directory
def issue(name: str, role: tokens.Role | None, directory: Path) -> None:
    """Print a new token for one person. Their old one stops working."""
    with opened(directory, create=bool(role)) as book:
        click.echo(tokens.issue(book, _user(book, name, role)))


@token_commands.command()
@click.argument("name")
@staff_option
@marker_option
@options.directory
def revoke(name: str, role: tokens.Role | None, directory: Path) -> None:
    """Shut one person out, at once. Their work is kept."""
    with opened(directory) as book:
        user = _user(book, name, role)
        if not tokens.revoke(book, user):
            raise Refusal(f"{user.name} holds no {user.role} token. See `grader tokens list`.")
    click.echo(line(f"Revoked the token of {user.name}."))


@token_commands.command("list")
@options.directory
def list_holders(directory: Path) -> None:
    """List who holds a token."""
    with opened(directory) as book:
        for user in tokens.holders(book):
            click.echo(f"{user.role:8}{line(user.name)}")


def _user(book: Gradebook, name: str, role: tokens.Role | None) -> tokens.User:
    if role:
        return tokens.User(role, line(name))
    return tokens.User("student", people.roster_id(book, name))
