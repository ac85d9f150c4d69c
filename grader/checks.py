"""What an author's checks import, and the pytest plugin that gives them their fixtures.

pytest loads this in every run, so the scientific stack is imported only when it is used.
"""

import zlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from course_utils.checking.compare import Rule


@dataclass
class CheckContext:
    """Everything that one check is run with."""

    student: Any
    solution: Any
    rule: "Rule"
    seed: str
    misshapen: bool = False


current: ContextVar[CheckContext | None] = ContextVar("context", default=None)


def assert_same(actual: Any, expected: Any, **rule: Any) -> None:
    """Compare under the exercise's rule. Keywords (`tolerance`, `floor`, `up_to`) amend it."""
    from course_utils.checking.compare import Agreement, Rule, compare

    __tracebackhide__ = True
    context = current.get()
    match = compare(actual, expected, replace(context.rule if context else Rule(), **rule))
    if match == Agreement.MISSHAPEN and context:
        context.misshapen = True  # part credit, if the rest of the check holds
    elif match != Agreement.SAME:
        raise Mismatch(actual, expected)


class Mismatch(AssertionError):
    def __str__(self) -> str:
        return "got {!r}, expected {!r}".format(*self.args)


def _label(*words: str) -> Callable[[Any], Any]:
    """The grader reads a catalogue as text, so its decorators have nothing to do."""
    return lambda answer: answer


mistake = wrong = right = _label


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "public: its calls are released as examples")
    config.addinivalue_line("markers", "minor: failing it costs half the points")


@pytest.fixture
def _check_context(request: pytest.FixtureRequest) -> Iterator[CheckContext]:
    if context := current.get():
        yield context
        return
    from grader.scoring.suite import rehearsal  # plain pytest: the solution sits the checks

    context = rehearsal(request.path, request.node.originalname)
    token = current.set(context)
    yield context
    current.reset(token)
    assert not context.misshapen, "the values are right, but their shape is not"


@pytest.fixture
def student(_check_context: CheckContext) -> Any:
    return _check_context.student


@pytest.fixture
def solution(_check_context: CheckContext) -> Any:
    return _check_context.solution


@pytest.fixture
def rng(_check_context: CheckContext, request: pytest.FixtureRequest) -> Any:
    return generator(_check_context.seed, request.node.name)


def generator(seed: str, check: str) -> Any:
    import numpy as np

    return np.random.default_rng([int.from_bytes(seed.encode()), zlib.crc32(check.encode())])
