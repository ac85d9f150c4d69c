import numpy as np
import pandas as pd
import pytest
from inputs import logistic_sample

from grader.checks import assert_same, drawn

EXERCISES = {
    "add_intercept": {
        "points": 2,
        "ban": [
            "statsmodels.add_constant",
            "sklearn.add_dummy_feature",
            "sklearn.PolynomialFeatures",
        ],
        "promises": {
            "the first column is all ones": "result[:, 0] == 1",
            "the predictors follow unchanged": "result[:, 1:] == X",
        },
    },
    "sigmoid": {
        "points": 2,
        "ban": [
            "scipy.special.expit",
            "scipy.special.log_expit",
            "scipy.stats.logistic",
            "statsmodels.genmod.families.links.Logit",
        ],
        "promises": {
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "a score of 0 gives one half": "again(z=0 * z) == 0 * z + 0.5",
            "opposite scores give probabilities that add up to 1": "again(z=-z) == 1 - result",
            "odds of 3 to 1 give three quarters": "again(z=np.log([3.0])) == 0.75",
        },
    },
    "logit": {
        "points": 2,
        "ban": [
            "scipy.special.logit",
            "scipy.stats.logistic",
            "statsmodels.genmod.families.links.Logit",
        ],
        "promises": {
            "log odds are positive just when p is above a half": "result * (p - 0.5) >= 0",
            "p and 1 - p have opposite log odds": "again(p=1 - p) == -result",
            "three quarters is odds of 3 to 1": "again(p=np.array([0.75])) == np.log(3)",
        },
    },
    "predict_proba": {
        "points": 3,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit"],
        "promises": {
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "reversing every coefficient's sign gives the other class's probability": (
                "again(beta=-beta) == 1 - result"
            ),
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
            "the order of the predictors does not matter": (
                "result == again(beta=np.r_[beta[0], beta[:0:-1]], X=np.c_[X[:, 0], X[:, :0:-1]])"
            ),
            "with no slopes, an intercept of log 3 gives three quarters": (
                "again(beta=np.r_[np.log(3), 0 * beta[1:]])[0] == 0.75"
            ),
        },
    },
    "marginal_effect": {
        "points": 4,
        "promises": {
            "an effect has the sign of its coefficient": "result * beta[j] >= 0",
            "reversing every coefficient's sign reverses the effect": (
                "again(beta=-beta) == -result"
            ),
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
            "where p is one half, the effect is a quarter of the coefficient": (
                "again(beta=np.r_[0, beta[1:]], X=np.eye(1, len(beta))) == beta[j] / 4"
            ),
        },
    },
    "when_codes_do_no_harm": {"choices": ["a", "b", "c", "d"]},
    "recoded_coefficients": {"choices": ["a", "b", "c", "d"]},
    "risk_when_the_odds_triple": {"choices": ["a", "b", "c", "d"]},
    # The investigation
    "fit_the_model": {"points": 2, "tolerance": 1e-4},
    "coupon": {"choice": True},
    "effect_of_the_coupon": {"points": 2, "tolerance": 1e-4},
    "gain_by_loyalty": {"points": 2, "tolerance": 1e-4},
}


def one_predictor():
    return np.array([-1.0, 0.5]), np.array([[1.0, 0.0], [1.0, 3.0], [1.0, 6.0]])


def two_predictors():
    return np.array([2.0, -1.0, 1.0]), np.array([[1.0, 4.0, 1.0], [1.0, -1.0, 0.0]])


def three_predictors():
    X = np.array([[1.0, 0.5, 2.0, -1.0], [1.0, -1.5, 0.0, 2.0], [1.0, 3.0, 1.0, 0.5]])
    return np.array([0.5, -0.4, 0.3, 0.8]), X


def small_integers():
    return np.array([-1, 2]), np.array([[1, 1], [1, -1]])


def whole_numbers(rng):
    """A square X of integers, where a product taken the wrong way round raises no error."""
    X = np.column_stack([np.ones(3, dtype=int), rng.permutation([[2, 0], [-1, 3], [0, -2]])])
    return rng.permutation([1, -1, 2]), X


@pytest.mark.public
def test_add_intercept_with_two_predictors(student, solution):
    X = np.array([[2.0, 3.5], [4.0, 5.5], [6.0, 7.5]])
    assert_same(student.add_intercept(X), solution.add_intercept(X))


@pytest.mark.public
@pytest.mark.minor
def test_add_intercept_with_one_predictor(student, solution):
    X = np.array([[700.0], [1500.0]])
    assert_same(student.add_intercept(X), solution.add_intercept(X))


