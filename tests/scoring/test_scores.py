import shutil

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.errors import Refusal
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.scoring.helpers import NEGATED, gradient_that, lost


def test_the_solution_earns_full_marks_without_a_note(grade, assignment):
    result = grade()
    assert (result.score, result.notes) == (assignment.max_score, [])


def test_the_untouched_notebook_earns_nothing(pool, assignment):
    result = pool.submit(assignment, Submission(assignment.released)).result()
    statuses = {name: each.status for name, each in result.exercises.items()}
    assert statuses == dict.fromkeys(assignment.exercises, "unanswered")
    assert result.score == 0


def test_a_negated_gradient_costs_only_the_marks_for_gradient(grade):
    result = grade(gradient=NEGATED)
    assert lost(result) == {"gradient": "wrong"}
    assert result.exercises["gradient"].mistake == "negated"
    assert result.exercises["newton_step"].status == "follow_through"
    assert result.exercises["newton_step"].mistake is None


def test_follow_through_does_not_rescue_a_caller_that_is_wrong_itself(grade):
    step = "def newton_step(b, X, y):\n    return np.linalg.solve(hessian(b, X), gradient(b, X, y))"
    result = grade(gradient=NEGATED, newton_step=step)
    assert lost(result) == {"gradient": "wrong", "newton_step": "wrong"}
    # The two slips together behave like a third one, which the student did not make.
    assert result.exercises["newton_step"].mistake is None


def test_every_catalogued_mistake_gets_its_name_in_a_confined_process(grade, assignment):
    for entry in assignment.catalogue:
        if entry.kind == "mistake":
            result = grade(**{entry.exercise: entry.source})
            assert list(lost(result)) == [entry.exercise]
            assert result.exercises[entry.exercise].mistake == entry.name


def test_an_unknown_mistake_is_shown_a_public_example_and_given_no_name(grade):
    found = grade(gradient=gradient_that("return X.T @ (y - expit(X @ beta)) + 1"))
    found = found.exercises["gradient"]
    assert (found.mistake, found.public_passed) == (None, False)
    assert "returned" in found.message and "expected" in found.message


def test_a_column_in_place_of_a_vector_gets_half_and_is_told_its_shape(grade):
    found = grade(gradient=gradient_that("return (X.T @ (y - expit(X @ beta)))[:, None]"))
    assert lost(found) == {"gradient": "partial"}
    assert found.exercises["gradient"].score == 2
    assert "(2, 1) and should be (2,)" in found.exercises["gradient"].message


@pytest.mark.parametrize("wrap", ["list({})", "tuple({})", "pd.Series({}, index=range(9, 9 + p))"])
def test_any_array_like_is_read_by_position(grade, wrap):
    value = wrap.format("X.T @ (y - expit(X @ beta))")
    answer = gradient_that("import pandas as pd; p = len(beta)", f"return {value}")
    assert grade(gradient=answer).exercises["gradient"].status == "correct"


def test_a_library_fit_is_delegated_under_any_alias_but_may_be_used_elsewhere(grade):
    alias = "from statsmodels.api import Logit as L"
    answer = f"{alias}\ndef fit_logistic(X, y):\n    return L(y, X).fit(disp=0).params"
    assert lost(grade(fit_logistic=answer)) == {"fit_logistic": "delegated"}
    assert lost(grade(after=[f"{alias}\nL(y_default, X_default).fit()"])) == {}


def test_a_concept_answer_may_be_spelt_loosely_and_is_explained(grade, assignment, solution_of):
    right = solution_of("03").why_take_logs
    assert lost(grade(why_take_logs=f"why_take_logs = ' ({right.upper()}) '")) == {}
    other = "a" if right != "a" else "b"
    found = grade(why_take_logs=f"why_take_logs = {other!r}").exercises["why_take_logs"]
    assert found.status == "wrong"
    assert assignment.exercises["why_take_logs"].explanation in found.message
    assert (found.public_passed, found.public_message) == (None, "")


def test_spawned_processes_give_the_same_grades_as_forks(course, assignment, pool):
    cells = [
        Cell("code", "import os; os._exit(1)"),
        *made_up.cells(assignment, {"gradient": NEGATED}),
    ]
    with Pool("seed 5f3a", jobs=1, confined=False) as unconfined:
        result = unconfined.submit(assignment, Submission(cells)).result()
    assert result == pool.submit(assignment, Submission(cells)).result()
    assert lost(result) == {"gradient": "wrong"}


def test_nobody_is_graded_if_the_solution_fails_when_confined(course, pool, tmp_path):
    shutil.copytree(course.root / "solutions", tmp_path / "solutions")
    master = next((tmp_path / "solutions").glob("*.ipynb"))
    forbidden = "import os; expit = os.kill(os.getpid(), 0) or __import__('scipy').special.expit"
    master.write_bytes(
        master.read_bytes().replace(b"from scipy.special import expit", forbidden.encode())
    )
    with (
        Pool("seed 5f3a", jobs=1) as broken,
        pytest.raises(Refusal, match="does not earn full marks"),
    ):
        broken.prove(Course(tmp_path).assignment(master.stem))
