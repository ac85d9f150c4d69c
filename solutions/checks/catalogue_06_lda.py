import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.linalg import det, inv, solve
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils import extmath

from course_utils import LDA
from grader.checks import mistake, right, wrong


def _softmax(scores, axis=None):
    return np.exp(scores - logsumexp(scores, axis=axis, keepdims=True))


def _groups(X, y):
    return [X[y == k] for k in range(y.max() + 1)]


def _priors(y):
    return np.bincount(y) / len(y)


def _means(X, y):
    return np.array([rows.mean(axis=0) for rows in _groups(X, y)])


def _scatter(X, y):
    residuals = X - _means(X, y)[y]
    return residuals.T @ residuals


def _pooled(X, y):
    return _scatter(X, y) / (len(y) - y.max() - 1)


def _cov(rows, ddof=1):
    return np.atleast_2d(np.cov(rows, rowvar=False, ddof=ddof))


def _distances(X, mean, precision):
    return ((X - mean) @ precision * (X - mean)).sum(axis=1)


def _constant(X):
    return X.shape[1] * np.log(2 * np.pi)


def _log_density(X, mean, cov):
    return -(_constant(X) + np.log(det(cov)) + _distances(X, mean, inv(cov))) / 2


def _delta(X, log_priors, means, precision, half=0.5):
    return X @ precision @ means.T - half * np.diag(means @ precision @ means.T) + log_priors


def _line(priors, means, precision, k, l):
    slopes = precision @ (means[k] - means[l])
    return np.log(priors[k] / priors[l]) - (means[k] + means[l]) @ slopes / 2, slopes


def _scores(X, y, X_new, cov):
    return _delta(X_new, np.log(_priors(y)), _means(X, y), inv(cov))


def _gap(X, y):
    return X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)


def _day_errors(train, test, hours):
    """The error rates from the first hour, the second, and both."""
    return np.array(
        [
            1
            - LDA()
            .fit(train[used].to_numpy(), train["working"])
            .score(test[used].to_numpy(), test["working"])
            for used in (hours[:1], hours[1:], hours)
        ]
    )


def _correlation(cov):
    return cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1])


# lda_threshold


@mistake(
    "midpoint",
    "This is the midpoint of the means, which is the boundary only when the priors are equal. "
    "The commoner class should get more room. Revisit step 1.5.",
)
def lda_threshold(priors, means, variance):
    return (means[0] + means[1]) / 2


@mistake(
    "ratio_inverted",
    "The threshold moves the right distance from the midpoint, but towards the commoner class. "
    "Check which prior is on top, and the order of the means below. Revisit step 1.5.",
)
def lda_threshold(priors, means, variance):
    return means.mean() + variance * np.log(priors[1] / priors[0]) / (means[1] - means[0])


@mistake(
    "variance_squared",
    "The shift from the midpoint is too large by a factor of `variance`. "
    "That argument is already the square of the standard deviation. Revisit step 1.5.",
)
def lda_threshold(priors, means, variance):
    return means.mean() + variance**2 * np.log(priors[0] / priors[1]) / (means[1] - means[0])


@mistake(
    "variance_missing",
    "The shift from the midpoint ignores `variance`. The more the classes overlap, "
    "the more the priors should matter. Revisit step 1.5.",
)
def lda_threshold(priors, means, variance):
    return means.mean() + np.log(priors[0] / priors[1]) / (means[1] - means[0])


@mistake(
    "means_assumed_rising",
    "This is right only when class 1 has the larger mean. The gap between the means has a sign, "
    "which decides the direction of the shift. Revisit step 1.5.",
)
def lda_threshold(priors, means, variance):
    return means.mean() + variance * np.log(priors[0] / priors[1]) / abs(means[1] - means[0])


@mistake(
    "ratio_without_log",
    "The ratio of the priors enters as it is, so even equal priors would shift the threshold. "
    "What happened to the priors in step 1.2?",
)
def lda_threshold(priors, means, variance):
    return means.mean() + variance * (priors[0] / priors[1]) / (means[1] - means[0])


@wrong("rounds the midpoint of integers down")
def lda_threshold(priors, means, variance):
    midpoint = means.mean(dtype=means.dtype)
    return midpoint + variance * np.log(priors[0] / priors[1]) / (means[1] - means[0])


@right("the root of the difference of two lines")
def lda_threshold(priors, means, variance):
    slopes = means / variance
    intercepts = np.log(priors) - means**2 / (2 * variance)
    return (intercepts[0] - intercepts[1]) / (slopes[1] - slopes[0])


@right("plain Python")
def lda_threshold(priors, means, variance):
    (a, b), (pi_a, pi_b) = means.tolist(), priors.tolist()
    return (a * a - b * b + 2 * variance * math.log(pi_b / pi_a)) / (2 * (a - b))