@pytest.mark.public
def test_add_intercept_with_three_predictors(student, solution):
    args = (np.array([[0.5, 2.0, -1.0], [1.5, 4.0, 3.0]]),)
    assert_same(student.add_intercept(*args), solution.add_intercept(*args))


@pytest.mark.public
@pytest.mark.minor
def test_add_intercept_with_one_row_of_integers(student, solution):
    args = (np.array([[7, 3]]),)
    assert_same(student.add_intercept(*args), solution.add_intercept(*args))


def test_add_intercept_works_for_many_rows_and_predictors(student, solution, rng):
    X = rng.normal(size=(300, 5))
    assert_same(student.add_intercept(X), solution.add_intercept(X))


@pytest.mark.minor
def test_add_intercept_works_for_a_single_predictor(student, solution, rng):
    args = (rng.normal(size=(9, 1)),)
    assert_same(student.add_intercept(*args), solution.add_intercept(*args))


@pytest.mark.minor
def test_add_intercept_works_for_a_single_row(student, solution, rng):
    X = rng.integers(2, 9, (1, 4))
    assert_same(student.add_intercept(X), solution.add_intercept(X))


@pytest.mark.public
@pytest.mark.minor
def test_sigmoid_of_a_number(student, solution):
    assert_same(student.sigmoid(2.0), solution.sigmoid(2.0))


@pytest.mark.public
def test_sigmoid_of_an_array(student, solution):
    z = np.array([-3.0, 0.0, 1.0])
    assert_same(student.sigmoid(z), solution.sigmoid(z))


@pytest.mark.public
def test_sigmoid_of_a_matrix(student, solution):
    args = (np.array([[-11.0, 0.5, 4.0], [2.5, -1.0, 11.0]]),)
    assert_same(student.sigmoid(*args), solution.sigmoid(*args))


@pytest.mark.public
@pytest.mark.minor
def test_sigmoid_of_integers(student, solution):
    args = (np.array([4, -1]),)
    assert_same(student.sigmoid(*args), solution.sigmoid(*args))


@pytest.mark.public
@pytest.mark.minor
def test_sigmoid_at_scores_of_800(student, solution):
    z = np.array([-800.0, 800.0])
    assert_same(student.sigmoid(z), solution.sigmoid(z))


def test_sigmoid_keeps_the_shape_of_a_matrix(student, solution, rng):
    z = rng.uniform(-12, 12, (100, 3))
    assert_same(student.sigmoid(z), solution.sigmoid(z))


@pytest.mark.minor
def test_sigmoid_works_for_a_single_number(student, solution, rng):
    args = (float(rng.uniform(-3, -1)),)
    assert_same(student.sigmoid(*args), solution.sigmoid(*args))


@pytest.mark.minor
def test_sigmoid_accepts_integers(student, solution, rng):
    z = rng.permutation(np.arange(-6, 7))
    assert_same(student.sigmoid(z), solution.sigmoid(z))


@pytest.mark.minor
def test_sigmoid_stays_exact_at_extreme_scores(student, solution, rng):
    z = rng.uniform(900, 5000, 4) * [1, -1, -1, 1]
    assert_same(student.sigmoid(z), solution.sigmoid(z))


@pytest.mark.public
@pytest.mark.minor
def test_logit_of_a_number(student, solution):
    assert_same(student.logit(0.8), solution.logit(0.8))


@pytest.mark.public
def test_logit_of_an_array(student, solution):
    p = np.array([0.1, 0.5, 0.75])
    assert_same(student.logit(p), solution.logit(p))


@pytest.mark.public
def test_logit_of_a_matrix(student, solution):
    args = (np.array([[0.2, 0.6, 0.9], [0.35, 0.05, 0.7]]),)
    assert_same(student.logit(*args), solution.logit(*args))


@pytest.mark.public
@pytest.mark.minor
def test_logit_near_zero_and_one(student, solution):
    args = (np.array([0.00001, 0.9999]),)
    assert_same(student.logit(*args), solution.logit(*args))


@pytest.mark.minor
def test_logit_works_for_a_single_number(student, solution, rng):
    args = (float(rng.uniform(0.1, 0.4)),)
    assert_same(student.logit(*args), solution.logit(*args))


def test_logit_keeps_the_shape_of_a_matrix(student, solution, rng):
    p = rng.uniform(0.02, 0.98, (100, 3))
    assert_same(student.logit(p), solution.logit(p))


@pytest.mark.minor
def test_logit_works_for_rare_and_for_likely_events(student, solution, rng):
    small = rng.uniform(1e-4, 5e-4, 3)
    p = np.concatenate([small, 1 - small])
    assert_same(student.logit(p), solution.logit(p))


