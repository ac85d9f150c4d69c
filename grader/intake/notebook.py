"""Read the cells of a notebook file, or say in plain words why it is not one."""

import json
import re
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from grader.errors import Refusal
from grader.intake import limits
from grader.records import Cell

Text = str | list[str] | None

# What students hand in by mistake, by how the file begins.
IMPOSTORS = {
    r"%PDF": "a PDF",
    r"\{\\rtf": "a rich-text document",
    r"PK\x03\x04": "a zip or an Office document",
    r"Rar!|7z\W|\x1f\ufffd": "an archive other than a zip",
    r"\ufffdPNG|\ufffd{3}.*(JFIF|Exif)": "a picture",
    r"<": "a web page (an HTML export, or a saved browser tab)",
    r"version https://git-lfs": "a Git LFS pointer",
    r"(?m:.*^(def \w+\(|import \w|from [\w.]+ import |# In\[|# %%|#!.{0,40}python))": (
        "a Python script"
    ),
}
NEXT_STEP = "Save the notebook in Jupyter and hand in the .ipynb file itself."


class Unreadable(Refusal):
    """A file cannot be graded. The message gives the cause, for the student and for staff."""


class SavedCell(Struct):
    cell_type: str = "code"
    source: Text = None
    input: Text = None  # nbformat 3's name for a code cell's source
    level: int = 1  # of a heading cell, in nbformat 3
    attachments: object = None


class Worksheet(Struct):
    cells: list[SavedCell] = []


class SavedNotebook(Struct):
    cells: list[SavedCell] | None = None
    worksheets: list[Worksheet] | None = None  # nbformat 3
    metadata: object = None


def read_cells(data: bytes) -> list[Cell]:
    """The cells of a notebook in nbformat 3 or 4, with pasted images inlined as data: URIs.

    The schema is not enforced: a notebook with a faulty id or output still holds its answers.
    """
    notebook = _parse(data)
    saved = notebook.cells or [cell for sheet in notebook.worksheets or [] for cell in sheet.cells]
    if not saved:
        raise Unreadable(f"The notebook has no cells. {NEXT_STEP}")
    if len(saved) > limits.NOTEBOOK_CELLS:
        raise Unreadable(
            f"The notebook has {len(saved):,} cells; the limit is {limits.NOTEBOOK_CELLS:,}."
        )
    cells = [_cell(cell) for cell in saved]
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    if len(code) > limits.NOTEBOOK_CODE_CHARACTERS:
        raise Unreadable(
            f"The notebook has {len(code):,} characters of code; the limit is "
            f"{limits.NOTEBOOK_CODE_CHARACTERS:,}. Remove any data pasted into its cells."
        )
    # The metadata alone proves nothing: it names whichever kernel last opened the file.
    if not re.search(r"^(def \w+\(|import \w+ as |from [\w.]+ import )", code, re.MULTILINE):
        _refuse_other_language(notebook.metadata)
    return cells


def check_size(size: int) -> None:
    if size > limits.NOTEBOOK_BYTES:
        raise Unreadable(
            f"The file is too large: {size / limits.MB:,.1f} MB, and the limit is "
            f"{limits.NOTEBOOK_BYTES // limits.MB} MB. Clear its outputs and save it again."
        )


def _parse(data: bytes) -> SavedNotebook:
    check_size(len(data))
    text = data.decode(json.detect_encoding(data), "replace").strip("\ufeff\0\x1a \t\r\n")
    if not text:
        raise Unreadable(f"The file is empty. {NEXT_STEP}")
    if not text.startswith("{") or text.startswith("{\\"):
        kinds = (kind for start, kind in IMPOSTORS.items() if re.match(start, text[:4000], re.S))
        raise Unreadable(
            f"The file is {next(kinds, 'something else')}, not a notebook. {NEXT_STEP}"
        )
    if sum(map(text.count, "[{,")) > limits.NOTEBOOK_JSON_VALUES:
        raise Unreadable(
            f"The file is too large: it has over {limits.NOTEBOOK_JSON_VALUES:,} lines or values. "
            "Clear its outputs and save it again."
        )
    try:
        # msgspec's own parser rejects NaN and lone surrogates, and Jupyter saves both.
        notebook = msgspec.convert(json.loads(text, strict=False), SavedNotebook)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{_damage(error)} {NEXT_STEP}") from None
    except (msgspec.ValidationError, ValueError, RecursionError):
        notebook = SavedNotebook()
    if notebook.cells is None and notebook.worksheets is None:
        raise Unreadable(f"The file is JSON, but not a notebook. {NEXT_STEP}")
    return notebook


def _damage(error: json.JSONDecodeError) -> str:
    if "\n<<<<<<< " in error.doc:
        return "The file holds an unresolved Git merge conflict."
    # Longer than any one token that a cut can leave unfinished, such as "-Infinit".
    near_end = len(error.doc) - error.pos < 10 and error.msg != "Extra data"
    if near_end or error.msg.startswith("Unterminated string"):
        return "The file is cut short, as by an interrupted save or upload."
    return f"The file is damaged at line {error.lineno}."


def _cell(cell: SavedCell) -> Cell:
    source = re.sub(r"\r\n?", "\n", _joined(cell.source or cell.input))
    source = re.sub("[\ud800-\udfff]", "\ufffd", source)  # these cannot be stored as UTF-8
    match cell.cell_type:
        case "code":
            return Cell("code", source)
        case "markdown":
            return Cell("markdown", _with_images(source, cell.attachments))
        case "heading":
            return Cell("markdown", f"{'#' * max(1, min(cell.level, 6))} {source}")
    return Cell("raw", source)


def _joined(text: Text) -> str:
    return "".join(text or "")


def _with_images(source: str, attachments: object) -> str:
    try:
        unused = msgspec.convert(attachments, dict[str, dict[str, Text]])
    except (msgspec.ValidationError, ValueError):
        return source

    def inline(link: re.Match[str]) -> str:
        # Each is used once, or many links to one photograph would multiply its size.
        bundle = unused.pop(link[1], None) or unused.pop(unquote(link[1]), {})
        for mime, content in bundle.items():
            if re.fullmatch(r"image/(png|jpeg|gif|webp)", mime):
                return f"data:{mime};base64,{re.sub('[^A-Za-z0-9+/=]', '', _joined(content))}"
        return link[0]

    # A name may hold spaces and brackets, as in "scan (1).png".
    name = r"""[^\n"'<>]{1,200}?\.(?i:png|jpe?g|gif|webp)|[^\s)"'>]{1,200}"""
    return re.sub(f"attachment:({name})", inline, source)


def _refuse_other_language(metadata: object) -> None:
    match metadata:
        case {"kernelspec": {"language": str(name)}} | {"language_info": {"name": str(name)}}:
            if re.fullmatch(r"[A-Za-z+#]{1,20}", name) and "python" not in name.lower():
                raise Unreadable(f"The notebook is written in {name}; only Python can be graded.")
