import numpy as np
import pandas as pd
from scipy.special import expit, logit, xlogy

from course_utils import LogisticRegression
from grader.checks import mistake, right, wrong


def _curve(y, scores):
    flags = [scores >= threshold for threshold in np.unique(scores)[::-1]]
    precision = np.array([y[flagged].mean() for flagged in flags])
    return precision, np.array([y[flagged].sum() / y.sum() for flagged in flags])


def _row_by_row(y, scores):
    found = np.cumsum(y[np.argsort(-scores, kind="stable")])
    return found / np.arange(1, len(y) + 1), found / y.sum()


def _area(precision, recall):
    return np.diff(recall, prepend=0) @ precision


def _log_loss(y, p):
    return -np.mean(xlogy(y, p) + xlogy(1 - y, 1 - p))


def _scores(y, p, log_loss=None, brier=None, baseline=None):
    """The three scores, of which any part may be replaced."""
    brier = np.mean((y - p) ** 2) if brier is None else brier
    return {
        "log loss": _log_loss(y, p) if log_loss is None else log_loss,
        "Brier": brier,
        "skill": 1 - brier / (np.var(y) if baseline is None else baseline),
    }


def _table(y, p, bins):
    """The table for the given bin numbers. A row whose number is negative is left out."""
    members = [bins == b for b in np.unique(bins) if b >= 0]
    return tuple(np.array([(m.sum(), p[m].mean(), y[m].mean()) for m in members]).T)


def _bins(p, edges):
    return np.digitize(p, edges[1:-1])


def _shift(p, old, new):
    return expit(logit(p) + logit(new) - logit(old))


def _column(p, margin=1e-9):
    return logit(np.clip(p, margin, 1 - margin))[:, None]


def _fitted(X, y, X_new):
    return LogisticRegression().fit(X, y).predict_proba(X_new)[:, 1]


def _two_forecasts(past, future, clues, ratio):
    buyers = past[past["bought"] == 1]
    smaller = pd.concat([past[past["bought"] == 0][: ratio * len(buyers)], buyers])
    sets = {"plain": past, "undersampled": smaller}
    return {name: _fitted(f[clues], f["bought"], future[clues]) for name, f in sets.items()}


@mistake("swapped", "The two arrays are right, but swapped: precision comes first.")
def precision_recall(y_true, scores):
    return _curve(y_true, scores)[::-1]


@mistake(
    "lowest_threshold_first",
    "The points are right, but they run from the lowest threshold to the highest. Start with the "
    "highest score, where recall is least.",
)
def precision_recall(y_true, scores):
    return tuple(values[::-1] for values in _curve(y_true, scores))


@mistake(
    "low_scores_flagged",
    "These points come from flagging the lowest scores first. `np.argsort` sorts upwards, and we "
    "start from the top. Revisit section 1.",
)
def precision_recall(y_true, scores):
    return _curve(y_true, -scores)


@mistake(
    "ties_split",
    "Right for distinct scores, but tied rows get a point each. No threshold can part them: keep "
    "only the point at which all of them are in. Revisit section 1.",
)
def precision_recall(y_true, scores):
    return _row_by_row(y_true, scores)


@mistake("ties_split")
def precision_recall(y_true, scores):
    return _row_by_row(y_true[::-1], scores[::-1])


@mistake(
    "strictly_above",
    "Each point leaves out the rows at its own threshold, so the first flags nobody. Flag the "
    "scores that are at least the threshold.",
)
def precision_recall(y_true, scores):
    flags = scores > np.unique(scores)[::-1, None]
    return flags @ y_true / flags.sum(axis=1), flags @ y_true / y_true.sum()


@mistake(
    "recall_over_all_rows",
    "Precision is right, but recall is divided by the number of rows. It is a share of the "
    "positives alone. Revisit section 1.",
)
def precision_recall(y_true, scores):
    precision, recall = _curve(y_true, scores)
    return precision, recall * y_true.mean()


@mistake("library", "scikit-learn computes the curve here. Count the flagged rows yourself.")
def precision_recall(y_true, scores):
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(y_true, scores)
    return precision[-2::-1], recall[-2::-1]


@wrong("right only for scores between 0 and 1")
def precision_recall(y_true, scores):
    return _curve(y_true, np.clip(scores, 0, 1))


@right("one threshold at a time")
def precision_recall(y_true, scores):
    return _curve(y_true, scores)


@right("with pandas")
def precision_recall(y_true, scores):
    running = pd.Series(y_true).groupby(-scores).agg(["sum", "size"]).cumsum()
    return list(running["sum"] / running["size"]), list(running["sum"] / sum(y_true))


