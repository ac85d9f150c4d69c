"""Edits that take a step, a term or a factor away, or put one in."""

import ast
from typing import Any

from course_utils.checking.repair.edits.edit import Proposals
from course_utils.checking.repair.edits.trace import Trace, is_count
from course_utils.checking.repair.syntax import Slot, build, is_index


def extras(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Keep just one operand of an operator, a comparison or a call."""
    match node:
        case ast.Attribute(owner, "T"):
            yield "shape", owner
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            yield from (("extra", e) for e in (left, right) if not isinstance(e, ast.Constant))
        case ast.Call():
            for operand in (getattr(node.func, "value", node.func), *node.args[:2]):
                if trace.shape(operand) is not None and not isinstance(operand, ast.Constant):
                    yield "extra", operand


def missing_steps(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Apply a function that is often forgotten, such as a logarithm or an inverse."""
    shape = trace.inner_shape(node, slot)
    if shape is None or is_count(trace.values[node]) or is_index(slot):
        return
    templates = ["_np.log(a)", "_np.sqrt(a)", "a ** 2", "abs(a)", "1 - a", "_np.exp(a)"]
    if len(shape) == 2 and shape[0] == shape[1]:
        templates = ["_np.linalg.inv(a)", "_np.diag(a)", "_np.linalg.det(a)", *templates[:1]]
    if len(shape) == 1:
        templates += ["_np.sum(a)", "a[::-1]", "_np.sort(a)"]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult) and len(shape) == 1:
        templates.append("1 / (1 + _np.exp(-a))")
    for template in templates:
        yield "missing step", build(template, a=node)


def missing_factors(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Negate, halve or double a term."""
    is_term = isinstance(getattr(slot.parent, "op", None), ast.Add | ast.Sub)
    is_whole = isinstance(slot.parent, ast.Assign | ast.Call | ast.Tuple)
    if not (is_term or is_whole) or trace.inner_shape(node, slot) is None:
        return
    if not is_index(slot) and not is_count(trace.values[node]):
        yield "missing sign", build("-a", a=node)
        yield "factor", build("a / 2", a=node)
        yield "factor", build("a * 2", a=node)
