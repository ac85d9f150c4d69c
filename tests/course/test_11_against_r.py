"""Notebook 11 against glmnet. tests/reference/make_penalty_values.R computes the values."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import load_biopsies, load_caravan
from grader.course import Course
from tests.conftest import ROOT

GLMNET = json.loads((ROOT / "tests/reference/penalty_values.json").read_bytes())


@pytest.fixture
def biopsies():
    frame = load_biopsies()[::10]
    return frame.drop(columns="diagnosis"), (frame["diagnosis"] == "malignant").to_numpy(int)


@pytest.fixture
def caravan():
    frame = load_caravan()
    return frame.drop(columns="Purchase").to_numpy(), (frame["Purchase"] == "Yes").to_numpy(int)


def test_ridge_coefficients_match_glmnet(solution_of, biopsies):
    frame, y = biopsies
    X = np.column_stack([np.ones(len(y)), (frame - frame.mean()) / frame.std()])
    for lam, expected in zip(GLMNET["biopsies"]["lambdas"], GLMNET["biopsies"]["coefficients"]):
        assert_allclose(solution_of("11").fit_ridge(X, y, lam), expected, rtol=1e-7)


def test_quadratic_features_predict_as_r_polynomials_do(solution_of, biopsies):
    frame, y = biopsies
    features = solution_of("11").quadratic_features(frame.to_numpy())
    log_odds = solution_of("11").ridge_log_odds(features, y, features[:10], 1)
    assert_allclose(log_odds, GLMNET["biopsies"]["quadratic_log_odds"], rtol=1e-7)


def test_log_odds_of_new_customers_match_glmnet(solution_of, caravan):
    X, y = caravan
    log_odds = solution_of("11").ridge_log_odds(X[:2000], y[:2000], X[2000:2020], 100)
    assert_allclose(log_odds, GLMNET["caravan"]["log_odds_at_100"], rtol=1e-7)


def test_cross_validated_losses_match_glmnet(solution_of, caravan):
    X, y = caravan
    lams, folds = GLMNET["caravan"]["lambdas"], np.arange(2000) % 5
    losses = solution_of("11").ridge_cv_losses(X[:2000], y[:2000], lams, folds)
    assert_allclose(losses, GLMNET["caravan"]["cv_losses"], rtol=1e-7)


# The lecture spells the lasso for scikit-learn both before and after version 1.8.
def test_the_lectures_lasso_keeps_the_predictors_that_glmnet_keeps(solution_of):
    names = dict(vars(solution_of("11")))
    for cell in Course(ROOT).assignment("11").master:
        if cell.kind == "code" and ("load_caravan()" in cell.source or "liblinear" in cell.source):
            exec(cell.source, names)
    slopes, expected = names["lasso_slopes"], GLMNET["caravan"]["lasso_at_8"]
    assert list(slopes.index[slopes != 0]) == expected["kept"]
    log_odds = names["search"].decision_function(names["X_unseen"])
    loss = names["average_loss"](names["y_unseen"], log_odds)
    assert loss == pytest.approx(expected["test_loss"], abs=1e-4)
