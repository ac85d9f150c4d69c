import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import load_default

CLASSES = ("No", "Yes")


def test_normal_densities_and_bayes_theorem_give_r_naive_bayes_results(solution_of, r):
    solution, fit = solution_of("01"), r["default"]["naive_bayes_student_categorical"]
    credit = load_default()
    densities = []
    for label in CLASSES:
        bell, shares = fit["tables"]["balance"][label], fit["tables"]["student"][label]
        density = solution.normal_density(credit["balance"], bell["mean"], bell["sd"] ** 2)
        densities.append(density * credit["student"].map(shares))
    priors = np.array([fit["priors"][label] for label in CLASSES])

    posteriors = solution.posterior(priors, np.column_stack(densities))
    assert_allclose(posteriors[fit["posterior"]["rows"]], fit["posterior"]["proba"], atol=1e-10)

    loss = solution.zero_one_loss(credit["default"] == "Yes", solution.bayes_classify(posteriors))
    assert loss == pytest.approx(1 - fit["confusion"]["accuracy"])


def test_student_status_alone_cannot_beat_the_base_rate(solution_of, r):
    fit = r["default"]["naive_bayes_student_categorical"]
    priors = np.array([fit["priors"][label] for label in CLASSES])
    pmf = np.column_stack([list(fit["tables"]["student"][label].values()) for label in CLASSES])
    assert solution_of("01").bayes_error(priors, pmf) == pytest.approx(fit["priors"]["Yes"])


def test_the_search_engine_example_has_the_bayes_error_that_the_text_states(solution_of):
    pmf = np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7]])
    assert solution_of("01").bayes_error(np.array([0.5, 0.3, 0.2]), pmf) == pytest.approx(0.33)
