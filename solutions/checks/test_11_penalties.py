import numpy as np
import pytest
from inputs import logistic_sample

from grader.checks import assert_same, drawn

EXERCISES = {
    "ridge_step": {
        "points": 3,
        "promises": {
            "twice the rows and twice the penalty give the same step": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y], lam=2 * lam)"
            ),
            "a huge penalty takes the slopes to 0 in one step": (
                "again(lam=10**13)[1:] == 0 * beta[1:]"
            ),
            "where the gradient is zero, beta stays as it is": (
                "again(beta=np.log([3.0]), X=np.ones((4, 1)), y=np.array([1, 1, 1, 0])) == "
                "np.log(3)"
            ),
            "exchanging the classes and reversing the sign of beta reverses the result": (
                "again(beta=-beta, y=1 - y) == -result"
            ),
        },
    },
    "lambda_for_doubled_rows": {"choices": ["a", "b", "c", "d"]},
    "fit_ridge": {
        "points": 2,
        "tolerance": 1e-5,
        "floor": 1e-5,
        "ban": [
            "sklearn.LogisticRegression",
            "statsmodels.GLM",
            "scipy.optimize.minimize",
            "scipy.optimize.root",
            "scipy.optimize.fsolve",
        ],
        "promises": {
            "there is one coefficient for each column": "len(result) == X.shape[1]",
            "twice the rows and twice the penalty give the same fit": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y], lam=2 * lam)"
            ),
            "a huge penalty leaves only the intercept, at the log odds of the share of ones": (
                "again(lam=10**10) == np.r_[np.log(y.mean() / (1 - y.mean())), 0 * X[0, 1:]]"
            ),
            "exchanging the two classes reverses the sign of every coefficient": (
                "again(y=1 - y) == -result"
            ),
        },
    },
    "slopes_of_two_copies": {"choices": ["a", "b", "c", "d"]},
    # These two add up several coefficients, each of which may be off by 1e-5.
    "ridge_log_odds": {
        "points": 4,
        "tolerance": 1e-4,
        "floor": 1e-4,
        "ban": ["sklearn.LogisticRegression", "statsmodels.GLM"],
        "promises": {
            "there is one value for each new row": "len(result) == len(X_new)",
            "a predictor's units do not matter": (
                "result == again(X_train=X_train * np.arange(1, X_train.shape[1] + 1), "
                "X_new=X_new * np.arange(1, X_train.shape[1] + 1))"
            ),
            "adding a constant to a predictor changes nothing": (
                "result == again(X_train=X_train + 50, X_new=X_new + 50)"
            ),
            "each row's result comes from that row alone": "again(X_new=X_new[1:]) == result[1:]",
            "a huge penalty leaves only the log odds of the share of ones": (
                "again(lam=10**10)[0] == np.log(y_train.mean() / (1 - y_train.mean()))"
            ),
        },
    },
    "quadratic_features": {
        "points": 2,
        "ban": ["sklearn.PolynomialFeatures"],
        "promises": {
            "there is one row for each row of X": "len(result) == len(X)",
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
            "doubling X multiplies every square and product by 4": (
                "again(X=2 * X)[:, X.shape[1] :] == 4 * result[:, X.shape[1] :]"
            ),
        },
    },
    "beyond_quadratic_features": {"choices": ["a", "b", "c", "d"]},
    "ridge_cv_losses": {
        "points": 4,
        "tolerance": 1e-4,
        "floor": 1e-5,
        "ban": ["sklearn.LogisticRegression", "statsmodels.GLM"],
        "promises": {
            "there is one loss for each lambda": "len(result) == len(lams)",
            "a log loss is never negative": "result >= 0",
            "it does not matter how the folds are numbered": (
                "result == again(folds=folds.max() - folds)"
            ),
            "each lambda's loss comes from that lambda alone": (
                "again(lams=lams[::-1]) == result[::-1]"
            ),
            "a predictor that tells nothing of two equal classes gives a loss of log 2": (
                "again(X=np.c_[[0.0, 0, 1, 1] * 2], y=np.arange(8) % 2, lams=np.ones(1), "
                "folds=np.arange(8) // 4) == np.log(2)"
            ),
            "it does not matter which class is called 1": "result == again(y=1 - y)",
            "twice the rows and twice the penalty give the same mean loss": (
                "result == again(X=np.r_[X, X], y=np.r_[y, y], lams=2 * lams, folds=np.r_[folds, "
                "folds])"
            ),
        },
    },
    "questions": {"choice": True, "points": 0},
    "poll_tuning": {"points": 2, "floor": 1e-3},
    "election_test": {"points": 2, "floor": 1e-3},
    "election_plot": {"points": 1},
}