# class_priors


@mistake(
    "counts",
    "These are the numbers of rows in each class. Priors are probabilities, "
    "so they add up to 1. Revisit step 2.1.",
)
def class_priors(y):
    return np.bincount(y)


@mistake(
    "uniform",
    "Every class gets the same prior, however often it occurs in `y`. Revisit step 2.1.",
)
def class_priors(y):
    return np.full(y.max() + 1, 1 / (y.max() + 1))


@mistake(
    "order_of_appearance",
    "The shares are right, but in the order in which the classes first appear in `y`. "
    "Entry k must belong to class k. Revisit step 2.1.",
)
def class_priors(y):
    return [np.mean(y == k) for k in pd.unique(y)]


@mistake(
    "order_of_size",
    "The shares are right, but sorted from the commonest class to the rarest, as pandas' "
    "`value_counts` leaves them. Entry k must belong to class k. Revisit step 2.1.",
)
def class_priors(y):
    return pd.Series(y).value_counts(normalize=True).to_numpy()


@mistake(
    "last_class_missing",
    "The last class has no prior. The codes run from 0 to K - 1, so K is one more than the "
    "largest. Revisit step 2.1.",
)
def class_priors(y):
    return _priors(y)[:-1]


@wrong("right only for two classes")
def class_priors(y):
    return [1 - y.mean(), y.mean()]


@wrong("right only for up to three classes")
def class_priors(y):
    return _priors(y)[:3]


@wrong("counts in a type that overflows at 128")
def class_priors(y):
    return np.bincount(y).astype(np.int8) / len(y)


@right("a list")
def class_priors(y):
    return [list(y).count(k) / len(y) for k in sorted(set(y))]


@right("pandas")
def class_priors(y):
    return pd.Series(y).value_counts(normalize=True).sort_index()


# class_means


@mistake(
    "divided_by_n",
    "Each mean is shrunk by its class's share of the rows, which suggests dividing by n. "
    "How many rows went into that class's sum? Revisit step 2.2.",
)
def class_means(X, y):
    return np.array([rows.sum(axis=0) for rows in _groups(X, y)]) / len(y)


@mistake(
    "transposed",
    "The means are right, but each class has a column. Give each class a row, "
    "so that the shape is (K, p). Revisit step 2.2.",
)
def class_means(X, y):
    return _means(X, y).T


@mistake(
    "two_classes_only",
    "Only classes 0 and 1 get a mean. Find the number of classes from `y`. Revisit step 2.2.",
)
def class_means(X, y):
    return np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])


@mistake(
    "predictors_averaged",
    "Each class gets one number, the mean of all its predictors together. "
    "Average down the rows only, and keep the columns apart. Revisit step 2.2.",
)
def class_means(X, y):
    return np.array([rows.mean() for rows in _groups(X, y)])


@mistake(
    "order_of_appearance",
    "The means are right, but in the order in which the classes first appear in `y`. "
    "Row k must belong to class k. Revisit step 2.2.",
)
def class_means(X, y):
    return _means(X, y)[pd.unique(y)]


@mistake(
    "last_class_missing",
    "The last class has no mean. The codes run from 0 to K - 1, so K is one more than the "
    "largest. Revisit step 2.2.",
)
def class_means(X, y):
    return _means(X, y)[:-1]


@mistake(
    "fractions_cut_off",
    "When `X` holds integers, the means lose their fractions. An array made like `X`, as by "
    "`np.zeros_like`, can hold only integers too. Revisit step 2.2.",
)
def class_means(X, y):
    return _means(X, y).astype(X.dtype)


@mistake(
    "library_fit",
    "This reads the means from a fitted model. Average the rows yourself, as in step 2.2.",
)
def class_means(X, y):
    return LDA().fit(X, y).means_


@mistake("library_fit")
def class_means(X, y):
    return LinearDiscriminantAnalysis().fit(X, y).means_


@wrong("right only for sorted labels")
def class_means(X, y):
    return [rows.mean(axis=0) for rows in np.split(X, np.cumsum(np.bincount(y))[:-1])]


@wrong("right only for two predictors")
def class_means(X, y):
    return _means(X, y)[:, :2]


@wrong("right only for a few rows")
def class_means(X, y):
    return _means(X[:100], y[:100])


@right("pandas")
def class_means(X, y):
    return pd.DataFrame(X).groupby(y).mean()


@right("an indicator matrix")
def class_means(X, y):
    member = np.eye(y.max() + 1)[y]
    return member.T @ X / member.sum(axis=0)[:, None]


# pooled_covariance


