import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import integrate
from sklearn import metrics, preprocessing

from course_utils import LogisticRegression
from grader.checks import mistake, right, wrong


@mistake(
    "fixed_threshold",
    "The predictions are those for a threshold of 0.5, whatever threshold is passed in. "
    "Revisit section 1.",
)
def classify(proba, threshold):
    return (proba > 0.5).astype(int)


@mistake(
    "reversed",
    "The rows with low probabilities are flagged. Class 1 is for those likely to default. "
    "Revisit section 1.",
)
def classify(proba, threshold):
    return (proba < threshold).astype(int)


@mistake("reversed")
def classify(proba, threshold):
    return np.where(proba > threshold, 0, 1)


@mistake(
    "not_strict",
    "Right, except that a probability exactly equal to the threshold is flagged. "
    "The inequality is strict. Revisit section 1.",
)
def classify(proba, threshold):
    return (proba >= threshold).astype(int)


@mistake(
    "probabilities_selected",
    "These are the probabilities that pass the threshold. Every row needs a prediction, 0 or 1. "
    "Revisit section 1.",
)
def classify(proba, threshold):
    return proba[proba > threshold]


@mistake("library", "This hands the comparison to scikit-learn. Write the rule of section 1.")
def classify(proba, threshold):
    return preprocessing.binarize([proba], threshold=threshold)[0]


@mistake("library")
def classify(proba, threshold):
    return preprocessing.Binarizer(threshold=threshold).fit_transform([proba])[0]


@wrong("right only for thresholds up to 0.5")
def classify(proba, threshold):
    return (proba > min(threshold, 0.5)).astype(int)


@wrong("takes a threshold of 0 for no threshold")
def classify(proba, threshold):
    return (proba > (threshold or 0.5)).astype(int)


@wrong("writes its answer over the probabilities")
def classify(proba, threshold):
    proba[:] = proba > threshold
    return proba


@wrong("never flags anyone")
def classify(proba, threshold):
    return np.zeros(len(proba), dtype=int)


@right("a list")
def classify(proba, threshold):
    return [1 if p > threshold else 0 for p in proba]


@right("floats, filled in by a mask")
def classify(proba, threshold):
    predictions = np.ones(len(proba))
    predictions[proba <= threshold] = 0
    return predictions


@right("booleans")
def classify(proba, threshold):
    return proba > threshold


def _counts(rows, columns):
    return np.bincount(2 * rows + columns, minlength=4).reshape(2, 2)


@mistake(
    "transposed",
    "False positives and false negatives have changed places, which suggests predictions in the "
    "rows, as the book prints them. Here the truth goes in the rows. Revisit section 2.",
)
def confusion_matrix(y_true, y_pred):
    return _counts(y_pred, y_true)


@mistake(
    "positives_first",
    "The true positives are in the top left corner. Rows and columns go in the order of the "
    "class codes, so class 0 comes first. Revisit section 2.",
)
def confusion_matrix(y_true, y_pred):
    return _counts(1 - y_true, 1 - y_pred)


@mistake("positives_first")
def confusion_matrix(y_true, y_pred):
    return _counts(1 - y_pred, 1 - y_true)


@mistake(
    "class_lost",
    "A column disappears when a class is never predicted, which suggests tabulating only the "
    "values that occur. A count of zero still needs its cell. Revisit section 2.",
)
def confusion_matrix(y_true, y_pred):
    return pd.crosstab(y_true, y_pred).to_numpy()


@mistake(
    "shares",
    "The four cells add up to 1, so they are shares. A confusion matrix holds counts, which add "
    "up to n. Revisit section 2.",
)
def confusion_matrix(y_true, y_pred):
    return _counts(y_true, y_pred) / len(y_true)


@mistake(
    "counted_once",
    "No cell is above 1, but each row must be counted. If you index with whole arrays, note that "
    "`+= 1` then adds to a cell once, however many rows point to it. Revisit section 2.",
)
def confusion_matrix(y_true, y_pred):
    counts = np.zeros((2, 2), dtype=int)
    counts[y_true, y_pred] += 1
    return counts


@mistake("library", "This hands the counting to scikit-learn. Count the four cells of section 2.")
def confusion_matrix(y_true, y_pred):
    return metrics.confusion_matrix(y_true, y_pred)


