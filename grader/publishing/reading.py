"""A student notebook, tidied for someone who reads it and cannot run it."""

import nbformat
from nbformat import NotebookNode

from course_utils.conventions import PLACEHOLDER
from grader.authoring.release import notebook_text
from grader.course import Assignment
from grader.course.written import NOTHING_TO_WRITE


def reading_copy(assignment: Assignment) -> NotebookNode:
    """The student notebook, one cell for each of the master's, without prompts to type an answer.

    The book and the decks start from this and never from the master, so they hold no answers.
    """
    notebook = nbformat.reads(notebook_text(assignment), as_version=4)
    notebook.nbformat_minor = 5  # so that cells with ids can be added
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace(PLACEHOLDER, "").replace(NOTHING_TO_WRITE, "")
        elif cell.cell_type == "code":
            # `plots.show` repeats a figure's alt text below it, for JupyterLab's sake alone.
            alts = {alt_text(output) for output in cell.outputs} - {""}
            cell.outputs = [
                output
                for output in cell.outputs
                if output.get("data", {}).get("text/plain") not in alts
            ]
    return notebook


def alt_text(output: NotebookNode) -> str:
    """The alt text of an output that is a figure, or ""."""
    return output.get("metadata", {}).get("image/png", {}).get("alt", "")


def is_folded(cell: NotebookNode) -> bool:
    """Whether the author has collapsed the cell's source in JupyterLab."""
    return bool(cell.metadata.get("jupyter", {}).get("source_hidden"))


def has_figure(cell: NotebookNode) -> bool:
    """Whether any of the cell's saved outputs is an image."""
    kinds = (kind for output in cell.get("outputs", []) for kind in output.get("data", {}))
    return any(kind.startswith("image/") for kind in kinds)
