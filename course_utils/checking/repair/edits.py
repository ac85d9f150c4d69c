"""The small edits that undo common slips, the likeliest first.

The values that each expression took on a failing example rule most edits out before they are
tried: only a matrix is transposed, and a name is swapped only for one of the same shape.
"""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from typing import Any, Literal

import numpy as np
import pandas as pd

from course_utils.checking.repair.sandbox import is_added
from course_utils.checking.repair.syntax import Change, Slot, build, like, slots

Slip = Literal[
    "axis",
    "brackets",
    "comparison",
    "constant",
    "discarded",
    "extra step",
    "extra term",
    "factor",
    "function",
    "in place",
    "indentation",
    "index",
    "label",
    "missing sign",
    "missing step",
    "name",
    "off by one",
    "operator",
    "option",
    "order",
    "shape",
    "sign",
    "small constant",
    "update",
]

_OPERATORS: dict[type, list[type]] = {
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
# Functions and attributes that are taken for one another.
_CONFUSED = [
    family.split()
    for family in (
        "sum mean prod",
        "mean median",
        "sum cumsum",
        "max min argmax",
        "argmax argmin max",
        "idxmax idxmin max",
        "maximum minimum",
        "std var",
        "cov corrcoef",
        "log log10 log2 log1p exp",
        "sqrt square",
        "expit logit",
        "cdf sf pdf ppf",
        "ppf isf",
        "pdf logpdf",
        "all any",
        "zeros ones",
        "zeros_like ones_like",
        "dot outer multiply",
        "hstack vstack column_stack",
        "det trace",
        "sort argsort",
        "floor ceil round",
        "transform fit_transform",
        "predict predict_proba",
        "append extend",
    )
]
_TAKE_AN_AXIS = {
    *("sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "std", "var", "prod"),
    *("median", "all", "any", "norm", "logsumexp", "softmax", "cumsum", "diff", "delete"),
    *("concatenate", "stack", "append", "insert", "sort", "argsort"),
}
_OPTIONS: dict[str, list[tuple[str, Any]]] = {
    "var": [("ddof", 1), ("ddof", 0)],
    "std": [("ddof", 1), ("ddof", 0)],
    "cov": [("rowvar", False), ("ddof", 0)],
    "corrcoef": [("rowvar", False)],
    "zeros_like": [("dtype", float)],
    "empty_like": [("dtype", float)],
    "array": [("dtype", float)],
    "sorted": [("reverse", True)],
    "sort_values": [("ascending", False)],
}
_GUARDS = (1e-10, 1e-12, 1e-15, 1e-8, 0)  # the usual epsilons and tolerances


@dataclass(frozen=True)
class Edit:
    """One small change: the kind of slip that it undoes, the node to point at, and the change."""

    slip: Slip
    place: Any
    changes: list[Change]


Proposals = Iterator[tuple[Slip, Any]]  # each with the node to put in place of the present one


class Editor:
    """Proposes edits of one function.

    tree: the function.
    values: the value that each of its expressions took on a failing example.
    arguments: the values of its parameters there, for they may never be read.
    """

    def __init__(
        self, tree: ast.FunctionDef, values: dict[ast.AST, Any], arguments: dict[str, Any]
    ) -> None:
        self._tree, self._values = tree, values
        self._slots = self._slots_that_ran()
        self._variables = dict(arguments)
        own = {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                own.add(node.id)
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._variables.setdefault(node.targets[0].id, values.get(node.value))
        for node, value in values.items():
            if isinstance(node, ast.Name) and node.id in own:
                self._variables.setdefault(node.id, value)

    def stages(self) -> list[Iterator[Edit]]:
        """The edits in groups, from the likeliest and fewest to the most speculative."""
        return [
            self._small_constants(),
            self._statements(),
            self._each(self._operators, self._comparisons, self._axes, self._signs),
            self._each(self._orders, self._brackets, self._functions, self._options),
            self._each(self._constants, self._indices, self._extra_steps),
            self._each(self._names),
            self._each(self._shapes, self._extra_terms),
            self._each(self._missing_steps),
            self._each(self._missing_factors),
        ]

    @cached_property
    def _twins(self) -> dict[ast.AST, list[Slot]]:
        """For the first of several equal expressions, the positions of them all."""
        groups: dict[str, list[Slot]] = {}
        for slot in self._slots:
            if slot.get() in self._values and not isinstance(slot.get(), ast.Constant):
                groups.setdefault(ast.dump(slot.get()), []).append(slot)
        return {group[0].get(): group for group in groups.values() if 1 < len(group) <= 3}

    def _slots_that_ran(self) -> list[Slot]:
        """No edit of a statement that was never reached can change the result."""
        ran = []
        for slot in slots(self._tree):
            node = slot.get()
            if isinstance(node, ast.expr) and not is_added(node):
                near = (node, slot.parent, *ast.walk(node))
                if isinstance(node, ast.Name) or any(each in self._values for each in near):
                    ran.append(slot)
        return ran

    def _each(self, *rules: Callable[[Any, Slot], Proposals]) -> Iterator[Edit]:
        for rule in rules:
            for slot in self._slots:
                node = slot.get()
                for slip, replacement in rule(node, slot):
                    yield Edit(slip, _place(node, slot), [(slot, replacement)])
                    # A slip in an expression that is written twice is usually made twice.
                    if twins := self._twins.get(node):
                        yield Edit(slip, node, [(twin, replacement) for twin in twins])

    def _shape(self, node: ast.AST) -> tuple[int, ...] | None:
        return _shape(self._values.get(node))

    def _small_constants(self) -> Iterator[Edit]:
        """An epsilon is often written twice, so all its copies change together."""
        found: dict[float, list[Slot]] = {}
        for slot in self._slots:
            match slot.get():
                case ast.Constant(float(value)) if 0 < value <= 0.01:
                    found.setdefault(value, []).append(slot)
        for value, places in found.items():
            for other in _GUARDS:
                if other != value:
                    changes = [(slot, build(repr(other))) for slot in places]
                    yield Edit("small constant", places[0].get(), changes)

    def _statements(self) -> Iterator[Edit]:
        for slot in slots(self._tree):
            match node := slot.get():
                case ast.AugAssign(target, operator, value):
                    for other in _OPERATORS.get(type(operator), []):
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
                        if name in self._variables and self._values.get(call) is not None:
                            target = like(build(name), ctx=ast.Store())
                            kept = _assignment(node, target, call)
                            yield Edit("discarded", node, [(slot, kept)])
                case ast.For() | ast.While() | ast.If():
                    yield from _indentations(node, slot)

    def _operators(self, node: Any, slot: Slot) -> Proposals:
        match node:
            case ast.BinOp(left, operator, right):
                for other in _OPERATORS.get(type(operator), []):
                    # `1 - p` made into `1 / p` cancels other faults, and undoes no real slip.
                    if other in (ast.Mult, ast.Div) and _is_one_plus_or_minus(node):
                        continue
                    if other is not ast.MatMult or (self._shape(left) and self._shape(right)):
                        yield "operator", like(node, op=other())
                if isinstance(operator, ast.Mult) and getattr(right, "value", None) == 2:
                    yield "operator", like(node, op=ast.Pow())
                if isinstance(operator, ast.BitXor):  # which also binds more loosely than `**`
                    if isinstance(right, ast.BinOp):
                        yield "operator", like(right, left=build("a ** b", a=left, b=right.left))
                    if isinstance(left, ast.BinOp):
                        yield "operator", like(left, right=build("a ** b", a=left.right, b=right))
                if isinstance(operator, ast.Mult | ast.MatMult) and self._shape(left):
                    yield "operator", build("_np.outer(a, b)", a=left, b=right)
            case ast.BoolOp(operator, [left, right]):
                is_and = isinstance(operator, ast.And)
                yield "operator", build("a or b" if is_and else "a and b", a=left, b=right)
                yield "operator", build("a & b" if is_and else "a | b", a=left, b=right)
            case ast.Call(ast.Attribute(_, "dot"), [left, right], []):
                yield "function", build("a * b", a=left, b=right)

    def _comparisons(self, node: Any, slot: Slot) -> Proposals:
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            for other in _COMPARISONS.get(type(node.ops[0]), []):
                yield "comparison", like(node, ops=[other()])

    def _axes(self, node: Any, slot: Slot) -> Proposals:
        if not isinstance(node, ast.Call) or _called(node) not in _TAKE_AN_AXIS:
            return
        if any(keyword.arg == "axis" for keyword in node.keywords):
            yield "shape", _with_options(node, keepdims=True)
        else:
            data = [getattr(node.func, "value", node), *node.args[:1]]
            if all(len(self._shape(each) or ()) < 2 for each in data):
                return
        for axis in (0, 1, None):
            yield "axis", _with_options(node, axis=axis)
        for axis in (1, 0):
            yield "axis", _with_options(node, axis=axis, keepdims=True)

    def _signs(self, node: Any, slot: Slot) -> Proposals:
        if isinstance(node, ast.UnaryOp):
            yield "sign", node.operand

    def _brackets(self, node: Any, slot: Slot) -> Proposals:
        if isinstance(node, ast.Call) and _called(node) in ("round", "around", "clip"):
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
                            if _called(call) != "len":  # `len(a - 1)` only deletes the `- 1`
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

    def _orders(self, node: Any, slot: Slot) -> Proposals:
        match node:
            case ast.BinOp(left, ast.Sub()) if (
                _is_count(self._values.get(left))
                and _is_count(self._values.get(node))
                and self._values[node] > 0
            ):
                pass  # nobody writes `n - 2` for `2 - n`: that would only undo a sign elsewhere
            case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult(), right):
                yield "order", like(node, left=right, right=left)
            case ast.IfExp(_, body, orelse):
                yield "order", like(node, body=orelse, orelse=body)
            case ast.Call(args=items) | ast.Tuple(elts=items) | ast.List(elts=items):
                field = "args" if isinstance(node, ast.Call) else "elts"
                for i in range(len(items) - 1 if len(items) <= 5 else 0):
                    swapped = [*items[:i], items[i + 1], items[i], *items[i + 2 :]]
                    yield "order", like(node, **{field: swapped})

    def _functions(self, node: Any, slot: Slot) -> Proposals:
        if not isinstance(node, ast.Call):
            return
        name = _called(node)
        for other in dict.fromkeys(e for family in _CONFUSED if name in family for e in family):
            if other != name:
                is_method = isinstance(node.func, ast.Attribute)
                function = like(node.func, attr=other) if is_method else build(f"_np.{other}")
                yield "function", like(node, func=function)

    def _options(self, node: Any, slot: Slot) -> Proposals:
        if not isinstance(node, ast.Call):
            return
        for option, value in _OPTIONS.get(_called(node), []):
            yield "option", _with_options(node, **{option: value})
        for keyword in node.keywords:
            if keyword.arg != "axis":
                yield "option", like(node, keywords=[k for k in node.keywords if k is not keyword])

    def _constants(self, node: Any, slot: Slot) -> Proposals:
        if not isinstance(node, ast.Constant) or getattr(slot.parent, "arg", "") == "axis":
            return
        value = node.value
        others: list[Any] = []
        if isinstance(value, bool):
            others = [not value]
        elif isinstance(value, str):
            quoted = re.findall(r'"(\w+)"', _docstring(self._tree))
            for label in dict.fromkeys([value.capitalize(), value.lower(), *quoted]):
                if label != value:
                    yield "label", like(node, value=label)
        elif isinstance(value, int | float):
            others = [value + 1, value - 1, 0, 1, 2]
            if value and not _is_index(slot) and not isinstance(slot.parent, ast.Call):
                others += [0.5, -value]
            if isinstance(slot.parent, ast.Call | ast.arguments) and 2 <= value <= 20:
                others.append(100)  # too few iterations
        for other in dict.fromkeys(others):
            if other != value:
                yield "index" if _is_index(slot) else "constant", like(node, value=other)

    def _indices(self, node: Any, slot: Slot) -> Proposals:
        match node:
            case ast.Subscript(owner, index, ast.Load()) if _is_data(self._values.get(owner)):
                yield "index", owner
                if not isinstance(index, ast.Tuple) and len(self._shape(owner) or ()) > 1:
                    yield "index", like(node, value=build("a.T", a=owner))
                if isinstance(index, ast.Slice):
                    yield (
                        "index",
                        like(node, slice=like(index, lower=index.upper, upper=index.lower)),
                    )
            case ast.Call(ast.Name("range"), [stop]):
                yield "off by one", like(node, args=[build("1"), stop])
        if _is_count(self._values.get(node)) and not isinstance(node, ast.Constant):
            yield "off by one", build("a - 1", a=node)
            yield "off by one", build("a + 1", a=node)

    def _extra_steps(self, node: Any, slot: Slot) -> Proposals:
        match node:
            case ast.Attribute(owner, "T"):
                yield "shape", owner
            case ast.Call(ast.Attribute(owner)) if self._shape(owner) is not None:
                yield "extra step", owner
            case ast.Call(args=[first, *_]) if self._shape(first) is not None:
                yield "extra step", first

    def _extra_terms(self, node: Any, slot: Slot) -> Proposals:
        if isinstance(node, ast.BinOp):
            yield "extra term", node.left
            yield "extra term", node.right

    def _names(self, node: Any, slot: Slot) -> Proposals:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            value = self._values.get(node)
            is_undefined = node not in self._values
            is_measured = _is_measured(slot)  # as in `len(X)`, where any array would do
            if is_undefined or _is_data(value):
                for name, other in self._variables.items():
                    fits = _shape(other) if is_measured else _could_replace(other, value)
                    if name != node.id and (is_undefined or fits):
                        yield "name", like(node, id=name)
        elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
            for name, other in self._variables.items():  # a number that should not be fixed
                if _shape(other) == () and node.value not in (0, 1):
                    yield "constant", build(name)

    def _inner_shape(self, node: Any, slot: Slot) -> tuple[int, ...] | None:
        """The shape of a number or array on the way to the result. Relations cover the result."""
        if isinstance(node, ast.Constant) or isinstance(slot.parent, ast.Return | ast.Expr):
            return None
        if isinstance(slot.parent, ast.Attribute) and slot.parent.attr in ("shape", "T"):
            return None
        return self._shape(node)

    def _shapes(self, node: Any, slot: Slot) -> Proposals:
        shape = self._inner_shape(node, slot)
        if shape and len(shape) == 2:
            yield "shape", build("a.T", a=node)
        if shape and len(shape) == 1 and isinstance(slot.parent, ast.BinOp):
            yield "shape", build("a[:, None]", a=node)
        if shape and isinstance(node, ast.Name) and not isinstance(slot.parent, ast.Subscript):
            for name, value in self._variables.items():
                if _is_count(value) and 0 <= value < shape[0]:
                    yield "index", build(f"a[{name}]", a=node)

    def _missing_steps(self, node: Any, slot: Slot) -> Proposals:
        shape = self._inner_shape(node, slot)
        if shape is None or _is_count(self._values[node]) or _is_index(slot):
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

    def _missing_factors(self, node: Any, slot: Slot) -> Proposals:
        is_term = isinstance(getattr(slot.parent, "op", None), ast.Add | ast.Sub)
        is_whole = isinstance(slot.parent, ast.Assign | ast.Call | ast.Tuple)
        if not (is_term or is_whole) or self._inner_shape(node, slot) is None:
            return
        if not _is_index(slot) and not _is_count(self._values[node]):
            yield "missing sign", build("-a", a=node)
            yield "factor", build("a / 2", a=node)
            yield "factor", build("a * 2", a=node)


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


def _place(node: Any, slot: Slot) -> Any:
    """A bare index means little, so it is shown with what it indexes."""
    is_bare = isinstance(node, ast.Constant | ast.Name) and slot.field == "slice"
    return slot.parent if is_bare else node


def _assignment(original: ast.stmt, target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.copy_location(ast.Assign([target], value), original)


def _with_options(call: ast.Call, **options: Any) -> ast.Call:
    written = ", ".join(f"{k}={getattr(v, '__name__', v)}" for k, v in options.items())
    kept = [keyword for keyword in call.keywords if keyword.arg not in options]
    return like(call, keywords=[*kept, *build(f"f({written})").keywords])


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _docstring(tree: ast.FunctionDef) -> str:
    match tree.body:
        case [_, ast.Expr(ast.Constant(str(text))), *_]:  # after the sandbox's first line
            return text
    return ""


def _is_one_plus_or_minus(node: ast.BinOp) -> bool:
    has_one = any(isinstance(e, ast.Constant) and e.value == 1 for e in (node.left, node.right))
    return has_one and isinstance(node.op, ast.Add | ast.Sub)


def _is_block(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While | ast.If)


def _is_measured(slot: Slot) -> bool:
    match slot.parent:
        case ast.Call(ast.Name("len")) | ast.Attribute(_, "shape" | "size"):
            return True
    return False


def _is_index(slot: Slot) -> bool:
    return slot.field == "slice" or isinstance(slot.parent, ast.Slice)


def _is_count(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _is_data(value: Any) -> bool:
    return isinstance(value, Number | np.ndarray | pd.Series | pd.DataFrame | list | str)


def _shape(value: Any) -> tuple[int, ...] | None:
    """The shape of a number or of a table of them. None for anything else."""
    if isinstance(value, Number | np.bool_):
        return ()
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return value.shape
    if isinstance(value, list) and value:
        with suppress(ValueError, TypeError):
            return np.asarray(value, dtype=float).shape
    return None


def _could_replace(other: Any, value: Any) -> bool:
    shape, other_shape = _shape(value), _shape(other)
    if shape is None or other_shape is None:
        return type(other) is type(value)
    if _is_count(other) and abs(other) > 10_000:  # as a size or a power it could take for ever
        return False
    return len(shape) == len(other_shape)