def with_ones(*columns):
    return np.column_stack([np.ones_like(columns[0]), *columns])


def five_rows():
    X = with_ones([2.0, -1.0, 0.5, 1.0, -2.0], [1.0, 0.0, 3.0, -2.0, 0.5])
    return X, np.array([1, 0, 0, 1, 1])


def six_rows():
    """Three predictors, as they would be measured: with no ones, and in unlike units."""
    X = np.array(
        [[1, 20, 0.3], [4, 50, 0.1], [2, 90, 0.4], [5, 30, 0.2], [3, 70, 0.9], [7, 60, 0.5]]
    )
    return X, np.array([1, 0, 1, 1, 0, 1])


def eight_rows():
    first = [1.0, 4.0, 2.0, 6.0, 3.0, 9.0, 5.0, 7.5]
    second = [30.0, 10.0, 80.0, 20.0, 60.0, 50.0, 90.0, 15.0]
    return np.column_stack([first, second]), np.array([0, 0, 1, 1, 0, 1, 0, 0])


def raw_sample(rng, n, p):
    """(X, y), where X has no ones and its columns differ widely in centre and spread."""
    _, X, y = logistic_sample(rng, n, p)
    return (X[:, 1:] + rng.uniform(2, 5, p)) * rng.permutation(np.geomspace(0.1, 40, p)), y


