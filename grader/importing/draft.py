"""A master in the making, which each tool's converter fills in."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import nbformat

from grader.course.tested import markup


@dataclass
class Draft:
    """The converted cells, and what goes with them.

    tool: "nbgrader" or "otter".
    files, private_files: the paths that the source lists, for everyone and for grading only.
    public_text: the text that, by naming a file, has it released.
    seeds: the keys of the settings file that concern seeds.
    notes: what could not be carried over, each with its place and what to do.
    """

    tool: str
    cells: list[Any] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    private_files: list[str] = field(default_factory=list)
    public_text: str = ""
    seeds: dict[str, int | str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, kind: str, lines: list[str], attachments: Any = None) -> None:
        """Append a cell. Outputs and metadata are left behind."""
        new_cell = getattr(nbformat.v4, f"new_{kind}_cell")
        cell = new_cell("\n".join(lines), id=f"cell-{len(self.cells)}")
        if attachments and kind != "code":
            cell.attachments = attachments
        self.cells.append(cell)


def toml_value(value: object) -> str:
    """A number, truth value, string or list of strings, all of which TOML writes as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def header(word: str, name: str, points: float, **options: object) -> str:
    """A `### TEST` or `### MARKED` line. Options that are false or empty are left out."""
    stated = {"name": re.sub(r"[^\w.-]+", "_", name), "points": points}
    stated |= {key: value for key, value in options.items() if value}
    return f"{word} " + ", ".join(f"{key}={toml_value(value)}" for key, value in stated.items())


def indent_of(line: str) -> str:
    """The spaces and tabs with which a line begins."""
    return line[: len(line) - len(line.lstrip())]


def solution(lines: list[str], prompt: list[str] | None = None, indent: str = "") -> list[str]:
    """Lines between solution markers. Students get `prompt`, or if that is None the usual stub."""
    stated = [f"{indent_of(line)}{markup.PROMPT} {line.strip()}".rstrip() for line in prompt or []]
    if prompt == []:
        stated = [indent + markup.NO_PROMPT]
    return [indent + markup.BEGIN_SOLUTION, *stated, *lines, indent + markup.END_SOLUTION]
