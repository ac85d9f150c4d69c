"""Find the frames that a student has sorted or shuffled, and the order that they gave them.

That order is a choice too: arrays of results, and folds that go by position, follow from it.
"""

import ast
from collections.abc import Iterable

import numpy as np

from course_utils.checking.explain.values import all_numbers
from course_utils.checking.row_order import is_reordered
from course_utils.running.statements import Statement, statements
from grader.course.exercises import Exercise
from grader.execution.messages import Position, Selection
from grader.execution.notebook_run import LONG_CELL
from grader.execution.session import Session
from grader.records import Cell, Doubt
from grader.scoring.remote import Caller
from grader.scoring.solution import Solution

_SORTS = ("sort_values", "sort_index")


def read_orders(
    caller: Caller, solution: Solution, places: Iterable[tuple[Selection, str]]
) -> dict[str, list[int]]:
    """The row numbers of each variable, at the first of its places where they are reordered."""
    orders = {}
    for selection, name in places:
        if name not in orders:
            theirs = caller.call(selection, name, None).result
            right = solution.caller.call(Selection(selection.exercise), name, None).result
            if is_reordered(theirs, right):
                orders[name] = theirs.index.tolist()
    return orders


def doubt_of_order(step: Exercise, plain: Solution, ordered: Solution) -> Doubt | None:
    """A doubt if the order changes a step's right values, rather than only moving them about.

    Other folds are as good as the given ones, but the first rows of a sorted frame are no sample.
    """
    for name in step.variables:
        one, other = (
            all_numbers(each.caller.call(Selection(step.name), name, None).result)
            for each in (plain, ordered)
        )
        if one is None or other is None:
            continue
        one, other = np.sort(one, axis=None), np.sort(other, axis=None)
        if one.shape != other.shape or not np.allclose(one, other, 1e-3, 1e-4, equal_nan=True):
            detail = "It is right for the rows as the student reordered them, which changes it."
            return Doubt("overwritten_data", detail)
    return None


def own_sorts(session: Session) -> list[tuple[Position, str]]:
    """Each frame that a statement reorders for good, unless the master reorders that one too."""
    theirs = _sorts_in(session.cells)
    masters = {frame for _, frame in _sorts_in(session.assignment.solution)} if theirs else set()
    return [(at, frame) for at, frame in theirs if frame not in masters]


def _sorts_in(cells: list[Cell]) -> list[tuple[Position, str]]:
    return [
        ((number, index), frame)
        for number, cell in enumerate(cells, 1)
        if cell.kind == "code" and len(cell.source) <= LONG_CELL
        if any(word in cell.source for word in (*_SORTS, "frac"))
        for index, statement in enumerate(statements(cell.source))
        for frame in _frames_sorted_by(statement)
    ]


def _frames_sorted_by(statement: Statement) -> list[str]:
    """`cars`, for `cars = cars.copy().sort_values(...)` and for the same done in place."""
    frames = []
    for node in ast.walk(statement.node):
        match node:
            case ast.Call(ast.Attribute(source, method), keywords=keywords):
                options = {keyword.arg: ast.unparse(keyword.value) for keyword in keywords}
                is_shuffle = method == "sample" and options.get("frac") in ("1", "1.0")
                frame = _start_of_chain(source) if method in _SORTS or is_shuffle else None
                if frame and (frame in statement.flow.binds or "inplace" in options):
                    frames.append(frame)
    return frames


def _start_of_chain(node: ast.expr) -> str | None:
    match node:
        case ast.Name(name):
            return name
        case ast.Call(inner) | ast.Attribute(inner) | ast.Subscript(inner):
            return _start_of_chain(inner)
    return None
