import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.linalg import det, inv
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

from course_utils import QDA, NaiveBayes
from grader.checks import mistake, right, wrong


def _groups(X, y):
    return [X[y == k] for k in range(y.max() + 1)]


def _covs(X, y, ddof=1):
    return np.array([np.atleast_2d(np.cov(rows.T, ddof=ddof)) for rows in _groups(X, y)])


def _pooled(X, y):
    """The pooled covariance, once for each class."""
    freedom = np.bincount(y) - 1
    return np.array(len(freedom) * [np.average(_covs(X, y), axis=0, weights=freedom)])


def _diagonal(covs):
    return covs * np.eye(covs.shape[1])


def _counts(x, y, levels):
    return np.eye(y.max() + 1)[y].T @ np.eye(levels)[x]


def _by_row(table):
    return table / table.sum(axis=1, keepdims=True)


def _distances(X, means, precisions):
    centred = X[:, None] - means
    return np.einsum("ikj,kjm,ikm->ik", centred, precisions, centred)


def _delta(X, priors, means, covs):
    return np.log(priors) - (_distances(X, means, inv(covs)) + np.log(det(covs))) / 2


def _scores(X, y, X_new, covs):
    means = np.array([rows.mean(axis=0) for rows in _groups(X, y)])
    return _delta(X_new, np.bincount(y) / len(y), means, covs)


def _error(train, test, measurements, covariances=_covs):
    """The error rate on `test` of a fit to `train`, given how to estimate the covariances."""
    X, y = train[measurements].to_numpy(), train["malignant"].to_numpy()
    scores = _scores(X, y, test[measurements].to_numpy(), covariances(X, y))
    return np.mean(scores.argmax(axis=1) != test["malignant"])


# class_covariances


@mistake(
    "divisor_n_k",
    "Each matrix is too small by the factor (n_k - 1)/n_k, which suggests dividing by the "
    "class's size. Its estimated mean costs one degree of freedom. Revisit step 1.4.",
)
def class_covariances(X, y):
    return _covs(X, y, ddof=0)


@mistake(
    "divisor_of_all_rows",
    "Every matrix is too small, and the rarest class's most of all. The divisor counts all the "
    "rows, but only one class's rows are in the sum. Revisit step 1.4.",
)
def class_covariances(X, y):
    return _covs(X, y) * (np.bincount(y) - 1)[:, None, None] / (len(y) - 1)


@mistake("divisor_of_all_rows")
def class_covariances(X, y):
    return _covs(X, y) * (np.bincount(y) - 1)[:, None, None] / (len(y) - y.max() - 1)


@mistake(
    "not_centred",
    "The variances are too large: the rows are multiplied as they are, so their distance from "
    "the origin is counted as spread. Revisit step 1.2.",
)
def class_covariances(X, y):
    return np.array([rows.T @ rows / (len(rows) - 1) for rows in _groups(X, y)])


@mistake(
    "overall_mean",
    "The rows are centred on the mean of all the data, so the distance between the classes "
    "is counted as spread within them. Revisit step 1.2.",
)
def class_covariances(X, y):
    return np.array([rows.T @ rows / (len(rows) - 1) for rows in _groups(X - X.mean(axis=0), y)])


@mistake(
    "pooled",
    "This is LDA's pooled covariance. In QDA each class has a matrix of its own, "
    "made from its rows alone. Revisit step 1.3.",
)
def class_covariances(X, y):
    return _pooled(X, y)


@mistake("pooled")
def class_covariances(X, y):
    return _pooled(X, y)[0]


@mistake(
    "order_of_appearance",
    "The matrices are right, but in the order in which the classes first appear in `y`. "
    "Entry k must belong to class k. Revisit step 1.4.",
)
def class_covariances(X, y):
    return _covs(X, y)[pd.unique(y)]


@mistake(
    "rows_as_variables",
    "Each matrix has an entry for each pair of the class's rows, and should have one for each "
    "pair of predictors. `np.cov` takes rows as variables unless told otherwise. Revisit step "
    "1.3.",
)
def class_covariances(X, y):
    return [np.cov(rows) for rows in _groups(X, y)]


