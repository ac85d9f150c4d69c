"""`grader grade`, `grader demo` and `grader adopt`."""

from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.course import Course
from grader.errors import Refusal
from grader.gradebook import Gradebook


@click.command()
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@options.directory
@options.roster
@options.jobs
@click.option("--notebook", help="What was asked for.  [default: what most students handed in]")
@options.unconfined
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
def grade(paths: tuple[Path, ...], directory: Path, **settings: Any) -> None:
    """Grade notebooks, folders and zips.

    With no PATH, finish what is stored, and regrade any notebook whose checks have changed.
    """
    from grader.cli.run import run

    with Gradebook(directory, create=bool(paths)) as book:
        run(book, paths, **settings)


@click.command()
@click.option(
    "--students", type=click.IntRange(1, 100_000), default=24, show_default=True, help="How many."
)
@options.jobs
def demo(students: int, jobs: int | None) -> None:
    """Make up a class and grade it, in the folder demo/."""
    from grader.cli.demo_class import prepare
    from grader.cli.run import run
    from grader.execution import confinement

    folder = Path("demo")
    hand_ins, roster = prepare(folder, Course.find(), students)
    click.echo(f"Made up a class of {students} in {hand_ins}.")
    unconfined = not confinement.available()
    if unconfined:
        click.echo("This machine cannot confine code, but all of the demo's is the course's own.")
    with Gradebook(folder / "grading", create=True) as book:
        run(book, [hand_ins], roster, jobs=jobs, unconfined=unconfined)


@click.command()
@options.directory
def adopt(directory: Path) -> None:
    """Tie a gradebook to the course in this folder, as after `grader init`."""
    course = Course.find()
    with Gradebook(directory) as book:
        if lacking := sorted(book.notebooks().keys() - course.assignments.keys()):
            raise Refusal(f"The course in {course.root} has no {', '.join(lacking)}.")
        book.adopt(course)
    click.echo(f"{directory} now belongs to the course in {course.root}. Run `grader grade`.")
