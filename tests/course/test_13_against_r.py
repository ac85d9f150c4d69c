import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from course_utils import load_bikeshare, load_default
from tests.conftest import ROOT

R = json.loads((ROOT / "tests/reference/poisson.json").read_bytes())


@pytest.fixture
def answers(solution_of):
    return solution_of("13")


def design(answers, predictors):
    """R's design matrix for Bikeshare, with the factors coded by the solution's `indicators`."""
    bikes = load_bikeshare()
    columns = [np.ones(len(bikes))]
    for name in predictors:
        values = bikes[name].to_numpy()
        is_factor = name == "hr" or not pd.api.types.is_numeric_dtype(values)
        columns.append(answers.indicators(values, sorted(set(values))) if is_factor else values)
    return np.column_stack(columns)


@pytest.fixture(params=R["poisson"])
def model(request, answers):
    """R's fit, with the design matrix and the counts that it was given."""
    fit = R["poisson"][request.param]
    return fit, design(answers, fit["predictors"]), load_bikeshare()[fit["response"]].to_numpy()


def test_both_fits_find_r_poisson_coefficients(answers, model):
    fit, X, y = model
    assert_allclose(answers.fit_poisson(X, y), fit["coef"], rtol=1e-9)
    assert_allclose(answers.fit_glm(X, y, np.log, np.exp, lambda mu: mu), fit["coef"], rtol=1e-9)


def test_the_deviances_match_r(answers, model):
    fit, X, y = model
    means = np.exp(X @ fit["coef"]), np.full(len(y), y.mean())
    deviances = [answers.poisson_deviance(y, mu) for mu in means]
    assert_allclose(deviances, [fit["deviance"], fit["null_deviance"]], rtol=1e-9)


def test_the_dispersion_and_standard_errors_match_r_quasipoisson(answers, model):
    fit, X, y = model
    phi, se = answers.quasi_poisson(np.array(fit["coef"]), X, y)
    assert phi == pytest.approx(fit["dispersion"], rel=1e-9)
    assert_allclose(se, fit["quasi_se"], rtol=1e-9)


def test_the_identity_link_gives_r_linear_regression(answers):
    X = design(answers, R["poisson"]["book"]["predictors"])
    beta = answers.fit_glm(X, answers.hires, lambda mu: mu, lambda z: z, np.ones_like)
    assert_allclose(beta, R["gaussian"], rtol=1e-9)


def test_the_logit_link_gives_r_logistic_regression(answers, r):
    credit = load_default()
    X = np.column_stack([np.ones(len(credit)), credit["balance"]])
    y = (credit["default"] == "Yes").to_numpy(int)
    beta = answers.fit_glm(X, y, logit, expit, lambda mu: mu * (1 - mu))
    assert_allclose(beta, r["default"]["glm"]["balance"]["coef"], rtol=1e-9)
