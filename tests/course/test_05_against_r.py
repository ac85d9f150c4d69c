from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import load_default


@pytest.fixture
def wine(r):
    """(R's B, X, y) for the three cultivars."""
    frame = pd.read_csv(Path(__file__).parents[1] / "reference/wine.csv")
    X = np.column_stack([np.ones(len(frame)), frame[["alcohol", "malic_acid"]]])
    y = pd.factorize(frame["cultivar"], sort=True)[0]
    return pd.DataFrame(r["wine"]["multinom"]["coef"]).to_numpy(), X, y


def test_probabilities_are_those_of_r(solution_of, r, wine):
    B, X, _ = wine
    posterior = r["wine"]["multinom"]["posterior"]
    proba = solution_of("05").multinomial_proba(B, X[posterior["rows"]])
    assert_allclose(proba, posterior["proba"], rtol=0, atol=1e-10)


def test_the_log_likelihood_is_that_of_r(solution_of, r, wine):
    loglik = solution_of("05").multinomial_log_likelihood(*wine)
    assert_allclose(loglik, r["wine"]["multinom"]["log_likelihood"], rtol=1e-9)


@pytest.mark.parametrize("classes", [[0, 1, 2], [1, 0, 2], [2, 0, 1]])
def test_every_baseline_gives_the_probabilities_of_r(solution_of, r, wine, classes):
    (B, X, _), solution = wine, solution_of("05")
    posterior = r["wine"]["multinom"]["posterior"]
    changed = solution.change_baseline(B, classes[0])
    proba = solution.multinomial_proba(changed, X[posterior["rows"]])
    assert_allclose(proba, np.array(posterior["proba"])[:, classes], rtol=0, atol=1e-10)


def test_variance_inflation_follows_from_the_correlations_of_r(solution_of, r):
    correlations = pd.DataFrame(r["default"]["correlations"])
    frame = load_default()
    frame["student"] = (frame["student"] == "Yes").astype(int)
    factors = solution_of("05").variance_inflation(frame[correlations.columns].to_numpy())
    assert_allclose(factors, np.diag(np.linalg.inv(correlations)), rtol=1e-9)