@mistake("library")
def confusion_matrix(y_true, y_pred):
    return metrics.multilabel_confusion_matrix(y_true, y_pred, labels=[1])[0]


@mistake(
    "rows_shared",
    "Both rows hold the column totals. One cause is a table made by multiplying a list by 2, "
    "which repeats the same inner list, so that a count added to one row appears in both. Start "
    "from `np.zeros`.",
)
def confusion_matrix(y_true, y_pred):
    counts = [[0] * 2] * 2
    for truth, guess in zip(y_true, y_pred):
        counts[truth][guess] += 1
    return counts


@mistake(
    "flat",
    "The four counts are right, but they are in one row. Arrange them as a 2 by 2 table. Revisit "
    "section 2.",
)
def confusion_matrix(y_true, y_pred):
    return _counts(y_true, y_pred).ravel()


@wrong("right only for sorted labels")
def confusion_matrix(y_true, y_pred):
    return _counts(np.sort(y_true), y_pred)


@wrong("right only for a few rows")
def confusion_matrix(y_true, y_pred):
    return _counts(y_true, y_pred).astype(np.uint8)


@wrong("pads a lost column on the right, whichever class it was")
def confusion_matrix(y_true, y_pred):
    table = pd.crosstab(y_true, y_pred).to_numpy()
    return np.pad(table, [(0, 0), (0, 2 - table.shape[1])])


@wrong("the table for the Default data")
def confusion_matrix(y_true, y_pred):
    return np.array([[9644, 23], [252, 81]])


@right("a tally in nested lists")
def confusion_matrix(y_true, y_pred):
    counts = [[0, 0], [0, 0]]
    for truth, prediction in zip(y_true, y_pred):
        counts[truth][prediction] += 1
    return counts


@right("a cross-tabulation with both classes forced in")
def confusion_matrix(y_true, y_pred):
    return pd.crosstab(y_true, y_pred).reindex(index=[0, 1], columns=[0, 1], fill_value=0)


def _rates(confusion):
    by_row = np.diag(confusion) / confusion.sum(axis=1)
    by_column = np.diag(confusion) / confusion.sum(axis=0)
    return {
        "error": 1 - np.trace(confusion) / confusion.sum(),
        "npv": by_column[0],
        "ppv": by_column[1],
        "specificity": by_row[0],
        "sensitivity": by_row[1],
    }


@mistake(
    "sensitivity_and_ppv_swapped",
    "Sensitivity and PPV have changed places. One is a share of the true defaulters, a row, and "
    "the other of those flagged, a column. Revisit section 3.",
)
def rates(confusion):
    found = _rates(confusion)
    return found | {"sensitivity": found["ppv"], "ppv": found["sensitivity"]}


@mistake("sensitivity_and_ppv_swapped")
def rates(confusion):
    return _rates(confusion.T)


@mistake(
    "false_positive_rate",
    "The specificity is 1 minus the expected value, so it is the false positive rate. "
    "Specificity is the share of negatives that are classified rightly. Revisit section 3.",
)
def rates(confusion):
    found = _rates(confusion)
    return found | {"specificity": 1 - found["specificity"]}


@mistake(
    "positives_first",
    "The rates are those of a matrix whose top left cell holds the true positives. Here class 0 "
    "comes first, so that cell holds the true negatives. Revisit section 2.",
)
def rates(confusion):
    return _rates(confusion[::-1, ::-1])


@mistake("positives_first")
def rates(confusion):
    return _rates(confusion[::-1, ::-1].T)


@mistake(
    "accuracy",
    "The error is 1 minus the expected value, so it is the accuracy. Which two cells hold the "
    "mistakes? Revisit section 3.",
)
def rates(confusion):
    found = _rates(confusion)
    return found | {"error": 1 - found["error"]}


@mistake(
    "classes_unweighted",
    "The error combines the two classes' error rates as if the classes were of one size. "
    "Every customer should count equally. Revisit section 3.",
)
def rates(confusion):
    found = _rates(confusion)
    return found | {"error": 1 - (found["sensitivity"] + found["specificity"]) / 2}


