"""Split cells into statements, and work out which illustrations nobody needs."""

import __future__

import ast
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager

from course_utils.checking.observe import names_used
from grader.execution.messages import CodeCell, filename

# These run their body as ordinary code; taking them off keeps its statements separate.
_WRAPPERS = re.compile(r"\A\s*%%(?:time|timeit|capture|prun|debug)\b.*")
_TIMED = re.compile(r"(?m)^([ \t]*)%time +(?!-)")
_AUTOMAGIC = re.compile(r"(?m)^(?=(?:pip|conda|cd|ls|matplotlib) +[\w/.~-])")
_INDIRECT = {"eval", "exec", "globals", "locals", "vars", "run_cell_magic"}
_CONDITIONAL = (ast.If, ast.Try, ast.For, ast.While, ast.Match)


@dataclass
class Statement:
    node: ast.stmt
    code: CodeType

    @cached_property
    def mentions(self) -> set[str]:
        """Names and attributes alike: a quick superset of what it reads."""
        names = names_used(self.code)
        if "run_line_magic" in names:  # `%timeit f(x)` holds its code as text
            names |= set(re.findall(r"\w+", ast.unparse(self.node)))
        return names

    @cached_property
    def flow(self) -> tuple[set[str], set[str], set[str]]:
        """The globals that it binds, reads now before binding them, and may read later."""
        if "run_line_magic" in self.mentions:
            return set(), self.mentions, set()
        binds: set[str] = set()
        reads = set()
        for instruction in dis.get_instructions(self.code):
            if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
                binds.add(instruction.argval)
            elif instruction.opname == "LOAD_NAME" and instruction.argval not in binds:
                reads.add(instruction.argval)
        return binds, reads, set(_read_inside(self.code))

    @property
    def binds(self) -> set[str]:
        return self.flow[0]

    @property
    def checks(self) -> str | None:
        """`f`, if this is `check(f)`; empty for any other call of `check`."""
        match self.node:
            case ast.Expr(ast.Call(ast.Name("check"), args)):
                return args[0].id if args and isinstance(args[0], ast.Name) else ""
        return None


@lru_cache(maxsize=1024)
def parse(source: str, postponed: bool) -> list[Statement] | SyntaxError:
    """`postponed`: some cell has `from __future__ import annotations`."""
    name = filename(source)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | postponed * __future__.annotations.compiler_flag
    try:
        try:
            tree = ast.parse(source, name)
        except SyntaxError:  # IPython's translation is slow, and most cells are plain Python
            python = _AUTOMAGIC.sub("%", _TIMED.sub(r"\1", _WRAPPERS.sub("pass", source)))
            # It drops leading blank lines, which would shift the line numbers.
            blank = "\n" * python[: len(python) - len(python.lstrip())].count("\n")
            tree = ast.parse(blank + TransformerManager().transform_cell(python), name)
        nodes = [part for node in tree.body for part in _split(node)]
        return [
            Statement(node, compile(ast.Module([node], []), name, "exec", flags)) for node in nodes
        ]
    except SyntaxError as error:
        return error
    except Exception as error:  # null bytes, absurd nesting, the tokenizer's own errors
        return SyntaxError(f"the cell cannot be read as Python ({type(error).__name__})")


def statements(cell: CodeCell) -> list[Statement]:
    parsed = parse(cell.source, False)
    return parsed if isinstance(parsed, list) else []


def worth_running(cells: list[CodeCell]) -> list[CodeCell]:
    """Leave out each unchanged illustration that binds no name that a running cell reads."""
    idle = {cell: binds(cell.source) for cell in cells if cell.skippable}
    fresh = [cell for cell in cells if not cell.skippable]
    while fresh and idle:
        offered = set().union(*idle.values())
        read = set().union(*(_reads(cell, offered | _INDIRECT) for cell in fresh))
        fresh = [cell for cell, names in idle.items() if names & read or read & _INDIRECT]
        for cell in fresh:
            del idle[cell]
    return [cell for cell in cells if cell not in idle]


@lru_cache(maxsize=1024)
def binds(source: str) -> set[str]:
    return set().union(*(statement.binds for statement in statements(CodeCell(0, source))))


def _reads(cell: CodeCell, of_interest: set[str]) -> set[str]:
    found = statements(cell)
    if not any(statement.mentions & of_interest for statement in found):
        return set()  # spares disassembling the cell
    read: set[str] = set()
    own: set[str] = set()
    for statement in found:
        bound, now, later = statement.flow
        read |= (now - own) | later | (statement.mentions & {"run_cell_magic"})
        if not isinstance(statement.node, _CONDITIONAL):
            own |= bound
    return read


def _read_inside(code: CodeType) -> Iterator[str]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            for instruction in dis.get_instructions(inner):
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield instruction.argval
            yield from _read_inside(inner)


def _split(node: ast.stmt) -> list[ast.stmt]:
    """So that `import seaborn, numpy` still imports NumPy, and a main guard is not one step."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return [part for inner in node.body for part in _split(inner)]
        case ast.Import(names):
            return [ast.copy_location(ast.Import([name]), node) for name in names]
        case ast.ImportFrom(module, names, level):
            return [ast.copy_location(ast.ImportFrom(module, [n], level), node) for n in names]
    return [node]
