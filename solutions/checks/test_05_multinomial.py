import numpy as np
import pytest
from inputs import covariance

from grader.checks import assert_same, drawn

EXERCISES = {
    "multinomial_proba": {
        "points": 4,
        "ban": [
            "scipy.special.softmax",
            "scipy.special.log_softmax",
            "sklearn.utils.extmath.softmax",
            "statsmodels.MNLogit",
        ],
        "promises": {
            "each row adds up to 1": "result.sum(axis=1) == 1",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "with no coefficients, all classes are equally probable": (
                "again(B=0 * B)[0, 0] == 1 / (B.shape[1] + 1)"
            ),
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
            "a class's log odds against the baseline are its score": (
                "np.log(again(X=X[:1])[0, 1] / result[0, 0]) == X[0] @ B[:, 0]"
            ),
        },
    },
    "multinomial_log_likelihood": {
        "points": 3,
        "ban": ["statsmodels.MNLogit", "sklearn.log_loss"],
        "promises": {
            "a log-likelihood of classes is never positive": "result <= 0",
            "with no coefficients, every row has probability 1/K": (
                "again(B=0 * B) == -len(y) * np.log(B.shape[1] + 1)"
            ),
            "it is a sum over the rows, so entering each twice doubles it": (
                "again(X=np.r_[X, X], y=np.r_[y, y]) == 2 * result"
            ),
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
        },
    },
    "change_baseline": {
        "points": 3,
        "promises": {
            "class 0 is the baseline already": "again(k=0) == B",
            "changing to class 1 and back again restores B": "again(B=again(k=1), k=1) == B",
            "each row's result comes from that row alone": "again(B=B[1:]) == result[1:]",
        },
    },
    "variance_inflation": {
        "points": 4,
        "ban": ["statsmodels.variance_inflation_factor"],
        "promises": {
            "an inflation factor is at least 1": "result >= 1",
            "adding a constant to a predictor changes nothing": "result == again(X=X + 5)",
            "a predictor's units do not matter": (
                "result == again(X=X * np.arange(1, X.shape[1] + 1))"
            ),
            "reordering the predictors only reorders the result": (
                "again(X=X[:, ::-1]) == result[::-1]"
            ),
            "entering every row twice changes nothing": "result == again(X=np.r_[X, X])",
        },
    },
    "separates": {
        "points": 2,
        "promises": {
            "exchanging the classes and reversing the sign of beta changes nothing": (
                "result == again(beta=-beta, y=1 - y)"
            ),
            "the size of beta does not matter": "result == again(beta=100 * beta)",
            "one row on the wrong side is enough": (
                "again(X=np.r_[X, X[:1]], y=np.r_[y, 1 - y[0]]) == False"
            ),
        },
    },
    "size_of_the_coefficient_matrix": {"choices": ["a", "b", "c", "d"]},
    "when_one_twin_drifts": {"choices": ["a", "b", "c", "d"]},
    "separation_after_shuffling": {"choices": ["a", "b", "c", "d"]},
    "predictors": {"choice": True, "points": 0},
    "vifs": {"points": 1},
    "car_probabilities": {"points": 2, "tolerance": 1e-4, "floor": 1e-6},
    "recognition": {"points": 2},
    "against_europe": {"points": 1, "tolerance": 1e-4, "floor": 1e-6},
    "car_figure": {"points": 1},
}

B3 = np.array([[0.5, -1.0], [-1.0, 0.5]])
X4 = np.array([[1.0, 0], [1, 1], [1, 3], [1, -1]])
# Four classes and three predictors.
B_WIDE = np.array([[0.5, -1.0, 0], [1, 0, -0.5], [0, 0.5, 1], [-1, 0.5, 0.5]])
X_WIDE = np.array([[1.0, 0, 1, 2], [1, 2, 0, -1], [1, -1, 1, 0], [1, 1, 2, 1], [1, 0, -2, 1]])


def model(rng, n, p, K):
    """(B, X, y) with moderate scores, and unequal classes that are all present, shuffled."""
    B = rng.uniform(0.1, 0.4, (p + 1, K - 1)) * rng.choice([-1, 1], (p + 1, K - 1))
    X = np.column_stack([np.ones(n), rng.normal(size=(n, p))])
    shares = np.arange(1, K + 1) / np.arange(1, K + 1).sum()
    return B, X, rng.permutation(np.concatenate([np.arange(K), rng.choice(K, n - K, p=shares)]))


