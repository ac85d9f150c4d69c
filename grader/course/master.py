"""Read a master notebook and find the regions between its solution markers."""

import re
from pathlib import Path
from typing import Literal

import msgspec

from grader.errors import Refusal

_MARKER = re.compile(r"\s*#+\s*(BEGIN|END)\s+SOLUTION\s*#*\s*", re.I)


class MasterCell(msgspec.Struct, frozen=True):
    where: str  # the notebook and the cell, for an author's error messages
    kind: Literal["code", "markdown", "raw"]
    source: str
    is_illustration: bool
    regions: list[range]  # indices of lines, markers included

    @property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    def inside(self, region: range) -> list[str]:
        return self.lines[region.start + 1 : region.stop - 1]

    def replacing(self, replacements: dict[range, list[str]]) -> str:
        lines = self.lines
        for region in sorted(replacements, key=lambda region: -region.start):
            lines[region.start : region.stop] = replacements[region]
        return "\n".join(lines)


class _Metadata(msgspec.Struct):
    tags: list[str] = []


class _Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str]
    metadata: _Metadata


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_master(path: Path) -> list[MasterCell]:
    try:
        notebook = msgspec.json.decode(path.read_bytes(), type=_Notebook)
    except msgspec.DecodeError as error:
        raise Refusal(f"{path.name} is no notebook ({error}). Save it from JupyterLab.") from error
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        where, source = f"{path.name}, cell {number}", "".join(cell.source).replace("\r\n", "\n")
        if other := re.search(r"BEGIN (HIDDEN TESTS|MARK SCHEME)", source):  # nbgrader's
            raise Refusal(
                f"{where}: what follows {other[0]} would be released. "
                "Move tests to the checks file, and a rubric between the solution markers."
            )
        regions = _regions(where, source) if "solution" in source.lower() else []
        is_illustration = "illustration" in cell.metadata.tags and cell.cell_type == "code"
        if regions and is_illustration:
            raise Refusal(f"{where}: an exercise cannot be an illustration. Remove the tag.")
        cells.append(MasterCell(where, cell.cell_type, source, is_illustration, regions))
    return cells


def _regions(where: str, source: str) -> list[range]:
    regions, start = [], None
    for index, line in enumerate(source.split("\n")):
        marker = _MARKER.fullmatch(line)
        if marker is None:
            # A misspelt pair would release the answer between them.
            if re.search(r"(BEGIN|END)\W*_?SOLUTION|(?i:#\s*(begin|end)[ _-]*solution)", line):
                raise Refusal(f"{where}, line {index + 1}: put the marker on a line of its own.")
        elif marker[1].upper() == "BEGIN":
            if start is not None:
                break
            start = index
        elif start is None:
            raise Refusal(f"{where}, line {index + 1}: add the missing ### BEGIN SOLUTION above.")
        else:
            regions.append(range(start, index + 1))
            start = None
    if start is not None:
        raise Refusal(f"{where}, line {start + 1}: add the missing ### END SOLUTION below.")
    return regions