@mistake(
    "one_mean_for_all_columns",
    "This is right for one predictor only: each class is centred on one number, the mean of all "
    "its entries. Each column has a mean of its own. Revisit step 1.2.",
)
def class_covariances(X, y):
    residuals = [rows - rows.mean() for rows in _groups(X, y)]
    return np.array([each.T @ each / (len(each) - 1) for each in residuals])


@mistake(
    "library_fit",
    "This reads the covariances from a fitted model. Build them from the residuals, as in steps "
    "1.2 to 1.4.",
)
def class_covariances(X, y):
    return QDA().fit(X, y).covariances_


@mistake("library_fit")
def class_covariances(X, y):
    return QuadraticDiscriminantAnalysis(store_covariance=True).fit(X, y).covariance_


@wrong("right only for two classes")
def class_covariances(X, y):
    return _covs(X, y)[:2]


@wrong("right only for balanced classes")
def class_covariances(X, y):
    counts = np.bincount(y)
    return _covs(X, y) * (counts - 1)[:, None, None] / (counts.mean() - 1)


@wrong("right only for sorted labels")
def class_covariances(X, y):
    return _covs(X, np.sort(y))


@wrong("right only for two predictors")
def class_covariances(X, y):
    return _covs(X[:, :2], y)


@wrong("right only for floats")
def class_covariances(X, y):
    return _covs(X, y).astype(X.dtype)


@wrong("right only for a few rows")
def class_covariances(X, y):
    return _covs(X[:200], y[:200])


@right("pandas")
def class_covariances(X, y):
    return [rows.cov().to_numpy() for _, rows in pd.DataFrame(X).groupby(y)]


@right("one outer product at a time")
def class_covariances(X, y):
    covs = np.zeros((y.max() + 1, X.shape[1], X.shape[1]))
    for k, rows in enumerate(_groups(X, y)):
        for residual in rows - rows.mean(axis=0):
            covs[k] += np.outer(residual, residual) / (len(rows) - 1)
    return covs


# qda_discriminants


