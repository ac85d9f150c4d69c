"""Hold a step's variables at given values while a notebook runs.

The solution runs like this on a student's choices, and the student's later steps on right
earlier ones. A value is put in after each statement that sets it, so that what the student
derives from it in the same cell comes out right too. So are the student's other names for it, and
the columns in which they worked it out.
"""

import builtins
import pickle
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.own_columns import columns_added
from course_utils.checking.row_order import is_reordered
from course_utils.running.statements import Statement
from grader.execution.messages import Pin, Position

_COLLECTIONS = pd.DataFrame | pd.Series | np.ndarray | list | dict


class Pins:
    """The pinned values of one run, and the right functions that replace the notebook's.

    reserved: the names that the course gives a meaning, which are never taken for an alias.
    """

    def __init__(
        self,
        namespace: dict[str, Any],
        pins: list[Pin],
        replacements: dict[str, str],
        reserved: Collection[str] = (),
    ) -> None:
        self._namespace, self._reserved = namespace, reserved
        self._written: dict[str, list[Statement]] = {pin.name: [] for pin in pins}
        self._waiting = sorted(pins, key=lambda pin: pin.last)
        self.applied: set[str] = set()
        self._functions = {}
        for name, source in replacements.items():
            with suppress(Exception):  # the other replacements may be enough
                self._functions[name] = solution_of(name, source)
        namespace.update(self._functions)

    def reach(self, position: Position) -> None:
        """Put in every value of the steps that end at or before this position."""
        while self._waiting and self._waiting[0].last <= position:
            pin = self._waiting.pop(0)
            self.applied.add(pin.name)
            for name in pin.variables:
                self._put(pin, name)
            for name, pickled in pin.handed_on.items():
                # No check reads this one, so the student may have used its name for another thing.
                with suppress(Exception):
                    right, theirs = pickle.loads(pickled), self._namespace.get(name)
                    if theirs is None or type(theirs) is type(right):
                        self._namespace[name] = right

    def after_statement(self, position: Position, statement: Statement) -> None:
        """Put back whatever pinned value this statement has set."""
        self._namespace.update(self._functions)
        for pin in self._waiting:
            if pin.first <= position <= pin.last:
                self._written[pin.name].append(statement)
                if statement.mentions & pin.variables.keys():
                    for name in statement.flow.writes & pin.variables.keys():
                        self._put(pin, name)
                for name in statement.mentions & pin.orders.keys():
                    with suppress(Exception):  # the name may hold another thing so far
                        if sorted(pin.orders[name]) == list(self._namespace[name].index):
                            self._namespace[name] = self._namespace[name].loc[pin.orders[name]]

    def _put(self, pin: Pin, name: str) -> None:
        theirs = self._namespace.get(name)
        with suppress(Exception):
            self._namespace[name] = pickle.loads(pin.variables[name])
            self._namespace[name] = right = _in_the_style_of(theirs, self._namespace[name])
            if isinstance(theirs, _COLLECTIONS):  # equal numbers may be one object by chance
                self._put_in_copies(theirs, right, self._written[pin.name])

    def _put_in_copies(self, theirs: Any, right: Any, step: list[Statement]) -> None:
        """Mend `df` after `df = auto`, and `test["p"]` after `risk = test["p"]`."""
        columns = columns_added(statement.node for statement in step)
        for name, value in list(self._namespace.items()):
            if value is theirs:
                if name not in self._reserved:
                    self._namespace[name] = right
            elif isinstance(value, pd.DataFrame):
                for column in columns.intersection(value.columns):
                    _mend_column(value, column, theirs, right)
            elif type(value) is dict and not name.startswith("_"):
                value.update({key: right for key, entry in value.items() if entry is theirs})


def _mend_column(frame: pd.DataFrame, column: str, theirs: Any, right: Any) -> None:
    """Give a column the right values, if it holds just the student's wrong ones."""
    if isinstance(theirs, pd.DataFrame):
        theirs, right = theirs.get(column), right.get(column)
    if np.shape(right) == (len(frame),) and np.array_equal(frame[column], theirs):
        frame[column] = right if is_reordered(frame[column], right) else np.asarray(right)


def solution_of(name: str, source: str) -> Any:
    """Define a right answer in a namespace of its own, where no slip of the student's reaches."""
    apart = {"__name__": "solution", "__builtins__": builtins}
    exec(source, apart)
    return apart[name]


def _in_the_style_of(theirs: Any, right: Any) -> Any:
    """The right values, in the kind of container on which the student's later code relies."""
    if not isinstance(right, np.ndarray | pd.Series | pd.DataFrame | list):
        return right
    match theirs:
        case pd.DataFrame() if isinstance(right, pd.DataFrame):
            # Keep the columns that they added.
            if right.index.equals(theirs.index) or is_reordered(theirs, right):
                for column in theirs.columns.difference(right.columns, sort=False):
                    right[column] = theirs[column]
            for column in right.columns.intersection(theirs.columns):
                right[column] = _with_dtype_of(theirs[column], right[column])
            return right
        case pd.DataFrame() if np.ndim(right) == 2:
            rows, columns = np.shape(right)
            return pd.DataFrame(
                right,
                theirs.index if len(theirs) == rows else None,
                theirs.columns if theirs.shape[1] == columns else None,
            )
        case pd.Series() if np.ndim(right) == 1:
            if not isinstance(right, pd.Series):
                right = pd.Series(right, theirs.index if len(theirs) == len(right) else None)
            return _with_dtype_of(theirs, right)
        case np.ndarray():
            return _with_dtype_of(theirs, np.asarray(right))
        case list() if np.ndim(right) == 1:
            return list(right)
    return right


def _with_dtype_of(theirs: Any, right: Any) -> Any:
    """`~y` and `y - 1` each work for only one of True and False, and 1 and 0."""
    if {theirs.dtype.kind, right.dtype.kind} == {"b", "i"} and np.isin(right, (0, 1)).all():
        return right.astype(theirs.dtype)
    return right
