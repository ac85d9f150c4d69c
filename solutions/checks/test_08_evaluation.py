import numpy as np
import pytest

from grader.checks import assert_same

EXERCISES = {
    "classify": {"points": 2, "ban": ["sklearn.binarize", "sklearn.Binarizer"]},
    "confusion_matrix": {
        "points": 3,
        "ban": ["sklearn.confusion_matrix", "sklearn.multilabel_confusion_matrix"],
    },
    "rates": {"points": 3},
    "accuracy_from_rates": {"choices": ["a", "b", "c", "d"]},
    "screening_a_rarer_class": {"choices": ["a", "b", "c", "d"]},
    "roc_curve": {
        "points": 4,
        "up_to": "curve",
        "ban": ["sklearn.roc_curve", "sklearn.det_curve"],
    },
    "auc": {
        "points": 2,
        "ban": [
            "sklearn.auc",
            "numpy.trapezoid",
            "numpy.trapz",
            "scipy.trapezoid",
            "scipy.cumulative_trapezoid",
        ],
    },
    "halving_the_scores": {"choices": ["a", "b", "c", "d"]},
    "cost_threshold": {"points": 2},
}


def labels(rng, negatives, positives):
    return rng.permutation(np.repeat([0, 1], [negatives, positives]))


def rising_curve(rng, m):
    """(fpr, tpr): m unevenly spaced points from (0, 0) to (1, 1)."""
    return np.sort(np.r_[0, rng.random(m - 2), 1]), np.sort(np.r_[0, rng.random(m - 2), 1])


@pytest.mark.public
def test_classify_with_five_customers(student, solution):
    proba = np.array([0.1, 0.9, 0.3, 0.05, 0.6])
    for threshold in (0.2, 0.7):
        assert_same(student.classify(proba, threshold), solution.classify(proba, threshold))


@pytest.mark.public
@pytest.mark.minor
def test_classify_with_a_probability_equal_to_the_threshold(student, solution):
    proba = np.array([0.25, 0.5, 0.75])
    assert_same(student.classify(proba, 0.5), solution.classify(proba, 0.5))


@pytest.mark.public
@pytest.mark.minor
def test_classify_with_thresholds_of_zero_and_one(student, solution):
    proba = np.array([0.4, 0.0, 1.0])
    for threshold in (0, 1):
        assert_same(student.classify(proba, threshold), solution.classify(proba, threshold))


def test_classify_works_for_low_and_high_thresholds(student, solution, rng):
    proba = rng.permutation(np.linspace(0.001, 0.999, 300))
    for threshold in rng.uniform([0.05, 0.6], [0.4, 0.95]):
        assert_same(student.classify(proba, threshold), solution.classify(proba, threshold))


@pytest.mark.minor
def test_classify_can_flag_everyone_or_no_one(student, solution, rng):
    proba = rng.permutation(np.r_[0, 1, rng.uniform(0.01, 0.49, 4), rng.uniform(0.51, 0.99, 3)])
    for threshold in (0, 1):
        assert_same(student.classify(proba, threshold), solution.classify(proba, threshold))


@pytest.mark.minor
def test_classify_flags_only_what_is_strictly_above_the_threshold(student, solution, rng):
    threshold = rng.uniform(0.1, 0.4)
    proba = threshold + rng.permutation([-0.05, -1e-7, 0, 0, 1e-7, 0.05])
    assert_same(student.classify(proba, threshold), solution.classify(proba, threshold))


@pytest.mark.public
def test_confusion_matrix_of_ten_customers(student, solution):
    y_true = np.array([1, 0, 0, 1, 0, 1, 0, 0, 1, 1])
    y_pred = np.array([1, 0, 0, 0, 1, 1, 0, 0, 1, 0])
    assert_same(student.confusion_matrix(y_true, y_pred), solution.confusion_matrix(y_true, y_pred))


@pytest.mark.public
@pytest.mark.minor
def test_confusion_matrix_when_no_one_is_flagged(student, solution):
    y_true, y_pred = np.array([0, 1, 0, 0]), np.array([0, 0, 0, 0])
    assert_same(student.confusion_matrix(y_true, y_pred), solution.confusion_matrix(y_true, y_pred))


