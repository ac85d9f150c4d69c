"""Run copies of a student's code apart from the notebook, and count the work that they do.

A copy has its own variables, prints nothing, and is stopped by a count of steps. No clock is read,
so a busy machine gives the same result as an idle one.
"""

import ast
import copy
import io
import pickle
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, FrameType
from typing import Any

import numpy as np

from course_utils.checking.repair.source import Definition, Program
from course_utils.checking.repair.syntax import Change, build, changed, slots

# What each kind of work counts as. A step is very roughly a microsecond.
_STEPS_PER_RUN = 60
_STEPS_PER_NODE = 4  # compiled
_STEPS_PER_LAP = 15  # of a loop
_STEPS_PER_CALL = 2  # of a library's Python function
_BYTES_PER_STEP = 500  # of the notebook's variables, copied

MAX_LAPS = 3000
_MAX_CALLS = 200_000
_MAX_SIZE = 100_000  # items in a variable, or bits in an integer

# Given an infinity, the LAPACK routines behind these print complaints and may never return.
_ITERATIVE = {"lstsq", "svd", "svdvals", "eig", "eigh", "eigvals", "eigvalsh", "schur"}
# One call of these can fill the memory, as when an edit makes the step of `arange` tiny.
_ARRAY_MAKERS = {
    *("arange", "linspace", "logspace", "zeros", "ones", "empty", "full", "eye", "identity"),
    *("tile", "repeat", "permutation", "random", "rand", "randn", "normal", "uniform", "bincount"),
}
_MAX_LENGTH, _MIN_STEP = 2000, 1e-4


class Runaway(BaseException):
    """A copy has looped too often, or its variables are growing without bound."""


