import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import load_default, load_smarket


@pytest.fixture(params=["balance", "student", "balance_student", "balance_income_student", "up"])
def model(request, r):
    """R's fit, with the design matrix and the response that it was given."""
    if request.param in r["default"]["glm"]:
        fit, frame, response = r["default"]["glm"][request.param], load_default(), "defaultYes"
    else:
        fit, frame, response = r["smarket"]["glm"], load_smarket(), "DirectionUp"
    columns = pd.get_dummies(frame, prefix_sep="").assign(**{"(Intercept)": 1})
    return fit, columns[fit["terms"]].to_numpy(float), columns[response].to_numpy(int)


def test_newtons_method_finds_r_coefficients(solution_of, model):
    fit, X, y = model
    assert_allclose(solution_of("03").fit_logistic(X, y), fit["coef"], rtol=1e-9)


def test_the_log_likelihood_at_r_coefficients_matches_r(solution_of, model):
    fit, X, y = model
    value = solution_of("03").log_likelihood(np.array(fit["coef"]), X, y)
    assert value == pytest.approx(fit["log_likelihood"], rel=1e-9)


def test_the_gradient_vanishes_at_r_coefficients(solution_of, model):
    fit, X, y = model
    slopes = solution_of("03").gradient(np.array(fit["coef"]), X, y)
    assert_allclose(slopes * fit["se"], 0, atol=1e-7)


def test_the_hessian_gives_r_standard_errors(solution_of, model):
    fit, X, _ = model
    covariance = np.linalg.inv(-solution_of("03").hessian(np.array(fit["coef"]), X))
    assert_allclose(np.sqrt(np.diag(covariance)), fit["se"], rtol=1e-9)
