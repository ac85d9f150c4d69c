"""Split cells into statements, each compiled on its own."""

import __future__

import ast
import asyncio
import inspect
import linecache
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import CodeType
from typing import Any

from course_utils.checking.flow import Flow, flow_of
from course_utils.checking.observe import names_used
from course_utils.conventions import filename
from course_utils.running.translate import translate

_MAGICS = {"run_line_magic", "run_cell_magic"}
# In Jupyter an event loop is always running. Here one runs only for what may need it.
_NEED_A_LOOP = {"create_task", "ensure_future", "gather", "get_event_loop", "get_running_loop"}
_RUN_A_LOOP = {"run", "run_until_complete"}
_SHOWN = "__last_shown__"


@dataclass
class Statement:
    """One top-level statement of a cell, compiled on its own.

    code: for a statement that does not compile, such as a stray `return`, code that raises its
        SyntaxError. So the statements around it still run.
    is_shown: whether it is an expression that ends its cell, whose value Jupyter keeps as `_`.
    """

    node: ast.stmt
    code: CodeType
    is_shown: bool = False

    def run(self, namespace: dict[str, Any]) -> None:
        """Run it as Jupyter would, top-level `await` included."""
        if isinstance(self.node, ast.Import | ast.ImportFrom):
            with suppress(OSError):  # Python's listing of the folder may predate a new module
                sys.path_importer_cache.pop(os.getcwd(), None)  # noqa: PTH109

        async def in_event_loop() -> Any:
            return eval(self.code, namespace)

        if self.code.co_flags & inspect.CO_COROUTINE:
            value = _event_loop(os.getpid()).run_until_complete(eval(self.code, namespace))
        elif self.mentions & _NEED_A_LOOP and not self.mentions & _RUN_A_LOOP:
            value = _event_loop(os.getpid()).run_until_complete(in_event_loop())
        else:
            value = eval(self.code, namespace)
        # IPython starts `_` as "", and leaves it alone once the notebook has bound it.
        is_ours = namespace.get("_", "") is namespace.get(_SHOWN, "")
        if self.is_shown and is_ours and value is not None:
            namespace["_"] = namespace[_SHOWN] = value

    @cached_property
    def mentions(self) -> set[str]:
        """Every name and attribute in it. This is quicker than `flow`, and covers all it reads."""
        names = names_used(self.code)
        if names & _MAGICS:  # `%timeit f(x)` holds its code as text
            names |= set(re.findall(r"\w+", ast.unparse(self.node)))
        return names

    @cached_property
    def quoted(self) -> set[str]:
        """The names that a library may look up from its strings.

        Those are `cut` in `frame.query("x > @cut")`, and any in a formula such as "y ~ scale(x)".
        """
        names: set[str] = set()
        for text in _strings_in(self.code):
            is_formula = "~" in text and "\n" not in text.strip()
            names.update(re.findall(r"\w+" if is_formula else r"@(\w+)", text))
        return names

    @cached_property
    def flow(self) -> Flow:
        """The globals that it reads and writes. It is shared, so do not change it."""
        return flow_of(self.node)

    @property
    def binds(self) -> set[str]:
        """The globals that it binds."""
        return set(self.flow.binds)

    @property
    def checks(self) -> str | None:
        """The name `f`, if this is `check(f)`. "" for any other `check`, and None otherwise."""
        match self.node:
            case ast.Expr(ast.Call(ast.Name("check"), args)):
                return args[0].id if args and isinstance(args[0], ast.Name) else ""
        return None


@lru_cache(maxsize=1024)
def parse(source: str, postponed: bool) -> list[Statement] | SyntaxError:
    """A cell's statements, or the error for which Jupyter would run none of it.

    postponed: whether some cell has `from __future__ import annotations`.
    """
    name = filename(source)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | postponed * __future__.annotations.compiler_flag
    # So that `inspect.getsource` works.
    linecache.cache[name] = (len(source), None, f"{source}\n".splitlines(keepends=True), name)
    try:
        nodes = [part for node in translate(source, name).body for part in _split(node)]
        with warnings.catch_warnings(action="ignore"):
            return [_compile(node, name, flags, node is nodes[-1]) for node in nodes]
    except SyntaxError as error:
        return error
    except Exception as error:  # null bytes, absurd nesting, the tokenizer's own errors
        return SyntaxError(f"the cell cannot be read as Python ({type(error).__name__})")


def _strings_in(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType | tuple):
        for inner in constant if isinstance(constant, tuple) else constant.co_consts:
            yield from _strings_in(inner)


def _compile(node: ast.stmt, name: str, flags: int, is_last: bool) -> Statement:
    try:
        if is_last and isinstance(node, ast.Expr):
            return Statement(node, compile(ast.Expression(node.value), name, "eval", flags), True)
        return Statement(node, compile(ast.Module([node], []), name, "exec", flags))
    except SyntaxError as error:
        raising = "\n" * ((error.lineno or 1) - 1) + f"raise SyntaxError({error.msg!r})"
        return Statement(node, compile(raising, name, "exec"))


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, so that a task begun in one cell can be awaited in the next."""
    return asyncio.new_event_loop()


def statements(source: str) -> list[Statement]:
    """A cell's statements. A cell that is not valid has none."""
    parsed = parse(source, False)
    return parsed if isinstance(parsed, list) else []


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