@mistake(
    "determinant_missing",
    "The scores lack the log-determinant, which favours the widest class. LDA could drop that "
    "term, but here it depends on k. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return np.log(priors) - _distances(X, means, inv(covs)) / 2


@mistake(
    "determinant_sign",
    "The log-determinant has the wrong sign, so a wide class is rewarded for its width. "
    "In the density the determinant is below the line. Revisit step 2.2.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs) + np.log(det(covs))


@mistake(
    "determinant_half_missing",
    "The log-determinant counts twice as much as it should. "
    "The density has the square root of the determinant. Revisit step 2.2.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs) - np.log(det(covs)) / 2


@mistake(
    "determinant_without_log",
    "The determinant enters as it is, although every other factor of the density "
    "has been through the logarithm. Revisit step 2.2.",
)
def qda_discriminants(X, priors, means, covs):
    return np.log(priors) - (_distances(X, means, inv(covs)) + det(covs)) / 2


@mistake(
    "prior_missing",
    "The scores ignore `priors`, so a rare class competes as if it were common. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, 1, means, covs)


@mistake(
    "prior_without_log",
    "The priors are added as they are, but the score is the logarithm of a product. "
    "Revisit step 2.2.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, 1, means, covs) + priors


@mistake(
    "distance_half_missing",
    "The scores fall off twice as fast as they should away from each mean. "
    "Look at the factor in front of the squared distance. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs) - _distances(X, means, inv(covs)) / 2


@mistake(
    "not_inverted",
    "The distances use each covariance where its inverse belongs, so a wide class "
    "seems far from everything. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return np.log(priors) - (_distances(X, means, covs) + np.log(det(covs))) / 2


@mistake(
    "quadratic_term_dropped",
    "The scores are linear in x, as in LDA. With a covariance for each class "
    "the term that is quadratic in x no longer cancels. Revisit steps 2.3 and 3.1.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs) + _distances(X, 0 * means, inv(covs)) / 2


@mistake(
    "distance_sign",
    "The scores rise with the distance from each mean, so the furthest class wins. Look at the "
    "sign in front of the squared distance. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs) + _distances(X, means, inv(covs))


@mistake(
    "transposed",
    "The result has a row for each class. Give each class a column, so that the shape is (n, K), "
    "and check again. Revisit step 2.3.",
)
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs).T


@wrong("right only for two classes")
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors[:2], means[:2], covs[:2])


@wrong("right only for uncorrelated predictors")
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, _diagonal(covs))


@wrong("right only for up to two predictors")
def qda_discriminants(X, priors, means, covs):
    return _delta(X[:, :2], priors, means[:, :2], covs[:, :2, :2])


@wrong("right only for floats")
def qda_discriminants(X, priors, means, covs):
    return _delta(X, priors, means, covs).astype(X.dtype)


@wrong("a constant, which is zero up to a constant in each row")
def qda_discriminants(X, priors, means, covs):
    return np.zeros((len(X), len(priors)))


@right("with no constant dropped")
def qda_discriminants(X, priors, means, covs):
    densities = [multivariate_normal(mean, cov).logpdf(X) for mean, cov in zip(means, covs)]
    return np.log(priors) + np.column_stack(densities)


@right("multiplied out, entry by entry")
def qda_discriminants(X, priors, means, covs):
    terms = []
    for prior, mean, cov in zip(priors, means, covs):
        precision = inv(cov)
        constant = math.log(prior / math.sqrt(det(cov))) - mean @ precision @ mean / 2
        terms.append((precision, mean, constant))
    return [[x @ A @ (mean - x / 2) + constant for A, mean, constant in terms] for x in X]


# qda_predict


@mistake(
    "is_lda",
    "These are LDA's predictions: all the classes are given one pooled covariance. "
    "Each needs its own. Revisit section 4.",
)
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _pooled(X_train, y_train)).argmax(axis=1)


@mistake(
    "argmin",
    "Each row goes to its least probable class. A discriminant is a score, "
    "not a distance. Revisit section 4.",
)
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _covs(X_train, y_train)).argmin(axis=1)


@mistake(
    "priors_ignored",
    "Rows near a boundary go to the rarer class, as if the priors were equal. "
    "Check that they reach the scores. Revisit section 4.",
)
def qda_predict(X_train, y_train, X_new):
    scores = _scores(X_train, y_train, X_new, _covs(X_train, y_train))
    return (scores - np.log(np.bincount(y_train))).argmax(axis=1)


@mistake(
    "training_rows_scored",
    "These are predictions for the training rows. Estimate from those, "
    "and then score the new ones. Revisit section 4.",
)
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_train, _covs(X_train, y_train)).argmax(axis=1)


@mistake(
    "library_fit",
    "This hands the work to a library's QDA. Assemble it from your own functions, as in section 4.",
)
def qda_predict(X_train, y_train, X_new):
    return QuadraticDiscriminantAnalysis().fit(X_train, y_train).predict(X_new)


@mistake("library_fit")
def qda_predict(X_train, y_train, X_new):
    return QDA().fit(X_train, y_train).predict(X_new)


@mistake(
    "wrong_axis",
    "There is one result for each class, and there should be one for each new row. Look for the "
    "largest score along each row. Revisit section 4.",
)
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _covs(X_train, y_train)).argmax(axis=0)


@wrong("divides each scatter by n_k")
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _covs(X_train, y_train, ddof=0)).argmax(axis=1)


@wrong("right only for two classes")
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _covs(X_train, y_train))[:, :2].argmax(axis=1)


@wrong("right only for uncorrelated predictors")
def qda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _diagonal(_covs(X_train, y_train))).argmax(axis=1)


@wrong("right only for up to two predictors")
def qda_predict(X_train, y_train, X_new):
    X = X_train[:, :2]
    return _scores(X, y_train, X_new[:, :2], _covs(X, y_train)).argmax(axis=1)


@wrong("always the commonest class")
def qda_predict(X_train, y_train, X_new):
    return np.full(len(X_new), np.bincount(y_train).argmax())


