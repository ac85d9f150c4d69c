"""Notice when an answer hands its job to a function, class or distribution that is banned.

Python code is recognised by tracing, which finds it under any alias. Compiled functions, such as
SciPy's ufuncs, raise no trace event, so a stand-in takes their place while the answer runs.
"""

import inspect
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

_OUR_PACKAGES = {"course_utils", "grader"}
_RESOLVED: dict[str, "_Target"] = {}


@dataclass(frozen=True, eq=False)
class _Target:
    """What one banned name refers to.

    ban: the name as the author wrote it.
    name: the word by which other code refers to `value`.
    value: a function, a class, or an object with methods such as `scipy.stats.norm`.
    module: where `value` was found.
    code: the body of a Python function.
    methods: the banned methods of a class or an object.
    """

    ban: str
    name: str
    value: Any
    module: ModuleType
    code: CodeType | None = None
    methods: frozenset[str] = frozenset()

    @property
    def is_compiled(self) -> bool:
        """Whether tracing cannot see it being called."""
        return self.code is None and not self.methods

    def runs_in(self, frame: FrameType) -> bool:
        """Whether this frame is a call of the function, or of one of the banned methods."""
        code = frame.f_code
        if self.code:
            return code is self.code
        if code.co_name not in self.methods or not code.co_argcount:
            return False
        receiver = frame.f_locals.get(code.co_varnames[0])
        if isinstance(self.value, type):
            is_class = issubclass(type(receiver), type)  # a class method, such as `from_formula`
            return self.value in inspect.getmro(receiver if is_class else type(receiver))  # type: ignore[arg-type]
        # SciPy's frozen distributions, as in `norm(0, 1).pdf`, hold a copy of the original.
        held = inspect.getattr_static
        receivers = receiver, held(receiver, "dist", None), held(receiver, "_dist", None)
        return any(type(each) is type(self.value) for each in receivers)

    def is_named_by(self, frame: FrameType) -> bool:
        """Whether the frame's own code asks for the target, as opposed to being handed it."""
        names = frame.f_code.co_names
        return self.name in names or any(frame.f_globals.get(n) is self.value for n in names)


class Watch:
    """Watches one call of an answer for the use of banned names.

    ban: dotted names. Each is a full path (`scipy.special.expit`, `scipy.stats.norm.pdf`) or a
        package and a name from anywhere in it (`statsmodels.Logit`). A class or a distribution
        is banned with all its methods and subclasses.
    helpers: the names of earlier exercises. What they call is judged under their own bans.

    Example:
        watch = Watch(["scipy.special.expit"])
        with watch.over(sigmoid) as watched:
            watched(z)
        watch.called  # "scipy.special.expit", or None
    """

    _active: "Watch | None" = None

    def __init__(self, ban: Sequence[str], helpers: Collection[str] = ()) -> None:
        self.called: str | None = None
        self._ban, self._helpers = tuple(ban), helpers
        self._targets = _targets(self._ban, len(sys.modules)) if ban else ()
        self._compiled = {id(each.value): each for each in self._targets if each.is_compiled}
        self._call_names = _call_names(self._targets)
        self._replaced: list[tuple[dict[str, Any], str, _StandIn]] = []
        self._namespaces: set[int] = set()

    @property
    def was_blind(self) -> bool:
        """Whether the answer imported something banned that could not be watched until then."""
        if not self._ban or self.called:
            return False
        return len(_targets(self._ban, len(sys.modules))) > len(self._targets)

    @contextmanager
    def over(self, answer: Any, namespace: dict[str, Any] | None = None) -> Iterator[Any]:
        """Yield what to call in place of `answer`. `namespace` holds the notebook's variables."""
        if not self._targets:
            yield answer
            return
        tracers, outer = (sys.gettrace(), threading.gettrace()), Watch._active
        for target in self._compiled.values():
            self._replace(vars(target.module), target.name, target)
        self._replace_aliases(namespace or {})
        Watch._active = self
        threading.settrace(self._trace)
        sys.settrace(self._trace)
        try:
            target_of_answer = self._compiled_behind(answer)
            yield _StandIn(answer, target_of_answer) if target_of_answer else answer
        finally:
            sys.settrace(tracers[0])
            threading.settrace(tracers[1])
            Watch._active = outer
            for names, name, stand_in in self._replaced:
                if names.get(name) is stand_in:
                    names[name] = stand_in.__wrapped__

    def _trace(self, frame: FrameType, event: str, argument: Any) -> None:
        # Every call comes through here, so the common case must cost one look-up.
        if frame.f_code.co_name in self._call_names:
            for target in self._targets:
                if not self.called and target.runs_in(frame):
                    self._note(target, frame.f_back)
        if self._compiled and not is_library(frame):
            self._replace_aliases(frame.f_globals)
            variables = frame.f_locals  # default arguments and closures
            for name, value in list(variables.items()):
                if found := self._compiled_behind(value):
                    variables[name] = _StandIn(value, found)

    def _note(self, target: _Target, caller: FrameType | None) -> None:
        """Record the call, unless a library chose to make it or an earlier exercise made it."""
        reached_student = False
        while caller is not None and caller.f_globals.get("__package__") != __package__:
            name = caller.f_code.co_name
            if not is_library(caller):
                reached_student = True
                if name in self._helpers:
                    return
            elif not reached_student and (name == "<module>" or target.is_named_by(caller)):
                return
            caller = caller.f_back
        self.called = self.called or target.ban

    def _compiled_behind(self, value: Any) -> _Target | None:
        while type(value) in (partial, np.vectorize):
            value = value.func if type(value) is partial else value.pyfunc
        return self._compiled.get(id(value))

    def _replace_aliases(self, namespace: dict[str, Any]) -> None:
        if self._compiled and id(namespace) not in self._namespaces:
            self._namespaces.add(id(namespace))
            for name, value in list(namespace.items()):
                if target := self._compiled_behind(value):
                    self._replace(namespace, name, target)

    def _replace(self, names: dict[str, Any], name: str, target: _Target) -> None:
        names[name] = _StandIn(names[name], target)
        self._replaced.append((names, name, names[name]))


