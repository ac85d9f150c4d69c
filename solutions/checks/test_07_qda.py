import numpy as np
import pytest
from inputs import beside_boundaries, between, covariance, gaussian_classes, priors

from grader.checks import assert_same, drawn

EXERCISES = {
    "class_covariances": {
        "points": 3,
        "ban": ["sklearn.QuadraticDiscriminantAnalysis", "course_utils.QDA"],
        "promises": {
            "each matrix is symmetric": "result == result.transpose(0, 2, 1)",
            "moving a class does not change its spread": (
                "result == again(X=X + np.outer(y + 1, np.arange(1, X.shape[1] + 1)))"
            ),
            "doubling the predictors multiplies it by 4": "again(X=2 * X) == 4 * result",
            "renumbering the classes only reorders the result": (
                "again(y=y.max() - y) == result[::-1]"
            ),
        },
    },
    "qda_discriminants": {
        "points": 4,
        "up_to": "row constant",
        "promises": {
            "moving the rows and the means together favours no class": (
                "result == again(X=X + 5, means=means + 5)"
            ),
            "the predictors' units do not matter": (
                "result == again(X=2 * X, means=2 * means, covs=4 * covs)"
            ),
            "reordering the classes only reorders the columns": (
                "again(priors=priors[::-1], means=means[::-1], covs=covs[::-1]) == result[:, ::-1]"
            ),
            "each row's result comes from that row alone": "again(X=X[1:]) == result[1:]",
        },
    },
    "qda_predict": {
        "points": 4,
        "ban": ["sklearn.QuadraticDiscriminantAnalysis", "course_utils.QDA"],
        "promises": {
            "each prediction is a class code": "np.isin(result, y_train)",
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
            "classes with the same mean are told apart by their spreads": (
                "again(X_train=np.c_[[-1.0, 1, -9, 9]], y_train=np.array([0, 0, 1, 1]), "
                "X_new=np.c_[[0.5, 8]]) == np.array([0, 1])"
            ),
        },
    },
    "covariance_parameters": {
        "points": 2,
        "promises": {
            "a count is a whole number": "result % 1 == 0",
            "K separate matrices have K times the parameters of a shared one": (
                "again(shared=False) == K * again(shared=True)"
            ),
            "a shared matrix for two predictors has two variances and one covariance": (
                "again(p=2, shared=True) == 3"
            ),
        },
    },
    "naive_bayes_covariances": {
        "points": 3,
        "ban": ["sklearn.GaussianNB", "course_utils.NaiveBayes"],
        "promises": {
            "entries off the diagonal are zero": "result * (1 - np.eye(X.shape[1])) == 0",
            "moving a class does not change its spread": (
                "result == again(X=X + np.outer(y + 1, np.arange(1, X.shape[1] + 1)))"
            ),
            "doubling the predictors multiplies it by 4": "again(X=2 * X) == 4 * result",
            "renumbering the classes only reorders the result": (
                "again(y=y.max() - y) == result[::-1]"
            ),
            "a variance comes from its own predictor alone": (
                "again(X=X * (np.arange(X.shape[1]) + 1))[:, 0, 0] == result[:, 0, 0]"
            ),
        },
    },
    "category_shares": {
        "points": 3,
        "ban": ["sklearn.CategoricalNB", "sklearn.MultinomialNB", "course_utils.NaiveBayes"],
        "promises": {
            "each row adds up to 1": "result.sum(axis=1) == 1",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "renumbering the classes only reorders the result": (
                "again(y=y.max() - y) == result[::-1]"
            ),
            "renumbering the levels only reorders the columns": (
                "again(x=levels - 1 - x) == result[:, ::-1]"
            ),
            "alpha is a count, so doubling it and every row changes nothing": (
                "result == again(x=np.r_[x, x], y=np.r_[y, y], alpha=2 * alpha)"
            ),
        },
    },
    "without_the_determinant": {"choices": ["a", "b", "c", "d"]},
    "qda_parameter_count": {"choices": ["a", "b", "c", "d"]},
    "when_lda_wins_on_new_rows": {"choices": ["a", "b", "c", "d"]},
    "evidence_counted_twice": {"choices": ["a", "b", "c", "d"]},
    "measurements": {"choice": True, "points": 0},
    "qda_curves": {"points": 2},
    "naive_test": {"points": 2},
    "learning_figure": {"points": 1},
}