@pytest.mark.public
def test_predict_proba_with_one_predictor(student, solution):
    assert_same(student.predict_proba(*one_predictor()), solution.predict_proba(*one_predictor()))


@pytest.mark.public
def test_predict_proba_with_two_predictors(student, solution):
    assert_same(student.predict_proba(*two_predictors()), solution.predict_proba(*two_predictors()))


@pytest.mark.public
def test_predict_proba_with_three_predictors(student, solution):
    args = three_predictors()
    assert_same(student.predict_proba(*args), solution.predict_proba(*args))


@pytest.mark.public
@pytest.mark.minor
def test_predict_proba_with_integers(student, solution):
    args = small_integers()
    assert_same(student.predict_proba(*args), solution.predict_proba(*args))


def test_predict_proba_works_for_many_rows_and_predictors(student, solution, rng):
    beta, X, _ = logistic_sample(rng, n=300, p=4)
    assert_same(student.predict_proba(beta, X), solution.predict_proba(beta, X))


@pytest.mark.minor
def test_predict_proba_accepts_integers(student, solution, rng):
    beta, X = whole_numbers(rng)
    assert_same(student.predict_proba(beta, X), solution.predict_proba(beta, X))


@pytest.mark.public
def test_marginal_effect_of_the_only_predictor(student, solution):
    beta, X = one_predictor()
    assert_same(student.marginal_effect(beta, X, 1), solution.marginal_effect(beta, X, 1))


@pytest.mark.public
def test_marginal_effect_of_the_first_of_two_predictors(student, solution):
    beta, X = two_predictors()
    assert_same(student.marginal_effect(beta, X, 1), solution.marginal_effect(beta, X, 1))


@pytest.mark.public
def test_marginal_effect_of_the_last_of_three_predictors(student, solution):
    args = *three_predictors(), 3
    assert_same(student.marginal_effect(*args), solution.marginal_effect(*args))


@pytest.mark.public
@pytest.mark.minor
def test_marginal_effect_with_integers(student, solution):
    args = *small_integers(), 1
    assert_same(student.marginal_effect(*args), solution.marginal_effect(*args))


def test_marginal_effect_works_for_any_predictor(student, solution, rng):
    beta, X, _ = logistic_sample(rng, n=300, p=4)
    for j in (2, 4):
        assert_same(student.marginal_effect(beta, X, j), solution.marginal_effect(beta, X, j))


@pytest.mark.minor
def test_marginal_effect_accepts_integers(student, solution, rng):
    beta, X = whole_numbers(rng)
    assert_same(student.marginal_effect(beta, X, 2), solution.marginal_effect(beta, X, 2))


def test_when_codes_do_no_harm(student, solution):
    assert_same(student.when_codes_do_no_harm, solution.when_codes_do_no_harm)


def test_recoded_coefficients(student, solution):
    assert_same(student.recoded_coefficients, solution.recoded_coefficients)


def test_risk_when_the_odds_triple(student, solution):
    assert_same(student.risk_when_the_odds_triple, solution.risk_when_the_odds_triple)


# The investigation


@pytest.mark.public
def test_fit_the_model_gives_the_chance_of_citrus_hill(student, solution):
    assert_same(student.beta, solution.beta)
    assert_same(student.chances, solution.chances)


@pytest.mark.public
def test_coupon_is_from_10_to_50_cents(student):
    is_allowed = isinstance(student.coupon, float) and 0.1 <= student.coupon <= 0.5
    assert is_allowed, "Give a number of dollars from 0.10 to 0.50, without quotes."


@pytest.mark.public
def test_effect_of_the_coupon_gives_the_odds_ratio_and_each_gain(student, solution):
    assert_same(student.odds_ratio, solution.odds_ratio)
    assert_same(student.gains, solution.gains)


@pytest.mark.public
def test_gain_by_loyalty_has_the_mean_of_each_band(student, solution):
    assert_same(student.mean_gains, solution.mean_gains)


@pytest.mark.public
@pytest.mark.points(1)
def test_gain_by_loyalty_is_drawn_and_labelled(student):
    figure, gains = drawn(student), pd.Series(np.ravel(student.mean_gains))
    gains = gains.rename(dict(enumerate(student.band_names)))
    # As shares or in percentage points, and perhaps rounded.
    is_shown = any(figure.has_bars(unit * gains, tolerance=0.01) for unit in (1, 100))
    assert is_shown, "Draw one bar for each entry of `mean_gains`, at the name of its band."
    assert figure.is_labelled, "Label both axes."
