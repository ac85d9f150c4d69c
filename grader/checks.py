"""What an author's checks import, and the pytest plugin that gives them their fixtures.

pytest loads this in every run, so the scientific stack is imported only when it is used.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from course_utils.checking.context import CheckContext, assert_same, current

__all__ = ["assert_same", "mistake", "right", "wrong"]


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
    return _check_context.rng(request.node.name)
