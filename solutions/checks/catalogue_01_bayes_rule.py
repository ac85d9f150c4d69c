import math

import numpy as np
import pandas as pd

from grader.checks import mistake, right, wrong


def _bell(x, mean, variance):
    return np.exp(-((x - mean) ** 2) / (2 * variance))


def _shares(table):
    return table / table.sum(axis=1, keepdims=True)


@mistake(
    "accuracy",
    "Your result is 1 minus the expected value: the share of rows that are right. A loss counts "
    "the ones that are wrong. Revisit section 2.",
)
def zero_one_loss(y_true, y_pred):
    return np.mean(y_true == y_pred)


@mistake(
    "count",
    "Your result is n times the expected value: the number of errors, not their share. Revisit "
    "section 2.",
)
def zero_one_loss(y_true, y_pred):
    return np.sum(y_true != y_pred)


@mistake(
    "distance_between_codes",
    "Right for two classes, but too large for three: you measure how far apart the codes are. "
    "Codes are only names, and every error costs the same. Revisit section 2.",
)
def zero_one_loss(y_true, y_pred):
    return np.mean(np.abs(y_true - y_pred))


@mistake("distance_between_codes")
def zero_one_loss(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)


@mistake(
    "percentage",
    "Your result is 100 times the expected value. Return a share between 0 and 1, not a "
    "percentage. Revisit section 2.",
)
def zero_one_loss(y_true, y_pred):
    return 100 * np.mean(y_true != y_pred)


@mistake(
    "not_averaged",
    "You return each row's loss. Those are right, but the result should be one number for all the "
    "rows. Revisit section 2.",
)
def zero_one_loss(y_true, y_pred):
    return (y_true != y_pred).astype(int)


@mistake(
    "library_call",
    "A library computes the loss for you. Build it from a comparison of the two arrays. Revisit "
    "section 2.",
)
def zero_one_loss(y_true, y_pred):
    from sklearn.metrics import accuracy_score

    return 1 - accuracy_score(y_true, y_pred)


@mistake(
    "rounded",
    "The result is close, but it has been rounded. Return the exact share, and round only when "
    "you print.",
    incidental=True,
)
def zero_one_loss(y_true, y_pred):
    return round(np.mean(y_true != y_pred), 2)


@mistake("rounded")
def zero_one_loss(y_true, y_pred):
    return round(np.mean(y_true != y_pred), 3)


@mistake("rounded")
def zero_one_loss(y_true, y_pred):
    return round(np.mean(y_true != y_pred), 4)


@wrong("right only for balanced classes")
def zero_one_loss(y_true, y_pred):
    return np.mean([np.mean(y_pred[y_true == k] != k) for k in np.unique(y_true)])


@wrong("right only for two classes")
def zero_one_loss(y_true, y_pred):
    return np.mean((y_true > 0) != (y_pred > 0))


@wrong("right only for a few rows")
def zero_one_loss(y_true, y_pred):
    return np.mean(y_true[:100] != y_pred[:100])


@mistake("library_call")
def zero_one_loss(y_true, y_pred):
    from sklearn import metrics

    return metrics.zero_one_loss(y_true, y_pred)


@mistake("library_call")
def zero_one_loss(y_true, y_pred):
    from sklearn.metrics import hamming_loss

    return hamming_loss(y_true, y_pred)


@mistake("library_call")
def zero_one_loss(y_true, y_pred):
    from scipy.spatial.distance import hamming

    return hamming(y_true, y_pred)


@right("counting in a loop")
def zero_one_loss(y_true, y_pred):
    errors = 0
    for truth, prediction in zip(y_true, y_pred):
        if truth != prediction:
            errors += 1
    return errors / len(y_true)


@right("one minus the accuracy, with pandas")
def zero_one_loss(y_true, y_pred):
    return 1 - pd.Series(y_true).eq(y_pred).mean()