X_TWO = np.array([[4.0, 1], [0, 0], [6, 5], [2, 1], [8, 3], [1, 2], [6, 3]])
Y_TWO = np.array([1, 0, 1, 0, 1, 0, 1])
X_THREE = np.array([[1.0, 6], [0, 0], [4, 1], [2, 4], [3, 9], [6, 5], [8, 3]])
Y_THREE = np.array([2, 0, 1, 0, 2, 1, 1])
# Three predictors, and enough rows for each class's covariance to have an inverse.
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
Y_WIDE = np.array([1, 0, 0, 0, 1, 1, 0, 1, 1])


def unlike_classes(rng, sizes, p):
    return gaussian_classes(rng, sizes, p, shared=False)


def integer_classes(rng, sizes, p):
    X, y = unlike_classes(rng, sizes, p)
    return np.rint(10 * X).astype(int), y


def categories(rng, sizes, levels):
    """(x, y), shuffled, in which every class shows every level, and level 0 the most often."""
    x = [
        np.r_[np.arange(levels), np.zeros(size, int), rng.integers(levels, size=size)]
        for size in sizes
    ]
    y = np.repeat(np.arange(len(sizes)), [len(codes) for codes in x])
    order = rng.permutation(len(y))
    return np.concatenate(x)[order], y[order]


def parameters(rng, K, p):
    """(priors, means, covs) of a QDA model whose classes clearly differ in spread."""
    covs = [scale * covariance(rng, p) for scale in rng.permutation(1.6 ** np.arange(K))]
    return priors(rng, K), rng.normal(1, 1.5, (K, p)), np.array(covs)


@pytest.mark.public
def test_class_covariances_of_two_classes(student, solution):
    assert_same(student.class_covariances(X_TWO, Y_TWO), solution.class_covariances(X_TWO, Y_TWO))


@pytest.mark.public
def test_class_covariances_of_three_classes(student, solution):
    given = X_THREE, Y_THREE
    assert_same(student.class_covariances(*given), solution.class_covariances(*given))


@pytest.mark.public
def test_class_covariances_of_four_classes_and_three_predictors(student, solution):
    given = X_WIDE, np.array([2, 0, 1, 0, 2, 1, 1, 3, 3])
    assert_same(student.class_covariances(*given), solution.class_covariances(*given))


@pytest.mark.public
@pytest.mark.minor
def test_class_covariances_with_one_predictor(student, solution):
    given = X_TWO[:, :1], Y_TWO
    assert_same(student.class_covariances(*given), solution.class_covariances(*given))


@pytest.mark.public
@pytest.mark.minor
def test_class_covariances_of_an_array_of_integers(student, solution):
    given = X_TWO.astype(int), np.array([0, 1, 1, 0, 0, 1, 1])
    assert_same(student.class_covariances(*given), solution.class_covariances(*given))


def test_class_covariances_works_for_many_classes_predictors_and_rows(student, solution, rng):
    X, y = unlike_classes(rng, (40, 2, 170, 90), p=3)
    assert_same(student.class_covariances(X, y), solution.class_covariances(X, y))


@pytest.mark.minor
def test_class_covariances_gives_matrices_for_one_predictor(student, solution, rng):
    X, y = unlike_classes(rng, (4, 9, 6), p=1)
    assert_same(student.class_covariances(X, y), solution.class_covariances(X, y))


@pytest.mark.minor
def test_class_covariances_works_for_integers(student, solution, rng):
    X, y = integer_classes(rng, (7, 13), p=4)
    assert_same(student.class_covariances(X, y), solution.class_covariances(X, y))


