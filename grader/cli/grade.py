"""`grader grade`, `grader demo` and `grader adopt`."""

from pathlib import Path
from typing import Any

import click

from grader.cli import options, terminal
from grader.cli.opening import follow_renamed_masters, opened
from grader.course import Course
from grader.errors import Refusal
from grader.gradebook import Gradebook, downloads, notebooks


@click.command()
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@options.directory
@options.roster
@options.jobs
@click.option(
    "--notebook",
    "meant_for",
    multiple=True,
    help="What was asked for; repeat it for several.  [default: what most students handed in]",
)
@options.unconfined
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--forget-partial", is_flag=True, help="Do without a download that is partly read.")
def grade(paths: tuple[Path, ...], directory: Path, forget_partial: bool, **settings: Any) -> None:
    """Grade notebooks, folders and zips.

    With no PATH, finish what is stored, and regrade any notebook whose checks have changed.
    """
    from grader.cli.run import run

    create = bool(paths or settings["meant_for"] or settings["roster"])
    with opened(directory, create=create, to_grade=True) as book:
        if forget_partial:
            downloads.forget_partial(book)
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
    with opened(folder / "grading", create=True, to_grade=True) as book:
        run(book, [hand_ins], roster, jobs=jobs, unconfined=unconfined)


@click.command()
@click.argument("names", metavar="[NOTEBOOK]...", nargs=-1)
@options.directory
def adopt(names: tuple[str, ...], directory: Path) -> None:
    """Grade with the course in this folder from now on, or with the packaged one if there is none.

    Use it after `grader init`, or to take up a new edition of the packaged course. Of that, you
    may name only some notebooks.
    """
    from grader import regrading

    course = Course.find()
    with Gradebook(directory) as book, book.transaction():
        book.tie_to(course.root)
        follow_renamed_masters(book)
        stored = list(notebooks.stored(book))
        chosen = [book.notebook_name(name) for name in names] or stored
        if lacking := sorted(set(chosen) - course.assignments.keys()):
            raise Refusal(f"The course in {course.root} has no {', '.join(lacking)}.")
        if names and book.home.course:
            raise Refusal("Your own course is adopted whole. Name no notebook.")
        differing = regrading.adopt(book, [name for name in chosen if name in stored])
        _bring_policy(book)
    terminal.say(f"{directory} now belongs to the course in {course.root}.")
    if differing:
        terminal.say(f"`grader grade` will regrade {', '.join(differing)}, whose checks differ.")


def _bring_policy(book: Gradebook) -> None:
    """Keep the term's deadlines, in a file that the teacher can go on editing."""
    path = Path(book.home.policy or "")
    if book.policy.text and not path.exists():
        path.write_text(book.policy.text, encoding="utf-8")
        terminal.say(f"The deadlines are now in {path}.")
    before = book.policy
    book.read_policy()
    if before.deadlines.keys() - book.policy.deadlines.keys():
        raise Refusal(
            f"{path} lacks deadlines that this gradebook has, so late work would lose its penalty. "
            f"Copy them into it first:\n{before.text}"
        )