@mistake(
    "first_strip_missing",
    "The first strip is missing. It runs from a recall of 0 to that of the highest threshold. "
    "Revisit section 2.",
)
def average_precision(y_true, scores):
    precision, recall = _curve(y_true, scores)
    return np.diff(recall) @ precision[1:]


@mistake(
    "trapezoids",
    "This is an area by trapezoids. Average precision uses rectangles, each as high as the "
    "precision at its right-hand end. Revisit section 2.",
)
def average_precision(y_true, scores):
    precision, recall = _curve(y_true, scores)
    return np.diff(recall) @ (precision[1:] + precision[:-1]) / 2


@mistake("trapezoids")
def average_precision(y_true, scores):
    precision, recall = _curve(y_true, scores)
    return _area((precision + np.r_[1, precision[:-1]]) / 2, recall)


@mistake(
    "every_threshold_counts",
    "This is the plain mean of the precisions at all thresholds. Each counts only by as much as "
    "recall rises there. Revisit section 2.",
)
def average_precision(y_true, scores):
    return _curve(y_true, scores)[0].mean()


@mistake(
    "ties_split",
    "Right for distinct scores, but with ties the result depends on the order of the rows. Tied "
    "rows come in together. Revisit section 1.",
)
def average_precision(y_true, scores):
    return _area(*_row_by_row(y_true, scores))


@mistake("library", "scikit-learn does the work here. Add up the strips of your own curve.")
def average_precision(y_true, scores):
    from sklearn.metrics import average_precision_score

    return average_precision_score(y_true, scores)


@mistake("library")
def average_precision(y_true, scores):
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(y_true, scores)
    return -np.diff(recall) @ precision[:-1]


@right("the mean precision at each positive")
def average_precision(y_true, scores):
    return np.mean([y_true[scores >= score].mean() for score in scores[y_true == 1]])


@right("strip by strip")
def average_precision(y_true, scores):
    area, reached = 0, 0
    for precision, recall in zip(*_curve(y_true, scores)):
        area, reached = area + (recall - reached) * precision, recall
    return area


@mistake(
    "zero_times_log_zero",
    "Right until a forecast is certain and correct. Then the log loss is not a number, as when 0 "
    "multiplies the logarithm of 0. Revisit the end of section 3.",
)
def forecast_scores(y_true, proba):
    terms = y_true * np.log(proba) + (1 - y_true) * np.log(1 - proba)
    return _scores(y_true, proba, log_loss=-terms.mean())


@mistake(
    "clipped",
    "A forecast that is certain and wrong gets a finite log loss, as if it had been clipped. Here "
    "it costs infinity. Revisit the end of section 3.",
)
def forecast_scores(y_true, proba):
    return _scores(y_true, proba, log_loss=_log_loss(y_true, np.clip(proba, 1e-15, 1 - 1e-15)))


@mistake(
    "log_likelihood",
    "The log loss has the wrong sign. A loss is minus the logarithm of a probability, so it is "
    "never negative. Revisit section 3.",
)
def forecast_scores(y_true, proba):
    return _scores(y_true, proba, log_loss=-_log_loss(y_true, proba))


@mistake(
    "negatives_ignored",
    "Only the rows with y = 1 add to this log loss. What probability did the forecast give to a "
    "row with y = 0? Revisit section 3.",
)
def forecast_scores(y_true, proba):
    return _scores(y_true, proba, log_loss=-np.mean(xlogy(y_true, proba)))


@mistake(
    "absolute_error",
    "Your Brier score is the mean absolute error, which is not proper. Revisit steps 3.1 and 3.2.",
)
def forecast_scores(y_true, proba):
    return _scores(y_true, proba, brier=np.mean(np.abs(y_true - proba)))


@mistake(
    "skill_against_a_coin",
    "The two losses are right, but the skill is measured against saying one half. The baseline "
    "says the observed share of ones. Revisit the end of section 3.",
)
def forecast_scores(y_true, proba):
    return _scores(y_true, proba, baseline=0.25)


@mistake("library", "scikit-learn computes a score here. Work each out from its formula.")
def forecast_scores(y_true, proba):
    from sklearn.metrics import log_loss

    return _scores(y_true, proba, log_loss=log_loss(y_true, proba))


@mistake("library")
def forecast_scores(y_true, proba):
    from sklearn.metrics import brier_score_loss

    return _scores(y_true, proba, brier=brier_score_loss(y_true, proba))


@right("with SciPy's xlogy")
def forecast_scores(y_true, proba):
    return _scores(y_true, proba)