@mistake("classes_unweighted")
def rates(confusion):
    found = _rates(confusion)
    return found | {"error": 2 - found["sensitivity"] - found["specificity"]}


@mistake(
    "percentages",
    "Every rate is 100 times the expected value. Return shares between 0 and 1, as in section 3.",
)
def rates(confusion):
    return {name: 100 * value for name, value in _rates(confusion).items()}


@mistake(
    "wrong_keys",
    "The values are right, but the result must be a dict with exactly the five keys of the "
    "docstring, in lower case.",
)
def rates(confusion):
    found = _rates(confusion)
    return {name.upper() if len(name) == 3 else name: value for name, value in found.items()}


@mistake("wrong_keys")
def rates(confusion):
    found = _rates(confusion)
    return found | {"accuracy": 1 - found["error"]}


@mistake("wrong_keys")
def rates(confusion):
    found = _rates(confusion)
    return tuple(found[name] for name in ("sensitivity", "specificity", "ppv", "npv", "error"))


@mistake(
    "wrong_total",
    "Only the error rate is wrong: its denominator is not n. On a matrix, `len` counts the rows "
    "and Python's own `sum` adds down the columns. You need all four cells. Revisit section 3.",
)
def rates(confusion):
    return _rates(confusion) | {"error": (confusion[0, 1] + confusion[1, 0]) / len(confusion)}


@mistake("wrong_total")
def rates(confusion):
    return _rates(confusion) | {"error": (confusion[0, 1] + confusion[1, 0]) / sum(confusion)}


@mistake(
    "brackets_missing",
    "Only the error rate is wrong: Python divides before it adds, so the numerator needs "
    "brackets. Revisit section 3.",
)
def rates(confusion):
    return _rates(confusion) | {"error": confusion[0, 1] + confusion[1, 0] / confusion.sum()}


@wrong("right only for classifiers that beat a coin")
def rates(confusion):
    found = _rates(confusion)
    return found | {"error": min(found["error"], 1 - found["error"])}


@wrong("rounded to three decimals")
def rates(confusion):
    return {name: round(value, 3) for name, value in _rates(confusion).items()}


@wrong("right only for the Default data's 10,000 rows")
def rates(confusion):
    return _rates(confusion) | {"error": (confusion[0, 1] + confusion[1, 0]) / 10_000}


@right("the diagonal over the margins")
def rates(confusion):
    return _rates(confusion)


@right("by Bayes' theorem, from the prevalence")
def rates(confusion):
    negatives, positives = confusion.tolist()
    prevalence = sum(positives) / (sum(negatives) + sum(positives))
    tpr, fpr = positives[1] / sum(positives), negatives[1] / sum(negatives)
    flagged = prevalence * tpr + (1 - prevalence) * fpr
    return {
        "sensitivity": tpr,
        "specificity": 1 - fpr,
        "ppv": prevalence * tpr / flagged,
        "npv": (1 - prevalence) * (1 - fpr) / (1 - flagged),
        "error": prevalence * (1 - tpr) + (1 - prevalence) * fpr,
    }


def _points(y_true, scores, thresholds):
    flagged = scores > np.asarray(thresholds)[:, None]
    return flagged[:, y_true == 0].mean(axis=1), flagged[:, y_true == 1].mean(axis=1)


def _curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.unique(scores)[::-1], -np.inf])


def _walk(ranked):
    """The path that takes one step for each label, in the order given."""
    across, up = np.r_[0, np.cumsum(1 - ranked)], np.r_[0, np.cumsum(ranked)]
    return across / across[-1], up / up[-1]


@mistake(
    "swapped",
    "The curve is mirrored in the diagonal, so the two rates have changed places. The false "
    "positive rate, measured on class 0, comes first. Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _curve(y_true, scores)[::-1]


@mistake(
    "fixed_grid",
    "The curve cuts corners where scores lie close together, which suggests an evenly spaced "
    "grid of thresholds. At which thresholds can a prediction change? Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.linspace(1, 0, 101))


@mistake("fixed_grid")
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.inf, np.linspace(1, 0, 101), -np.inf])


@mistake("fixed_grid")
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.linspace(scores.max(), scores.min(), 100), -np.inf])