@mistake(
    "variance_as_deviation",
    "Your bell has the wrong width: the third argument is treated as the standard deviation. It is "
    "the variance, which is already squared. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return _bell(x, mean, variance**2) / np.sqrt(2 * np.pi * variance**2)


@mistake(
    "constant_missing",
    "The shape is right, but the height at the mean is 1 whatever the variance. It is the area "
    "that must be 1. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return _bell(x, mean, variance)


@mistake(
    "half_missing",
    "Right at the mean, but your bell falls away too fast: the exponent is twice what it should "
    "be. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return _bell(x, mean, variance / 2) / np.sqrt(2 * np.pi * variance)


@mistake(
    "root_misplaced",
    "The shape is right, but every value is off by the same factor. The square root in the "
    "constant covers both 2 pi and the variance. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return _bell(x, mean, variance) / (np.sqrt(2 * np.pi) * variance)


@mistake("root_misplaced")
def normal_density(x, mean, variance):
    return _bell(x, mean, variance) / (2 * np.pi * variance)


@mistake(
    "brackets_missing",
    "Right at the mean, but your exponent is multiplied by the variance. Python reads a / 2 * b as "
    "(a / 2) * b. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return np.exp(-((x - mean) ** 2) / 2 * variance) / np.sqrt(2 * np.pi * variance)


@mistake(
    "minus_missing",
    "Your values grow with the distance from the mean, where a bell should fall away. Look at the "
    "sign of the exponent. Revisit section 3.",
)
def normal_density(x, mean, variance):
    return _bell(x, mean, -variance) / np.sqrt(2 * np.pi * variance)


@mistake(
    "square_missing",
    "Your curve is not symmetric about the mean: the distance from the mean has not been squared. "
    "Revisit section 3.",
)
def normal_density(x, mean, variance):
    return np.exp(-(x - mean) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


@mistake("root_misplaced")
def normal_density(x, mean, variance):
    return _bell(x, mean, variance) / np.sqrt(2 * np.pi) * np.sqrt(variance)


@wrong("right only for a mean of zero")
def normal_density(x, mean, variance):
    return _bell(x, 0, variance) / np.sqrt(2 * np.pi * variance)


@wrong("right only for floats")
def normal_density(x, mean, variance):
    return (_bell(x, mean, variance) / np.sqrt(2 * np.pi * variance)).astype(x.dtype)


@wrong("takes the mean of the points")
def normal_density(x, mean, variance):
    return _bell(x, x.mean(), variance) / np.sqrt(2 * np.pi * variance)


@wrong("calls SciPy's density")
def normal_density(x, mean, variance):
    from scipy import stats

    return stats.norm.pdf(x, mean, np.sqrt(variance))


@wrong("calls the log density of a frozen distribution")
def normal_density(x, mean, variance):
    from scipy import stats

    return np.exp(stats.norm(mean, np.sqrt(variance)).logpdf(x))


@wrong("calls SciPy's Normal class")
def normal_density(x, mean, variance):
    from scipy import stats

    return stats.Normal(mu=mean, sigma=np.sqrt(variance)).pdf(x)


@wrong("calls the multivariate density")
def normal_density(x, mean, variance):
    from scipy import stats

    return stats.multivariate_normal.pdf(x, mean, variance)


@wrong("calls the standard library's density")
def normal_density(x, mean, variance):
    from statistics import NormalDist

    return [NormalDist(mean, math.sqrt(variance)).pdf(point) for point in x]


@right("standardising first, one point at a time")
def normal_density(x, mean, variance):
    s = math.sqrt(variance)
    return [math.exp(-0.5 * ((point - mean) / s) ** 2) / (s * math.sqrt(math.tau)) for point in x]


@right("through the logarithm")
def normal_density(x, mean, variance):
    return np.exp(-0.5 * (np.log(2 * np.pi * variance) + np.square(x - mean) / variance))


@mistake(
    "prior_missing",
    "Your rows add up to 1 but do not depend on the priors, so a rare class counts as much as a "
    "common one. Revisit step 4.1.",
)
def posterior(priors, densities):
    return _shares(densities)


@mistake(
    "not_normalised",
    "The proportions are right, but your rows do not add up to 1: you have only the numerator of "
    "Bayes' theorem. Revisit step 4.3.",
)
def posterior(priors, densities):
    return priors * densities


@mistake(
    "wrong_axis",
    "Your columns add up to 1, where your rows should. The denominator adds over the classes, "
    "for one observation at a time. Revisit step 4.2.",
)
def posterior(priors, densities):
    joint = priors * densities
    return joint / joint.sum(axis=0)


@mistake(
    "grand_total",
    "Your whole table adds up to 1, where each row should. Every observation has a denominator "
    "of its own. Revisit step 4.2.",
)
def posterior(priors, densities):
    joint = priors * densities
    return joint / joint.sum()


@mistake(
    "totals_across_columns",
    "The row totals are right, but NumPy lines a vector of shape (n,) up with the columns. Keep "
    "the totals as a column, of shape (n, 1). Revisit step 4.3.",
)
def posterior(priors, densities):
    joint = priors * densities
    return joint / joint.sum(axis=1)


@mistake(
    "denominator_unweighted",
    "Your rows do not add up to 1: the priors are in the numerator but not in the denominator, "
    "which is the sum of the numerators. Revisit step 4.2.",
)
def posterior(priors, densities):
    return priors * _shares(densities)


@mistake(
    "padded",
    "Right until the densities are tiny: a small number added to the denominator then swamps "
    "them. No row is all zeros, so you need no such guard. Revisit step 4.3.",
)
def posterior(priors, densities):
    joint = priors * densities
    return joint / (joint.sum(axis=1, keepdims=True) + 1e-10)


@mistake(
    "truncated",
    "Right for floats, but with integers the fractions are cut off. An array made by `zeros_like` "
    "or `copy` has the type of `densities`, so it may hold only whole numbers. Make it an array "
    "of floats.",
)
def posterior(priors, densities):
    return _shares(priors * densities).astype(densities.dtype)


@wrong("right only for two classes")
def posterior(priors, densities):
    first = _shares(priors * densities)[:, 0]
    return np.column_stack([first, 1 - first])


@wrong("right only for priors in falling order")
def posterior(priors, densities):
    return _shares(np.sort(priors)[::-1] * densities)


@right("row by row")
def posterior(priors, densities):
    return [[pi * f / np.dot(priors, row) for pi, f in zip(priors, row)] for row in densities]


@right("with pandas")
def posterior(priors, densities):
    joint = pd.DataFrame(densities) * priors
    return joint.div(joint.sum(axis="columns"), axis="index")


@mistake(
    "least_probable",
    "You pick each row's least probable class. The chance of an error is to be small, so the "
    "posterior is to be large. Revisit step 5.2.",
)
def bayes_classify(posteriors):
    return posteriors.argmin(axis=1)


@mistake(
    "wrong_axis",
    "You return a row for each class, not a class for each row. Search along the other axis. "
    "Revisit step 5.2.",
)
def bayes_classify(posteriors):
    return posteriors.argmax(axis=0)


@mistake(
    "maximum_itself",
    "You return the largest posterior of each row. The prediction is the class that has it: its "
    "place in the row. Revisit step 5.2.",
)
def bayes_classify(posteriors):
    return posteriors.max(axis=1)


@mistake(
    "no_axis",
    "You return one number, a place in the whole table. With no axis, NumPy searches all the "
    "entries at once, but each row needs its own class. Revisit step 5.2.",
)
def bayes_classify(posteriors):
    return posteriors.argmax()


@mistake(
    "two_classes_only",
    "Right for two classes only: you compare class 1 with one half. With more classes the winner "
    "may have less than that. Revisit step 5.2.",
)
def bayes_classify(posteriors):
    return (posteriors[:, 1] > 0.5).astype(int)


@mistake(
    "counted_from_one",
    "Every code is 1 too large. The classes are numbered from 0, like the columns. Revisit step "
    "5.2.",
)
def bayes_classify(posteriors):
    return posteriors.argmax(axis=1) + 1


@wrong("right only for two or three classes")
def bayes_classify(posteriors):
    return posteriors[:, :3].argmax(axis=1)


@wrong("right only when a class has a majority")
def bayes_classify(posteriors):
    return (posteriors > 0.5).argmax(axis=1)


@wrong("always the first class")
def bayes_classify(posteriors):
    return np.zeros(len(posteriors), dtype=int)


@right("with lists")
def bayes_classify(posteriors):
    return [row.index(max(row)) for row in posteriors.tolist()]


@right("with pandas")
def bayes_classify(posteriors):
    return pd.DataFrame(posteriors).idxmax(axis="columns")


@mistake(
    "accuracy",
    "Your result is 1 minus the expected value: the probability that the Bayes classifier is "
    "right. Revisit step 6.3.",
)
def bayes_error(priors, pmf):
    return (priors * pmf).max(axis=1).sum()


@mistake(
    "priors_missing",
    "Your result does not depend on the priors. Each column of pmf describes one class alone, and "
    "must be weighted by how common that class is. Revisit step 6.1.",
)
def bayes_error(priors, pmf):
    return 1 - pmf.max(axis=1).sum()


@mistake("priors_missing")
def bayes_error(priors, pmf):
    return 1 - pmf.max(axis=1).sum() / len(priors)


@mistake("priors_missing")
def bayes_error(priors, pmf):
    return (pmf.sum(axis=1) - pmf.max(axis=1)).sum()


@mistake(
    "sum_of_minima",
    "Right for two classes, but too small for three: you count only the least probable class in "
    "each row. Every class but the winner is misclassified. Revisit step 6.2.",
)
def bayes_error(priors, pmf):
    return (priors * pmf).min(axis=1).sum()


@mistake(
    "wrong_axis",
    "You keep the largest entry for each class. The classifier sees a value of the predictor and "
    "chooses among the classes, so compare within each row. Revisit step 6.2.",
)
def bayes_error(priors, pmf):
    return 1 - (priors * pmf).max(axis=0).sum()


@mistake(
    "values_unweighted",
    "You average the chance of an error as if every value of the predictor were equally common. "
    "Joint probabilities carry the right weights; posteriors do not. Revisit step 6.1.",
)
def bayes_error(priors, pmf):
    return 1 - _shares(priors * pmf).max(axis=1).mean()


@mistake(
    "averaged",
    "You average the tallest bars. They are already shares of the whole population, so they add "
    "up. Revisit step 6.3.",
)
def bayes_error(priors, pmf):
    return 1 - (priors * pmf).max(axis=1).mean()


@mistake(
    "no_axis",
    "You keep only the tallest bar of the whole table. Each value of the predictor has a winner "
    "of its own. Revisit step 6.2.",
)
def bayes_error(priors, pmf):
    return 1 - (priors * pmf).max()


@mistake(
    "subtracted_too_soon",
    "The result exceeds 1, because each tallest bar is subtracted from 1 separately. It is all "
    "the bars together that add up to 1. Revisit step 6.3.",
)
def bayes_error(priors, pmf):
    return np.sum(1 - (priors * pmf).max(axis=1))


@mistake(
    "zero_over_zero",
    "Right until some value of the predictor never occurs, and then NaN, as when its posteriors "
    "are computed as 0 / 0. The joint probabilities need no division. Revisit step 6.2.",
)
def bayes_error(priors, pmf):
    return (pmf @ priors) @ (1 - _shares(priors * pmf).max(axis=1))


@wrong("ignores the predictor")
def bayes_error(priors, pmf):
    return 1 - priors.max()


@wrong("right only for balanced classes: chooses by density alone")
def bayes_error(priors, pmf):
    return 1 - (priors[pmf.argmax(axis=1)] * pmf.max(axis=1)).sum()


@wrong("right only for a few values")
def bayes_error(priors, pmf):
    return 1 - (priors * pmf)[:100].max(axis=1).sum()


@right("adding up the losers, in a loop")
def bayes_error(priors, pmf):
    return sum(sum(sorted(priors * row)[:-1]) for row in pmf)


@right("through the posteriors of the values that occur")
def bayes_error(priors, pmf):
    pmf = pmf[pmf.any(axis=1)]
    evidence = pmf @ priors
    return evidence @ (1 - (pmf * priors / evidence[:, None]).max(axis=1))


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


@mistake(
    "cutoff_from_every_lump",
    "The cut-off is too low: it is the 0.1 quantile of all the lumps. It is nine in ten of the "
    "malignant ones that the test must catch.",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies[measurement].quantile(0.1)
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize="columns"
    ).to_numpy()


@mistake(
    "upper_quantile",
    "Your test catches only one malignant lump in ten. If nine in ten are above the cut-off, what "
    "share are below it?",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.9)["malignant"]
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize="columns"
    ).to_numpy()


@mistake(
    "rows_add_up_to_one",
    "The rows of your table add up to 1, so it holds the posteriors in this sample, base rate "
    "included. Each column should describe one class alone. Revisit section 3.",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.1)["malignant"]
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize="index"
    ).to_numpy()


@mistake(
    "joint_shares",
    "Your whole table adds up to 1, so it holds joint probabilities, with this sample's base rate "
    "built in. Each column should add up to 1. Revisit section 3.",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.1)["malignant"]
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize="all"
    ).to_numpy()


@mistake(
    "counts",
    "Your table holds counts. Turn each column into shares of its own class.",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.1)["malignant"]
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize=False
    ).to_numpy()


@mistake(
    "nine_in_ten_assumed",
    "Your malignant column is exactly 0.1 and 0.9. That was the aim, but a cut-off catches a whole "
    "number of lumps: count them, as you did the benign ones.",
)
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.1)["malignant"]
    false_alarms = (biopsies.loc[biopsies["diagnosis"] == "benign", measurement] > cutoff).mean()
    pmf = np.array([[1 - false_alarms, 0.1], [false_alarms, 0.9]])


@right("with pandas")
def build_the_test(biopsies, measurement):
    cutoff = biopsies.groupby("diagnosis")[measurement].quantile(0.1)["malignant"]
    pmf = pd.crosstab(
        biopsies[measurement] > cutoff, biopsies["diagnosis"], normalize="columns"
    ).to_numpy()


@mistake(
    "priors_reversed",
    "These are the risks if 60% and 99% of lumps were malignant. The priors go in the order of the "
    "columns of pmf, benign first.",
)
def risk_if_positive(pmf):
    risk_at_clinic = 0.6 * pmf[1, 1] / (pmf[1] @ [0.4, 0.6])
    risk_in_screening = 0.99 * pmf[1, 1] / (pmf[1] @ [0.01, 0.99])


@mistake(
    "chance_of_benign",
    "These are the chances that a positive lump is benign. Which column is the malignant class?",
)
def risk_if_positive(pmf):
    risk_at_clinic = 0.6 * pmf[1, 0] / (pmf[1] @ [0.6, 0.4])
    risk_in_screening = 0.99 * pmf[1, 0] / (pmf[1] @ [0.99, 0.01])


@mistake(
    "after_a_negative",
    "These are the risks after a negative result. Which row is the positive one?",
)
def risk_if_positive(pmf):
    risk_at_clinic = 0.4 * pmf[0, 1] / (pmf[0] @ [0.6, 0.4])
    risk_in_screening = 0.01 * pmf[0, 1] / (pmf[0] @ [0.99, 0.01])


@mistake(
    "base_rate_ignored",
    "That is the chance of a positive result for a malignant lump. The question runs the other "
    "way, and needs the base rate. Revisit step 4.3.",
)
def risk_if_positive(pmf):
    risk_at_clinic = risk_in_screening = pmf[1, 1]


@right("from the odds")
def risk_if_positive(pmf):
    odds = np.array([40 / 60, 1 / 99]) * pmf[1, 1] / pmf[1, 0]
    risk_at_clinic, risk_in_screening = odds / (1 + odds)


@mistake(
    "priors_reversed",
    "These are the errors if the base rate were the share of benign lumps. The priors go in the "
    "order of the columns of pmf, benign first.",
)
def error_curve(base_rates, pmf, plt, bayes_error):
    errors = [bayes_error(np.array([rate, 1 - rate]), pmf) for rate in base_rates]
    plt.plot(base_rates, errors)
    plt.xlabel("Base rate")
    plt.ylabel("Error rate")


@mistake(
    "always_follows_the_test",
    "These are the errors of always believing the test. At a low base rate the Bayes classifier "
    "does better, by ignoring it. Revisit step 6.2.",
)
def error_curve(base_rates, pmf, plt, bayes_error):
    errors = (1 - base_rates) * pmf[1, 0] + base_rates * pmf[0, 1]
    plt.plot(base_rates, errors)
    plt.xlabel("Base rate")
    plt.ylabel("Error rate")


@wrong("no labels")
def error_curve(base_rates, pmf, plt, bayes_error):
    errors = [bayes_error(np.array([1 - rate, rate]), pmf) for rate in base_rates]
    plt.plot(base_rates, errors)


@right("in per cent")
def error_curve(base_rates, pmf, plt, bayes_error):
    errors = [bayes_error(np.array([1 - rate, rate]), pmf) for rate in base_rates]
    plt.plot(100 * base_rates, 100 * np.array(errors))
    plt.plot([1, 50], [1, 50])
    plt.xlabel("Base rate")
    plt.ylabel("Error rate")
