"""Promises: what an exercise's docstring says of every result, in a form that can be tested.

An author gives a clause and an expression, such as "each row adds up to 1" and
`result.sum(axis=1) == 1`. Comparisons are made entry by entry, and allow for round-off.
One that calls the answer `again` is left to `symmetries`.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from course_utils.checking.compare import Rule
from course_utils.checking.examples import Example, ExampleSet
from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree, decode

# A promise adds up entries that may each be off by the tolerance, and must not be the stricter.
_SLACK = 10


@dataclass(frozen=True)
class Breach:
    """A broken promise: its clause, and a sentence that points to an entry that breaks it."""

    clause: str
    evidence: str = ""


def find_breach(rule: Rule, names: Mapping[str, Any], strict: bool = False) -> Breach | None:
    """The first of the rule's promises that is broken.

    names: `result` and the arguments.
    strict: raise if a promise cannot be evaluated. Otherwise it is passed over, for a result of
        the wrong form is for other checks to judge.
    """
    for clause, expression in rule.promises.items():
        if is_symmetry(expression):
            continue
        try:
            with np.errstate(all="ignore"):
                evidence = _evidence_against(expression, {"np": np, **names}, rule)
        except Exception:
            if strict:
                raise
            continue
        if evidence is not None:
            return Breach(clause, evidence)
    return None


@lru_cache(maxsize=1024)
def is_symmetry(expression: str) -> bool:
    """Whether a promise needs a second call of the answer."""
    return re.search(r"\bagain\(", expression) is not None


def breach_on(example_set: ExampleSet, example: Example, outcome: Outcome) -> Breach | None:
    """The first promise that the answer breaks on this example."""
    if outcome.error or all(map(is_symmetry, example_set.rule.promises.values())):
        return None
    names = named_arguments(example_set, example)
    result = in_form_of(outcome.result, example.right.result)
    return find_breach(example_set.rule_for(example), names | {"result": result})


def named_arguments(example_set: ExampleSet, example: Example) -> dict[str, Any]:
    """An example's arguments, by the names of the parameters. They must not be changed."""
    args, kwargs = example.call
    return dict(zip(example_set.parameters, args)) | kwargs


def bind(parameters: Sequence[str], arguments: Tree) -> dict[str, Any]:
    """The arguments of a call, given as the tree of (args, kwargs), by name."""
    args, kwargs = decode(arguments) if arguments else ((), {})
    return dict(zip(parameters, args)) | kwargs


def in_form_of(result: Any, model: Any) -> Any:
    """A list or a frame may stand for an array, so make it one wherever the solution has one."""
    try:
        if isinstance(model, np.ndarray):
            return np.asarray(result)
        if isinstance(model, tuple) and len(result) == len(model):
            return tuple(map(in_form_of, result, model))
    except (TypeError, ValueError):
        pass  # it is wrong in form, which the comparison with the solution reports
    return result


@lru_cache
def parsed(expression: str) -> tuple[list[tuple[ast.expr, CodeType]], list[ast.cmpop]]:
    """The sides of a promise, each with its compiled code, and the comparisons between them."""
    tree = ast.parse(expression, mode="eval").body
    is_comparison = isinstance(tree, ast.Compare) and not any(
        isinstance(operator, ast.In | ast.NotIn | ast.Is | ast.IsNot) for operator in tree.ops
    )
    sides, operators = [tree], []
    if isinstance(tree, ast.Compare) and is_comparison:
        sides, operators = [tree.left, *tree.comparators], tree.ops
    return [(side, compile(ast.Expression(side), "<promise>", "eval")) for side in sides], operators


def _evidence_against(expression: str, names: dict[str, Any], rule: Rule) -> str | None:
    """None if the promise is kept. Otherwise a sentence, which may be empty."""
    sides, operators = parsed(expression)
    values = [np.asarray(eval(code, names)) for _, code in sides]
    if not operators:
        return None if values[0].all() else ""
    for position, operator in enumerate(operators):
        left, right = np.broadcast_arrays(*values[position : position + 2])
        kept = _holds(left, operator, right, rule)
        if not kept.all():
            where = tuple(int(i) for i in np.argwhere(np.atleast_1d(~kept))[0][: left.ndim])
            facts = [
                f"`{ast.unparse(node)}` is {_text(value[where])}"
                for (node, _), value in zip(sides[position:], (left, right))
                if any(isinstance(part, ast.Name) for part in ast.walk(node))
            ]
            at = f", at index {where[0] if len(where) == 1 else where}," if where else ""
            return f"In the example below{at} {' and '.join(facts)}."
    return None


def _holds(left: np.ndarray, operator: ast.cmpop, right: np.ndarray, rule: Rule) -> np.ndarray:
    equal = np.asarray(left == right)
    if isinstance(operator, ast.NotEq):
        return ~equal
    if "f" in (left.dtype.kind, right.dtype.kind):
        equal = np.isclose(left, right, _SLACK * rule.tolerance, _SLACK * rule.floor)
    elif isinstance(operator, ast.Lt | ast.Gt):
        equal = np.zeros_like(equal)
    if isinstance(operator, ast.Eq):
        return np.asarray(equal)
    return np.asarray(
        equal | (left < right if isinstance(operator, ast.Lt | ast.LtE) else left > right)
    )


def _text(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float | np.floating) else str(value)
