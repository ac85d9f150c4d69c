"""Call an answer and record what it did: returned, raised, changed its input or delegated."""

import dis
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any

import numpy as np

from course_utils.checking.bans import Watch
from course_utils.checking.wire import Tree, decode, encode, runnable


@dataclass(frozen=True)
class Outcome:
    """What one call of an answer did.

    value: what it returned, as a tree (see `wire`).
    error, detail: the type and the message of the exception that it raised, if any.
    file, line: where in the student's own code the exception was raised.
    mutated: whether it changed its arguments.
    banned: the banned name that it called, if any.
    """

    value: Tree = None
    error: str | None = None
    detail: str = ""
    file: str = ""
    line: int = 0
    mutated: bool = False
    banned: str | None = None

    @cached_property
    def result(self) -> Any:
        """The returned value itself. It is shared, so it must not be changed."""
        return decode(self.value)


def observe(
    answer: Callable[..., Any],
    arguments: Tree,
    ban: Sequence[str] = (),
    keep: Callable[[Any], int] = id,
    fetch: Callable[[int, str], Any] = runnable,
    *,
    helpers: Collection[str] = (),
    namespace: dict[str, Any] | None = None,
) -> Outcome:
    """Call an answer once and record what it did. This never raises.

    arguments: the tree of (args, kwargs), so that the answer gets its own copy.
    ban, helpers: the names that it may not call, and the earlier exercises that may (see `Watch`).
    keep, fetch: number and look up the objects that are not data (see `wire`).
    namespace: the notebook's variables, if `answer` only looks the real answer up in them.
    """
    args, kwargs = decode(arguments, fetch)
    watch = Watch(ban, helpers)
    try:
        with _quietly(), watch.over(answer, namespace) as watched:
            value = watched(*args, **kwargs)
        if watch.was_blind:
            return observe(
                answer, arguments, ban, keep, fetch, helpers=helpers, namespace=namespace
            )
        after = encode((args, kwargs))
        return Outcome(
            encode(value, keep),
            # The same value can have another tree, as when it was read from JSON.
            mutated=after != arguments and after != encode(decode(arguments, fetch)),
            banned=watch.called,
        )
    except BaseException as error:  # `exit()` and interrupts too
        file, line = place(error, helpers)
        return Outcome(None, error_name(error), describe(error), file, line, False, watch.called)


def error_name(error: BaseException) -> str:
    """The nearest type that a check can name: Python's, NumPy's two public ones, or our own."""
    return next(
        kind.__name__
        for kind in type(error).__mro__
        if kind.__module__.partition(".")[0] in ("builtins", "course_utils", "grader")
        or kind in (np.linalg.LinAlgError, np.exceptions.AxisError)
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """Whatever the notebook has set, no warning becomes an error."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        yield


def place(error: BaseException, helpers: Collection[str] = ()) -> tuple[str, int]:
    """The innermost line of the traceback that is in the notebook, not in a library.

    helpers: earlier exercises. If one of them raises, it is the call of it that is to blame.
    """
    found = ("", 0)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            if found[1] and frame.f_code.co_name in helpers:
                break
            found = (frame.f_code.co_filename, line)
    return found


def describe(error: BaseException) -> str:
    """The exception's message, cut to a length that can be shown."""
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
    """The global names and attributes that some code mentions, in its inner functions too."""
    if code is None:
        return set()
    inner = [names_used(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)
