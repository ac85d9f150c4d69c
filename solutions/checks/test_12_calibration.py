import numpy as np
import pytest

from grader.checks import assert_same, drawn

EXERCISES = {
    "precision_recall": {
        "points": 4,
        "ban": ["sklearn.precision_recall_curve"],
        "promises": {
            "recall never falls as the threshold does": "np.diff(result[1]) >= 0",
            "precision lies between 0 and 1": "0 <= np.array(result[0]) <= 1",
            "at the lowest threshold, every positive is found": "result[1][-1] == 1",
            "at the lowest threshold, precision is the share of ones": (
                "result[0][-1] == y_true.mean()"
            ),
            "the order of the rows does not matter": (
                "result == again(y_true=y_true[::-1], scores=scores[::-1])"
            ),
            "only the order of the scores matters": "result == again(scores=3 * scores + 7)",
        },
    },
    "average_precision": {
        "points": 2,
        "ban": ["sklearn.average_precision_score", "sklearn.precision_recall_curve"],
        "promises": {
            "a mean of precisions lies between 0 and 1": "0 <= result <= 1",
            "a perfect ranking scores 1": "again(scores=scores + 100 * y_true) == 1",
            "the order of the rows does not matter": (
                "result == again(y_true=y_true[::-1], scores=scores[::-1])"
            ),
            "only the order of the scores matters": "result == again(scores=3 * scores + 7)",
            "a single positive that ranks last scores 1/n": (
                "again(y_true=1 * (scores == scores.min())) == 1 / len(scores)"
            ),
        },
    },
    "adding_dormant_accounts": {"choices": ["a", "b", "c", "d"]},
    "forecast_scores": {
        "points": 3,
        "ban": ["sklearn.log_loss", "sklearn.brier_score_loss"],
        "promises": {
            "a Brier score lies between 0 and 1": "0 <= result['Brier'] <= 1",
            "it does not matter which class is called 1": (
                "result == again(y_true=1 - y_true, proba=1 - proba)"
            ),
            "entering every row twice changes nothing": (
                "result == again(y_true=np.r_[y_true, y_true], proba=np.r_[proba, proba])"
            ),
            "always forecasting the share of ones has no skill": (
                "again(proba=0 * proba + y_true.mean())['skill'] == 0"
            ),
        },
    },
    "two_flood_forecasters": {"choices": ["a", "b", "c", "d"]},
    "calibration_table": {
        "points": 3,
        "promises": {
            "every row is in one bin": "np.sum(result[0]) == len(proba)",
            "weighted by the counts, the shares add up to the number of ones": (
                "np.dot(result[0], result[2]) == y_true.sum()"
            ),
            "weighted by the counts, the mean forecasts add up to the sum of all forecasts": (
                "np.dot(result[0], result[1]) == proba.sum()"
            ),
        },
    },
    "shift_prevalence": {
        "points": 2,
        "promises": {
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "if the share does not change, nor do the forecasts": (
                "again(new_share=old_share) == proba"
            ),
            "a forecast equal to the old share becomes the new share": (
                "again(proba=np.array([old_share])) == new_share"
            ),
            "shifting there and back restores the forecasts": (
                "again(proba=result, old_share=new_share, new_share=old_share) == proba"
            ),
            "it does not matter which class is called 1": (
                "again(proba=1 - proba, old_share=1 - old_share, new_share=1 - new_share) == 1 - "
                "result"
            ),
            "a forecast of 1 stays as it is": "again(proba=np.ones(1)) == 1",
        },
    },
    "undoing_a_weight_of_nine": {"choices": ["a", "b", "c", "d"]},
    "recalibrate": {
        "points": 3,
        "floor": 1e-3,  # admits any unpenalised solver at its default settings
        "promises": {
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "on the held-out rows, the repaired forecasts average to the share of ones": (
                "again(proba_new=proba_held).mean() == y_held.mean()"
            ),
            "it does not matter which class is called 1": (
                "again(y_held=1 - y_held, proba_held=1 - proba_held, proba_new=1 - proba_new) == "
                "1 - result"
            ),
            "with no penalty, entering every row twice changes nothing": (
                "result == again(y_held=np.r_[y_held, y_held], proba_held=np.r_[proba_held, "
                "proba_held])"
            ),
        },
    },
    "ratio": {"choice": True, "points": 0},
    "three_forecasts": {"points": 2, "floor": 1e-3},
    # Rounding may part customers with the same predictors, which moves AP a little.
    "report_card": {"points": 2, "tolerance": 5e-3, "floor": 5e-3},
    "calibration_plot": {"points": 1},
}

