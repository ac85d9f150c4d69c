import numpy as np
import pandas as pd
import pytest
from inputs import logistic_sample

from grader.checks import assert_same

EXERCISES = {
    "standard_errors": {
        "points": 4,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit"],
        "promises": {
            "a standard error is positive": "result > 0",
            "four times the rows halve the standard errors": (
                "again(X=np.tile(X, (4, 1))) == result / 2"
            ),
            "p and 1 - p give a row the same weight": "result == again(beta=-beta)",
            "adding a constant to the predictors leaves the slopes' errors as they are": (
                "again(beta=0 * beta, X=X + np.arange(X.shape[1]))[1:] == again(beta=0 * beta)[1:]"
            ),
            "four rows at p = 1/2, with no predictor, give a standard error of 1": (
                "again(beta=np.zeros(1), X=np.ones((4, 1))) == 1"
            ),
        },
    },
    "wald_test": {
        "points": 2,
        "promises": {
            "z keeps the sign of its coefficient": "result[0] * beta >= 0",
            "p-values lie between 0 and 1": "0 <= result[1] <= 1",
            "a coefficient's units do not matter": "result == again(beta=10 * beta, se=10 * se)",
            "a two-sided p-value ignores the sign": "again(beta=-beta)[1] == result[1]",
            "an estimate of 0 has a p-value of 1": "again(beta=0 * beta)[1][0] == 1",
        },
    },
    "likelihood_ratio_test": {
        "points": 3,
        "promises": {
            "the statistic is never negative": "result[0] >= 0",
            "a p-value lies between 0 and 1": "0 <= result[1] <= 1",
            "only the gain in log-likelihood matters": (
                "result == again(loglik_null=loglik_null - 9, loglik_full=loglik_full - 9)"
            ),
            "no gain gives a statistic of 0 and a p-value of 1": (
                "again(loglik_full=loglik_null) == (0.0, 1.0)"
            ),
            "twice the gain gives twice the statistic": (
                "again(loglik_full=2 * loglik_full - loglik_null)[0] == 2 * result[0]"
            ),
        },
    },
    "odds_ratio_interval": {
        "points": 3,
        "promises": {
            "the interval holds the estimated odds ratio": "result[0] <= np.exp(beta) <= result[1]",
            "an odds ratio is positive": "result[0] > 0",
            "on the log scale, the interval is centred on beta": (
                "result[0] * result[1] == np.exp(2 * beta)"
            ),
            "twice the standard error makes it twice as wide on the log scale": (
                "again(beta=0 * beta, se=2 * se)[1] == again(beta=0 * beta)[1] ** 2"
            ),
        },
    },
    # Wide enough for Logit and GLM, which stop by different rules.
    "default_coefficients": {
        "points": 4,
        "tolerance": 1e-4,
        "floor": 1e-8,
        "ban": ["course_utils.LogisticRegression"],
        "promises": {
            "doubling the amounts halves their coefficients, and leaves the others": (
                "again(frame=frame.assign(balance=2 * frame.balance, income=2 * frame.income)) == "
                "result / (1 + np.isin(['', *predictors], ['balance', 'income']))"
            ),
            "exchanging the two classes reverses the sign of every coefficient": (
                "again(frame=frame.assign(default=np.where(frame.default == 'No', 'Yes', 'No'))) "
                "== -result"
            ),
        },
    },
    "four_times_the_days": {"choices": ["a", "b", "c", "d"]},
    "the_two_hospitals": {"choices": ["a", "b", "c", "d"]},
    "weighed_twice": {"choices": ["a", "b", "c", "d"]},
    # The investigation
    "measure_the_gap": {"points": 2, "tolerance": 1e-3},  # admits 1.96 for the quantile
    "question_the_suspects": {"points": 2, "tolerance": 1e-4},
    "confounder": {"choice": True},
    "what_is_left": {"points": 2, "tolerance": 1e-4, "floor": 1e-6},
}

TEN_CUSTOMERS = pd.DataFrame(
    [
        ("Yes", "No", 1500, 41000),
        ("No", "Yes", 1700, 18000),
        ("No", "No", 400, 52000),
        ("Yes", "Yes", 2100, 15000),
        ("No", "No", 1600, 33000),
        ("No", "Yes", 900, 21000),
        ("Yes", "No", 1100, 29000),
        ("No", "No", 700, 45000),
        ("Yes", "Yes", 1400, 24000),
        ("No", "No", 1000, 38000),
    ],
    columns=["default", "student", "balance", "income"],
)


