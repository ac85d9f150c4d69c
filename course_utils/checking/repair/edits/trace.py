"""The values that a function's expressions took on one failing example."""

import ast
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.repair.sandbox import is_added
from course_utils.checking.repair.syntax import Slot, slots


class Trace:
    """One run of a function, from which the edits that could make sense are chosen.

    tree: the function.
    values: the value that each of its expressions took.
    arguments: the values of its parameters, for they may never be read.

    `slots` are the positions of the expressions that ran, and `variables` the function's own.
    """

    def __init__(
        self, tree: ast.FunctionDef, values: dict[ast.AST, Any], arguments: dict[str, Any]
    ) -> None:
        self.tree, self.values = tree, values
        self.slots = [slot for slot in slots(tree) if self._has_run(slot)]
        self.variables = dict(arguments)
        own = {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                own.add(node.id)
            if isinstance(node, ast.Assign):
                self._note_assignment(node.targets[0], values.get(node.value))
        for node, value in values.items():
            if isinstance(node, ast.Name) and node.id in own:
                self.variables.setdefault(node.id, value)

    def shape(self, node: ast.AST) -> tuple[int, ...] | None:
        """The shape of an expression's value, if that was a number or a table of them."""
        return shape_of(self.values.get(node))

    def inner_shape(self, node: Any, slot: Slot) -> tuple[int, ...] | None:
        """The shape of a number or array on the way to the result. Relations cover the result."""
        if isinstance(node, ast.Constant) or isinstance(slot.parent, ast.Return | ast.Expr):
            return None
        if isinstance(slot.parent, ast.Attribute) and slot.parent.attr in ("shape", "T"):
            return None
        return self.shape(node)

    def _note_assignment(self, target: ast.expr, value: Any) -> None:
        """A variable that is never read leaves no other trace, and may be the one meant."""
        if isinstance(target, ast.Name):
            self.variables.setdefault(target.id, value)
        elif isinstance(target, ast.Tuple) and isinstance(value, tuple):
            for name, part in zip(target.elts, value):
                self._note_assignment(name, part)

    def _has_run(self, slot: Slot) -> bool:
        """No edit of a statement that was never reached can change the result."""
        node = slot.get()
        if not isinstance(node, ast.expr) or is_added(node):
            return False
        if isinstance(node, ast.Name) or node in self.values or slot.parent in self.values:
            return True
        return any(each in self.values for each in ast.walk(node))


def is_count(value: Any) -> bool:
    """Whether a value is a whole number, and not a truth value."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_data(value: Any) -> bool:
    """Whether a value is a number, a text or a table, and not a function or a model."""
    return isinstance(value, Number | np.ndarray | pd.Series | pd.DataFrame | list | str)


def shape_of(value: Any) -> tuple[int, ...] | None:
    """The shape of a number or of a table of them. None for anything else."""
    if isinstance(value, Number | np.bool_):
        return ()
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return value.shape
    if isinstance(value, list) and value:
        with suppress(ValueError, TypeError):
            return np.asarray(value, dtype=float).shape
    return None
