from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    RandomizedSearchCV,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    validation_curve,
)
from sklearn.neighbors import KNeighborsClassifier

import course_utils
from grader.checks import mistake, right, wrong


def _means(X, y):
    return np.array([X[y == k].mean(axis=0) for k in (0, 1)])


def _pooled(X, y):
    residuals = X - _means(X, y)[y]
    return residuals.T @ residuals / (len(y) - 2)


def _prior_log_odds(y):
    return np.log(y.mean() / (1 - y.mean()))


def _line(X, y, cov=None, means=None):
    cov = _pooled(X, y) if cov is None else cov
    means = _means(X, y) if means is None else means
    slopes = np.linalg.inv(cov) @ (means[1] - means[0])
    return np.r_[_prior_log_odds(y) - means.mean(axis=0) @ slopes, slopes]


def _shifted(beta, amount):
    return np.r_[beta[0] + amount, beta[1:]]


@mistake(
    "negated",
    "Every coefficient has the wrong sign, so these are the log odds of class 0. Which class goes "
    "above the line? Revisit step 1.1.",
)
def lda_log_odds(X, y):
    return -_line(X, y)


@mistake(
    "priors_missing",
    "The slopes are right, but the intercept is that for classes of equal size. Where do the "
    "priors come in? Revisit step 1.3.",
)
def lda_log_odds(X, y):
    return _shifted(_line(X, y), -_prior_log_odds(y))


@mistake(
    "priors_inverted",
    "The slopes are right, but the intercept favours the rarer class, which suggests that the "
    "ratio of priors is upside down. Revisit step 1.1.",
)
def lda_log_odds(X, y):
    return _shifted(_line(X, y), -2 * _prior_log_odds(y))


@mistake(
    "half_missing",
    "The slopes are right, but the part of the intercept that comes from the means is doubled. "
    "It should use the point halfway between them. Revisit step 1.3.",
)
def lda_log_odds(X, y):
    beta = _line(X, y)
    return _shifted(beta, beta[0] - _prior_log_odds(y))


@mistake(
    "wrong_divisor",
    "The slopes are a little too large, all by one factor, which suggests dividing the pooled "
    "scatter by n or n - 1. How many means were estimated? Revisit step 1.4.",
)
def lda_log_odds(X, y):
    return _line(X, y, _pooled(X, y) * (len(y) - 2) / len(y))


@mistake("wrong_divisor")
def lda_log_odds(X, y):
    return _line(X, y, _pooled(X, y) * (len(y) - 2) / (len(y) - 1))


@mistake(
    "overall_covariance",
    "The slopes are too small, as with the covariance of all rows about their common mean. "
    "Measure each row from the mean of its own class. Revisit step 1.4.",
)
def lda_log_odds(X, y):
    return _line(X, y, np.atleast_2d(np.cov(X.T)))


@mistake(
    "classes_unweighted",
    "The result is that of a plain average of the two classes' covariances. The larger class "
    "should count for more. Revisit step 1.4.",
)
def lda_log_odds(X, y):
    return _line(X, y, np.atleast_2d(np.cov(X[y == 0].T) + np.cov(X[y == 1].T)) / 2)


@mistake(
    "not_inverted",
    "The difference of the means has been multiplied by the covariance. More spread should "
    "flatten the slopes, not steepen them. Revisit step 1.3.",
)
def lda_log_odds(X, y):
    return _line(X, y, np.linalg.inv(_pooled(X, y)))


@mistake("intercept_last", "The values are right, but the intercept of step 1.3 should come first.")
def lda_log_odds(X, y):
    return np.roll(_line(X, y), -1)


@mistake("library", "This hands the fit to a library. Build the line from steps 1.3 and 1.4.")
def lda_log_odds(X, y):
    model = LinearDiscriminantAnalysis().fit(X, y)
    return np.r_[model.intercept_, model.coef_[0]]


@mistake("library")
def lda_log_odds(X, y):
    points = np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])])
    log_odds = np.log(course_utils.LDA().fit(X, y).predict_proba(points)) @ [-1, 1]
    return np.r_[log_odds[0], log_odds[1:] - log_odds[0]]


