import numpy as np
import pytest
from inputs import beside_boundaries, between, covariance, gaussian_classes, priors

from grader.checks import assert_same, drawn

EXERCISES = {
    "lda_threshold": {
        "points": 3,
        "promises": {
            "with equal priors, it is halfway between the means": (
                "again(priors=np.array([0.5, 0.5])) == means.mean()"
            ),
            "moving both means moves it by as much": "again(means=means + 10) == result + 10",
            "it does not matter which class is called 0": (
                "result == again(priors=priors[::-1], means=means[::-1])"
            ),
            "doubling the predictor doubles it": (
                "again(means=2 * means, variance=4 * variance) == 2 * result"
            ),
        },
    },
    "class_priors": {
        "points": 2,
        "promises": {
            "the priors add up to 1": "result.sum() == 1",
            "renumbering the classes only reorders the result": (
                "again(y=y.max() - y) == result[::-1]"
            ),
            "entering every row twice changes nothing": "result == again(y=np.r_[y, y])",
            "the order of the rows does not matter": "result == again(y=y[::-1])",
        },
    },
    "class_means": {
        "points": 2,
        "ban": ["sklearn.LinearDiscriminantAnalysis", "course_utils.LDA"],
        "promises": {
            "a mean lies within its column's range": "X.min(axis=0) <= result <= X.max(axis=0)",
            "moving every point moves the means by as much": "again(X=X + 10) == result + 10",
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
            "renumbering the classes only reorders the result": (
                "again(y=y.max() - y) == result[::-1]"
            ),
        },
    },
    "pooled_covariance": {
        "points": 4,
        "ban": ["sklearn.LinearDiscriminantAnalysis", "course_utils.LDA"],
        "promises": {
            "a covariance matrix is symmetric": "result == result.T",
            "no variance is negative": "np.diag(result) >= 0",
            "moving a class does not change its spread": (
                "result == again(X=X + np.outer(y + 1, np.arange(1, X.shape[1] + 1)))"
            ),
            "doubling the predictors multiplies it by 4": "again(X=2 * X) == 4 * result",
            "it does not matter how the classes are numbered": "result == again(y=y.max() - y)",
            "the order of the rows does not matter": "result == again(X=X[::-1], y=y[::-1])",
        },
    },
    "mvn_log_density": {
        "points": 3,
        "ban": ["scipy.stats.multivariate_normal"],
        "promises": {
            "every value is finite": "np.isfinite(result)",
            "only the offset from the mean matters": "result == again(X=mean - X, mean=0 * mean)",
            "doubling every predictor divides the density by 2 to the power p": (
                "again(X=2 * X, mean=2 * mean, cov=4 * cov) == result - len(mean) * np.log(2)"
            ),
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
            "two standard deviations from the mean, it has fallen by 2": (
                "again(X=mean[None] + 2 * np.linalg.cholesky(cov)[:, 0]) == again(X=mean[None]) - 2"
            ),
        },
    },
    "lda_discriminants": {
        "points": 4,
        "up_to": "row constant",
        "promises": {
            "classes with the same mean differ only by their log priors": (
                "again(means=0 * means + 1)[:1] == np.log(priors)[None]"
            ),
            "the predictors' units do not matter": (
                "result == again(X=2 * X, means=2 * means, cov=4 * cov)"
            ),
            "moving the rows and the means together favours no class": (
                "result == again(X=X + 5, means=means + 5)"
            ),
        },
    },
    "discriminant_posteriors": {
        "points": 2,
        "ban": [
            "scipy.special.softmax",
            "scipy.special.log_softmax",
            "sklearn.utils.extmath.softmax",
        ],
        "promises": {
            "each row adds up to 1": "result.sum(axis=1) == 1",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "adding a constant to a row changes nothing": "result == again(delta=delta + 3)",
            "each row's result comes from that row alone": "again(delta=delta[1:]) == result[1:]",
            "scores that are log probabilities give those probabilities back": (
                "again(delta=np.log([[0.2, 0.8]])) == np.array([[0.2, 0.8]])"
            ),
        },
    },
    "lda_boundary": {
        "points": 3,
        "promises": {
            "exchanging k and l reverses every sign": "again(k=l, l=k) == (-result[0], -result[1])",
            "doubling the predictors halves the slopes and keeps the intercept": (
                "again(means=2 * means, cov=4 * cov) == (result[0], result[1] / 2)"
            ),
            "halfway between the two means, only the priors decide": (
                "result[0] + result[1] @ (means[k] + means[l]) / 2 == np.log(priors[k] / priors[l])"
            ),
        },
    },
    "lda_predict": {
        "points": 3,
        "ban": ["sklearn.LinearDiscriminantAnalysis", "course_utils.LDA"],
        "promises": {
            "each prediction is a class code": "np.isin(result, y_train)",
            "classes that lie far apart are told apart": (
                "again(X_train=np.c_[[0.0, 1, 50, 51]], y_train=np.array([0, 0, 1, 1]), "
                "X_new=np.c_[[0.5, 50.5]]) == np.array([0, 1])"
            ),
            "renumbering the classes renumbers the predictions": (
                "again(y_train=y_train.max() - y_train) == y_train.max() - result"
            ),
            "the order of the training rows does not matter": (
                "result == again(X_train=X_train[::-1], y_train=y_train[::-1])"
            ),
            "moving every point by the same amount changes nothing": (
                "result == again(X_train=X_train + 50, X_new=X_new + 50)"
            ),
            "each row's result comes from that row alone": "again(X_new=X_new[1:]) == result[1:]",
            "a predictor's units do not matter": (
                "result == again(X_train=X_train * np.arange(1, X_train.shape[1] + 1), "
                "X_new=X_new * np.arange(1, X_train.shape[1] + 1))"
            ),
            "near the midpoint of two means, the commoner class wins": (
                "again(X_train=np.c_[[-3.0, -1, 1, 3, 1, 3]], y_train=np.array([0, 0, 1, 1, 1, "
                "1]), X_new=np.c_[[-0.1]]) == 1"
            ),
        },
    },
    "fisher_direction": {
        "points": 3,
        "up_to": "scale",
        "ban": ["sklearn.LinearDiscriminantAnalysis", "course_utils.LDA"],
        "promises": {
            "moving every point by the same amount changes nothing": "result == again(X=X + 10)",
            "doubling a predictor halves its weight": (
                "again(X=X * np.arange(1, X.shape[1] + 1)) == result / np.arange(1, X.shape[1] + 1)"
            ),
            "it does not matter which class is called 0": "result == again(y=1 - y)",
            "the direction turns with the axes, however the predictors are mixed": (
                "again(X=X.cumsum(axis=1)) == result - np.r_[result[1:], 0]"
            ),
        },
    },
    "threshold_with_half_the_variance": {"choices": ["a", "b", "c", "d"]},
    "what_bends_the_boundary": {"choices": ["a", "b", "c", "d"]},
    "lda_after_changing_units": {"choices": ["a", "b", "c", "d"]},
    "hours": {"choice": True, "points": 0},
    "errors": {"points": 2},
    "combination": {"points": 2},
    "day_figure": {"points": 1},
}

