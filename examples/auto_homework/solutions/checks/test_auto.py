"""The checks and known mistakes of the homework on the Auto data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from grader.checks import assert_same, drawn, mistake, score

EXERCISES = {
    "explore": {"points": 2},
    "predictors": {"choice": True},
    # Libraries divide the covariances by different numbers, and solvers stop at different places.
    "lda": {"points": 2, "floor": 0.02},
    "qda": {"points": 2, "floor": 0.03},
    "logistic": {"points": 2, "floor": 0.02},
    "tuning": {"points": 3},
    "errors": {"points": 2},
    "model": {"points": 2, "extra_credit": True},
}


@pytest.mark.public
def test_mpg01_marks_the_cars_above_the_median(student, solution):
    assert_same(student.auto["mpg01"], solution.auto["mpg01"])


@mistake("mean", "Too few cars are marked. Is the cut at the mean rather than the median?")
def mpg01(auto):
    auto["mpg01"] = (auto["mpg"] > auto["mpg"].mean()).astype(int)


@mistake("reversed", "The classes are the wrong way round: 1 is for high mileage.")
def mpg01(auto):
    auto["mpg01"] = (auto["mpg"] <= auto["mpg"].median()).astype(int)


@pytest.mark.public
@pytest.mark.points(1)
def test_explore_shows_every_car(student, solution):
    figure, auto = drawn(student), solution.auto
    assert figure.has_points(auto["weight"], auto["horsepower"]), (
        "Show every car, with its weight across and its horsepower up."
    )


@pytest.mark.public
@pytest.mark.points(1)
def test_explore_has_labelled_axes(student):
    assert drawn(student).is_labelled, "Label both axes."


@pytest.mark.public
def test_predictors_are_allowed(student):
    chosen = list(student.predictors)
    assert len(set(chosen)) == len(chosen), "Name each column once."
    assert "weight" in chosen and len(chosen) > 1, "Use weight, and at least one other column."
    assert set(chosen) <= {"weight", "horsepower", "displacement", "acceleration", "year"}, (
        "Use only the columns that are listed above."
    )


@pytest.mark.public
def test_split_is_by_even_and_odd_years(student, solution):
    assert_same(student.train["weight"], solution.train["weight"])
    assert_same(student.test["weight"], solution.test["weight"])


@mistake("swapped", "The two sets are swapped: the even years are for training.")
def split(auto):
    train, test = auto[auto["year"] % 2 == 1], auto[auto["year"] % 2 == 0]


@mistake("overlap", "Every test car is also a training car, so the test would flatter each method.")
def split(auto):
    train, test = auto, auto[auto["year"] % 2 == 1]


@pytest.mark.public
def test_lda_gives_the_probability_of_high_mileage(student, solution):
    assert_same(student.lda_proba, solution.lda_proba)


@mistake("other_class", "These are the probabilities of low mileage. Which column is class 1?")
def lda(train, test, predictors):
    model = LinearDiscriminantAnalysis().fit(train[predictors], train["mpg01"])
    lda_proba = model.predict_proba(test[predictors])[:, 0]


@mistake("fitted_on_test", "The model has seen the test cars. Fit it to `train` alone.")
def lda(test, predictors):
    model = LinearDiscriminantAnalysis().fit(test[predictors], test["mpg01"])
    lda_proba = model.predict_proba(test[predictors])[:, 1]


@pytest.mark.public
def test_qda_gives_the_probability_of_high_mileage(student, solution):
    assert_same(student.qda_proba, solution.qda_proba)


@mistake("is_lda", "These are LDA's probabilities. QDA gives each class its own covariance.")
def qda(train, test, predictors):
    model = LinearDiscriminantAnalysis().fit(train[predictors], train["mpg01"])
    qda_proba = model.predict_proba(test[predictors])[:, 1]


@mistake("classes", "These are predicted classes. Give their probabilities.")
def qda(train, test, predictors):
    model = QuadraticDiscriminantAnalysis().fit(train[predictors], train["mpg01"])
    qda_proba = model.predict(test[predictors])


@pytest.mark.public
def test_logistic_gives_the_probability_of_high_mileage(student, solution):
    assert_same(student.logistic_proba, solution.logistic_proba)


@mistake("penalised", "The probabilities are pulled towards 0.5, as by the default penalty.")
def logistic(train, test, predictors):
    scaler = StandardScaler().fit(train[predictors])
    model = LogisticRegression().fit(scaler.transform(train[predictors]), train["mpg01"])
    logistic_proba = model.predict_proba(scaler.transform(test[predictors]))[:, 1]


@pytest.mark.public
@pytest.mark.points(2)
def test_tuning_cross_validates_on_the_training_cars(student, solution):
    # Two cars may be equally near, so one vote may go either way.
    assert_same(student.cv_errors, solution.cv_errors, floor=0.01)


def test_tuning_picks_the_k_of_least_error(student, solution):
    assert_same(student.cv_errors, solution.cv_errors, floor=0.01)
    assert student.best_k == solution.ks[np.argmin(np.round(student.cv_errors, 9))]


@mistake(
    "tuned_on_test",
    "These are errors on the test cars. Once those have chosen K, they no longer give a fair "
    "test of it. Cross-validate within the training cars.",
)
def tuning(train, test, predictors, ks):
    scaler = StandardScaler().fit(train[predictors])
    X, X_test = scaler.transform(train[predictors]), scaler.transform(test[predictors])
    models = [KNeighborsClassifier(k).fit(X, train["mpg01"]) for k in ks]
    cv_errors = [1 - model.score(X_test, test["mpg01"]) for model in models]
    best_k = ks[np.argmin(cv_errors)]


@mistake("training_error", "These are training errors: each car is its own nearest neighbour.")
def tuning(train, predictors, ks):
    X, y = StandardScaler().fit_transform(train[predictors]), train["mpg01"]
    cv_errors = [1 - KNeighborsClassifier(k).fit(X, y).score(X, y) for k in ks]
    best_k = ks[np.argmin(cv_errors)]


@pytest.mark.public
def test_knn_predicts_the_test_cars(student, solution):
    assert_same(student.knn_predicted, solution.knn_predicted)


@mistake("unscaled", "Without standardising, weight alone decides which cars are near.")
def knn(train, test, predictors, best_k):
    model = KNeighborsClassifier(best_k).fit(train[predictors], train["mpg01"])
    knn_predicted = model.predict(test[predictors])


@pytest.mark.public
def test_errors_are_those_of_the_four_methods(student, solution):
    # A car on a boundary may fall either way.
    assert_same(student.errors, solution.errors, floor=0.02)


def test_errors_follow_from_your_own_predictions(student, solution):
    truth = np.asarray(solution.test["mpg01"])  # the student may have moved theirs out of `test`
    own = [student.lda_proba, student.qda_proba, student.logistic_proba, student.knn_predicted]
    for method, values in zip(["LDA", "QDA", "logistic", "KNN"], own):
        rate = np.mean((np.ravel(values) > 0.5) != truth)
        assert_same(student.errors[method], rate, floor=0.0051)  # it may be rounded to two places


@mistake("accuracy", "These are accuracies. The error rate is the share that is wrong.")
def errors(test, lda_proba, qda_proba, logistic_proba, knn_predicted):
    own = {"LDA": lda_proba, "QDA": qda_proba, "logistic": logistic_proba, "KNN": knn_predicted}
    errors = {method: np.mean((p > 0.5) == test["mpg01"]) for method, p in own.items()}


@pytest.mark.public
def test_best_method_is_one_of_the_four(student):
    assert student.best_method in ("LDA", "QDA", "logistic", "KNN"), "Give one of the four keys."


def test_best_method_has_the_least_test_error(student, solution):
    errors = dict(student.errors)
    assert_same(errors, solution.errors, floor=0.02)
    assert errors[student.best_method] < min(errors.values()) + 1e-9


def test_model_on_unseen_cars(student):
    cars = pd.read_csv(Path(__file__).with_name("unseen_cars.csv"))
    is_high = cars.pop("mpg") > 22.75  # which the student's list must not be able to ask for
    assert set(student.predictors) <= set(cars), "An unseen car's mileage is not known."
    probabilities = student.model.predict_proba(cars[list(student.predictors)])
    auc = roc_auc_score(is_high, np.asarray(probabilities)[:, 1])
    score((auc - 0.5) / (0.9 - 0.5), auc=auc)
