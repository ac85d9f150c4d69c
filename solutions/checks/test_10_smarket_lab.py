"""On Smarket itself most mistakes change nothing, so these checks use made-up markets.

A call that fits a library's model takes milliseconds, so each such exercise gets three public
calls and three hidden ones: training days that begin with Up, training days that begin with Down
(an answer may code the classes in order of appearance), and one call that holds all the edges.
"""

import numpy as np
import pandas as pd
import pytest
from inputs import logistic_sample
from scipy import stats

from grader.checks import assert_same, drawn

EXERCISES = {
    "split_by_year": {
        "points": 2,
        "up_to": "row order",
        "promises": {
            "every day is in exactly one frame": "len(result[0]) + len(result[1]) == len(frame)"
        },
    },
    "baseline_accuracy": {
        "points": 2,
        "promises": {
            "a share of the days lies between 0 and 1": "0 <= result <= 1",
            "the training days alone choose the forecast": (
                "again(test=test.assign(Direction='Up')) + "
                "again(test=test.assign(Direction='Down')) == 1"
            ),
            "scored on the training days, it is the share of the commoner direction": (
                "again(test=train) == train.Direction.value_counts(normalize=True).max()"
            ),
        },
    },
    # The floors admit any unpenalised solver at its default settings, and either divisor.
    "logistic_forecast": {
        "points": 4,
        "floor": 0.005,
        "ban": ["course_utils.LogisticRegression"],
        "promises": {
            "there is one forecast for each test day": "len(result) == len(test)",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "adding a constant to a predictor changes nothing": (
                "result == again(train=train.assign(Lag1=train.Lag1 + 5), "
                "test=test.assign(Lag1=test.Lag1 + 5))"
            ),
            "a predictor's units do not matter": (
                "result == again(train=train.assign(Lag1=train.Lag1 / 9), "
                "test=test.assign(Lag1=test.Lag1 / 9))"
            ),
            "a day's forecast does not depend on the other test days": (
                "again(test=test[:2]) == result[:2]"
            ),
        },
    },
    "discriminant_forecast": {
        "points": 3,
        "floor": 0.01,
        "ban": ["course_utils.LDA", "course_utils.QDA"],
        "promises": {
            "there is one forecast for each test day": "len(result) == len(test)",
            "probabilities lie between 0 and 1": "0 <= result <= 1",
            "adding a constant to a predictor changes nothing": (
                "result == again(train=train.assign(Lag1=train.Lag1 + 5), "
                "test=test.assign(Lag1=test.Lag1 + 5))"
            ),
            "a predictor's units do not matter": (
                "result == again(train=train.assign(Lag1=train.Lag1 / 9), "
                "test=test.assign(Lag1=test.Lag1 / 9))"
            ),
            "a day's forecast does not depend on the other test days": (
                "again(test=test[:2]) == result[:2]"
            ),
        },
    },
    "knn_forecast": {
        "points": 4,
        "ban": ["course_utils.KNN"],
        "promises": {
            "there is one forecast for each test day": "len(result) == len(test)",
            "adding a constant to a predictor changes nothing": (
                "result == again(train=train.assign(Lag1=train.Lag1 + 5), "
                "test=test.assign(Lag1=test.Lag1 + 5))"
            ),
            "a predictor's units do not matter": (
                "result == again(train=train.assign(Lag1=train.Lag1 / 9), "
                "test=test.assign(Lag1=test.Lag1 / 9))"
            ),
            "a day's forecast does not depend on the other test days": (
                "again(test=test[:2]) == result[:2]"
            ),
        },
    },
    "splitting_a_hospitals_scans": {"choices": ["a", "b", "c", "d"]},
    "screening_before_the_split": {"choices": ["a", "b", "c", "d"]},
    "same_lead_in_two_studies": {"choices": ["a", "b", "c", "d"]},
    "weekly_split": {"points": 1},
    "plan": {"choice": True, "points": 0},
    # In the wild weeks of 2008, the two divisors move QDA's probabilities by up to 0.015.
    "weekly_forecast": {"points": 2, "floor": 0.02},
    "luck_test": {"points": 2},
    "lead_plot": {"points": 1},
}