@right("one class at a time")
def forecast_scores(y_true, proba):
    total = np.log(proba[y_true == 1]).sum() + np.log1p(-proba[y_true == 0]).sum()
    return _scores(y_true, proba, log_loss=float(-total / len(proba)))


@mistake(
    "midpoints",
    "The forecasts are the bins' midpoints. The rows of a bin may crowd at one end of it, so use "
    "their mean. Revisit section 4.",
)
def calibration_table(y_true, proba, edges):
    counts, _, shares = _table(y_true, proba, _bins(proba, edges))
    return counts, ((edges[1:] + edges[:-1]) / 2)[np.unique(_bins(proba, edges))], shares


@mistake("swapped", "The last two arrays are swapped: mean forecasts come before shares of ones.")
def calibration_table(y_true, proba, edges):
    return _table(proba, y_true, _bins(proba, edges))


@mistake(
    "empty_bins_kept",
    "Right until a bin is empty. It has no mean and no share, so leave it out of all three arrays.",
)
def calibration_table(y_true, proba, edges):
    bins, size = _bins(proba, edges), len(edges) - 1
    counts = np.bincount(bins, minlength=size)
    return counts, np.bincount(bins, proba, size) / counts, np.bincount(bins, y_true, size) / counts


@mistake(
    "one_falls_off",
    "A forecast of exactly 1 is lost, or has a bin to itself. It belongs in the last bin.",
)
def calibration_table(y_true, proba, edges):
    return _table(y_true, proba, np.where(proba < 1, _bins(proba, edges), -1))


@mistake("one_falls_off")
def calibration_table(y_true, proba, edges):
    return _table(y_true, proba, np.digitize(proba, edges))


@mistake(
    "right_edge_included",
    "A forecast on an edge goes to the bin on its left, as `pd.cut` and `np.searchsorted` do by "
    "default. Here a bin includes its left edge.",
)
def calibration_table(y_true, proba, edges):
    return _table(y_true, proba, np.digitize(proba, edges[1:-1], right=True))


@mistake("right_edge_included")
def calibration_table(y_true, proba, edges):
    return _table(y_true, proba, np.searchsorted(edges, proba) - 1)


@wrong("right only for evenly spaced edges")
def calibration_table(y_true, proba, edges):
    return _table(y_true, proba, _bins(proba, np.linspace(0, 1, len(edges))))


@right("with three histograms")
def calibration_table(y_true, proba, edges):
    counts, said, seen = (np.histogram(proba, edges, weights=w)[0] for w in (None, proba, y_true))
    used = counts > 0
    return counts[used], said[used] / counts[used], seen[used] / counts[used]


@right("with pandas")
def calibration_table(y_true, proba, edges):
    groups = pd.DataFrame({"y": y_true, "p": proba}).groupby(_bins(proba, edges))
    return groups.size(), groups["p"].mean(), groups["y"].mean()


@mistake(
    "wrong_way",
    "The forecasts move the wrong way, as if from the new share to the old. A rarer class should "
    "lower them. Revisit step 5.3.",
)
def shift_prevalence(proba, old_share, new_share):
    return _shift(proba, new_share, old_share)


@mistake(
    "probabilities_scaled",
    "The probabilities are multiplied by the ratio of the shares, which can take them above 1. It "
    "is the odds that are multiplied. Revisit step 5.3.",
)
def shift_prevalence(proba, old_share, new_share):
    return proba * new_share / old_share


@mistake(
    "ratio_of_shares",
    "The odds are multiplied by the ratio of the two shares. The negatives' share changes too, so "
    "use the ratio of the two prior odds. Revisit step 5.3.",
)
def shift_prevalence(proba, old_share, new_share):
    return expit(logit(proba) + np.log(new_share / old_share))


@mistake(
    "old_share_ignored",
    "Right only when the old share is one half. Otherwise its odds must be divided out. Revisit "
    "step 5.3.",
)
def shift_prevalence(proba, old_share, new_share):
    return _shift(proba, 0.5, new_share)


@mistake(
    "infinite_odds",
    "Right except at a forecast of 1, which gives no number: its odds are infinite. Work in log "
    "odds, or clear the fractions.",
)
def shift_prevalence(proba, old_share, new_share):
    odds = proba / (1 - proba) * np.exp(logit(new_share) - logit(old_share))
    return odds / (1 + odds)


@right("in log odds")
def shift_prevalence(proba, old_share, new_share):
    return _shift(proba, old_share, new_share)