@pytest.mark.public
@pytest.mark.minor
def test_confusion_matrix_when_everyone_is_flagged(student, solution):
    y_true, y_pred = np.array([1, 0, 1]), np.array([1, 1, 1])
    assert_same(student.confusion_matrix(y_true, y_pred), solution.confusion_matrix(y_true, y_pred))


def test_confusion_matrix_counts_hundreds_of_shuffled_rows(student, solution, rng):
    # Mostly right predictions, so that pairing up the wrong rows cannot give the same counts.
    y_true = labels(rng, 430, 70)
    y_pred = y_true ^ labels(rng, 420, 80)
    assert_same(student.confusion_matrix(y_true, y_pred), solution.confusion_matrix(y_true, y_pred))


@pytest.mark.minor
def test_confusion_matrix_keeps_its_shape_when_a_class_is_never_predicted(student, solution, rng):
    y_true = labels(rng, rng.integers(3, 9), rng.integers(10, 20))
    for y_pred in (np.zeros_like(y_true), np.ones_like(y_true)):
        expected = solution.confusion_matrix(y_true, y_pred)
        assert_same(student.confusion_matrix(y_true, y_pred), expected)


@pytest.mark.public
def test_rates_of_a_hundred_customers(student, solution):
    confusion = np.array([[60, 20], [2, 18]])
    assert_same(student.rates(confusion), solution.rates(confusion))


@pytest.mark.public
@pytest.mark.minor
def test_rates_with_empty_cells(student, solution):
    for confusion in np.array([[[6, 0], [3, 1]], [[0, 2], [4, 0]]]):
        assert_same(student.rates(confusion), solution.rates(confusion))


@pytest.mark.public
def test_rates_of_a_classifier_that_is_usually_wrong(student, solution):
    confusion = np.array([[2, 9], [5, 1]])
    assert_same(student.rates(confusion), solution.rates(confusion))


def test_rates_work_when_positives_are_rare(student, solution, rng):
    confusion = rng.integers([[5000, 200], [20, 70]], [[9000, 400], [60, 150]])
    assert_same(student.rates(confusion), solution.rates(confusion))


def test_rates_work_when_most_predictions_are_wrong(student, solution, rng):
    confusion = rng.integers([[1, 11], [31, 6]], [[5, 20], [50, 10]])
    assert_same(student.rates(confusion), solution.rates(confusion))


@pytest.mark.minor
def test_rates_work_when_a_cell_is_zero(student, solution, rng):
    for empty in ([[1, 0], [0, 1]], [[0, 1], [1, 0]]):
        confusion = rng.integers(2, 30, (2, 2)) * empty
        assert_same(student.rates(confusion), solution.rates(confusion))


def test_accuracy_from_rates(student, solution):
    assert_same(student.accuracy_from_rates, solution.accuracy_from_rates)


# Scores lie either far apart or very close, so that fixed grids of any fineness trace the same
# wrong curve and can all be recognised as one mistake.


@pytest.mark.public
def test_roc_curve_of_five_customers(student, solution):
    y_true, scores = np.array([0, 1, 0, 1, 0]), np.array([0.15, 0.85, 0.65, 0.45, 0.25])
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.public
@pytest.mark.minor
def test_roc_curve_with_a_tie(student, solution):
    y_true, scores = np.array([1, 1, 0, 0]), np.array([0.85, 0.45, 0.45, 0.15])
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.public
def test_roc_curve_with_close_scores(student, solution):
    y_true, scores = np.array([0, 0, 1, 1]), np.array([0.15, 0.41232, 0.41234, 0.85])
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.public
def test_roc_curve_with_negative_scores(student, solution):
    args = np.array([0, 1, 1, 0]), np.array([-4.0, 5.0, -1.0, 2.0])
    assert_same(student.roc_curve(*args), solution.roc_curve(*args))


@pytest.mark.public
@pytest.mark.minor
def test_roc_curve_with_integer_scores(student, solution):
    args = np.array([1, 0, 0, 1]), np.array([3, 1, 4, 9])
    assert_same(student.roc_curve(*args), solution.roc_curve(*args))


@pytest.mark.public
@pytest.mark.minor
def test_roc_curve_when_all_scores_tie(student, solution):
    args = np.array([1, 0, 0]), np.array([0.35, 0.35, 0.35])
    assert_same(student.roc_curve(*args), solution.roc_curve(*args))


