"""Flaws that show in the code itself, whatever else is wrong with it.

No edit has to pass for one of these to be seen, so a second slip does not hide it.
"""

import ast
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from course_utils.checking.repair.edits.trace import Trace

Flaw = Literal[
    "entrywise inverse",
    "idle loop",
    "inverted integers",
    "last lap",
    "length of a mask",
    "lost argument",
    "one lap",
    "unused",
]
Flaws = Iterator[tuple[Flaw, Any]]  # each with the node to point at


def flaws(trace: Trace) -> Flaws:
    """The flaws of one function, the surest first."""
    yield from _of_expressions(trace)
    for loop in ast.walk(trace.tree):
        if isinstance(loop, ast.For | ast.While):
            yield from _of_loop(loop, trace)
    yield from _unused_tables(trace)


def _of_expressions(trace: Trace) -> Flaws:
    for slot in trace.slots:
        match node := slot.get():
            case ast.BinOp(base, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))):
                shape = trace.shape(base) or ()
                if len(shape) == 2 and shape[0] == shape[1] > 1:
                    yield "entrywise inverse", node
            case ast.UnaryOp(ast.Invert(), operand):
                if _kind(trace.values.get(operand)) == "i":
                    yield "inverted integers", node
            case ast.Call(ast.Name("len"), [ast.Compare() as mask]) if trace.shape(mask):
                yield "length of a mask", node


def _of_loop(loop: ast.For | ast.While, trace: Trace) -> Flaws:
    exits = [n for n in ast.walk(loop) if isinstance(n, ast.Break | ast.Continue | ast.Return)]
    if isinstance(last := loop.body[-1], ast.Return) and exits == [last]:
        yield "one lap", last
    if isinstance(loop, ast.While):
        has_run = any(node in trace.values for each in loop.body for node in ast.walk(each))
        test = loop.test.values[-1]  # type: ignore[attr-defined]  # after the sandbox's guard
        if test in trace.values and not has_run:
            yield "idle loop", test
        return
    names = [node for node in ast.walk(trace.tree) if isinstance(node, ast.Name)]
    # An argument that was read before the loop may have done its job.
    above = {node.id for node in names if node.lineno <= loop.lineno and _is_read(node)}
    if getattr(loop.target, "id", "") in {each.arg for each in trace.tree.args.args} - above:
        yield "lost argument", loop.target
    below = {node.id for node in names if node.lineno > (loop.end_lineno or 0) and _is_read(node)}
    for statement in [] if exits else loop.body:
        match statement:
            case ast.Assign([ast.Name(name)]) if name in below - _read_in(loop):
                stores = [n for n in names if n.id == name and not _is_read(n)]
                if max(each.lineno for each in stores) == statement.lineno:
                    yield "last lap", statement


def _unused_tables(trace: Trace) -> Flaws:
    """A spare number, as in `n = len(y)`, is too often harmless to be remarked on."""
    read = _read_in(trace.tree)
    for node in ast.walk(trace.tree):
        match node:
            case ast.Assign([ast.Name(name) as target], value) if name not in read:
                if trace.shape(value) and not name.startswith("_"):
                    yield "unused", target


def _read_in(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    updated = {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
    return updated | {node.id for node in nodes if isinstance(node, ast.Name) and _is_read(node)}


def _is_read(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Load)


def _kind(value: Any) -> str:
    return value.dtype.kind if isinstance(value, np.ndarray) else ""
