"""Turn a small function that a check passes into source, which the other side can define."""

import ast
import copy
import inspect
import linecache
import sys
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from course_utils.checking.observe import names_used
from course_utils.checking.wire import WireError, encode

MAX_DEPTH = 5  # of functions that call other functions of the checks file


def source_of(function: Any, depth: int = 0) -> str:
    """Code whose last line is an expression for the function, after all that it mentions.

    Raises WireError if it is no function, or if it mentions an object that is not data.
    """
    if path := _import_path(function):
        return path
    if type(function) is not FunctionType or depth > MAX_DEPTH:
        raise WireError(f"a check can pass data and functions, not a {type(function).__name__}")
    lines = [
        f"{name} = {_expression(value, depth)}"
        for name, value in _mentioned(function).items()
        if value is not function
    ]
    node = _definition(function.__code__)
    if isinstance(node, ast.Lambda):
        return "\n".join([*lines, _with_defaults(node, function, depth)])
    return "\n".join([*lines, _with_defaults(node, function, depth), function.__code__.co_name])


def _import_path(value: Any) -> str | None:
    """An expression for a module, or for a function of a library, such as `np.sin`."""
    if isinstance(value, ModuleType):
        return f"__module__({value.__name__!r})"
    name = getattr(value, "__name__", "")
    # The checks' own modules are not among these: they are forgotten once they are collected.
    for module in (getattr(value, "__module__", None), "numpy", "scipy.special"):
        is_checks = str(module).rpartition(".")[2].startswith(("test_", "conftest"))
        if not is_checks and getattr(sys.modules.get(str(module)), name, None) is value:
            return f"__module__({module!r}).{name}"
    return None


def _expression(value: Any, depth: int) -> str:
    if callable(value) or isinstance(value, ModuleType):
        return _import_path(value) or f"__function__({source_of(value, depth + 1)!r})"

    def refuse(part: Any) -> int:
        raise WireError(f"a function that a check passes cannot use a {type(part).__name__}")

    return f"__value__({encode(value, refuse, binary=False)!r})"


def _mentioned(function: FunctionType) -> dict[str, Any]:
    """Its closure, and those of its module's globals that it reads."""
    node = _definition(function.__code__)
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    names -= {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    names &= names_used(function.__code__)
    found = {
        name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())
    }
    return found | dict(inspect.getclosurevars(function).nonlocals)


def _with_defaults(node: ast.Lambda | ast.FunctionDef, function: FunctionType, depth: int) -> str:
    """The definition, with the values of its defaults in place of their expressions."""
    node = copy.deepcopy(node)
    written = (_expression(value, depth) for value in function.__defaults__ or ())
    node.args.defaults = [ast.parse(each, mode="eval").body for each in written]
    return ast.unparse(node)


@cache
def _definition(code: CodeType) -> ast.Lambda | ast.FunctionDef:
    """The definition of this code. Of several lambdas on a line, the least that holds it."""
    places = [
        (line, column)
        for line, _, column, end in code.co_positions()
        if line is not None and column is not None and end
    ]
    fitting = [
        node
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and node.lineno == code.co_firstlineno
        and getattr(node, "name", "<lambda>") == code.co_name
        and all(_holds(node, place) for place in places)
    ]
    if not fitting:
        raise WireError("a check can pass only a plain `def` or `lambda` from its own file")
    return fitting[-1]


def _holds(node: ast.Lambda | ast.FunctionDef, place: tuple[int, int]) -> bool:
    if isinstance(node, ast.FunctionDef):
        return True
    body = node.body
    return (
        (body.lineno, body.col_offset) <= place <= (body.end_lineno or 0, body.end_col_offset or 0)
    )
