import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import load_default


@pytest.fixture
def solution(solution_of):
    return solution_of("02")


@pytest.fixture
def credit():
    return load_default().replace({"No": "0", "Yes": "1"}).astype(float)


def test_least_squares_on_the_design_matrix_gives_r_straight_line(solution, r, credit):
    X = solution.add_intercept(credit[["balance"]].to_numpy())
    beta = np.linalg.lstsq(X, credit["default"])[0]
    assert_allclose(beta, r["default"]["linear_probability"]["coef"], rtol=1e-9)


def test_the_probabilities_of_the_outcomes_give_r_log_likelihood(solution, r, credit):
    fit = r["default"]["glm"]["balance_income_student"]
    X = solution.add_intercept(credit[["balance", "income", "student"]].to_numpy())
    p = solution.predict_proba(np.array(fit["coef"]), X)
    observed = np.where(credit["default"], p, 1 - p)
    assert np.log(observed).sum() == pytest.approx(fit["log_likelihood"], rel=1e-9)


def test_logit_and_sigmoid_link_the_two_groups_shares_to_r_coefficients(solution, r, credit):
    shares = credit.groupby("student")["default"].mean().to_numpy()
    scores = np.cumsum(r["default"]["glm"]["student"]["coef"])
    assert_allclose(solution.logit(shares), scores, rtol=1e-9)
    assert_allclose(solution.sigmoid(scores), shares, rtol=1e-9)


@pytest.mark.parametrize("j", [1, 2, 3])
def test_the_marginal_effect_is_the_slope_of_r_fitted_model(solution, r, credit, j):
    beta = np.array(r["default"]["glm"]["balance_income_student"]["coef"])
    X = solution.add_intercept(credit[["balance", "income", "student"]].to_numpy())
    nudge = np.eye(4)[j] * 1e-4 / beta[j]
    rise = solution.predict_proba(beta, X + nudge) - solution.predict_proba(beta, X - nudge)
    assert_allclose(solution.marginal_effect(beta, X, j), rise / (2 * nudge[j]), rtol=1e-6)
