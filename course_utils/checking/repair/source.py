"""Read a student's function, and all that it refers to, so that a copy can be run elsewhere."""

import ast
import inspect
import io
import pickle
import re
import sys
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

SourceOf = Callable[[str], str]  # from a code object's file name to the text of that cell

MAX_NODES = 2000
MAX_DATA_BYTES = 5_000_000

# Libraries that only compute, but for the few names of `_HAS_EFFECTS`.
_HARMLESS_PACKAGES = re.compile(
    r"(builtins|bisect|collections|copy|copyreg|course_utils\.models|fractions|functools|heapq"
    r"|itertools|math|numpy|operator|pandas|scipy|sklearn|statistics|statsmodels|typing|warnings)"
    r"(\.|$)"
)
_HAS_EFFECTS = re.compile(
    r"open|input|breakpoint|exec|eval|getattr|setattr|globals|__\w+__|save\w*|dump|tofile|\w*memmap"
    r"|to_(?!numpy|list|dict|frame|datetime|numeric)\w+|\w*Writer|HDFStore|\w*plot\w*|hist|graphics"
    r"|set_\w*(option|config)s?|options|io|datasets"
)


class NotCopyable(Exception):
    """The answer cannot be run apart from the notebook with a certainty of changing nothing."""


@dataclass
class Definition:
    """One of the notebook's functions: the name that it goes by, its cell and its syntax tree."""

    name: str
    file: str
    tree: ast.FunctionDef


@dataclass
class Program:
    """An answer with everything that it needs.

    definitions: the answer first, then the notebook's functions that it calls.
    shared: the modules and library functions that they mention.
    data: the notebook's variables that they mention, pickled so that each run has its own copy.
    """

    definitions: list[Definition] = field(default_factory=list)
    shared: dict[str, Any] = field(default_factory=dict)
    data: bytes = b""


def read_program(name: str, answer: Any, source_of: SourceOf) -> Program:
    """Collect the answer and what it refers to, or raise `NotCopyable`."""
    if not isinstance(answer, FunctionType):
        raise NotCopyable
    namespace = answer.__globals__
    program, variables = Program(), {}
    waiting: dict[str, Any] = {name: answer}
    seen = {name}
    while waiting:
        name, value = waiting.popitem()
        if isinstance(value, FunctionType) and value.__globals__ is namespace:
            definition = Definition(name, value.__code__.co_filename, _tree(value, source_of))
            program.definitions.append(definition)
            fresh = sorted(set(_global_names(definition.tree, value)) - seen)
            seen.update(fresh)
            waiting |= {each: namespace[each] for each in fresh if each in namespace}
        elif _is_library_object(value):
            program.shared[name] = value
        else:
            variables[name] = value
    program.data = _pickled(variables) if variables else b""
    return program


def _tree(function: FunctionType, source_of: SourceOf) -> ast.FunctionDef:
    code = function.__code__
    if code.co_freevars:
        raise NotCopyable
    # The rest of the cell may be magics, which are not Python.
    lines = source_of(code.co_filename).split("\n")[code.co_firstlineno - 1 :]
    try:
        block = "".join(inspect.getblock([f"{line}\n" for line in lines]))
        above = "\n" * (code.co_firstlineno - 1)
        if block[:1].isspace():
            above = above[:-1] + "if True:\n"
        nodes = list(ast.walk(ast.parse(above + block)))
    except (SyntaxError, tokenize.TokenError) as error:
        raise NotCopyable from error
    found = next((each for each in nodes if isinstance(each, ast.FunctionDef | ast.Lambda)), None)
    if found is None or getattr(found, "name", "<lambda>") != code.co_name:
        raise NotCopyable
    if len(nodes) > MAX_NODES or any(map(_may_have_effects, nodes)):
        raise NotCopyable
    if isinstance(found, ast.Lambda):
        tree: Any = ast.parse("def answer(): pass").body[0]
        tree.args, tree.body = found.args, [ast.copy_location(ast.Return(found.body), found.body)]
        return ast.copy_location(tree, found)
    return found


def _may_have_effects(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ctx=ast.Store() | ast.Del()):
            return node.attr not in ("columns", "index", "name", "shape")
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return bool(_HAS_EFFECTS.fullmatch(name))
        case ast.Import(names=modules):
            return not all(_HARMLESS_PACKAGES.match(module.name) for module in modules)
        case ast.ImportFrom(module=module):
            return not _HARMLESS_PACKAGES.match(module or "")
    return False


def _global_names(tree: ast.FunctionDef, function: FunctionType) -> Iterator[str]:
    own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in own:
            yield node.id
    # As in `def f(x, tolerance=tolerance)`.
    yield from (node.id for node in ast.walk(tree.args) if isinstance(node, ast.Name))


def _is_library_object(value: Any) -> bool:
    """Whether it is a harmless module, or one's function, class or distribution."""
    if isinstance(value, ModuleType):
        if not _HARMLESS_PACKAGES.match(value.__name__):
            raise NotCopyable
        return True
    if isinstance(value, np.ufunc) or type(value).__module__.startswith("scipy.stats."):
        return callable(value)
    if isinstance(value, BuiltinFunctionType) and not isinstance(value.__self__, ModuleType):
        return False  # a method, which belongs to one of the notebook's variables
    if isinstance(value, FunctionType | BuiltinFunctionType | type | type(np.sum)):
        if not _HARMLESS_PACKAGES.match(str(value.__module__)):
            raise NotCopyable
        if _HAS_EFFECTS.fullmatch(value.__name__) and not value.__name__.startswith("_"):
            raise NotCopyable
        return True
    return False


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        _is_library_object(value)  # raises for the notebook's own classes and functions
        return NotImplemented


def _pickled(variables: dict[str, Any]) -> bytes:
    if sum(map(sys.getsizeof, variables.values())) > MAX_DATA_BYTES:
        raise NotCopyable
    stream = io.BytesIO()
    try:
        _DataPickler(stream).dump(variables)
    except Exception as error:  # each kind of object refuses in its own way
        raise NotCopyable from error
    if stream.tell() > MAX_DATA_BYTES:
        raise NotCopyable
    return stream.getvalue()
