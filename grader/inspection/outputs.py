"""The outputs that were saved with a notebook's cells."""

import re
from collections.abc import Iterator
from typing import Any

from grader.intake.notebook import PICTURE_TYPES, SavedCell, SavedNotebook, text_in

# nbformat 3 keeps these in the output itself, and under short names.
_OLD_KEYS = {
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
    "html": "text/html",
    "latex": "text/latex",
    "text": "text/plain",
}
# The first release of `check` stated no field. What it saved can no longer change.
_UNSTATED_REPORT = re.compile(r"(\w+): (passes all its public examples\.$)?")


def outputs_of(cell: SavedCell) -> list[dict[str, Any]]:
    """A cell's outputs. Their fields are as the file has them, so of any shape."""
    outputs = cell.outputs if isinstance(cell.outputs, list) else []
    return [output for output in outputs if isinstance(output, dict)]


def data_of(output: dict[str, Any]) -> dict[str, Any]:
    """What an output shows, by MIME type. Printed text counts as text/plain."""
    if isinstance(data := output.get("data"), dict):
        return data
    return {mime: output[key] for key, mime in _OLD_KEYS.items() if key in output}


def has_figure(cell: SavedCell) -> bool:
    """Whether a picture was saved among the cell's outputs."""
    return any(data_of(output).get(mime) for output in outputs_of(cell) for mime in PICTURE_TYPES)


def passed_checks(notebook: SavedNotebook, exercises: list[str]) -> list[str]:
    """The exercises whose public examples passed the last time that `check` tried them."""

    def when_run(cell: SavedCell) -> int:
        return cell.execution_count if isinstance(cell.execution_count, int) else 0

    cells = sorted((cell for cell in notebook.cells if cell.outputs), key=when_run)
    latest = dict(report for cell in cells for report in _check_reports(cell))
    return [name for name in exercises if latest.get(name)]


def _check_reports(cell: SavedCell) -> Iterator[tuple[str, bool]]:
    for output in outputs_of(cell):
        match output:
            case {"metadata": {"check": {"name": str(name), "state": str(state)}}}:
                yield name, state == "passed"
            case {"output_type": "display_data", "data": {"text/plain": text, "text/html": _}}:
                if report := _UNSTATED_REPORT.match(text_in(text)):
                    yield report[1], bool(report[2])
