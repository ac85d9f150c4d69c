"""Edits of whole statements: how a variable is updated, and what is inside a block."""

import ast
from collections.abc import Iterator
from typing import Any

from course_utils.checking.repair.edits.edit import Edit
from course_utils.checking.repair.edits.operators import OPERATORS
from course_utils.checking.repair.edits.trace import Trace
from course_utils.checking.repair.syntax import Slot, build, like, slots


def statements(trace: Trace) -> Iterator[Edit]:
    """`=` for `+=` and the reverse, keeping a result that was dropped, and indentation."""
    for slot in slots(trace.tree):
        match node := slot.get():
            case ast.AugAssign(target, operator, value):
                for other in OPERATORS.get(type(operator), []):
                    yield Edit("operator", node, [(slot, like(node, op=other()))])
                yield Edit("update", node, [(slot, _assignment(node, target, value))])
                if isinstance(target, ast.Name):
                    total = like(build(f"{target.id} + a", a=value), op=operator)
                    yield Edit("in place", node, [(slot, _assignment(node, target, total))])
            case ast.Assign([target], value) if _is_block(slot.parent):
                if isinstance(target, ast.Name | ast.Subscript):
                    total = ast.copy_location(ast.AugAssign(target, ast.Add(), value), node)
                    yield Edit("update", node, [(slot, total)])
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)), args) as call):
                names = [owner, *(each.id for each in args[:1] if isinstance(each, ast.Name))]
                for name in names:
                    if name in trace.variables and trace.values.get(call) is not None:
                        target = like(build(name), ctx=ast.Store())
                        kept = _assignment(node, target, call)
                        yield Edit("discarded", node, [(slot, kept)])
            case ast.For() | ast.While() | ast.If():
                yield from _indentations(node, slot)


def _indentations(block: Any, slot: Slot) -> Iterator[Edit]:
    """Move the last line out of a block, or the line after a loop into it."""
    if slot.position is None or block.orelse:
        return
    outer = Slot(slot.parent, slot.field)
    before, after = outer.get()[: slot.position], outer.get()[slot.position + 1 :]
    if len(block.body) > 1:
        last = block.body[-1]
        moved = [*before, like(block, body=block.body[:-1]), last, *after]
        yield Edit("indentation", last, [(outer, moved)])
        first = block.body[0]
        if isinstance(first, ast.Assign) and not isinstance(block, ast.If):
            moved = [*before, first, like(block, body=block.body[1:]), *after]
            yield Edit("indentation", first, [(outer, moved)])
    if after and not isinstance(after[0], ast.Return):
        moved = [*before, like(block, body=[*block.body, after[0]]), *after[1:]]
        yield Edit("indentation", after[0], [(outer, moved)])


def _assignment(original: ast.stmt, target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.copy_location(ast.Assign([target], value), original)


def _is_block(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While | ast.If)
