"""The many ways in which students write a right answer, and how a wrong one is explained."""

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.authoring import own
from tests.scoring.helpers import NEGATED, RIGHT, gradient_that, lost

VALUE = "X.T @ (y - expit(X @ beta))"
WRAPPER = "def logged(f):\n    def inner(*args):\n        return f(*args)\n    return inner\n"
RIGHT_ANSWERS = {
    "a main guard": 'if __name__ == "__main__":\n    '
    + RIGHT.replace("\n", "\n    ")
    + "\n    gradient = gradient(np.zeros(2), X_default, y_default)",
    "postponed annotations": "from __future__ import annotations\n"
    + RIGHT.replace("beta,", "beta: NDArray,"),
    "printing and plotting": gradient_that("print(y); plt.plot(y); plt.show()", f"return {VALUE}"),
    "all cores": gradient_that(
        "from joblib import Parallel, delayed",
        f"return Parallel(n_jobs=-1)(delayed(float)(each) for each in {VALUE})",
    ),
    "nullable floats": gradient_that("import pandas", f"return pandas.array({VALUE}, 'Float64')"),
    "a sparse result": gradient_that("import scipy.sparse as s", f"return s.coo_array({VALUE})"),
    "a masked array": gradient_that(f"return np.ma.masked_invalid({VALUE})"),
    "warnings as errors": "import warnings; warnings.simplefilter('error')\n"
    + gradient_that("warnings.warn('old', DeprecationWarning)", f"return {VALUE}"),
    "the raise left below": "def gradient(beta, X, y, f=expit):\n"
    "    return (y - f(X @ beta)) @ X\n    raise NotImplementedError",
}


@pytest.mark.parametrize("answer", RIGHT_ANSWERS.values(), ids=RIGHT_ANSWERS)
def test_a_right_answer_passes_however_it_is_written(grade, answer):
    result = grade(gradient=answer)
    assert (result.exercises["gradient"].status, result.notes) == ("correct", [])


def test_steps_keep_their_marks_when_a_right_function_has_lost_its_name(grade_with_steps):
    result = grade_with_steps(gradient=RIGHT_ANSWERS["a main guard"])
    assert lost(result) == {}
    assert "not callable" in result.notes[0]  # as Run All would say


@pytest.mark.parametrize(
    "cell",
    [
        "    " + RIGHT.replace("\n", "\n    "),
        ">>> " + RIGHT.replace("\n", "\n... "),
        f"%%capture out\n{RIGHT}",
        RIGHT.replace("\n", "\r\n"),
    ],
    ids=["indented", "prompts", "captured", "CRLF"],
)
def test_a_pasted_cell_is_read_as_jupyter_reads_it(grade_with_steps, cell):
    assert lost(grade_with_steps(gradient=NEGATED, after=[cell])) == {}


@pytest.mark.parametrize(
    "answer",
    [
        f"{WRAPPER}@logged\ndef gradient(beta, X, y):\n    return link(beta, X, y)",
        "import functools\ngradient = functools.partial(lambda *args: link(*args))",
    ],
    ids=["decorator", "partial"],
)
def test_a_wrapped_answer_survives_the_reuse_of_its_helpers_name(grade, answer):
    helper = RIGHT.replace("gradient", "link")
    assert lost(grade(before=[helper], gradient=answer, after=["link = 'logit'"])) == {}


def test_follow_through_reaches_a_helper_that_is_held_as_a_default_argument(grade):
    step = "def newton_step(b, X, y, g=gradient):\n"
    step += "    return b - np.linalg.solve(hessian(b, X), g(b, X, y))"
    assert lost(grade(gradient=NEGATED, newton_step=step)) == {"gradient": "wrong"}


def test_a_right_answer_loses_nothing_by_the_type_that_an_earlier_right_one_returns(grade):
    as_list = gradient_that(f"return list({VALUE})")
    step = "def newton_step(b, X, y):\n"
    step += "    return b + np.linalg.solve(hessian(b, X), -gradient(b, X, y))"
    result = grade(gradient=as_list, newton_step=step)
    assert lost(result) == {}
    assert "the type that the docstring states" in result.exercises["newton_step"].message
    downhill = grade(gradient=as_list, newton_step=step.replace("b +", "b -"))
    assert lost(downhill) == {"newton_step": "error"}


def test_values_are_not_called_right_when_a_later_example_has_them_wrong(grade):
    result = grade(gradient=gradient_that(f"return ({VALUE})[:, None] * (len(beta) - 1)"))
    assert "values are right" not in result.exercises["gradient"].message


def test_a_mistake_keeps_its_name_when_a_later_import_takes_the_functions(grade):
    found = grade(gradient=NEGATED, after=["from numpy import *"]).exercises["gradient"]
    assert (found.mistake, found.status) == ("negated", "wrong")


def test_feedback_is_about_the_version_that_earned_the_marks(grade):
    column = gradient_that(f"return ({VALUE})[:, None]")
    found = grade(gradient=column, after=[NEGATED]).exercises["gradient"]
    assert found.status == "partial" and found.mistake != "negated"
    assert "(2, 1) and should be (2,)" in found.message


def test_masked_entries_are_not_read_through_their_mask(grade):
    result = grade(gradient=gradient_that(f"return np.ma.array({VALUE}, mask=True)"))
    assert lost(result) == {"gradient": "wrong"}


def test_an_answer_in_a_markdown_cell_is_pointed_out(pool, assignment):
    cells = [
        Cell("markdown", cell.source) if "def gradient" in cell.source else cell
        for cell in made_up.cells(assignment)
    ]
    result = pool.submit(assignment, Submission(cells)).result()
    assert lost(result) == {"gradient": "unanswered"}
    assert "not a code cell" in result.exercises["gradient"].message


def test_a_cell_that_takes_too_long_to_read_costs_nothing_else(grade):
    result = grade(before=["what is this?\n" * 20_000])
    assert lost(result) == {}
    assert "cell 1," in result.notes[0]


@pytest.mark.parametrize(
    "value", ["['x' * 10**6] + [''] * 10**4", "[np.zeros(10**6)] * 7", "{frozenset([1]): 2}"]
)
def test_an_outlandish_result_is_the_students_loss_and_no_fault(grade, value):
    result = grade(gradient=gradient_that(f"return {value}"))
    assert list(lost(result)) == ["gradient"]
    assert "malformed" not in result.exercises["gradient"].message


def test_a_huge_picture_pasted_into_the_prose_is_no_fault(pool, assignment):
    cells = [Cell("markdown", "A" * 2**26), *made_up.cells(assignment)]
    assert lost(pool.submit(assignment, Submission(cells)).result()) == {}


@pytest.mark.slow
def test_unconfined_a_restart_or_a_hoard_of_memory_leaves_nothing_pending(tmp_path):
    own.write(tmp_path)
    (tmp_path / "course.toml").write_text("[limits]\nmemory_mb = 50")
    restart = "import os; os.kill(os.getpid(), 9)"  # how Colab's users restart their kernel
    hoard = "import threading\nb'x' * (350 * 2**20), threading.Event().wait()"
    cells = [Cell("code", restart), Cell("code", hoard), Cell("code", "largest = 7")]
    with Pool("seed 5f3a", jobs=1, confined=False) as unconfined:
        result = unconfined.submit(Course(tmp_path).assignment("money"), Submission(cells)).result()
    assert "largest" not in lost(result)
    assert "50 MB" in result.notes[-1]
