"""Notebook 12 against R. tests/reference/make_calibration_values.R computes the values."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import LogisticRegression, load_default
from tests.conftest import ROOT

R = json.loads((ROOT / "tests/reference/calibration_values.json").read_bytes())


@pytest.fixture(scope="module")
def default():
    """The outcomes of both halves of Default, and forecasts for the second from the first."""
    frame = load_default()
    X, y = frame[["balance", "student"]], (frame["default"] == "Yes").to_numpy(int)
    proba = LogisticRegression().fit(X[:5000], y[:5000]).predict_proba(X[5000:])[:, 1]
    return y[:5000], y[5000:], proba


def test_the_precision_recall_curve_with_ties_matches_r(solution_of, default):
    _, y, proba = default
    curve = solution_of("12").precision_recall(y, proba.round(1))
    assert_allclose(curve, [R["rounded"]["precision"], R["rounded"]["recall"]], rtol=1e-9)


def test_average_precision_matches_r_with_and_without_ties(solution_of, default):
    _, y, proba = default
    found = [solution_of("12").average_precision(y, p) for p in (proba, proba.round(1))]
    assert_allclose(found, [R["average_precision"], R["rounded"]["average_precision"]], rtol=1e-9)


def test_forecast_scores_match_r(solution_of, default):
    _, y, proba = default
    assert solution_of("12").forecast_scores(y, proba) == pytest.approx(R["scores"], rel=1e-9)


def test_the_calibration_table_matches_r(solution_of, default):
    _, y, proba = default
    table = solution_of("12").calibration_table(y, proba, np.array(R["table"]["edges"]))
    assert_allclose(table, [R["table"][key] for key in ("counts", "forecasts", "shares")], 1e-9)


def test_shifting_the_prevalence_undoes_the_weights_of_r_glm(solution_of, default):
    share = default[0].mean()
    weighted_share = 9 * share / (9 * share + 1 - share)
    weighted = np.array(R["by_student"]["weight_of_9"])
    corrected = solution_of("12").shift_prevalence(weighted, weighted_share, share)
    assert_allclose(corrected, R["by_student"]["plain"], rtol=1e-9)


def test_recalibration_matches_r_glm(solution_of, default):
    _, y, proba = default
    repaired = solution_of("12").recalibrate(y, np.sqrt(proba), np.array(R["square_roots"]["new"]))
    assert_allclose(repaired, R["square_roots"]["repaired"], rtol=1e-9)
