"""Symmetries: promises that call the answer a second time, with some arguments changed.

An author writes `result == again(X=X[::-1], y=y[::-1])` for "the order of the rows does not
matter". A symmetry needs no right result, so it can be told of an answer that is far from right.
It only explains a failure: it is never tried on an answer that passes, and costs no marks.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from course_utils.checking.compare import Agreement, Rule, compare
from course_utils.checking.examples import Example, ExampleSet
from course_utils.checking.explain.values import all_numbers
from course_utils.checking.promises import in_form_of, is_symmetry, named_arguments, parsed

# Both sides are the answer's own, so each may be off by the tolerance, and in other units.
_SLACK, _LEAST_TOLERANCE = 4, 1e-4


def symmetries_of(rule: Rule) -> list[str]:
    """The clauses of those promises that are symmetries, in the author's order."""
    return [clause for clause, expression in rule.promises.items() if is_symmetry(expression)]


def keeps(
    answer: Callable[..., Any], example_set: ExampleSet, clause: str, example: Example, result: Any
) -> bool:
    """Whether an answer that gave this result on this example keeps the symmetry.

    answer: must leave its arguments unchanged, for they are shared.

    It raises whatever the answer or the expression does, and `ArithmeticError` if a side is NaN.
    """
    arguments, model = named_arguments(example_set, example), example.right.result

    def again(**changes: Any) -> Any:
        # By position, for the student may have renamed the parameters.
        return in_form_of(answer(*(arguments | changes).values()), model)

    names = {"np": np, **arguments, "result": in_form_of(result, model), "again": again}
    sides, operators = parsed(example_set.rule.promises[clause])
    if [type(each) for each in operators] != [ast.Eq]:
        raise ValueError("a promise that calls `again` must be one equation, with `==`")
    with np.errstate(all="ignore"):
        left, right = (eval(code, names) for _, code in sides)
    if any(each is not None and np.isnan(each).any() for each in map(all_numbers, (left, right))):
        raise ArithmeticError("a side is NaN")
    rule = example_set.rule_for(example)
    tolerance = max(_SLACK * rule.tolerance, _LEAST_TOLERANCE)
    loose = replace(rule, tolerance=tolerance, floor=_SLACK * rule.floor)
    return compare(left, right, loose) != Agreement.DIFFERENT


def in_words(example_set: ExampleSet, clause: str) -> str:
    """A sentence that gives the two sides of a broken symmetry as code that a student can run."""
    equation: Any = ast.parse(example_set.rule.promises[clause], mode="eval").body
    speller = _Speller(example_set.name, example_set.parameters)
    equation = speller.visit(equation)
    left, right = map(ast.unparse, (equation.left, *equation.comparators))
    names = {node.id for node in ast.walk(equation) if isinstance(node, ast.Name)}
    where = "In the example below, " if names.intersection(example_set.parameters) else ""
    return f"{where}`{left}` should equal `{right}`, and with your function it does not."


class _Speller(ast.NodeTransformer):
    """Puts full calls of the exercise in place of `result` and `again`."""

    def __init__(self, name: str, parameters: Sequence[str]) -> None:
        self.name, self.parameters = name, parameters

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._call({}) if node.id == "result" else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if getattr(node.func, "id", "") != "again":
            return node
        return self._call({keyword.arg: keyword.value for keyword in node.keywords})

    def _call(self, changes: dict[str | None, ast.expr]) -> ast.Call:
        arguments = [changes.get(name, ast.Name(name)) for name in self.parameters]
        return ast.Call(ast.Name(self.name), arguments, [])
