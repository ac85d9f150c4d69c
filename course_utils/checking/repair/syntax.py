"""Walk a syntax tree by position, and change it for a moment."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any


@dataclass(frozen=True)
class Slot:
    """A position in a tree: a field of a node, and an index if that field is a list."""

    parent: ast.AST
    field: str
    position: int | None = None

    def get(self) -> Any:
        """What is in this position now."""
        held = getattr(self.parent, self.field)
        return held if self.position is None else held[self.position]

    def put(self, node: Any) -> None:
        """Replace what is in this position."""
        if self.position is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.position] = node


Change = tuple[Slot, Any]


def slots(node: ast.AST) -> Iterator[Slot]:
    """The position of every expression and statement that bears on the result, innermost first."""
    for field, held in ast.iter_fields(node):
        children = enumerate(held) if isinstance(held, list) else [(None, held)]
        for position, child in children:
            if isinstance(child, ast.AST) and not _only_reports(child):
                yield from slots(child)
                if isinstance(child, ast.expr | ast.stmt):
                    yield Slot(node, field, position)


def _only_reports(node: ast.AST) -> bool:
    match node:
        case (
            ast.Raise() | ast.Assert() | ast.JoinedStr() | ast.Expr(ast.Constant()) | ast.pattern()
        ):
            return True
        case ast.Call(ast.Name("print" | "display")):
            return True
    return False


@contextmanager
def changed(changes: Iterable[Change]) -> Iterator[None]:
    """Make the changes, and undo them afterwards. This is far quicker than copying the tree."""
    before = []
    try:
        for slot, node in changes:
            before.append((slot, slot.get()))
            slot.put(node)
        yield
    finally:
        for slot, node in reversed(before):
            slot.put(node)


def combined(one: list[Change], other: list[Change]) -> list[Change]:
    """Two lists of changes as one, even if one of them lies inside a node that the other copies."""
    changes = [*one, *other]
    for inner, outer in ((one, other), (other, one)):
        replacements = {slot.get(): node for slot, node in inner if isinstance(node, ast.AST)}
        for _, copied in outer:
            for slot in slots(copied) if isinstance(copied, ast.AST) else ():
                if slot.get() in replacements and (slot, replacements[slot.get()]) not in changes:
                    changes.append((slot, replacements[slot.get()]))
    return changes


def build(template: str, **parts: Any) -> Any:
    """An expression from a template, as in `build("1 - a", a=node)`."""

    def fill(node: Any) -> Any:
        if isinstance(node, list):
            return [fill(item) for item in node]
        if isinstance(node, ast.Name) and node.id in parts:
            return parts[node.id]
        if isinstance(node, ast.expr | ast.keyword):
            return like(node, **{field: fill(getattr(node, field)) for field in node._fields})
        return node

    return fill(_parsed(template))


@lru_cache(maxsize=512)
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


def like(node: Any, **fields: Any) -> Any:
    """A shallow copy of a node, with some of its fields replaced."""
    return type(node)(**(vars(node) | fields))


def called(call: ast.Call) -> str:
    """The name of the function or method that is called, or "" if it has none."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_index(slot: Slot) -> bool:
    """Whether this position is an index, or a bound of a slice."""
    return slot.field == "slice" or isinstance(slot.parent, ast.Slice)
