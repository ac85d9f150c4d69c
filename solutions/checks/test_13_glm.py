import numpy as np
import pytest
from inputs import logistic_sample
from scipy.special import expit, logit

from grader.checks import assert_same

EXERCISES = {
    "indicators": {
        "points": 2,
        "ban": [
            "pandas.get_dummies",
            "sklearn.OneHotEncoder",
            "sklearn.LabelBinarizer",
            "sklearn.label_binarize",
        ],
        "promises": {
            "a row has at most one 1": "np.sum(result, axis=1) <= 1",
            "the baseline's rows are all zeros, and every other row has one 1": (
                "np.sum(result, axis=1) == (values != levels[0])"
            ),
            "the columns follow the order of the levels": (
                "again(values=np.array(levels)) == np.eye(len(levels))[:, 1:]"
            ),
        },
    },
    "poisson_deviance": {
        "points": 3,
        "ban": [
            "sklearn.mean_poisson_deviance",
            "sklearn.mean_tweedie_deviance",
            "statsmodels.genmod.families.Poisson",
            "scipy.special.kl_div",
        ],
        "promises": {
            "a deviance is never negative": "result >= 0",
            "a perfect fit has no deviance": "again(mu=y) == 0",
            "it is a sum over the rows, so entering each twice doubles it": (
                "again(y=np.r_[y, y], mu=np.r_[mu, mu]) == 2 * result"
            ),
            "doubling the counts and the means doubles it": (
                "again(y=2 * y, mu=2 * mu) == 2 * result"
            ),
            "a count of 0 adds twice its mean": "again(y=0 * y) == 2 * mu.sum()",
        },
    },
    "fit_poisson": {
        "points": 4,
        "tolerance": 1e-5,
        "floor": 1e-5,
        "ban": [
            "statsmodels.GLM",
            "statsmodels.discrete.discrete_model.Poisson",
            "sklearn.PoissonRegressor",
            "sklearn.TweedieRegressor",
            "course_utils.PoissonRegression",
            "scipy.optimize.minimize",
            "scipy.optimize.root",
            "scipy.optimize.fsolve",
        ],
        "promises": {
            "with no predictor, the intercept is the log of the mean count": (
                "again(X=X[:, :1]) == np.log(y.mean())"
            ),
            "doubling the counts adds log 2 to the intercept, and leaves the slopes": (
                "again(y=2 * y) == np.r_[result[0] + np.log(2), result[1:]]"
            ),
            "entering every row twice changes nothing": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y])"
            ),
        },
    },
    "quasi_poisson": {
        "points": 3,
        "ban": ["statsmodels.GLM", "course_utils.PoissonRegression"],
        "promises": {
            "standard errors are positive": "result[1] > 0",
            "doubling the counts and the means doubles the dispersion, and leaves the errors": (
                "again(beta=np.r_[beta[0] + np.log(2), beta[1:]], y=2 * y) == (2 * result[0], "
                "result[1])"
            ),
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
        },
    },
    "fit_glm": {
        "points": 4,
        "tolerance": 1e-5,
        "floor": 1e-5,
        "ban": [
            "statsmodels.GLM",
            "statsmodels.discrete.discrete_model.Poisson",
            "sklearn.PoissonRegressor",
            "sklearn.TweedieRegressor",
            "course_utils.PoissonRegression",
            "scipy.optimize.minimize",
            "scipy.optimize.root",
            "scipy.optimize.fsolve",
        ],
        "promises": {
            "with no predictor, only the mean response matters": (
                "again(X=X[:, :1]) == again(X=X[:, :1], y=0 * y + y.mean())"
            ),
            "doubling a column halves its coefficient": (
                "again(X=X * np.arange(1, X.shape[1] + 1)) == result / np.arange(1, X.shape[1] + 1)"
            ),
            "entering every row twice changes nothing": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y])"
            ),
        },
    },
    "rainy_holiday": {"choices": ["a", "b", "c", "d"]},
    "hires_logged_twice": {"choices": ["a", "b", "c", "d"]},
    "holiday_totals": {"choices": ["a", "b", "c", "d"]},
    # The investigation. Its tolerances admit a library's fit, and an exact quantile for 1.96.
    "controls": {"choice": True},
    "design": {"points": 1},
    "rain_ratios": {"points": 3, "tolerance": 5e-4},
    "lost": {"points": 2, "tolerance": 1e-3},
}