FORECASTS = ("plain", "undersampled", "corrected")


def five_rows():
    return np.array([0, 1, 1, 0, 0]), np.array([0.9, 0.3, 0.7, 0.15, 0.55])


def seven_rows():
    return np.array([0, 0, 1, 0, 1, 1, 0]), np.array([0.35, 0.05, 0.95, 0.85, 0.15, 0.65, 0.45])


def any_reals():
    return np.array([1, 0, 0, 1, 0, 0]), np.array([-1.5, 2.0, -3.0, 4.5, 0.5, -0.25])


def tied_scores():
    return np.array([1, 0, 0, 1, 0, 1]), np.array([0.8, 0.8, 0.2, 0.5, 0.5, 0.1])


def integer_scores():
    return np.array([0, 1, 0, 1, 0]), np.array([3, 7, 1, 2, 5])


def forecasts(rng, n):
    """Outcomes, a third of them ones, with distinct forecasts. The classes always overlap."""
    proba = np.linspace(0.04, 0.96, n) + rng.uniform(-0.2, 0.2, n) / n
    y = np.zeros(n, dtype=int)
    y[[2, n - 2]] = 1
    between = np.arange(3, n - 2)
    y[rng.choice(between, n // 3 - 2, replace=False, p=proba[between] / proba[between].sum())] = 1
    order = rng.permutation(n)
    return y[order], proba[order]


def mixed_ties(rng):
    """Four scores, each shared by rows of both classes, in a different proportion."""
    y = np.array([1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0])
    scores = np.repeat(np.sort(rng.normal(size=4)), [4, 3, 3, 2])
    order = rng.permutation(12)
    return y[order], scores[order]


@pytest.mark.public
@pytest.mark.parametrize("rows", [five_rows, seven_rows, any_reals])
def test_precision_recall_of_distinct_scores(student, solution, rows):
    assert_same(student.precision_recall(*rows()), solution.precision_recall(*rows()))


@pytest.mark.public
@pytest.mark.minor
def test_precision_recall_with_tied_scores(student, solution):
    args = tied_scores()
    assert_same(student.precision_recall(*args), solution.precision_recall(*args))


@pytest.mark.public
@pytest.mark.minor
def test_precision_recall_with_integers(student, solution):
    args = integer_scores()
    assert_same(student.precision_recall(*args), solution.precision_recall(*args))


def test_precision_recall_works_for_many_scores_of_either_sign(student, solution, rng):
    y, proba = forecasts(rng, 60)
    args = y, 9 * proba - 4
    assert_same(student.precision_recall(*args), solution.precision_recall(*args))


@pytest.mark.minor
def test_precision_recall_keeps_tied_rows_together(student, solution, rng):
    args = mixed_ties(rng)
    assert_same(student.precision_recall(*args), solution.precision_recall(*args))


@pytest.mark.minor
def test_precision_recall_accepts_integers(student, solution, rng):
    args = forecasts(rng, 12)[0], rng.permutation(12) - 3
    assert_same(student.precision_recall(*args), solution.precision_recall(*args))


@pytest.mark.public
@pytest.mark.parametrize("rows", [five_rows, seven_rows, any_reals])
def test_average_precision_of_distinct_scores(student, solution, rows):
    assert_same(student.average_precision(*rows()), solution.average_precision(*rows()))


@pytest.mark.public
@pytest.mark.minor
def test_average_precision_with_tied_scores(student, solution):
    args = tied_scores()
    assert_same(student.average_precision(*args), solution.average_precision(*args))


@pytest.mark.public
@pytest.mark.minor
def test_average_precision_when_all_scores_are_the_same_integer(student, solution):
    args = np.array([1, 0, 0, 0]), np.array([2, 2, 2, 2])
    assert_same(student.average_precision(*args), solution.average_precision(*args))


def test_average_precision_works_for_many_scores_of_either_sign(student, solution, rng):
    y, proba = forecasts(rng, 30)
    args = np.append(y, 1), np.append(9 * proba - 4, 6)  # the first strip has a height of 1
    assert_same(student.average_precision(*args), solution.average_precision(*args))


@pytest.mark.minor
def test_average_precision_keeps_tied_rows_together(student, solution, rng):
    args = mixed_ties(rng)
    assert_same(student.average_precision(*args), solution.average_precision(*args))


@pytest.mark.minor
def test_average_precision_accepts_scores_that_are_all_equal(student, solution, rng):
    args = forecasts(rng, 13)[0], np.full(13, rng.integers(5))
    assert_same(student.average_precision(*args), solution.average_precision(*args))


@pytest.mark.public
@pytest.mark.parametrize("rows", [five_rows, seven_rows])
def test_forecast_scores_of_ordinary_forecasts(student, solution, rows):
    assert_same(student.forecast_scores(*rows()), solution.forecast_scores(*rows()))


@pytest.mark.public
@pytest.mark.minor
def test_forecast_scores_when_certain_and_right(student, solution):
    args = np.array([0, 1, 0]), np.array([0.0, 1.0, 0.4])
    assert_same(student.forecast_scores(*args), solution.forecast_scores(*args))


@pytest.mark.public
@pytest.mark.minor
def test_forecast_scores_when_certain_and_wrong(student, solution):
    args = np.array([1, 0, 0]), np.array([0.0, 0.2, 0.4])
    assert_same(student.forecast_scores(*args), solution.forecast_scores(*args))


def test_forecast_scores_works_for_many_rows(student, solution, rng):
    args = forecasts(rng, 60)
    assert_same(student.forecast_scores(*args), solution.forecast_scores(*args))


@pytest.mark.minor
def test_forecast_scores_charges_nothing_for_certainty_that_is_right(student, solution, rng):
    y, proba = forecasts(rng, 12)
    args = np.append(y, [0, 1]), np.append(proba, [0, 1])
    assert_same(student.forecast_scores(*args), solution.forecast_scores(*args))


@pytest.mark.minor
def test_forecast_scores_charges_infinity_for_certainty_that_is_wrong(student, solution, rng):
    y, proba = forecasts(rng, 12)
    args = np.append(y, 0), np.append(proba, 1)
    assert_same(student.forecast_scores(*args), solution.forecast_scores(*args))


@pytest.mark.public
def test_calibration_table_with_two_bins(student, solution):
    args = *five_rows(), np.array([0, 0.5, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.public
def test_calibration_table_with_four_bins(student, solution):
    args = *seven_rows(), np.linspace(0, 1, 5)
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.public
@pytest.mark.minor
def test_calibration_table_with_uneven_bins(student, solution):
    args = *seven_rows(), np.array([0, 0.1, 0.4, 0.8, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.public
@pytest.mark.minor
def test_calibration_table_with_an_empty_bin(student, solution):
    args = *five_rows(), np.array([0, 0.4, 0.5, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.public
@pytest.mark.minor
def test_calibration_table_with_forecasts_on_the_edges(student, solution):
    args = np.array([0, 1, 0, 1, 1]), np.array([0, 0.5, 0.2, 1, 0.8]), np.array([0, 0.5, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


def test_calibration_table_works_for_many_rows(student, solution, rng):
    args = *forecasts(rng, 90), np.linspace(0, 1, 9)
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.minor
def test_calibration_table_works_for_uneven_bins(student, solution, rng):
    args = *forecasts(rng, 40), np.array([0, 0.11, 0.2, 0.43, 0.6, 0.87, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.minor
def test_calibration_table_leaves_out_empty_bins(student, solution, rng):
    args = *forecasts(rng, 20), np.array([0, 0.01, 0.3, 0.7, 0.99, 1])
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.minor
def test_calibration_table_places_forecasts_that_lie_on_an_edge(student, solution, rng):
    (y, proba), edges = forecasts(rng, 20), np.array([0, 0.25, 0.75, 1])
    args = np.append(y, [0, 1, 0, 1]), np.append(proba, edges), edges
    assert_same(student.calibration_table(*args), solution.calibration_table(*args))


@pytest.mark.public
def test_shift_prevalence_from_equal_classes(student, solution):
    args = np.array([0.5, 0.9, 0.2]), 0.5, 0.1
    assert_same(student.shift_prevalence(*args), solution.shift_prevalence(*args))


@pytest.mark.public
def test_shift_prevalence_to_a_commoner_class(student, solution):
    args = np.array([0.05, 0.2, 0.6, 0.75]), 0.2, 0.4
    assert_same(student.shift_prevalence(*args), solution.shift_prevalence(*args))


@pytest.mark.public
@pytest.mark.minor
def test_shift_prevalence_of_certain_forecasts(student, solution):
    args = np.array([0.0, 0.4, 1.0]), 0.25, 0.05
    assert_same(student.shift_prevalence(*args), solution.shift_prevalence(*args))


def test_shift_prevalence_works_between_any_two_shares(student, solution, rng):
    args = forecasts(rng, 20)[1], rng.uniform(0.25, 0.4), rng.uniform(0.02, 0.1)
    assert_same(student.shift_prevalence(*args), solution.shift_prevalence(*args))


@pytest.mark.minor
def test_shift_prevalence_leaves_certain_forecasts_alone(student, solution, rng):
    args = rng.permutation([0, 1, *rng.uniform(0.1, 0.9, 3)]), 0.3, rng.uniform(0.6, 0.8)
    assert_same(student.shift_prevalence(*args), solution.shift_prevalence(*args))


@pytest.mark.public
def test_recalibrate_from_seven_rows(student, solution):
    args = *seven_rows(), np.array([0.99, 0.5, 0.02])
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


@pytest.mark.public
def test_recalibrate_a_timid_model(student, solution):
    y, proba = np.array([0, 1, 0, 1, 0, 1]), np.array([0.4, 0.6, 0.55, 0.5, 0.45, 0.65])
    args = y, proba, np.array([0.42, 0.7, 0.58, 0.3])
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


@pytest.mark.public
@pytest.mark.minor
def test_recalibrate_with_certain_forecasts(student, solution):
    args = np.array([0, 1, 0, 1, 0]), np.array([0, 1, 0.7, 0.4, 1]), np.array([1, 0.5, 0])
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


@pytest.mark.public
@pytest.mark.minor
def test_recalibrate_one_new_row(student, solution):
    args = *seven_rows(), np.array([0.8])
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


def test_recalibrate_works_for_many_rows(student, solution, rng):
    y, proba = forecasts(rng, 30)
    # Timid forecasts need a large slope, so a penalty on it shows whatever the seed.
    args = y, 0.4 + 0.3 * proba, np.linspace(0.2, 0.9, 8)
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


@pytest.mark.minor
def test_recalibrate_clips_certain_forecasts(student, solution, rng):
    y, proba = forecasts(rng, 15)
    args = np.append(y, [0, 0, 1, 1, 0]), np.append(proba, [0, 0, 1, 1, 1]), np.array([0, 0.3, 1])
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


@pytest.mark.minor
def test_recalibrate_accepts_one_new_row(student, solution, rng):
    args = *forecasts(rng, 15), rng.uniform(0.7, 0.9, 1)
    assert_same(student.recalibrate(*args), solution.recalibrate(*args))


def test_adding_dormant_accounts(student, solution):
    assert_same(student.adding_dormant_accounts, solution.adding_dormant_accounts)


def test_two_flood_forecasters(student, solution):
    assert_same(student.two_flood_forecasters, solution.two_flood_forecasters)


def test_undoing_a_weight_of_nine(student, solution):
    assert_same(student.undoing_a_weight_of_nine, solution.undoing_a_weight_of_nine)


@pytest.mark.public
def test_ratio_is_from_one_to_four(student):
    assert isinstance(student.ratio, int) and 1 <= student.ratio <= 4, "Choose 1, 2, 3 or 4."


@pytest.mark.public
def test_three_forecasts_are_for_the_future_customers(student, solution):
    for name in FORECASTS:
        assert_same(student.chances[name], solution.chances[name])


@pytest.mark.public
def test_report_card_scores_each_forecast(student, solution):
    for name in FORECASTS:
        assert_same(student.ap[name], solution.ap[name])
        assert_same(student.loss[name], solution.loss[name])
        assert_same(student.expected_buyers[name], solution.expected_buyers[name])


@pytest.mark.public
def test_calibration_plot_shows_each_forecasts_table(student):
    figure = drawn(student)
    for name in FORECASTS:
        counts, said, seen = student.tables[name]
        assert np.isclose(np.dot(counts, said), np.sum(student.chances[name])) and np.isclose(
            np.dot(counts, seen), student.future["bought"].sum()
        ), f'`tables["{name}"]` should be the table of that forecast, for the future customers.'
        in_bins, _ = np.histogram(student.chances[name], student.bin_edges)
        assert list(counts) == list(in_bins[in_bins > 0]), "Use the given `bin_edges`."
        assert figure.has_line(said, seen, label=name), (
            f"Draw the {name} curve as a line: mean forecasts across, and shares up."
        )
    assert figure.is_labelled, "Label both axes."


@pytest.mark.public
@pytest.mark.minor
def test_calibration_plot_can_be_read(student):
    figure = drawn(student)
    curves = [student.tables[name][1:] for name in FORECASTS]
    assert any(all(panel.has_line(*curve) for curve in curves) for panel in figure.panels), (
        "Draw the three curves in one panel."
    )
    assert any(np.allclose(*line.T) for line in figure.lines), "Add the diagonal."
    assert figure.has_key, "Add a legend that says which curve is which."
