import numpy as np
import pytest
from inputs import logistic_sample

from grader.checks import assert_same, drawn

EXERCISES = {
    "log_likelihood": {
        "points": 3,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit", "sklearn.log_loss"],
        "promises": {
            "the log of a probability is never positive": "result <= 0",
            "exchanging the classes and reversing the sign of beta changes nothing": (
                "result == again(beta=-beta, y=1 - y)"
            ),
            "at beta = 0, every row has probability one half": (
                "again(beta=0 * beta) == len(y) * np.log(0.5)"
            ),
            "it is a sum over the rows, so entering each twice doubles it": (
                "again(X=np.r_[X, X], y=np.r_[y, y]) == 2 * result"
            ),
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
        },
    },
    "gradient": {
        "points": 4,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit"],
        "promises": {
            "exchanging the classes and reversing the sign of beta reverses the gradient": (
                "again(beta=-beta, y=1 - y) == -result"
            ),
            "it is a sum over the rows, so entering each twice doubles it": (
                "again(X=np.r_[X, X], y=np.r_[y, y]) == 2 * result"
            ),
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
            "at beta = 0, the intercept's entry is the count of ones less n/2": (
                "again(beta=0 * beta)[0] == y.sum() - len(y) / 2"
            ),
        },
    },
    "hessian": {
        "points": 3,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit"],
        "promises": {
            "a Hessian is symmetric": "result == result.T",
            "its diagonal is never positive": "np.diag(result) <= 0",
            "p and 1 - p give a row the same weight": "result == again(beta=-beta)",
            "it is a sum over the rows, so entering each twice doubles it": (
                "again(X=np.r_[X, X]) == 2 * result"
            ),
            "the order of the rows does not matter": "result == again(X=X[::-1])",
            "at beta = 0, every row has the weight 1/4": (
                "again(beta=0 * beta)[0, 0] == -len(X) / 4"
            ),
        },
    },
    "newton_step": {
        "points": 3,
        "ban": ["statsmodels.Logit", "statsmodels.GLM", "statsmodels.MNLogit"],
        "promises": {
            "entering every row twice changes nothing": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y])"
            ),
            "exchanging the classes and reversing the sign of beta reverses the result": (
                "again(beta=-beta, y=1 - y) == -result"
            ),
            "where the gradient is zero, beta stays as it is": (
                "again(beta=np.log([3.0]), X=np.ones((4, 1)), y=np.array([1, 1, 1, 0])) == "
                "np.log(3)"
            ),
            "doubling a column halves its coefficient": (
                "again(beta=beta / np.arange(1, X.shape[1] + 1), X=X * np.arange(1, X.shape[1] + "
                "1)) == result / np.arange(1, X.shape[1] + 1)"
            ),
            "from 0, with three ones among four rows and no predictor, one full step reaches 1": (
                "again(beta=np.zeros(1), X=np.ones((4, 1)), y=np.array([1, 1, 1, 0])) == 1"
            ),
        },
    },
    "fit_logistic": {
        "points": 4,
        "tolerance": 1e-05,
        "floor": 1e-05,
        "ban": [
            "statsmodels.Logit",
            "statsmodels.GLM",
            "statsmodels.MNLogit",
            "sklearn.LogisticRegression",
            "course_utils.LogisticRegression",
            "scipy.optimize.minimize",
            "scipy.optimize.root",
            "scipy.optimize.fsolve",
        ],
        "promises": {
            "exchanging the two classes reverses the sign of every coefficient": (
                "again(y=1 - y) == -result"
            ),
            "entering every row twice changes nothing": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y])"
            ),
            "with no predictor, the intercept is the log odds of the share of ones": (
                "again(X=X[:, :1]) == np.log(y.mean() / (1 - y.mean()))"
            ),
        },
    },
    "why_take_logs": {"choices": ["a", "b", "c", "d"]},
    "sum_of_fitted_probabilities": {"choices": ["a", "b", "c", "d"]},
    "row_of_most_weight": {"choices": ["a", "b", "c", "d"]},
    # The investigation
    "predictors": {"choice": True},
    # As wide as the tolerance of `fit_logistic` requires.
    "fit_the_voters": {"points": 2, "tolerance": 1e-4, "floor": 1e-4},
    "add_the_noise": {"points": 2, "tolerance": 1e-4, "floor": 1e-4},
    "plot_the_scores": {"points": 1},
}


