"""A reveal.js deck for each notebook, by nbconvert, from the cells' slide metadata."""

import re
from pathlib import Path

from nbconvert import SlidesExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from grader.course import Assignment
from grader.course.written import headings
from grader.publishing.reading import has_figure, is_folded, reading_copy
from grader.publishing.scripts import MATHJAX_SCRIPT, MATHJAX_SETTINGS, REVEAL

_FILES = Path(__file__).with_name("files")


def slide_type(cell: NotebookNode) -> str:
    """The cell's slide type. "-" continues the slide above, as a cell with none does."""
    return cell.metadata.get("slideshow", {}).get("slide_type", "-")


def count_slides(notebook: NotebookNode) -> int:
    """How many slides and sub-slides the cells start."""
    return sum(slide_type(cell) in ("slide", "subslide") for cell in notebook.cells)


def write_decks(assignments: list[Assignment], folder: Path, scripts: str) -> list[Assignment]:
    """Write `NAME.html` for each assignment that has slide metadata, and return those.

    scripts: the address of MathJax's and reveal.js's folders, as seen from a deck.
    """
    folder.mkdir(parents=True, exist_ok=True)
    exporter = SlidesExporter(
        template_file="deck.html.j2",
        extra_template_paths=[str(_FILES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        embed_images=True,
    )
    written = []
    for assignment in assignments:
        notebook = reading_copy(assignment)
        if not count_slides(notebook):
            continue
        for cell in notebook.cells:
            if cell.cell_type == "code" and (is_folded(cell) or has_figure(cell)):
                cell.metadata["transient"] = {"remove_source": True}
        _label_sections(notebook)
        resources = {
            "metadata": {"name": assignment.title, "path": str(assignment.path.parent)},
            "mathjax_script": f"{scripts}/{MATHJAX_SCRIPT}",
            "mathjax_settings": MATHJAX_SETTINGS,
            "reveal_folder": f"{scripts}/{REVEAL}",
        }
        page, _ = exporter.from_notebook_node(notebook, resources)
        (folder / f"{assignment.name}.html").write_text(page, encoding="utf-8")
        written.append(assignment)
    return written


def _label_sections(notebook: NotebookNode) -> None:
    """Put its section's title, in small type, on each slide that starts with no heading."""
    cells, section = [], ""
    for cell in notebook.cells:
        found = list(headings(cell.source)) if cell.cell_type == "markdown" else []
        if section and not found and slide_type(cell) in ("slide", "subslide"):
            label = new_markdown_cell(f'<div class="section-label">\n\n{section}\n\n</div>')
            label.metadata.slideshow = cell.metadata.pop("slideshow")
            cells.append(label)
        cells.append(cell)
        for _, level, line in found:
            if level <= 2:
                section = re.sub(r"^(\d+)\.", r"\1\\.", line.lstrip("# "))  # or it is a list
    notebook.cells = cells
