from itertools import combinations, combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.special import expit

from grader.checks import mistake, right, wrong


def _penalty(X, lam):
    return lam * np.diag(np.arange(X.shape[1]) > 0)


def _slope(beta, X, y):
    return X.T @ (y - expit(X @ beta))


def _bend(beta, X):
    p = expit(X @ beta)
    return (X.T * (p * (1 - p))) @ X


def _move(beta, X, y, in_gradient, in_hessian):
    """Newton's move, with a penalty matrix of one's choice in each of its two places."""
    return np.linalg.solve(_bend(beta, X) + in_hessian, _slope(beta, X, y) - in_gradient @ beta)


def _climb(X, y, penalty, steps=100, done=lambda move: np.abs(move).max() < 1e-8):
    beta = np.zeros(X.shape[1])
    for _ in range(steps):
        move = _move(beta, X, y, penalty, penalty)
        beta = beta + move
        if done(move):
            break
    return beta


def _ones(X):
    return np.column_stack([np.ones(len(X)), X])


def _scaled(X, by, ddof=0):
    spreads = by.std(axis=0, ddof=ddof)
    return (X - by.mean(axis=0)) / np.where(spreads > 0, spreads, 1)


def _predict(Z, y, Z_new, lam):
    """Log odds from a ridge fit to the columns as they are."""
    return _ones(Z_new) @ _climb(_ones(Z), y, _penalty(_ones(Z), lam))


def _log_odds(X, y, X_new, lam):
    return _predict(_scaled(X, X), y, _scaled(X_new, X), lam)


def _losses(y, z):
    return np.logaddexp(0, z) - y * z


def _held_out(X, y, lam, folds, predict=_log_odds):
    z = np.zeros(len(y))
    for fold in set(folds):
        out = folds == fold
        z[out] = predict(X[~out], y[~out], X[out], lam)
    return z


def _cv(X, y, lams, folds, predict=_log_odds):
    return np.array([_losses(y, _held_out(X, y, lam, folds, predict)).mean() for lam in lams])


def _products(X, pairs):
    return [X[:, j] * X[:, k] for j, k in pairs]


def _quadratic(X):
    return np.column_stack([X, *_products(X, combinations_with_replacement(range(X.shape[1]), 2))])


def _both(frame, questions):
    X = frame[questions].to_numpy()
    return {"linear": X, "quadratic": _quadratic(X)}


def _sklearn(lam):
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=1 / lam, solver="newton-cholesky", tol=1e-12)


def _statsmodels(X, y, lam):
    import statsmodels.api as sm

    model = sm.GLM(y, X, family=sm.families.Binomial())
    return model.fit_regularized(alpha=np.diag(_penalty(X, lam)) / len(y), L1_wt=0).params


def _statsmodels_log_odds(X, y, X_new, lam):
    return _ones(_scaled(X_new, X)) @ _statsmodels(_ones(_scaled(X, X)), y, lam)


def _ridge_gradient(beta, X, y, lam):
    return _slope(beta, X, y) - _penalty(X, lam) @ beta


@mistake(
    "intercept_penalised",
    "This is the step for a penalty that charges for the intercept too. What is the first entry "
    "of D? Revisit step 2.1.",
)
def ridge_step(beta, X, y, lam):
    penalty = lam * np.eye(len(beta))
    return beta + _move(beta, X, y, penalty, penalty)


@mistake(
    "intercept_half_free",
    "The intercept is spared in only one of the gradient and the Hessian. D belongs in both. "
    "Revisit step 2.2.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, lam * np.eye(len(beta)), _penalty(X, lam))


@mistake("intercept_half_free")
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, lam), lam * np.eye(len(beta)))


