"""Decide which files beside a source notebook go with it, and which of them students get."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from grader.importing.draft import Draft

MOST_FILES = 5000  # to look through, in case the notebook lies in a home folder
# Their contents would be taken for a part of the course, or hold the old tool's hidden tests.
_RESERVED = {"checks", "examples", "course_utils", "dist"}
_MARKED_SECRET = re.compile(
    rb"""BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|# SOLUTION\b|"solution": ?true|solution: true"""
)
_WRITES = (
    r"""^%%|\b(to_\w+|save\w*|imwrite|write_\w+)\(["']{path}|\b(dump|save)\(\w+, *["']{path}"""
    r"""|{path}["'](, *(mode *= *)?["'][wx]b?["']|\)\.write_)"""
)
_SEARCHED = 2**21  # bytes, at the start of each file
_READ = re.compile(r"""(?:read_\w+|loadtxt|genfromtxt|load)\(\s*["']([^"'\n{}]+\.\w+)["']""")


def choose_files(draft: Draft, source: Path) -> tuple[list[str], list[str]]:
    """The files to release and those to keep private, by their paths from the source's folder."""
    folder = source.resolve().parent
    present = files_under(folder)
    text = "\n".join(cell.source for cell in draft.cells)
    private = _listed(draft.private_files, present, draft)
    public = _listed(draft.files, present, draft) | set(filter(draft.is_students_own, present))
    made = _made_by_running(draft, set(present) - public - private)
    present = [name for name in present if name not in made]
    named = _named(draft.public_text, present, folder, with_folders=False)
    # A file that only a secret names is not released with the folder that it lies in.
    secret_text = text + (draft.whole_folder.hidden_text if draft.whole_folder else "")
    secret = _named(secret_text, present, folder, with_folders=False) - named
    offered = _named(draft.public_text, present, folder)
    if draft.whole_folder:
        patterns = draft.whole_folder.include
        offered |= {name for name in present if _matches([Path(name).name], patterns)}
    for name in sorted(offered - secret - private - public):
        if _matches(Path(name).parts, draft.withheld):
            continue
        if _is_copy_of_a_source(folder / name):
            draft.notes.append(
                f"{name} seems to hold solutions, so students do not get it. If they should, "
                "copy it to solutions/, and add it to `files` in the .cells.toml file."
            )
        else:
            public.add(name)
    private |= _named(text, present, folder)
    for number, cell in enumerate(draft.cells, 1):
        for name in _READ.findall(cell.source) if cell.cell_type == "code" else ():
            if name.removeprefix("./") not in {*public, *private, *made}:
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


def files_under(folder: Path) -> list[str]:
    """The files that could go with a notebook in this folder, by their paths from it."""
    return list(islice(_walk(folder), MOST_FILES))


def _made_by_running(draft: Draft, names: set[str]) -> list[str]:
    """The files that the notebook writes before it reads them: the solution's own results."""
    code = "\n".join(cell.source for cell in draft.cells if cell.cell_type == "code")
    made = []
    for name in sorted(name for name in names if name in code):
        path = rf"(?:\./)?{re.escape(name)}"
        first = re.search(rf"""(?m)^(%%(write)?file +{path}$|[^#\n]*["']{path}["'].*)""", code)
        if first and re.search(_WRITES.format(path=path), first[0]):
            made.append(name)
            draft.notes.append(f"{name} is left behind, since the notebook itself writes it.")
    return made


def _matches(names: Sequence[str], patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def _is_copy_of_a_source(path: Path) -> bool:
    """Whether it is a notebook's export or paired script, or has solutions marked in it."""
    if path.suffix in (".html", ".pdf") and path.with_suffix(".ipynb").exists():
        return True
    with path.open("rb") as file:
        return _MARKED_SECRET.search(file.read(_SEARCHED)) is not None


def _walk(folder: Path) -> Iterator[str]:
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


def _named(text: str, present: list[str], folder: Path, with_folders: bool = True) -> set[str]:
    """The files that a text names or imports, and in turn those that these modules name."""
    found: set[str] = set()
    texts = [text]
    while texts:
        text = texts.pop()
        for name in present:
            if name in found or not _names(text, name, with_folders):
                continue
            found.add(name)
            if name.endswith(".py"):
                texts.append((folder / name).read_text("utf-8", errors="replace"))
    return found


def _names(text: str, name: str, with_folders: bool) -> bool:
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
    folder = rf"""["'](\./)?{module}(/?["']|/[^"'\n]*[{{*%])"""
    return bool(with_folders and slash and re.search(folder, text))
