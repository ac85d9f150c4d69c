"""Write the student notebook and its public examples."""

import ast
import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import nbformat

from course_utils.checking.examples import ExampleSet
from course_utils.checking.flow import flows_of
from course_utils.checking.wire import Tree, decode, encode
from course_utils.running.statements import statements
from grader.course import Assignment
from grader.course.master import MasterCell
from grader.errors import Refusal

_STAMP = "released_sha256"
_OPTIONAL = {"amendments", "checks", "promises", "step"}


def notebook_text(assignment: Assignment) -> str:
    """The student notebook's file. Lecture cells keep their outputs, so that it reads unrun."""
    notebook = nbformat.read(assignment.path, as_version=4)
    telling = _cells_that_use_answers(assignment.master)
    for cell, master, released in zip(notebook.cells, assignment.master, assignment.released):
        cell.source = released.source
        cell.metadata.pop("execution", None)
        if master.regions:
            cell.pop("attachments", None)  # part of a model answer
        if cell.cell_type == "code":
            tells = master.where in telling
            # Outside illustrations, an answer may also reach an output by changing an object.
            if tells or not master.is_illustration or shows_widget(cell):
                cell.outputs, cell.execution_count = [], None
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = None
    notebook.metadata.pop("widgets", None)
    notebook.metadata.get("language_info", {}).pop("version", None)
    return stamped_text(notebook)


def stamped_text(notebook: Any) -> str:
    """A student notebook's file, with the digest by which later work in it is noticed."""
    notebook.metadata[_STAMP] = _digest(notebook)
    return nbformat.writes(notebook) + "\n"


def shows_widget(cell: Any) -> bool:
    """Whether a saved cell shows a slider or another widget."""
    kinds = (kind for output in cell.get("outputs", []) for kind in output.get("data", {}))
    return any("jupyter.widget" in kind for kind in kinds)


def _cells_that_use_answers(master: list[MasterCell]) -> set[str]:
    """The places of the cells that hold an answer, or read anything that stems from one."""
    placed = [
        (cell, statement.node)
        for cell in master
        if cell.kind == "code"
        for statement in statements(cell.source)
    ]
    telling: set[str] = set()  # the names that stem from answers
    places = set()
    for (cell, node), flow in zip(placed, flows_of(node for _, node in placed)):
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if cell.regions or flow.reads & telling or "ready" in flow.reads:
            places.add(cell.where)
            if not is_import:  # an illustration changes no object that it did not create
                telling |= set(flow.binds) if cell.is_illustration else flow.writes
        else:
            telling -= flow.replaces  # as when the next figure reuses `ax`
    return places


def refuse_if_worked_in(path: Path) -> None:
    """Raise Refusal if a released notebook's cells are no longer what `build` wrote."""
    if not path.exists():
        return
    try:
        notebook = nbformat.read(path, as_version=4)
        untouched = notebook.metadata.get(_STAMP) == _digest(notebook)
    except ValueError:
        untouched = False
    if not untouched:
        raise Refusal(f"Someone has worked in {path}. Move or delete it, then build again.")


def _digest(notebook: Any) -> str:
    sources = [cell.source for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()


def examples_text(example_sets: Iterable[ExampleSet], fingerprints: list[int]) -> str:
    """The examples file, with one exercise on each line."""

    def readable(tree: Tree) -> Tree:
        return encode(decode(tree), keep=lambda value: 0, binary=False)

    lines = []
    for example_set in example_sets:
        examples = [
            replace(each, arguments=readable(each.arguments), expected=readable(each.expected))
            for each in example_set.examples
        ]
        mistakes = [
            replace(each, outcomes=[replace(o, value=readable(o.value)) for o in each.outcomes])
            for each in example_set.mistakes
        ]
        entry = replace(example_set, examples=examples, mistakes=mistakes)
        lines.append(json.dumps(asdict(entry, dict_factory=_without_unused)))
    return '{"exercises": [\n' + ",\n".join(lines) + f'\n],\n\n"cells": {fingerprints}}}\n'


def _without_unused(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Leaves out the fields that few exercises use, where they are empty."""
    return {name: value for name, value in fields if value or name not in _OPTIONAL}


def is_current(path: Path, text: str) -> bool:
    """Whether a JSON file says the same, round-off apart: machines differ in the last digits."""
    try:
        return _alike(json.loads(path.read_bytes()), json.loads(text))
    except (FileNotFoundError, ValueError):
        return False


def _alike(old: Any, new: Any) -> bool:
    match old, new:
        case dict(), dict():
            return old.keys() == new.keys() and all(_alike(old[key], new[key]) for key in old)
        case list(), list():
            return len(old) == len(new) and all(map(_alike, old, new))
        case float(), float():
            return repr(old) == repr(new) or math.isclose(old, new, rel_tol=1e-8, abs_tol=1e-11)
    return old == new