def customers(rng, n):
    """A made-up frame like Default, with a shuffled index.

    Its first row is a student who defaulted, so coding by order of appearance always goes wrong.
    """
    _, X, y = logistic_sample(rng, n, p=2)
    # Every row appears as a student and as a non-student, so `student` cannot separate.
    extra = rng.integers(n, size=n // 2)
    X, y = np.vstack([X, X, X[extra]]), np.concatenate([y, y, np.ones(len(extra))])
    is_student = np.arange(len(y)) < n
    first = y.argmax()
    order = np.concatenate([[first], rng.permutation(np.delete(np.arange(len(y)), first))])
    columns = {
        "default": np.where(y == 1, "Yes", "No"),
        "student": np.where(is_student, "Yes", "No"),
        "balance": 1200 + 200 * X[:, 1],
        "income": 40000 + 6000 * X[:, 2],
    }
    return pd.DataFrame(columns).iloc[order].set_axis(rng.permutation(len(y)) + 7)


def estimates(rng, m):
    """m coefficients of both signs and their standard errors, with |z| from 0.3 to 3.5."""
    se = rng.uniform(0.1, 0.8, m)
    return se * rng.uniform(0.3, 3.5, m) * rng.permutation(np.resize([1, -1], m)), se


@pytest.mark.public
def test_standard_errors_with_one_predictor(student, solution):
    beta, X = np.array([-1.0, 0.5]), np.array([[1.0, 0], [1, 1], [1, 3], [1, 4]])
    assert_same(student.standard_errors(beta, X), solution.standard_errors(beta, X))


@pytest.mark.public
def test_standard_errors_with_three_predictors(student, solution):
    beta = np.array([0.2, -0.4, 0.8, 0.5])
    X = np.array([[1, 0.5, 0, 1], [1, 1, 2, 0], [1, 2, 1, -1], [1, 3, 1.5, 2], [1, -1, 0, 0]])
    assert_same(student.standard_errors(beta, X), solution.standard_errors(beta, X))


@pytest.mark.public
@pytest.mark.minor
def test_standard_errors_with_integers(student, solution):
    args = np.array([1, -1]), np.array([[1, 0], [1, 2], [1, 3]])
    assert_same(student.standard_errors(*args), solution.standard_errors(*args))


def test_standard_errors_works_for_many_rows_and_predictors(student, solution, rng):
    beta, X, _ = logistic_sample(rng, n=300, p=4)
    assert_same(student.standard_errors(beta, X), solution.standard_errors(beta, X))


@pytest.mark.minor
def test_standard_errors_accepts_integer_arrays(student, solution, rng):
    beta = rng.permutation([1, 0, -1])
    X = np.column_stack([np.ones(15, dtype=int), rng.integers(-2, 3, (15, 2))])
    X[:3, 1:] = [[0, 0], [1, 0], [0, 1]]  # full rank for every seed
    assert_same(student.standard_errors(beta, X), solution.standard_errors(beta, X))


@pytest.mark.public
def test_wald_test_of_a_positive_coefficient(student, solution):
    beta, se = np.array([1.0]), np.array([0.5])
    assert_same(student.wald_test(beta, se), solution.wald_test(beta, se))


@pytest.mark.public
def test_wald_test_of_coefficients_of_both_signs(student, solution):
    beta, se = np.array([-0.6, 0.1, 1.2]), np.array([0.4, 0.2, 0.4])
    assert_same(student.wald_test(beta, se), solution.wald_test(beta, se))


@pytest.mark.public
@pytest.mark.minor
def test_wald_test_with_integers_and_a_zero(student, solution):
    args = np.array([3, 0, -5]), np.array([2, 1, 4])
    assert_same(student.wald_test(*args), solution.wald_test(*args))


def test_wald_test_works_for_many_coefficients(student, solution, rng):
    beta, se = estimates(rng, 7)
    assert_same(student.wald_test(beta, se), solution.wald_test(beta, se))


@pytest.mark.minor
def test_wald_test_accepts_integer_arrays(student, solution, rng):
    beta, se = rng.permutation([-7, -1, 0, 11]), rng.integers(3, 7, 4)
    assert_same(student.wald_test(beta, se), solution.wald_test(beta, se))


@pytest.mark.public
def test_likelihood_ratio_test_of_one_coefficient(student, solution):
    given = -52.0, -50.0, 1
    assert_same(student.likelihood_ratio_test(*given), solution.likelihood_ratio_test(*given))


@pytest.mark.public
def test_likelihood_ratio_test_of_three_coefficients(student, solution):
    given = -120.5, -117.0, 3
    assert_same(student.likelihood_ratio_test(*given), solution.likelihood_ratio_test(*given))


@pytest.mark.public
@pytest.mark.minor
def test_likelihood_ratio_test_with_log_likelihoods_in_the_thousands(student, solution):
    args = -2405.0, -2402.0, 2
    assert_same(student.likelihood_ratio_test(*args), solution.likelihood_ratio_test(*args))


def test_likelihood_ratio_test_works_for_any_degrees_of_freedom(student, solution, rng):
    for df in (2, int(rng.integers(4, 12))):
        null = -rng.uniform(30, 90)
        given = null, null + df * rng.uniform(0.7, 1.4), df
        assert_same(student.likelihood_ratio_test(*given), solution.likelihood_ratio_test(*given))


@pytest.mark.minor
def test_likelihood_ratio_test_works_for_a_large_sample(student, solution, rng):
    # The likelihoods themselves, about exp(-1500), are zero in floating point.
    null = -rng.uniform(1200, 1800)
    given = null, null + rng.uniform(1, 4), 1
    assert_same(student.likelihood_ratio_test(*given), solution.likelihood_ratio_test(*given))


@pytest.mark.public
def test_odds_ratio_interval_at_90_per_cent(student, solution):
    given = np.array([0.5, -1.0, 0.0]), np.array([0.2, 0.5, 0.1]), 0.9
    assert_same(student.odds_ratio_interval(*given), solution.odds_ratio_interval(*given))


@pytest.mark.public
def test_odds_ratio_interval_at_99_per_cent(student, solution):
    given = np.array([0.4]), np.array([0.1]), 0.99
    assert_same(student.odds_ratio_interval(*given), solution.odds_ratio_interval(*given))


@pytest.mark.public
def test_odds_ratio_interval_at_an_unusual_level(student, solution):
    args = np.array([-0.3, 0.8]), np.array([0.25, 0.4]), 0.5
    assert_same(student.odds_ratio_interval(*args), solution.odds_ratio_interval(*args))


@pytest.mark.public
@pytest.mark.minor
def test_odds_ratio_interval_with_integers(student, solution):
    args = np.array([2, -1]), np.array([1, 2]), 0.8
    assert_same(student.odds_ratio_interval(*args), solution.odds_ratio_interval(*args))


def test_odds_ratio_interval_works_at_any_level(student, solution, rng):
    given = *estimates(rng, 5), rng.uniform(0.55, 0.85)
    assert_same(student.odds_ratio_interval(*given), solution.odds_ratio_interval(*given))


@pytest.mark.minor
def test_odds_ratio_interval_accepts_integer_arrays(student, solution, rng):
    given = rng.permutation([-2, 0, 1, 3]), rng.integers(1, 3, 4), 0.95
    assert_same(student.odds_ratio_interval(*given), solution.odds_ratio_interval(*given))


# Each call fits a model, which takes milliseconds, so four calls cover the whole contract.
@pytest.mark.public
def test_default_coefficients_of_balance_and_student(student, solution):
    given = TEN_CUSTOMERS, ["balance", "student"]
    assert_same(student.default_coefficients(*given), solution.default_coefficients(*given))


@pytest.mark.public
def test_default_coefficients_of_income_alone(student, solution):
    given = TEN_CUSTOMERS.iloc[1:], ["income"]
    assert_same(student.default_coefficients(*given), solution.default_coefficients(*given))


@pytest.mark.public
def test_default_coefficients_of_three_predictors_with_a_shuffled_index(student, solution):
    # Two customers return with the other outcome, so that the classes overlap.
    again = TEN_CUSTOMERS.iloc[[2, 3]].assign(default=["Yes", "No"])
    frame = pd.concat([TEN_CUSTOMERS, again]).set_axis([9, 4, 20, 1, 7, 3, 15, 0, 8, 2, 11, 5])
    args = frame, ["student", "income", "balance"]
    assert_same(student.default_coefficients(*args), solution.default_coefficients(*args))


def test_default_coefficients_keeps_three_predictors_in_order_on_any_frame(student, solution, rng):
    given = customers(rng, 100), ["income", "student", "balance"]
    assert_same(student.default_coefficients(*given), solution.default_coefficients(*given))


def test_four_times_the_days(student, solution):
    assert_same(student.four_times_the_days, solution.four_times_the_days)


def test_the_two_hospitals(student, solution):
    assert_same(student.the_two_hospitals, solution.the_two_hospitals)


def test_weighed_twice(student, solution):
    assert_same(student.weighed_twice, solution.weighed_twice)


# The investigation


@pytest.mark.public
def test_measure_the_gap_gives_the_odds_ratio_and_its_interval(student, solution):
    assert_same(student.cars["thrifty"], solution.cars["thrifty"])
    assert_same(student.cars["american"], solution.cars["american"])
    assert_same(student.odds_ratio, solution.odds_ratio)
    assert_same(student.lower, solution.lower)
    assert_same(student.upper, solution.upper)


@pytest.mark.public
def test_question_the_suspects_holds_one_suspect_fixed_at_a_time(student, solution):
    assert_same(student.adjusted, solution.adjusted)


@pytest.mark.public
def test_confounder_is_one_of_the_suspects(student):
    suspects = ["year", "acceleration", "horsepower", "displacement", "weight"]
    assert student.confounder in suspects, f"Choose one of {suspects}."


@pytest.mark.public
def test_what_is_left_tests_american_beside_the_confounder(student, solution):
    assert_same(student.statistic, solution.statistic)
    assert_same(student.p_value, solution.p_value)
