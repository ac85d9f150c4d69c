"""A reveal.js deck for each notebook, by nbconvert, from the cells' slide metadata."""

from pathlib import Path

from nbconvert import SlidesExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from grader.course import Assignment
from grader.course.written import headings
from grader.publishing.reading import has_figure, is_folded, reading_copy
from grader.publishing.scripts import MATHJAX_SCRIPT, MATHJAX_SETTINGS, REVEAL

_FILES = Path(__file__).with_name("files")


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
        if not any(map(_starts_slide, notebook.cells)):
            continue
        for cell in notebook.cells:
            if cell.cell_type == "code" and (is_folded(cell) or has_figure(cell)):
                cell.metadata["transient"] = {"remove_source": True}
            # A figure with no text above it is captioned with its alt text.
            cell.metadata["has_caption"] = _starts_slide(cell)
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
        if section and not found and _starts_slide(cell):
            label = new_markdown_cell(f"###### {section}")
            label.metadata.slideshow = cell.metadata.pop("slideshow")
            cells.append(label)
        cells.append(cell)
        for _, level, line in found:
            if level <= 2:
                section = line.lstrip("# ")
    notebook.cells = cells


def _starts_slide(cell: NotebookNode) -> bool:
    return cell.metadata.get("slideshow", {}).get("slide_type") in ("slide", "subslide")