@mistake(
    "hessian_alone",
    "The penalty is in the Hessian but not in the gradient. That shortens the steps, but they "
    "still head for the unpenalised maximum. Revisit step 2.2.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, 0), _penalty(X, lam))


@mistake(
    "gradient_alone",
    "The penalty is in the gradient but not in the Hessian. It bends the hill as well as tilting "
    "it. Revisit step 2.2.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, lam), _penalty(X, 0))


@mistake(
    "spring_pushes",
    "The penalty's term in the gradient has the wrong sign, so it pushes the slopes away from "
    "zero. Revisit step 2.2.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, -_penalty(X, lam), _penalty(X, lam))


@mistake(
    "ridge_subtracted",
    "The penalty's term in the Hessian has the wrong sign. It should make the hill bend more "
    "sharply, so it has the same sign as the term in W. Revisit step 2.2.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, lam), -_penalty(X, lam))


@mistake(
    "lambda_doubled",
    "This is the right step for twice this lambda. The 2 from differentiating a square cancels "
    "the half in front of the penalty. Revisit step 2.1.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, 2 * lam), _penalty(X, 2 * lam))


@mistake(
    "added_to_every_entry",
    "Lambda is added off the Hessian's diagonal too, as happens when a number or a vector is "
    "added to a matrix. D is a diagonal matrix. Revisit step 2.1.",
)
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, lam), lam)


@mistake("added_to_every_entry")
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X, y, _penalty(X, lam), np.diag(_penalty(X, lam)))


@mistake(
    "wrong_direction",
    "The move has the right length but goes downhill. Step 2.3 has already cancelled the "
    "Hessian's minus sign against that of Newton's formula.",
)
def ridge_step(beta, X, y, lam):
    return beta - _move(beta, X, y, _penalty(X, lam), _penalty(X, lam))


@mistake(
    "move_alone",
    "This is how far to move, and not where the move ends. Revisit step 2.3.",
)
def ridge_step(beta, X, y, lam):
    return _move(beta, X, y, _penalty(X, lam), _penalty(X, lam))


@wrong("right only for a few rows")
def ridge_step(beta, X, y, lam):
    return beta + _move(beta, X[:50], y[:50], _penalty(X, lam), _penalty(X, lam))


@right("as penalised weighted least squares")
def ridge_step(beta, X, y, lam):
    p = expit(X @ beta)
    W = np.diag(p * (1 - p))
    return np.linalg.inv(X.T @ W @ X + _penalty(X, lam)) @ X.T @ (W @ X @ beta + y - p)


@right("one slope at a time")
def ridge_step(beta, X, y, lam):
    g, H = _slope(beta, X, y), -_bend(beta, X)
    for j in range(1, len(beta)):
        g[j] -= lam * beta[j]
        H[j, j] -= lam
    return list(beta - np.linalg.solve(H, g))


@mistake(
    "one_step",
    "This is where the first Newton step lands. Is your return inside the loop, or does every "
    "step start from zero?",
)
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), steps=1)


@mistake(
    "stops_early",
    "This is a point on Newton's path, but short of the top. With separated classes and a small "
    "lambda the climb is long: let the size of the last step decide when to stop.",
    incidental=True,
)
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), steps=5)


@mistake("stops_early")
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), steps=10)


@mistake(
    "signed_change",
    "The climb ends too soon when all the coefficients move the same way. A large negative change "
    "is less than any tolerance: do you test its size?",
)
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), done=lambda move: move.max() < 1e-8)


@mistake("signed_change")
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), done=lambda move: (-move).max() < 1e-8)


@mistake(
    "intercept_penalised",
    "These coefficients are best when the intercept is charged for too. It should be free. "
    "Revisit step 2.1.",
)
def fit_ridge(X, y, lam):
    return _climb(X, y, lam * np.eye(X.shape[1]))


@mistake(
    "lambda_times_n",
    "This is the fit for n times this lambda, as when the log-likelihood is averaged. Ours is a "
    "sum. Revisit section 1.",
)
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam * len(y)))


@mistake(
    "library_fit",
    "A library does the fitting here. Compare with it in another cell if you like, but build this "
    "function from Newton steps of your own.",
)
def fit_ridge(X, y, lam):
    model = _sklearn(lam).fit(X[:, 1:], y)
    return np.r_[model.intercept_, model.coef_[0]]


@mistake("library_fit")
def fit_ridge(X, y, lam):
    return _statsmodels(X, y, lam)


@mistake("library_fit")
def fit_ridge(X, y, lam):
    from scipy.optimize import minimize

    def cost(beta):
        return _losses(y, X @ beta).sum() + lam / 2 * beta[1:] @ beta[1:]

    return minimize(cost, np.zeros(X.shape[1])).x


@mistake("library_fit")
def fit_ridge(X, y, lam):
    from scipy.optimize import root

    return root(_ridge_gradient, np.zeros(X.shape[1]), args=(X, y, lam)).x


@mistake("library_fit")
def fit_ridge(X, y, lam):
    from scipy.optimize import fsolve

    return fsolve(_ridge_gradient, np.zeros(X.shape[1]), args=(X, y, lam))


@wrong("ridge regression by least squares")
def fit_ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + _penalty(X, lam), X.T @ y)


@right("a fixed, generous number of steps")
def fit_ridge(X, y, lam):
    return _climb(X, y, _penalty(X, lam), steps=30, done=lambda move: False)


