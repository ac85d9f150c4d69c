"""Read a catalogue of answers as source text, ready to run or to paste into a notebook."""

import ast
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from course_utils.checking.flow import flow_of
from grader.errors import Refusal

_flow = lru_cache(maxsize=1024)(flow_of)  # every entry and test asks about the same helpers


class Entry(Struct, frozen=True):
    """One catalogued answer.

    name: a mistake's name, or the description of another entry.
    source: code that answers the exercise, after the imports and helpers that it needs.
    incidental: whether a mistake is no misunderstanding, so that a near miss by it earns half.
    """

    kind: Literal["mistake", "wrong", "right"]
    exercise: str
    name: str
    message: str
    where: str
    source: str
    incidental: bool = False


def read_catalogue(path: Path, steps: Collection[str] = ()) -> list[Entry]:
    """The entries of a file, which need not exist. That of a step is its function's body."""
    if not path.exists():
        return []
    text = path.read_text(encoding="utf-8-sig")
    try:
        body = ast.parse(text).body
    except SyntaxError as error:
        raise Refusal(f"{path.name}, line {error.lineno}: {error.msg}.") from error
    lines = text.split("\n")
    helpers: list[ast.stmt] = []
    messages: dict[tuple[str, str], str] = {}
    entries = []
    for node in body:
        match node:
            case ast.FunctionDef() | ast.ClassDef() if (label := _label(node)) is not None:
                where = f"{path.name}, line {node.lineno}"
                try:
                    name, *message = [ast.literal_eval(argument) for argument in label.args]
                except ValueError as error:
                    raise Refusal(f"{where}: give the decorator plain strings.") from error
                kind = ast.unparse(label.func)
                words = messages.setdefault((node.name, name), "".join(message))
                if kind == "mistake" and not words:
                    raise Refusal(f"{where}: the first entry for a mistake needs its message.")
                own = "\n".join(lines[label.end_lineno : node.end_lineno])
                needed = needed_by(node, helpers)
                if node.name in steps:
                    own = "\n".join(map(ast.unparse, node.body))
                    given = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
                    needed = [helper for helper in needed if not _flow(helper).writes & given]
                source = "\n".join([*map(ast.unparse, needed), own])
                incidental = "incidental=True" in map(ast.unparse, label.keywords)
                entries.append(Entry(kind, node.name, name, words, where, source, incidental))  # type: ignore[arg-type]
            case ast.ImportFrom(module="grader.checks"):
                pass
            case _:
                helpers.append(node)
    return entries


def is_entry(node: ast.stmt) -> bool:
    """Whether a statement is a definition under `@mistake`, `@wrong` or `@right`."""
    return isinstance(node, ast.FunctionDef | ast.ClassDef) and _label(node) is not None


def needed_by(node: ast.stmt, earlier: list[ast.stmt]) -> list[ast.stmt]:
    """Those of the earlier statements that write a name which this one reads, directly or not."""
    wanted = _read_by(node) | {"*"}  # a star import may define anything
    needed: set[int] = set()
    writing = [(index, _flow(statement).writes) for index, statement in enumerate(earlier)]
    while more := {index for index, names in writing if names & wanted} - needed:
        needed |= more
        wanted = wanted.union(*(_read_by(earlier[index]) for index in more))
    return [earlier[index] for index in sorted(needed)]


@lru_cache(maxsize=1024)
def parts_of(node: ast.AST) -> tuple[ast.AST, ...]:
    """A node and all that it holds, remembered: walking trees is most of reading a course."""
    return tuple(ast.walk(node))


def _label(node: ast.FunctionDef | ast.ClassDef) -> ast.Call | None:
    match node.decorator_list:
        case [ast.Call(func=ast.Name(id="mistake" | "wrong" | "right")) as label, *_]:
            return label
    return None


def _read_by(statement: ast.stmt) -> set[str]:
    flow = _flow(statement)
    return flow.reads | flow.reads_later