X_TWO = np.array([[4.0, 1.0], [0.0, 0.0], [6.0, 5.0], [2.0, 2.0], [8.0, 3.0]])
Y_TWO = np.array([1, 0, 1, 0, 1])
X_THREE = np.array([[1.0, 6], [0, 0], [4, 1], [2, 2], [3, 8], [6, 5], [8, 3]])
Y_THREE = np.array([2, 0, 1, 0, 2, 1, 1])
PRIORS = np.array([0.5, 0.2, 0.3])
MEANS = np.array([[1.0, 0.0], [3.0, 1.0], [-1.0, 2.0]])
COV = np.array([[2.0, 1.0], [1.0, 3.0]])
# Four classes and three predictors.
X_WIDE = np.array(
    [
        [1.0, 6, 2],
        [0, 0, 1],
        [4, 1, 0],
        [2, 2, 5],
        [3, 8, 1],
        [6, 5, 4],
        [8, 3, 3],
        [1, 3, 8],
        [4, 4, 7],
    ]
)
Y_WIDE = np.array([2, 0, 1, 0, 2, 1, 1, 3, 3])
PRIORS_WIDE = np.array([0.1, 0.4, 0.2, 0.3])
MEANS_WIDE = np.array([[1.0, 0, 2], [3, 1, 0], [-1, 2, 1], [0, -2, 3]])
COV_WIDE = np.array([[2.0, 1, 0], [1, 3, -1], [0, -1, 2]])


