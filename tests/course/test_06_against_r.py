import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.course.discriminant_cases import NAMES, case, confusion, values


@pytest.fixture
def solution(solution_of):
    return solution_of("06")


def estimates(lda):
    return values(lda["priors"]), values(lda["means"]), values(lda["pooled_covariance"])


@pytest.mark.parametrize("name", NAMES)
def test_the_estimates_match_r(solution, r, name):
    (X, y, _, _), results = case(name, r)
    priors, means, cov = estimates(results["lda"])
    assert_allclose(solution.class_priors(y), priors, rtol=1e-10)
    assert_allclose(solution.class_means(X, y), means, rtol=1e-10)
    assert_allclose(solution.pooled_covariance(X, y), cov, rtol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_discriminants_densities_and_boundaries_each_give_r_posteriors(solution, r, name):
    (_, _, X_test, _), results = case(name, r)
    priors, means, cov = estimates(results["lda"])
    X, expected = X_test[results["lda"]["posterior"]["rows"]], results["lda"]["posterior"]["proba"]

    linear = solution.lda_discriminants(X, priors, means, cov)
    densities = np.column_stack([solution.mvn_log_density(X, mean, cov) for mean in means])
    for delta in [linear, np.log(priors) + densities]:
        assert_allclose(solution.discriminant_posteriors(delta), expected, rtol=0, atol=1e-10)

    intercept, slopes = solution.lda_boundary(priors, means, cov, 1, 0)
    assert_allclose(intercept + X @ slopes, np.diff(np.log(expected))[:, 0], atol=1e-9)


@pytest.mark.parametrize("name", NAMES)
def test_predictions_give_r_confusion_table(solution, r, name):
    (X, y, X_test, y_test), results = case(name, r)
    predicted = solution.lda_predict(X, y, X_test)
    assert confusion(predicted, y_test) == results["lda"]["confusion"]["counts"]


@pytest.mark.parametrize("name", ["default", "smarket"])
def test_fisher_direction_is_parallel_to_r_scaling(solution, r, name):
    (X, y, _, _), results = case(name, r)
    ratios = solution.fisher_direction(X, y) / values(results["lda"]["scaling"]["LD1"])
    assert ratios[0] == pytest.approx(ratios[1], rel=1e-9)


def test_a_threshold_along_r_scaling_gives_r_confusion_table(solution, r):
    (X, y, _, _), results = case("default", r)
    priors, means, _ = estimates(results["lda"])
    scaling = values(results["lda"]["scaling"]["LD1"])  # of unit variance within a class
    threshold = solution.lda_threshold(priors, means @ scaling, 1.0)
    assert confusion(X @ scaling > threshold, y) == results["lda"]["confusion"]["counts"]