@mistake(
    "divisor_n",
    "Every entry is too small by the factor (n - K)/n, which suggests dividing by n. "
    "Estimating the class means costs degrees of freedom: how many remain? Revisit step 2.5.",
)
def pooled_covariance(X, y):
    return _scatter(X, y) / len(y)


@mistake(
    "divisor_n_minus_1",
    "Every entry is a little too small, as if divided by n - 1, which is what `np.cov` does. "
    "That allows for one estimated mean: how many are there here? Revisit step 2.5.",
)
def pooled_covariance(X, y):
    return _scatter(X, y) / (len(y) - 1)


@mistake(
    "divisor_n_minus_2",
    "This is right for two classes and too small for three, as if always divided by n - 2. "
    "Each class's mean costs one degree of freedom. Revisit step 2.5.",
)
def pooled_covariance(X, y):
    return _scatter(X, y) / (len(y) - 2)


@mistake(
    "not_divided",
    "This is the sum of the outer products, which grows with the number of rows. "
    "A covariance is an average. Revisit step 2.5.",
)
def pooled_covariance(X, y):
    return _scatter(X, y)


@mistake(
    "overall_mean",
    "The rows are centred on the mean of all the data, so the distance between the classes "
    "is counted as spread within them. Revisit step 2.3.",
)
def pooled_covariance(X, y):
    return _cov(X, ddof=y.max() + 1)


@mistake("overall_mean")
def pooled_covariance(X, y):
    return _cov(X)


@mistake("overall_mean")
def pooled_covariance(X, y):
    return np.cov(X.T)


@mistake(
    "classes_unweighted",
    "This is the plain average of the classes' covariances, so a class of 2 rows counts as much "
    "as one of 2,000. Every row should count once. Revisit step 2.4.",
)
def pooled_covariance(X, y):
    return np.mean([_cov(rows) for rows in _groups(X, y)], axis=0)


@mistake(
    "weighted_by_priors",
    "Each class's covariance is weighted by its share of the rows. That is close, but a class "
    "of n_k rows brings only n_k - 1 degrees of freedom. Revisit steps 2.4 and 2.5.",
)
def pooled_covariance(X, y):
    return sum(len(rows) / len(y) * _cov(rows) for rows in _groups(X, y))


@mistake(
    "library_fit",
    "This reads the covariance from a fitted model. Build it from the residuals, "
    "as in steps 2.3 to 2.5.",
)
def pooled_covariance(X, y):
    return LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).covariance_


@mistake(
    "inner_products",
    "All the entries are equal, because each residual has given one number and not a matrix. For "
    "a 1-D array, `.T` does nothing and `r @ r.T` is the inner product. Revisit step 2.4.",
)
def pooled_covariance(X, y):
    return np.full((X.shape[1], X.shape[1]), np.trace(_pooled(X, y)))


@mistake(
    "rows_by_rows",
    "The result is (n, n), with an entry for each pair of rows. A covariance has one for each "
    "pair of predictors. Revisit step 2.4.",
)
def pooled_covariance(X, y):
    residuals = X - _means(X, y)[y]
    return residuals @ residuals.T / (len(y) - y.max() - 1)


@mistake(
    "divided_twice",
    "The classes' covariances are added up and then divided by n - K, but each has been divided "
    "already, as `np.cov` does. It is the scatters that add. Revisit steps 2.4 and 2.5.",
)
def pooled_covariance(X, y):
    return sum(_cov(rows) for rows in _groups(X, y)) / (len(y) - y.max() - 1)


@mistake(
    "scatter_from_n_k",
    "This is too large, as if each class's covariance had been multiplied by n_k to recover its "
    "scatter. What does `np.cov` divide by? Revisit steps 2.4 and 2.5.",
)
def pooled_covariance(X, y):
    return sum(len(rows) * _cov(rows) for rows in _groups(X, y)) / (len(y) - y.max() - 1)


@mistake(
    "fractions_cut_off",
    "This is right for floats, but when `X` holds integers the residuals lose their fractions. A "
    "copy of `X` can hold only integers too. Revisit step 2.3.",
)
def pooled_covariance(X, y):
    residuals = (X - _means(X, y)[y]).astype(X.dtype)
    return residuals.T @ residuals / (len(y) - y.max() - 1)


@mistake("library_fit")
def pooled_covariance(X, y):
    return LDA().fit(X, y).covariance_


@wrong("right only for uncorrelated predictors")
def pooled_covariance(X, y):
    return np.diag(np.diag(_pooled(X, y)))


@wrong("right only for sorted labels")
def pooled_covariance(X, y):
    return _pooled(X, np.sort(y))


@wrong("right only for a few rows")
def pooled_covariance(X, y):
    return _pooled(X[:100], y[:100])


@right("one outer product at a time")
def pooled_covariance(X, y):
    means = _means(X, y)
    total = sum(np.outer(x - means[k], x - means[k]) for x, k in zip(X, y))
    return total / (len(y) - len(means))


