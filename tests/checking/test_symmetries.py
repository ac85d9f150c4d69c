import numpy as np
import pytest

MOVED = {"moving the rows changes nothing": "result == again(X=X + 5)"}
SPREAD = "X.var(axis=0, ddof=1) * w"
FAR_OFF = "np.sin(9 * X).sum(axis=0) * np.cos(9 * w)"


def test_a_broken_symmetry_is_told_as_calls_that_the_student_can_run(explain):
    verdict = explain(FAR_OFF, SPREAD, promises=MOVED)
    assert verdict.explained_by == "property"
    assert "moving the rows changes nothing" in verdict.advice
    assert "`f(X, w)` should equal `f(X + 5, w)`" in verdict.advice


def test_a_symmetry_that_is_kept_is_passed_over(explain):
    promises = {"the order does not matter": "result == again(X=X[::-1])"} | MOVED
    assert "moving the rows" in explain(FAR_OFF, SPREAD, promises=promises).advice


def test_a_symmetry_is_judged_on_the_answer_as_written_and_not_on_an_edit_of_it(explain):
    answer = "np.sin(9 * (X - X[0])).sum(axis=0) * np.cos(9 * w)"
    assert "promise" not in explain(answer, SPREAD, promises=MOVED).advice


def test_a_symmetry_never_fails_an_answer(explain):
    assert explain("X * w", "X * w", promises=MOVED, up_to="scale").passed


@pytest.mark.parametrize(
    "beyond_the_examples",
    ["raise ValueError", "return w * np.nan", "while True: print('again')"],
)
def test_a_second_call_that_goes_astray_shows_nothing(explain, capfd, beyond_the_examples):
    answer = (
        f"def f(X, w):\n    if X.min() > 4:\n        {beyond_the_examples}\n    return {FAR_OFF}"
    )
    assert "promise" not in explain(answer, SPREAD, promises=MOVED).advice
    assert capfd.readouterr() == ("", "")


def test_a_symmetry_allows_what_the_exercise_allows(explain):
    promises = {"the weights' size does not matter": "result == again(w=2 * w)"}
    answer = "np.sin(9 * X).sum(axis=0) * w"
    assert "promise" in explain(answer, SPREAD, promises=promises).advice
    assert "promise" not in explain(answer, SPREAD, promises=promises, up_to="scale").advice


def test_an_answer_that_fails_only_at_an_edge_is_told_of_the_edge(explain):
    answer = f"{SPREAD} if len(X) > 2 else {FAR_OFF}"
    verdict = explain(answer, SPREAD, promises=MOVED, edge=(np.eye(2), np.ones(2)))
    assert "at an edge" in verdict.advice and "promise" not in verdict.advice