def parameters(rng, K, p):
    """(priors, means, cov) of an LDA model."""
    return priors(rng, K), rng.normal(1, 1.5, (K, p)), covariance(rng, p)


def integer_parameters(rng, K, p):
    cov = np.diag(rng.integers(2, 6, p)) + 1
    return priors(rng, K), rng.integers(-4, 5, (K, p)), cov


def integer_classes(rng, sizes, p):
    X, y = gaussian_classes(rng, sizes, p)
    return np.rint(10 * X).astype(int), y


def spread_out(rng, X, y):
    """The same classes, moved further apart so that the rare ones win some ground."""
    return X + 4 * rng.permutation(y.max() + 1)[y, None]


@pytest.mark.public
def test_lda_threshold_with_a_rare_class_on_the_right(student, solution):
    given = np.array([0.8, 0.2]), np.array([1.0, 4.0]), 2.0
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.public
def test_lda_threshold_with_a_rare_class_on_the_left(student, solution):
    given = np.array([0.35, 0.65]), np.array([-1.5, 3.5]), 3.0
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_threshold_with_class_1_on_the_left(student, solution):
    given = np.array([0.3, 0.7]), np.array([3.0, -2.0]), 4.0
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_threshold_between_integer_means(student, solution):
    given = np.array([0.5, 0.5]), np.array([1, 4]), 2
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


def test_lda_threshold_works_for_unequal_priors(student, solution, rng):
    pi, variance = priors(rng, 2), rng.uniform(1.5, 4)
    means = np.array([rng.uniform(-2, -1), rng.uniform(3, 5)])
    given = pi, means, variance
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.minor
def test_lda_threshold_takes_the_means_in_either_order(student, solution, rng):
    given = priors(rng, 2), rng.uniform([3, -2], [5, -1]), rng.uniform(1.5, 4)
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.minor
def test_lda_threshold_works_for_equal_priors_and_integers(student, solution, rng):
    given = np.array([0.5, 0.5]), 2 * rng.integers(1, 50) + np.array([0, 7]), 3
    assert_same(student.lda_threshold(*given), solution.lda_threshold(*given))


@pytest.mark.public
def test_class_priors_of_two_classes(student, solution):
    assert_same(student.class_priors(Y_TWO), solution.class_priors(Y_TWO))


@pytest.mark.public
def test_class_priors_of_three_classes(student, solution):
    y = np.array([2, 0, 1, 1, 2, 1, 1, 2])
    assert_same(student.class_priors(y), solution.class_priors(y))


@pytest.mark.public
def test_class_priors_of_four_classes(student, solution):
    y = np.array([3, 1, 0, 3, 1, 2, 3, 3, 1, 2, 3])
    assert_same(student.class_priors(y), solution.class_priors(y))


def test_class_priors_works_for_any_number_of_classes(student, solution, rng):
    y = rng.permutation(np.repeat(np.arange(5), rng.permutation([1, 3, 4, 8, 13])))
    assert_same(student.class_priors(y), solution.class_priors(y))


def test_class_priors_works_for_hundreds_of_rows(student, solution, rng):
    y = rng.permutation(np.repeat([0, 1], [rng.integers(300, 400), 11]))
    assert_same(student.class_priors(y), solution.class_priors(y))


@pytest.mark.public
def test_class_means_of_two_classes(student, solution):
    assert_same(student.class_means(X_TWO, Y_TWO), solution.class_means(X_TWO, Y_TWO))


