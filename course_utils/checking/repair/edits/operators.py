"""Edits of operators, comparisons, signs, brackets and the order of operands."""

import ast
from typing import Any

from course_utils.checking.repair.edits.edit import Proposals
from course_utils.checking.repair.edits.trace import Trace, is_count
from course_utils.checking.repair.syntax import Slot, build, called, like

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult, ast.Sub],
    ast.MatMult: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS: dict[type, list[type]] = {
    ast.Eq: [ast.NotEq, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
}


def operators(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Another operator, such as `@` for `*`."""
    match node:
        case ast.BinOp(left, operator, right):
            for other in OPERATORS.get(type(operator), []):
                # `1 - p` made into `1 / p` cancels other faults, and undoes no real slip.
                if other in (ast.Mult, ast.Div) and _is_one_plus_or_minus(node):
                    continue
                if other is not ast.MatMult or (trace.shape(left) and trace.shape(right)):
                    yield "operator", like(node, op=other())
            if isinstance(operator, ast.Mult) and getattr(right, "value", None) == 2:
                yield "operator", like(node, op=ast.Pow())
            if isinstance(operator, ast.BitXor):  # which also binds more loosely than `**`
                if isinstance(right, ast.BinOp):
                    yield "operator", like(right, left=build("a ** b", a=left, b=right.left))
                if isinstance(left, ast.BinOp):
                    yield "operator", like(left, right=build("a ** b", a=left.right, b=right))
            if isinstance(operator, ast.Mult | ast.MatMult) and trace.shape(left):
                yield "operator", build("_np.outer(a, b)", a=left, b=right)
        case ast.BoolOp(operator, [left, right]):
            is_and = isinstance(operator, ast.And)
            yield "operator", build("a or b" if is_and else "a and b", a=left, b=right)
            yield "operator", build("a & b" if is_and else "a | b", a=left, b=right)
        case ast.Call(ast.Attribute(_, "dot"), [left, right], []):
            yield "function", build("a * b", a=left, b=right)


def comparisons(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Another comparison, such as `>` for `>=`."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        for other in _COMPARISONS.get(type(node.ops[0]), []):
            yield "comparison", like(node, ops=[other()])


def signs(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Drop a `-`, a `~` or a `not`."""
    if isinstance(node, ast.UnaryOp):
        yield "sign", node.operand


def brackets(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Group the same operands otherwise, or move one into or out of a call."""
    if isinstance(node, ast.Call) and called(node) in ("round", "around", "clip"):
        return  # moved onto a part that it leaves unchanged, such a call is in effect deleted
    match node:
        case ast.BinOp(left, _, right):
            if isinstance(left, ast.BinOp):
                yield "brackets", like(left, right=like(node, left=left.right))
                if isinstance(inner := left.left, ast.BinOp):  # a / b * c * d
                    product = like(node, left=like(left, left=inner.right))
                    yield "brackets", like(inner, right=product)
            if isinstance(right, ast.BinOp):
                yield "brackets", like(right, left=like(node, right=right.left))
            if isinstance(left, ast.UnaryOp):
                yield "brackets", like(left, operand=like(node, left=left.operand))
            for side in ("left", "right"):
                match call := getattr(node, side):
                    case ast.Call(args=[first, *rest]):
                        if called(call) != "len":  # `len(a - 1)` only deletes the `- 1`
                            moved = like(node, **{side: first})
                            yield "brackets", like(call, args=[moved, *rest])
                    case ast.Call(ast.Attribute(owner) as method, []):
                        method = like(method, value=like(node, **{side: owner}))
                        yield "brackets", like(call, func=method)
        case ast.Call(args=[ast.BinOp(left, _, right) as inner, *rest]):
            # Left round a mere constant, the call would in effect be deleted.
            if not isinstance(left, ast.Constant):
                yield "brackets", like(inner, left=like(node, args=[left, *rest]))
            if not isinstance(right, ast.Constant):
                yield "brackets", like(inner, right=like(node, args=[right, *rest]))
        case ast.Call(args=[ast.Call(args=[innermost]) as inner], keywords=[]):
            yield "order", like(inner, args=[like(node, args=[innermost])])


def orders(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Exchange two operands, branches, arguments or items."""
    match node:
        case ast.BinOp(left, ast.Sub()) if (
            is_count(trace.values.get(left))
            and is_count(trace.values.get(node))
            and trace.values[node] > 0
        ):
            pass  # nobody writes `n - 2` for `2 - n`: that would only undo a sign elsewhere
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult(), right):
            yield "order", like(node, left=right, right=left)
        case ast.IfExp(_, body, orelse):
            yield "order", like(node, body=orelse, orelse=body)
        case ast.Tuple(items) if isinstance(slot.parent, ast.Assign) and any(
            isinstance(each, ast.Constant) for each in items
        ):
            pass  # in `best, lowest = first, 0` that would only give both other starting values
        case ast.Call(args=items) | ast.Tuple(elts=items) | ast.List(elts=items):
            field = "args" if isinstance(node, ast.Call) else "elts"
            for i in range(len(items) - 1 if len(items) <= 5 else 0):
                swapped = [*items[:i], items[i + 1], items[i], *items[i + 2 :]]
                yield "order", like(node, **{field: swapped})


def _is_one_plus_or_minus(node: ast.BinOp) -> bool:
    has_one = any(isinstance(e, ast.Constant) and e.value == 1 for e in (node.left, node.right))
    return has_one and isinstance(node.op, ast.Add | ast.Sub)
