"""Read a master notebook and find the regions between its solution markers."""

import ast
import re
import textwrap
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from grader.course.slips import Slip, refuse
from grader.errors import Refusal

_MARKER = re.compile(r"\s*#+\s*(BEGIN|END)\s+SOLUTION\s*#*\s*", re.I)
_MISSPELT = re.compile(r"(BEGIN|END)\W*_?SOLUTION|(?i:#\s*(begin|end)[ _-]*solution)")
_OURS = "Put the answer between ### BEGIN SOLUTION and ### END SOLUTION."
_MOVE = "Move tests to the checks file, and a rubric between the solution markers."
# What nbgrader and otter would hide or remove, by the kinds of cell in which they look for it.
_FOREIGN = [
    ("code markdown raw", r"BEGIN (?:HIDDEN TESTS|MARK SCHEME)", _MOVE),
    ("code markdown raw", r"(?im)^\s*#+ *(?:BEGIN TESTS|(?:HASHED )?AUTOTEST\b.*) *$", _MOVE),
    ("code", r"(?im)^\s*#+ *HIDDEN(?: TESTS?)? *#* *$", _MOVE),
    ("code", r"(?m)# *SOLUTION(?: NO PROMPT)? *$", _OURS),
    ("code", r"(?im)^[^#\n]*[^#\s] *# ?solution(?: no prompt)? *$", _OURS),
    ("markdown", r"(?m)^(?:\*\*|__)SOLUTION:?(?:\*\*|__)|<!-- *(?:BEGIN )?SOLUTION *-->", _OURS),
    ("code", r"(?m)\A\s*#+ *IGNORE *#* *$", "Delete the cell."),
]


class MasterCell(msgspec.Struct, frozen=True):
    """One cell of a master.

    where: the notebook and the cell, for an author's error messages.
    regions: the indices of the lines from each BEGIN marker to its END, markers included.
    """

    where: str
    kind: Literal["code", "markdown", "raw"]
    source: str
    is_illustration: bool
    regions: list[range]

    @property
    def lines(self) -> list[str]:
        """The source, line by line."""
        return self.source.split("\n")

    @property
    def statements(self) -> list[ast.stmt]:
        """The code without its magics. Empty if it cannot be read as Python."""
        try:
            return self.parse()
        except SyntaxError:
            return []

    def parse(self) -> list[ast.stmt]:
        """The cell's statements without its magics. Raises SyntaxError."""
        return _parse(self.source)

    def inside(self, region: range) -> list[str]:
        """The lines between a region's markers."""
        return self.lines[region.start + 1 : region.stop - 1]

    def indented(self, code: str, like: int) -> str:
        """Some code, indented as far as the line with this index."""
        line = self.lines[like]
        return textwrap.indent(code, line[: len(line) - len(line.lstrip())])

    def replacing(self, replacements: dict[range, list[str]]) -> str:
        """The source, with other lines in place of these ranges of lines."""
        lines = self.lines
        for region in sorted(replacements, key=lambda region: -region.start):
            lines[region.start : region.stop] = replacements[region]
        return "\n".join(lines)


class _Metadata(msgspec.Struct):
    tags: list[str] = []
    nbgrader: dict[str, Any] = {}


class _Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str]
    metadata: _Metadata


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_master(path: Path, slip: Slip = refuse, has_test_cells: bool = False) -> list[MasterCell]:
    """Read a master's cells. Anything that would release an answer is reported to `slip`.

    has_test_cells: whether it is a `CellAssignment`'s, which has more markers and checks them.
    """
    try:
        notebook = msgspec.json.decode(path.read_bytes(), type=_Notebook)
    except msgspec.DecodeError as error:
        raise Refusal(f"{path.name} is no notebook ({error}). Save it from JupyterLab.") from error
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        where, source = f"{path.name}, cell {number}", "".join(cell.source).replace("\r\n", "\n")
        regions = _regions(where, source, slip) if "solution" in source.lower() else []
        is_illustration = "illustration" in cell.metadata.tags and cell.cell_type == "code"
        if regions and is_illustration:
            slip(f"{where}: an exercise cannot be an illustration. Remove the tag.")
        cells.append(
            MasterCell(where, cell.cell_type, source, is_illustration and not regions, regions)
        )
        if not has_test_cells:
            _report_foreign_markers(cells[-1], cell.metadata, slip)
    return cells


def _report_foreign_markers(cell: MasterCell, metadata: _Metadata, slip: Slip) -> None:
    released = cell.replacing({region: [] for region in cell.regions})
    is_answer = metadata.nbgrader.get("solution") or {"solution", "answer"} & set(metadata.tags)
    if is_answer and not cell.regions and released.strip():
        slip(f"{cell.where}: its metadata calls this a solution, yet it would be released. {_OURS}")
    for kinds, pattern, fix in _FOREIGN:
        if cell.kind in kinds and (marker := re.search(pattern, released)):
            shown = marker[0].strip()[-40:]
            slip(f"{cell.where}: `{shown}` hides nothing here, so it would be released. {fix}")
            return


def _regions(where: str, source: str, slip: Slip) -> list[range]:
    """Where a marker is missing, the region runs to the cell's edge, so that reading can go on."""
    regions: list[range] = []
    lines, start = source.split("\n"), None
    for index, line in enumerate(lines):
        marker = _MARKER.fullmatch(line)
        if marker is None and (marker := _MISSPELT.search(line)):
            slip(
                f"{where}, line {index + 1}: put the marker on a line of its own, "
                "as ### BEGIN SOLUTION or ### END SOLUTION."
            )
        if marker is None:
            continue
        if (marker[1] or marker[2]).upper() == "BEGIN":
            if start is not None:
                break
            start = index
            continue
        if start is None:
            slip(f"{where}, line {index + 1}: add the missing ### BEGIN SOLUTION above.")
            start = regions[-1].stop if regions else 0
        regions.append(range(start, index + 1))
        start = None
    if start is not None:
        slip(f"{where}, line {start + 1}: add the missing ### END SOLUTION below.")
        ends = (i for i in range(start, len(lines)) if lines[i].startswith("check("))
        regions.append(range(start, next(ends, len(lines))))
    return regions


@lru_cache(maxsize=1024)
def _parse(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:
        timed = re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)
        return ast.parse(re.sub(r"(?m)^([ \t]*)[%!]", r"\1pass  #", timed)).body