@pytest.mark.public
def test_class_means_of_three_classes(student, solution):
    assert_same(student.class_means(X_THREE, Y_THREE), solution.class_means(X_THREE, Y_THREE))


@pytest.mark.public
def test_class_means_of_four_classes_and_three_predictors(student, solution):
    given = X_WIDE, Y_WIDE
    assert_same(student.class_means(*given), solution.class_means(*given))


@pytest.mark.public
@pytest.mark.minor
def test_class_means_with_one_predictor(student, solution):
    given = X_TWO[:, :1], Y_TWO
    assert_same(student.class_means(*given), solution.class_means(*given))


@pytest.mark.public
@pytest.mark.minor
def test_class_means_of_an_array_of_integers(student, solution):
    given = np.array([[1, 4], [2, 0], [4, 3], [7, 5]]), np.array([0, 1, 0, 1])
    assert_same(student.class_means(*given), solution.class_means(*given))


def test_class_means_works_for_many_classes_predictors_and_rows(student, solution, rng):
    X, y = gaussian_classes(rng, (40, 5, 170, 90), p=3)
    assert_same(student.class_means(X, y), solution.class_means(X, y))


@pytest.mark.minor
def test_class_means_works_for_one_predictor(student, solution, rng):
    X, y = gaussian_classes(rng, (4, 9, 6), p=1)
    assert_same(student.class_means(X, y), solution.class_means(X, y))


@pytest.mark.minor
def test_class_means_works_for_integers(student, solution, rng):
    X, y = integer_classes(rng, (7, 13, 11), p=4)
    assert_same(student.class_means(X, y), solution.class_means(X, y))


@pytest.mark.public
def test_pooled_covariance_of_two_classes(student, solution):
    assert_same(student.pooled_covariance(X_TWO, Y_TWO), solution.pooled_covariance(X_TWO, Y_TWO))


@pytest.mark.public
def test_pooled_covariance_of_three_classes(student, solution):
    given = X_THREE, Y_THREE
    assert_same(student.pooled_covariance(*given), solution.pooled_covariance(*given))


@pytest.mark.public
def test_pooled_covariance_of_four_classes_and_three_predictors(student, solution):
    given = X_WIDE, Y_WIDE
    assert_same(student.pooled_covariance(*given), solution.pooled_covariance(*given))


@pytest.mark.public
@pytest.mark.minor
def test_pooled_covariance_with_one_predictor(student, solution):
    given = X_TWO[:, :1], Y_TWO
    assert_same(student.pooled_covariance(*given), solution.pooled_covariance(*given))


@pytest.mark.public
@pytest.mark.minor
def test_pooled_covariance_of_an_array_of_integers(student, solution):
    given = np.array([[4, 1], [0, 0], [6, 5], [3, 1], [9, 4]]), Y_TWO
    assert_same(student.pooled_covariance(*given), solution.pooled_covariance(*given))


def test_pooled_covariance_weights_many_classes_by_their_size(student, solution, rng):
    X, y = gaussian_classes(rng, (40, 5, 170, 90), p=3, shared=False)
    assert_same(student.pooled_covariance(X, y), solution.pooled_covariance(X, y))


@pytest.mark.minor
def test_pooled_covariance_is_a_matrix_for_one_predictor(student, solution, rng):
    X, y = gaussian_classes(rng, (4, 9, 6), p=1)
    assert_same(student.pooled_covariance(X, y), solution.pooled_covariance(X, y))


@pytest.mark.minor
def test_pooled_covariance_works_for_integers(student, solution, rng):
    X, y = integer_classes(rng, (7, 13), p=4)
    assert_same(student.pooled_covariance(X, y), solution.pooled_covariance(X, y))


