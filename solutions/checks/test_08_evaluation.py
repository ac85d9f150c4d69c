import numpy as np
import pytest

from grader.checks import assert_same, drawn

EXERCISES = {
    "classify": {
        "points": 2,
        "ban": ["sklearn.binarize", "sklearn.Binarizer"],
        "promises": {
            "there is one prediction for each row": "len(result) == len(proba)",
            "every prediction is 0 or 1": "np.isin(result, [0, 1])",
            "only the comparison with the threshold matters": (
                "result == again(proba=proba / 2, threshold=threshold / 2)"
            ),
            "each row's result comes from that row alone": "again(proba=proba[1:]) == result[1:]",
        },
    },
    "confusion_matrix": {
        "points": 3,
        "ban": ["sklearn.confusion_matrix", "sklearn.multilabel_confusion_matrix"],
        "promises": {
            "the four counts add up to n": "np.sum(result) == len(y_true)",
            "each row adds up to the size of its true class": (
                "np.sum(result, axis=1) == np.bincount(y_true)"
            ),
            "each column adds up to the number of such predictions": (
                "np.sum(result, axis=0) == np.bincount(y_pred, minlength=2)"
            ),
        },
    },
    "rates": {
        "points": 3,
        "promises": {
            "every rate lies between 0 and 1": "0 <= np.array(list(result.values())) <= 1",
            "ten times the counts give the same rates": "result == again(confusion=10 * confusion)",
            "exchanging the classes makes sensitivity into specificity": (
                "again(confusion=confusion[::-1, ::-1])['specificity'] == result['sensitivity']"
            ),
        },
    },
    "when_doing_nothing_is_more_accurate": {"choices": ["a", "b", "c", "d"]},
    "screening_a_rarer_class": {"choices": ["a", "b", "c", "d"]},
    "roc_curve": {
        "points": 4,
        "up_to": "curve",
        "ban": ["sklearn.roc_curve", "sklearn.det_curve"],
        "promises": {
            "the false positive rate never falls": "np.diff(result[0]) >= 0",
            "the true positive rate never falls": "np.diff(result[1]) >= 0",
            "the curve starts at (0, 0)": "np.array(result)[:, 0] == 0",
            "the curve ends at (1, 1)": "np.array(result)[:, -1] == 1",
            "the order of the rows does not matter": (
                "result == again(y_true=y_true[::-1], scores=scores[::-1])"
            ),
            "only the order of the scores matters": "result == again(scores=3 * scores + 7)",
            "a perfect ranking passes through (0, 1)": (
                "again(scores=y_true * 0.5 + 0.25) == (np.array([0.0, 0, 1]), np.array([0.0, 1, "
                "1]))"
            ),
        },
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
        "promises": {
            "an area inside the unit square lies between 0 and 1": "0 <= result <= 1",
            "the diagonal has an area of one half, however its points are spaced": (
                "again(tpr=fpr) == 0.5"
            ),
            "the areas on either side of the curve add up to 1": (
                "again(fpr=tpr, tpr=fpr) == 1 - result"
            ),
        },
    },
    "squaring_the_probabilities": {"choices": ["a", "b", "c", "d"]},
    "cost_threshold": {
        "points": 2,
        "promises": {
            "a threshold for a probability lies between 0 and 1": "0 <= result <= 1",
            "only the ratio of the costs matters": (
                "result == again(cost_fp=10 * cost_fp, cost_fn=10 * cost_fn)"
            ),
            "exchanging the costs gives 1 minus the threshold": (
                "again(cost_fp=cost_fn, cost_fn=cost_fp) == 1 - result"
            ),
        },
    },
    "costs": {"choice": True, "points": 0},
    "risks": {"points": 1, "floor": 1e-5},
    "loss_per_customer": {
        "points": 1,
        "promises": {
            "a loss is never negative": "result >= 0",
            "right decisions cost nothing": "again(proba=1.0 * y_true) == 0",
            "entering every row twice changes nothing": (
                "result == again(y_true=np.r_[y_true, y_true], proba=np.r_[proba, proba])"
            ),
            "if everyone is flagged, only false alarms cost anything": (
                "again(proba=np.ones(len(proba))) == costs['false alarm'] * np.mean(y_true == 0)"
            ),
            "if no one is flagged, only misses cost anything": (
                "again(proba=np.zeros(len(proba))) == costs['miss'] * np.mean(y_true)"
            ),
        },
    },
    "loss_curves": {"points": 1},
    "bills": {"points": 2},
    "loss_plot": {"points": 1},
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


@pytest.mark.public
@pytest.mark.minor
def test_classify_with_probabilities_close_to_the_threshold(student, solution):
    proba = np.array([0.3004, 0.2996, 0.8])
    assert_same(student.classify(proba, 0.3), solution.classify(proba, 0.3))


def test_classify_works_for_low_and_high_thresholds(student, solution, rng):
    proba = rng.permutation(np.arange(300) % 50 / 50 + 0.01)
    # Each threshold is halfway between two probabilities: to come closer is an edge.
    for threshold in rng.integers([3, 30], [20, 47]) / 50:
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
def test_confusion_matrix_when_positives_are_rare(student, solution):
    y_true = np.array([0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0])
    y_pred = np.array([0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0])
    assert_same(student.confusion_matrix(y_true, y_pred), solution.confusion_matrix(y_true, y_pred))


@pytest.mark.public
def test_confusion_matrix_when_most_predictions_are_wrong(student, solution):
    y_true = np.array([1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1])
    y_pred = np.array([0, 1, 1, 0, 0, 1, 0, 0, 1, 1, 0])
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


def test_when_doing_nothing_is_more_accurate(student, solution):
    assert_same(
        student.when_doing_nothing_is_more_accurate, solution.when_doing_nothing_is_more_accurate
    )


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
@pytest.mark.minor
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


@pytest.mark.minor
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
@pytest.mark.minor
def test_auc_for_a_curve_below_the_diagonal(student, solution):
    fpr, tpr = np.array([0, 0.75, 1]), np.array([0, 0.25, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.public
def test_auc_with_a_step_and_a_repeated_point(student, solution):
    fpr, tpr = np.array([0, 0.4, 0.4, 0.4, 1]), np.array([0, 0.3, 0.3, 0.85, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.public
@pytest.mark.minor
def test_auc_of_the_diagonal_in_integers(student, solution):
    fpr = tpr = np.array([0, 1, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


def test_auc_works_for_hundreds_of_unevenly_spaced_points(student, solution, rng):
    fpr, tpr = rising_curve(rng, 300)
    assert_same(student.auc(fpr, tpr**0.3), solution.auc(fpr, tpr**0.3))


@pytest.mark.minor
def test_auc_may_be_below_one_half(student, solution, rng):
    fpr, tpr = rising_curve(rng, 300)
    assert_same(student.auc(fpr, tpr**3), solution.auc(fpr, tpr**3))


def test_auc_works_for_vertical_steps_and_repeated_points(student, solution, rng):
    fpr, tpr = rising_curve(rng, 8)
    # Steep enough for an ordinary area, of over one half.
    fpr, tpr = np.r_[fpr[:-1] / 2, 1], np.r_[0, (3 + tpr[1:]) / 4]
    fpr, tpr = fpr[[0, 0, 1, 2, 2, 2, 4, 4, 7, 7]], tpr[[0, 1, 1, 2, 3, 4, 5, 5, 6, 7]]
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


@pytest.mark.minor
def test_auc_works_for_integer_arrays(student, solution):
    fpr = tpr = np.array([0, 1])
    assert_same(student.auc(fpr, tpr), solution.auc(fpr, tpr))


def test_squaring_the_probabilities(student, solution):
    assert_same(student.squaring_the_probabilities, solution.squaring_the_probabilities)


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


# The investigation.


@pytest.mark.public
def test_costs_make_a_miss_much_dearer_than_a_false_alarm(student):
    costs = student.costs
    assert isinstance(costs, dict) and set(costs) == {"false alarm", "miss"}, (
        'Use a dictionary with the keys "false alarm" and "miss".'
    )
    assert all(np.isreal(cost) and cost > 0 for cost in costs.values()), "Use positive numbers."
    assert 5 <= costs["miss"] / costs["false alarm"] <= 40, "Make a miss 5 to 40 times as dear."


@pytest.mark.public
def test_risks_come_from_a_fit_to_last_year(student, solution):
    assert_same(student.risk_last, solution.risk_last)
    assert_same(student.risk_next, solution.risk_next)


@pytest.mark.public
def test_loss_per_customer_of_seven_customers(student, solution):
    y_true, proba = np.array([0, 1, 0, 0, 1, 0, 1]), np.array([0.3, 0.1, 0.7, 0.05, 0.6, 0.4, 0.25])
    for threshold, false_alarm, miss in [(0.2, 10, 70), (0.45, 3, 20)]:
        given = y_true, proba, threshold, {"false alarm": false_alarm, "miss": miss}
        assert_same(student.loss_per_customer(*given), solution.loss_per_customer(*given))


@pytest.mark.public
@pytest.mark.minor
def test_loss_per_customer_when_no_one_is_above_the_threshold(student, solution):
    given = np.array([1, 0, 0]), np.array([0.5, 0.1, 0.2]), 0.5, {"false alarm": 2, "miss": 9}
    assert_same(student.loss_per_customer(*given), solution.loss_per_customer(*given))


def test_loss_per_customer_works_for_hundreds_of_customers(student, solution, rng):
    costs = {"miss": rng.uniform(500, 900), "false alarm": rng.uniform(20, 90)}
    given = labels(rng, 260, 40), rng.random(300), rng.uniform(0.1, 0.3), costs
    assert_same(student.loss_per_customer(*given), solution.loss_per_customer(*given))


@pytest.mark.minor
def test_loss_per_customer_works_when_no_one_is_flagged(student, solution, rng):
    proba = rng.random(12)
    given = labels(rng, 8, 4), proba, proba.max(), {"false alarm": 30, "miss": 400}
    assert_same(student.loss_per_customer(*given), solution.loss_per_customer(*given))


@pytest.mark.public
def test_loss_curves_are_in_dollars_per_customer(student, solution):
    assert_same(student.losses_last, solution.losses_last)
    assert_same(student.losses_next, solution.losses_next)


@pytest.mark.public
def test_bills_follow_the_three_pieces_of_advice(student, solution):
    advice, bills = dict(student.advice), dict(student.bills)
    assert set(advice) == set(bills) == {"usual", "derived", "tuned"}, (
        'Both dictionaries need the keys "usual", "derived" and "tuned".'
    )
    # Several thresholds may tie, so the tuned one is judged by its losses.
    tuned = np.isclose(solution.thresholds, advice["tuned"])
    assert tuned.any(), "The tuned threshold is one of the 50 `thresholds`, not its place or loss."
    assert_same(advice["usual"], solution.advice["usual"])
    assert_same(advice["derived"], solution.advice["derived"])
    assert_same(solution.losses_last[tuned][0], solution.losses_last.min())
    assert_same(bills["usual"], solution.bills["usual"])
    assert_same(bills["derived"], solution.bills["derived"])
    assert_same(bills["tuned"], solution.losses_next[tuned][0])


@pytest.mark.public
def test_loss_plot_shows_both_years(student):
    figure = drawn(student)
    assert figure.has_line(student.thresholds, student.losses_last), "Draw last year's losses."
    assert figure.has_line(student.thresholds, student.losses_next), "Draw next year's losses."


@pytest.mark.public
@pytest.mark.minor
def test_loss_plot_is_marked_and_labelled(student):
    figure = drawn(student)
    assert np.isclose(figure.vlines, student.advice["derived"], atol=0.001).any(), (
        "Mark the derived threshold with an upright line."
    )
    assert figure.is_labelled, "Label both axes."
    assert figure.has_key, "Add a legend that says which year is which."
    years = student.losses_last, student.losses_next
    assert any(
        all(panel.has_line(student.thresholds, losses) for losses in years)
        for panel in figure.panels
    ), "Draw both years in one panel."
