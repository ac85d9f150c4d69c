import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, log_softmax, logsumexp, softmax
from sklearn.metrics import log_loss
from sklearn.utils import extmath
from statsmodels.stats import outliers_influence

from course_utils import LogisticRegression
from grader.checks import mistake, right, wrong


def _softmax(scores, axis=None):
    return np.exp(scores - logsumexp(scores, axis=axis, keepdims=True))


def _full(B):
    return np.column_stack([np.zeros(len(B)), B])


def _own_log_proba(B, X, y):
    return log_softmax(X @ _full(B), axis=1)[np.arange(len(y)), y]


def _residual_squares(X, intercept=True):
    """For each column, the sum of squares that the other columns leave unexplained."""
    design = np.column_stack([X, np.ones(len(X))]) if intercept else X
    return 1 / np.diag(np.linalg.inv(design.T @ design))[: X.shape[1]]


def _inflation(X):
    return len(X) * X.var(axis=0) / _residual_squares(X)


@mistake(
    "baseline_last",
    "The right probabilities are in the wrong columns: the baseline's come last. The baseline is "
    "class 0. Revisit step 1.4.",
)
def multinomial_proba(B, X):
    return _softmax(np.column_stack([X @ B, np.zeros(len(X))]), axis=1)


@mistake(
    "one_missing",
    "Classes 1 and above share all of the probability among themselves, so the baseline's term "
    "is missing below the line. What is exp of its score? Revisit step 1.3.",
)
def multinomial_proba(B, X):
    odds = np.exp(X @ _full(B))
    return odds / odds[:, 1:].sum(axis=1, keepdims=True)


@mistake("one_missing")
def multinomial_proba(B, X):
    others = _softmax(X @ B, axis=1)
    return np.column_stack([1 - others.sum(axis=1), others])


@mistake("one_missing")
def multinomial_proba(B, X):
    return _softmax(X @ B, axis=1)


@mistake("one_missing")
def multinomial_proba(B, X):
    scores = X @ _full(B)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds[:, 1:].sum(axis=1, keepdims=True)


@mistake(
    "separate_sigmoids",
    "Each class has gone through a sigmoid of its own, as if it had only the baseline to compete "
    "with. All K classes share one denominator. Revisit step 1.3.",
)
def multinomial_proba(B, X):
    return expit(X @ _full(B))


@mistake("separate_sigmoids")
def multinomial_proba(B, X):
    others = expit(X @ B)
    return np.column_stack([1 - others.sum(axis=1), others])


@mistake("separate_sigmoids")
def multinomial_proba(B, X):
    each = expit(X @ _full(B))
    return each / each.sum(axis=1, keepdims=True)


@mistake(
    "baseline_column_missing",
    "The columns that are there are right, but there are only K - 1. The baseline has a "
    "probability too. Revisit step 1.4.",
)
def multinomial_proba(B, X):
    return _softmax(X @ _full(B), axis=1)[:, 1:]


@mistake(
    "wrong_axis",
    "The columns sum to 1, where the rows should. It is the classes of one observation that "
    "share the probability. Revisit step 1.3.",
)
def multinomial_proba(B, X):
    return _softmax(X @ _full(B), axis=0)


@mistake(
    "overflow",
    "This is right for moderate scores, but exp of a large one is infinite, and infinity over "
    "infinity is NaN. Only differences between a row's scores matter. Revisit step 1.5.",
)
def multinomial_proba(B, X):
    odds = np.exp(X @ _full(B))
    return odds / odds.sum(axis=1, keepdims=True)


@mistake(
    "one_shift_for_all_rows",
    "This is right until one row has a huge score; then the other rows become 0/0. Each row "
    "needs a shift of its own. Revisit step 1.5.",
)
def multinomial_proba(B, X):
    scores = X @ _full(B)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum(axis=1, keepdims=True)


@mistake(
    "baseline_score_one",
    "The baseline gets too much probability, as if its score were 1. It is exp of its score that "
    "is 1. Revisit step 1.4.",
)
def multinomial_proba(B, X):
    return _softmax(np.column_stack([np.ones(len(X)), X @ B]), axis=1)