@pytest.mark.public
@pytest.mark.minor
def test_mvn_log_density_with_one_predictor(student, solution):
    given = np.array([[1.0], [3.0]]), np.array([1.0]), np.array([[4.0]])
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
def test_mvn_log_density_with_two_correlated_predictors(student, solution):
    given = np.array([[1.0, 2.0], [2.0, 3.0], [3.0, 1.0]]), np.array([1.0, 2.0]), COV
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
def test_mvn_log_density_of_two_rows(student, solution):
    given = X_TWO[:2], MEANS[1], np.array([[3.0, -1.0], [-1.0, 1.5]])
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
def test_mvn_log_density_with_three_predictors(student, solution):
    given = X_WIDE[:2], MEANS_WIDE[0], COV_WIDE
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
@pytest.mark.minor
def test_mvn_log_density_of_arrays_of_integers(student, solution):
    given = np.array([[3, 1], [0, 5], [2, 2]]), np.array([1, 2]), COV.astype(int)
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))
    given = np.array([[3, 1], [0, 5]]), np.array([0.5, 2.25]), COV
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
@pytest.mark.minor
def test_mvn_log_density_far_from_the_mean(student, solution):
    given = np.array([[100.0, -100.0], [0.0, 0.0]]), np.array([1.0, 2.0]), COV
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.minor
def test_mvn_log_density_works_for_one_predictor(student, solution, rng):
    given = rng.normal(1, 2, (6, 1)), rng.normal(1, 1, 1), covariance(rng, 1)
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.minor
def test_mvn_log_density_stays_finite_where_the_density_rounds_to_zero(student, solution, rng):
    given = rng.uniform(200, 300, (4, 3)), rng.normal(1, 1, 3), covariance(rng, 3)
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


def test_mvn_log_density_works_for_many_predictors_and_rows(student, solution, rng):
    given = rng.normal(1, 2, (250, 5)), rng.normal(1, 1, 5), covariance(rng, 5)
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.minor
def test_mvn_log_density_works_for_integers(student, solution, rng):
    _, means, cov = integer_parameters(rng, K=2, p=3)
    given = rng.integers(-4, 5, (3, 3)), means[0], cov
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))
    given = given[0], means[1] + 0.4, cov  # whole rows seldom have a whole mean
    assert_same(student.mvn_log_density(*given), solution.mvn_log_density(*given))


@pytest.mark.public
def test_lda_discriminants_of_two_classes(student, solution):
    given = X_TWO[:3], np.array([0.8, 0.2]), MEANS[:2], COV
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.public
def test_lda_discriminants_of_three_classes(student, solution):
    given = X_TWO[:2], PRIORS, MEANS, COV
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.public
def test_lda_discriminants_of_four_classes_and_three_predictors(student, solution):
    given = X_WIDE[:2], PRIORS_WIDE, MEANS_WIDE, COV_WIDE
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_discriminants_with_one_predictor(student, solution):
    given = X_TWO[:2, :1], PRIORS, MEANS[:, :1], COV[:1, :1]
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_discriminants_of_arrays_of_integers(student, solution):
    given = X_TWO[2:4].astype(int), PRIORS, MEANS.astype(int), COV.astype(int)
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


def test_lda_discriminants_works_for_many_classes_predictors_and_rows(student, solution, rng):
    given = rng.normal(1, 2, (250, 3)), *parameters(rng, K=4, p=3)
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.minor
def test_lda_discriminants_works_for_one_predictor(student, solution, rng):
    given = rng.normal(1, 2, (6, 1)), *parameters(rng, K=3, p=1)
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.minor
def test_lda_discriminants_works_for_integers(student, solution, rng):
    given = rng.integers(-4, 5, (7, 4)), *integer_parameters(rng, K=3, p=4)
    assert_same(student.lda_discriminants(*given), solution.lda_discriminants(*given))


@pytest.mark.public
def test_discriminant_posteriors_of_two_classes(student, solution):
    delta = np.array([[1.0, 2.0], [3.0, 0.5]])
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.public
def test_discriminant_posteriors_of_four_classes(student, solution):
    delta = np.array([[0.5, 2.0, -1.0, 1.0], [-1.0, -3.0, 0.0, -0.5]])
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.public
@pytest.mark.minor
def test_discriminant_posteriors_of_integer_scores_for_three_classes(student, solution):
    delta = np.array([[1, 2, 4], [-1, -3, 0]])
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.public
@pytest.mark.minor
def test_discriminant_posteriors_of_scores_in_the_thousands(student, solution):
    delta = np.array([[1000.0, 1001.0], [-1000.0, -1002.0], [3000.0, 0.0]])
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


