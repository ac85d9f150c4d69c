"""The commands that make the book and the slides."""

import shutil
from collections.abc import Callable
from pathlib import Path

import click

from grader.errors import Refusal

_cdn = click.option(
    "--cdn", is_flag=True, help="Load MathJax and reveal.js from a CDN. The default without npm."
)


def _to(default: str) -> Callable:
    return click.option(
        "--to",
        type=click.Path(file_okay=False, path_type=Path),
        default=default,
        show_default=True,
        help="The folder to write. Each build replaces it.",
    )


@click.command()
@_to("book")
@click.option("--title", default="Classification", show_default=True, help="The site's title.")
@_cdn
def book(to: Path, title: str, cdn: bool) -> None:
    """Make a static site of the notebooks and their slides, without answers."""
    from grader.course import Course
    from grader.publishing.book import write_book
    from grader.publishing.output import replacing_folder

    with replacing_folder(to) as draft:
        if warnings := write_book(Course.find(), draft, title, _uses_cdn(cdn)):
            click.echo(warnings, err=True)
    click.echo(f"The book: {to / 'index.html'}")


@click.command()
@_to("slides")
@_cdn
def slides(to: Path, cdn: bool) -> None:
    """Make a deck of each notebook, from its cells' slide metadata."""
    from grader.course import Course
    from grader.publishing import scripts
    from grader.publishing.decks import write_decks
    from grader.publishing.output import replacing_folder

    assignments, cdn = list(Course.find().assignments.values()), _uses_cdn(cdn)
    with replacing_folder(to) as draft:
        written = write_decks(assignments, draft, scripts.CDN if cdn else "scripts")
        if not written:
            raise Refusal("No master has slides. Set cells' Slide Type in JupyterLab's inspector.")
        if not cdn:
            scripts.copy_scripts(draft / "scripts")
    for assignment in assignments:
        is_written = assignment in written
        click.echo(
            to / f"{assignment.name}.html" if is_written else f"{assignment.name}: no slides"
        )


def _uses_cdn(is_asked: bool) -> bool:
    if not is_asked and not shutil.which("npm"):
        click.echo("npm is not installed, so these pages will need the internet.", err=True)
        return True
    return is_asked