@right("the largest count times density")
def qda_predict(X_train, y_train, X_new):
    heights = [
        len(rows) * multivariate_normal(rows.mean(axis=0), np.cov(rows.T)).pdf(X_new)
        for rows in _groups(X_train, y_train)
    ]
    return np.argmax(heights, axis=0)


@right("the least cost, with pandas and a Cholesky factor")
def qda_predict(X_train, y_train, X_new):
    costs = {}
    for k, rows in pd.DataFrame(X_train).groupby(y_train):
        factor = np.linalg.cholesky(rows.cov())
        white = np.linalg.solve(factor, (X_new - rows.mean().to_numpy()).T)
        costs[k] = (white**2).sum(axis=0) / 2 + np.log(factor.diagonal().prod() / len(rows))
    return pd.DataFrame(costs).idxmin(axis=1)


# covariance_parameters


@mistake(
    "variances_forgotten",
    "This counts the pairs of different predictors and leaves out the diagonal. "
    "The variances must be estimated too. Revisit step 5.1.",
)
def covariance_parameters(p, K, shared):
    return (1 if shared else K) * p * (p - 1) // 2


@mistake(
    "every_entry",
    "This counts every entry of the matrix, so each covariance is counted twice. Revisit step 5.1.",
)
def covariance_parameters(p, K, shared):
    return (1 if shared else K) * p**2


@mistake(
    "classes_ignored",
    "This counts one matrix even when `shared` is False. How many does QDA estimate? "
    "Revisit step 5.2.",
)
def covariance_parameters(p, K, shared):
    return p * (p + 1) // 2


@mistake(
    "sharing_ignored",
    "This counts a matrix for each class even when `shared` is True. "
    "How many does LDA estimate? Revisit step 5.2.",
)
def covariance_parameters(p, K, shared):
    return K * p * (p + 1) // 2


@mistake(
    "sharing_reversed",
    "The two cases are swapped: `shared` is True for LDA, which has the fewer parameters. "
    "Revisit step 5.2.",
)
def covariance_parameters(p, K, shared):
    return (K if shared else 1) * p * (p + 1) // 2


@mistake(
    "means_counted",
    "The count is too large by K times p, which is the number of entries in the means. "
    "Count the covariances alone. Revisit step 5.2.",
)
def covariance_parameters(p, K, shared):
    return (1 if shared else K) * p * (p + 1) // 2 + K * p


@wrong("right only for two classes")
def covariance_parameters(p, K, shared):
    return (1 if shared else 2) * p * (p + 1) // 2


