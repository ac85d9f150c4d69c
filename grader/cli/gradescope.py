"""`grader gradescope`."""

from pathlib import Path

import click

from grader.cli import options


@click.command()
@click.argument("notebook")
@click.option(
    "--to", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The zip to write."
)
@options.directory
def gradescope(notebook: str, to: Path, directory: Path) -> None:
    """Write a Gradescope autograder that scores as `grade` does with this --dir."""
    from grader.cli.opening import opened
    from grader.gradebook import notebooks
    from grader.gradescope.autograde import BundleSettings
    from grader.gradescope.bundle import write_bundle

    with opened(directory, create=True, to_grade=True) as book:
        assignment = book.course.assignment(notebook)
        dropped = list(notebooks.get(book, assignment.name).dropped)
        settings = BundleSettings(assignment.name, book.seed, dropped)
        write_bundle(assignment, settings, to)
    click.echo(f"Wrote {to}. It holds the solution: upload it to Gradescope and nowhere else.")
    points = sum(
        e.points for name, e in assignment.exercises.items() if name not in settings.dropped
    )
    click.echo(f"Set the autograder's points to {points:g}.")
