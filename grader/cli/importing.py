"""The command that brings assignments over from nbgrader and otter."""

from pathlib import Path

import click

from grader.errors import Refusal
from grader.text import count


@click.command("import")
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="PATH...",
)
@click.option("--name", help="Call the master this. By default it keeps its name.")
def import_command(paths: tuple[Path, ...], name: str | None) -> None:
    """Turn nbgrader or otter assignments into masters under solutions/."""
    from grader.importing.importer import import_notebook

    sources = [
        source
        for path in paths
        for source in (sorted(path.glob("*.ipynb")) if path.is_dir() else [path])
    ]
    if not sources:
        raise Refusal(
            "There is no notebook in that folder. Name the notebooks, or their own folder."
        )
    if name and (len(sources) > 1 or Path(name).name != name):
        raise click.UsageError("--name takes a name with no folder, for one notebook.")
    refusals = []
    for source in sources:
        try:
            done = import_notebook(source, Path(), name and name.removesuffix(".ipynb"))
        except Refusal as refusal:
            refusals.append(f"{source} was not imported: {refusal}")
            continue
        assignment = done.assignment
        by_hand = sum(question.points for question in assignment.written.values())
        tested = count(len(assignment.exercises), "tested item")
        click.echo(
            f"{assignment.path}: from {done.tool}, {tested} "
            f"({assignment.max_score:g} points) and {len(assignment.written)} hand-marked "
            f"({by_hand:g})"
        )
        settings = assignment.settings
        for what, files in (("students get", settings.files), ("private", settings.private_files)):
            if files:
                click.echo(f"  {what}: {', '.join(files)}")
        for note in done.notes:
            click.echo(f"  ! {note}")
    if refusals:
        raise Refusal("\n".join(refusals))
    click.echo("Next: grader build")
