import numpy as np
import pytest
from inputs import priors

from grader.checks import assert_same, drawn

EXERCISES = {
    "zero_one_loss": {
        "points": 2,
        "ban": [
            "sklearn.zero_one_loss",
            "sklearn.accuracy_score",
            "sklearn.hamming_loss",
            "scipy.spatial.distance.hamming",
        ],
        "promises": {
            "a share lies between 0 and 1": "0 <= result <= 1",
            "an error counts the same in either direction": (
                "result == again(y_true=y_pred, y_pred=y_true)"
            ),
            "entering every row twice changes nothing": (
                "result == again(y_true=np.r_[y_true, y_true], y_pred=np.r_[y_pred, y_pred])"
            ),
            "the order of the rows does not matter": (
                "result == again(y_true=y_true[::-1], y_pred=y_pred[::-1])"
            ),
            "if every prediction is wrong, the loss is 1": "again(y_pred=y_true + 1) == 1",
        },
    },
    "normal_density": {
        "points": 2,
        "ban": [
            "scipy.stats.norm",
            "scipy.stats.Normal",
            "scipy.stats.multivariate_normal",
            "statistics.NormalDist",
        ],
        "promises": {
            "a density is never negative": "result >= 0",
            "only the distance from the mean matters": "result == again(x=mean - x, mean=0.0)",
            "a curve twice as wide is half as high": (
                "again(x=2 * x, mean=2 * mean, variance=4 * variance) == result / 2"
            ),
            "one standard deviation from the mean, it has fallen to exp(-1/2) of its peak": (
                "again(x=np.array([mean + variance**0.5])) == np.exp(-0.5) * "
                "again(x=np.array([mean]))"
            ),
        },
    },
    "posterior": {
        "points": 3,
        "promises": {
            "each row adds up to 1": "result.sum(axis=1) == 1",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "equal densities leave the priors as they are": (
                "again(densities=np.ones_like(densities))[0] == priors"
            ),
            "each row's result comes from that row alone": (
                "again(densities=densities[1:]) == result[1:]"
            ),
            "with equal priors, the posteriors are in proportion to the densities": (
                "again(priors=0 * priors + priors.mean())[0] * densities[0].sum() == densities[0]"
            ),
        },
    },
    "bayes_classify": {
        "points": 2,
        "promises": {
            "class codes run from 0 to K - 1": "0 <= result <= posteriors.shape[1] - 1",
            "every class is treated alike, so reversing the columns reverses the codes": (
                "again(posteriors=posteriors[:, ::-1]) == posteriors.shape[1] - 1 - result"
            ),
            "each row's result comes from that row alone": (
                "again(posteriors=posteriors[1:]) == result[1:]"
            ),
            "a class that is certain is predicted": "again(posteriors=np.eye(3)) == np.arange(3)",
        },
    },
    "bayes_error": {
        "points": 4,
        "promises": {
            "it is no worse than guessing the commonest class": "0 <= result <= 1 - priors.max()",
            "classes that never overlap give no errors": "again(pmf=np.eye(len(priors))) == 0",
            "a predictor with one value is no better than guessing the commonest class": (
                "again(pmf=np.ones((1, len(priors)))) == 1 - priors.max()"
            ),
            "the order of the values does not matter": "result == again(pmf=pmf[::-1])",
            "splitting each value in two changes nothing": (
                "result == again(pmf=np.r_[pmf, pmf] / 2)"
            ),
        },
    },
    "better_fraud_detector": {"choices": ["a", "b", "c", "d"]},
    "what_lowers_the_bayes_error": {"choices": ["a", "b", "c", "d"]},
    "after_the_base_rate_triples": {"choices": ["a", "b", "c", "d"]},
    # The investigation
    "measurement": {"choice": True},
    "build_the_test": {"points": 2},
    "risk_if_positive": {"points": 2},
    "error_curve": {"points": 2},
}