class _StandIn:
    """Behaves like a compiled function, and reports each call to the watch that is active."""

    def __init__(self, function: Any, target: _Target) -> None:
        self.__wrapped__, self._target = function, target

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # A stand-in that the answer stored outlives its watch, and may meet other bans.
        if (watch := Watch._active) and self._target.ban in watch._ban:
            watch._note(self._target, sys._getframe(1))
        return self.__wrapped__(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)


def is_library(frame: FrameType) -> bool:
    """Whether the frame runs installed code, and not the notebook's or a module beside it."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if package in _OUR_PACKAGES or package in sys.stdlib_module_names:
        return True
    file = frame.f_globals.get("__file__")
    return package != "__main__" and ("site-packages" in str(file) or "dist-packages" in str(file))


@lru_cache(maxsize=256)
def _call_names(targets: tuple[_Target, ...]) -> frozenset[str]:
    functions = frozenset(target.code.co_name for target in targets if target.code)
    return functions.union(*(target.methods for target in targets))


@lru_cache(maxsize=256)
def _targets(ban: tuple[str, ...], modules_loaded: int) -> tuple[_Target, ...]:
    """What the names refer to. Nothing is imported: that would make `check` wait for seconds."""
    for name in ban:
        if name not in _RESOLVED and (target := _resolve(name)):
            _RESOLVED[name] = target
    return tuple(_RESOLVED[name] for name in ban if name in _RESOLVED)


def _resolve(ban: str) -> _Target | None:
    parts = ban.split(".")
    # The last part may be a method, as in `scipy.stats.norm.pdf`.
    for path, method in ((parts, None), (parts[:-1], parts[-1])):
        if len(path) < 2 or not (module := _module_with(".".join(path[:-1]), path[-1])):
            continue
        value = vars(module)[path[-1]]
        while isinstance(value, _StandIn):
            value = value.__wrapped__
        target = partial(_Target, ban, path[-1], value, module)
        if method:
            return target(methods=frozenset([method]))
        if isinstance(value, type):
            return target(methods=_methods(value))
        if inspect.isfunction(function := inspect.unwrap(value)):
            return target(code=function.__code__)
        return target(methods=_methods(type(value)))
    return None


def _module_with(package: str, name: str) -> ModuleType | None:
    """The loaded module of this package that has the name. The shallowest is the public one."""
    if package not in sys.modules:
        return None
    if callable(getattr(sys.modules[package], "__dict__", {}).get(name)):
        return sys.modules[package]
    inside = [each for each in list(sys.modules) if each.startswith(package)]
    for each in sorted(inside, key=lambda each: (each.count("."), each)):
        names = getattr(sys.modules[each], "__dict__", {})
        if f"{each}.".startswith(f"{package}.") and callable(names.get(name)):
            return sys.modules[each]
    return None


def _methods(kind: type) -> frozenset[str]:
    """The names of a class's methods that are written in Python, inherited ones included."""
    return frozenset(
        name
        for base in kind.__mro__
        for name, value in vars(base).items()
        if inspect.isfunction(getattr(value, "__func__", value)) and name != "__del__"
    )
