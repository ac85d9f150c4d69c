import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course_utils import load_smarket

LAGS = ["Lag1", "Lag2"]


@pytest.fixture
def lab(r):
    return r["smarket"]["lab"]


@pytest.fixture
def split(solution_of):
    return solution_of("10").split_by_year(load_smarket(), 2005)


def counts(forecast, test):
    """A confusion table laid out as R's: forecasts in rows."""
    return pd.crosstab(forecast, test["Direction"].to_numpy()).to_numpy().tolist()


def assert_forecasts_agree(p_up, test, in_r, atol):
    posterior = in_r["posterior"]
    assert_allclose(p_up[posterior["rows"]], np.array(posterior["proba"])[:, 1], rtol=0, atol=atol)
    assert counts(p_up > 0.5, test) == in_r["confusion"]["counts"]


def test_the_split_has_the_sizes_of_r(split, lab):
    assert [len(part) for part in split] == [lab["n_train"], lab["n_test"]]


def test_the_baseline_scores_as_r_does_when_it_always_says_up(solution_of, split, lab):
    always_up = lab["logistic"]["confusion_at_0.2"]
    assert always_up["counts"][0] == [0, 0]
    assert_allclose(solution_of("10").baseline_accuracy(*split), always_up["accuracy"])


def test_logistic_forecasts_are_those_of_r(solution_of, split, lab):
    p_up = solution_of("10").logistic_forecast(*split, LAGS)
    assert_forecasts_agree(p_up, split[1], lab["logistic"], atol=1e-5)


@pytest.mark.parametrize("kind", ["lda", "qda"])
def test_discriminant_forecasts_are_those_of_r_up_to_the_divisor(solution_of, split, lab, kind):
    p_up = solution_of("10").discriminant_forecast(*split, LAGS, kind)
    assert_forecasts_agree(p_up, split[1], lab[kind], atol=2e-4)


def test_nearest_neighbour_forecasts_are_those_of_r(solution_of, split, lab):
    # R does not standardise, but the two lags have almost the same spread.
    forecast = solution_of("10").knn_forecast(*split, LAGS, 1)
    assert list(forecast[:10]) == lab["knn_1"]["first_10_predictions"]
    assert counts(forecast, split[1]) == lab["knn_1"]["confusion"]["counts"]