def posteriors_with_winners(rng, winners, K):
    """Rows led narrowly by the given classes: with K > 2 the winner has less than one half."""
    weights = rng.uniform(0.8, 1, (len(winners), K))
    weights[np.arange(len(winners)), winners] = 1.3
    return weights / weights.sum(axis=1, keepdims=True)


def overlapping_pmf(rng, values, K):
    """An (m, K) table in which every class is the most probable somewhere, whatever the priors."""
    weights = rng.uniform(0.5, 1.5, (values, K)) + 30 * np.eye(values, K)
    return rng.permutation(weights / weights.sum(axis=0))


@pytest.mark.public
def test_zero_one_loss_with_two_classes(student, solution):
    args = np.array([0, 0, 1, 1, 0]), np.array([0, 1, 0, 1, 0])
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


@pytest.mark.public
def test_zero_one_loss_with_three_classes(student, solution):
    args = np.array([2, 0, 1, 2, 1, 0]), np.array([0, 0, 2, 2, 1, 0])
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


@pytest.mark.public
def test_zero_one_loss_when_a_class_is_never_predicted(student, solution):
    args = np.array([0, 3, 0, 1, 2, 0, 0]), np.array([0, 0, 0, 0, 0, 0, 0])
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


@pytest.mark.public
@pytest.mark.minor
def test_zero_one_loss_with_no_errors(student, solution):
    args = np.array([1, 0, 1]), np.array([1, 0, 1])
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


def test_zero_one_loss_works_for_many_rows_and_unequal_classes(student, solution, rng):
    y_true = rng.permutation(np.repeat(np.arange(4), [170, 80, 40, 11]))
    y_pred = y_true.copy()
    missed = rng.choice(301, rng.integers(40, 120), replace=False)
    y_pred[missed] = (y_true[missed] + rng.integers(1, 4, len(missed))) % 4
    assert_same(student.zero_one_loss(y_true, y_pred), solution.zero_one_loss(y_true, y_pred))


def test_zero_one_loss_works_when_one_class_is_always_predicted(student, solution, rng):
    y_true = rng.permutation(np.repeat([0, 1], [rng.integers(20, 40), 3]))
    args = y_true, np.zeros_like(y_true)
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


@pytest.mark.minor
def test_zero_one_loss_works_when_every_prediction_is_right(student, solution, rng):
    y_true = rng.permutation(np.arange(12) % 3)
    args = y_true, y_true.copy()
    assert_same(student.zero_one_loss(*args), solution.zero_one_loss(*args))


@pytest.mark.public
def test_normal_density_with_variance_nine(student, solution):
    args = np.array([-1.0, 2.0, 8.0]), 2.0, 9.0
    assert_same(student.normal_density(*args), solution.normal_density(*args))


@pytest.mark.public
def test_normal_density_with_a_small_variance(student, solution):
    args = np.array([0.0, 0.3]), 0.0, 0.04
    assert_same(student.normal_density(*args), solution.normal_density(*args))


@pytest.mark.public
@pytest.mark.minor
def test_normal_density_with_integers(student, solution):
    args = np.array([5, 2, 3, 9]), 4, 3
    assert_same(student.normal_density(*args), solution.normal_density(*args))


def test_normal_density_works_for_many_points(student, solution, rng):
    args = rng.normal(-3, 2, 300), rng.uniform(-4, -2), rng.uniform(2, 3)
    assert_same(student.normal_density(*args), solution.normal_density(*args))


def test_normal_density_works_where_it_exceeds_one(student, solution, rng):
    args = rng.uniform(4.9, 5.1, 6), 5.0, rng.uniform(0.01, 0.03)
    assert_same(student.normal_density(*args), solution.normal_density(*args))


@pytest.mark.minor
def test_normal_density_accepts_integers(student, solution, rng):
    args = rng.integers(0, 40, 10), int(rng.integers(15, 25)), int(rng.integers(101, 120))
    assert_same(student.normal_density(*args), solution.normal_density(*args))


