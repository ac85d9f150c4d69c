"""Call an answer and record what it did: returned, raised, changed its input or delegated."""

import dis
import inspect
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FrameType
from typing import Any

import numpy as np

from course_utils.checking.wire import Tree, decode, encode, opaque


@dataclass(frozen=True)
class Outcome:
    value: Tree = None
    error: str | None = None  # the exception's type
    detail: str = ""  # the exception's message
    file: str = ""  # where in the student's own code it was raised
    line: int = 0
    mutated: bool = False
    banned: str | None = None

    @cached_property
    def result(self) -> Any:
        """The value itself. Shared, so only to be read."""
        return decode(self.value)


def observe(
    answer: Callable[..., Any],
    arguments: Tree,
    ban: Sequence[str] = (),
    keep: Callable[[Any], int] = id,
    fetch: Callable[[int, str], Any] = opaque,
) -> Outcome:
    """Never raises. `arguments` is the tree of (args, kwargs), so the answer gets its own copy."""
    args, kwargs = decode(arguments, fetch)
    called: list[str] = []
    try:
        with _watching(ban, called), _quietly():
            value = answer(*args, **kwargs)
        after = encode((args, kwargs))
        return Outcome(
            encode(value, keep),
            # The same value can have another tree, as when it was read from JSON.
            mutated=after != arguments and after != encode(decode(arguments, fetch)),
            banned=next(iter(called), None),
        )
    except BaseException as error:  # `exit()` and interrupts too
        file, line = place(error)
        # A check knows the notebook's own exceptions only by what they derive from.
        kind = next(each.__name__ for each in type(error).__mro__ if each.__module__ != "__main__")
        return Outcome(None, kind, describe(error), file, line, False, next(iter(called), None))


@contextmanager
def _quietly() -> Iterator[None]:
    """Whatever the notebook has set, no warning becomes an error."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


def place(error: BaseException) -> tuple[str, int]:
    """The innermost line of the traceback that is in the notebook, not in a library."""
    found = ("", 0)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            found = (frame.f_code.co_filename, line)
    return found


def describe(error: BaseException) -> str:
    try:
        return encode(str(error)[:300])
    except Exception:  # the student's own exception, with a broken __str__
        return ""


def is_stub(answer: Any) -> bool:
    """Whether this is still what the released notebook had."""
    if isinstance(answer, type):
        return any(is_stub(method) for method in vars(answer).values() if callable(method))
    code = getattr(answer, "__code__", None)
    if not isinstance(code, CodeType) or code.co_names != ("NotImplementedError",):
        return answer is None
    # `return p / (1 - p)` above a forgotten `raise` mentions no other name either.
    return not {"RETURN_VALUE", "RETURN_CONST"} & {op.opname for op in dis.get_instructions(code)}


def names_used(code: CodeType | None) -> set[str]:
    if code is None:
        return set()
    inner = [names_used(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)


@contextmanager
def _watching(ban: Sequence[str], called: list[str]) -> Iterator[None]:
    """Note calls to banned names. Tracing finds them under any alias, and imports nothing."""
    if not ban:
        yield
        return
    banned = {name.rpartition(".")[2] for name in ban}
    telling = banned | {"__init__", "fit"}
    by_package = {(name.partition(".")[0], name.rpartition(".")[2]): name for name in ban}

    def trace(frame: FrameType, event: str, arg: Any) -> None:
        code = frame.f_code
        if code.co_name not in telling:  # every call comes through here
            return
        owner = code.co_qualname.partition(".")[0]
        if owner not in banned and code.co_name == "fit":  # `fit` may be inherited
            owner = type(frame.f_locals.get("self")).__name__
        # Class bodies run at import, which is allowed; only functions have their own locals.
        if owner in banned and code.co_flags & inspect.CO_OPTIMIZED:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if name := by_package.get((package, owner)):
                called.append(name)

    previous, previous_in_threads = sys.gettrace(), threading.gettrace()
    threading.settrace(trace)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(previous)
        threading.settrace(previous_in_threads)
