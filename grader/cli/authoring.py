"""The author's commands."""

import shutil
from pathlib import Path

import click

from grader.errors import Refusal


@click.command()
@click.argument("notebooks", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; fail if notebooks/ is out of date.")
@click.option("--execute", is_flag=True, help="Run each master and save its outputs first.")
@click.option(
    "--kit", type=click.Path(dir_okay=False, path_type=Path), help="Also write the students' zip."
)
@click.option("--practice", is_flag=True, help="Put the answers in the kit, for learning alone.")
def build(
    notebooks: tuple[str, ...], check: bool, execute: bool, kit: Path | None, practice: bool
) -> None:
    """Turn solutions into student notebooks, after proving their checks."""
    from grader.authoring import build as builder
    from grader.authoring.kit import write_kit
    from grader.course import Course

    if check and execute:
        raise click.UsageError("--check writes nothing, so it cannot be used with --execute.")
    if practice and not kit:
        raise click.UsageError("--practice makes a kit, so it needs --kit ZIP.")
    course = Course.find()
    if course.bundled and not (check or kit):
        raise Refusal("There is no solutions/ folder here. Make one with: grader init DIR")
    chosen = [course.assignment(name) for name in notebooks] or list(course.assignments.values())
    # The course inside the package comes built, and is never written to.
    refusals = []
    for assignment in chosen if check or not course.bundled else []:
        try:
            stale = builder.build(course, assignment, check, execute)
            if stale and check:
                raise Refusal(f"{stale[0]} is out of date. Run: grader build {assignment.name}")
        except Refusal as refusal:
            refusals.append(str(refusal))
            continue
        written = sum(question.points for question in assignment.written.values())
        click.echo(
            f"{assignment.name}: {len(assignment.exercises)} exercises, {assignment.max_score:g} "
            f"points and {written:g} written; {'built' if stale else 'up to date'}"
        )
    if refusals:
        raise Refusal("\n".join(refusals))
    if kit:
        write_kit(course, chosen, kit, practice)
        click.echo(f"Practice kit, with the answers: {kit}" if practice else f"Student kit: {kit}")


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(directory: Path) -> None:
    """Copy the course into a folder of your own."""
    from grader.course.folder import BUNDLED

    for name in ("solutions", "notebooks"):
        if (directory / name).exists():
            raise Refusal(f"{directory / name} already exists. Choose another folder.")
    litter = shutil.ignore_patterns("__pycache__", ".*")
    for name in ("solutions", "notebooks"):
        shutil.copytree(BUNDLED / name, directory / name, ignore=litter)
    (directory / "solutions").chmod(0o700)
    click.echo(f"The course is in {directory}. Next: cd there, then grader build --kit kit.zip")