@right("one forecast at a time")
def shift_prevalence(proba, old_share, new_share):
    factor = new_share * (1 - old_share) / (old_share * (1 - new_share))
    return [factor * p / (1 + (factor - 1) * p) for p in proba]


@mistake(
    "fitted_to_probabilities",
    "The predictor in this repair is the forecast itself. Use its log odds, so that a = 0 and "
    "b = 1 leave a calibrated model alone. Revisit section 6.",
)
def recalibrate(y_held, proba_held, proba_new):
    return _fitted(proba_held[:, None], y_held, proba_new[:, None])


@mistake(
    "new_forecasts_not_converted",
    "The repair is fitted to log odds, but applied to probabilities. Prepare both sets of "
    "forecasts in the same way.",
)
def recalibrate(y_held, proba_held, proba_new):
    return _fitted(_column(proba_held), y_held, proba_new[:, None])


@mistake("other_class", "These are the probabilities of class 0. Which column is class 1?")
def recalibrate(y_held, proba_held, proba_new):
    return 1 - _fitted(_column(proba_held), y_held, _column(proba_new))


@mistake(
    "penalised",
    "The slope is shrunk, as by scikit-learn's default penalty. The course's `LogisticRegression` "
    "has none.",
)
def recalibrate(y_held, proba_held, proba_new):
    from sklearn import linear_model

    model = linear_model.LogisticRegression().fit(_column(proba_held), y_held)
    return model.predict_proba(_column(proba_new))[:, 1]


@mistake(
    "not_clipped",
    "Right until a forecast is exactly 0 or 1. Its log odds are infinite, so clip it first, as the "
    "docstring says.",
)
def recalibrate(y_held, proba_held, proba_new):
    return _fitted(_column(proba_held, 0), y_held, _column(proba_new, 0))


@right("from the two coefficients")
def recalibrate(y_held, proba_held, proba_new):
    a, b = LogisticRegression().fit(_column(proba_held), y_held).beta_
    return expit(a + b * _column(proba_new).ravel())


@right("with statsmodels")
def recalibrate(y_held, proba_held, proba_new):
    import statsmodels.api as sm

    a, b = sm.Logit(y_held, sm.add_constant(_column(proba_held))).fit(disp=False).params
    return expit(a + b * _column(proba_new).ravel())


@mistake(
    "corrected_the_wrong_way",
    "The corrected forecasts are higher still. The old share is that of the smaller set, and the "
    "new share is that of all the past customers.",
)
def three_forecasts(past, future, clues, ratio):
    chances = _two_forecasts(past, future, clues, ratio)
    chances["corrected"] = _shift(chances["undersampled"], past["bought"].mean(), 1 / (1 + ratio))


@mistake(
    "old_share_of_one_half",
    "The correction takes half of the smaller set to be buyers, which is true only at a ratio of "
    "1. Work out that share from the set itself, or from `ratio`.",
)
def three_forecasts(past, future, clues, ratio):
    chances = _two_forecasts(past, future, clues, ratio)
    chances["corrected"] = _shift(chances["undersampled"], 0.5, past["bought"].mean())


@mistake(
    "future_prevalence",
    "The correction uses the share of buyers among the future customers, which the insurer cannot "
    "know in advance. Take it from `past`.",
)
def three_forecasts(past, future, clues, ratio):
    chances = _two_forecasts(past, future, clues, ratio)
    chances["corrected"] = _shift(chances["undersampled"], 1 / (1 + ratio), future["bought"].mean())


@right("in a frame")
def three_forecasts(past, future, clues, ratio):
    chances = pd.DataFrame(_two_forecasts(past, future, clues, ratio))
    chances["corrected"] = _shift(chances["undersampled"], 1 / (1 + ratio), past["bought"].mean())


@mistake(
    "flagged_for_expected",
    "`expected_buyers` counts the customers above 0.5. A hundred customers at 0.1 each are ten "
    "expected buyers, though none of them is flagged: add up the probabilities.",
)
def report_card(future, chances):
    y = future["bought"].to_numpy()
    ap = {name: _area(*_curve(y, np.asarray(chances[name]))) for name in chances}
    loss = {name: _log_loss(y, chances[name]) for name in chances}
    expected_buyers = {name: np.sum(chances[name] > 0.5) for name in chances}


@right("with scikit-learn")
def report_card(future, chances):
    from sklearn.metrics import average_precision_score, log_loss

    ap = {name: average_precision_score(future["bought"], chances[name]) for name in chances}
    loss = {name: log_loss(future["bought"], chances[name]) for name in chances}
    expected_buyers = pd.DataFrame(chances).sum()
