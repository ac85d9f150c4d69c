"""Columns that a student adds to a frame for their own use, which no check holds against them.

A step's frame is often the one that the student has been exploring, and rows taken from it carry
their columns along. Only a column that they made by name, and that the master has not made, is
their own: one that `get_dummies` or a merge leaves behind may be the very mistake.
"""

import ast
from collections.abc import Callable, Collection, Iterable
from typing import Any

import pandas as pd


def columns_added(code: Iterable[ast.stmt]) -> set[str]:
    """The columns that these statements make by name, other than from their own old values."""
    added: set[str] = set()
    for node in (node for statement in code for node in ast.walk(statement)):
        match node:
            case ast.Assign(targets, value):
                keys = [t.slice for t in targets if isinstance(t, ast.Subscript)]
                names = {name for key in keys for name in _column_names(key)}
                added |= names - _words(value)
            case ast.Call(ast.Attribute(attr="assign"), keywords=keywords):
                added |= {k.arg for k in keywords if k.arg and k.arg not in _words(k.value)}
            case ast.Call(ast.Attribute(attr="insert"), [_, ast.Constant(str(name)), *_]):
                added.add(name)
    return added


def without_own_columns(actual: Any, expected: Any, own: Callable[[], Collection[str]]) -> Any:
    """A student's frame without their own columns. Any other value is returned as it is.

    own: finds their own columns. It is called only if the frame has some to spare.
    """
    if not (isinstance(actual, pd.DataFrame) and isinstance(expected, pd.DataFrame)):
        return actual
    spare = {*actual.columns} - {*expected.columns}
    return actual.drop(columns=list(spare.intersection(own()))) if spare else actual


def _column_names(key: ast.expr) -> list[str]:
    """The columns in `frame["a"]`, `frame[["a", "b"]]` or `frame.loc[rows, "a"]`."""
    match key:
        case ast.Constant(str(name)):
            return [name]
        case ast.List(entries):
            return [name for entry in entries for name in _column_names(entry)]
        case ast.Tuple([_, columns]):
            return _column_names(columns)
    return []


def _words(expression: ast.expr) -> set[object]:
    """The attributes and constants by which an expression may read a column."""
    nodes = list(ast.walk(expression))
    attributes = {
        node.attr
        for node in nodes
        # `frame["date"].dt.month` reads no column of the name `month`.
        if isinstance(node, ast.Attribute) and getattr(node.value, "attr", "") not in ("dt", "str")
    }
    return {*attributes, *(node.value for node in nodes if isinstance(node, ast.Constant))}
