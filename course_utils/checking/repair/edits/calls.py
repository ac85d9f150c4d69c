"""Edits of calls: which function, along which axis, and with which options."""

import ast
from typing import Any

from course_utils.checking.repair.edits.edit import Proposals
from course_utils.checking.repair.edits.trace import Trace
from course_utils.checking.repair.syntax import Slot, build, called, like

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


def axes(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Another axis, or one that is kept."""
    if not isinstance(node, ast.Call) or called(node) not in _TAKE_AN_AXIS:
        return
    if any(keyword.arg == "axis" for keyword in node.keywords):
        yield "shape", _with_options(node, keepdims=True)
    else:
        data = [getattr(node.func, "value", node), *node.args[:1]]
        if all(len(trace.shape(each) or ()) < 2 for each in data):
            return
    for axis in (0, 1, None):
        yield "axis", _with_options(node, axis=axis)
    for axis in (1, 0):
        yield "axis", _with_options(node, axis=axis, keepdims=True)


def functions(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """A function that is often taken for this one."""
    if not isinstance(node, ast.Call):
        return
    name = called(node)
    for other in dict.fromkeys(e for family in _CONFUSED if name in family for e in family):
        if other != name:
            is_method = isinstance(node.func, ast.Attribute)
            function = like(node.func, attr=other) if is_method else build(f"_np.{other}")
            yield "function", like(node, func=function)


def options(node: Any, slot: Slot, trace: Trace) -> Proposals:
    """Set an option that is often forgotten, or drop one."""
    if not isinstance(node, ast.Call):
        return
    for option, value in _OPTIONS.get(called(node), []):
        yield "option", _with_options(node, **{option: value})
    for keyword in node.keywords:
        if keyword.arg != "axis":
            yield "option", like(node, keywords=[k for k in node.keywords if k is not keyword])


def _with_options(call: ast.Call, **options: Any) -> ast.Call:
    written = ", ".join(f"{k}={getattr(v, '__name__', v)}" for k, v in options.items())
    kept = [keyword for keyword in call.keywords if keyword.arg not in options]
    return like(call, keywords=[*kept, *build(f"f({written})").keywords])