@mistake(
    "ties_split",
    "The curve has a corner inside a group of equal scores, which suggests one step for each "
    "row. No threshold can separate rows that tie. Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _walk(y_true[np.argsort(-scores, kind="stable")])


@mistake("ties_split")
def roc_curve(y_true, scores):
    return _walk(y_true[np.argsort(scores, kind="stable")[::-1]])


@mistake("ties_split")
def roc_curve(y_true, scores):
    return _walk(y_true[np.lexsort((-y_true, -scores))])


@mistake("ties_split")
def roc_curve(y_true, scores):
    return _walk(y_true[np.lexsort((y_true, -scores))])


@mistake(
    "start_missing",
    "The curve does not start at (0, 0): even your highest threshold flags someone. "
    "Revisit section 4.",
)
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    return fpr[1:], tpr[1:]


@mistake(
    "end_missing",
    "The curve stops short of (1, 1): even your lowest threshold leaves someone unflagged. "
    "Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.unique(scores)[::-1])


@mistake(
    "falling",
    "The points run from (1, 1) down to (0, 0), which suggests rising thresholds. Start with the "
    "threshold that flags no one. Revisit section 4.",
)
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    return fpr[::-1], tpr[::-1]


@mistake(
    "lowest_first",
    "The curve is that of flagging the lowest scores first. A high score points to class 1. "
    "Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _curve(y_true, -scores)


@mistake(
    "specificity",
    "The first array falls from 1 to 0, so it is the specificity. The horizontal axis is the "
    "share of negatives that are flagged. Revisit section 4.",
)
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    return 1 - fpr, tpr


@mistake("library", "This hands the work to scikit-learn. Trace the curve by section 4.")
def roc_curve(y_true, scores):
    return metrics.roc_curve(y_true, scores)[:2]


@mistake("library")
def roc_curve(y_true, scores):
    fpr, fnr, _ = metrics.det_curve(y_true, scores)
    return np.r_[0, fpr[::-1], 1], np.r_[0, 1 - fnr[::-1], 1]


@mistake(
    "ends_at_zero",
    "Right for positive scores, but the curve stops before the negative ones are flagged, as with "
    "a last threshold of 0. It must lie below every score. Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.unique(scores)[::-1], 0])


@mistake(
    "divided_by_n",
    "The curve ends at the two classes' shares, not at (1, 1): you divide by all the rows. Each "
    "rate is taken within one class. Revisit section 4.",
)
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    return fpr * np.mean(y_true == 0), tpr * np.mean(y_true == 1)


@mistake(
    "unsorted",
    "The points are on the curve but out of order, because the thresholds are taken as the rows "
    "come. Go from the highest score to the lowest. Revisit section 4.",
)
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[scores, -np.inf])


@mistake("unsorted")
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.inf, scores, -np.inf])


@wrong("right only for balanced classes")
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    return fpr * 2 * np.mean(y_true == 0), tpr * 2 * np.mean(y_true == 1)


@wrong("right only for up to a hundred distinct scores")
def roc_curve(y_true, scores):
    return _points(y_true, scores, np.r_[np.unique(scores)[::-1][:100], -np.inf])


@wrong("right only for ties of two rows")
def roc_curve(y_true, scores):
    order = np.argsort(-scores, kind="stable")
    fpr, tpr = _walk(y_true[order])
    tied = np.diff(scores[order]) == 0
    keep = np.r_[True, ~tied | np.r_[False, tied[:-1]], True]
    return fpr[keep], tpr[keep]


@wrong("always the diagonal")
def roc_curve(y_true, scores):
    return np.array([0, 1]), np.array([0, 1])


@right("a loop over every row's score, repeats and all")
def roc_curve(y_true, scores):
    fpr, tpr = [0], [0]
    for threshold in sorted(scores, reverse=True):
        fpr.append(np.mean(scores[y_true == 0] >= threshold))
        tpr.append(np.mean(scores[y_true == 1] >= threshold))
    return fpr, tpr


@right("running totals of a cross-tabulation")
def roc_curve(y_true, scores):
    table = pd.crosstab(scores, y_true).sort_index(ascending=False)
    shares = table.cumsum() / table.sum()
    return np.r_[0, shares[0]], np.r_[0, shares[1]]


@right("only the corners")
def roc_curve(y_true, scores):
    fpr, tpr = _curve(y_true, scores)
    across, up = np.diff(fpr), np.diff(tpr)
    turns = np.r_[True, ~np.isclose(across[:-1] * up[1:], up[:-1] * across[1:]), True]
    return fpr[turns], tpr[turns]


def _area(x, y):
    return np.diff(x) @ (y[1:] + y[:-1]) / 2


@mistake(
    "rectangles",
    "Each strip has the height of one of its ends, which is right only where the curve is flat. "
    "A sloping piece makes a trapezoid. Revisit step 5.1.",
)
def auc(fpr, tpr):
    return np.sum(np.diff(fpr) * tpr[1:])


@mistake("rectangles")
def auc(fpr, tpr):
    return np.sum(np.diff(fpr) * tpr[:-1])


@mistake(
    "mean_height",
    "This is the mean of `tpr`, which treats the points as evenly spaced. Each strip has its own "
    "width. Revisit step 5.1.",
)
def auc(fpr, tpr):
    return np.mean(tpr)


@mistake(
    "widths_missing",
    "This is the area if all the strips had one width. Each strip's own width comes from `fpr`. "
    "Revisit step 5.1.",
)
def auc(fpr, tpr):
    return _area(np.arange(len(tpr)), tpr)


@mistake("widths_missing")
def auc(fpr, tpr):
    return _area(np.arange(len(tpr)), tpr) / (len(tpr) - 1)


@mistake(
    "swapped",
    "The result is 1 minus the expected value: the area to the left of the curve. Which array "
    "gives the widths, and which the heights? Revisit step 5.1.",
)
def auc(fpr, tpr):
    return _area(tpr, fpr)


@mistake(
    "half_missing",
    "The result is twice the expected value. A trapezoid's height is the mean of its two sides, "
    "not their sum. Revisit step 5.1.",
)
def auc(fpr, tpr):
    return np.sum(np.diff(fpr) * (tpr[1:] + tpr[:-1]))


@mistake(
    "negated",
    "The area is negative, which suggests measuring each width from right to left. "
    "Revisit step 5.1.",
)
def auc(fpr, tpr):
    return -_area(fpr, tpr)


@mistake(
    "never_below_half",
    "An area below 0.5 has been turned into one above it. Scores that rank the wrong way round "
    "should show it. Revisit step 5.3.",
)
def auc(fpr, tpr):
    area = _area(fpr, tpr)
    return max(area, 1 - area)


@mistake("library", "This hands the sum to a library. Add up the strips of step 5.1.")
def auc(fpr, tpr):
    return metrics.auc(fpr, tpr)


@mistake("library")
def auc(fpr, tpr):
    return np.trapezoid(tpr, fpr)


@mistake("library")
def auc(fpr, tpr):
    return integrate.trapezoid(tpr, x=fpr)


@mistake("library")
def auc(fpr, tpr):
    return integrate.cumulative_trapezoid(tpr, fpr)[-1]


@mistake(
    "wraps_round",
    "The result is 0.5 too small, as if there were one more strip, from (1, 1) back to (0, 0). If "
    "you loop from j = 0, note that index j - 1 is then the last point. Revisit step 5.1.",
)
def auc(fpr, tpr):
    return sum((fpr[j] - fpr[j - 1]) * (tpr[j] + tpr[j - 1]) / 2 for j in range(len(fpr)))


@mistake(
    "triangles",
    "This is the area of the triangles on top of the strips, which suggests subtracting the two "
    "heights. Take their mean. Revisit step 5.1.",
)
def auc(fpr, tpr):
    return np.sum(np.diff(fpr) * np.diff(tpr) / 2)


@wrong("keeps only the top of each vertical step")
def auc(fpr, tpr):
    keep = np.r_[np.diff(fpr) > 0, True]
    return _area(fpr[keep], tpr[keep])


@wrong("right only for float arrays")
def auc(fpr, tpr):
    areas = np.zeros_like(fpr)
    areas[1:] = np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2
    return areas.sum()


@wrong("the area for the Default data")
def auc(fpr, tpr):
    return 0.9496


@right("strip by strip")
def auc(fpr, tpr):
    area = 0.0
    for j in range(1, len(fpr)):
        width = fpr[j] - fpr[j - 1]
        area += width * tpr[j - 1] + width * (tpr[j] - tpr[j - 1]) / 2
    return area


@right("the square, less the area to the left of the curve")
def auc(fpr, tpr):
    return 1 - _area(tpr, fpr)


@mistake(
    "swapped",
    "The result is 1 minus the expected value, so the two costs have changed places. The dearer "
    "a miss, the lower the threshold should be. Revisit step 6.1.",
)
def cost_threshold(cost_fp, cost_fn):
    return cost_fn / (cost_fp + cost_fn)


@mistake(
    "plain_ratio",
    "This is a ratio of the two costs, so equal costs give 1 and not 0.5. Such a ratio is a "
    "threshold for the odds; we need one for the probability. Revisit step 6.3.",
)
def cost_threshold(cost_fp, cost_fn):
    return cost_fp / cost_fn


@mistake("plain_ratio")
def cost_threshold(cost_fp, cost_fn):
    return cost_fn / cost_fp


@mistake(
    "brackets_missing",
    "The result is 1 plus the cost of a miss, which suggests that only part of the denominator "
    "is below the line. Revisit step 6.3.",
)
def cost_threshold(cost_fp, cost_fn):
    return cost_fp / cost_fp + cost_fn


@wrong("right only when a miss costs more")
def cost_threshold(cost_fp, cost_fn):
    return min(cost_fp, cost_fn) / (cost_fp + cost_fn)


@wrong("searches a grid of thresholds")
def cost_threshold(cost_fp, cost_fn):
    grid = np.linspace(0, 1, 1001)
    return grid[np.argmin(np.abs(cost_fn * grid - cost_fp * (1 - grid)))]


@wrong("always one half")
def cost_threshold(cost_fp, cost_fn):
    return 0.5


@right("from the odds")
def cost_threshold(cost_fp, cost_fn):
    odds = cost_fp / cost_fn
    return odds / (1 + odds)


@right("the root of the difference in expected cost")
def cost_threshold(cost_fp, cost_fn):
    return np.roots([cost_fn + cost_fp, -cost_fp])[0]


def _total_loss(y_true, proba, threshold, false_alarm, miss):
    flagged = proba > threshold
    return false_alarm * np.sum(flagged[y_true == 0]) + miss * np.sum(~flagged[y_true == 1])


@mistake(
    "costs_swapped",
    "This charges a false alarm what a miss costs, and the other way round. Which cell of the "
    "confusion matrix holds the misses? Revisit section 2.",
)
def loss_per_customer(y_true, proba, threshold, costs):
    return _total_loss(y_true, proba, threshold, costs["miss"], costs["false alarm"]) / len(y_true)


@mistake("total", "This is the total loss. Share it among the customers.")
def loss_per_customer(y_true, proba, threshold, costs):
    return _total_loss(y_true, proba, threshold, costs["false alarm"], costs["miss"])


@mistake(
    "rates_unweighted",
    "This prices each class's error rate, as if the classes were of one size. Price the counts, "
    "and divide by the number of customers. Revisit section 3.",
)
def loss_per_customer(y_true, proba, threshold, costs):
    prices = np.array([costs["false alarm"], costs["miss"]]) / np.bincount(y_true)
    return _total_loss(y_true, proba, threshold, *prices)


@right("by masks")
def loss_per_customer(y_true, proba, threshold, costs):
    return _total_loss(y_true, proba, threshold, costs["false alarm"], costs["miss"]) / len(y_true)


@right("the mean of each customer's own loss")
def loss_per_customer(y_true, proba, threshold, costs):
    prices = np.array([[0, costs["false alarm"]], [costs["miss"], 0]])
    return prices[y_true, (proba > threshold).astype(int)].mean()


# The investigation's steps. An entry's parameters are the notebook's variables.


def _risk(fitted_to, customers, columns=("balance", "student")):
    model = LogisticRegression().fit(fitted_to[list(columns)], fitted_to["default"])
    return model.predict_proba(customers[list(columns)])[:, 1]


@mistake(
    "fitted_to_next_year",
    "Next year's risks are those of a model that has seen who defaults next year. The bank must "
    "decide beforehand, so fit one model, to last year.",
)
def risks(last_year, next_year):
    risk_last, risk_next = _risk(last_year, last_year), _risk(next_year, next_year)


@mistake(
    "probability_of_paying",
    "These are the probabilities of paying. Which column of `predict_proba` belongs to class 1?",
)
def risks(last_year, next_year):
    risk_last, risk_next = 1 - _risk(last_year, last_year), 1 - _risk(last_year, next_year)


@mistake("student_left_out", "These risks depend on `balance` alone. Use `student` too.")
def risks(last_year, next_year):
    risk_last, risk_next = (_risk(last_year, year, ["balance"]) for year in (last_year, next_year))


@right("from arrays, as lists")
def risks(last_year, next_year):
    model = LogisticRegression().fit(last_year.to_numpy()[:, :2], last_year["default"].to_numpy())
    risk_last = [p for _, p in model.predict_proba(last_year.to_numpy()[:, :2])]
    risk_next = [p for _, p in model.predict_proba(next_year.to_numpy()[:, :2])]


def _losses(year, risk, thresholds, false_alarm, miss):
    flagged = np.asarray(risk) > np.asarray(thresholds)[:, None]
    return np.where(year["default"] == 1, miss * ~flagged, false_alarm * flagged).mean(axis=1)


@mistake(
    "one_year_twice",
    "Both arrays hold last year's losses. Next year has its own outcomes and its own risks.",
)
def loss_curves(last_year, risk_last, thresholds, costs):
    losses_last = _losses(last_year, risk_last, thresholds, costs["false alarm"], costs["miss"])
    losses_next = losses_last


@mistake(
    "lectures_costs",
    "These are the losses at the lecture's costs, 100 and 900. Read your own from `costs`.",
)
def loss_curves(last_year, next_year, risk_last, risk_next, thresholds):
    losses_last = _losses(last_year, risk_last, thresholds, 100, 900)
    losses_next = _losses(next_year, risk_next, thresholds, 100, 900)


@right("all thresholds at once, as series")
def loss_curves(last_year, next_year, risk_last, risk_next, thresholds, costs):
    prices = costs["false alarm"], costs["miss"]
    losses_last = pd.Series(_losses(last_year, risk_last, thresholds, *prices), thresholds)
    losses_next = pd.Series(_losses(next_year, risk_next, thresholds, *prices), thresholds)


def _advice(costs, tuned):
    derived = costs["false alarm"] / (costs["false alarm"] + costs["miss"])
    return {"usual": 0.5, "derived": derived, "tuned": tuned}


def _bills(advice, year, risk, costs):
    losses = _losses(year, risk, list(advice.values()), costs["false alarm"], costs["miss"])
    return dict(zip(advice, losses))


@mistake(
    "tuned_on_next_year",
    "Your tuned threshold is the cheapest for next year, which nobody knows in advance. Choose it "
    "by last year's losses.",
)
def bills(next_year, risk_next, thresholds, losses_next, costs):
    advice = _advice(costs, thresholds[np.argmin(losses_next)])
    bills = _bills(advice, next_year, risk_next, costs)


@mistake(
    "billed_for_last_year",
    "These bills are last year's. Score each threshold on the customers who did not help to "
    "choose it.",
)
def bills(last_year, risk_last, thresholds, losses_last, costs):
    advice = _advice(costs, thresholds[np.argmin(losses_last)])
    bills = _bills(advice, last_year, risk_last, costs)


@right("the highest of any tied thresholds")
def bills(next_year, risk_next, thresholds, losses_last, costs):
    advice = _advice(costs, thresholds[np.isclose(losses_last, min(losses_last))].max())
    bills = _bills(advice, next_year, risk_next, costs)


@wrong("one year alone")
def loss_plot(thresholds, losses_next, advice):
    plt.plot(thresholds, losses_next)
    plt.axvline(advice["derived"])


@right("drawn by pandas")
def loss_plot(thresholds, losses_last, losses_next, advice):
    curves = pd.DataFrame({"last year": losses_last, "next year": losses_next}, index=thresholds)
    curves.plot(xlabel="Threshold", ylabel="Dollars per customer")
    plt.axvline(advice["derived"])
