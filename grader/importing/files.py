"""Decide which files beside a source notebook go with it, and which of them students get."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grader.importing.draft import Draft

MOST_FILES = 5000  # to look through, in case the notebook lies in a home folder
# Their contents would be taken for a part of the course, or hold the old tool's hidden tests.
_RESERVED = {"checks", "examples", "course_utils", "dist"}
_READ = re.compile(r"""(?:read_\w+|loadtxt|genfromtxt|load)\(\s*["']([^"'\n{}]+\.\w+)["']""")


def choose_files(draft: Draft, source: Path) -> tuple[list[str], list[str]]:
    """The files to release and those to keep private, by their paths from the source's folder."""
    folder = source.resolve().parent
    present = list(islice(_files_under(folder), MOST_FILES))
    text = "\n".join(cell.source for cell in draft.cells)
    private = _listed(draft.private_files, present, draft)
    public = _listed(draft.files, present, draft)
    public |= _named(draft.public_text, present, folder) - private
    private |= _named(text, present, folder)
    if draft.tool == "nbgrader" and folder.parent.name == "source":
        public |= set(present) - private  # nbgrader releases the whole folder
    for number, cell in enumerate(draft.cells, 1):
        for name in _READ.findall(cell.source) if cell.cell_type == "code" else ():
            if name.removeprefix("./") not in public | private:
                draft.notes.append(
                    f"cell {number} of the new master reads {name}, which was not carried over. "
                    "Unless the notebook writes it, put it under solutions/, read it from there, "
                    "and add it to `files` in the .cells.toml file."
                )
    for name in sorted(public | private):
        if name.partition("/")[0] in _RESERVED:
            draft.notes.append(f"{name} is not carried over: rename its folder, and import again.")
            public, private = public - {name}, private - {name}
    return sorted(public), sorted(private - public)


def _files_under(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        if Path(parent) == folder:  # a course may be made in the source's own folder
            folders[:] = [name for name in folders if name not in ("solutions", "notebooks")]
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix != ".ipynb" and path.is_file():
                yield path.relative_to(folder).as_posix()


def _listed(entries: list[str], present: list[str], draft: Draft) -> set[str]:
    """The files that these names of files and folders stand for."""
    found = set()
    for entry in entries:
        path = Path(str(entry))
        if not (fitting := {name for name in present if Path(name).is_relative_to(path)}):
            draft.notes.append(
                f"{entry} is listed, but is not in the notebook's folder. Put it there, and "
                "import again."
            )
        found |= fitting
    return found


def _named(text: str, present: list[str], folder: Path) -> set[str]:
    """The files that a text names or imports, and in turn those that these modules name."""
    found: set[str] = set()
    texts = [text]
    while texts:
        text = texts.pop()
        for name in [name for name in present if name not in found and _names(text, name)]:
            found.add(name)
            if name.endswith(".py"):
                texts.append((folder / name).read_text("utf-8", errors="replace"))
    return found


def _names(text: str, name: str) -> bool:
    top, slash, _ = name.partition("/")
    module = re.escape(top.removesuffix(".py"))
    if top.removesuffix(".py") not in text:
        return False
    if name.endswith(".py") and re.search(
        rf"(?m)^\s*(from|import) +([\w., ]+, *)?{module}\b", text
    ):
        return True
    if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text):
        return True
    # A folder, as in f"data/{year}.csv" or Path("data").
    return bool(slash and re.search(rf"""["'](\./)?{module}(/?["']|/[^"'\n]*[{{*%])""", text))
