"""Choose the cells to run, leaving out those that cannot change any answer.

Drawing and simulating are most of what a notebook costs. An illustration that is as it was
released is taken on its author's word. One that the student has played with, or a plot of their
own, is left out only if its text shows that it shares nothing with the cells that are run.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Protocol, TypeVar

from course_utils.checking.flow import Flow
from course_utils.running.statements import Statement, statements

_INDIRECT = {"eval", "exec", "globals", "locals", "vars"}
_LISTING = {"display", "globals", "keys", "len", "list", "locals", "print", "sorted", "vars"}
_LISTED = "<all variables>"  # what a statement made of those alone is said to read
_DRAWING_MODULES = {"plots", "plt", "sns"}
# Names of what reaches past a cell's variables: to files, the shell, threads or settings.
_REACHES_OUT = re.compile(
    r"get_ipython|open|os|Path|shutil|sys|setattr|__\w+|(dump|save|write)\w*|tofile|\w*Thread\w*"
    r"|to_(csv|excel|json|parquet|pickle)|set_(config|option|printoptions)|seterr|simplefilter"
    r"|filterwarnings"
)
_DEFINITIONS = ast.FunctionDef | ast.ClassDef
_IMPORTS = ast.Import | ast.ImportFrom


class Cell(Protocol):
    """A code cell, with what is known of how it compares with the released notebook."""

    @property
    def source(self) -> str:
        """Its text."""

    @property
    def skippable(self) -> bool:
        """Whether it is an illustration, unchanged."""

    @property
    def may_be_play(self) -> bool:
        """Whether it is an edited illustration or a plot, where no step is expected."""

    @property
    def is_set_up(self) -> bool:
        """Whether it is as it was released, and stands above every step."""


AnyCell = TypeVar("AnyCell", bound=Cell)


def worth_running(cells: list[AnyCell], graded: Collection[str] = ()) -> list[AnyCell]:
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
    of_interest = _INDIRECT.union(*(binds(c.source) for c in idle), *filter(None, inputs.values()))
    while fresh and idle:
        read = set().union(*(_reads(cell, of_interest) for cell in fresh))
        # What the student made may be the stuff of a figure that they put in the wrong place.
        made = set().union(*(binds(c.source) for c in fresh if inputs and not c.is_set_up))
        fresh = [
            cell
            for cell in idle
            if read & indirect
            or binds(cell.source) & read
            or (cell.may_be_play and not binds(cell.source).isdisjoint(graded))
            or (inputs.get(cell) or set()) & (read | made | set(graded))
        ]
        idle = [cell for cell in idle if cell not in fresh]
    return [cell for cell in cells if cell not in idle]


def may_leave_traces(run: Sequence[Statement]) -> bool:
    """Whether these statements may have changed anything that outlasts the notebook's variables."""
    imported = set().union(*(each.binds for each in run if isinstance(each.node, _IMPORTS)))
    flows = (flow for each in run if each.mentions & imported for flow in _with_calls(each.flow))
    changed = set().union(*(flow.changes for flow in flows))
    mentioned = set().union(*(each.mentions for each in run))
    if changed & imported - _DRAWING_MODULES or _reaches_out(mentioned):
        return True
    return any(map(_spoils_drawing, run))


@lru_cache(maxsize=1024)
def binds(source: str) -> set[str]:
    """The globals that a cell binds."""
    # The name of a definition is known without reading its body.
    return set().union(
        *(
            {each.node.name} if isinstance(each.node, _DEFINITIONS) else each.binds
            for each in statements(source)
        )
    )


class _Notebook:
    """What is known of a whole notebook's names, for judging one cell of it."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells

    def inputs_of_play(self, cell: Cell) -> set[str] | None:
        """The data that a cell reads, or None if it may do more than bind names and draw."""
        own = statements(cell.source)
        if not own or "*" in binds(cell.source) or self._is_seeded:
            return None
        reached = [*own, *self._called_by(own)]
        for statement in reached:
            if "check" in statement.mentions or _reaches_out(statement.mentions):
                return None
            if _spoils_drawing(statement):
                return None
            if statement.mentions & _INDIRECT and not _only_lists_variables(statement):
                return None
            for flow in _with_calls(statement.flow):
                if flow.changes - binds(cell.source) - _DRAWING_MODULES:
                    return None
        read = _free_names(own).union(*(_free_names([each]) for each in reached[len(own) :]))
        return read - self._code_names

    @cached_property
    def _statements(self) -> list[Statement]:
        return [statement for cell in self._cells for statement in statements(cell.source)]

    @cached_property
    def _is_seeded(self) -> bool:
        """Whether a global generator is seeded. Then any cell may move it, as by `df.sample()`."""
        seeding = (each for each in self._statements if "seed" in each.mentions)
        return any("random" in name for each in seeding for name in each.mentions)

    @cached_property
    def _code_names(self) -> set[str]:
        """The names that only ever stand for a module, a function or a class."""
        code, data = {*vars(builtins), "display", _LISTED}, set[str]()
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


def _reaches_out(names: set[str]) -> bool:
    return any(map(_REACHES_OUT.fullmatch, names))


def _spoils_drawing(statement: Statement) -> bool:
    """Whether it has the common slip `plt.xlabel = "x"`, after which `plt.xlabel("x")` fails."""
    if statement.mentions.isdisjoint(_DRAWING_MODULES):
        return False
    for node in ast.walk(statement.node):
        match node:
            case ast.Attribute(ast.Name(module), _, ast.Store()) if module in _DRAWING_MODULES:
                return True
    return False


def _with_calls(flow: Flow) -> list[Flow]:
    return [flow, *flow.deferred.values()]


def _reads(cell: Cell, of_interest: set[str]) -> set[str]:
    found = statements(cell.source)
    if not any((each.mentions | each.quoted) & of_interest for each in found):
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
        read |= (now - own) | statement.flow.reads_later | statement.quoted
        own |= statement.flow.replaces
    return read


def _only_lists_variables(statement: Statement) -> bool:
    """Whether it is `vars()`, `print(globals().keys())` or the like, which is only looked at."""
    return isinstance(statement.node, ast.Expr) and statement.mentions <= _LISTING