def test_discriminant_posteriors_works_for_many_classes_and_rows(student, solution, rng):
    delta = rng.normal(0, 3, (250, 5))
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.minor
def test_discriminant_posteriors_works_for_integers(student, solution, rng):
    delta = rng.permutation(12).reshape(4, 3) + 1
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.minor
def test_discriminant_posteriors_survives_extreme_scores(student, solution, rng):
    delta = rng.normal(0, 2, (3, 4)) + np.array([[5000], [-5000], [0]])
    delta[2, 0] -= 3000
    assert_same(student.discriminant_posteriors(delta), solution.discriminant_posteriors(delta))


@pytest.mark.public
def test_lda_boundary_of_class_1_against_class_0(student, solution):
    given = PRIORS, MEANS, COV, 1, 0
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.public
def test_lda_boundary_of_class_1_against_class_2(student, solution):
    given = PRIORS, MEANS, COV, 1, 2
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.public
def test_lda_boundary_with_four_classes_and_three_predictors(student, solution):
    given = PRIORS_WIDE, MEANS_WIDE, COV_WIDE, 3, 1
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_boundary_with_one_predictor(student, solution):
    given = PRIORS, MEANS[:, :1], COV[:1, :1], 0, 2
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_boundary_of_arrays_of_integers(student, solution):
    given = PRIORS, MEANS.astype(int), COV.astype(int), 2, 0
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


def test_lda_boundary_works_for_any_pair_of_classes(student, solution, rng):
    model = parameters(rng, K=4, p=3)
    for k, l in [(3, 1), (0, 2)]:
        assert_same(student.lda_boundary(*model, k, l), solution.lda_boundary(*model, k, l))