def whole_numbers(rng, n, p):
    """Integer X, each of whose columns varies in any half of the rows, and y with a third ones."""
    X = np.column_stack([rng.permutation(n) % 5 - 2 for _ in range(p)])
    return X, rng.permutation(np.arange(n) % 3 // 2)


def folds_by_class(rng, y, shares):
    """Shuffled folds of about the given relative sizes, with each class spread over them."""
    pattern = np.concatenate(
        [np.flatnonzero(np.array(shares) > turn) for turn in range(max(shares))]
    )
    folds = np.empty(len(y), dtype=int)
    folds[np.lexsort([rng.random(len(y)), y])] = np.resize(pattern, len(y))
    return folds


@pytest.mark.public
def test_ridge_step_with_two_predictors(student, solution):
    args = np.array([0.5, -1.0, 0.25]), *five_rows(), 2.0
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.public
def test_ridge_step_with_three_predictors(student, solution):
    X, y = six_rows()
    args = np.array([-0.5, 0.2, 0.1, -0.3]), with_ones(*(X / [1, 10, 1]).T), y, 0.5
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_step_with_no_penalty(student, solution):
    args = np.array([0.2, 0.1, -0.4]), *five_rows(), 0.0
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_step_with_integers(student, solution):
    args = np.array([-1, 1]), with_ones([0, 3, 1, 2]), np.array([1, 1, 0, 0]), 1.5
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


def test_ridge_step_works_for_many_rows_and_predictors(student, solution, rng):
    args = *logistic_sample(rng, n=120, p=4), rng.uniform(3, 9)
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.minor
def test_ridge_step_accepts_a_lambda_of_zero(student, solution, rng):
    args = *logistic_sample(rng, n=30, p=2), 0.0
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.minor
def test_ridge_step_accepts_integers(student, solution, rng):
    X, y = whole_numbers(rng, n=15, p=2)
    args = rng.choice([-1, 1], 3), with_ones(*X.T), y, 2.5
    assert_same(student.ridge_step(*args), solution.ridge_step(*args))


@pytest.mark.public
def test_fit_ridge_with_two_predictors(student, solution):
    args = *five_rows(), 2.0
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
def test_fit_ridge_with_three_predictors(student, solution):
    X, y = six_rows()
    args = with_ones(*X.T), y, 0.5
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_ridge_with_separated_classes_and_a_small_lambda(student, solution):
    args = with_ones([-4.0, -2.0, -1.0, 0.0, 2.0]), np.array([1, 1, 0, 0, 0]), 1e-4
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
def test_fit_ridge_when_both_coefficients_are_positive(student, solution):
    args = with_ones([-3.0, -1.0, 0.0, 1.0, 2.0]), np.array([0, 1, 0, 1, 1]), 0.1
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_ridge_with_a_repeated_column_and_only_three_rows(student, solution):
    X = with_ones([1.0, -1.0, 2.0], [1.0, -1.0, 2.0], [0.5, 2.0, 0.0])
    args = X, np.array([1, 0, 0]), 0.25
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
@pytest.mark.minor
def test_fit_ridge_with_integers(student, solution):
    args = with_ones([0, 3, 1, 2, 4]), np.array([1, 1, 0, 0, 1]), 3
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


def test_fit_ridge_works_for_many_rows_and_predictors(student, solution, rng):
    _, X, y = logistic_sample(rng, n=120, p=4)
    args = X, y, rng.uniform(3, 9)
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.minor
def test_fit_ridge_converges_when_the_classes_are_separated(student, solution, rng):
    x = rng.permutation(np.linspace(-3, 4, 12) + rng.uniform(-0.1, 0.1, 12))
    args = with_ones(x), (x > 1.1).astype(int), rng.uniform(0.002, 0.004)
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.minor
def test_fit_ridge_accepts_repeated_columns_and_more_columns_than_rows(student, solution, rng):
    columns = rng.normal(size=(8, 6))
    args = with_ones(*columns, columns[0]), rng.permutation([0, 0, 0, 0, 1, 1]), 0.7
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.minor
def test_fit_ridge_accepts_integers(student, solution, rng):
    X, y = whole_numbers(rng, n=15, p=2)
    args = with_ones(*X.T), y, 2
    assert_same(student.fit_ridge(*args), solution.fit_ridge(*args))


@pytest.mark.public
def test_ridge_log_odds_with_two_predictors(student, solution):
    args = *eight_rows(), np.array([[8.0, 70.0], [2.0, 25.0], [12.0, 40.0]]), 0.5
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.public
def test_ridge_log_odds_with_three_predictors(student, solution):
    args = *six_rows(), np.array([[6.0, 10.0, 0.2], [3.0, 40.0, 0.8]]), 2.0
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_log_odds_with_a_constant_column(student, solution):
    X = np.array([[1.0, 2.0], [4.0, 2.0], [2.0, 2.0], [6.0, 2.0], [3.0, 2.0]])
    args = X, np.array([0, 1, 1, 1, 0]), np.array([[5.0, 2.0], [5.0, 7.0], [0.0, 1.0]]), 1.5
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_log_odds_for_one_row_of_one_predictor(student, solution):
    args = np.array([[1.0], [4.0], [2.0], [6.0]]), np.array([0, 1, 0, 0]), np.array([[5.0]]), 0.5
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_log_odds_with_integers(student, solution):
    X = np.array([[1, 5], [4, 0], [2, 2], [6, 3], [3, 9]])
    args = X, np.array([0, 1, 1, 1, 0]), np.array([[5, 1], [0, 4], [2, 7]]), 2
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


def test_ridge_log_odds_works_when_the_new_rows_are_unlike_the_old(student, solution, rng):
    X, y = raw_sample(rng, n=40, p=4)
    args = X, y, X[:7] * rng.uniform(1.1, 1.5, (7, 4)), rng.uniform(3, 9)
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.minor
def test_ridge_log_odds_ignores_a_constant_column(student, solution, rng):
    X, y = raw_sample(rng, n=32, p=3)
    X_new = X[:5].copy()
    X[:, 0] = rng.integers(4)
    args = X, y, X_new, 2.0
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.minor
def test_ridge_log_odds_accepts_one_row_of_one_predictor(student, solution, rng):
    args = *raw_sample(rng, n=12, p=1), rng.uniform(1, 2, (1, 1)), 0.8
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.minor
def test_ridge_log_odds_accepts_integers(student, solution, rng):
    args = *whole_numbers(rng, n=16, p=3), rng.integers(-3, 4, (5, 3)), 3
    assert_same(student.ridge_log_odds(*args), solution.ridge_log_odds(*args))


@pytest.mark.public
def test_quadratic_features_of_two_predictors(student, solution):
    X = np.array([[2.0, 3.0], [-1.0, 0.5], [4.0, -2.0]])
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.public
def test_quadratic_features_of_three_predictors(student, solution):
    X = np.array([[2.0, 3.0, 5.0], [-1.0, 0.5, 10.0]])
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.public
@pytest.mark.minor
def test_quadratic_features_of_one_predictor(student, solution):
    X = np.array([[3.0], [-2.0], [0.5]])
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.public
@pytest.mark.minor
def test_quadratic_features_of_one_row_of_integers(student, solution):
    X = np.array([[2, 3, 5, 7]])
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


def test_quadratic_features_works_for_many_predictors(student, solution, rng):
    X = rng.normal(size=(8, 5))
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.minor
def test_quadratic_features_accepts_one_predictor(student, solution, rng):
    X = rng.normal(size=(6, 1))
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.minor
def test_quadratic_features_accepts_one_row_of_integers(student, solution, rng):
    X = rng.permutation(np.arange(2, 9))[None, :3]
    assert_same(student.quadratic_features(X), solution.quadratic_features(X))


@pytest.mark.public
def test_ridge_cv_losses_with_two_folds(student, solution):
    args = *eight_rows(), np.array([0.5, 2.0, 8.0]), np.array([0, 1, 0, 1, 1, 0, 0, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.public
def test_ridge_cv_losses_with_three_folds_and_three_predictors(student, solution):
    args = *six_rows(), np.array([3.0, 0.4]), np.array([2, 0, 1, 0, 2, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_cv_losses_with_unequal_folds(student, solution):
    args = *eight_rows(), np.array([0.3, 4.0]), np.array([0, 1, 0, 1, 0, 2, 0, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_cv_losses_with_a_column_that_is_constant_outside_a_fold(student, solution):
    X, y = eight_rows()
    X[:, 1] = [0, 0, 1, 0, 0, 0, 0, 0]
    args = X, y, np.array([0.5, 2.0]), np.array([0, 1, 0, 1, 1, 0, 0, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.public
@pytest.mark.minor
def test_ridge_cv_losses_with_integers(student, solution):
    X = np.array([[1, 5], [4, 0], [2, 2], [6, 3], [3, 9], [0, 1]])
    args = X, np.array([0, 1, 1, 1, 0, 0]), np.array([1, 4]), np.array([0, 0, 1, 2, 1, 2])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


def test_ridge_cv_losses_keeps_each_fold_out_of_its_own_model(student, solution, rng):
    X, y = raw_sample(rng, n=32, p=3)
    folds = folds_by_class(rng, y, [1, 1, 1, 1])
    X[folds == 0] *= 1.3  # so that these rows would move the means and the spreads
    args = X, y, np.array([6.0, 0.7]), folds
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.minor
def test_ridge_cv_losses_counts_rows_equally_in_unequal_folds(student, solution, rng):
    X, y = raw_sample(rng, n=28, p=2)
    args = X, y, np.array([0.8]), folds_by_class(rng, y, [4, 1, 2])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.minor
def test_ridge_cv_losses_accepts_a_column_that_is_constant_outside_a_fold(student, solution, rng):
    X, y = raw_sample(rng, n=20, p=2)
    X[:, 0] = np.arange(20) == rng.integers(20)
    args = X, y, np.array([1.5]), folds_by_class(rng, y, [1, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


@pytest.mark.minor
def test_ridge_cv_losses_accepts_integers(student, solution, rng):
    X, y = whole_numbers(rng, n=18, p=2)
    args = X, y, np.array([2]), folds_by_class(rng, y, [1, 1])
    assert_same(student.ridge_cv_losses(*args), solution.ridge_cv_losses(*args))


def test_lambda_for_doubled_rows(student, solution):
    assert_same(student.lambda_for_doubled_rows, solution.lambda_for_doubled_rows)


def test_slopes_of_two_copies(student, solution):
    assert_same(student.slopes_of_two_copies, solution.slopes_of_two_copies)


def test_beyond_quadratic_features(student, solution):
    assert_same(student.beyond_quadratic_features, solution.beyond_quadratic_features)


@pytest.mark.public
def test_questions_are_five_or_more_of_the_columns(student):
    views = {"own_view", "clinton_view", "dole_view"}
    allowed = views | {"party", "age", "education", "income", "tv_news"}
    assert isinstance(student.questions, list), "Give a list, in square brackets."
    assert set(student.questions) <= allowed, "Use only the columns in the table."
    assert len(set(student.questions)) == len(student.questions), "Name each column once."
    assert len(student.questions) >= 5, "Choose at least five columns."
    assert "own_view" in student.questions, 'Include "own_view".'


@pytest.mark.public
def test_poll_tuning_cross_validates_both_models_on_the_poll(student, solution):
    for model in ("linear", "quadratic"):
        assert_same(student.poll_losses[model], solution.poll_losses[model])
        assert_same(student.chosen_lam[model], solution.chosen_lam[model])


@pytest.mark.public
def test_election_test_scores_both_models_on_the_electorate(student, solution):
    for model in ("linear", "quadratic"):
        assert_same(student.election_losses[model], solution.election_losses[model])


@pytest.mark.public
def test_election_plot_shows_both_models(student):
    figure = drawn(student)
    for model in ("linear", "quadratic"):
        losses = student.election_losses[model]
        assert figure.has_line(student.poll_lams, losses, label=model), (
            f"Draw the {model} model's test losses against `poll_lams`, as a line with its name."
        )
    assert figure.xscale == "log", "Put lambda on a logarithmic axis."
    assert figure.is_labelled, "Label both axes."


@pytest.mark.public
@pytest.mark.minor
def test_election_plot_has_a_legend(student):
    assert drawn(student).has_key, "Add a legend that says which model is which."
