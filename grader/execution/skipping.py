"""Choose the cells to run, leaving out those that cannot change any answer.

Drawing and simulating are most of what a notebook costs. An illustration that is as it was
released is taken on its author's word. One that the student has played with, or a plot of their
own, is left out only if its text shows that it shares nothing with the cells that are run.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache

from course_utils.checking.flow import Flow
from grader.execution.messages import CodeCell
from grader.execution.statements import Statement, statements

_INDIRECT = {"eval", "exec", "globals", "locals", "vars"}
_LISTING = {"display", "globals", "keys", "len", "list", "locals", "print", "sorted", "vars"}
_LISTED = "<all variables>"  # what a statement made of those alone is said to read
_DRAWING_MODULES = {"plots", "plt", "sns"}
# Names of what reaches past a cell's variables: to files, the shell, settings or an exercise.
_REACHES_OUT = re.compile(
    r"check|get_ipython|open|os|Path|shutil|sys|seed|setattr|__\w+|(dump|save|write)\w*"
    r"|set_(config|option|printoptions)|seterr|tofile|to_(csv|excel|json|parquet|pickle)"
)
_DEFINITIONS = ast.FunctionDef | ast.ClassDef
_IMPORTS = ast.Import | ast.ImportFrom


def worth_running(cells: list[CodeCell], graded: Collection[str] = ()) -> list[CodeCell]:
    """The cells that an answer could depend on, in order.

    graded: the names that checks read, such as those of the exercises.
    """
    notebook = _Notebook(cells)
    inputs = {cell: notebook.inputs_of_play(cell) for cell in cells if cell.may_be_play}
    idle = [cell for cell in cells if cell.skippable or inputs.get(cell) is not None]
    fresh = [cell for cell in cells if cell not in idle]
    # A listing of the variables reaches other code only as `_`, the last value shown.
    reads_last_shown = any("_" in _reads(cell, {"_"}) for cell in fresh)
    indirect = _INDIRECT | {_LISTED} if reads_last_shown else _INDIRECT
    of_interest = _INDIRECT.union(*map(binds, idle), *filter(None, inputs.values()))
    while fresh and idle:
        read = set().union(*(_reads(cell, of_interest) for cell in fresh))
        # What the student made may be the stuff of a figure that they put in the wrong place.
        made = set().union(*(binds(c) for c in fresh if inputs and not c.is_set_up))
        fresh = [
            cell
            for cell in idle
            if read & indirect
            or binds(cell) & read
            or (cell.may_be_play and not binds(cell).isdisjoint(graded))
            or (inputs.get(cell) or set()) & (read | made | set(graded))
        ]
        idle = [cell for cell in idle if cell not in fresh]
    return [cell for cell in cells if cell not in idle]


def binds(cell: CodeCell) -> set[str]:
    """The globals that a cell binds."""
    return _bound_by(cell.source)


@lru_cache(maxsize=1024)
def _bound_by(source: str) -> set[str]:
    # The name of a definition is known without reading its body.
    return set().union(
        *(
            {each.node.name} if isinstance(each.node, _DEFINITIONS) else each.binds
            for each in statements(CodeCell(0, source))
        )
    )


class _Notebook:
    """What is known of a whole notebook's names, for judging one cell of it."""

    def __init__(self, cells: list[CodeCell]) -> None:
        self._cells = cells

    def inputs_of_play(self, cell: CodeCell) -> set[str] | None:
        """The data that a cell reads, or None if it may do more than bind names and draw."""
        own = statements(cell)
        if not own or "*" in binds(cell) or self._is_seeded:
            return None
        reached = [*own, *self._called_by(own)]
        for statement in reached:
            if any(map(_REACHES_OUT.fullmatch, statement.mentions)):
                return None
            if statement.mentions & _INDIRECT and not _only_lists_variables(statement):
                return None
            for flow in _with_calls(statement.flow):
                if flow.changes - binds(cell) - _DRAWING_MODULES:
                    return None
        read = _free_names(own).union(*(_free_names([each]) for each in reached[len(own) :]))
        return read - self._code_names

    @cached_property
    def _statements(self) -> list[Statement]:
        return [statement for cell in self._cells for statement in statements(cell)]

    @cached_property
    def _is_seeded(self) -> bool:
        """Whether a global generator is seeded. Then any cell may move it, as by `df.sample()`."""
        return any({"random", "seed"} <= statement.mentions for statement in self._statements)

    @cached_property
    def _code_names(self) -> set[str]:
        """The names that only ever stand for a module, a function or a class."""
        code, data = {*vars(builtins), "display", _LISTED}, set()
        for each in self._statements:
            if isinstance(each.node, _DEFINITIONS):
                code.add(each.node.name)
            else:
                (code if isinstance(each.node, _IMPORTS) else data).update(each.flow.binds)
        return code - data

    @cached_property
    def _definitions(self) -> dict[str, list[Statement]]:
        """The statements that define each of the notebook's functions and classes."""
        found: dict[str, list[Statement]] = {}
        for each in self._statements:
            if isinstance(each.node, _DEFINITIONS):
                found.setdefault(each.node.name, []).append(each)
            elif each.flow.deferred:
                for name in each.flow.binds:
                    found.setdefault(name, []).append(each)
        return found

    def _called_by(self, callers: list[Statement]) -> Iterator[Statement]:
        waiting, seen = list(callers), set[str]()
        while waiting:
            for name in _free_names([waiting.pop()]) - seen:
                seen.add(name)
                waiting += self._definitions.get(name, [])
                yield from self._definitions.get(name, [])


def _with_calls(flow: Flow) -> list[Flow]:
    return [flow, *flow.deferred.values()]


def _reads(cell: CodeCell, of_interest: set[str]) -> set[str]:
    found = statements(cell)
    if not any(statement.mentions & of_interest for statement in found):
        return set()  # spares reading the cell's tree
    return _free_names(found)


def _free_names(in_turn: Iterable[Statement]) -> set[str]:
    """The globals that these statements and their functions read, but do not bind first."""
    read: set[str] = set()
    own: set[str] = set()
    for statement in in_turn:
        now = statement.flow.reads
        if now & _INDIRECT and _only_lists_variables(statement):
            now = now - _INDIRECT | {_LISTED}
        read |= (now - own) | statement.flow.reads_later
        own |= statement.flow.replaces
    return read


def _only_lists_variables(statement: Statement) -> bool:
    """Whether it is `vars()`, `print(globals().keys())` or the like, which is only looked at."""
    return isinstance(statement.node, ast.Expr) and statement.mentions <= _LISTING