def test_roc_curve_tells_hundreds_of_close_scores_apart(student, solution, rng):
    y_true = labels(rng, 150, 60)
    scores = rng.permutation(np.r_[0.15, 0.85, np.linspace(0.41231, 0.41239, 208)])
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


def test_roc_curve_takes_scores_that_are_not_probabilities(student, solution, rng):
    y_true, scores = labels(rng, 5, 9), rng.permutation(np.arange(-7, 7)) * 3.0 + 2
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.minor
def test_roc_curve_works_for_integer_scores(student, solution, rng):
    y_true, scores = labels(rng, 6, 5), rng.permutation(11) * 7 + 2
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.minor
def test_roc_curve_moves_tied_rows_together(student, solution, rng):
    # One pair first: there are only two ways to split it, however an answer sorts.
    y_true = np.r_[0, 1, labels(rng, 4, 2)]
    scores = rng.permutation(np.linspace(0.15, 0.75, 7))[[0, *range(7)]]
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))

    # Four scores, each shared by both classes.
    order = rng.permutation(40)
    y_true = np.concatenate([labels(rng, 10 - positives, positives) for positives in (1, 4, 3, 7)])
    y_true, scores = y_true[order], np.repeat([0.15, 0.35, 0.65, 0.85], 10)[order]
    assert_same(student.roc_curve(y_true, scores), solution.roc_curve(y_true, scores))


@pytest.mark.public
def test_auc_of_four_points(student, solution):
    fpr, tpr = np.array([0, 0, 0.2, 1]), np.array([0, 0.5, 0.9, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.public
def test_auc_below_the_diagonal(student, solution):
    fpr, tpr = np.array([0, 0.75, 1]), np.array([0, 0.25, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.public
def test_auc_with_a_step_and_a_repeated_point(student, solution):
    fpr, tpr = np.array([0, 0.4, 0.4, 0.4, 1]), np.array([0, 0.2, 0.2, 0.7, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.public
@pytest.mark.minor
def test_auc_of_the_diagonal_in_integers(student, solution):
    fpr = tpr = np.array([0, 1, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


def test_auc_works_for_hundreds_of_unevenly_spaced_points(student, solution, rng):
    fpr, tpr = rising_curve(rng, 300)
    for heights in (tpr**0.3, tpr**3):
        assert_same(student.auc(fpr, heights), solution.auc(fpr, heights))


def test_auc_works_for_vertical_steps_and_repeated_points(student, solution, rng):
    fpr, tpr = rising_curve(rng, 8)
    fpr, tpr = fpr[[0, 0, 1, 2, 2, 2, 4, 4, 7, 7]], tpr[[0, 1, 1, 2, 3, 4, 5, 5, 6, 7]]
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.minor
def test_auc_works_for_integer_arrays(student, solution):
    fpr = tpr = np.array([0, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


def test_halving_the_scores(student, solution):
    assert_same(student.halving_the_scores, solution.halving_the_scores)


@pytest.mark.public
def test_cost_threshold_when_a_miss_costs_more(student, solution):
    assert_same(student.cost_threshold(1, 4), solution.cost_threshold(1, 4))


@pytest.mark.public
def test_cost_threshold_when_the_costs_are_equal(student, solution):
    assert_same(student.cost_threshold(50, 50), solution.cost_threshold(50, 50))


@pytest.mark.public
def test_cost_threshold_when_a_false_alarm_costs_more(student, solution):
    assert_same(student.cost_threshold(2.5, 0.6), solution.cost_threshold(2.5, 0.6))


def test_cost_threshold_works_whichever_mistake_costs_more(student, solution, rng):
    small, large = rng.uniform([0.1, 2], [0.9, 9]).tolist()
    for costs in [(small, large), (large, small)]:
        assert_same(student.cost_threshold(*costs), solution.cost_threshold(*costs))


def test_cost_threshold_works_for_very_unequal_whole_numbers(student, solution, rng):
    costs = rng.integers([2, 5000], [9, 9000]).tolist()
    assert_same(student.cost_threshold(*costs), solution.cost_threshold(*costs))


def test_screening_a_rarer_class(student, solution):
    assert_same(student.screening_a_rarer_class, solution.screening_a_rarer_class)
