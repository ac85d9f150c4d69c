"""The model answers' conclusions hold for other students' samples and choices."""

import numpy as np
import pytest
from scipy import stats

from grader.course import Course
from tests.conftest import ROOT

IDS = [f"student {number}" for number in range(5)]


def investigate(notebook, choice, values):
    """Run a master for each id and each value of its choice, and yield its variables."""
    cells = Course(ROOT).assignment(notebook).master
    sources = [cell.source for cell in cells if cell.kind == "code" and not cell.is_illustration]
    for student_id in IDS:
        for value in values:
            answers = {"student_id": student_id, choice: value}
            variables = {}
            exec(sources[0], variables)
            variables.update(check=lambda name: None, ready=lambda *names: True)
            for source in sources[1:]:
                exec(source.partition("fig, ax =")[0], variables)  # the numbers, with no figure
                variables.update(answers)
            yield variables


def test_a_biopsy_test_saves_errors_at_the_clinic_and_none_in_screening():
    for found in investigate("01", "measurement", ["radius", "compactness", "concave_points"]):
        assert found["risk_in_screening"] < 0.15 and found["risk_at_clinic"] > 0.5
        assert found["errors"][0] == pytest.approx(0.01)
        assert np.interp(0.4, found["base_rates"], found["errors"]) < 0.39


def test_a_coupon_sways_the_middle_bands_most_and_the_loyal_least():
    for found in investigate("02", "coupon", [0.1, 0.5]):
        assert np.argmax(found["mean_gains"]) in (1, 2)
        assert np.argmin(found["mean_gains"]) == 4


def test_noise_raises_the_training_score_and_lowers_the_test_score():
    for found in investigate("03", "predictors", [["party", "own_view"], ["own_view", "age"]]):
        assert (np.diff(found["train_scores"]) > 0).all()
        assert found["test_scores"][-1] < found["test_scores"][0]


def test_weight_explains_most_of_the_gap_between_american_cars_and_imports():
    for found in investigate("04", "confounder", ["weight"]):
        adjusted = dict(zip(found["suspects"], found["adjusted"]))
        assert found["upper"] < 0.25 and adjusted["year"] < 0.1
        assert np.log(adjusted["weight"]) > np.log(found["odds_ratio"]) / 2


def test_scipy_accepts_the_covariance_of_nine_biopsies_and_qda_starts_behind():
    # The three measures of size are nearly collinear, and in their own units far apart in scale.
    sizes = ["radius", "perimeter", "area"]
    chosen = [*sizes, "texture", "smoothness", "concavity", "symmetry", "fractal_dimension"]
    behind = []
    for found in investigate("07", "measurements", [chosen]):
        nine = found["train"][:24].query("malignant == 1")[chosen]
        assert np.isfinite(stats.multivariate_normal(nine.mean(), nine.cov()).logpdf(nine)).all()
        behind.append(found["qda_test"][0] - found["naive_test"][0])
    assert np.median(behind) > 0.05


def test_undersampling_inflates_the_forecast_and_the_correction_mends_it():
    for found in investigate("12", "ratio", [1, 4]):
        expected, buyers = found["expected_buyers"], found["future"]["bought"].sum()
        assert expected["undersampled"] > 2.5 * buyers
        assert expected["corrected"] == pytest.approx(buyers, rel=0.4)
        assert found["ap"]["corrected"] == pytest.approx(found["ap"]["undersampled"])
