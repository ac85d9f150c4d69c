"""Read a source notebook, convert it, and write the master and its files under `solutions/`."""

import filecmp
import re
import shutil
from pathlib import Path

import nbformat
from msgspec import Struct

from grader.course.limits import Limits
from grader.course.tested.assignment import CellAssignment, settings_path
from grader.errors import Refusal
from grader.importing import nbgrader, otter
from grader.importing.draft import Draft, read_source, toml_value
from grader.importing.files import choose_files

_OLD_OTTER = re.compile(r"```\s*\nBEGIN QUESTION\b")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Imported(Struct, frozen=True):
    """A master that was written, the tool that it came from, and what was not carried over."""

    assignment: CellAssignment
    tool: str
    notes: list[str]


def import_notebook(source: Path, root: Path, name: str | None = None) -> Imported:
    """Write `root/solutions/NAME.ipynb`. Raises Refusal, and then writes nothing."""
    solutions = root / "solutions"
    master = solutions / f"{name or source.stem}.ipynb"
    for path in (master, settings_path(master)):
        if path.exists():
            raise Refusal(f"{path} already exists. Move it, or choose another name with --name.")
    draft = _convert(source, master.stem)
    public, private = choose_files(draft, source)
    copies = {solutions / file: source.resolve().parent / file for file in [*public, *private]}
    for copy, original in copies.items():
        if copy.exists() and not filecmp.cmp(original, copy, shallow=False):
            raise Refusal(f"{copy} exists, and is not {original}. Import in another folder.")
    copies = {copy: original for copy, original in copies.items() if not copy.exists()}

    is_new = not solutions.exists()
    solutions.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        for copy, original in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
        settings = {
            "files": public,
            "private_files": private,
            "student_files": [name for name in public if draft.is_students_own(name)],
            "follow_through": True,
            **draft.settings,
        }
        lines = [f"{key} = {toml_value(value)}\n" for key, value in settings.items()]
        settings_path(master).write_text("".join(lines), encoding="utf-8")
        notebook = nbformat.v4.new_notebook(cells=draft.cells, metadata={"kernelspec": _KERNEL})
        nbformat.write(notebook, master)
        slips: list[str] = []
        assignment = CellAssignment(master, Limits(), slips.append)
        _ = assignment.settings, assignment.written, assignment.released
    except BaseException:
        for path in [*copies, master, settings_path(master)]:
            path.unlink(missing_ok=True)
        if is_new:  # an empty one would hide the packaged course
            shutil.rmtree(solutions)
        raise
    return Imported(assignment, draft.tool, [*draft.notes, *slips])


def _convert(source: Path, name: str) -> Draft:
    notebook = read_source(source)
    try:
        if otter.is_master(notebook):
            return otter.convert(notebook, source.parent, name)
        if nbgrader.is_source(notebook):
            return nbgrader.convert(notebook, source)
    except (TypeError, ValueError) as error:
        raise Refusal(f"one of its settings is of the wrong type ({error}).") from error
    if any(_OLD_OTTER.search(cell.source) for cell in notebook.cells):
        raise Refusal(
            "it is in the format of otter 3 or earlier. Convert it with `python -m "
            "otter.assign.v0.convert OLD NEW`, from otter 4, and import the result."
        )
    raise Refusal(
        "it is neither an nbgrader source notebook, which has graded cells, nor an otter master, "
        "which has # BEGIN QUESTION in raw cells. Is it the students' copy?"
    )