class Sandbox:
    """Runs one student's program, with or without an edit.

    steps: the work done so far.
    laps: how many times the last run went round a loop or entered a function.
    max_laps: the number of laps at which a run is stopped with `Runaway`.
    """

    def __init__(self, program: Program) -> None:
        self.steps, self.laps, self.max_laps = 0, 0, MAX_LAPS
        self._program = program
        self._calls = 0
        self._sizes: dict[str, int] = {}
        for definition in program.definitions:
            _add_guards(definition)
            self._sizes[definition.name] = sum(1 for _ in slots(definition.tree))
        self._compiled = {each.name: self._compile(each) for each in program.definitions}
        self._edited: dict[str, CodeType] = {}
        self._names: dict[str, Any] = {
            "__name__": "__main__",
            "_np": np,
            "_lap": self._lap,
            "_laps": self._laps,
            "_modest": _modest,
            "print": _ignore,
            "display": _ignore,
        } | program.shared

    def edit(self, definition: Definition, changes: Iterable[Change]) -> None:
        """Run the program with these changes from now on, in place of any earlier ones."""
        with changed(changes):
            self._edited = {definition.name: self._compile(definition)}

    def restore(self) -> None:
        """Run the program as the student wrote it from now on."""
        self._edited = {}

    def run(self, /, *args: Any, **kwargs: Any) -> Any:
        """Call the answer, in a fresh copy of the notebook's variables."""
        program = self._program
        self.laps = self._calls = 0
        names = self._names | (pickle.loads(program.data) if program.data else {})
        tracer = sys.gettrace()
        sys.settrace(self._count_call)
        try:
            for code in reversed((self._compiled | self._edited).values()):
                exec(code, names)
            return names[program.definitions[0].name](*args, **kwargs)
        finally:
            sys.settrace(tracer)
            # Rounded to a power of two, as libraries make a few calls more while their caches fill.
            calls = (1 << self._calls.bit_length()) * 3 // 4
            self.steps += _STEPS_PER_RUN + len(program.data) // _BYTES_PER_STEP
            self.steps += self.laps * _STEPS_PER_LAP + calls * _STEPS_PER_CALL

    def values_in(self, definition: Definition, arguments: Any) -> dict[ast.AST, Any]:
        """The first value that each expression of a function takes, when the answer is called."""
        watched = [slot for slot in slots(definition.tree) if _has_value(slot.get())]
        nodes = [slot.get() for slot in watched]
        values: dict[ast.AST, Any] = {}

        def note(number: int, value: Any) -> Any:
            values.setdefault(nodes[number], value)
            return value

        self._names["_note"] = note
        self.edit(
            definition,
            [(slot, build(f"_note({n}, a)", a=nodes[n])) for n, slot in enumerate(watched)],
        )
        args, kwargs = copy.deepcopy(arguments)
        try:
            self.run(*args, **kwargs)
        except (Exception, Runaway):
            pass  # the values up to the error are the ones that matter
        finally:
            self.restore()
        return values

    def _compile(self, definition: Definition) -> CodeType:
        self.steps += self._sizes[definition.name] * _STEPS_PER_NODE
        return compile(
            ast.Module([definition.tree], []), definition.file, "exec", dont_inherit=True
        )

    def _count_call(self, frame: FrameType, event: str, argument: Any) -> None:
        self._calls += 1
        if self._calls > _MAX_CALLS or (
            frame.f_code.co_name in _ITERATIVE and not all(map(_is_finite, frame.f_locals.values()))
        ):
            self.laps = self.max_laps
            raise Runaway

    def _lap(self, depth: int = 1) -> bool:
        # It raises on every lap past the limit, so that no `except` can keep a loop alive.
        self.laps += 1
        if self.laps > self.max_laps:
            raise Runaway
        if self.laps % 4 == 0:
            for value in sys._getframe(depth).f_locals.values():
                if _size(value) > _MAX_SIZE:
                    self.laps = self.max_laps
                    raise Runaway
        return True

    def _laps(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._lap(depth=2)
            yield item


@contextmanager
def undisturbed() -> Iterator[None]:
    """Hide all output and warnings, and put NumPy's settings and random state back afterwards."""
    random_state = np.random.get_state()
    try:
        with (
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield
    finally:
        np.random.set_state(random_state)


def is_added(node: ast.AST) -> bool:
    """Whether the sandbox put this node into the student's code."""
    return hasattr(node, "added")


def _added(template: str, **parts: ast.AST) -> Any:
    tree = build(template, **parts)
    original = {node for part in parts.values() for node in ast.walk(part)}
    for node in set(ast.walk(tree)) - original:
        if isinstance(node, ast.expr):
            vars(node)["added"] = True
    return tree


def _add_guards(definition: Definition) -> None:
    """Make every loop count its laps, and every new array keep to a modest size."""
    definition.tree.name = definition.name
    for node in list(ast.walk(definition.tree)):
        match node:
            case ast.For() | ast.comprehension():
                node.iter = _added("_laps(a)", a=node.iter)
            case ast.While():
                node.test = _added("_lap() and a", a=node.test)
            case ast.FunctionDef():
                lap = _added("_lap()")
                node.body.insert(0, ast.copy_location(ast.Expr(lap), lap))
                node.returns = None
            case ast.Call(ast.Attribute(_, name) | ast.Name(name)) if name in _ARRAY_MAKERS:
                guard = f"_modest(a, is_range={name == 'arange'})"
                node.args = [
                    each if isinstance(each, ast.Starred) else _added(guard, a=each)
                    for each in node.args
                ]
                for keyword in node.keywords:
                    keyword.value = _added(guard, a=keyword.value)
            case ast.Subscript(ast.Attribute(_, "r_" | "c_" | "mgrid" | "ogrid"), index):
                node.slice = _added("_modest(_np.s_[a], is_range=False)", a=index)
            case ast.arg():
                node.annotation = None


def _has_value(node: ast.AST) -> bool:
    if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Slice):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not is_added(node)


def _size(value: Any) -> int:
    if type(value) is int:
        return value.bit_length()
    if type(value) in (list, tuple, str):
        return len(value)
    return value.size if type(value) is np.ndarray else 0


def _modest(value: Any, is_range: bool) -> Any:
    """Pass on an argument that says how large an array is to be, unless it asks for a huge one."""
    if isinstance(value, tuple | list):
        for part in value:
            _modest(part, is_range)
    elif isinstance(value, slice):
        _modest((value.start, value.stop, value.step), is_range=True)
    elif isinstance(value, int | np.integer) or (is_range and isinstance(value, float)):
        size = abs(float(value))
        if size and not _MIN_STEP <= size <= _MAX_LENGTH:
            raise Runaway
    return value


def _is_finite(value: Any) -> bool:
    try:
        return value is None or bool(np.isfinite(np.asarray(value, dtype=float)).all())
    except (TypeError, ValueError):  # not numbers
        return True


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass
