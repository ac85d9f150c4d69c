"""What an answer is told when an earlier slip spoils it."""

import pytest

from benchmarks.feedback import COURSE, suite_of
from grader.authoring import made_up
from grader.execution.session import Session
from grader.scoring.scorer import score_notebook

NEGATED = "def gradient(beta, X, y):\n    return X.T @ (expit(X @ beta) - y)"


def grade(**answers):
    assignment = COURSE.assignment("03")
    with Session(assignment, made_up.cells(assignment, answers)) as session:
        return score_notebook(suite_of(assignment.name, True), session).exercises


@pytest.mark.slow
def test_only_the_exercise_at_fault_is_named():
    results = grade(gradient=NEGATED)
    for name in ("newton_step", "fit_logistic", "fit_the_voters", "add_the_noise"):
        assert results[name].message.startswith("Right, given a right `gradient`. That slip")


@pytest.mark.slow
def test_an_exception_is_told_even_if_the_answer_also_uses_a_wrong_function():
    results = grade(
        gradient=NEGATED,
        newton_step="def newton_step(b, X, y):\n    return betta + gradient(b, X, y)",
        fit_the_voters="beta = train_score = test_score = fit_logistic(X_trian, y)",
    )
    for name in ("newton_step", "fit_the_voters"):
        assert "NameError" in results[name].message and "`gradient`" in results[name].message
        assert results[name].score == 0