# A link, its inverse and a variance function.
LINEAR = (lambda mu: mu, lambda z: z, lambda mu: np.ones(len(mu)))
LOGISTIC = (logit, expit, lambda mu: mu * (1 - mu))
POISSON = (np.log, np.exp, lambda mu: mu)


def with_ones(*columns):
    return np.column_stack([np.ones_like(columns[0]), *columns])


def two_predictors(y=(2.0, 1.0, 6.0, 3.0, 9.0, 2.0)):
    return with_ones([0.5, -1.0, 1.0, 0.0, 2.0, 1.5], [1.0, 0.0, 2.0, -1.0, 0.5, 1.5]), np.array(y)


def three_predictors():
    X = with_ones(
        [1.0, 0.0, 2.0, -1.0, 0.5, 1.5, -0.5],
        [0.0, 1.0, 1.0, 2.0, -1.0, 0.5, -0.5],
        [2.0, 1.0, 0.0, 0.0, 1.0, -1.0, 0.5],
    )
    return X, np.array([7.0, 1.0, 2.0, 4.0, 3.0, 8.0, 1.0])


def one_predictor():
    return with_ones([-1.0, 0.0, 0.5, 2.0]), np.array([5.0, 2.0, 6.0, 1.0])


def some_zeros():
    return two_predictors([0.0, 1.0, 4.0, 0.0, 7.0, 2.0])


def large_counts():
    return two_predictors([2100.0, 950.0, 3300.0, 1800.0, 5200.0, 2900.0])


def small_integers():
    return with_ones([0, 1, 2, 3, 1], [1, 0, 2, 1, 3]), np.array([1, 4, 2, 9, 3])


def close_to_their_means():
    return two_predictors([4.0, 2.0, 5.0, 3.0, 8.0, 7.0])


def random_design(rng, n, p):
    """Each column takes the same evenly spaced values, in an order of its own."""
    return with_ones(*(rng.permutation(np.linspace(-1, 1.5, n)) for _ in range(p)))


def random_counts(rng, p=3, mean=4, zeros=0):
    """(X, y) with 60 rows. The counts are overdispersed, and exactly `zeros` of them are 0."""
    X = random_design(rng, 60, p)
    slopes = rng.uniform(0.2, 0.4, p) * rng.choice([-1, 1], p)
    shocks = rng.permutation(np.linspace(0.1, 1.9, 60))
    y = 1.0 + rng.poisson(mean * np.exp(X[:, 1:] @ slopes) * shocks)
    y[:zeros] = 0
    return X, y


def random_integers(rng):
    X = with_ones(rng.permutation(np.arange(30) % 3), rng.permutation(np.arange(30) % 4))
    return X, 1 + rng.poisson(2 + X[:, 1])


def fitted(X, y):
    """(beta, X, y), with beta at the maximum of the Poisson likelihood."""
    beta = np.linalg.lstsq(X, np.log(y + 0.5))[0]
    for _ in range(15):
        mu = np.exp(X @ beta)
        beta = beta + np.linalg.solve((X.T * mu) @ X, X.T @ (y - mu))
    return beta, X, y


def two_classes(rng):
    _, X, y = logistic_sample(rng, n=80, p=3)
    return X, y.astype(float)


@pytest.mark.public
def test_indicators_with_three_words(student, solution):
    args = np.array(["mist", "clear", "rain", "mist", "clear"]), ["clear", "mist", "rain"]
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.public
def test_indicators_with_four_numbers(student, solution):
    args = np.array([8, 23, 5, 17, 8, 8]), [5, 8, 17, 23]
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.public
def test_indicators_when_the_levels_are_not_sorted(student, solution):
    args = np.array(["Feb", "Jan", "April", "March", "Feb"]), ["Jan", "Feb", "March", "April"]
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.public
@pytest.mark.minor
def test_indicators_with_two_levels(student, solution):
    args = np.array(["wet", "dry", "wet"]), ["dry", "wet"]
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.public
@pytest.mark.minor
def test_indicators_when_a_level_does_not_occur(student, solution):
    args = np.array([3, 1, 3, 3]), [0, 1, 2, 3]
    assert_same(student.indicators(*args), solution.indicators(*args))