def days(directions, **columns):
    """A frame of trading days; `directions` has a U or a D for each."""
    return pd.DataFrame(columns | {"Direction": ["Up" if d == "U" else "Down" for d in directions]})


def market(rng, X, y):
    """Rows of X as Lag1, Lag2 and Volume, beside columns to leave alone, with a repeating index."""
    columns = {"Year": rng.integers(2001, 2006, len(y)), "Lag1": X[:, 0], "Lag2": X[:, 1]}
    columns |= {"Volume": X[:, 2], "Today": (2 * y - 1) * rng.uniform(0.1, 2, len(y))}
    frame = days(np.where(y == 1, "U", "D"), **columns)
    return frame.set_axis(rng.permutation(len(y)) // 2 + 100)


def starting_with(direction, frame):
    """The same rows, rotated so that the first has this direction."""
    first = np.argmax(frame["Direction"] == direction)
    return frame.iloc[np.roll(np.arange(len(frame)), -first)]


def in_whole_numbers(frame, column):
    """The frame with one column in thousandths, as integers."""
    return frame.assign(**{column: (1000 * frame[column].to_numpy()).round().astype(int)})


def plain_market(rng, ups, downs):
    """A market with exactly these numbers of each direction, shuffled."""
    y = rng.permutation(np.repeat([1, 0], [ups, downs]))
    return market(rng, rng.normal(size=(len(y), 3)), y)


def logistic_market(rng, n):
    """A market that no predictor separates. Small spreads need large slopes, so a penalty shows."""
    _, X, y = logistic_sample(rng, n, p=3)
    return market(rng, 0.3 * X[:, 1:], y)


def normal_market(rng, ups, downs):
    """Classes of unequal size, with different means and opposite correlations."""
    y = rng.permutation(np.repeat([1, 0], [ups, downs]))
    X = rng.normal(size=(len(y), 3))
    X[:, 1] += np.where(y == 1, 0.7, -0.3) * X[:, 0]
    return market(rng, X + np.outer(y, [0.7, -0.4, 0.5]), y)


def drifting_markets(rng, n, m):
    """(train, test) with columns on very different scales, and a test period that has drifted."""
    X = rng.normal(size=(n + m, 3))
    X[n:] = X[n:] * [0.4, 1.8, 1] + [0.8, 0, -0.8]
    frame = market(rng, X * [1, 30, 0.05] + [0, 5, 1.5], rng.permutation(np.arange(n + m) % 2))
    return frame.iloc[:n], frame.iloc[n:]


def hundred_and_sixty_days():
    """The same frame every time: with fewer days, the libraries' divisors disagree too much."""
    up = np.arange(160) % 5 < 3
    first, second = np.sin(1.7 * np.arange(160)), np.cos(2.9 * np.arange(160))
    lag1, lag2 = first + 0.5 * up, second + np.where(up, 0.6, -0.3) * first
    volume = 14 + np.arange(160) % 7 + 2 * up
    directions = np.where(up, "U", "D")
    return days(directions, Lag1=lag1.round(1) + 0.0, Lag2=lag2.round(1) + 0.0, Volume=volume / 10)


@pytest.mark.public
def test_split_by_year_of_four_days(student, solution):
    frame = days("UDDU", Year=[2003, 2004, 2005, 2005], Lag1=[0.4, -1.2, 0.3, 0.9])
    assert_same(student.split_by_year(frame, 2005), solution.split_by_year(frame, 2005))


@pytest.mark.public
def test_split_by_year_with_several_years_on_each_side(student, solution):
    frame = days("DUUDU", Year=[2001, 2002, 2003, 2004, 2005], Lag1=[0.7, -0.3, 0.2, 1.1, -0.8])
    assert_same(student.split_by_year(frame, 2003), solution.split_by_year(frame, 2003))


@pytest.mark.public
@pytest.mark.minor
def test_split_by_year_of_days_out_of_order(student, solution):
    frame = days("UDUUD", Year=[2004, 2001, 2003, 2005, 2002], Lag1=[0.1, 0.2, 0.3, 0.4, 0.5])
    frame = frame.set_axis([0, 1, 2, 3, 0])  # labels may repeat
    assert_same(student.split_by_year(frame, 2003), solution.split_by_year(frame, 2003))


@pytest.mark.public
@pytest.mark.minor
def test_split_by_year_at_a_year_that_has_no_days(student, solution):
    frame = days("DUU", Year=[2001, 2004, 2002], Lag1=[0.6, -0.1, 0.2])
    for year in (2003, 2006):
        assert_same(student.split_by_year(frame, year), solution.split_by_year(frame, year))


def test_split_by_year_works_for_any_years(student, solution, rng):
    first = int(rng.integers(1980, 1995))
    frame = days("UDU" * 9, Year=first + np.arange(27) // 4, Lag1=rng.normal(size=27))
    assert_same(student.split_by_year(frame, first + 4), solution.split_by_year(frame, first + 4))


@pytest.mark.minor
def test_split_by_year_works_for_any_order_and_index(student, solution, rng):
    first = int(rng.integers(1980, 1995))
    frame = plain_market(rng, 70, 50).assign(Year=first + rng.permutation(np.arange(120) % 7))
    frame = frame.set_axis(rng.integers(40, size=120))  # repeats, as after pd.concat
    assert_same(student.split_by_year(frame, first + 4), solution.split_by_year(frame, first + 4))


@pytest.mark.minor
def test_split_by_year_works_when_no_row_has_the_first_test_year(student, solution, rng):
    frame = plain_market(rng, 5, 4).assign(Year=rng.permutation(np.resize([2008, 2011, 2013], 9)))
    for year in (2010, 2015):
        assert_same(student.split_by_year(frame, year), solution.split_by_year(frame, year))


@pytest.mark.public
def test_baseline_accuracy_when_the_majority_holds(student, solution):
    given = days("UDU").set_axis([7, 3, 3]), days("UUDU").set_axis([9, 8, 3, 5])
    assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


@pytest.mark.public
def test_baseline_accuracy_when_the_majority_changes(student, solution):
    for train, test in [("UDD", "UUDUU"), ("DDUDD", "UDU"), ("DUU", "DUD")]:
        given = days(train), days(test)
        assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


@pytest.mark.public
@pytest.mark.minor
def test_baseline_accuracy_when_the_forecast_is_never_right(student, solution):
    given = days("DUU"), days("DDD")
    assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


def test_baseline_accuracy_follows_a_narrow_majority_of_down_days(student, solution, rng):
    train = starting_with("Up", plain_market(rng, 100, 103))
    given = train, plain_market(rng, rng.integers(25, 40), 17)
    assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


def test_baseline_accuracy_follows_a_majority_of_up_days(student, solution, rng):
    train = starting_with("Down", plain_market(rng, 12, 7))
    given = train, plain_market(rng, 11, rng.integers(20, 30))
    assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


@pytest.mark.minor
def test_baseline_accuracy_works_when_the_test_days_all_go_one_way(student, solution, rng):
    for test in (plain_market(rng, 6, 0), plain_market(rng, 0, 4)):
        given = plain_market(rng, 5, 8), test
        assert_same(student.baseline_accuracy(*given), solution.baseline_accuracy(*given))


@pytest.mark.public
def test_logistic_forecast_from_eight_days(student, solution):
    train = days(
        "UDUUDUDU",
        Lag1=[-0.9, 0.8, -0.4, 0.5, -0.2, -0.6, 0.3, 0.1],
        Lag2=[0.3, -0.2, -0.5, 0.4, 0.6, 0.1, 0.2, -0.3],
    )
    test = days(
        "DUDUUD", Lag1=[-0.5, 0.0, 0.4, 1.0, -0.3, 0.2], Lag2=[0.1, -0.4, 0.5, 0.3, 0.6, -0.3]
    )
    given = train, test, ["Lag1", "Lag2"]
    assert_same(student.logistic_forecast(*given), solution.logistic_forecast(*given))


@pytest.mark.public
def test_logistic_forecast_with_three_predictors_when_down_comes_first(student, solution):
    frame = hundred_and_sixty_days().assign(Year=2004).set_axis(np.arange(160) % 30)
    given = frame.iloc[3:43], frame.iloc[100:130], ["Volume", "Lag1", "Lag2"]
    assert_same(student.logistic_forecast(*given), solution.logistic_forecast(*given))


@pytest.mark.public
@pytest.mark.minor
def test_logistic_forecast_of_one_day_from_one_integer_predictor(student, solution):
    given = days("UDUUDD", Lag1=[-2, 1, 0, 2, -1, 3]), days("D", Lag1=[1]), ["Lag1"]
    assert_same(student.logistic_forecast(*given), solution.logistic_forecast(*given))


def test_logistic_forecast_works_for_many_days_whichever_direction_is_first(student, solution, rng):
    for first, predictors in [("Up", ["Lag2", "Volume", "Lag1"]), ("Down", ["Volume", "Lag2"])]:
        train = starting_with(first, logistic_market(rng, 200))
        given = train, logistic_market(rng, 30), predictors
        assert_same(student.logistic_forecast(*given), solution.logistic_forecast(*given))


@pytest.mark.minor
def test_logistic_forecast_works_for_one_day_and_one_integer_predictor(student, solution, rng):
    frame = in_whole_numbers(normal_market(rng, 40, 60), "Lag1")
    given = frame, frame.iloc[:1].assign(Lag1=rng.integers(100, 900)), ["Lag1"]
    assert_same(student.logistic_forecast(*given), solution.logistic_forecast(*given))


def six_test_days():
    return days(
        "UDUDUD",
        Lag1=[0.8, -0.5, 0.3, 0.6, -0.2, 0.1],
        Lag2=[0.9, 0.4, -0.3, -0.6, -0.5, 0.7],
        Volume=[1.6, 1.9, 1.7, 2.0, 1.8, 1.5],
    )


@pytest.mark.public
def test_discriminant_forecast_by_lda(student, solution):
    given = hundred_and_sixty_days(), six_test_days(), ["Lag1", "Lag2"], "lda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


@pytest.mark.public
def test_discriminant_forecast_by_qda_with_three_predictors(student, solution):
    train = starting_with("Down", hundred_and_sixty_days())
    given = train, six_test_days(), ["Volume", "Lag1", "Lag2"], "qda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


@pytest.mark.public
@pytest.mark.minor
def test_discriminant_forecast_of_one_day_from_one_integer_predictor(student, solution):
    train = in_whole_numbers(hundred_and_sixty_days(), "Lag1")
    given = train, days("D", Lag1=[400]), ["Lag1"], "qda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


def test_discriminant_forecast_by_lda_uses_only_the_named_predictors(student, solution, rng):
    train = starting_with("Down", normal_market(rng, 70, 130))
    given = train, normal_market(rng, 8, 12), ["Volume", "Lag1"], "lda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


def test_discriminant_forecast_by_qda_works_for_three_predictors(student, solution, rng):
    train = starting_with("Up", normal_market(rng, 300, 400))
    given = train, normal_market(rng, 12, 8), ["Lag2", "Volume", "Lag1"], "qda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


@pytest.mark.minor
def test_discriminant_forecast_works_for_one_day_and_one_integer_predictor(student, solution, rng):
    frame = in_whole_numbers(normal_market(rng, 90, 110), "Volume")
    given = frame, frame.iloc[:1].assign(Volume=rng.integers(100, 900)), ["Volume"], "qda"
    assert_same(student.discriminant_forecast(*given), solution.discriminant_forecast(*given))


@pytest.mark.public
def test_knn_forecast_from_three_of_seven_days(student, solution):
    # Twelve forecasts, so that an unknown mistake seldom matches a known one by chance.
    train = days(
        "UDUDDUD",
        Lag1=[1.0, -0.7, -1.3, -1.7, -0.1, 2.0, -1.6],
        Volume=[1.5, 1.5, 1.2, 1.1, 1.1, 1.1, 1.1],
    )
    test = days(
        "UDUDUUDDUDUU",
        Lag1=[1.2, -1.6, -0.6, 0.9, 0.0, -1.6, -1.0, 0.7, 0.5, -0.4, -0.1, 0.5],
        Volume=[1.6, 1.4, 1.8, 1.2, 1.9, 1.1, 1.4, 1.9, 1.4, 1.9, 1.8, 1.2],
    )
    given = train, test, ["Lag1", "Volume"], 3
    assert_same(student.knn_forecast(*given), solution.knn_forecast(*given))


@pytest.mark.public
def test_knn_forecast_with_three_predictors_when_down_comes_first(student, solution):
    frame = hundred_and_sixty_days().assign(Year=2004).set_axis(np.arange(160) % 15)
    given = frame.iloc[3:23], frame.iloc[100:112], ["Volume", "Lag1", "Lag2"], 1
    assert_same(student.knn_forecast(*given), solution.knn_forecast(*given))


@pytest.mark.public
@pytest.mark.minor
def test_knn_forecast_of_one_day_from_one_integer_predictor(student, solution):
    given = days("UDDUU", Lag1=[0, 3, 7, 12, 20]), days("U", Lag1=[4]), ["Lag1"], 3
    assert_same(student.knn_forecast(*given), solution.knn_forecast(*given))


def test_knn_forecast_standardises_by_train_for_any_k_and_predictors(student, solution, rng):
    for first, predictors, k in [
        ("Up", ["Lag2", "Lag1", "Volume"], 9),
        ("Down", ["Volume", "Lag2"], 3),
    ]:
        train, test = drifting_markets(rng, 200, 100)
        given = starting_with(first, train), test, predictors, k
        assert_same(student.knn_forecast(*given), solution.knn_forecast(*given))


@pytest.mark.minor
def test_knn_forecast_works_for_one_day_and_one_integer_predictor(student, solution, rng):
    # The new day lies beyond all the others, so no two are equally far from it.
    train = plain_market(rng, 6, 5).assign(Lag2=rng.permutation(11))
    given = train, train.iloc[:1].assign(Lag2=14), ["Lag2"], 3
    assert_same(student.knn_forecast(*given), solution.knn_forecast(*given))


def test_splitting_a_hospitals_scans(student, solution):
    assert_same(student.splitting_a_hospitals_scans, solution.splitting_a_hospitals_scans)


def test_screening_before_the_split(student, solution):
    assert_same(student.screening_before_the_split, solution.screening_before_the_split)


def test_same_lead_in_two_studies(student, solution):
    assert_same(student.same_lead_in_two_studies, solution.same_lead_in_two_studies)


# The investigation. A solver or a divisor can tip a week across one half, so what follows from the
# forecast is judged by the student's own probabilities.


@pytest.mark.public
def test_weekly_split_comes_at_2005(student, solution):
    assert_same(np.sort(student.train_weeks["Today"]), np.sort(solution.train_weeks["Today"]))
    assert_same(np.sort(student.test_weeks["Today"]), np.sort(solution.test_weeks["Today"]))
    assert_same(student.baseline, solution.baseline)


@pytest.mark.public
@pytest.mark.minor
def test_weekly_split_keeps_the_test_weeks_in_order_of_date(student):
    returns = student.test_weeks["Today"].to_numpy()
    assert np.array_equal(returns, student.weekly["Today"].to_numpy()[-len(returns) :]), (
        "Keep the test weeks in the order that they have in `weekly`: you will plot them in time."
    )


@pytest.mark.public
def test_plan_names_a_method_and_some_lags(student):
    plan, lags = student.plan, {"Lag1", "Lag2", "Lag3", "Lag4", "Lag5"}
    assert isinstance(plan, dict) and set(plan) == {"method", "predictors"}, (
        'Use a dictionary with the keys "method" and "predictors".'
    )
    assert plan["method"] in ("logistic", "lda", "qda"), 'Choose "logistic", "lda" or "qda".'
    chosen = plan["predictors"]
    assert isinstance(chosen, list) and chosen and len(lags & set(chosen)) == len(chosen), (
        'The predictors are a list of one or more of "Lag1" to "Lag5", with no repeats.'
    )


def says_up(notebook):
    return np.asarray(notebook.p_up) > 0.5


def went_up(notebook):
    return np.asarray(notebook.test_weeks["Direction"] == "Up")


@pytest.mark.public
def test_weekly_forecast_follows_the_plan(student, solution):
    assert_same(np.asarray(student.p_up), solution.p_up)


# The master's plan is logistic, so `check` needs these two to see a slip in another branch.
@pytest.mark.public(plan={"method": "lda", "predictors": ["Lag5"]})
def test_weekly_forecast_follows_a_plan_that_may_be_lda(student, solution):
    assert_same(np.asarray(student.p_up), solution.p_up)


@pytest.mark.public(plan={"method": "qda", "predictors": ["Lag1", "Lag2", "Lag4"]})
def test_weekly_forecast_follows_a_plan_that_may_be_qda(student, solution):
    assert_same(np.asarray(student.p_up), solution.p_up)


@pytest.mark.public
@pytest.mark.minor
def test_weekly_forecast_is_scored_on_the_test_weeks(student):
    assert np.isclose(student.weekly_accuracy, np.mean(says_up(student) == went_up(student))), (
        "`weekly_accuracy` is the share of test weeks, from 0 to 1, that `p_up` gets right."
    )


@pytest.mark.public
def test_luck_test_agrees_with_the_solution_on_the_same_forecasts(student, solution):
    theirs = [student.disagreements, student.wins, student.p_value]
    right = [solution.disagreements, solution.wins, solution.p_value]
    if np.array_equal(says_up(student), says_up(solution)):
        assert_same(theirs, right)


def test_luck_test_counts_the_weeks_on_which_your_forecast_says_down(student):
    won = ~went_up(student)[~says_up(student)]
    right = [len(won), won.sum(), stats.binom.sf(won.sum() - 1, len(won), 0.5)]
    assert_same([student.disagreements, student.wins, student.p_value], right)


@pytest.mark.public
def test_lead_plot_shows_the_running_lead(student):
    lead, figure = np.asarray(student.running_lead), drawn(student)
    gains = np.where(says_up(student), 0, np.where(went_up(student), -1, 1))
    assert np.array_equal(np.diff(lead, prepend=0), gains), (
        "`running_lead` has one number for each test week. It rises by 1 when you rightly say "
        "Down, falls by 1 when you wrongly do, and otherwise stays as it is."
    )
    forms = lead, np.r_[0, lead]  # the race may be drawn from its start
    by_week = [line for line in figure.lines if (np.diff(line[:, 0]) > 0).all()]
    is_a_line = any(np.array_equal(line[:, 1], form) for line in by_week for form in forms)
    # A forecast that always says Up has a level line.
    assert is_a_line or (not lead.any() and 0 in figure.hlines), (
        "Draw `running_lead` as a line that moves one step across for each week."
    )


@pytest.mark.public
@pytest.mark.minor
def test_lead_plot_is_labelled(student):
    assert drawn(student).is_labelled, "Label both axes."
