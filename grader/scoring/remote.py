"""The `student` and `solution` fixtures: names in another namespace, reached by copying data."""

import builtins
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NoReturn

import msgspec
import numpy as np

from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree, WireError, decode, encode
from grader.course.exercises import Exercise
from grader.execution.messages import CRASH, OUT_OF_TIME, Selection
from grader.execution.session import Session

MAX_YIELDS = 10_000
_ERRORS: dict[str, Any] = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
} | {kind.__name__: kind for kind in (np.linalg.LinAlgError, np.exceptions.AxisError, WireError)}


class Raised(Exception):
    """The answer raised. It is also of the same built-in type, so that `pytest.raises` works."""

    outcome: Outcome


class Disqualified(BaseException):
    """The answer delegated, changed its arguments, hung or crashed. No check may catch this."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Caller:
    """Calls into one session. It remembers plain results, as checks and diagnoses repeat calls."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._known: dict[tuple[Selection, str, bytes], Outcome] = {}

    def call(self, selection: Selection, name: str, arguments: Tree) -> Outcome:
        key = (selection, name, msgspec.msgpack.encode(arguments))
        if key in self._known:
            return self._known[key]
        outcome = self.session.call(selection, name, None, arguments)
        if is_data(outcome.value) and is_data(arguments):
            self._known[key] = outcome
        return outcome


def is_data(tree: Tree) -> bool:
    if not isinstance(tree, list):
        return True
    return tree[:1] != ["handle"] and all(is_data(part) for part in tree if type(part) is list)


class Remote:
    def __init__(
        self,
        caller: Caller,
        selection: Selection,
        exercises: dict[str, Exercise],
        record: Callable[[str, Tree, Outcome], None] | None = None,
    ) -> None:
        self._caller, self._selection = caller, selection
        self._exercises, self._record = exercises, record

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in self._exercises and not self._exercises[name].is_variable:
            return partial(self._call, name)
        return self._unwrap(self._caller.call(self._selection, name, None))

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        arguments = encode((args, kwargs), _number)
        outcome = self._caller.call(self._selection, name, arguments)
        if self._record:
            self._record(name, arguments, outcome)
        return self._unwrap(outcome)

    def _ask(self, handle: int, attribute: str | None, call: tuple[Any, Any] | None) -> Any:
        arguments = encode(call, _number)
        return self._unwrap(
            self._caller.session.call(self._selection, handle, attribute, arguments)
        )

    def _unwrap(self, outcome: Outcome) -> Any:
        if outcome.banned or outcome.mutated or outcome.error in (OUT_OF_TIME, CRASH):
            raise Disqualified(outcome)
        if outcome.error:
            error = _exception(known_error(outcome.error))(outcome.detail)
            error.outcome = outcome
            raise error
        return decode(outcome.value, lambda number, kind: Handle(self, number))


class Handle:
    """An object that stayed behind. Equality and truth are never the student's to decide."""

    def __init__(self, remote: Remote, number: int) -> None:
        self._remote, self._number = remote, number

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
    """A made-up exception's name could spell out a hidden input."""
    return name if name in _ERRORS else "Exception"


@cache
def _exception(name: str) -> type[Raised]:
    kind = _ERRORS[name]
    plain = kind is not Exception and issubclass(kind, Exception)
    # These take other arguments than a message.
    plain = plain and not issubclass(kind, UnicodeError | ExceptionGroup)
    return type(name, (Raised, kind), {}) if plain else Raised


def _number(value: Any) -> int:
    if not isinstance(value, Handle):
        raise WireError(f"a check can pass only data, not a {type(value).__name__}")
    return value._number
