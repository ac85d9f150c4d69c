"""A master in the making, which each tool's converter fills in."""

import json
import re
import warnings
from pathlib import Path
from typing import Any

import nbformat
import yaml
from msgspec import Struct

from grader.course.tested import markup
from grader.errors import Refusal
from grader.intake.notebook import NEXT_STEP, Unreadable, read_notebook


class SourceCell(Struct):
    """A cell of an nbgrader source. `flags` is its nbgrader metadata."""

    where: str
    kind: str
    source: str
    flags: dict[str, Any]
    attachments: Any = None


class WholeFolder(Struct):
    """Says that students get all the files beside the notebook, as they do from nbgrader.

    include: patterns, one of which a file's name must match.
    hidden_text: the hidden tests of the folder's notebooks. A file that only they name stays back.
    """

    include: list[str]
    hidden_text: str


class Draft(Struct):
    """The converted cells, and what goes with them.

    tool: "nbgrader" or "otter".
    files, private_files: the paths that the source lists, for everyone and for grading only.
    student_files: those that students get and may edit, so that their own copy is graded.
    withheld: patterns for the names of files and folders that are never released.
    public_text: the text that, by naming a file, has it released.
    settings: the keys of the settings file that do not concern files.
    notes: what could not be carried over, each with its place and what to do.
    """

    tool: str
    cells: list[Any] = []
    files: list[str] = []
    private_files: list[str] = []
    student_files: list[str] = []
    withheld: list[str] = []
    whole_folder: WholeFolder | None = None
    public_text: str = ""
    settings: dict[str, Any] = {}
    notes: list[str] = []

    def add(self, kind: str, lines: list[str], attachments: Any = None) -> None:
        """Append a cell. Outputs and metadata are left behind."""
        new_cell = getattr(nbformat.v4, f"new_{kind}_cell")
        cell = new_cell("\n".join(lines), id=f"cell-{len(self.cells)}")
        if attachments and kind != "code":
            cell.attachments = attachments
        self.cells.append(cell)

    def is_students_own(self, name: str) -> bool:
        """Whether `student_files` names this file, or its folder."""
        path = Path(name)
        return any(path.is_relative_to(each) or path.name == each for each in self.student_files)


def read_source(path: Path) -> Any:
    """A teacher's Python notebook, in nbformat 4. Raises Refusal, saying what else the file is."""
    data = path.read_bytes()
    try:
        read_notebook(data)
    except Unreadable as error:  # its advice is for a student
        raise Refusal(str(error).removesuffix(NEXT_STEP).strip()) from error
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(data.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Refusal(f"it cannot be read ({error}). Save it again from Jupyter.") from error
    for cell in notebook.cells:
        cell.source = cell.source.replace("\r\n", "\n")
    return notebook


def read_yaml(text: str, where: str) -> dict[str, Any]:
    """The settings in some YAML. Raises Refusal if it is not a mapping."""
    try:
        config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise Refusal(f"{where}: its settings are not valid YAML. {error}") from error
    if not isinstance(config, dict):
        raise Refusal(f"{where}: write each setting as `key: value`.")
    return config


def toml_value(value: object) -> str:
    """A value as TOML, which writes numbers, truth values, strings and lists as JSON does."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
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