@pytest.mark.public
@pytest.mark.minor
def test_qda_discriminants_with_one_predictor(student, solution):
    model = np.array([0.75, 0.25]), np.array([[0.0], [1.0]]), np.array([[[9.0]], [[2.0]]])
    given = np.array([[-2.0], [1.0], [6.0]]), *model
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.public
def test_qda_discriminants_of_three_classes(student, solution):
    means = np.array([[1.0, 0.0], [3.0, 1.0], [-1.0, 2.0]])
    covs = np.array([[[2.0, 1], [1, 3]], [[1, -1], [-1, 4]], [[4, 2], [2, 3]]])
    given = X_TWO[:2], np.array([0.5, 0.2, 0.3]), means, covs
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.public
def test_qda_discriminants_of_three_predictors(student, solution):
    covs = np.array([[[2.0, 1, 0], [1, 3, -1], [0, -1, 2]], [[4, 0, 1], [0, 1, 0], [1, 0, 3]]])
    given = X_WIDE[:2], np.array([0.4, 0.6]), np.array([[1.0, 0, 2], [3, 1, 0]]), covs
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.public
@pytest.mark.minor
def test_qda_discriminants_of_arrays_of_integers(student, solution):
    covs = np.array([[[2, 1], [1, 3]], [[5, -2], [-2, 4]]])
    given = (
        np.array([[1, 2], [4, 0], [-1, 1]]),
        np.array([0.3, 0.7]),
        np.array([[0, 1], [2, 2]]),
        covs,
    )
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.minor
def test_qda_discriminants_works_for_one_predictor(student, solution, rng):
    given = rng.normal(1, 2, (6, 1)), *parameters(rng, K=3, p=1)
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


def test_qda_discriminants_works_for_many_classes_predictors_and_rows(student, solution, rng):
    given = rng.normal(1, 2, (250, 3)), *parameters(rng, K=4, p=3)
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.minor
def test_qda_discriminants_works_for_integers(student, solution, rng):
    covs = np.array([np.diag(rng.integers(2, 6, 4)) + k for k in (1, 2)])
    given = rng.integers(-4, 5, (7, 4)), priors(rng, 2), rng.integers(-4, 5, (2, 4)), covs
    assert_same(student.qda_discriminants(*given), solution.qda_discriminants(*given))


@pytest.mark.public
@pytest.mark.minor
def test_qda_predict_with_one_predictor(student, solution):
    X = np.array([[1.0], [-6], [2], [0], [6], [3], [-3], [3]])
    y = np.array([1, 0, 1, 0, 0, 1, 0, 0])
    given = X, y, np.array([[-5.0], [0.2], [0.6], [2.0], [3.8], [9.0]])
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.public
def test_qda_predict_with_three_classes(student, solution):
    X, y = np.vstack([X_TWO, [[0, 5], [1, 8], [3, 6]]]), np.append(Y_TWO, [2, 2, 2])
    given = X, y, np.array([[1.0, 1], [7, 2], [1, 6], [-3, 2], [5, 8]])
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.public
def test_qda_predict_with_three_predictors(student, solution):
    given = X_WIDE, Y_WIDE, np.array([[2.0, 3, 9], [2, 3, 4], [3, 4, 0], [5, 2, 2], [2, 2, 7]])
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.public
@pytest.mark.minor
def test_qda_predict_of_arrays_of_integers(student, solution):
    given = X_TWO.astype(int), Y_TWO, np.array([[2, 2], [3, 1], [3, 2], [5, 4]])
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


def test_qda_predict_works_for_many_classes_predictors_and_rows(student, solution, rng):
    X, y = unlike_classes(rng, (40, 25, 150, 70), p=3)
    given = X, y, between(rng, X, 150)
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


def test_qda_predict_uses_the_stated_estimates_on_a_small_sample(student, solution, rng):
    X, y = unlike_classes(rng, (6, 14, 8), p=2)
    X += 4 * y[:, None]  # so that more than one class wins some ground
    given = X, y, beside_boundaries(rng, lambda points: solution.qda_predict(X, y, points), X, 40)
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.minor
def test_qda_predict_works_for_one_predictor(student, solution, rng):
    X, y = unlike_classes(rng, (7, 12, 9), p=1)
    X += 4 * y[:, None]
    given = X, y, between(rng, X, 60)
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.minor
def test_qda_predict_works_for_integers(student, solution, rng):
    X, y = unlike_classes(rng, (20, 35, 26), p=4)
    X = np.rint(2 * X).astype(int)
    given = X, y, np.rint(between(rng, X, 80)).astype(int)
    assert_same(student.qda_predict(*given), solution.qda_predict(*given))


