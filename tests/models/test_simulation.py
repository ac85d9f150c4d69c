from itertools import pairwise, product

import numpy as np
import pytest

from course_utils import LogisticRegression, load_default
from course_utils.simulation import SCENARIOS, Design, bank_customers, study

# Mean test errors over 2,000 repetitions of an independent implementation.
METHODS = ["KNN-1", "KNN-CV", "LDA", "logistic", "QDA", "Bayes"]
LONG_RUN = {
    1: [0.331, 0.277, 0.251, 0.251, 0.261, 0.240],
    2: [0.238, 0.199, 0.168, 0.170, 0.173, 0.159],
    3: [0.364, 0.288, 0.278, 0.277, 0.314, 0.265],
    4: [0.372, 0.338, 0.360, 0.361, 0.305, 0.295],
    5: [0.335, 0.291, 0.481, 0.481, 0.257, 0.232],
    6: [0.334, 0.279, 0.308, 0.308, 0.304, 0.242],
}
NOISY = {(3, "QDA"), (5, "LDA"), (5, "logistic")}


@pytest.fixture(scope="module")
def errors():
    return study().groupby(["scenario", "method"]).error.mean()


def test_mean_errors_are_near_their_long_run_values(errors):
    for number, expected in LONG_RUN.items():
        for method, error in zip(METHODS, expected):
            margin = 0.025 if (number, method) in NOISY else 0.015
            assert errors[number, method] == pytest.approx(error, abs=margin), (number, method)


def test_the_methods_rank_as_in_the_book(errors):
    for number, ranking in [
        (1, "Bayes < LDA logistic < QDA < KNN-CV < KNN-1"),
        (2, "Bayes < LDA logistic QDA < KNN-CV < KNN-1"),
        (2, "LDA < QDA"),
        (3, "Bayes < LDA logistic KNN-CV < QDA < KNN-1"),
        (3, "logistic < KNN-CV"),
        (4, "Bayes < QDA < KNN-CV < LDA logistic < KNN-1"),
        (5, "Bayes < QDA < KNN-CV < KNN-1 < LDA logistic"),
        (6, "Bayes < KNN-CV < QDA < LDA logistic < KNN-1"),
    ]:
        for ahead, behind in pairwise(ranking.split("<")):
            for better, worse in product(ahead.split(), behind.split()):
                assert errors[number, better] < errors[number, worse], (number, better, worse)


def test_naive_bayes_matches_qda_only_where_the_predictors_are_uncorrelated(errors):
    excess = errors[:, "naive Bayes"] - errors[:, "QDA"]
    assert (excess[[1, 3, 6]].abs() < 0.005).all()
    assert (excess[[2, 4, 5]] > 0.02).all()


@pytest.mark.parametrize(
    "scenario",
    [*SCENARIOS.values(), Design(p=5, shift=1, spread=1.4, rho_0=0.6, rho_1=-0.3, wave=1.5)],
    ids=lambda scenario: scenario.title,
)
def test_the_true_posterior_is_the_share_of_class_1_among_like_points(scenario):
    X, y = scenario.sample(np.random.default_rng(0), 100_000)
    p = scenario.posterior(X)[:, 1]
    for rows in np.split(p.argsort(), 10):
        assert y[rows].mean() == pytest.approx(p[rows].mean(), abs=0.02)


def test_a_scenario_gives_the_same_errors_alone_as_among_others():
    among = study(2, scenarios=[1, 4]).query("scenario == 4")
    assert among.error.tolist() == study(2, scenarios=[4]).error.tolist()


@pytest.mark.parametrize(
    ("name", "value"), [("n", 10), ("n", 40.5), ("p", 1), ("rho_1", 1), ("spread", "2")]
)
def test_a_design_names_the_setting_that_is_out_of_range(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        Design(**{name: value})


def test_new_bank_customers_resemble_those_of_the_default_data():
    old = load_default().replace({"No": 0, "Yes": 1}).astype(float)
    new = bank_customers(np.random.default_rng(0), 100_000)

    def summary(frame):
        fit = LogisticRegression().fit(frame[["balance", "student"]], frame["default"] == 1)
        return [*frame[new.columns].mean(), frame["balance"].std(), *fit.beta_]

    assert summary(new) == pytest.approx(summary(old), rel=0.1)