def integer_model(rng, n, p, K):
    """The same, in integers."""
    _, _, y = model(rng, n, p, K)
    X = np.column_stack([np.ones(n, dtype=int), rng.integers(-2, 3, (n, p))])
    return rng.choice([-1, 1], (p + 1, K - 1)), X, y


def separated(rng, n, p):
    """(beta, X, y) in integers, where beta separates two classes that are both present."""
    beta = rng.integers(1, 4, p + 1) * rng.choice([-1, 1], p + 1)
    beta[-1] = 1
    y = rng.permutation(np.arange(n) < n // 3).astype(int)
    X = np.column_stack([np.ones(n, dtype=int), rng.integers(-5, 6, (n, p))])
    X[:, -1] += (2 * y - 1) * rng.integers(1, 6, n) - X @ beta
    return beta, X, y


def with_score(beta, X, row, score):
    """A copy of a `separated` X in which one row has the given score."""
    moved = X.copy()
    moved[row, -1] += score - X[row] @ beta
    return moved


@pytest.mark.public
def test_multinomial_proba_for_three_classes(student, solution):
    assert_same(student.multinomial_proba(B3, X4), solution.multinomial_proba(B3, X4))


@pytest.mark.public
@pytest.mark.minor
def test_multinomial_proba_for_two_classes(student, solution):
    given = B3[:, :1], X4[:3]
    assert_same(student.multinomial_proba(*given), solution.multinomial_proba(*given))


@pytest.mark.public
def test_multinomial_proba_for_four_classes_and_three_predictors(student, solution):
    given = B_WIDE, X_WIDE[:2]
    assert_same(student.multinomial_proba(*given), solution.multinomial_proba(*given))


@pytest.mark.public
@pytest.mark.minor
def test_multinomial_proba_of_integer_arrays(student, solution):
    given = np.array([[1, -1], [0, 2]]), np.array([[1, 1], [1, -1], [1, 2]])
    assert_same(student.multinomial_proba(*given), solution.multinomial_proba(*given))


@pytest.mark.public
@pytest.mark.minor
def test_multinomial_proba_at_scores_of_a_thousand(student, solution):
    B, X = np.array([[0.0, 1], [2, 2]]), np.array([[1.0, 500], [1, -500], [1, 1], [1, 0]])
    assert_same(student.multinomial_proba(B, X), solution.multinomial_proba(B, X))


def test_multinomial_proba_works_for_many_rows_and_classes(student, solution, rng):
    B, X, _ = model(rng, n=300, p=2, K=5)
    assert_same(student.multinomial_proba(B, X), solution.multinomial_proba(B, X))


@pytest.mark.minor
def test_multinomial_proba_works_for_two_classes(student, solution, rng):
    given = model(rng, n=9, p=3, K=2)[:2]
    assert_same(student.multinomial_proba(*given), solution.multinomial_proba(*given))


@pytest.mark.minor
def test_multinomial_proba_accepts_integer_arrays(student, solution, rng):
    B, X, _ = integer_model(rng, n=9, p=3, K=3)
    assert_same(student.multinomial_proba(B, X), solution.multinomial_proba(B, X))


@pytest.mark.minor
def test_multinomial_proba_does_not_overflow(student, solution, rng):
    # Huge scores that are close to each other, so that clipping them gives the wrong answer.
    B = np.vstack([rng.normal(size=3), np.ones(3)])
    X = np.column_stack([np.ones(4), rng.uniform(900, 1500, 4) * [1, -1, 0, 3]])
    assert_same(student.multinomial_proba(B, X), solution.multinomial_proba(B, X))


@pytest.mark.public
def test_multinomial_log_likelihood_for_three_classes(student, solution):
    given = B3, X4, np.array([1, 0, 2, 1])
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.public
@pytest.mark.minor
def test_multinomial_log_likelihood_for_two_classes(student, solution):
    given = np.array([[-1.0], [0.5]]), X4[:3], np.array([0, 1, 1])
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.public
def test_multinomial_log_likelihood_for_four_classes_and_three_predictors(student, solution):
    given = B_WIDE, X_WIDE, np.array([3, 0, 2, 3, 1])
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.public
@pytest.mark.minor
def test_multinomial_log_likelihood_of_integer_arrays(student, solution):
    given = np.array([[1, -1], [0, 2]]), X4[:3].astype(int), np.array([2, 0, 1])
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.minor
def test_multinomial_log_likelihood_works_for_two_classes(student, solution, rng):
    given = model(rng, n=9, p=3, K=2)
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


def test_multinomial_log_likelihood_works_for_many_rows_and_classes(student, solution, rng):
    given = model(rng, n=250, p=2, K=5)
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.minor
def test_multinomial_log_likelihood_accepts_integer_arrays(student, solution, rng):
    given = integer_model(rng, n=14, p=3, K=3)
    assert_same(
        student.multinomial_log_likelihood(*given), solution.multinomial_log_likelihood(*given)
    )


@pytest.mark.public
def test_change_baseline_to_each_of_three_classes(student, solution):
    B = np.array([[1.0, 4], [2, -3], [0.5, 1.5]])
    for k in (1, 2, 0):
        assert_same(student.change_baseline(B, k), solution.change_baseline(B, k))


@pytest.mark.public
def test_change_baseline_among_four_classes(student, solution):
    B = np.array([[1.0, 3, 7], [-2, 0.5, 4]])
    assert_same(student.change_baseline(B, 2), solution.change_baseline(B, 2))


@pytest.mark.public
def test_change_baseline_among_five_classes(student, solution):
    given = np.array([[1.0, 3, 7, -2], [-2, 0.5, 4, 1]]), 4
    assert_same(student.change_baseline(*given), solution.change_baseline(*given))


@pytest.mark.public
@pytest.mark.minor
def test_change_baseline_between_two_classes(student, solution):
    given = np.array([[1.5], [-2.0]]), 1
    assert_same(student.change_baseline(*given), solution.change_baseline(*given))


@pytest.mark.public
@pytest.mark.minor
def test_change_baseline_of_an_integer_array(student, solution):
    given = np.array([[1, 4], [2, -3]]), 2
    assert_same(student.change_baseline(*given), solution.change_baseline(*given))


@pytest.mark.minor
def test_change_baseline_works_for_two_classes(student, solution, rng):
    given = rng.normal(size=(3, 1)), 1
    assert_same(student.change_baseline(*given), solution.change_baseline(*given))


def test_change_baseline_works_for_many_classes(student, solution, rng):
    B = rng.normal(size=(4, 5))
    for k in (0, int(rng.integers(2, 5)), 5):
        assert_same(student.change_baseline(B, k), solution.change_baseline(B, k))


@pytest.mark.minor
def test_change_baseline_accepts_integer_arrays(student, solution, rng):
    B = rng.permutation(9).reshape(3, 3)
    assert_same(student.change_baseline(B, 1), solution.change_baseline(B, 1))


@pytest.mark.public
def test_variance_inflation_of_three_predictors(student, solution):
    X = np.array([[1.0, 2, 5], [2, 3, 1], [3, 3, 4], [4, 6, 2], [5, 5, 6], [6, 8, 3]])
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


@pytest.mark.public
@pytest.mark.minor
def test_variance_inflation_of_a_single_predictor(student, solution):
    X = np.array([[1.0], [2], [6]])
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


@pytest.mark.public
@pytest.mark.minor
def test_variance_inflation_of_two_columns_of_integers(student, solution):
    X = np.array([[1, 2], [2, 5], [4, 4], [5, 9]])
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


@pytest.mark.minor
def test_variance_inflation_is_one_for_one_predictor(student, solution, rng):
    X = rng.normal(3, 2, (8, 1))
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


def test_variance_inflation_works_for_many_rows_and_predictors(student, solution, rng):
    X = rng.uniform(2, 6, 4) + rng.normal(size=(200, 4)) @ np.linalg.cholesky(covariance(rng, 4)).T
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


@pytest.mark.minor
def test_variance_inflation_accepts_integer_arrays(student, solution, rng):
    first = rng.permutation(12)
    X = np.column_stack([first, first + rng.permutation(np.resize([0, 3, 7, 9], 12))])
    assert_same(student.variance_inflation(X), solution.variance_inflation(X))


@pytest.mark.public
def test_separates_four_points_on_a_line(student, solution):
    X, y = np.array([[1.0, 1], [1, 2], [1, 4], [1, 5]]), np.array([0, 0, 1, 1])
    # The boundary: between the classes, just short of class 1, inside each class, left of both,
    # and then facing the wrong way, between the classes and inside one.
    for beta in np.array([[-3, 1], [-3.75, 1], [-1.5, 1], [-4.5, 1], [0, 1], [3, -1], [4.5, -1]]):
        assert_same(student.separates(beta, X, y), solution.separates(beta, X, y))


@pytest.mark.public
def test_separates_five_points_in_a_plane(student, solution):
    X = np.array([[1.0, 2, 0.5], [1, -1, 1.5], [1, 0.5, -2], [1, 3, 3], [1, -2, -0.5]])
    y = np.array([1, 0, 0, 1, 0])
    # Two that separate, one that misses a row of class 0, and one that misses a row of class 1.
    for beta in np.array([[-1.5, 1, 0.5], [-0.2, 0.4, 0.3], [-0.5, 0.5, 1], [-3, 1, 0.5]]):
        assert_same(student.separates(beta, X, y), solution.separates(beta, X, y))


@pytest.mark.public
@pytest.mark.minor
def test_separates_with_a_point_on_the_boundary(student, solution):
    X, y = np.array([[1.0, 1], [1, 2], [1, 4], [1, 5]]), np.array([0, 0, 1, 1])
    for beta in np.array([[-2.0, 1], [-4, 1]]):
        assert_same(student.separates(beta, X, y), solution.separates(beta, X, y))


@pytest.mark.public
def test_separates_shuffled_rows_of_three_integer_predictors(student, solution):
    X, y = X_WIDE.astype(int), np.array([1, 0, 0, 1, 1])
    # A separating beta, the same made tiny, and one that fails on the last row alone.
    for beta in (np.array([-1, 0, 0, 2]), np.array([-0.001, 0, 0, 0.002]), np.array([-2, 0, 1, 3])):
        assert_same(student.separates(beta, X, y), solution.separates(beta, X, y))


def test_separates_recognises_a_separating_beta_at_any_scale(student, solution, rng):
    beta, X, y = separated(rng, n=20, p=3)
    for scaled in (beta, beta / 1000):
        assert_same(student.separates(scaled, X, y), solution.separates(scaled, X, y))


def test_separates_notices_one_wrong_row_among_hundreds(student, solution, rng):
    beta, X, y = separated(rng, n=240, p=2)
    for label, score in ((0, 1), (1, -1)):
        given = beta, with_score(beta, X, np.flatnonzero(y == label)[-1], score), y
        assert_same(student.separates(*given), solution.separates(*given))


@pytest.mark.minor
def test_separates_rejects_a_row_of_either_class_on_the_boundary(student, solution, rng):
    beta, X, y = separated(rng, n=15, p=2)
    for label in (0, 1):
        given = beta, with_score(beta, X, rng.choice(np.flatnonzero(y == label)), 0), y
        assert_same(student.separates(*given), solution.separates(*given))


def test_size_of_the_coefficient_matrix(student, solution):
    assert_same(student.size_of_the_coefficient_matrix, solution.size_of_the_coefficient_matrix)


def test_when_one_twin_drifts(student, solution):
    assert_same(student.when_one_twin_drifts, solution.when_one_twin_drifts)


def test_separation_after_shuffling(student, solution):
    assert_same(student.separation_after_shuffling, solution.separation_after_shuffling)


# The investigation


@pytest.mark.public
def test_predictors_are_displacement_and_up_to_three_more(student):
    chosen = student.predictors
    allowed = {"weight", "horsepower", "mpg", "acceleration", "year"}
    assert isinstance(chosen, list), "Give a list of names, in square brackets."
    assert chosen[:1] == ["displacement"], 'Begin the list with "displacement".'
    assert 2 <= len(chosen) <= 4, "Add one, two or three more predictors."
    assert set(chosen[1:]) <= allowed, f"Choose the others from {sorted(allowed)}."
    assert len(set(chosen)) == len(chosen), "Name each predictor once."


@pytest.mark.public
def test_vifs_of_the_training_cars(student, solution):
    assert_same(np.asarray(student.vifs), solution.vifs)


@pytest.mark.public
def test_car_probabilities_come_from_a_fit_to_the_training_cars(student, solution):
    assert_same(np.asarray(student.car_B), solution.car_B)
    assert_same(np.asarray(student.car_proba), solution.car_proba)


@pytest.mark.public
def test_recognition_overall_and_by_origin(student, solution):
    assert_same(np.asarray(student.recognised), solution.recognised)
    assert_same(student.accuracy, solution.accuracy)
    assert_same(student.always_america, solution.always_america)


@pytest.mark.public
def test_against_europe_has_columns_for_america_and_japan(student, solution):
    assert_same(np.asarray(student.against_europe), solution.against_europe)


@pytest.mark.public
def test_car_figure_shows_every_test_car(student):
    figure, cars = drawn(student), student.test
    assert figure.has_points(cars["displacement"], cars[student.predictors[1]]), (
        "Plot every test car, with displacement across and your second predictor up."
    )
    assert figure.is_labelled, "Label both axes."


@pytest.mark.public
@pytest.mark.minor
def test_car_figure_has_a_legend(student):
    assert drawn(student).has_key, "Add a legend that says which origin is which."