@pytest.mark.public
def test_posterior_with_two_rows_and_two_classes(student, solution):
    args = np.array([0.8, 0.2]), np.array([[0.1, 0.4], [0.5, 0.5]])
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.public
def test_posterior_with_two_rows_and_three_classes(student, solution):
    args = np.array([0.5, 0.3, 0.2]), np.array([[1.0, 5.0, 2.0], [2.0, 0.5, 9.0]])
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.public
def test_posterior_with_four_classes(student, solution):
    densities = np.array([[0.5, 0.1, 0.2, 0.4], [0.1, 0.3, 0.9, 0.2], [1.2, 0.2, 0.1, 0.6]])
    args = np.array([0.1, 0.4, 0.2, 0.3]), densities
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.public
@pytest.mark.minor
def test_posterior_with_integers_and_a_zero(student, solution):
    args = np.array([0.2, 0.5, 0.3]), np.array([[3, 0, 1], [1, 2, 4]])
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.public
@pytest.mark.minor
def test_posterior_far_out_in_the_tails(student, solution):
    args = np.array([0.8, 0.2]), np.array([[1e-30, 6e-30], [4e-30, 1e-30]])
    assert_same(student.posterior(*args), solution.posterior(*args))


def test_posterior_works_for_many_rows_and_classes(student, solution, rng):
    args = priors(rng, 5), rng.uniform(0.01, 2, (300, 5))
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.minor
def test_posterior_accepts_integers(student, solution, rng):
    args = priors(rng, 3), rng.integers(1, 6, (3, 3))
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.minor
def test_posterior_works_when_every_density_is_small(student, solution, rng):
    args = priors(rng, 2), rng.uniform(1e-30, 1e-29, (4, 2))
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.minor
def test_posterior_works_when_a_class_cannot_give_the_observation(student, solution, rng):
    args = priors(rng, 3), rng.uniform(0.1, 2, (3, 3)) * rng.permutation(1 - np.eye(3))
    assert_same(student.posterior(*args), solution.posterior(*args))


@pytest.mark.public
def test_bayes_classify_with_two_classes(student, solution):
    posteriors = np.array([[0.9, 0.1], [0.3, 0.7], [0.6, 0.4]])
    assert_same(student.bayes_classify(posteriors), solution.bayes_classify(posteriors))


@pytest.mark.public
def test_bayes_classify_with_three_classes(student, solution):
    posteriors = np.array([[0.25, 0.4, 0.35], [0.1, 0.2, 0.7]])
    assert_same(student.bayes_classify(posteriors), solution.bayes_classify(posteriors))


@pytest.mark.public
def test_bayes_classify_with_four_classes(student, solution):
    args = (np.array([[0.2, 0.25, 0.2, 0.35], [0.3, 0.2, 0.25, 0.25]]),)
    assert_same(student.bayes_classify(*args), solution.bayes_classify(*args))


@pytest.mark.public
@pytest.mark.minor
def test_bayes_classify_with_one_row(student, solution):
    args = (np.array([[0.1, 0.3, 0.6]]),)
    assert_same(student.bayes_classify(*args), solution.bayes_classify(*args))


def test_bayes_classify_works_for_many_rows_and_classes(student, solution, rng):
    posteriors = posteriors_with_winners(rng, rng.permutation(np.arange(300) % 5), K=5)
    assert_same(student.bayes_classify(posteriors), solution.bayes_classify(posteriors))


@pytest.mark.minor
def test_bayes_classify_works_for_a_single_row(student, solution, rng):
    posteriors = posteriors_with_winners(rng, rng.integers(1, 4, 1), K=4)
    assert_same(student.bayes_classify(posteriors), solution.bayes_classify(posteriors))