def with_ones(*columns):
    return np.column_stack([np.ones_like(columns[0]), *columns])


def three_rows():
    return np.array([0.5, -1.0]), with_ones([0.0, 2.0, 3.0]), np.array([0, 1, 1])


def two_predictors():
    X = with_ones([2.0, -1.0, 0.0, 1.0], [1.0, 0.0, 3.0, -2.0])
    return np.array([1.0, -1.0, 1.0]), X, np.array([1, 0, 0, 1])


def three_predictors():
    X = with_ones([1.0, 0.0, 2.0, -1.0, 0.5], [0.0, 1.0, 1.0, 2.0, -1.0], [2.0, 1.0, 0.0, 0.0, 1.0])
    return np.array([-0.5, 0.4, 0.2, -0.3]), X, np.array([1, 0, 1, 1, 0])


def small_integers():
    return np.array([-1, 1]), with_ones([0, 3, 1, 2]), np.array([1, 1, 0, 0])


def whole_numbers(rng):
    """Integer beta, X and y, with scores small enough that no weight is near zero."""
    corners = np.array([[0, 0], [1, 0], [0, 1], [-1, -1]])
    X = with_ones(*np.vstack([corners, rng.integers(-1, 3, (11, 2))]).T)
    return rng.choice([-1, 1], 3), X, rng.permutation(np.arange(15) % 3 // 2)


def rare_class(rng):
    """Few ones, all at large x, on a scale of thousands: Newton's method needs many steps."""
    x = np.sort(rng.uniform(0, 2000, 300))
    x[-12:] = np.linspace(2020, 2460, 12) + rng.uniform(-10, 10, 12)
    y = np.zeros(300, dtype=int)
    y[-12:] = [0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1]
    order = rng.permutation(300)
    return with_ones(x[order]), y[order]


@pytest.mark.public
def test_log_likelihood_on_three_rows(student, solution):
    assert_same(student.log_likelihood(*three_rows()), solution.log_likelihood(*three_rows()))


@pytest.mark.public
def test_log_likelihood_with_two_predictors(student, solution):
    args = two_predictors()
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.public
@pytest.mark.minor
def test_log_likelihood_at_scores_of_800(student, solution):
    args = np.array([0.0, 1.0]), with_ones([-800.0, 0.0, 800.0]), np.array([1, 1, 0])
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.public
def test_log_likelihood_with_three_predictors(student, solution):
    args = three_predictors()
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.public
@pytest.mark.minor
def test_log_likelihood_with_integers(student, solution):
    args = small_integers()
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


def test_log_likelihood_works_for_many_rows_and_predictors(student, solution, rng):
    args = logistic_sample(rng, n=300, p=4)
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.minor
def test_log_likelihood_accepts_integers(student, solution, rng):
    args = whole_numbers(rng)
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.minor
def test_log_likelihood_stays_exact_at_extreme_scores(student, solution, rng):
    x = rng.uniform(900, 2000, 4) * [1, -1, -1, 1]
    args = rng.uniform(1, 2, 2), with_ones(x), np.array([0, 1, 1, 0])
    assert_same(student.log_likelihood(*args), solution.log_likelihood(*args))


@pytest.mark.public
def test_gradient_on_three_rows(student, solution):
    assert_same(student.gradient(*three_rows()), solution.gradient(*three_rows()))


@pytest.mark.public
def test_gradient_with_two_predictors(student, solution):
    assert_same(student.gradient(*two_predictors()), solution.gradient(*two_predictors()))


@pytest.mark.public
def test_gradient_with_three_predictors(student, solution):
    args = three_predictors()
    assert_same(student.gradient(*args), solution.gradient(*args))


@pytest.mark.public
@pytest.mark.minor
def test_gradient_with_integers(student, solution):
    args = small_integers()
    assert_same(student.gradient(*args), solution.gradient(*args))


def test_gradient_works_for_many_rows_and_predictors(student, solution, rng):
    args = logistic_sample(rng, n=300, p=4)
    assert_same(student.gradient(*args), solution.gradient(*args))


@pytest.mark.minor
def test_gradient_accepts_integers(student, solution, rng):
    args = whole_numbers(rng)
    assert_same(student.gradient(*args), solution.gradient(*args))


@pytest.mark.public
def test_hessian_on_three_rows(student, solution):
    beta, X, _ = three_rows()
    assert_same(student.hessian(beta, X), solution.hessian(beta, X))


@pytest.mark.public
def test_hessian_with_two_predictors(student, solution):
    beta, X, _ = two_predictors()
    assert_same(student.hessian(beta, X), solution.hessian(beta, X))


@pytest.mark.public
def test_hessian_with_three_predictors(student, solution):
    args = three_predictors()[:2]
    assert_same(student.hessian(*args), solution.hessian(*args))


@pytest.mark.public
@pytest.mark.minor
def test_hessian_with_integers(student, solution):
    args = small_integers()[:2]
    assert_same(student.hessian(*args), solution.hessian(*args))


def test_hessian_works_for_many_rows_and_predictors(student, solution, rng):
    beta, X, _ = logistic_sample(rng, n=300, p=4)
    assert_same(student.hessian(beta, X), solution.hessian(beta, X))


@pytest.mark.minor
def test_hessian_accepts_integers(student, solution, rng):
    beta, X, _ = whole_numbers(rng)
    assert_same(student.hessian(beta, X), solution.hessian(beta, X))


@pytest.mark.public
def test_newton_step_on_three_rows(student, solution):
    assert_same(student.newton_step(*three_rows()), solution.newton_step(*three_rows()))


@pytest.mark.public
def test_newton_step_with_two_predictors(student, solution):
    assert_same(student.newton_step(*two_predictors()), solution.newton_step(*two_predictors()))


@pytest.mark.public
def test_newton_step_with_three_predictors(student, solution):
    args = three_predictors()
    assert_same(student.newton_step(*args), solution.newton_step(*args))


@pytest.mark.public
@pytest.mark.minor
def test_newton_step_with_integers(student, solution):
    args = small_integers()
    assert_same(student.newton_step(*args), solution.newton_step(*args))


def test_newton_step_works_for_many_rows_and_predictors(student, solution, rng):
    beta, X, y = logistic_sample(rng, n=300, p=4)
    assert_same(student.newton_step(beta / 2, X, y), solution.newton_step(beta / 2, X, y))


@pytest.mark.minor
def test_newton_step_accepts_integers(student, solution, rng):
    args = whole_numbers(rng)
    assert_same(student.newton_step(*args), solution.newton_step(*args))


@pytest.mark.public
def test_fit_logistic_when_both_coefficients_are_negative(student, solution):
    X, y = with_ones([-2.0, -1.0, 0.0, 1.0, 2.0]), np.array([1, 0, 1, 0, 0])
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.public
def test_fit_logistic_when_both_coefficients_are_positive(student, solution):
    X, y = with_ones([-3.0, -1.0, 0.0, 1.0, 2.0]), np.array([0, 1, 0, 1, 1])
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.public
@pytest.mark.minor
def test_fit_logistic_when_the_classes_barely_overlap(student, solution):
    X, y = with_ones([0.0, 4.0, 4.9, 5.1, 6.0, 12.0]), np.array([0, 0, 1, 0, 1, 1])
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.public
@pytest.mark.minor
def test_fit_logistic_when_the_intercept_is_right_from_the_start(student, solution):
    X, y = with_ones([-3.0, -1.0, 1.0, 3.0]), np.array([0, 1, 0, 1])
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.public
def test_fit_logistic_with_three_predictors(student, solution):
    corners = np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]])
    X = with_ones(*np.vstack([corners, corners, [[2.0, 1.0, 3.0]]]).T)
    args = X, np.array([0, 1, 0, 1, 1, 0, 1, 0, 1])
    assert_same(student.fit_logistic(*args), solution.fit_logistic(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_logistic_with_a_rare_class_and_large_units(student, solution):
    X = with_ones([50.0, 300.0, 600.0, 900.0, 1200.0, 1500.0, 2000.0, 2200.0, 2250.0, 2400.0])
    args = X, np.array([0, 0, 0, 0, 0, 0, 0, 1, 0, 1])
    assert_same(student.fit_logistic(*args), solution.fit_logistic(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_logistic_with_integers(student, solution):
    args = with_ones([0, 3, 1, 2, 4]), np.array([1, 1, 0, 0, 1])
    assert_same(student.fit_logistic(*args), solution.fit_logistic(*args))


def test_fit_logistic_works_for_several_predictors(student, solution, rng):
    _, X, y = logistic_sample(rng, n=300, p=3)
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.minor
def test_fit_logistic_converges_with_a_rare_class_and_large_units(student, solution, rng):
    X, y = rare_class(rng)
    assert_same(student.fit_logistic(X, y), solution.fit_logistic(X, y))


@pytest.mark.minor
def test_fit_logistic_accepts_integers(student, solution, rng):
    # The values 0 to 2 each appear in both classes, which rules out separation.
    x = np.concatenate([[0, 1, 2, 0, 1, 2], rng.integers(3, 6, 4)])
    y, order = np.array([0, 0, 0, 1, 1, 1, 1, 1, 1, 1]), rng.permutation(10)
    args = with_ones(x[order]), y[order]
    assert_same(student.fit_logistic(*args), solution.fit_logistic(*args))


def test_why_take_logs(student, solution):
    assert_same(student.why_take_logs, solution.why_take_logs)


def test_sum_of_fitted_probabilities(student, solution):
    assert_same(student.sum_of_fitted_probabilities, solution.sum_of_fitted_probabilities)


def test_row_of_most_weight(student, solution):
    assert_same(student.row_of_most_weight, solution.row_of_most_weight)


# The investigation


@pytest.mark.public
def test_predictors_are_two_or_three_from_the_table(student):
    allowed = ["party", "own_view", "clinton_view", "dole_view", "age", "education", "income"]
    chosen = student.predictors
    assert isinstance(chosen, list), "Give a list of names, in square brackets."
    assert all(name in allowed for name in chosen), f"Choose from {allowed}."
    assert len(set(chosen)) == len(chosen) in (2, 3), "Choose two or three different names."


@pytest.mark.public
def test_fit_the_voters_gives_the_coefficients_and_both_scores(student, solution):
    assert_same(student.beta, solution.beta)
    assert_same(student.train_score, solution.train_score)
    assert_same(student.test_score, solution.test_score)


@pytest.mark.public
def test_add_the_noise_scores_both_sets_each_time(student, solution):
    assert_same(student.train_scores, solution.train_scores)
    assert_same(student.test_scores, solution.test_scores)


@pytest.mark.public
def test_plot_the_scores_shows_both_sets(student):
    figure, counts = drawn(student), student.noise_counts
    for name in ("train_scores", "test_scores"):
        scores = getattr(student, name)
        is_shown = figure.has_line(counts, scores) or figure.has_points(counts, scores)
        assert is_shown, f"Plot `{name}` against `noise_counts`."
    assert figure.is_labelled, "Label both axes."


@pytest.mark.public
@pytest.mark.minor
def test_plot_the_scores_has_a_legend(student):
    assert drawn(student).has_key, "Add a legend that says which line is which."