@mistake(
    "baseline_not_shifted",
    "The rows sum to 1, but the baseline's share is wrong: the other scores were shifted by their "
    "maximum, and its own was not. Shift all K scores alike. Revisit step 1.5.",
)
def multinomial_proba(B, X):
    scores = X @ B
    return _softmax(_full(scores - scores.max(axis=1, keepdims=True)), axis=1)


@mistake(
    "whole_table",
    "The whole table sums to 1, and each row should do so by itself. Say which axis to sum over. "
    "Revisit step 1.3.",
)
def multinomial_proba(B, X):
    return _softmax(X @ _full(B))


@mistake("whole_table")
def multinomial_proba(B, X):
    scores = X @ _full(B)
    return _softmax(scores - scores.max(axis=1, keepdims=True))


@mistake(
    "library",
    "This hands the softmax to a library. Write it yourself, as in steps 1.4 and 1.5.",
)
def multinomial_proba(B, X):
    return softmax(X @ _full(B), axis=1)


@mistake("library")
def multinomial_proba(B, X):
    return np.exp(log_softmax(X @ _full(B), axis=1))


@mistake("library")
def multinomial_proba(B, X):
    return extmath.softmax(X @ _full(B))


@mistake("library")
def multinomial_proba(B, X):
    return sm.MNLogit([0, 1], [1.0, 1.0]).cdf(X @ B)


@wrong("right only for three classes")
def multinomial_proba(B, X):
    return _softmax(X @ _full(B)[:, :3], axis=1)


@wrong("right only for arrays of floats")
def multinomial_proba(B, X):
    return _softmax(X @ _full(B), axis=1).astype(X.dtype)


@wrong("clips large scores")
def multinomial_proba(B, X):
    return _softmax(np.clip(X @ _full(B), -700, 700), axis=1)


@right("row by row, in lists")
def multinomial_proba(B, X):
    rows = []
    for x in X:
        scores = [0] + [x @ beta_k for beta_k in B.T]
        odds = [math.exp(score - max(scores)) for score in scores]
        rows.append([value / sum(odds) for value in odds])
    return rows


@right("in logs")
def multinomial_proba(B, X):
    scores = np.insert(X @ B, 0, 0, axis=1)
    return np.exp(scores - logsumexp(scores, axis=1)[:, None])