def test_indicators_works_for_many_numbers(student, solution, rng):
    args = rng.permutation(np.arange(40) % 7 * 3), list(range(0, 21, 3))
    assert_same(student.indicators(*args), solution.indicators(*args))


def test_indicators_keeps_the_order_of_the_levels(student, solution, rng):
    args = rng.permutation(np.resize(list("abcde"), 30)), list("daebc")
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.minor
def test_indicators_gives_one_column_for_two_levels(student, solution, rng):
    args = rng.permutation(np.arange(9) % 2), [0, 1]
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.minor
def test_indicators_keeps_a_column_for_an_absent_level(student, solution, rng):
    args = rng.permutation(np.resize(list("bd"), 12)), list("abcde")
    assert_same(student.indicators(*args), solution.indicators(*args))


@pytest.mark.public
def test_poisson_deviance_on_three_rows(student, solution):
    args = np.array([2.0, 7.0, 4.0]), np.array([3.5, 5.0, 1.5])
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.public
def test_poisson_deviance_on_five_rows(student, solution):
    args = np.array([12.0, 3.0, 40.0, 9.0, 2.0]), np.array([15.5, 2.5, 52.0, 9.5, 6.0])
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.public
@pytest.mark.minor
def test_poisson_deviance_with_a_count_of_zero(student, solution):
    args = np.array([0.0, 3.0, 5.0]), np.array([1.5, 2.0, 7.5])
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.public
@pytest.mark.minor
def test_poisson_deviance_with_integers(student, solution):
    args = np.array([1, 6, 3]), np.array([2, 4, 7])
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


def test_poisson_deviance_works_for_many_rows(student, solution, rng):
    args = random_counts(rng)[1], rng.uniform(8, 15, 60)
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.minor
def test_poisson_deviance_allows_counts_of_zero(student, solution, rng):
    args = random_counts(rng, zeros=9)[1], rng.uniform(8, 15, 60)
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.minor
def test_poisson_deviance_accepts_integers(student, solution, rng):
    args = rng.integers(1, 9, 20), rng.integers(5, 14, 20)
    assert_same(student.poisson_deviance(*args), solution.poisson_deviance(*args))


@pytest.mark.public
def test_fit_poisson_with_two_predictors(student, solution):
    args = two_predictors()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
def test_fit_poisson_with_three_predictors(student, solution):
    args = three_predictors()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_poisson_with_one_predictor(student, solution):
    args = one_predictor()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_poisson_with_counts_of_zero(student, solution):
    args = some_zeros()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_poisson_with_counts_in_the_thousands(student, solution):
    args = large_counts()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_poisson_with_integers(student, solution):
    args = small_integers()
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


def test_fit_poisson_works_for_many_rows_and_predictors(student, solution, rng):
    args = random_counts(rng, p=4)
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.minor
def test_fit_poisson_works_for_one_predictor(student, solution, rng):
    args = random_counts(rng, p=1)
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.minor
def test_fit_poisson_allows_counts_of_zero(student, solution, rng):
    args = random_counts(rng, zeros=12)
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.minor
def test_fit_poisson_converges_for_large_counts(student, solution, rng):
    args = random_counts(rng, mean=4000)
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.minor
def test_fit_poisson_accepts_integers(student, solution, rng):
    args = random_integers(rng)
    assert_same(student.fit_poisson(*args), solution.fit_poisson(*args))


@pytest.mark.public
def test_quasi_poisson_with_two_predictors(student, solution):
    args = fitted(*two_predictors([2.0, 1.0, 12.0, 3.0, 9.0, 1.0]))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
def test_quasi_poisson_with_three_predictors(student, solution):
    args = fitted(*three_predictors())
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_quasi_poisson_with_one_predictor(student, solution):
    args = fitted(*one_predictor())
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_quasi_poisson_with_counts_of_zero(student, solution):
    args = fitted(*some_zeros())
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_quasi_poisson_when_the_dispersion_is_below_one(student, solution):
    args = fitted(*close_to_their_means())
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
@pytest.mark.minor
def test_quasi_poisson_with_integers(student, solution):
    args = fitted(*small_integers())
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


