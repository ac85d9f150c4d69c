"""What an author's checks import, and the pytest plugin that gives them their fixtures.

pytest loads this in every run, so the scientific stack is imported only when it is used.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from course_utils.checking.context import CheckContext, assert_same, current, drawn, printed, score

__all__ = ["assert_same", "drawn", "mistake", "printed", "right", "score", "wrong"]


def _label(*words: str, **options: bool) -> Callable[[Any], Any]:
    """The grader reads a catalogue as text, so its decorators only keep pytest away."""

    def not_a_test(answer: Any) -> Any:
        answer.__test__ = False  # a step may well be called `test_error`
        return answer

    return not_a_test


mistake = wrong = right = _label


def pytest_configure(config: pytest.Config) -> None:
    """Declare the marks that checks may carry."""
    config.addinivalue_line("markers", "points(n): it is worth n of its exercise's points")
    config.addinivalue_line("markers", "public: its calls are released as examples")
    config.addinivalue_line("markers", "minor: failing it costs half the points")


@pytest.fixture
def _check_context(request: pytest.FixtureRequest) -> Iterator[CheckContext]:
    if context := current.get():
        yield context
        return
    from grader.scoring.collection import echo_to_capsys
    from grader.scoring.suite import rehearsal  # plain pytest: the solution sits the checks

    context = rehearsal(request.path, request.node.originalname)
    echo_to_capsys(context, request.fixturenames)
    token = current.set(context)
    yield context
    current.reset(token)
    assert not context.misshapen, "the values are right, but their shape is not"
    assert context.share in (None, 1), f"the solution scores {context.share}: {context.metrics}"


@pytest.fixture
def student(_check_context: CheckContext) -> Any:
    """The student's notebook: its functions, and its variables as they stood after the step."""
    return _check_context.student


@pytest.fixture
def solution(_check_context: CheckContext) -> Any:
    """The master, run on the student's choices."""
    return _check_context.solution


@pytest.fixture
def rng(_check_context: CheckContext, request: pytest.FixtureRequest) -> Any:
    """A NumPy generator, from the teacher's secret seed and the name of the test."""
    return _check_context.rng(request.node.name)