@pytest.mark.public
def test_covariance_parameters_of_lda(student, solution):
    given = 4, 3, True
    assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


@pytest.mark.public
def test_covariance_parameters_of_qda(student, solution):
    given = 5, 2, False
    assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


@pytest.mark.public
def test_covariance_parameters_of_qda_with_three_classes(student, solution):
    given = 6, 3, False
    assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


@pytest.mark.public
@pytest.mark.minor
def test_covariance_parameters_with_one_predictor(student, solution):
    given = 1, 2, False
    assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


def test_covariance_parameters_works_for_many_classes_and_predictors(student, solution, rng):
    p, K = rng.integers(6, 60).item(), rng.integers(4, 9).item()
    for given in [(p, K, True), (p, K, False), (p + 1, K, False)]:
        assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


@pytest.mark.minor
def test_covariance_parameters_works_for_one_predictor(student, solution, rng):
    given = 1, rng.integers(3, 9).item(), False
    assert_same(student.covariance_parameters(*given), solution.covariance_parameters(*given))


@pytest.mark.public
def test_naive_bayes_covariances_of_two_classes(student, solution):
    given = X_TWO, Y_TWO
    assert_same(student.naive_bayes_covariances(*given), solution.naive_bayes_covariances(*given))


@pytest.mark.public
def test_naive_bayes_covariances_of_three_classes(student, solution):
    given = X_THREE, Y_THREE
    assert_same(student.naive_bayes_covariances(*given), solution.naive_bayes_covariances(*given))


@pytest.mark.public
def test_naive_bayes_covariances_of_four_classes_and_three_predictors(student, solution):
    given = X_WIDE, np.array([2, 0, 1, 0, 2, 1, 1, 3, 3])
    assert_same(student.naive_bayes_covariances(*given), solution.naive_bayes_covariances(*given))


@pytest.mark.public
@pytest.mark.minor
def test_naive_bayes_covariances_with_one_predictor(student, solution):
    given = X_TWO[:, :1], Y_TWO
    assert_same(student.naive_bayes_covariances(*given), solution.naive_bayes_covariances(*given))


@pytest.mark.public
@pytest.mark.minor
def test_naive_bayes_covariances_of_an_array_of_integers(student, solution):
    given = X_TWO.astype(int), np.array([0, 1, 1, 0, 0, 1, 1])
    assert_same(student.naive_bayes_covariances(*given), solution.naive_bayes_covariances(*given))


def test_naive_bayes_covariances_works_for_many_classes_predictors_and_rows(student, solution, rng):
    X, y = unlike_classes(rng, (40, 2, 170, 90), p=3)
    assert_same(student.naive_bayes_covariances(X, y), solution.naive_bayes_covariances(X, y))


@pytest.mark.minor
def test_naive_bayes_covariances_gives_matrices_for_one_predictor(student, solution, rng):
    X, y = unlike_classes(rng, (4, 9, 6), p=1)
    assert_same(student.naive_bayes_covariances(X, y), solution.naive_bayes_covariances(X, y))


@pytest.mark.minor
def test_naive_bayes_covariances_works_for_integers(student, solution, rng):
    X, y = integer_classes(rng, (7, 13), p=4)
    assert_same(student.naive_bayes_covariances(X, y), solution.naive_bayes_covariances(X, y))