def test_quasi_poisson_works_for_many_rows_and_predictors(student, solution, rng):
    args = fitted(*random_counts(rng, p=4, mean=12))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.minor
def test_quasi_poisson_works_for_one_predictor(student, solution, rng):
    args = fitted(*random_counts(rng, p=1, mean=12))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.minor
def test_quasi_poisson_allows_counts_of_zero(student, solution, rng):
    args = fitted(*random_counts(rng, zeros=12))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.minor
def test_quasi_poisson_allows_a_dispersion_below_one(student, solution, rng):
    args = fitted(random_design(rng, 30, 2), rng.permutation(np.arange(30) % 3 + 9.0))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.minor
def test_quasi_poisson_accepts_integers(student, solution, rng):
    args = fitted(*random_integers(rng))
    assert_same(student.quasi_poisson(*args), solution.quasi_poisson(*args))


@pytest.mark.public
def test_fit_glm_for_poisson_regression(student, solution):
    args = *three_predictors(), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
def test_fit_glm_for_logistic_regression(student, solution):
    args = *two_predictors([1.0, 0.0, 0.0, 1.0, 0.0, 1.0]), *LOGISTIC
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
def test_fit_glm_for_linear_regression(student, solution):
    args = *two_predictors([-2.5, 1.0, 0.5, -3.0, 4.0, -1.5]), *LINEAR
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_glm_with_one_predictor(student, solution):
    args = *one_predictor(), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_glm_with_counts_of_zero(student, solution):
    args = *some_zeros(), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_glm_with_counts_in_the_thousands(student, solution):
    args = *large_counts(), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_glm_with_integers(student, solution):
    args = *small_integers(), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


def test_fit_glm_fits_counts(student, solution, rng):
    args = *random_counts(rng, p=4), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


def test_fit_glm_fits_two_classes(student, solution, rng):
    args = *two_classes(rng), *LOGISTIC
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


def test_fit_glm_fits_measurements(student, solution, rng):
    args = random_design(rng, 40, 3), rng.normal(-2, 3, 40), *LINEAR
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.minor
def test_fit_glm_works_for_one_predictor(student, solution, rng):
    args = *random_counts(rng, p=1), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.minor
def test_fit_glm_allows_counts_of_zero(student, solution, rng):
    args = *random_counts(rng, zeros=12), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.minor
def test_fit_glm_converges_for_large_counts(student, solution, rng):
    args = *random_counts(rng, mean=4000), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


@pytest.mark.minor
def test_fit_glm_accepts_integers(student, solution, rng):
    args = *random_integers(rng), *POISSON
    assert_same(student.fit_glm(*args), solution.fit_glm(*args))


def test_rainy_holiday(student, solution):
    assert_same(student.rainy_holiday, solution.rainy_holiday)


def test_hires_logged_twice(student, solution):
    assert_same(student.hires_logged_twice, solution.hires_logged_twice)


def test_holiday_totals(student, solution):
    assert_same(student.holiday_totals, solution.holiday_totals)


@pytest.mark.public
def test_controls_are_from_the_list(student):
    chosen = student.controls
    assert isinstance(chosen, list), 'Give a list, such as ["windspeed"].'
    assert chosen, "Choose at least one control."
    assert set(chosen) <= {"temp", "windspeed", "workingday"}, "Use only the three listed names."
    assert len(set(chosen)) == len(chosen), "Name each column once."


@pytest.mark.public
def test_design_has_the_stated_columns(student, solution):
    assert_same(np.asarray(student.design, dtype=float), solution.design)


@pytest.mark.public
@pytest.mark.points(1)
def test_rain_ratios_come_from_a_fit_to_each_kind_of_rider(student, solution):
    assert_same(student.ratios, solution.ratios)


@pytest.mark.public
@pytest.mark.points(2)
def test_rain_ratios_have_intervals_that_allow_for_overdispersion(student, solution):
    assert_same(student.dispersions, solution.dispersions)
    assert_same(student.lower, solution.lower)
    assert_same(student.upper, solution.upper)


@pytest.mark.public
def test_lost_is_the_average_over_the_rainy_hours(student, solution):
    assert_same(student.lost, solution.lost)
