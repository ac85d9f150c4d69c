"""An answer goes unwatched only if it could not have called anything that is banned."""

import pytest

from grader.execution.delegation import may_delegate
from tests.checking.test_bans import ROUTES, SETUP


def defined(source):
    namespace = {"__name__": "__main__"}
    exec(f"{SETUP}\n{source}", namespace)
    return namespace["answer"]


@pytest.mark.parametrize("ban", ROUTES)
def test_every_route_that_a_watch_notices_is_watched(ban):
    for route in ROUTES[ban]:
        answer = defined(f"answer = {'' if route.isidentifier() else 'lambda z: '}{route}")
        assert may_delegate(answer, [ban]), route


@pytest.mark.parametrize(
    "source",
    [
        "def answer(z):\n    import scipy.special as s\n    return s.expit(z)",
        "def answer(z):\n    return globals()['expit'](z)",
        "def answer(z):\n    return answer.inner(z)\nanswer.inner = expit",
        "def answer(z):\n    return table['f'](z)\ntable = {'f': expit}",
        "def answer(z, *, f=mapped):\n    return f(z)",
    ],
)
def test_so_are_less_direct_routes(source):
    assert may_delegate(defined(source), ["scipy.special.expit"])


def test_so_is_what_a_notebook_has_put_into_numpy(monkeypatch):
    monkeypatch.setattr("numpy.squash", defined("answer = expit"), raising=False)
    assert may_delegate(defined("answer = lambda z: np.squash(z)"), ["scipy.special.expit"])


def test_an_answer_in_plain_numpy_and_pandas_is_not():
    answer = defined(
        "from numpy import exp\nONE = 1\ndef helper(z): return np.linalg.norm(exp(-z))\n"
        "def answer(z, axis=None): return pd.Series(ONE / (1 + helper(z))).mean()"
    )
    assert not may_delegate(answer, ["scipy.special.expit"])
    assert may_delegate(answer, ["numpy.linalg.norm"])