@pytest.mark.public
def test_category_shares_of_two_classes(student, solution):
    given = np.array([2, 0, 1, 0, 0, 2, 1, 2, 2]), np.array([1, 0, 1, 0, 1, 0, 0, 1, 1]), 3, 1
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.public
def test_category_shares_of_three_classes_with_half_a_count(student, solution):
    given = np.array([1, 0, 0, 1, 1, 0, 1, 0, 1]), np.array([2, 0, 1, 0, 1, 2, 2, 0, 2]), 2, 0.5
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.public
def test_category_shares_when_a_class_lacks_a_level(student, solution):
    given = np.array([0, 3, 1, 3, 2, 3]), np.array([0, 1, 0, 0, 1, 1]), 4, 2
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.public
@pytest.mark.minor
def test_category_shares_when_no_row_has_the_last_level(student, solution):
    given = np.array([0, 1, 1, 0, 1]), np.array([1, 0, 1, 0, 1]), 3, 1
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.public
@pytest.mark.minor
def test_category_shares_with_no_smoothing(student, solution):
    given = np.array([0, 1, 1, 0, 1, 1]), np.array([1, 0, 1, 0, 1, 1]), 2, 0
    assert_same(student.category_shares(*given), solution.category_shares(*given))


def test_category_shares_works_for_many_classes_levels_and_rows(student, solution, rng):
    given = *categories(rng, (20, 3, 90, 45), levels=6), 6, rng.uniform(0.2, 0.8)
    assert_same(student.category_shares(*given), solution.category_shares(*given))


def test_category_shares_smooths_a_level_that_one_class_lacks(student, solution, rng):
    x, y = categories(rng, (4, 9, 6), levels=5)
    given = np.where((y == 1) & (x == 2), 0, x), y, 5, 1
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.minor
def test_category_shares_keeps_columns_for_levels_that_never_occur(student, solution, rng):
    x, y = categories(rng, (5, 11), levels=3)
    given = 2 * x, y, 7, 1
    assert_same(student.category_shares(*given), solution.category_shares(*given))


@pytest.mark.minor
def test_category_shares_gives_zeros_when_alpha_is_zero(student, solution, rng):
    x, y = categories(rng, (5, 11), levels=4)
    given = np.where((y == 0) & (x == 2), 0, x), y, 4, 0
    assert_same(student.category_shares(*given), solution.category_shares(*given))


def test_without_the_determinant(student, solution):
    assert_same(student.without_the_determinant, solution.without_the_determinant)


def test_qda_parameter_count(student, solution):
    assert_same(student.qda_parameter_count, solution.qda_parameter_count)


def test_when_lda_wins_on_new_rows(student, solution):
    assert_same(student.when_lda_wins_on_new_rows, solution.when_lda_wins_on_new_rows)


def test_evidence_counted_twice(student, solution):
    assert_same(student.evidence_counted_twice, solution.evidence_counted_twice)


# The investigation


@pytest.mark.public
def test_measurements_are_eight_of_the_ten(student):
    chosen = student.measurements
    allowed = {
        "radius",
        "texture",
        "perimeter",
        "area",
        "smoothness",
        "compactness",
        "concavity",
        "concave_points",
        "symmetry",
        "fractal_dimension",
    }
    assert isinstance(chosen, list), "Give a list of names, in square brackets."
    assert set(chosen) <= allowed, f"Choose from {sorted(allowed)}."
    assert len(chosen) == len(set(chosen)) == 8, "Name eight different measurements."


@pytest.mark.public
def test_qda_curves_on_the_training_and_test_rows(student, solution):
    assert_same(np.asarray(student.qda_training), solution.qda_training)
    assert_same(np.asarray(student.qda_test), solution.qda_test)


@pytest.mark.public
def test_naive_test_at_each_size(student, solution):
    assert_same(np.asarray(student.naive_test), solution.naive_test)


@pytest.mark.public
def test_learning_figure_shows_three_curves(student):
    figure = drawn(student)
    curves = {
        "qda_training": student.qda_training,
        "qda_test": student.qda_test,
        "naive_test": student.naive_test,
    }
    for name, curve in curves.items():
        # As shares or as percentages.
        assert any(figure.has_line(student.sizes, unit * np.asarray(curve)) for unit in (1, 100)), (
            f"Draw `{name}` as a line against `sizes`."
        )
    assert figure.is_labelled, "Label both axes."


@pytest.mark.public
@pytest.mark.minor
def test_learning_figure_has_a_legend(student):
    assert drawn(student).has_key, "Add a legend that says which curve is which."