@right("pandas, class by class")
def pooled_covariance(X, y):
    groups = pd.DataFrame(X).groupby(y)
    return sum((len(rows) - 1) * rows.cov() for _, rows in groups) / (len(y) - groups.ngroups)


# mvn_log_density


@mistake(
    "density_itself",
    "These are the densities, and the exercise asks for their logarithms. Revisit step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return np.exp(_log_density(X, mean, cov))


@mistake(
    "determinant_missing",
    "Every value is off by half the log-determinant of `cov`. A wider bell must be lower, "
    "or it would hold more than probability 1. Revisit step 3.3.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "determinant_without_log",
    "The determinant enters as it is, although every other factor of the density "
    "has been through the logarithm. Revisit step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + det(cov) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "constant_for_one_predictor",
    "This is right for one predictor and off by a constant for two. "
    "Each of the p coordinates brings its own factor with 2π in it. Revisit step 3.1.",
)
def mvn_log_density(X, mean, cov):
    return -(np.log(2 * np.pi * det(cov)) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "constant_missing",
    "Every value is too high by about 0.92 for each predictor: the term with 2π is missing. "
    "A classifier may drop it, but a density may not. Revisit step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return -(np.log(det(cov)) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "not_inverted",
    "The value at the mean is right, but it falls off faster where the spread is larger. "
    "The distance should divide by the spread, not multiply by it. Revisit step 3.2.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + np.log(det(cov)) + _distances(X, mean, cov)) / 2


@mistake(
    "half_missing",
    "The value at the mean is right, but it falls off twice as fast as it should. "
    "Look at the factor in front of the squared distance. Revisit step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + np.log(det(cov))) / 2 - _distances(X, mean, inv(cov))


@mistake(
    "all_pairs_of_rows",
    "The result is (n, n): a matrix product has paired every row with every other row. "
    "The distance in step 3.2 pairs each row with itself only.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + np.log(det(cov)) + (X - mean) @ inv(cov) @ (X - mean).T) / 2


@mistake(
    "bars_as_absolute_value",
    "The result does not have one value for each row, as happens when the bars around Σ are read "
    "as an absolute value. They mean the determinant. Revisit step 3.3.",
)
def mvn_log_density(X, mean, cov):
    return -(_constant(X) + np.log(abs(cov)) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "constant_counts_rows",
    "Every value is off by a constant that depends on the number of rows. The term with 2π counts "
    "the predictors. Revisit step 3.1.",
)
def mvn_log_density(X, mean, cov):
    constant = len(X) * np.log(2 * np.pi)
    return -(constant + np.log(det(cov)) + _distances(X, mean, inv(cov))) / 2


@mistake(
    "underflow",
    "This is right near the mean, but far away the density rounds to 0 before its logarithm is "
    "taken. Add the logarithms of the factors, with no exponential. Revisit step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return np.log(np.exp(-_distances(X, mean, inv(cov)) / 2) / np.sqrt(det(2 * np.pi * cov)))


@mistake(
    "library",
    "This hands the whole job to SciPy. Write out the three terms of step 3.4.",
)
def mvn_log_density(X, mean, cov):
    return multivariate_normal(mean, cov).logpdf(X)


@mistake("library")
def mvn_log_density(X, mean, cov):
    return multivariate_normal.logpdf(X, mean, cov)


@mistake("library")
def mvn_log_density(X, mean, cov):
    return np.log(multivariate_normal(mean, cov).pdf(X))


@wrong("right only for uncorrelated predictors")
def mvn_log_density(X, mean, cov):
    return _log_density(X, mean, np.diag(np.diag(cov)))


@wrong("right only for up to two predictors")
def mvn_log_density(X, mean, cov):
    return _log_density(X[:, :2], mean[:2], cov[:2, :2])


@wrong("right only for floats")
def mvn_log_density(X, mean, cov):
    return _log_density(X, mean, cov).astype(X.dtype)


@right("with a Cholesky factor")
def mvn_log_density(X, mean, cov):
    factor = np.linalg.cholesky(cov)
    z = solve(factor, (X - mean).T)
    return -(_constant(X) + (z**2).sum(axis=0)) / 2 - np.log(factor.diagonal()).sum()


@right("row by row")
def mvn_log_density(X, mean, cov):
    height = 1 / math.sqrt(det(2 * math.pi * cov))
    return [math.log(height) - (x - mean) @ inv(cov) @ (x - mean) / 2 for x in X]


# lda_discriminants


@mistake(
    "prior_missing",
    "The scores ignore `priors`, so a rare class competes as if it were common. "
    "The prior depends on k and cannot be dropped. Revisit step 4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, 0, means, inv(cov))


@mistake(
    "prior_without_log",
    "The priors are added as they are, but the score is the logarithm of a product. "
    "Revisit step 4.1.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, priors, means, inv(cov))


@mistake(
    "half_missing",
    "A term that is quadratic in the means is twice as large as it should be. "
    "Follow the factor ½ through the expansion. Revisit steps 4.3 and 4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, inv(cov), half=1)


@mistake("half_missing")
def lda_discriminants(X, priors, means, cov):
    return np.log(priors) - np.column_stack([_distances(X, mean, inv(cov)) for mean in means])


@mistake(
    "not_inverted",
    "The scores use the covariance where its inverse belongs, so the noisiest predictor "
    "gets the most say. Revisit step 4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, cov)


@mistake(
    "elementwise_inverse",
    "The scores use the reciprocal of each entry of `cov`, as `1 / cov` or `cov ** -1` gives. "
    "Step 4.4 needs the inverse of the matrix.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, 1 / cov)


@mistake(
    "mean_term_added",
    "The slopes are right, but the term that is quadratic in the mean has the wrong sign. "
    "Revisit steps 4.3 and 4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, inv(cov), half=-0.5)


@mistake(
    "prior_subtracted",
    "The log prior has the wrong sign, so the head start goes to the rare classes. Revisit step "
    "4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, -np.log(priors), means, inv(cov))


@mistake(
    "transposed",
    "The result has a row for each class. Give each class a column, so that the shape is (n, K), "
    "and check again. Revisit step 4.4.",
)
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, inv(cov)).T


@wrong("right only for two classes")
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors[:2]), means[:2], inv(cov))


@wrong("right only for uncorrelated predictors")
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, np.diag(1 / np.diag(cov)))


@wrong("right only for two predictors")
def lda_discriminants(X, priors, means, cov):
    return _delta(X[:, :2], np.log(priors), means[:, :2], inv(cov[:2, :2]))


@wrong("right only for floats")
def lda_discriminants(X, priors, means, cov):
    return _delta(X, np.log(priors), means, inv(cov)).astype(X.dtype)


@wrong("a constant, which is zero up to a constant in each row")
def lda_discriminants(X, priors, means, cov):
    return np.zeros((len(X), len(priors)))


@right("with no constant dropped")
def lda_discriminants(X, priors, means, cov):
    densities = [multivariate_normal(mean, cov).logpdf(X) for mean in means]
    return np.log(priors) + np.column_stack(densities)


@right("entry by entry")
def lda_discriminants(X, priors, means, cov):
    return [
        [(x - mean / 2) @ inv(cov) @ mean + math.log(prior) for prior, mean in zip(priors, means)]
        for x in X
    ]


# discriminant_posteriors


@mistake(
    "no_exponential",
    "The scores are divided by their sum as they are. They are logarithms, "
    "so undo that first. Revisit step 4.5.",
)
def discriminant_posteriors(delta):
    return delta / delta.sum(axis=1, keepdims=True)


@mistake("no_exponential")
def discriminant_posteriors(delta):
    shifted = delta - delta.max(axis=1, keepdims=True)
    return shifted / shifted.sum(axis=1, keepdims=True)


@mistake(
    "wrong_axis",
    "The columns add up to 1, and it is the rows that should: each row is one observation, "
    "shared out among the classes. Revisit step 4.5.",
)
def discriminant_posteriors(delta):
    return _softmax(delta, axis=0)


@mistake("wrong_axis")
def discriminant_posteriors(delta):
    return np.exp(delta) / np.exp(delta).sum(axis=0)


@mistake("wrong_axis")
def discriminant_posteriors(delta):
    weights = np.exp(delta - delta.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=0)


@mistake(
    "whole_table",
    "The whole table adds up to 1, and each row should do so by itself. "
    "Say which axis to sum over. Revisit step 4.5.",
)
def discriminant_posteriors(delta):
    return _softmax(delta)


@mistake("whole_table")
def discriminant_posteriors(delta):
    return np.exp(delta) / np.exp(delta).sum()


@mistake("whole_table")
def discriminant_posteriors(delta):
    return _softmax(delta - delta.max(axis=1, keepdims=True))


@mistake(
    "overflow",
    "This is right for moderate scores, but scores in the thousands give NaN, because their "
    "exponentials overflow or vanish. Revisit step 4.6.",
)
def discriminant_posteriors(delta):
    return np.exp(delta) / np.exp(delta).sum(axis=1, keepdims=True)


@mistake(
    "one_shift_for_all_rows",
    "Rows whose scores are far below the largest in the table give NaN. "
    "Each row needs a shift of its own. Revisit step 4.6.",
)
def discriminant_posteriors(delta):
    weights = np.exp(delta - delta.max())
    return weights / weights.sum(axis=1, keepdims=True)


@mistake(
    "totals_not_a_column",
    "The rows do not add up to 1, or the shapes clash: a vector with one entry for each row has "
    "been lined up with the columns. Keep it as an (n, 1) column. Revisit step 4.5.",
)
def discriminant_posteriors(delta):
    weights = np.exp(delta - delta.max(axis=1))
    return weights / weights.sum(axis=1)


@mistake("totals_not_a_column")
def discriminant_posteriors(delta):
    return np.exp(delta) / np.exp(delta).sum(axis=1)


@mistake(
    "fractions_cut_off",
    "When the scores are integers, the probabilities are cut down to 0. An array made like "
    "`delta`, as by `np.zeros_like`, can hold only integers too. Revisit step 4.5.",
)
def discriminant_posteriors(delta):
    return _softmax(delta, axis=1).astype(delta.dtype)


@mistake(
    "library",
    "This hands the softmax to a library. Write it yourself, as in steps 4.5 and 4.6.",
)
def discriminant_posteriors(delta):
    return softmax(delta, axis=1)


@mistake("library")
def discriminant_posteriors(delta):
    return np.exp(log_softmax(delta, axis=1))


@mistake("library")
def discriminant_posteriors(delta):
    return extmath.softmax(delta.astype(float))


@wrong("right only for two classes")
def discriminant_posteriors(delta):
    return _softmax(delta[:, :2], axis=1)


@wrong("changes its argument")
def discriminant_posteriors(delta):
    delta -= delta.max(axis=1, keepdims=True)
    return np.exp(delta) / np.exp(delta).sum(axis=1, keepdims=True)


@right("in log space")
def discriminant_posteriors(delta):
    return np.exp(delta - logsumexp(delta, axis=1, keepdims=True))


@right("lists")
def discriminant_posteriors(delta):
    weights = [[math.exp(score - max(row)) for score in row] for row in delta.tolist()]
    return [[weight / sum(row) for weight in row] for row in weights]


# lda_boundary


@mistake(
    "swapped",
    "Every sign is reversed: this is the score of class l minus that of class k. "
    "The result should be positive where class k wins. Revisit step 5.1.",
)
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, inv(cov), l, k)


@mistake(
    "priors_missing",
    "The slopes are right, but the line passes through the midpoint of the means whatever "
    "the priors are. Revisit step 5.2.",
)
def lda_boundary(priors, means, cov, k, l):
    return _line(np.ones(len(priors)), means, inv(cov), k, l)


@mistake(
    "ratio_inverted",
    "The slopes are right, but the intercept favours the rarer class. "
    "Which prior belongs on top? Revisit step 5.2.",
)
def lda_boundary(priors, means, cov, k, l):
    return _line(1 / priors, means, inv(cov), k, l)


@mistake(
    "square_of_the_gap",
    "The slopes are right, but the intercept has the square of the difference of the means "
    "where a difference of squares belongs. Revisit step 5.2.",
)
def lda_boundary(priors, means, cov, k, l):
    gap = means[k] - means[l]
    return np.log(priors[k] / priors[l]) - gap @ solve(cov, gap) / 2, solve(cov, gap)


@mistake(
    "not_inverted",
    "The slopes use the covariance where its inverse belongs. Revisit step 5.1.",
)
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, cov, k, l)


@mistake(
    "half_missing",
    "The slopes are right, but the part of the intercept that comes from the means is twice as "
    "large as it should be. Revisit step 5.2.",
)
def lda_boundary(priors, means, cov, k, l):
    slopes = solve(cov, means[k] - means[l])
    return np.log(priors[k] / priors[l]) - (means[k] + means[l]) @ slopes, slopes


@mistake(
    "intercept_is_a_vector",
    "The slopes are right, but the intercept is a vector. `*` multiplies entry by entry, and step "
    "5.2 needs a dot product.",
)
def lda_boundary(priors, means, cov, k, l):
    slopes = solve(cov, means[k] - means[l])
    return np.log(priors[k] / priors[l]) - (means[k] + means[l]) * slopes / 2, slopes


@mistake(
    "slopes_first",
    "Both parts are right, but the slopes come first. Return the intercept of step 5.2, and then "
    "the slopes.",
)
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, inv(cov), k, l)[::-1]


@wrong("right only for class 1 against class 0")
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, inv(cov), 1, 0)


@wrong("right only for uncorrelated predictors")
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, np.diag(1 / np.diag(cov)), k, l)


@wrong("right only for floats")
def lda_boundary(priors, means, cov, k, l):
    return _line(priors, means, inv(cov).astype(cov.dtype), k, l)


@right("the difference of two discriminants")
def lda_boundary(priors, means, cov, k, l):
    slopes = means @ inv(cov)
    intercepts = np.log(priors) - (slopes * means).sum(axis=1) / 2
    return intercepts[k] - intercepts[l], slopes[k] - slopes[l]


@right("read off at the origin and the unit vectors")
def lda_boundary(priors, means, cov, k, l):
    delta = _delta(
        np.vstack([np.zeros(len(cov)), np.eye(len(cov))]), np.log(priors), means, inv(cov)
    )
    origin, *units = (delta[:, k] - delta[:, l]).tolist()
    return [origin, [unit - origin for unit in units]]


# lda_predict


@mistake(
    "argmin",
    "Each row goes to its least probable class. A discriminant is a score, "
    "not a distance. Revisit section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _pooled(X_train, y_train)).argmin(axis=1)


@mistake(
    "largest_score",
    "Each row's result is its largest score. The prediction is the class that has that score. "
    "Revisit section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _pooled(X_train, y_train)).max(axis=1)


@mistake(
    "training_rows_scored",
    "These are predictions for the training rows. Estimate from those, "
    "and then score the new ones. Revisit section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_train, _pooled(X_train, y_train)).argmax(axis=1)


@mistake(
    "priors_ignored",
    "Rows near a boundary go to the rarer class, as if the priors were equal. "
    "Check that they reach the scores. Revisit section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return _delta(X_new, 0, _means(X_train, y_train), inv(_pooled(X_train, y_train))).argmax(axis=1)


@mistake(
    "library_fit",
    "This hands the work to a library's LDA. Assemble it from your own functions, as in section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return LinearDiscriminantAnalysis().fit(X_train, y_train).predict(X_new)


@mistake("library_fit")
def lda_predict(X_train, y_train, X_new):
    return LDA().fit(X_train, y_train).predict(X_new)


@mistake(
    "wrong_axis",
    "There is one result for each class, and there should be one for each new row. Look for the "
    "largest score along each row. Revisit section 6.",
)
def lda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _pooled(X_train, y_train)).argmax(axis=0)


@wrong("divides the scatter by n")
def lda_predict(X_train, y_train, X_new):
    cov = _scatter(X_train, y_train) / len(y_train)
    return _scores(X_train, y_train, X_new, cov).argmax(axis=1)


@wrong("right only for two classes")
def lda_predict(X_train, y_train, X_new):
    return _scores(X_train, y_train, X_new, _pooled(X_train, y_train))[:, :2].argmax(axis=1)


@wrong("right only for uncorrelated predictors")
def lda_predict(X_train, y_train, X_new):
    cov = np.diag(np.diag(_pooled(X_train, y_train)))
    return _scores(X_train, y_train, X_new, cov).argmax(axis=1)


@wrong("right only for two predictors")
def lda_predict(X_train, y_train, X_new):
    X = X_train[:, :2]
    return _scores(X, y_train, X_new[:, :2], _pooled(X, y_train)).argmax(axis=1)


@wrong("always the commonest class")
def lda_predict(X_train, y_train, X_new):
    return np.full(len(X_new), np.bincount(y_train).argmax())


@right("the largest prior times density")
def lda_predict(X_train, y_train, X_new):
    cov = _pooled(X_train, y_train)
    densities = [multivariate_normal(mean, cov).pdf(X_new) for mean in _means(X_train, y_train)]
    return (np.column_stack(densities) * _priors(y_train)).argmax(axis=1)


@right("the nearest mean after whitening, with a handicap for rare classes")
def lda_predict(X_train, y_train, X_new):
    whiten = inv(np.linalg.cholesky(_pooled(X_train, y_train))).T
    centres, handicaps = _means(X_train, y_train) @ whiten, -2 * np.log(_priors(y_train))
    return [int(np.argmin(((z - centres) ** 2).sum(axis=1) + handicaps)) for z in X_new @ whiten]


# fisher_direction


@mistake(
    "difference_of_means",
    "This points from one mean to the other. That puts the projected means far apart, "
    "but takes no account of the spread around them. Revisit step 7.3.",
)
def fisher_direction(X, y):
    return _gap(X, y)


@mistake(
    "not_inverted",
    "The difference of the means is multiplied by the covariance, which turns it towards "
    "the direction of most spread and not away from it. Revisit step 7.3.",
)
def fisher_direction(X, y):
    return _pooled(X, y) @ _gap(X, y)


@mistake(
    "correlation_ignored",
    "Each predictor's gap is divided by its own variance, which ignores the correlations. "
    "Step 7.3 needs the inverse of the whole matrix.",
)
def fisher_direction(X, y):
    return _gap(X, y) / np.diag(_pooled(X, y))


@mistake(
    "classes_unweighted",
    "The two classes' covariances count equally, although the classes differ in size. "
    "The spread in step 7.1 is the pooled covariance of step 2.5.",
)
def fisher_direction(X, y):
    return solve(_cov(X[y == 0]) + _cov(X[y == 1]), _gap(X, y))


@mistake(
    "library_fit",
    "This reads the direction from a fitted model. Solve for it yourself, as in step 7.3.",
)
def fisher_direction(X, y):
    return LDA().fit(X, y).scalings_[:, 0]


@mistake("library_fit")
def fisher_direction(X, y):
    return LinearDiscriminantAnalysis().fit(X, y).coef_[0]


@wrong("zero, which is no direction")
def fisher_direction(X, y):
    return np.zeros(X.shape[1])


@wrong("right only for two predictors")
def fisher_direction(X, y):
    return solve(_pooled(X[:, :2], y), _gap(X[:, :2], y))


@wrong("right only for floats")
def fisher_direction(X, y):
    return solve(_pooled(X, y), _gap(X, y).astype(X.dtype))


@right("of unit length, and pointing the other way")
def fisher_direction(X, y):
    direction = inv(_scatter(X, y)) @ _gap(X, y)
    return -direction / np.linalg.norm(direction)


@right("the slopes of least squares, which are parallel to it")
def fisher_direction(X, y):
    return np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0].tolist()


# The investigation


@mistake(
    "training_errors",
    "These are the error rates on the training days. Learn from `train`, and judge on `test`.",
)
def errors(train, hours):
    errors = _day_errors(train, train, hours)


@mistake(
    "fitted_to_test_days",
    "These are the error rates of a fit to the test days themselves. Learn from `train`, and "
    "judge on `test`.",
)
def errors(test, hours):
    errors = _day_errors(test, test, hours)


@mistake(
    "accuracies",
    "These are the shares of the days that are classified rightly. An error rate is the share "
    "that is not.",
)
def errors(train, test, hours):
    errors = 1 - _day_errors(train, test, hours)


@mistake(
    "counts",
    "These are numbers of days. Divide by the number of test days.",
)
def errors(train, test, hours):
    errors = len(test) * _day_errors(train, test, hours)


@right("a labelled series")
def errors(train, test, hours):
    errors = pd.Series(_day_errors(train, test, hours), ["rush", "midday", "both"])


@mistake(
    "overall_correlation",
    "`within_correlation` is that of all the days together, which mixes in the gap between the "
    "classes. Take it from the pooled covariance.",
)
def combination(train, hours):
    X, y = train[hours].to_numpy(), train["working"].to_numpy()
    weights = solve(_pooled(X, y), _gap(X, y))
    within_correlation = np.corrcoef(X.T)[0, 1]
    midday_weight = weights[1] / weights[0]


@mistake(
    "difference_of_means",
    "`midday_weight` is that of the line from mean to mean. Fisher's direction also allows for "
    "the spread. Revisit step 7.3.",
)
def combination(train, hours):
    X, y = train[hours].to_numpy(), train["working"].to_numpy()
    weights = _gap(X, y)
    within_correlation = _correlation(_pooled(X, y))
    midday_weight = weights[1] / weights[0]


@mistake(
    "not_scaled",
    "`midday_weight` is the direction's second entry as it stands. First scale the direction so "
    "that the rush hour's weight is 1.",
)
def combination(train, hours):
    X, y = train[hours].to_numpy(), train["working"].to_numpy()
    weights = solve(_pooled(X, y), _gap(X, y))
    within_correlation = _correlation(_pooled(X, y))
    midday_weight = weights[1]


@mistake(
    "ratio_inverted",
    "`midday_weight` is the reciprocal of the right one. It is the rush hour whose weight should "
    "be 1.",
)
def combination(train, hours):
    X, y = train[hours].to_numpy(), train["working"].to_numpy()
    weights = solve(_pooled(X, y), _gap(X, y))
    within_correlation = _correlation(_pooled(X, y))
    midday_weight = weights[0] / weights[1]


@right("pandas, from the residuals")
def combination(train, hours):
    by_class = train.groupby("working")[hours]
    residuals = train[hours] - by_class.transform("mean")
    within_correlation = residuals.corr().iloc[0, 1]
    rush, midday = solve(residuals.cov(), by_class.mean().diff().iloc[1])
    midday_weight = midday / rush


@wrong("the axes swapped")
def day_figure(train, hours):
    plt.scatter(train[hours[1]], train[hours[0]], c=train["working"])
    plt.gca().set(xlabel="Midday", ylabel="Rush hour")


@right("pyplot, class by class")
def day_figure(train, hours):
    for _, days in train.groupby("working"):
        plt.plot(days[hours[0]], days[hours[1]], "o")
    plt.xlabel("Rush hour")
    plt.ylabel("Midday")
