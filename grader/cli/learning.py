"""The command for someone who learns with no teacher."""

import os
import subprocess
import sys
from pathlib import Path

import click

from grader.errors import Refusal

_NEWS = {
    "updated": "{} is now the newest edition. You had not worked in it.",
    "outdated": "{} has a newer edition. Yours holds your work, so it stays as it is. "
    "To get the new one too, rename yours and run this again.",
    "foreign": "{} is no practice notebook that can be read, so it stays as it is. "
    "To get a new one, rename it and run this again.",
}


@click.command()
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="practice",
    show_default=True,
    help="Where your copies are kept.",
)
@click.option("--no-start", is_flag=True, help="Make the copies, but do not start JupyterLab.")
@click.argument("jupyter_options", nargs=-1, metavar="[-- JUPYTER OPTIONS]")
def lab(folder: Path, no_start: bool, jupyter_options: tuple[str, ...]) -> None:
    """Open your own practice notebooks, which have model answers."""
    from grader.authoring.practice_folder import prepare, refresh
    from grader.course import Course

    course = Course.find()
    prepare(course, folder)
    for assignment in course.assignments.values():
        try:
            state = refresh(course, assignment, folder)
        except Refusal as refusal:  # one broken master should not keep a learner from the rest
            click.echo(f"{assignment.name} was left out: {refusal}", err=True)
            continue
        if state in _NEWS:
            click.echo(_NEWS[state].format(folder / assignment.path.name))
    click.echo(f"Your notebooks are in {folder.resolve()}")
    if not no_start:
        _start_jupyterlab(folder, jupyter_options)


def _start_jupyterlab(folder: Path, options: tuple[str, ...]) -> None:
    # A quiet log, or the lines above would scroll away before anyone could read them.
    command = [sys.executable, "-m", "jupyterlab", "--log-level=WARN", *options]
    os.chdir(folder)
    if sys.platform == "win32":  # there, exec would return to the prompt while the server runs
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