@mistake(
    "negated",
    "The size is right but the sign is not. Logs of probabilities are negative, and so is their "
    "sum; libraries minimise its negative. Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return -_own_log_proba(B, X, y).sum()


@mistake(
    "mean",
    "This is the expected value divided by n. The log of a product is a sum, not an average. "
    "Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return _own_log_proba(B, X, y).mean()


@mistake(
    "all_classes",
    "The result does not depend on y: it adds the log probabilities of every class. Each row "
    "contributes only the class that was observed. Revisit step 2.1.",
)
def multinomial_log_likelihood(B, X, y):
    return log_softmax(X @ _full(B), axis=1).sum()


@mistake(
    "every_row_with_every_label",
    "This adds n times n terms: every row is paired with every row's label, as happens with "
    "[:, y]. Row i needs its own label alone. Revisit step 2.1.",
)
def multinomial_log_likelihood(B, X, y):
    return log_softmax(X @ _full(B), axis=1)[:, y].sum()


@mistake(
    "no_logarithm",
    "The result is positive, because it is built from the probabilities and not from their logs. "
    "Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return np.exp(_own_log_proba(B, X, y)).sum()


@mistake("no_logarithm")
def multinomial_log_likelihood(B, X, y):
    return np.exp(_own_log_proba(B, X, y)).prod()


@mistake(
    "cross_entropy",
    "This is the expected value negated and divided by n: the log loss that libraries minimise. "
    "The log-likelihood is the plain sum. Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return -_own_log_proba(B, X, y).mean()


@mistake(
    "log_of_the_sum",
    "This is the log of the sum of the rows' probabilities. Independent rows multiply, so take "
    "the logs first and then add. Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return logsumexp(_own_log_proba(B, X, y))


@mistake(
    "predicted_class",
    "The result does not depend on y: each row contributes its largest probability. It should "
    "contribute that of the class that was observed. Revisit step 2.1.",
)
def multinomial_log_likelihood(B, X, y):
    return log_softmax(X @ _full(B), axis=1).max(axis=1).sum()


@mistake(
    "not_summed",
    "The terms are right, but there is one for each row. The log-likelihood is a single number. "
    "Revisit step 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return _own_log_proba(B, X, y)


@mistake(
    "library",
    "This hands the whole job to a library. Pick out each row's probability yourself, as in steps"
    " 2.1 and 2.2.",
)
def multinomial_log_likelihood(B, X, y):
    return sm.MNLogit(y, X).loglike(B.ravel(order="F"))


@mistake("library")
def multinomial_log_likelihood(B, X, y):
    return -log_loss(y, _softmax(X @ _full(B), axis=1), normalize=False)


@wrong("right only for two classes")
def multinomial_log_likelihood(B, X, y):
    return _own_log_proba(B, X, np.minimum(y, 1)).sum()


@wrong("right only for sorted labels")
def multinomial_log_likelihood(B, X, y):
    return _own_log_proba(B, X, np.sort(y)).sum()


@wrong("right only for a few rows")
def multinomial_log_likelihood(B, X, y):
    return _own_log_proba(B, X[:100], y[:100]).sum()


@right("indicator columns")
def multinomial_log_likelihood(B, X, y):
    indicators = pd.get_dummies(y).to_numpy()
    return np.sum(indicators * np.log(_softmax(X @ _full(B), axis=1)))


@right("row by row, from the scores")
def multinomial_log_likelihood(B, X, y):
    total = 0
    for x, label in zip(X, y):
        scores = [0, *(x @ B)]
        total += scores[label] - math.log(sum(math.exp(score) for score in scores))
    return total


@mistake(
    "only_reordered",
    "The columns have been moved or dropped, but their values still compare each class with "
    "class 0. They must now compare it with class k. Revisit step 3.1.",
)
def change_baseline(B, k):
    return np.delete(_full(B), k, axis=1)


@mistake("only_reordered")
def change_baseline(B, k):
    return B[:, [k - 1] + [j for j in range(B.shape[1]) if j != k - 1]] if k else B


@mistake(
    "sign",
    "The signs are flipped: these are the log odds of class k against the others. The baseline "
    "goes below the line. Revisit step 3.1.",
)
def change_baseline(B, k):
    return np.delete(_full(B)[:, [k]] - _full(B), k, axis=1)


@mistake("sign")
def change_baseline(B, k):
    return np.delete(_full(B)[:, [k]] - _full(B), k, axis=1) if k else B


@mistake(
    "zero_column_kept",
    "The values are right, but the new baseline's column of zeros is still there. The matrix "
    "stores K - 1 columns. Revisit step 3.3.",
)
def change_baseline(B, k):
    return _full(B) - _full(B)[:, [k]]


@mistake(
    "old_baseline_out_of_order",
    "The columns are right, but class 0 is not the first of them. The classes go in rising "
    "order. Revisit step 3.3.",
)
def change_baseline(B, k):
    return np.roll(np.delete(_full(B) - _full(B)[:, [k]], k, axis=1), -1, axis=1) if k else B


@mistake("old_baseline_out_of_order")
def change_baseline(B, k):
    if k == 0:
        return B
    changed = B - B[:, [k - 1]]
    changed[:, k - 1] = -B[:, k - 1]
    return changed


@mistake(
    "class_zero_has_no_column",
    "This is right unless k is 0. Class 0 has no column in B, and the index -1 picks the last "
    "class. Revisit step 3.2.",
)
def change_baseline(B, k):
    return np.delete(_full(B) - B[:, [k - 1]], k, axis=1)


@mistake("class_zero_has_no_column")
def change_baseline(B, k):
    others = [B[:, j] - B[:, k - 1] for j in range(B.shape[1]) if j != k - 1]
    return np.column_stack([-B[:, k - 1], *others])


@mistake(
    "first_column_dropped",
    "The column of zeros is still there, and class 0's is gone. The class to leave out is the new "
    "baseline. Revisit step 3.3.",
)
def change_baseline(B, k):
    return (_full(B) - _full(B)[:, [k]])[:, 1:]


@wrong("right only for three or four classes")
def change_baseline(B, k):
    return (_full(B) - _full(B)[:, [k]])[:, [j for j in range(B.shape[1] + 1) if j != k][:3]]


@wrong("right only for a square B")
def change_baseline(B, k):
    return (_full(B) - _full(B)[:, [k]])[:, [j for j in range(len(B) + 1) if j != k]]


@right("class by class")
def change_baseline(B, k):
    betas = [0 * B[:, 0], *B.T]
    return np.array([beta - betas[k] for j, beta in enumerate(betas) if j != k]).T


@right("a frame with a column for each class")
def change_baseline(B, k):
    table = pd.DataFrame(B, columns=range(1, B.shape[1] + 1))
    table.insert(0, 0, 0)
    return table.sub(table[k], axis=0).drop(columns=k)


@mistake(
    "no_intercept",
    "These come from regressions through the origin, so they would change if you added a "
    "constant to a column. Each regression needs an intercept. Revisit step 4.1.",
)
def variance_inflation(X):
    return len(X) * X.var(axis=0) / _residual_squares(X, intercept=False)


@mistake("no_intercept")
def variance_inflation(X):
    return (X**2).sum(axis=0) / _residual_squares(X, intercept=False)


@mistake(
    "r_squared",
    "These lie between 0 and 1: they are each column's R squared. An inflation factor is at "
    "least 1. Revisit step 4.2.",
)
def variance_inflation(X):
    return 1 - 1 / _inflation(X)


@mistake(
    "one_minus_r_squared",
    "These are the reciprocals of the expected values: the share of each column that is its own. "
    "A smaller share means a larger variance. Revisit step 4.2.",
)
def variance_inflation(X):
    return 1 / _inflation(X)


@mistake(
    "square_root",
    "These are the square roots of the expected values, so they inflate the standard error and "
    "not the variance. Revisit step 4.2.",
)
def variance_inflation(X):
    return np.sqrt(_inflation(X))


@mistake(
    "library",
    "This hands the whole job to statsmodels. Run the regressions yourself. Revisit step 4.1.",
)
def variance_inflation(X):
    design = sm.add_constant(X)
    return [outliers_influence.variance_inflation_factor(design, j + 1) for j in range(X.shape[1])]


@mistake(
    "total_not_centred",
    "These are too large, and would grow if you added a constant to a column. TSS is the sum of "
    "squares about the column's mean. Revisit step 4.1.",
)
def variance_inflation(X):
    return (X**2).sum(axis=0) / _residual_squares(X)


@mistake(
    "total_averaged",
    "These are too small by a factor of n, as when TSS is a variance but RSS is a sum. Both are "
    "sums of squares. Revisit step 4.1.",
)
def variance_inflation(X):
    return _inflation(X) / len(X)


@mistake(
    "one_over_r_squared",
    "These are one over R squared, so they fall as the collinearity grows. RSS/TSS is the share "
    "that the other columns leave unexplained. Revisit steps 4.1 and 4.2.",
)
def variance_inflation(X):
    return 1 / (1 - 1 / _inflation(X))


@wrong("right only for two predictors")
def variance_inflation(X):
    correlations = np.corrcoef(X.T) - np.eye(X.shape[1])
    return 1 / (1 - (correlations**2).max(axis=0))


@wrong("right only for arrays of floats")
def variance_inflation(X):
    return _inflation(X).astype(X.dtype)


@wrong("right only for uncorrelated predictors")
def variance_inflation(X):
    return np.ones(X.shape[1])


@right("the inverse of the correlation matrix")
def variance_inflation(X):
    return np.diag(np.linalg.inv(pd.DataFrame(X).corr()))


@right("statsmodels for each regression")
def variance_inflation(X):
    design = np.column_stack([X, np.ones(len(X))])
    fits = [sm.OLS(X[:, j], np.delete(design, j, axis=1)).fit() for j in range(X.shape[1])]
    return [1 / (1 - fit.rsquared) for fit in fits]


@mistake(
    "never_true",
    "This says False even when every row is on its own side. One way to get that is to multiply "
    "each score by y itself, which for class 0 is 0 and not -1. Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.all(y * (X @ beta) > 0)


@mistake("never_true")
def separates(beta, X, y):
    return False


@mistake(
    "class_zero_ignored",
    "This says True even when a row of class 0 is on the wrong side. One way to get that is to "
    "multiply each score by y itself, which for class 0 is 0 and not -1. Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.all(y * (X @ beta) >= 0)


@mistake(
    "any_not_all",
    "This says True as soon as one row is on its own side. Separation needs every row there. "
    "Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.any((2 * y - 1) * (X @ beta) > 0)


@mistake(
    "boundary_passes",
    "A row with a score of exactly 0 passes, but it is on neither side. The inequality is strict "
    "for both classes. Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.all((2 * y - 1) * (X @ beta) >= 0)


@mistake("boundary_passes")
def separates(beta, X, y):
    return np.all((X @ beta > 0) == y)


@mistake("boundary_passes")
def separates(beta, X, y):
    return np.all((X @ beta >= 0) == y)


@mistake(
    "sides_swapped",
    "This says True when every row is on the wrong side. Class 1 belongs where the score is "
    "positive. Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.all((1 - 2 * y) * (X @ beta) > 0)


@mistake(
    "first_row_only",
    "Only the first row decides the result. In a loop, one wrong row settles the answer, but one "
    "right row does not. Revisit step 5.1.",
)
def separates(beta, X, y):
    return (2 * y[0] - 1) * (X[0] @ beta) > 0


@mistake(
    "margins_added",
    "This says True when the margins add up to a positive number, so a large one can hide a "
    "negative one. Each must be positive by itself. Revisit step 5.1.",
)
def separates(beta, X, y):
    return (2 * y - 1) @ (X @ beta) > 0


@mistake(
    "one_answer_per_row",
    "There is a truth value for each row, and each is right. Reduce them to one: are they all "
    "true? Revisit step 5.1.",
)
def separates(beta, X, y):
    return (2 * y - 1) * (X @ beta) > 0


@mistake(
    "signs_ignored",
    "This says True even when every row is on the wrong side. Are the margins compared with zero "
    "before they are reduced? `np.all` takes any non-zero number for true. Revisit step 5.1.",
)
def separates(beta, X, y):
    return np.all((2 * y - 1) * (X @ beta)) > 0


@wrong("right only for sorted labels")
def separates(beta, X, y):
    return np.all((2 * np.sort(y) - 1) * (X @ beta) > 0)


@wrong("right only for a few rows")
def separates(beta, X, y):
    return np.all(((2 * y - 1) * (X @ beta))[:100] > 0)


@wrong("compares the score with one half")
def separates(beta, X, y):
    return np.all((2 * y - 1) * (X @ beta - 0.5) > 0)


@mistake("signs_ignored")
def separates(beta, X, y):
    return True


@right("the extreme score of each class")
def separates(beta, X, y):
    return (X[y == 0] @ beta).max() < 0 < (X[y == 1] @ beta).min()


@right("row by row, from the probabilities")
def separates(beta, X, y):
    return all(p > 0.5 if label else p < 0.5 for p, label in zip(expit(X @ beta), y))


# The investigation


@mistake(
    "all_cars",
    "These are the factors among all 392 cars. The model is fitted to `train`, so measure them "
    "there.",
)
def vifs(auto, predictors):
    vifs = _inflation(auto[predictors].to_numpy())


@mistake(
    "test_cars",
    "These are the factors among the test cars. The model is fitted to `train`, so measure them "
    "there.",
)
def vifs(test, predictors):
    vifs = _inflation(test[predictors].to_numpy())


@right("a series, from the correlations")
def vifs(train, predictors):
    vifs = pd.Series(np.diag(np.linalg.inv(train[predictors].corr())), predictors)


@mistake(
    "fitted_to_test_cars",
    "These coefficients are those of a fit to the test cars, so the test is no longer fair. Fit "
    "to `train`.",
)
def car_probabilities(test, predictors):
    car_B = LogisticRegression().fit(test[predictors], test["origin"]).beta_
    car_proba = _softmax(sm.add_constant(test[predictors].to_numpy()) @ _full(car_B), axis=1)


@mistake(
    "fitted_to_all_cars",
    "These coefficients are those of a fit to all 392 cars, which include the test cars. Fit to "
    "`train`.",
)
def car_probabilities(auto, test, predictors):
    car_B = LogisticRegression().fit(auto[predictors], auto["origin"]).beta_
    car_proba = _softmax(sm.add_constant(test[predictors].to_numpy()) @ _full(car_B), axis=1)


@mistake(
    "training_cars_predicted",
    "`car_proba` has a row for each of the 250 training cars. It is the test cars that need "
    "predicting.",
)
def car_probabilities(train, predictors):
    car_B = LogisticRegression().fit(train[predictors], train["origin"]).beta_
    car_proba = _softmax(sm.add_constant(train[predictors].to_numpy()) @ _full(car_B), axis=1)


@right("from the fitted model")
def car_probabilities(train, test, predictors):
    model = LogisticRegression().fit(train[predictors].to_numpy(), train["origin"].to_numpy())
    car_B = model.beta_
    car_proba = pd.DataFrame(model.predict_proba(test[predictors].to_numpy()), test.index)


@mistake(
    "share_of_predictions",
    "`recognised` gives, of the cars *predicted* to come from each origin, the share that do. "
    "Group the cars by their true origin instead.",
)
def recognition(test, car_proba):
    truth, guess = test["origin"].to_numpy(), np.argmax(car_proba, axis=1)
    accuracy, always_america = np.mean(guess == truth), np.mean(truth == 0)
    recognised = [np.mean(truth[guess == k] == k) for k in range(3)]


@mistake(
    "share_of_all_cars",
    "`recognised` adds up to the accuracy, as if each count were divided by all 142 cars. Divide "
    "by the number of cars from that origin.",
)
def recognition(test, car_proba):
    truth, guess = test["origin"].to_numpy(), np.argmax(car_proba, axis=1)
    accuracy, always_america = np.mean(guess == truth), np.mean(truth == 0)
    recognised = [np.mean((truth == k) & (guess == k)) for k in range(3)]


@mistake(
    "share_predicted_american",
    "`always_america` is the share of cars that your model calls American. Always answering "
    "America is right for those that truly are.",
)
def recognition(test, car_proba):
    truth, guess = test["origin"].to_numpy(), np.argmax(car_proba, axis=1)
    accuracy, always_america = np.mean(guess == truth), np.mean(guess == 0)
    recognised = [np.mean(guess[truth == k] == k) for k in range(3)]


@right("pandas")
def recognition(test, car_proba):
    is_right = test["origin"] == np.argmax(car_proba, axis=1)
    accuracy, always_america = is_right.mean(), test["origin"].eq(0).mean()
    recognised = is_right.groupby(test["origin"]).mean()


@mistake(
    "japan_as_baseline",
    "These coefficients are against Japan. The codes are 0 for America, 1 for Europe and 2 for "
    "Japan.",
)
def against_europe(car_B):
    against_europe = (_full(car_B) - car_B[:, [1]])[:, :2]


@right("by hand")
def against_europe(car_B):
    against_europe = np.column_stack([-car_B[:, 0], car_B[:, 1] - car_B[:, 0]])


@wrong("the training cars")
def car_figure(train, predictors):
    plt.scatter(train["displacement"], train[predictors[1]], c=train["origin"])
    plt.gca().set(xlabel="Displacement", ylabel=predictors[1])


@right("pandas, in one call")
def car_figure(test, predictors):
    test.plot.scatter("displacement", predictors[1], c="origin", colormap="viridis")