@mistake(
    "not_divided",
    "The slopes are n - 2 times too small, as if the sum of the outer products were never "
    "divided. A covariance is an average. Revisit step 1.4.",
)
def lda_log_odds(X, y):
    return _line(X, y, _pooled(X, y) * (len(y) - 2))


@mistake(
    "means_subtracted",
    "The slopes are right, but the intercept uses the difference of the means. It needs the point "
    "halfway between them. Revisit step 1.3.",
)
def lda_log_odds(X, y):
    beta = _line(X, y)
    return _shifted(beta, _means(X, y)[0] @ beta[1:])


@mistake(
    "scalar_covariance",
    "Right for several predictors, but one raises an error. If you use `np.cov`, it then returns "
    "a number and not a 1 by 1 matrix, which `np.atleast_2d` would mend. Revisit step 1.4.",
)
def lda_log_odds(X, y):
    return _line(X, y, _pooled(X, y).squeeze())


@mistake(
    "truncated",
    "Right for floats, but with integers the fractions are cut off. An array made by `zeros_like` "
    "or `copy` has the type of `X`, so it may hold only whole numbers. Make it an array of "
    "floats.",
)
def lda_log_odds(X, y):
    residuals = X.copy()
    residuals[:] = X - _means(X, y)[y]
    return _line(X, y, residuals.T @ residuals / (len(y) - 2))


@wrong("right only for diagonal covariances")
def lda_log_odds(X, y):
    return _line(X, y, np.diag(np.diag(_pooled(X, y))))


@wrong("right only for sorted labels")
def lda_log_odds(X, y):
    return _line(X, np.sort(y))


@wrong("right only for up to two predictors")
def lda_log_odds(X, y):
    return _line(X[:, :2], y)


@wrong("right only for float predictors")
def lda_log_odds(X, y):
    return _line(X, y, means=_means(X, y).astype(X.dtype))


@wrong("right only when class 1 is the rarer")
def lda_log_odds(X, y):
    return _shifted(_line(X, y), -abs(_prior_log_odds(y)) - _prior_log_odds(y))


@wrong("centres the caller's rows in place")
def lda_log_odds(X, y):
    beta = _line(X, y)
    X[:] = X - _means(X, y)[y]
    return beta


@right("pandas, and the difference of two discriminants")
def lda_log_odds(X, y):
    classes = [group for _, group in pd.DataFrame(X).groupby(y)]
    precision = np.linalg.inv(sum((len(c) - 1) * c.cov() for c in classes) / (len(y) - 2))
    lines = []
    for group in classes:
        mean = group.mean().to_numpy()
        lines.append([np.log(len(group)) - mean @ precision @ mean / 2, *(precision @ mean)])
    return [one - zero for zero, one in zip(*lines)]


@right("read off the log ratio of two normal densities")
def lda_log_odds(X, y):
    points = np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])])
    f_0, f_1 = (stats.multivariate_normal(mean, _pooled(X, y)) for mean in _means(X, y))
    log_odds = _prior_log_odds(y) + f_1.logpdf(points) - f_0.logpdf(points)
    return np.r_[log_odds[0], log_odds[1:] - log_odds[0]]


def _ranked(X_train, X_new, metric="euclidean"):
    return cdist(X_new, X_train, metric).argsort(axis=1, kind="stable")


def _vote(neighbours):
    return np.array([np.bincount(row).argmax() for row in neighbours])


def _knn(X_train, y_train, X_new, k):
    return _vote(y_train[_ranked(X_train, X_new)[:, :k]])


