"""PoissonRegression agrees with R's glm, and says why when it cannot fit."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from course_utils import PoissonRegression, load_bikeshare
from tests.conftest import ROOT

R_FITS = json.loads((ROOT / "tests/reference/poisson.json").read_bytes())["poisson"]


@pytest.mark.parametrize("name", R_FITS)
def test_a_fit_to_bikeshare_matches_r(name):
    fit, bikes = R_FITS[name], load_bikeshare().astype({"hr": "category"})
    X = bikes[fit["predictors"]]

    model = PoissonRegression().fit(X, bikes[fit["response"]])

    assert list(model.summary().index) == fit["terms"]
    for column in ["coef", "se", "z"]:
        assert_allclose(model.summary()[column], fit[column], rtol=1e-9)
    assert_allclose(model.summary()["p"], fit["p"], rtol=1e-7, atol=1e-300)
    assert_allclose(model.summary(quasi=True)["se"], fit["quasi_se"], rtol=1e-9)
    assert_allclose(model.predict(X[:10]), fit["first_means"], rtol=1e-9)
    assert model.df_residual_ == fit["df_residual"]
    for value in ["log_likelihood", "deviance", "null_deviance", "aic", "dispersion"]:
        assert getattr(model, f"{value}_") == pytest.approx(fit[value], rel=1e-9), value


@pytest.mark.parametrize("counts", [(1, 3), (10**9, 3 * 10**9), (1, 10**6)])
def test_two_groups_get_their_own_means_however_large(counts):
    # One row in a thousand is in the second group, so a full first step can overshoot far.
    x = np.arange(1000) == 0
    model = PoissonRegression().fit(x[:, None], np.where(x, counts[1], counts[0]))
    assert_allclose(model.predict([[0], [1]]), counts, rtol=1e-9)


def test_a_columns_units_and_offset_change_no_mean():
    bikes = load_bikeshare()
    X, y = bikes[["hr", "day"]].to_numpy(), bikes["bikers"]
    moved = X * [1e-7, 1] + [0, 1e9]
    assert_allclose(
        PoissonRegression().fit(moved, y).predict(moved),
        PoissonRegression().fit(X, y).predict(X),
        rtol=1e-8,
    )


def test_it_cross_validates_with_scikit_learn():
    bikes = load_bikeshare().sample(600, random_state=0).astype({"hr": "category"})
    scores = cross_val_score(PoissonRegression(), bikes[["hr", "temp"]], bikes["bikers"])
    assert scores.mean() > 0.5


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, -2, 3, 4], "row 1 holds -2"),
        ([1, 2, 0.5, 4], "row 2 holds 0.5"),
        ([1, 2, 3, np.nan], "row 3 holds nan"),
        (["No", "Yes", "No", "No"], "row 0 holds No"),
        ([1, 2, 3], "X has 4 rows"),
        ([0, 0, 0, 0], "Every count is 0, so"),
        ([0, 0, 3, 4], "picked out by 'townb', so"),
    ],
)
def test_a_response_that_cannot_be_fitted_is_refused_with_its_cause(y, message):
    X = pd.DataFrame({"town": ["a", "a", "b", "b"], "size": [1, 2, 2, 1]})
    model = PoissonRegression().fit(X, [1, 2, 3, 4])
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
