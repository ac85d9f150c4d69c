"""The `student` and `solution` fixtures: names in another namespace, reached by copying data."""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NoReturn

import msgspec
import numpy as np
import pandas as pd

from course_utils.checking.observe import Outcome
from course_utils.checking.wire import FUNCTION, Function, Tree, WireError, decode, encode
from course_utils.running.magics import NewerPython, NotRunHere
from grader.course.exercises import Exercise
from grader.execution.differences import ProcessRefused
from grader.execution.messages import (
    ARGUMENTS,
    CLASSES,
    CRASH,
    DRAWN,
    OUT_OF_TIME,
    PRINTED,
    Selection,
)
from grader.execution.session import Session
from grader.scoring.portable import source_of

MAX_YIELDS = 10_000
_ERRORS: dict[str, Any] = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
} | {
    kind.__name__: kind
    for kind in (
        *(np.linalg.LinAlgError, np.exceptions.AxisError, WireError),
        *(NewerPython, NotRunHere, ProcessRefused),
    )
}

Known = dict[tuple[Selection, str, bytes], Outcome]


class Raised(Exception):
    """The answer raised. It is also of the same built-in type, so that `pytest.raises` works."""

    outcome: Outcome


class Disqualified(BaseException):
    """The answer delegated, changed its arguments, hung or crashed. No check may catch this."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Caller:
    """Calls into one session. It remembers plain results, as checks and diagnoses repeat calls.

    session: the session, or a function that opens it when a result is first not known.
    known: results that are known already. New ones are added to it.
    """

    def __init__(self, session: Session | Callable[[], Session], known: Known | None = None):
        self._session = session
        self._known: Known = {} if known is None else known

    @property
    def session(self) -> Session:
        """The session, opened if need be."""
        if not isinstance(self._session, Session):
            self._session = self._session()
        return self._session

    def call(self, selection: Selection, name: str, arguments: Tree) -> Outcome:
        """Call a global with these arguments, or read it if they are None."""
        key = (selection, name, msgspec.msgpack.encode(arguments))
        if key in self._known:
            return self._known[key]
        outcome = self.session.call(selection, name, None, arguments)
        if is_data(outcome.value) and is_data(arguments):
            self._known[key] = outcome
        return outcome


def is_data(tree: Tree) -> bool:
    """Whether a value crossed whole, leaving no object behind."""
    if not isinstance(tree, list):
        return True
    if tree[:1] == ["handle"]:
        return tree[1:2] == [FUNCTION]
    return all(is_data(part) for part in tree if type(part) is list)


class Remote:
    """A notebook's globals, as a check sees them while one answer is selected.

    record: told of each plain call of an exercise, with its arguments and its outcome.
    forgives_changes: whether a check goes on after the answer has changed its arguments.
    """

    def __init__(
        self,
        caller: Caller,
        selection: Selection,
        exercises: dict[str, Exercise],
        record: Callable[[str, Tree, Outcome], None] | None = None,
        forgives_changes: bool = False,
    ) -> None:
        self._caller, self._selection = caller, selection
        self._forgives_changes = forgives_changes
        self._changed: Outcome | None = None  # a call that changed its arguments, and was forgiven
        self._exercises, self._record = exercises, record
        self._exercise = exercises[selection.exercise]
        self._echo = False  # whether what a call prints is printed here too, for `capsys`

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in self._exercises and not self._exercises[name].is_variable:
            return Definition(self, name)
        return self._unwrap(self._caller.call(self._selection, name, None))

    def _drawn(self) -> Any:
        return self._output(DRAWN)

    def _printed(self) -> Any:
        return self._output(PRINTED)

    def _output(self, target: str) -> Any:
        if self._exercise.is_step:  # then it never changes
            return self._unwrap(self._caller.call(self._selection, target, None))
        return self._ask(target, None, None)

    def _call(self, name: str, args: Any, kwargs: Any) -> Any:
        exercise, arguments = self._exercise, encode((args, kwargs), self._number)
        if exercise.in_place or exercise.draws or exercise.prints:
            # What the call leaves behind is asked for next, so a remembered result will not do.
            outcome = self._caller.session.call(self._selection, name, None, arguments)
        else:
            outcome = self._caller.call(self._selection, name, arguments)
        if self._record:
            self._record(name, arguments, outcome)
        return self._finish(outcome, args, kwargs)

    def _ask(self, target: int | str, attribute: str | None, call: tuple[Any, Any] | None) -> Any:
        arguments = encode(call, self._number)
        outcome = self._caller.session.call(self._selection, target, attribute, arguments)
        return self._finish(outcome, *call) if call else self._unwrap(outcome)

    def _finish(self, outcome: Outcome, args: Any, kwargs: Any) -> Any:
        """The result of a call, once its other effects have been carried over to this side."""
        result = self._unwrap(outcome)
        if outcome.mutated and self._exercise.in_place:
            changed_args, changed_kwargs = self._ask(ARGUMENTS, None, None)
            for mine, changed in zip(
                [*args, *kwargs.values()], [*changed_args, *changed_kwargs.values()]
            ):
                _overwrite(mine, changed)
        if self._echo and not self._exercise.is_step:
            print(self._printed(), end="")
        return result

    def _unwrap(self, outcome: Outcome) -> Any:
        # A step's model may do as it likes with the rows that a check gives it.
        may_change = self._exercise.in_place or self._exercise.is_step
        has_changed = outcome.mutated and not may_change
        if has_changed and self._forgives_changes:
            self._changed, has_changed = outcome, False
        if outcome.banned or has_changed or outcome.error in (OUT_OF_TIME, CRASH):
            raise Disqualified(outcome)
        if outcome.error:
            error = _exception(known_error(outcome.error))(outcome.detail)
            error.outcome = outcome
            raise error
        is_numbers = isinstance(outcome.result, np.ndarray) and outcome.result.dtype != object
        if is_numbers or (isinstance(outcome.result, pd.DataFrame) and is_data(outcome.value)):
            return outcome.result.copy()  # much quicker than building it again
        return decode(outcome.value, lambda number, kind: Handle(self, number))

    def _number(self, value: Any) -> int | Function:
        """An argument that is not data: its number on the other side, or its source."""
        if type(value) is Definition:
            value = value._handle()
        if type(value) is not Handle:
            return Function(source_of(value))
        if value._remote._caller is not self._caller:
            raise WireError("a check cannot pass an object of `solution` to `student`, or back")
        return value._number


class Definition:
    """A function or class that is an exercise. It can be called, passed and given to isinstance."""

    def __init__(self, remote: Remote, name: str) -> None:
        self._remote, self._name = remote, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._remote._call(self._name, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._handle(), name)

    def __instancecheck__(self, instance: Any) -> bool:
        return type(instance) is Handle and ("__main__", self._name) in instance._classes

    def _handle(self) -> Any:
        return self._remote._ask(self._name, None, None)


class Handle:
    """An object that stayed behind. Equality and truth are never the student's to decide."""

    def __init__(self, remote: Remote, number: int) -> None:
        self._remote, self._number = remote, number

    @cached_property
    def _classes(self) -> list[tuple[str, str]]:
        return list(self._remote._ask(self._number, CLASSES, None))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` sees: its classes, of those that a library here has defined."""
        return _class_with_bases(tuple(self._classes))

    def _drawn(self) -> Any:
        return self._remote._ask(self._number, DRAWN, None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._remote._ask(self._number, name, None)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._remote._ask(self._number, None, (args, kwargs))

    def __len__(self) -> int:
        try:
            return self._remote._ask(self._number, "__len__", ((), {}))
        except AttributeError:  # `list` asks for a length first, and carries on after a TypeError
            raise TypeError("the answer has no length") from None

    def __getitem__(self, key: Any) -> Any:
        return self._remote._ask(self._number, "__getitem__", ((key,), {}))

    def __str__(self) -> str:
        return self._remote._ask(self._number, "__str__", ((), {}))

    def __next__(self) -> Any:
        return self._remote._ask(self._number, "__next__", ((), {}))

    def __iter__(self) -> Iterator[Any]:
        iterator = self._remote._ask(self._number, "__iter__", ((), {}))
        for _ in range(MAX_YIELDS):  # an endless one would use up the other exercises' time
            try:
                yield next(iterator)
            except StopIteration:
                return
        raise WireError(f"the answer yields more than {MAX_YIELDS:,} items")

    def __bool__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("the answer is an object, where a plain value is needed")

    __array__ = __bool__


def known_error(name: str) -> str:
    """The name of a built-in exception as it is. A made-up one could spell out a hidden input."""
    return name if name in _ERRORS else "Exception"


@cache
def _exception(name: str) -> type[Raised]:
    kind = _ERRORS[name]
    plain = kind is not Exception and issubclass(kind, Exception)
    # These take other arguments than a message.
    plain = plain and not issubclass(kind, UnicodeError | ExceptionGroup)
    return type(name, (Raised, kind), {}) if plain else Raised


# Values of these types always cross as data, so a handle that claims to be one is not believed.
_DATA = (int, float, complex, str, bytes, list, tuple, set, frozenset, dict, np.ndarray, np.generic)
_TABLES = (pd.DataFrame, pd.Series, pd.Index, pd.Categorical)


def _class_with_bases(names: tuple[tuple[str, str], ...]) -> type:
    bases: list[type] = []
    for module, name in names[:50]:
        # Nothing is imported on a student's word.
        kind: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        is_class = module != "__main__" and isinstance(kind, type) and kind is not object
        if is_class and not issubclass(kind, _DATA + _TABLES):
            bases += [] if any(issubclass(base, kind) for base in bases) else [kind]
    if len(bases) > 1:  # a class of the student's own, with mixins
        with suppress(Exception):
            return type("Answer", tuple(bases), {})
    return bases[0] if bases else Handle


def _overwrite(mine: Any, changed: Any) -> None:
    """Give a check's own argument the content that the answer gave to its copy."""
    match mine:
        case list() | np.ndarray():
            mine[:] = changed
        case dict() | set():
            mine.clear()
            mine.update(changed)
        case pd.DataFrame() | pd.Series():
            type(mine).__init__(mine, changed)  # rows and columns may have come and gone