@wrong("halves too early, which is right only for odd p")
def covariance_parameters(p, K, shared):
    return (1 if shared else K) * p * ((p + 1) // 2)


@right("counts the upper triangle")
def covariance_parameters(p, K, shared):
    entries = len(np.triu_indices(p)[0])
    return entries if shared else K * entries


@right("variances and pairs")
def covariance_parameters(p, K, shared):
    return sum(p + math.comb(p, 2) for _ in range(1 if shared else K))


# naive_bayes_covariances


@mistake(
    "standard_deviations",
    "The diagonals hold standard deviations. A covariance matrix holds their squares. "
    "Revisit step 6.3.",
)
def naive_bayes_covariances(X, y):
    return np.sqrt(_diagonal(_covs(X, y)))


@mistake("standard_deviations")
def naive_bayes_covariances(X, y):
    return np.array([np.diag(rows.std(axis=0)) for rows in _groups(X, y)])


@mistake(
    "pooled",
    "Every class gets the same pooled variances. Naive Bayes gives up the correlations, "
    "but each class keeps its own spreads. Revisit step 6.3.",
)
def naive_bayes_covariances(X, y):
    return _diagonal(_pooled(X, y))


@mistake(
    "divisor_n_k",
    "Each variance is too small by the factor (n_k - 1)/n_k, as `np.var` gives by default. "
    "Revisit step 6.3.",
)
def naive_bayes_covariances(X, y):
    return _diagonal(_covs(X, y, ddof=0))


@mistake(
    "correlations_kept",
    "These are QDA's full covariances. What does independence within a class "
    "put off the diagonal? Revisit step 6.2.",
)
def naive_bayes_covariances(X, y):
    return _covs(X, y)


@mistake(
    "variances_only",
    "The variances are right, but each class has a vector of them. "
    "Put each vector on the diagonal of a (p, p) matrix. Revisit step 6.3.",
)
def naive_bayes_covariances(X, y):
    return np.array([rows.var(axis=0, ddof=1) for rows in _groups(X, y)])


@mistake(
    "library_fit",
    "This reads the variances from a fitted model. Compute them from the rows, as in step 6.3.",
)
def naive_bayes_covariances(X, y):
    return np.array([np.diag(variances) for variances in GaussianNB().fit(X, y).var_])


@mistake("library_fit")
def naive_bayes_covariances(X, y):
    return np.array([np.diag(variances) for variances in NaiveBayes().fit(X, y).variances_])


@wrong("right only for two classes")
def naive_bayes_covariances(X, y):
    return _diagonal(_covs(X, y))[:2]


@wrong("right only for sorted labels")
def naive_bayes_covariances(X, y):
    return _diagonal(_covs(X, np.sort(y)))


@wrong("right only for two predictors")
def naive_bayes_covariances(X, y):
    return _covs(X, y) * np.eye(2)


@wrong("right only for floats")
def naive_bayes_covariances(X, y):
    return _diagonal(_covs(X, y)).astype(X.dtype)


@right("the full covariances, masked")
def naive_bayes_covariances(X, y):
    return _diagonal(_covs(X, y))


@right("pandas and lists")
def naive_bayes_covariances(X, y):
    return [np.diag(row).tolist() for row in pd.DataFrame(X).groupby(y).var().to_numpy()]


# category_shares


@mistake(
    "not_smoothed",
    "These are the plain shares, whatever `alpha` is. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, levels))


@mistake(
    "denominator_not_grown",
    "Each row adds up to more than 1, as if `alpha` had gone into the counts but not into the "
    "class's size. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return (_counts(x, y, levels) + alpha) / np.bincount(y)[:, None]


@mistake(
    "alpha_added_once",
    "Each row adds up to more than 1, as if the class had grown by a single `alpha`. It gains "
    "that many rows for every level. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return (_counts(x, y, levels) + alpha) / (np.bincount(y)[:, None] + alpha)


@mistake(
    "alpha_always_one",
    "This is right only when `alpha` is 1. Is that value written into the function? Revisit step "
    "7.3.",
)
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, levels) + 1)


@mistake(
    "class_given_level",
    "The columns add up to 1, so these are the shares of the classes within each level. Naive "
    "Bayes needs the shares of the levels within each class. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, levels).T + alpha).T


@mistake(
    "counts",
    "These are the smoothed counts. Shares add up to 1 within each class. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return _counts(x, y, levels) + alpha


@mistake(
    "unseen_level_dropped",
    "A level that no training row has gets no column, but a new row may have it. Take the number "
    "of columns from `levels`. Revisit step 7.3.",
)
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, x.max() + 1) + alpha)


@mistake("unseen_level_dropped")
def category_shares(x, y, levels, alpha):
    return _by_row(pd.crosstab(y, x).to_numpy() + alpha)


@mistake(
    "library_fit",
    "This reads the table from a fitted model. Count the rows yourself, as in step 7.3.",
)
def category_shares(x, y, levels, alpha):
    model = CategoricalNB(alpha=alpha, min_categories=levels).fit(x[:, None], y)
    return np.exp(model.feature_log_prob_[0])


@mistake("library_fit")
def category_shares(x, y, levels, alpha):
    return np.exp(MultinomialNB(alpha=alpha).fit(np.eye(levels)[x], y).feature_log_prob_)


@mistake("library_fit")
def category_shares(x, y, levels, alpha):
    return NaiveBayes().fit(pd.DataFrame({"x": x.astype(str)}), y).tables_["x"]


@wrong("right only for two classes")
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, levels) + alpha)[:2]