@mistake(
    "farthest",
    "The vote is taken among the k farthest training rows. Which end of the sorted distances "
    "holds the neighbours? Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _vote(y_train[_ranked(X_train, X_new)[:, -k:]])


@mistake(
    "k_ignored",
    "Each prediction is the class of the single nearest row, whatever k is. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _knn(X_train, y_train, X_new, 1)


@mistake(
    "manhattan",
    "The neighbours are those by the sum of absolute differences, the Manhattan distance. We use "
    "the straight-line distance. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _vote(y_train[_ranked(X_train, X_new, "cityblock")[:, :k]])


@mistake(
    "mean_of_codes",
    "The predictions come from the mean of the neighbours' codes. Codes are only names: a 0 and "
    "a 2 do not make a 1. Count the votes for each class. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return y_train[_ranked(X_train, X_new)[:, :k]].mean(axis=1).round().astype(int)


@mistake("mean_of_codes")
def knn_predict(X_train, y_train, X_new, k):
    return y_train[_ranked(X_train, X_new)[:, :k]].mean(axis=1)


@mistake("mean_of_codes")
def knn_predict(X_train, y_train, X_new, k):
    return (y_train[_ranked(X_train, X_new)[:, :k]].mean(axis=1) > 0.5).astype(int)


@mistake(
    "nearest_skipped",
    "The nearest training row has been left out of the vote. It is a neighbour like the others, "
    "even at distance zero. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _vote(y_train[_ranked(X_train, X_new)[:, 1 : k + 1]])


@mistake(
    "standardised",
    "The neighbours are those after standardising the columns. That is often wise, but it is the "
    "caller's choice: use the predictors as they come. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    spread = X_train.std(axis=0)
    return _knn(X_train / spread, y_train, X_new / spread, k)


@mistake("library", "This hands the work to a library. Follow section 2 yourself.")
def knn_predict(X_train, y_train, X_new, k):
    return KNeighborsClassifier(k).fit(X_train, y_train).predict(X_new)


@mistake("library")
def knn_predict(X_train, y_train, X_new, k):
    return course_utils.KNN(k).fit(X_train, y_train).predict(X_new)


@mistake(
    "votes_returned",
    "You return how many votes the winner got. Return the class that got them. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return np.array([np.bincount(row).max() for row in y_train[_ranked(X_train, X_new)[:, :k]]])


@mistake(
    "positions_vote",
    "These are row numbers. The sort tells you where the neighbours are; it is their classes that "
    "vote. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _vote(_ranked(X_train, X_new)[:, :k])


@mistake(
    "summed_before_squaring",
    "Right for one predictor, but with more, differences of opposite sign cancel. Square each one "
    "before adding. Revisit section 2.",
)
def knn_predict(X_train, y_train, X_new, k):
    distances = (X_new[:, None] - X_train).sum(axis=2) ** 2
    return _vote(y_train[distances.argsort(axis=1, kind="stable")[:, :k]])


@mistake(
    "fails_when_all_vote",
    "Right until k equals n, which raises an error. Positions count from 0, so the k-th nearest "
    "row is at position k - 1. If you use `np.argpartition`, mind its argument. Revisit section "
    "2.",
)
def knn_predict(X_train, y_train, X_new, k):
    return _vote(y_train[np.argpartition(cdist(X_new, X_train), k, axis=1)[:, :k]])


@wrong("right only for up to three classes")
def knn_predict(X_train, y_train, X_new, k):
    neighbours = y_train[_ranked(X_train, X_new)[:, :k]]
    return np.argmax([(neighbours == code).sum(axis=1) for code in range(3)], axis=0)


@wrong("right only for up to two predictors")
def knn_predict(X_train, y_train, X_new, k):
    return _knn(X_train[:, :2], y_train, X_new[:, :2], k)


@wrong("right only for sorted labels")
def knn_predict(X_train, y_train, X_new, k):
    return _knn(X_train, np.sort(y_train), X_new, k)


@wrong("right only for a few training rows")
def knn_predict(X_train, y_train, X_new, k):
    return _knn(X_train[:40], y_train[:40], X_new, k)


@wrong("right only for float predictors")
def knn_predict(X_train, y_train, X_new, k):
    squares = ((X_new[:, None] - X_train) ** 2).sum(axis=2)
    squares **= 0.5
    return _vote(y_train[squares.argsort(axis=1)[:, :k]])


@wrong("always the commonest class")
def knn_predict(X_train, y_train, X_new, k):
    return np.full(len(X_new), np.bincount(y_train).argmax())


@right("loops, lists and a Counter")
def knn_predict(X_train, y_train, X_new, k):
    predictions = []
    for x in X_new:
        pairs = sorted(zip(np.linalg.norm(X_train - x, axis=1), y_train))
        predictions.append(Counter(label for _, label in pairs[:k]).most_common(1)[0][0])
    return predictions


@right("a k-d tree and SciPy's mode")
def knn_predict(X_train, y_train, X_new, k):
    _, nearest = KDTree(X_train).query(X_new, k=range(1, k + 1))
    return stats.mode(y_train[nearest], axis=1).mode


def _held_out(X, y, k, folds):
    """Each row's prediction from the rows of the other folds."""
    distances = np.where(folds[:, None] == folds, np.inf, cdist(X, X))
    return _vote(y[distances.argsort(axis=1, kind="stable")[:, :k]])


def _cv(X, y, k, folds):
    return np.mean(_held_out(X, y, k, folds) != y)


@mistake(
    "training_error",
    "This is the training error: each row is among its own neighbours. Hide a fold from the "
    "classifier while predicting it. Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return np.mean(_knn(X, y, X, k) != y)


@mistake(
    "accuracy",
    "The result is 1 minus the expected value: the share of rows that are right. Count the "
    "misses. Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return 1 - _cv(X, y, k, folds)


@mistake(
    "folds_unweighted",
    "This is the plain mean of the folds' error rates, which is right only for folds of one "
    "size. Every row should count equally. Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return pd.Series(_held_out(X, y, k, folds) != y).groupby(folds).mean().mean()


@mistake("count", "This is the number of rows missed. Turn it into a share. Revisit section 3.")
def knn_cv_error(X, y, k, folds):
    return np.sum(_held_out(X, y, k, folds) != y)


@mistake(
    "one_fold",
    "This is the error of the first or the last fold alone. Does the loop end early, or overwrite "
    "its result each time round? Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return np.mean((_held_out(X, y, k, folds) != y)[folds == 0])


@mistake("one_fold")
def knn_cv_error(X, y, k, folds):
    return np.mean((_held_out(X, y, k, folds) != y)[folds == folds.max()])


@mistake("library", "This hands the folds to scikit-learn. Follow section 3 yourself.")
def knn_cv_error(X, y, k, folds):
    return np.mean(cross_val_predict(KNeighborsClassifier(k), X, y, cv=PredefinedSplit(folds)) != y)


@mistake("library")
def knn_cv_error(X, y, k, folds):
    scores = cross_val_score(KNeighborsClassifier(k), X, y, cv=PredefinedSplit(folds))
    return 1 - np.average(scores, weights=np.bincount(folds))


@mistake("library")
def knn_cv_error(X, y, k, folds):
    results = cross_validate(KNeighborsClassifier(k), X, y, cv=PredefinedSplit(folds))
    return 1 - np.average(results["test_score"], weights=np.bincount(folds))


@mistake("library")
def knn_cv_error(X, y, k, folds):
    settings = {"param_name": "n_neighbors", "param_range": [k], "cv": PredefinedSplit(folds)}
    _, scores = validation_curve(KNeighborsClassifier(), X, y, **settings)
    return 1 - np.average(scores[0], weights=np.bincount(folds))


@mistake("library")
def knn_cv_error(X, y, k, folds):
    search = GridSearchCV(KNeighborsClassifier(k), {}, cv=PredefinedSplit(folds), refit=False)
    return 1 - search.fit(X, y).best_score_


@mistake(
    "last_fold_skipped",
    "The last fold's misses are not counted. If you loop over a `range`, it stops just before its "
    "argument. Every row must be predicted once. Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return np.mean((_held_out(X, y, k, folds) != y) & (folds < folds.max()))


@mistake(
    "count_overwritten",
    "Only the last fold's misses are counted. Does each round add to the count, or replace it? "
    "Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return np.mean((_held_out(X, y, k, folds) != y) & (folds == folds.max()))


@mistake(
    "divided_twice",
    "The result is too small: it is the sum of the folds' error rates, divided by n. Add up their "
    "misses instead. Revisit section 3.",
)
def knn_cv_error(X, y, k, folds):
    return pd.Series(_held_out(X, y, k, folds) != y).groupby(folds).mean().sum() / len(y)


@wrong("right only for two classes")
def knn_cv_error(X, y, k, folds):
    return np.mean(np.abs(_held_out(X, y, k, folds) - y))


@wrong("right only for up to two predictors")
def knn_cv_error(X, y, k, folds):
    return _cv(X[:, :2], y, k, folds)


@wrong("right only for folds in blocks")
def knn_cv_error(X, y, k, folds):
    return _cv(X, y, k, np.sort(folds))


@wrong("right only for one neighbour")
def knn_cv_error(X, y, k, folds):
    return _cv(X, y, 1, folds)


@wrong("right only for up to three folds")
def knn_cv_error(X, y, k, folds):
    return np.mean((_held_out(X, y, k, folds) != y) & (folds < 3))


@wrong("always the error of guessing the commonest class")
def knn_cv_error(X, y, k, folds):
    return 1 - np.bincount(y).max() / len(y)


@right("one distance matrix, with each row's own fold put out of reach")
def knn_cv_error(X, y, k, folds):
    return _cv(X, y, k, folds)


@right("the folds' accuracies, weighted by their sizes")
def knn_cv_error(X, y, k, folds):
    accuracies = []
    for fold in range(max(folds) + 1):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        accuracies.append(np.mean(_knn(X[train], y[train], X[test], k) == y[test]))
    return 1 - np.average(accuracies, weights=np.bincount(folds))


def _errors(X, y, candidates, folds):
    return np.array([_cv(X, y, k, folds) for k in candidates])


def _best(X, y, candidates, folds):
    errors = _errors(X, y, candidates, folds)
    return candidates[errors == errors.min()]


@mistake(
    "index",
    "This is the position of the best candidate in the list. Return the k that stands there. "
    "Revisit section 3.",
)
def choose_k(X, y, candidates, folds):
    return _errors(X, y, candidates, folds).argmin()


@mistake("index")
def choose_k(X, y, candidates, folds):
    return _errors(X, y, np.sort(candidates), folds).argmin()


@mistake(
    "worst",
    "This is the k of greatest cross-validated error. An error should be small. Revisit section 3.",
)
def choose_k(X, y, candidates, folds):
    return candidates[_errors(X, y, candidates, folds).argmax()]


@mistake("worst")
def choose_k(X, y, candidates, folds):
    candidates = np.sort(candidates)
    return candidates[_errors(X, y, candidates, folds).argmax()]


@mistake(
    "tie_rule",
    "This k has the least error, but so has a smaller one. The candidates come in any order, and "
    "a tie goes to the smallest. Revisit section 3.",
)
def choose_k(X, y, candidates, folds):
    return _best(X, y, candidates, folds)[0]


@mistake("tie_rule")
def choose_k(X, y, candidates, folds):
    return _best(X, y, candidates, folds).max()


@mistake("tie_rule")
def choose_k(X, y, candidates, folds):
    return _best(X, y, candidates, folds)[-1]


@mistake(
    "error_returned",
    "This is the least error itself. Return the k that achieves it. Revisit section 3.",
)
def choose_k(X, y, candidates, folds):
    return _errors(X, y, candidates, folds).min()


@mistake("library", "This hands the search to a library. Compare the candidates as in section 3.")
def choose_k(X, y, candidates, folds):
    grid = {"n_neighbors": sorted(candidates)}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=PredefinedSplit(folds), refit=False)
    return search.fit(X, y).best_params_["n_neighbors"]


@mistake("library")
def choose_k(X, y, candidates, folds):
    settings = {"n_iter": len(candidates), "cv": PredefinedSplit(folds), "random_state": 0}
    search = RandomizedSearchCV(KNeighborsClassifier(), {"n_neighbors": candidates}, **settings)
    return search.fit(X, y).best_params_["n_neighbors"]


@mistake("library")
def choose_k(X, y, candidates, folds):
    return course_utils.KNN(candidates=candidates, folds=folds.max() + 1).fit(X, y).k_


@mistake(
    "orders_mixed",
    "This is what comes of finding the best position among the sorted candidates and looking it "
    "up among the unsorted ones. Do you use one order for both? Revisit section 3.",
)
def choose_k(X, y, candidates, folds):
    return candidates[_errors(X, y, np.sort(candidates), folds).argmin()]


@wrong("sorts the caller's candidates in place")
def choose_k(X, y, candidates, folds):
    candidates.sort()
    return _best(X, y, candidates, folds)[0]


@wrong("always the smallest candidate")
def choose_k(X, y, candidates, folds):
    return candidates.min()


@wrong("always 3")
def choose_k(X, y, candidates, folds):
    return 3


@right("a running best")
def choose_k(X, y, candidates, folds):
    best, least = None, np.inf
    for k in sorted(candidates):
        error = _cv(X, y, k, folds)
        if error < least:
            best, least = k, error
    return best


@right("a pandas series")
def choose_k(X, y, candidates, folds):
    return pd.Series(_errors(X, y, candidates, folds), index=candidates).sort_index().idxmin()


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


def _contest(rounds, k):
    models = {
        "KNN": course_utils.KNN(k),
        "naive Bayes": course_utils.NaiveBayes(),
        "QDA": course_utils.QDA(),
        "LDA": course_utils.LDA(),
    }
    return pd.DataFrame(
        {
            name: [1 - model.fit(X, y).score(X_new, y_new) for X, y, X_new, y_new in rounds]
            for name, model in models.items()
        }
    )


@mistake("accuracy", "These are the shares of test rows that are right. Count the misses.")
def own_contest(rounds, pilot_k):
    errors = 1 - _contest(rounds, pilot_k)


@mistake(
    "training_error",
    "These are the errors on the training rows, which flatter the flexible methods. Score each "
    "fit on its round's test rows.",
)
def own_contest(rounds, pilot_k):
    errors = _contest([(X, y, X, y) for X, y, _, _ in rounds], pilot_k)


@mistake(
    "fitted_to_test_rows",
    "These are the errors of models fitted to the test rows. Fit each to its round's training "
    "rows.",
)
def own_contest(rounds, pilot_k):
    errors = _contest([(X, y, X, y) for _, _, X, y in rounds], pilot_k)


@mistake(
    "pilot_k_unused",
    "Three columns are right, but KNN's is that of `KNN()`, which picks a new k in each round. "
    "Pass it `pilot_k`.",
)
def own_contest(rounds):
    errors = _contest(rounds, None)


@right("method by method, in another order")
def own_contest(rounds, pilot_k):
    errors = _contest(rounds, pilot_k)


def _differences(errors, champion):
    return errors.drop(columns=champion).sub(errors[champion], axis=0)


@mistake(
    "unpaired",
    "The leads are right, but the standard errors treat the methods as if they had met different "
    "samples. Subtract within each round first. Revisit section 5.",
)
def leads(errors, champion):
    leads = _differences(errors, champion).mean()
    lead_ses = np.hypot(errors.drop(columns=champion).sem(), errors[champion].sem())


@mistake(
    "standard_deviations",
    "The leads are right, but beside them are the standard deviations of single differences. A "
    "mean of twelve varies less. Revisit section 5.",
)
def leads(errors, champion):
    leads, lead_ses = _differences(errors, champion).mean(), _differences(errors, champion).std()


@mistake(
    "divisor_n",
    "The standard errors are 4% too small, as with a variance that divides by 12 and not 11. "
    "NumPy's `std` does that unless you pass `ddof=1`.",
)
def leads(errors, champion):
    differences = _differences(errors, champion)
    leads, lead_ses = differences.mean(), differences.sem(ddof=0)


@mistake("negated", "The leads have the wrong sign. Take the rival's error minus the champion's.")
def leads(errors, champion):
    leads, lead_ses = -_differences(errors, champion).mean(), _differences(errors, champion).sem()


@right("dictionaries, with the champion's own zero")
def leads(errors, champion):
    leads = {name: np.mean(errors[name] - errors[champion]) for name in errors}
    lead_ses = {name: (errors[name] - errors[champion]).sem() for name in errors}


@wrong("bars of the means")
def contest_plot(errors):
    errors.mean().plot.bar(ylabel="Test error")


@right("drawn by pandas")
def contest_plot(errors):
    errors.boxplot()
    plt.ylabel("Test error")
