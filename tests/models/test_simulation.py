from itertools import pairwise, product

import numpy as np
import pytest

from course_utils.simulation import SCENARIOS, study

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


@pytest.mark.parametrize("number", SCENARIOS)
def test_the_true_posterior_is_the_share_of_class_1_among_like_points(number):
    X, y = SCENARIOS[number].sample(np.random.default_rng(0), 100_000)
    p = SCENARIOS[number].posterior(X)[:, 1]
    for rows in np.split(p.argsort(), 10):
        assert y[rows].mean() == pytest.approx(p[rows].mean(), abs=0.02)


def test_a_scenario_gives_the_same_errors_alone_as_among_others():
    among = study(2, scenarios=[1, 4]).query("scenario == 4")
    assert among.error.tolist() == study(2, scenarios=[4]).error.tolist()
