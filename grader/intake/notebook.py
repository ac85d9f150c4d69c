"""Read a notebook file, or say in plain words why it is not one."""

import base64
import json
import re
from itertools import islice
from typing import Any, Literal
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.not_json import why_not_json
from grader.records import Cell

Text = str | list[str] | None

NEXT_STEP = "Save the notebook in Jupyter and hand in the .ipynb file itself."
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")

# Everything up to the next bracket or comma that is not inside a string.
_NEXT_VALUE = re.compile(r'(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+"?)*+.?', re.S)
# A name may hold spaces and brackets, as in "scan (1).png".
_ATTACHMENT = re.compile(
    r"""attachment:([^\n"'<>]{1,200}?\.(?i:png|jpe?g|gif|webp|bmp|svg)|[^\s)"'>]{1,200})"""
)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(Refusal):
    """A file cannot be graded. The message gives the cause, for the student and for staff."""


class SavedCell(Struct, frozen=True):
    """A cell as the student saved it.

    outputs, attachments, execution_count: as they stand in the file, so of any shape.
    """

    kind: Literal["code", "markdown", "raw"]
    source: str
    outputs: object = None
    attachments: object = None
    execution_count: object = None

    def with_pictures(self, text: str) -> str:
        """Some of this cell's Markdown, with the pictures pasted into it as data: URIs."""
        if self.kind != "markdown" or not isinstance(self.attachments, dict):
            return text
        unused = dict(self.attachments)

        def inline(link: re.Match[str]) -> str:
            # Each is used once, or many links to one photograph would multiply its size.
            bundle = unused.pop(link[1], None) or unused.pop(unquote(link[1]), None)
            return picture_in(bundle) or link[0]

        return _ATTACHMENT.sub(inline, text)


class SavedNotebook(Struct, frozen=True):
    """A notebook as the student saved it. `metadata` is as it stands in the file."""

    cells: list[SavedCell]
    metadata: object = None

    def bare_cells(self) -> list[Cell]:
        """The cells without their outputs, and with pasted pictures as data: URIs."""
        return [Cell(cell.kind, cell.with_pictures(cell.source)) for cell in self.cells]


class _Cell(Struct):
    cell_type: str = "code"
    source: Text = None
    input: Text = None  # nbformat 3's name for a code cell's source
    level: int = 1  # of a heading cell, in nbformat 3
    attachments: object = None
    outputs: object = None
    execution_count: object = None


class _Worksheet(Struct):
    cells: list[_Cell] = []


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Worksheet] | None = None  # nbformat 3
    metadata: object = None


def read_cells(data: bytes) -> list[Cell]:
    """The cells of a notebook, with pasted pictures as data: URIs. Raises Unreadable."""
    return read_notebook(data).bare_cells()


def read_notebook(data: bytes) -> SavedNotebook:
    """A notebook in nbformat 3 or 4, with its outputs and metadata. Raises Unreadable.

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
    return SavedNotebook(cells, notebook.metadata)


def check_size(size: int) -> None:
    """Raise Unreadable if a notebook of this many bytes is over the limit."""
    if size > limits.NOTEBOOK_BYTES:
        raise Unreadable(
            f"The file is too large: {size / limits.MB:,.1f} MB, and the limit is "
            f"{limits.NOTEBOOK_BYTES // limits.MB} MB. Clear its outputs and save it again."
        )


def text_in(value: object) -> str:
    """A text field of a notebook, which may be a list of lines. Anything else gives ""."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)  # UTF-8 has none


def picture_in(bundle: object) -> str | None:
    """The picture in an attachment or in an output's data, as a data: URI."""
    if not isinstance(bundle, dict):
        return None
    for mime in PICTURE_TYPES:
        if content := text_in(bundle.get(mime)):
            # An SVG output is saved as text, but JupyterLab attaches a pasted SVG in base64.
            if mime == "image/svg+xml" and "<" in content:
                content = base64.b64encode(content.encode()).decode()
            return f"data:{mime};base64,{re.sub('[^A-Za-z0-9+/=]+', '', content)}"
    return None


class _LimitedDecoder(json.JSONDecoder):
    """Counts the values before it builds them, since each takes far more memory than its text."""

    def decode(self, s: str, *args: Any) -> Any:
        most = limits.NOTEBOOK_JSON_VALUES
        could_exceed = len(s) > most and sum(map(s.count, "[{,")) > most
        if could_exceed and any(islice(_NEXT_VALUE.finditer(s), most + 1, None)):
            raise Unreadable(
                f"The file is too large: it has over {most:,} lines or values. "
                "Clear its outputs and save it again."
            )
        return super().decode(s, *args)


def _parse(data: bytes) -> _Notebook:
    check_size(len(data))
    # As `json.loads` decodes bytes, but one stray byte must not cost a student their notebook.
    text = data.decode(json.detect_encoding(data), "replace").strip("\ufeff\0\x1a \t\r\n")
    try:
        # msgspec's own parser rejects NaN and lone surrogates, and Jupyter saves both.
        notebook = msgspec.convert(json.loads(text, cls=_LimitedDecoder, strict=False), _Notebook)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{why_not_json(data, error)} {NEXT_STEP}") from None
    except (msgspec.ValidationError, ValueError, RecursionError):
        notebook = _Notebook()
    if notebook.cells is None and notebook.worksheets is None:
        raise Unreadable(f"The file is JSON, but not a notebook. {NEXT_STEP}")
    return notebook


def _cell(cell: _Cell) -> SavedCell:
    source = text_in(cell.source or cell.input).replace("\r\n", "\n").replace("\r", "\n")
    match cell.cell_type:
        case "code":
            return SavedCell("code", source, cell.outputs, None, cell.execution_count)
        case "markdown":
            return SavedCell("markdown", source, attachments=cell.attachments)
        case "heading":
            return SavedCell("markdown", f"{'#' * max(1, min(cell.level, 6))} {source}")
    return SavedCell("raw", source)


def _refuse_other_language(metadata: object) -> None:
    match metadata:
        case {"kernelspec": {"language": str(name)}} | {"language_info": {"name": str(name)}}:
            if re.fullmatch(r"[A-Za-z+#]{1,20}", name) and "python" not in name.lower():
                raise Unreadable(f"The notebook is written in {name}; only Python can be graded.")
