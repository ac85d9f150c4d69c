"""Remember what each exercise's name was bound to, for students reuse and shadow names."""

import builtins
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from msgspec import Struct

from course_utils.checking.compare import choice
from course_utils.checking.observe import is_stub, names_used
from grader.execution.messages import Binding

_LIBRARIES = ("sklearn", "statsmodels", "course_utils")
_BUILTINS = frozenset(vars(builtins))


class Version(Struct):
    """One thing that a name was bound to."""

    answer: Any
    surroundings: dict[str, Any]  # the globals as they were then


class Answers:
    """Follows the names of functions, classes and concept questions while a notebook runs.

    variables: the exercises that are variables, each with its options if it has any.
    """

    def __init__(
        self, namespace: dict[str, Any], functions: list[str], variables: dict[str, list[str]]
    ) -> None:
        self.namespace = namespace
        self.functions, self.variables = functions, variables
        self._seen: dict[str, Any] = {}
        self._stubs: list[Any] = []
        self._latest: dict[str, Any] = {}
        self._imported: dict[str, Any] = {}
        self._written: dict[str, Version] = {}
        self._checked: dict[str, Version] = {}
        self._versions: dict[str, list[Version]] = {}
        self._final: dict[str, Any] = {}

    def answered(self) -> set[str]:
        """The names that have been given an answer so far."""
        return set(self._latest)

    def after_statement(self, in_stub: bool) -> None:
        """Note what each exercise's name is now bound to.

        in_stub: whether its cell is untouched, though given lines may make it look answered.
        """
        for name, options in self.variables.items():
            value = self.namespace.get(name)
            if value is None or value is self._latest.get(name):
                continue
            # An option stands when the name is later given a sentence, or put to another use.
            if _is_among(value, options) or not _is_among(self._latest.get(name), options):
                self._latest[name] = value
        for name in self.functions:
            value = self.namespace.get(name)
            if value is self._seen.get(name):
                continue
            self._seen[name] = value
            if in_stub:
                self._stubs.append(value)
            if not self._is_answer(value):
                continue
            module = str(getattr(value, "__module__", ""))
            (self._imported if module.startswith(_LIBRARIES) else self._latest)[name] = value
            if _is_the_notebooks(value):
                self._written[name] = Version(value, dict(self.namespace))

    def after_check(self, name: str) -> None:
        """Remember the function that the notebook gives to `check` here."""
        value = self.namespace.get(name)
        if name in self.functions and self._is_answer(value):
            self._checked[name] = Version(value, dict(self.namespace))

    def settle(self) -> dict[str, Binding]:
        """Bind every exercise to its answer at once, and list the versions worth checking."""
        answers = self._imported | self._latest
        self._final = self.namespace | answers
        used = {name: self._names_reached(answer) for name, answer in answers.items()}
        for name, answer in answers.items():
            versions = self._versions[name] = [Version(answer, self._final)]
            for earlier in filter(None, (self._checked.get(name), self._written.get(name))):
                then = self._as_it_was(earlier.surroundings)
                if all(
                    earlier.answer is not known.answer
                    or any(then.get(n) is not known.surroundings.get(n) for n in used[name])
                    for known in versions
                ):
                    versions.append(Version(earlier.answer, then))
            if name in self._written and not _is_the_notebooks(answer):
                # As after `from numpy import *`: among equals, feedback is about their own work.
                versions.append(versions.pop(0))
        return {
            name: Binding(len(versions), [n for n in self.functions if n in used[name] - {name}])
            for name, versions in self._versions.items()
        }

    def restore(self, name: str, number: int) -> None:
        """Put this version under its name, among the globals that it had."""
        version = self._versions[name][number]
        self.namespace.update(version.surroundings | {name: version.answer})
        for shadow in (self.namespace.keys() & _BUILTINS) - version.surroundings.keys():
            del self.namespace[shadow]

    def _is_answer(self, value: Any) -> bool:
        return callable(value) and not is_stub(value) and all(value is not s for s in self._stubs)

    def _as_it_was(self, snapshot: dict[str, Any]) -> dict[str, Any]:
        """The snapshot, filled out with what was defined later, bar what hides a built-in."""
        later = {name: value for name, value in self._final.items() if name not in _BUILTINS}
        unfinished = {name for name in self.functions if not self._is_answer(snapshot.get(name))}
        return later | {name: value for name, value in snapshot.items() if name not in unfinished}

    def _names_reached(self, answer: Any) -> set[str]:
        """The globals that an answer mentions, itself or through the notebook's other code."""
        names: set[str] = set()
        waiting, seen = [answer], {}
        while waiting:
            value = waiting.pop()
            if not callable(value) or id(value) in seen:
                continue
            seen[id(value)] = value
            waiting.extend(_wrapped_by(value))
            if getattr(value, "__globals__", None) is self.namespace:
                fresh = names_used(value.__code__) - names
                names |= fresh
                waiting.extend(self._final.get(name) for name in fresh)
        return names


def _is_among(value: Any, options: list[str]) -> bool:
    return choice(value) in map(choice, options)


def _is_the_notebooks(value: Any) -> bool:
    return isinstance(value, partial) or getattr(value, "__module__", "") == "__main__"


def _wrapped_by(value: Any) -> list[Any]:
    """The code inside a class, a partial or a decorated function."""
    if isinstance(value, type):
        return list(vars(value).values()) if value.__module__ == "__main__" else []
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    inner = [getattr(value, "__dict__", {}).get("__wrapped__")]
    if isinstance(value, FunctionType):
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # not bound yet
                inner.append(cell.cell_contents)
    return inner