@wrong("right only for a whole number alpha")
def category_shares(x, y, levels, alpha):
    return _by_row(_counts(x, y, levels) + int(alpha))


@right("pandas")
def category_shares(x, y, levels, alpha):
    table = pd.crosstab(y, x).reindex(columns=range(levels), fill_value=0) + alpha
    return table.div(table.sum(axis=1), axis=0)


@right("entry by entry")
def category_shares(x, y, levels, alpha):
    return [
        [
            (np.sum(x[y == k] == c) + alpha) / (np.sum(y == k) + alpha * levels)
            for c in range(levels)
        ]
        for k in range(y.max() + 1)
    ]


# The investigation


@mistake(
    "all_training_rows_scored",
    "`qda_training` holds the errors on all 320 rows of `train`, most of which the small fits "
    "never saw. Score each fit on its own `n` rows.",
)
def qda_curves(train, test, measurements, sizes):
    qda_training = [_error(train[:n], train, measurements) for n in sizes]
    qda_test = [_error(train[:n], test, measurements) for n in sizes]


@mistake(
    "size_ignored",
    "Each curve is flat, at the errors of a fit to all 320 rows. Fit to the first `n` alone.",
)
def qda_curves(train, test, measurements, sizes):
    qda_training = [_error(train, train, measurements) for n in sizes]
    qda_test = [_error(train, test, measurements) for n in sizes]


@mistake(
    "test_rows_cut",
    "`qda_test` holds the errors on the first `n` test rows. Every fit should face the whole of "
    "`test`.",
)
def qda_curves(train, test, measurements, sizes):
    qda_training = [_error(train[:n], train[:n], measurements) for n in sizes]
    qda_test = [_error(train[:n], test[:n], measurements) for n in sizes]


@mistake(
    "accuracies",
    "These are the shares that are classified rightly. An error rate is the share that is not.",
)
def qda_curves(train, test, measurements, sizes):
    qda_training = [1 - _error(train[:n], train[:n], measurements) for n in sizes]
    qda_test = [1 - _error(train[:n], test, measurements) for n in sizes]


@right("series, from the course's QDA")
def qda_curves(train, test, measurements, sizes):
    qda_training, qda_test = pd.Series(0.0, sizes), pd.Series(0.0, sizes)
    for n in sizes:
        first = train.head(n)
        model = QDA().fit(first[measurements], first["malignant"])
        qda_training[n] = 1 - model.score(first[measurements], first["malignant"])
        qda_test[n] = 1 - model.score(test[measurements], test["malignant"])


@mistake(
    "is_qda",
    "These are QDA's errors. Naive Bayes hands the diagonal covariances to `qda_discriminants`. "
    "Revisit step 6.2.",
)
def naive_test(train, test, measurements, sizes):
    naive_test = [_error(train[:n], test, measurements) for n in sizes]


@mistake(
    "size_ignored",
    "The curve is flat, at the error of a fit to all 320 rows. Fit to the first `n` alone.",
)
def naive_test(train, test, measurements, sizes):
    naive_test = [
        _error(train, test, measurements, lambda X, y: _diagonal(_covs(X, y))) for n in sizes
    ]


@right("the course's naive Bayes")
def naive_test(train, test, measurements, sizes):
    fits = [NaiveBayes().fit(train[measurements][:n], train["malignant"][:n]) for n in sizes]
    naive_test = [1 - fit.score(test[measurements], test["malignant"]) for fit in fits]


@wrong("the training errors left out")
def learning_figure(sizes, qda_test, naive_test):
    plt.plot(sizes, qda_test, sizes, naive_test)
    plt.gca().set(xlabel="Training rows", ylabel="Error rate")


@right("pandas, in percentages")
def learning_figure(sizes, qda_training, qda_test, naive_test):
    curves = {"QDA, training": qda_training, "QDA": qda_test, "naive Bayes": naive_test}
    (100 * pd.DataFrame(curves, sizes)).plot(logx=True, xlabel="Training rows", ylabel="Error (%)")
