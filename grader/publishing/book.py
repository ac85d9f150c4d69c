"""The static book: the student notebooks as a site, by Sphinx with MyST-NB."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from grader.authoring.kit import write_kit
from grader.course import Assignment, Course
from grader.course.master import MasterCell
from grader.errors import Refusal
from grader.publishing.decks import write_decks
from grader.publishing.reading import alt_text, is_folded, reading_copy
from grader.publishing.scripts import CDN, MATHJAX_SCRIPT, copy_scripts

_FILES = Path(__file__).with_name("files")
_INTRODUCTION = """\
Each chapter is a Jupyter notebook. Here you can read it, with its figures and exercises. To do the
exercises, <a href="notebooks.zip">download the notebooks</a> and follow the README among them.
"""


def write_book(course: Course, folder: Path, title: str, use_cdn: bool) -> str:
    """Write the site, its decks and the student kit into an empty folder.

    Returns Sphinx's warnings, if it had any. Raises Refusal if Sphinx is missing or fails.
    """
    if not (find_spec("myst_nb") and find_spec("sphinx_book_theme")):
        raise Refusal("The book needs two more packages: pip install myst-nb sphinx-book-theme")
    assignments = list(course.assignments.values())
    for assignment in assignments:
        if not (course.root / "notebooks" / assignment.path.name).exists():
            raise Refusal(f"{assignment.name} is not built. Run: grader build {assignment.name}")
    if not use_cdn:
        copy_scripts(folder / "_static")
    write_kit(course, assignments, folder / "notebooks.zip")
    with_slides = write_decks(assignments, folder / "slides", CDN if use_cdn else "../_static")
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        (source / "_static").mkdir(parents=True)
        shutil.copyfile(_FILES / "conf.py", source / "conf.py")
        shutil.copyfile(_FILES / "book.css", source / "_static/book.css")
        for assignment in assignments:
            chapter = _chapter(assignment, has_slides=assignment in with_slides)
            nbformat.write(chapter, source / assignment.path.name)
            for path in assignment.released_data_files:  # the text may show pictures from data/
                copy = source / path.relative_to(assignment.path.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        (source / "index.md").write_text(_front_page(title, assignments), encoding="utf-8")
        settings = {
            "project": title,
            "html_title": title,
            "mathjax_path": f"{CDN}/{MATHJAX_SCRIPT}" if use_cdn else MATHJAX_SCRIPT,
        }
        warnings = _run_sphinx(source, Path(scratch, "html"), settings)
        shutil.copytree(Path(scratch, "html"), folder, dirs_exist_ok=True)
    return warnings


def _run_sphinx(source: Path, output: Path, settings: dict[str, str]) -> str:
    command = [sys.executable, "-m", "sphinx", "--quiet", "-d", str(output.with_name("doctrees"))]
    command += [f"-D{name}={value}" for name, value in settings.items()]
    done = subprocess.run([*command, source, output], capture_output=True, text=True)
    messages = done.stderr.replace(f"{source}/", "").strip()
    if done.returncode:
        raise Refusal(f"Sphinx could not build the book:\n{messages}")
    return messages


def _front_page(title: str, assignments: list[Assignment]) -> str:
    chapters = "\n".join(assignment.name for assignment in assignments)
    return f"# {title}\n\n{_INTRODUCTION}\n```{{toctree}}\n:maxdepth: 1\n\n{chapters}\n```\n"


def _chapter(assignment: Assignment, has_slides: bool) -> NotebookNode:
    """The notebook with the tags and metadata that tell MyST-NB how to show each cell."""
    notebook = reading_copy(assignment)
    cells = []
    for cell, master in zip(notebook.cells, assignment.master):
        if cell.cell_type == "code":
            _prepare_code(cell, master)
        if cell.source.strip() and not cell.source.startswith("## Handing in"):
            cells.append(cell)
    if not any(re.search("(?m)^# ", c.source) for c in cells if c.cell_type == "markdown"):
        cells.insert(0, new_markdown_cell(f"# {assignment.title}"))  # or it is not in the contents
    if has_slides:
        link = f'<a href="slides/{assignment.name}.html">Slides for this chapter</a>'
        cells.insert(1, new_markdown_cell(link))
    notebook.cells = cells
    return notebook


def _prepare_code(cell: NotebookNode, master: MasterCell) -> None:
    options = cell.metadata.setdefault("mystnb", {})
    if alts := [alt for alt in map(alt_text, cell.outputs) if alt]:
        # MyST-NB takes one alt text for all the figures of a cell.
        options.setdefault("image", {"alt": " ".join(alts)})
    is_for_running = master.is_illustration and not cell.outputs
    if is_for_running:
        options["code_prompt_show"] = "Show code to run in the notebook"
    if is_for_running or is_folded(cell):
        cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
