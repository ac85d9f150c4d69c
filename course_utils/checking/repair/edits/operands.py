"""Edits of what is operated on: constants, labels, indices, variables and their shapes."""

import ast
import math
import re
from collections.abc import Iterator
from typing import Any

from course_utils.checking.repair.edits.edit import Edit, Proposals
from course_utils.checking.repair.edits.trace import Trace, is_count, is_data, shape_of
from course_utils.checking.repair.syntax import Slot, build, is_index, like

_GUARDS = (1e-10, 1e-12, 1e-15, 1e-8, 0)  # the usual epsilons and tolerances


def small_constants(trace: Trace) -> Iterator[Edit]:
    """Another epsilon. It is often written twice, so all its copies change together."""
    found: dict[float, list[Slot]] = {}
    for slot in trace.slots:
        match slot.get():
            case ast.Constant(float(value)) if 0 < value <= 0.01:
                found.setdefault(value, []).append(slot)
    for value, places in found.items():
        # A tolerance of 0 switches its test off, and so hides any slip in that test.
        is_tolerance = any(isinstance(slot.parent, ast.Compare) for slot in places)
        for other in _GUARDS:
            if other != value and (other or not is_tolerance):
                changes = [(slot, build(repr(other))) for slot in places]
                yield Edit("small constant", places[0].get(), changes)


def constants(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """A neighbouring number, the other truth value, or another label from the docstring."""
    if not isinstance(node, ast.Constant) or getattr(slot.parent, "arg", "") == "axis":
        return
    value = node.value
    others: list[Any] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, str):
        quoted = re.findall(r'"(\w+)"', _docstring(trace.tree))
        for label in dict.fromkeys([value.capitalize(), value.lower(), *quoted]):
            if label != value:
                yield "label", like(node, value=label)
    elif isinstance(value, int | float):
        others = [value + 1, value - 1, 0, 1, 2]
        if value and not is_index(slot) and not isinstance(slot.parent, ast.Call):
            others.append(0.5)
        if isinstance(slot.parent, ast.Call | ast.arguments) and 2 <= value <= 20:
            others.append(100)  # too few iterations
        if value in (0, 1) and isinstance(slot.parent, ast.Assign | ast.Tuple):
            others += [] if is_index(slot) else [math.inf, -math.inf]  # the best so far
    for other in dict.fromkeys(others):
        if other != value:
            yield "index" if is_index(slot) else "constant", like(node, value=other)


def indices(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Drop or turn an index, or move a count by one."""
    match node:
        case ast.Subscript(owner, index, ast.Load()) if is_data(trace.values.get(owner)):
            yield "index", owner
            if not isinstance(index, ast.Tuple) and len(trace.shape(owner) or ()) > 1:
                yield "index", like(node, value=build("a.T", a=owner))
            if isinstance(index, ast.Slice):
                yield (
                    "index",
                    like(node, slice=like(index, lower=index.upper, upper=index.lower)),
                )
        case ast.Call(ast.Name("range"), [stop]):
            yield "off by one", like(node, args=[build("1"), stop])
    if is_count(trace.values.get(node)) and not isinstance(node, ast.Constant):
        yield "off by one", build("a - 1", a=node)
        yield "off by one", build("a + 1", a=node)


def names(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Another variable with as many axes, or a variable for a fixed number."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        value = trace.values.get(node)
        is_undefined = node not in trace.values
        is_measured = _is_measured(slot)  # as in `len(X)`, where any array would do
        if is_undefined or is_data(value):
            for name, other in trace.variables.items():
                fits = shape_of(other) if is_measured else _could_replace(other, value)
                if name != node.id and (is_undefined or fits):
                    yield "name", like(node, id=name)
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        for name, other in trace.variables.items():  # a number that should not be fixed
            if shape_of(other) == () and node.value not in (0, 1):
                yield "constant", build(name)


def shapes(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Transpose a matrix, make a vector a column, or take one row."""
    shape = trace.inner_shape(node, slot)
    if shape and len(shape) == 2:
        yield "shape", build("a.T", a=node)
    if shape and len(shape) == 1 and isinstance(slot.parent, ast.BinOp):
        yield "shape", build("a[:, None]", a=node)
    if shape and isinstance(node, ast.Name) and not isinstance(slot.parent, ast.Subscript):
        for name, value in trace.variables.items():
            if is_count(value) and 0 <= value < shape[0]:
                yield "index", build(f"a[{name}]", a=node)


def _docstring(tree: ast.FunctionDef) -> str:
    match tree.body:
        case [_, ast.Expr(ast.Constant(str(text))), *_]:  # after the sandbox's first line
            return text
    return ""


def _is_measured(slot: Slot) -> bool:
    match slot.parent:
        case ast.Call(ast.Name("len")) | ast.Attribute(_, "shape" | "size"):
            return True
    return False


def _could_replace(other: Any, value: Any) -> bool:
    shape, other_shape = shape_of(value), shape_of(other)
    if shape is None or other_shape is None:
        return type(other) is type(value)
    if is_count(other) and abs(other) > 10_000:  # as a size or a power it could take for ever
        return False
    return len(shape) == len(other_shape)