@right("until the gradient vanishes")
def fit_ridge(X, y, lam):
    beta = np.zeros(X.shape[1])
    while np.linalg.norm(slope := _ridge_gradient(beta, X, y, lam)) > 1e-10:
        beta = beta + np.linalg.inv(_bend(beta, X) + _penalty(X, lam)) @ slope
    return list(beta)


@mistake(
    "not_standardised",
    "These come from a fit to columns in their raw units, so the penalty falls hardest on those "
    "with small numbers. Revisit section 4.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    return _predict(X_train, y_train, X_new, lam)


@mistake(
    "new_rows_scaled_by_themselves",
    "The new rows are standardised by their own means and spreads, so each prediction depends on "
    "the other new rows. Use those of the training rows. Revisit section 4.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    return _predict(_scaled(X_train, X_train), y_train, _scaled(X_new, X_new), lam)


@mistake("new_rows_scaled_by_themselves")
def ridge_log_odds(X_train, y_train, X_new, lam):
    Z, Z_new = ((X - X.mean(axis=0)) / X.std(axis=0) for X in (X_train, X_new))
    return _predict(Z, y_train, Z_new, lam)


@mistake(
    "new_rows_not_scaled",
    "Slopes per standard deviation are applied to new rows in their raw units. The new rows go "
    "through the same formula as the training rows. Revisit section 4.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    return _predict(_scaled(X_train, X_train), y_train, X_new, lam)


@mistake(
    "scaled_together",
    "The means and spreads are those of the training and new rows together. The model should be "
    "finished before it meets a new row. Revisit section 4.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    both = np.vstack([X_train, X_new])
    return _predict(_scaled(X_train, both), y_train, _scaled(X_new, both), lam)


@mistake(
    "divisor_n_minus_1",
    "These come from standard deviations with divisor n - 1, as pandas computes them. That is a "
    "fair convention, but the docstring asks for n.",
    incidental=True,
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    return _predict(_scaled(X_train, X_train, 1), y_train, _scaled(X_new, X_train, 1), lam)


@mistake(
    "constant_column",
    "Right until a column is constant in the training rows. Then the result is not a number, as "
    "after dividing by a spread of 0. Revisit the end of section 4.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    Z, Z_new = ((X - X_train.mean(axis=0)) / X_train.std(axis=0) for X in (X_train, X_new))
    return _predict(Z, y_train, Z_new, lam)


@mistake(
    "no_column_of_ones",
    "This fit has no intercept, and its first predictor goes unpenalised in the intercept's "
    "place. `fit_ridge` expects a first column of ones.",
)
def ridge_log_odds(X_train, y_train, X_new, lam):
    Z = _scaled(X_train, X_train)
    return _scaled(X_new, X_train) @ _climb(Z, y_train, _penalty(Z, lam))


@mistake("probabilities", "These are the right probabilities. Return their log odds.")
def ridge_log_odds(X_train, y_train, X_new, lam):
    return expit(_log_odds(X_train, y_train, X_new, lam))


@mistake("library_fit", "A library does the fitting here. Call your own `fit_ridge`.")
def ridge_log_odds(X_train, y_train, X_new, lam):
    model = _sklearn(lam).fit(_scaled(X_train, X_train), y_train)
    return model.decision_function(_scaled(X_new, X_train))


@mistake("library_fit")
def ridge_log_odds(X_train, y_train, X_new, lam):
    return _statsmodels_log_odds(X_train, y_train, X_new, lam)


@right("with scikit-learn's scaler")
def ridge_log_odds(X_train, y_train, X_new, lam):
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(X_train)
    return _predict(scaler.transform(X_train), y_train, scaler.transform(X_new), lam)


@right("with pandas, dropping what cannot be standardised")
def ridge_log_odds(X_train, y_train, X_new, lam):
    train, new = pd.DataFrame(X_train), pd.DataFrame(X_new)
    Z = ((train - train.mean()) / train.std(ddof=0)).dropna(axis=1)
    Z_new = ((new - train.mean()) / train.std(ddof=0))[Z.columns]
    return pd.Series(_predict(Z.to_numpy(), y_train, Z_new.to_numpy(), lam))


@mistake(
    "no_products",
    "The squares are there, but no product of two different predictors. Without those, a "
    "boundary cannot tilt its axes. Revisit section 5.",
)
def quadratic_features(X):
    return np.column_stack([X, X**2])


@mistake(
    "no_squares",
    "The products of different predictors are there, but no squares. Does your inner loop start "
    "one place too late?",
)
def quadratic_features(X):
    return np.column_stack([X, *_products(X, combinations(range(X.shape[1]), 2))])


@mistake(
    "products_twice",
    "Each product appears twice, as ab and as ba. Where should the inner loop start?",
)
def quadratic_features(X):
    return np.column_stack([X, *_products(X, np.ndindex(X.shape[1], X.shape[1]))])


@mistake(
    "predictors_left_out",
    "The squares and products are right, but the predictors themselves should come before them.",
)
def quadratic_features(X):
    return _quadratic(X)[:, X.shape[1] :]


@mistake(
    "other_order",
    "The columns are right, but not in the docstring's order: first every product with a, then "
    "those with b, and so on.",
)
def quadratic_features(X):
    return np.column_stack([X, X**2, *_products(X, combinations(range(X.shape[1]), 2))])


@mistake("other_order")
def quadratic_features(X):
    return np.column_stack([X, *_products(X, zip(*np.tril_indices(X.shape[1])))])


@mistake(
    "column_of_ones",
    "There is a column of ones in front. Leave that to `ridge_log_odds`, which adds its own.",
)
def quadratic_features(X):
    return _ones(_quadratic(X))


@mistake("library", "scikit-learn builds the columns here. Build them from products of your own.")
def quadratic_features(X):
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(2, include_bias=False).fit_transform(X)


@wrong("right only for up to four predictors")
def quadratic_features(X):
    return _quadratic(X[:, :4])


@right("by the indices of a triangle")
def quadratic_features(X):
    j, k = np.triu_indices(X.shape[1])
    return np.hstack([X, X[:, j] * X[:, k]])


@right("row by row, as lists")
def quadratic_features(X):
    return [[*row, *(a * b for a, b in combinations_with_replacement(row, 2))] for row in X]


@mistake(
    "training_loss",
    "These are losses on rows that the fit has seen, so they always favour the least penalty. "
    "Predict each fold from the others. Revisit section 6.",
)
def ridge_cv_losses(X, y, lams, folds):
    return [_losses(y, _log_odds(X, y, X, lam)).mean() for lam in lams]


@mistake(
    "standardised_first",
    "These losses come from standardising all the rows once, so each fold has helped to set its "
    "own model's scale. That is a leak. Revisit section 6.",
)
def ridge_cv_losses(X, y, lams, folds):
    return _cv(_scaled(X, X), y, lams, folds, _predict)


@mistake(
    "mean_of_folds",
    "Right for equal folds. With unequal ones this is the mean of the folds' means, in which a "
    "row of a small fold counts for more. Revisit section 6.",
)
def ridge_cv_losses(X, y, lams, folds):
    rows = [_losses(y, _held_out(X, y, lam, folds)) for lam in lams]
    return [pd.Series(losses).groupby(folds).mean().mean() for losses in rows]


@mistake(
    "last_fold_alone",
    "These are the losses of the last fold alone. Does each fold's result overwrite the one "
    "before it?",
)
def ridge_cv_losses(X, y, lams, folds):
    return [_losses(y, _held_out(X, y, lam, folds))[folds == folds.max()].mean() for lam in lams]


@mistake(
    "truncated",
    "These are the losses of log odds that were cut to whole numbers. An array made by "
    "`zeros_like(y)` holds integers: make one of floats.",
)
def ridge_cv_losses(X, y, lams, folds):
    return [_losses(y, _held_out(X, y, lam, folds).astype(int)).mean() for lam in lams]


@mistake(
    "probabilities_for_log_odds",
    "These come from putting probabilities into the formula that takes log odds. Revisit the end "
    "of section 4.",
)
def ridge_cv_losses(X, y, lams, folds):
    return [_losses(y, expit(_held_out(X, y, lam, folds))).mean() for lam in lams]


@mistake("error_rate", "These are error rates. We want the log loss. Revisit section 6.")
def ridge_cv_losses(X, y, lams, folds):
    return [np.mean((_held_out(X, y, lam, folds) > 0) != y) for lam in lams]


@mistake("library_fit", "A library does the fitting here. Call your own `ridge_log_odds`.")
def ridge_cv_losses(X, y, lams, folds):
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def held_out(lam):
        model = make_pipeline(StandardScaler(), _sklearn(lam))
        return cross_val_predict(model, X, y, cv=PredefinedSplit(folds), method="decision_function")

    return [_losses(y, held_out(lam)).mean() for lam in lams]


@mistake("library_fit")
def ridge_cv_losses(X, y, lams, folds):
    return _cv(X, y, lams, folds, _statsmodels_log_odds)


@wrong("sorts the lambdas")
def ridge_cv_losses(X, y, lams, folds):
    return _cv(X, y, np.sort(lams), folds)


@right("a running total, with the folds outermost")
def ridge_cv_losses(X, y, lams, folds):
    totals = np.zeros(len(lams))
    for fold in range(folds.max() + 1):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        for i, lam in enumerate(lams):
            z = _log_odds(X[outside], y[outside], X[inside], lam)
            totals[i] += _losses(y[inside], z).sum()
    return totals / len(y)


@right("by way of probabilities")
def ridge_cv_losses(X, y, lams, folds):
    chances = [expit(_held_out(X, y, lam, folds)) for lam in lams]
    return [-np.log(np.where(y == 1, p, 1 - p)).mean() for p in chances]


@mistake(
    "tuned_on_the_electorate",
    "These are losses on the electorate. Once it has chosen lambda it is no longer a fair test. "
    "Cross-validate within the poll.",
)
def poll_tuning(polled, electorate, questions, poll_lams):
    y, y_test = polled["dole"].to_numpy(), electorate["dole"].to_numpy()
    poll_losses = {}
    for model, X in _both(polled, questions).items():
        X_test = _both(electorate, questions)[model]
        poll_losses[model] = [_losses(y_test, _log_odds(X, y, X_test, l)).mean() for l in poll_lams]
    chosen_lam = {model: poll_lams[np.argmin(losses)] for model, losses in poll_losses.items()}


@mistake(
    "position",
    "The losses are right, but `chosen_lam` holds the position of the best one in the list. Look "
    "that position up in `poll_lams`.",
)
def poll_tuning(polled, questions, poll_lams, poll_folds):
    y, sets = polled["dole"].to_numpy(), _both(polled, questions)
    poll_losses = {model: _cv(X, y, poll_lams, poll_folds) for model, X in sets.items()}
    chosen_lam = {model: np.argmin(losses) for model, losses in poll_losses.items()}


@mistake("highest_loss", "The losses are right, but you chose the highest. Lower is better.")
def poll_tuning(polled, questions, poll_lams, poll_folds):
    y, sets = polled["dole"].to_numpy(), _both(polled, questions)
    poll_losses = {model: _cv(X, y, poll_lams, poll_folds) for model, X in sets.items()}
    chosen_lam = {model: poll_lams[np.argmax(losses)] for model, losses in poll_losses.items()}


@right("in a frame")
def poll_tuning(polled, questions, poll_lams, poll_folds):
    y, sets = polled["dole"].to_numpy(), _both(polled, questions)
    poll_losses = pd.DataFrame(
        {model: _cv(X, y, poll_lams, poll_folds) for model, X in sets.items()}, index=poll_lams
    )
    chosen_lam = poll_losses.idxmin()


@mistake(
    "scored_on_the_poll",
    "These are losses on the very voters that the models were fitted to. Score them on "
    "`electorate`.",
)
def election_test(polled, questions, poll_lams):
    y = polled["dole"].to_numpy()
    election_losses = {
        model: [_losses(y, _log_odds(X, y, X, lam)).mean() for lam in poll_lams]
        for model, X in _both(polled, questions).items()
    }


@mistake(
    "fitted_to_the_electorate",
    "These models have seen the electorate's votes. Fit them to `polled` alone.",
)
def election_test(electorate, questions, poll_lams):
    y = electorate["dole"].to_numpy()
    election_losses = {
        model: [_losses(y, _log_odds(X, y, X, lam)).mean() for lam in poll_lams]
        for model, X in _both(electorate, questions).items()
    }


@right("with scikit-learn")
def election_test(polled, electorate, questions, poll_lams):
    election_losses = {"linear": [], "quadratic": []}
    for model, X in _both(polled, questions).items():
        X_test = _scaled(_both(electorate, questions)[model], X)
        for lam in poll_lams:
            z = _sklearn(lam).fit(_scaled(X, X), polled["dole"]).decision_function(X_test)
            election_losses[model].append(_losses(electorate["dole"], z).mean())


@right("with pyplot")
def election_plot(plt, poll_lams, election_losses):
    for model in ("quadratic", "linear"):
        plt.semilogx(poll_lams, election_losses[model], label=model)
    plt.xlabel("lambda")
    plt.ylabel("loss")
    plt.legend()
    plt.show()