@pytest.mark.public
def test_bayes_error_with_two_classes(student, solution):
    args = np.array([0.75, 0.25]), np.array([[0.6, 0.1], [0.3, 0.2], [0.1, 0.7]])
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


@pytest.mark.public
def test_bayes_error_with_three_classes(student, solution):
    args = np.array([0.5, 0.3, 0.2]), np.array([[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]])
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


@pytest.mark.public
def test_bayes_error_with_four_classes_that_overlap_heavily(student, solution):
    pmf = np.array([[0.5, 0.2, 0.6, 0.2], [0.3, 0.5, 0.1, 0.2], [0.2, 0.3, 0.3, 0.6]])
    args = np.array([0.2, 0.3, 0.1, 0.4]), pmf
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


@pytest.mark.public
@pytest.mark.minor
def test_bayes_error_with_a_value_that_never_occurs(student, solution):
    args = np.array([0.4, 0.6]), np.array([[0.8, 0.3], [0.0, 0.0], [0.2, 0.0], [0.0, 0.7]])
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


def test_bayes_error_works_for_many_values_and_classes(student, solution, rng):
    args = priors(rng, 4), overlapping_pmf(rng, values=200, K=4)
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


def test_bayes_error_works_when_it_is_above_a_half(student, solution, rng):
    weights = rng.uniform(0.8, 1.2, (4, 5))
    args = np.full(5, 0.2), weights / weights.sum(axis=0)
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


@pytest.mark.minor
def test_bayes_error_works_when_a_class_never_takes_some_value(student, solution, rng):
    pmf = overlapping_pmf(rng, values=3, K=3)
    pmf[pmf.argmin(axis=0), np.arange(3)] = 0
    args = priors(rng, 3), pmf / pmf.sum(axis=0)
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


@pytest.mark.minor
def test_bayes_error_works_when_no_class_takes_some_value(student, solution, rng):
    pmf = np.vstack([overlapping_pmf(rng, values=4, K=3), np.zeros(3)])
    args = priors(rng, 3), rng.permutation(pmf)
    assert_same(student.bayes_error(*args), solution.bayes_error(*args))


def test_better_fraud_detector(student, solution):
    assert_same(student.better_fraud_detector, solution.better_fraud_detector)


def test_what_lowers_the_bayes_error(student, solution):
    assert_same(student.what_lowers_the_bayes_error, solution.what_lowers_the_bayes_error)


def test_after_the_base_rate_triples(student, solution):
    assert_same(student.after_the_base_rate_triples, solution.after_the_base_rate_triples)


# The investigation


@pytest.mark.public
def test_measurement_is_one_of_the_five(student):
    allowed = ["radius", "texture", "compactness", "concavity", "concave_points"]
    assert student.measurement in allowed, f"Choose one of {allowed}."


@pytest.mark.public
def test_build_the_test_finds_the_cutoff_and_the_table(student, solution):
    assert_same(student.cutoff, solution.cutoff)
    assert_same(student.pmf, solution.pmf)


@pytest.mark.public
def test_risk_if_positive_gives_the_risk_for_both_clients(student, solution):
    assert_same(student.risk_at_clinic, solution.risk_at_clinic)
    assert_same(student.risk_in_screening, solution.risk_in_screening)


@pytest.mark.public
def test_error_curve_has_the_bayes_error_at_each_base_rate(student, solution):
    assert_same(student.errors, solution.errors)


@pytest.mark.public
@pytest.mark.points(1)
def test_error_curve_is_drawn_and_labelled(student):
    figure, rates, errors = drawn(student), np.array(student.base_rates), np.array(student.errors)
    # Either axis may be in shares or in per cent.
    curves = [(across * rates, up * errors) for across in (1, 100) for up in (1, 100)]
    is_shown = any(figure.has_line(x, y) or figure.has_points(x, y) for x, y in curves)
    assert is_shown, "Plot `errors` against `base_rates`."
    assert figure.is_labelled, "Label both axes."
