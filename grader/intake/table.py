"""A delimited text file that can be written back with only chosen cells changed."""

import csv
import io
import re
from pathlib import Path

from msgspec import Struct

from grader.errors import Refusal
from grader.intake import limits

ENCODINGS = ["utf-8", "windows-1252"]  # tried in turn, unless a byte-order mark says UTF-16


class Table(Struct, frozen=True):
    """The cells of a CSV file, and enough of how it was written to write it the same way."""

    rows: list[list[str]]
    lines: list[str]  # each row as it was written, with its quotes and its line ending
    delimiter: str
    encoding: str
    bom: bytes

    def cell(self, row: int, column: int) -> str:
        """A cell's text, which is "" past the end of a short row."""
        return "".join(self.rows[row][column : column + 1])

    def written(self, row: int) -> list[str]:
        """A row's cells with the quotes that they came in, which the csv module forgets."""
        rest = f"[^{self.delimiter}]*"
        cell = f'( *"(?:[^"]|"")*"{rest}|{rest}){self.delimiter}'
        return re.findall(cell, self.lines[row].rstrip("\r\n") + self.delimiter)

    def quoted(self, text: str, always: bool = False) -> str:
        """A text as it must be written in a cell of this file."""
        needed = always or re.search(f'["\r\n{self.delimiter}]', text)
        return '"' + text.replace('"', '""') + '"' if needed else text

    def rewritten(self, changed: dict[int, list[str]]) -> bytes:
        """The file's bytes with these rows replaced. Their cells must be `quoted` already."""
        lines = self.lines.copy()
        for row, cells in changed.items():
            ending = lines[row][len(lines[row].rstrip("\r\n")) :]
            lines[row] = self.delimiter.join(cells) + ending
        return self.bom + "".join(lines).encode(self.encoding, "replace")


def read_bytes(path: Path) -> bytes:
    """The content of a roster's file, which is refused if it is too large to be one."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.ROSTER_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limits.ROSTER_BYTES:
        raise Refusal(
            f"{path} is over the {limits.ROSTER_BYTES // limits.MB} MB limit for rosters."
        )
    return data


def parse_table(data: bytes, path: str) -> Table:
    """Split a file into rows and cells. `path` names it in messages."""
    from bs4 import UnicodeDammit  # slow to import, and many commands read no roster

    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup if decoded.markup else ""  # of no bytes it makes the text "b''"
    if text is None or re.search("[\0-\b]", text):
        raise Refusal(f"{path} is not a text file. Download or save it as CSV (UTF-8).")
    encoding, bom = decoded.original_encoding or "utf-8", data.removesuffix(decoded.markup)
    physical = io.StringIO(text, newline="").readlines()
    try:
        delimiter = max(",;\t", key=lambda mark: _columns(physical[:50], mark))
        reader = csv.reader(physical, delimiter=delimiter, skipinitialspace=True)
        rows, lines, start = [], [], 0
        for row in reader:
            rows.append([cell.strip() for cell in row])
            lines.append("".join(physical[start : reader.line_num]))
            if reader.line_num > start + 1 and lines[-1].count('"') % 2:
                raise Refusal(f"Line {start + 1} of {path} opens a quote and does not close it.")
            start = reader.line_num
    except csv.Error as error:
        raise Refusal(f"{path} cannot be read as CSV: {error}.") from None
    return Table(rows, lines, delimiter, encoding, bom)


def _columns(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How well a delimiter fits: the number of rows of one width, then that width."""
    widths = [len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))