@pytest.mark.minor
def test_lda_boundary_works_for_one_predictor(student, solution, rng):
    given = *parameters(rng, K=2, p=1), 0, 1
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.minor
def test_lda_boundary_works_for_integers(student, solution, rng):
    given = *integer_parameters(rng, K=3, p=4), 2, 0
    assert_same(student.lda_boundary(*given), solution.lda_boundary(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_predict_near_the_threshold_of_one_predictor(student, solution):
    X, y = np.array([[4.0], [0], [2], [8], [1], [3], [-1]]), np.array([1, 0, 0, 1, 0, 0, 0])
    given = X, y, np.array([[-9.0], [3.0], [3.7], [4.14], [4.18], [9.0]])  # the tie is at 4.16
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.public
def test_lda_predict_with_three_classes(student, solution):
    given = X_THREE, Y_THREE, np.array([[0.0, 1], [7, 2], [2, 7], [5, 7], [2, -2]])
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.public
def test_lda_predict_with_four_classes_and_three_predictors(student, solution):
    given = X_WIDE, Y_WIDE, np.array([[2.0, 4, 9], [2, 4, 0], [1, 1, 2], [7, 3, 2], [3, 4, 4]])
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.public
@pytest.mark.minor
def test_lda_predict_of_arrays_of_integers(student, solution):
    given = X_THREE.astype(int), Y_THREE, np.array([[3, 2], [4, 2], [3, 5], [1, 3]])
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


def test_lda_predict_works_for_many_classes_predictors_and_rows(student, solution, rng):
    X, y = gaussian_classes(rng, (40, 15, 150, 70), p=3, shared=False)
    given = X, y, between(rng, X, 150)
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


def test_lda_predict_uses_the_stated_estimates_on_a_small_sample(student, solution, rng):
    X, y = gaussian_classes(rng, (3, 9, 4), p=2)
    X = spread_out(rng, X, y)
    given = X, y, beside_boundaries(rng, lambda points: solution.lda_predict(X, y, points), X, 40)
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.minor
def test_lda_predict_works_for_one_predictor(student, solution, rng):
    X, y = gaussian_classes(rng, (7, 12, 9), p=1)
    X = spread_out(rng, X, y)
    given = X, y, between(rng, X, 60)
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.minor
def test_lda_predict_works_for_integers(student, solution, rng):
    X, y = gaussian_classes(rng, (9, 20, 14), p=4)
    X = np.rint(2 * spread_out(rng, X, y)).astype(int)
    given = X, y, np.rint(between(rng, X, 80)).astype(int)
    assert_same(student.lda_predict(*given), solution.lda_predict(*given))


@pytest.mark.public
def test_fisher_direction_of_five_rows(student, solution):
    assert_same(student.fisher_direction(X_TWO, Y_TWO), solution.fisher_direction(X_TWO, Y_TWO))


@pytest.mark.public
def test_fisher_direction_of_seven_rows(student, solution):
    given = X_THREE, np.array([1, 1, 0, 1, 0, 0, 0])
    assert_same(student.fisher_direction(*given), solution.fisher_direction(*given))


@pytest.mark.public
def test_fisher_direction_of_three_predictors(student, solution):
    given = X_WIDE, np.array([1, 0, 0, 0, 1, 0, 0, 1, 0])
    assert_same(student.fisher_direction(*given), solution.fisher_direction(*given))


@pytest.mark.public
@pytest.mark.minor
def test_fisher_direction_of_an_array_of_integers(student, solution):
    given = X_THREE.astype(int), np.array([0, 1, 0, 1, 1, 0, 0])
    assert_same(student.fisher_direction(*given), solution.fisher_direction(*given))


@pytest.mark.public
@pytest.mark.minor
def test_fisher_direction_with_one_predictor(student, solution):
    given = X_TWO[:, :1], Y_TWO
    assert_same(student.fisher_direction(*given), solution.fisher_direction(*given))


def test_fisher_direction_works_for_many_predictors_and_rows(student, solution, rng):
    X, y = gaussian_classes(rng, (220, 40), p=4, shared=False)
    assert_same(student.fisher_direction(X, y), solution.fisher_direction(X, y))


@pytest.mark.minor
def test_fisher_direction_works_for_one_predictor(student, solution, rng):
    given = gaussian_classes(rng, (5, 8), p=1)
    assert_same(student.fisher_direction(*given), solution.fisher_direction(*given))


@pytest.mark.minor
def test_fisher_direction_works_for_integers(student, solution, rng):
    X, y = integer_classes(rng, (9, 17), p=3)
    assert_same(student.fisher_direction(X, y), solution.fisher_direction(X, y))


def test_threshold_with_half_the_variance(student, solution):
    assert_same(student.threshold_with_half_the_variance, solution.threshold_with_half_the_variance)


def test_what_bends_the_boundary(student, solution):
    assert_same(student.what_bends_the_boundary, solution.what_bends_the_boundary)


def test_lda_after_changing_units(student, solution):
    assert_same(student.lda_after_changing_units, solution.lda_after_changing_units)


# The investigation


@pytest.mark.public
def test_hours_are_a_rush_hour_and_a_midday_hour(student):
    hours = student.hours
    assert isinstance(hours, list) and len(hours) == 2, "Give a list of two integers."
    assert hours[0] in (8, 17, 18), "The first hour must be 8, 17 or 18."
    assert hours[1] in range(11, 16), "The second hour must be from 11 to 15."


@pytest.mark.public
def test_errors_of_each_hour_and_of_both(student, solution):
    assert_same(np.asarray(student.errors), solution.errors)


@pytest.mark.public
def test_combination_gives_the_correlation_and_the_weight(student, solution):
    assert_same(student.within_correlation, solution.within_correlation)
    assert_same(student.midday_weight, solution.midday_weight)


@pytest.mark.public
def test_day_figure_shows_every_training_day(student):
    figure, days, (rush, midday) = drawn(student), student.train, student.hours
    assert figure.has_points(days[rush], days[midday]), (
        "Plot every training day, with the rush hour across and the midday hour up."
    )
    assert figure.is_labelled, "Label both axes."
