import math

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from grader.checks import mistake, right, wrong


def _terms(beta, X, y):
    z = X @ beta
    return y * z - np.logaddexp(0, z)


def _slope(beta, X, y):
    return X.T @ (y - expit(X @ beta))


def _curvature(beta, X):
    p = expit(X @ beta)
    return -(X.T * (p * (1 - p))) @ X


def _step(beta, X, y):
    return -np.linalg.solve(_curvature(beta, X), _slope(beta, X, y))


def _climb(X, y, steps=100, done=lambda step: np.abs(step).max() < 1e-8):
    beta = np.zeros(X.shape[1])
    for _ in range(steps):
        step = _step(beta, X, y)
        beta = beta + step
        if done(step):
            break
    return beta


@mistake(
    "negated",
    "The size is right but the sign is wrong. A log of probabilities is never positive: you have "
    "the loss that libraries minimise, and we maximise. Revisit step 2.3.",
)
def log_likelihood(beta, X, y):
    return -_terms(beta, X, y).sum()


@mistake(
    "mean",
    "The result is 1/n times the expected value, which suggests an average over the rows. What "
    "does a logarithm turn a product into? Revisit step 2.3.",
)
def log_likelihood(beta, X, y):
    return _terms(beta, X, y).mean()


@mistake(
    "log_loss",
    "The result is -1/n times the expected value: that is the log loss of machine learning. The "
    "log-likelihood is neither negated nor averaged. Revisit step 2.3.",
)
def log_likelihood(beta, X, y):
    return -_terms(beta, X, y).mean()


@mistake(
    "zeros_ignored",
    "The result is too high, because only the rows with y = 1 count. What probability does the "
    "model give to a row with y = 0? Revisit step 2.1.",
)
def log_likelihood(beta, X, y):
    return np.sum(y * log_expit(X @ beta))


@mistake(
    "no_logarithm",
    "The result lies between 0 and 1: it is the likelihood itself, which rounds to 0 on a large "
    "sample. Revisit step 2.3.",
)
def log_likelihood(beta, X, y):
    p = expit(X @ beta)
    return np.prod(p**y * (1 - p) ** (1 - y))


@mistake(
    "not_summed",
    "You return one term for each row. The terms are right, but the log-likelihood is a single "
    "number for the whole sample. Revisit step 2.3.",
)
def log_likelihood(beta, X, y):
    return _terms(beta, X, y)


@mistake(
    "log_of_zero",
    "Right for ordinary scores, but infinite for extreme ones: a probability has rounded to 0 or "
    "1, or an exponential has overflowed, before the logarithm is taken. Revisit the end of "
    "section 2.",
)
def log_likelihood(beta, X, y):
    p = expit(X @ beta)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake("log_of_zero")
def log_likelihood(beta, X, y):
    z = X @ beta
    return np.sum(y * z - np.log(1 + np.exp(z)))


@mistake(
    "logaddexp_misread",
    "The result is too low. `np.logaddexp(a, b)` takes the two exponents, not the two terms: it "
    "computes log(e^a + e^b). Revisit the end of section 2.",
)
def log_likelihood(beta, X, y):
    z = X @ beta
    return np.sum(y * z - np.logaddexp(1, z))


@mistake("logaddexp_misread")
def log_likelihood(beta, X, y):
    z = X @ beta
    return np.sum(y * z - np.logaddexp(0, np.exp(z)))


@mistake("logaddexp_misread")
def log_likelihood(beta, X, y):
    z = X @ beta
    return np.sum(y * z - np.logaddexp(1, np.exp(z)))


@mistake(
    "probabilities_for_scores",
    "You have put probabilities into the formula that takes scores. It needs no sigmoid. Revisit "
    "step 2.4.",
)
def log_likelihood(beta, X, y):
    p = expit(X @ beta)
    return np.sum(y * p - np.logaddexp(0, p))


@mistake(
    "summed_twice",
    "The first term is counted n times. That happens when `@` has already added it over the rows, "
    "and a sum adds over them again. Revisit step 2.4.",
)
def log_likelihood(beta, X, y):
    z = X @ beta
    return np.sum(y @ z - np.logaddexp(0, z))


@mistake(
    "clipped",
    "Right for ordinary scores, but too high for extreme ones. Keeping the probabilities away from "
    "0 and 1 hides the infinity and changes the answer. Work with the scores. Revisit the end of "
    "section 2.",
)
def log_likelihood(beta, X, y):
    p = np.clip(expit(X @ beta), 1e-15, 1 - 1e-15)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake("clipped")
def log_likelihood(beta, X, y):
    p = np.clip(expit(X @ beta), 1e-12, 1 - 1e-12)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake("clipped")
def log_likelihood(beta, X, y):
    p = np.clip(expit(X @ beta), 1e-10, 1 - 1e-10)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake("clipped")
def log_likelihood(beta, X, y):
    p = np.clip(expit(X @ beta), 1e-9, 1 - 1e-9)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake("log_of_zero")
def log_likelihood(beta, X, y):
    return sum(label * z - math.log(1 + math.exp(z)) for label, z in zip(y, X @ beta))


@wrong("right only for one or two predictors")
def log_likelihood(beta, X, y):
    return _terms(beta[:3], X[:, :3], y).sum()


@wrong("right only for a few rows")
def log_likelihood(beta, X, y):
    return _terms(beta, X[:100], y[:100]).sum()


@wrong("right only for sorted labels")
def log_likelihood(beta, X, y):
    return _terms(beta, X, np.sort(y)).sum()


@wrong("right only for float coefficients")
def log_likelihood(beta, X, y):
    return _terms(beta, X, y).astype(beta.dtype).sum()


@wrong("calls statsmodels' Logit")
def log_likelihood(beta, X, y):
    import statsmodels.api as sm

    return sm.Logit(y, X).loglike(beta)


@wrong("calls statsmodels' GLM")
def log_likelihood(beta, X, y):
    import statsmodels.api as sm

    return sm.GLM(y, X, family=sm.families.Binomial()).loglike(beta)


@wrong("calls statsmodels' MNLogit")
def log_likelihood(beta, X, y):
    import statsmodels.api as sm

    return sm.MNLogit(y, X).loglike(beta)


@wrong("calls scikit-learn's log loss")
def log_likelihood(beta, X, y):
    from sklearn.metrics import log_loss

    return -log_loss(y, expit(X @ beta), normalize=False)


@right("the log of each class's probability")
def log_likelihood(beta, X, y):
    z = X.dot(beta)
    return log_expit(z[y == 1]).sum() + log_expit(-z[y == 0]).sum()


@right("row by row, without NumPy")
def log_likelihood(beta, X, y):
    total = 0.0
    for row, label in zip(X, y):
        z = sum(b * x for b, x in zip(beta, row))
        total += label * z - max(z, 0) - math.log1p(math.exp(-abs(z)))
    return total


@mistake(
    "negated",
    "Every entry has the wrong sign, so your gradient points downhill. Is a residual observed "
    "minus fitted, or fitted minus observed? Revisit step 3.2.",
)
def gradient(beta, X, y):
    return X.T @ (expit(X @ beta) - y)


@mistake(
    "divided_by_n",
    "Every entry is 1/n times the expected value. The log-likelihood is a sum over the rows, not "
    "an average, and so is its gradient. Revisit step 3.3.",
)
def gradient(beta, X, y):
    return _slope(beta, X, y) / len(y)


@mistake(
    "log_loss",
    "Every entry is -1/n times the expected value: this is the gradient of the average loss. We "
    "climb a sum, neither negated nor averaged. Revisit step 3.3.",
)
def gradient(beta, X, y):
    return -_slope(beta, X, y) / len(y)


@mistake(
    "scores_for_probabilities",
    "Your residuals compare y with the scores, as in linear regression. Here y is compared with "
    "a probability. Revisit step 3.1.",
)
def gradient(beta, X, y):
    return X.T @ (y - X @ beta)


@mistake(
    "wrong_class",
    "Your residuals compare y with P(Y = 0), which happens when a hand-written sigmoid loses the "
    "minus sign in its exponent. Revisit step 3.1.",
)
def gradient(beta, X, y):
    return X.T @ (y - 1 / (1 + np.exp(X @ beta)))


@mistake(
    "not_summed",
    "You return each row's pull separately. The gradient adds them over the rows, which `@` does "
    "and `*` does not. Revisit step 3.3.",
)
def gradient(beta, X, y):
    return X.T * (y - expit(X @ beta))


@mistake("not_summed")
def gradient(beta, X, y):
    return X * (y - expit(X @ beta))[:, None]


@mistake(
    "summed_over_coefficients",
    "You return one number, the total of the gradient's entries. Add over the rows only: each "
    "coefficient has a slope of its own. Revisit step 3.3.",
)
def gradient(beta, X, y):
    return _slope(beta, X, y).sum()


@mistake(
    "truncated",
    "Right for floats, but with integers the fractions are cut off. An array made by `zeros_like` "
    "or `copy` has the type of `beta`, so it may hold only whole numbers. Make it an array of "
    "floats.",
)
def gradient(beta, X, y):
    result = np.zeros_like(beta)
    result[:] = _slope(beta, X, y)
    return result


@wrong("right only for one or two predictors")
def gradient(beta, X, y):
    return _slope(beta, X, y)[:3]


@wrong("right only for a square X")
def gradient(beta, X, y):
    return X.T @ (y - expit(X @ beta))[: X.shape[1]]


@wrong("right only at the maximum")
def gradient(beta, X, y):
    return np.zeros(len(beta))


@wrong("calls statsmodels' Logit")
def gradient(beta, X, y):
    import statsmodels.api as sm

    return sm.Logit(y, X).score(beta)


@wrong("calls statsmodels' GLM")
def gradient(beta, X, y):
    import statsmodels.api as sm

    return sm.GLM(y, X, family=sm.families.Binomial()).score(beta)


@wrong("calls statsmodels' MNLogit")
def gradient(beta, X, y):
    import statsmodels.api as sm

    return sm.MNLogit(y, X).score(beta)


@right("one coefficient at a time, as a list")
def gradient(beta, X, y):
    residuals = y - 1 / (1 + np.exp(-X.dot(beta)))
    return [float(np.sum(residuals * column)) for column in X.T]


@right("with pandas")
def gradient(beta, X, y):
    return pd.DataFrame(X).mul(y - expit(X @ beta), axis=0).sum()


@mistake(
    "negated",
    "Every entry has the wrong sign. The log-likelihood bends downwards, so the diagonal of its "
    "Hessian is negative. Revisit step 4.2.",
)
def hessian(beta, X):
    return -_curvature(beta, X)


@mistake(
    "weights_p_alone",
    "The entries are too large: each row is weighted by p alone. The slope of the sigmoid has a "
    "second factor. Revisit step 4.1.",
)
def hessian(beta, X):
    return -(X.T * expit(X @ beta)) @ X


@mistake(
    "no_weights",
    "Your result does not depend on beta: every row has weight 1, as in linear regression. Here "
    "a row's weight depends on its fitted probability. Revisit step 4.2.",
)
def hessian(beta, X):
    return -X.T @ X


@mistake(
    "divided_by_n",
    "Every entry is 1/n times the expected value. Like the log-likelihood, the Hessian is a sum "
    "over the rows. Revisit step 4.3.",
)
def hessian(beta, X):
    return _curvature(beta, X) / len(X)


@mistake(
    "log_loss",
    "Every entry is -1/n times the expected value: this is the Hessian of the average loss. We "
    "climb a sum, neither negated nor averaged. Revisit step 4.3.",
)
def hessian(beta, X):
    return -_curvature(beta, X) / len(X)


@mistake(
    "weights_squared",
    "The entries are too small: each weight enters twice, as it does if both copies of X are "
    "weighted. Revisit step 4.3.",
)
def hessian(beta, X):
    p = expit(X @ beta)
    weighted = X * (p * (1 - p))[:, None]
    return -weighted.T @ weighted


@mistake(
    "no_outer_product",
    "Your sum has no outer product in it. A row of X is a flat array, so `.T` does nothing to it, "
    "and neither `@` nor `*` makes a matrix. Look up `np.outer`. Revisit step 4.3.",
)
def hessian(beta, X):
    p = expit(X @ beta)
    return np.zeros((len(beta), len(beta))) - sum(w * (x @ x.T) for w, x in zip(p * (1 - p), X))


@mistake("no_outer_product")
def hessian(beta, X):
    p = expit(X @ beta)
    return np.zeros((len(beta), len(beta))) - sum(w * x * x.T for w, x in zip(p * (1 - p), X))


@mistake("no_outer_product")
def hessian(beta, X):
    p = expit(X @ beta)
    return -sum(w * (x @ x.T) for w, x in zip(p * (1 - p), X))


@mistake(
    "weights_summed",
    "Every row has been given the total of all the weights: `@` adds up the products, where `*` "
    "keeps one for each row. Revisit step 4.1.",
)
def hessian(beta, X):
    p = expit(X @ beta)
    return -(p @ (1 - p)) * X.T @ X


@mistake(
    "scores_for_probabilities",
    "Your weights are made from the scores, so they can be negative. They are made from "
    "probabilities. Revisit step 4.1.",
)
def hessian(beta, X):
    z = X @ beta
    return -(X.T * (z * (1 - z))) @ X


@wrong("right only on the diagonal")
def hessian(beta, X):
    return np.diag(np.diag(_curvature(beta, X)))


@wrong("right only at beta = 0")
def hessian(beta, X):
    return -X.T @ X / 4


@wrong("right only for a few rows")
def hessian(beta, X):
    return _curvature(beta, X[:100])


@wrong("right only for float coefficients")
def hessian(beta, X):
    return _curvature(beta, X).astype(beta.dtype)


@wrong("calls statsmodels' Logit")
def hessian(beta, X):
    import statsmodels.api as sm

    return sm.Logit(np.arange(len(X)) % 2, X).hessian(beta)


@wrong("calls statsmodels' GLM")
def hessian(beta, X):
    import statsmodels.api as sm

    return sm.GLM(np.arange(len(X)) % 2, X, family=sm.families.Binomial()).hessian(beta)


@wrong("calls statsmodels' MNLogit")
def hessian(beta, X):
    import statsmodels.api as sm

    return sm.MNLogit(np.arange(len(X)) % 2, X).hessian(beta)


@right("with the diagonal matrix written out")
def hessian(beta, X):
    p = 1 / (1 + np.exp(-X @ beta))
    return -X.T @ np.diag(p - p**2) @ X


@right("a sum of outer products")
def hessian(beta, X):
    return -sum(expit(x @ beta) * expit(-x @ beta) * np.outer(x, x) for x in X)


@mistake(
    "wrong_direction",
    "The step has the right length but goes downhill. If your gradient and Hessian pass their "
    "checks, look at the sign that joins the step to beta. Revisit step 5.3.",
)
def newton_step(beta, X, y):
    return beta - _step(beta, X, y)


@mistake(
    "step_alone",
    "You return how far to move (or its negative), not where the move ends. The result should be "
    "the next beta. Revisit step 5.3.",
)
def newton_step(beta, X, y):
    return _step(beta, X, y)


@mistake("step_alone")
def newton_step(beta, X, y):
    return -_step(beta, X, y)


@mistake(
    "elementwise_division",
    "You divide by the Hessian's entries one at a time, but the step solves a system of linear "
    "equations. In NumPy, neither / nor ** -1 inverts a matrix. Revisit step 5.2.",
)
def newton_step(beta, X, y):
    return beta - _slope(beta, X, y) / _curvature(beta, X)


@mistake("elementwise_division")
def newton_step(beta, X, y):
    return beta - (1 / _curvature(beta, X)) @ _slope(beta, X, y)


@mistake("elementwise_division")
def newton_step(beta, X, y):
    return beta - _slope(beta, X, y) / np.diag(_curvature(beta, X))


@mistake(
    "changes_beta",
    "The values are right, but the caller's beta is overwritten: -= and += change an array in "
    "place. A loop could then never compare the new beta with the old. Revisit step 5.3.",
)
def newton_step(beta, X, y):
    beta += _step(beta, X, y)
    return beta


@mistake(
    "not_inverted",
    "You multiply the gradient by the Hessian itself. Sharper curvature should make the step "
    "shorter, not longer. Revisit step 5.2.",
)
def newton_step(beta, X, y):
    return beta - _curvature(beta, X) @ _slope(beta, X, y)


@mistake(
    "elementwise_product",
    "The result is a matrix, as when `*` multiplies the inverse by the gradient entry by entry. "
    "You need a matrix product. Revisit step 5.3.",
)
def newton_step(beta, X, y):
    return beta - np.linalg.inv(_curvature(beta, X)) * _slope(beta, X, y)


@mistake(
    "truncated",
    "Right for floats, but with integers the fractions are cut off. An array made by `zeros_like` "
    "or `copy` has the type of `beta`, so it may hold only whole numbers. Make it an array of "
    "floats.",
)
def newton_step(beta, X, y):
    result = beta.copy()
    result[:] = beta + _step(beta, X, y)
    return result


@wrong("a step of gradient ascent")
def newton_step(beta, X, y):
    return beta + 0.1 * _slope(beta, X, y)


@wrong("right only for a few rows")
def newton_step(beta, X, y):
    return beta + _step(beta, X[:100], y[:100])


@wrong("calls statsmodels for one step")
def newton_step(beta, X, y):
    import statsmodels.api as sm

    return sm.Logit(y, X).fit(start_params=beta, maxiter=1, disp=False).params


@wrong("calls statsmodels' GLM for one step")
def newton_step(beta, X, y):
    import statsmodels.api as sm

    return sm.GLM(y, X, family=sm.families.Binomial()).fit(start_params=beta, maxiter=1).params


@right("with the inverse")
def newton_step(beta, X, y):
    p = expit(X @ beta)
    return beta + np.linalg.inv(X.T @ np.diag(p * (1 - p)) @ X) @ X.T @ (y - p)


@right("as weighted least squares")
def newton_step(beta, X, y):
    p = expit(X @ beta)
    root = np.sqrt(p * (1 - p))
    return np.linalg.lstsq(X * root[:, None], root * (X @ beta) + (y - p) / root)[0]


@mistake(
    "one_step",
    "This is where the first Newton step lands. One step reaches the top of the approximating "
    "quadratic, not of the log-likelihood. Is your return inside the loop, or do you compare beta "
    "with itself? Revisit section 6.",
)
def fit_logistic(X, y):
    return _climb(X, y, steps=1)


@mistake(
    "stops_early",
    "This is a point on Newton's path, but short of the top. Does your loop end after a fixed few "
    "steps? Let the size of the last step decide when to stop. Revisit section 6.",
    incidental=True,
)
def fit_logistic(X, y):
    return _climb(X, y, steps=2)


@mistake("stops_early")
def fit_logistic(X, y):
    return _climb(X, y, steps=3)


@mistake("stops_early")
def fit_logistic(X, y):
    return _climb(X, y, steps=5)


@mistake(
    "signed_change",
    "The loop stops too soon when all the coefficients move the same way. A large negative change "
    "is less than any tolerance: test its size. Revisit section 6.",
)
def fit_logistic(X, y):
    return _climb(X, y, done=lambda step: step.max() < 1e-8)


@mistake("signed_change")
def fit_logistic(X, y):
    return _climb(X, y, done=lambda step: (-step).max() < 1e-8)


@mistake(
    "one_coefficient_settled",
    "The loop stops as soon as one coefficient has settled, while another is still moving. All of "
    "them must have stopped. Revisit section 6.",
)
def fit_logistic(X, y):
    return _climb(X, y, done=lambda step: np.abs(step).min() < 1e-8)


@mistake(
    "library_fit",
    "A library does the fitting here. Compare with it in another cell if you like, but build this "
    "function from Newton steps of your own. Revisit section 6.",
)
def fit_logistic(X, y):
    import statsmodels.api as sm

    return sm.Logit(y, X).fit(disp=False).params


@mistake(
    "never_moves",
    "Every coefficient is zero, or nearly so. That is where the climb starts, and it is also the "
    "size of the last step. Do you keep the new coefficients each time, and return them and not "
    "the step? Revisit section 6.",
)
def fit_logistic(X, y):
    return _climb(X, y, steps=0)


@mistake("never_moves")
def fit_logistic(X, y):
    return _step(_climb(X, y), X, y)


@mistake(
    "two_coefficients",
    "Right for one predictor, but more raise an error, as happens if the start always has two "
    "zeros. It needs one for each column of X. Revisit section 6.",
)
def fit_logistic(X, y):
    beta = np.zeros(2)
    for _ in range(25):
        beta = beta + _step(beta, X, y)
    return beta


@wrong("least squares")
def fit_logistic(X, y):
    return np.linalg.lstsq(X, y)[0]


@wrong("right only for one predictor")
def fit_logistic(X, y):
    return _climb(X[:, :2], y)


@wrong("right only for a few rows")
def fit_logistic(X, y):
    return _climb(X[:100], y[:100])


@wrong("right only for the Default data")
def fit_logistic(X, y):
    return np.array([-10.651331, 0.005499])


@mistake("library_fit")
def fit_logistic(X, y):
    import statsmodels.api as sm

    return sm.GLM(y, X, family=sm.families.Binomial()).fit().params


@mistake("library_fit")
def fit_logistic(X, y):
    import statsmodels.api as sm

    return sm.MNLogit(y, X).fit(disp=False).params[:, 0]


@mistake("library_fit")
def fit_logistic(X, y):
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=np.inf, solver="newton-cholesky", fit_intercept=False, tol=1e-12)
    return model.fit(X, y).coef_[0]


@mistake("library_fit")
def fit_logistic(X, y):
    import course_utils

    return course_utils.LogisticRegression().fit(X[:, 1:], y).beta_


@mistake("library_fit")
def fit_logistic(X, y):
    from scipy.optimize import minimize

    return minimize(lambda beta: -_terms(beta, X, y).sum(), np.zeros(X.shape[1])).x


@mistake("library_fit")
def fit_logistic(X, y):
    from scipy.optimize import root

    return root(_slope, np.zeros(X.shape[1]), args=(X, y)).x


@mistake("library_fit")
def fit_logistic(X, y):
    from scipy.optimize import fsolve

    return fsolve(_slope, np.zeros(X.shape[1]), args=(X, y))


@right("a fixed, generous number of reweighted least-squares fits")
def fit_logistic(X, y):
    beta = np.zeros(X.shape[1])
    for _ in range(25):
        p = expit(X @ beta)
        weighted = X.T * (p * (1 - p))
        beta = np.linalg.inv(weighted @ X) @ (weighted @ X @ beta + X.T @ (y - p))
    return list(beta)


@right("until the log-likelihood stops rising")
def fit_logistic(X, y):
    beta, previous = np.zeros(X.shape[1]), -math.inf
    while (current := _terms(beta, X, y).sum()) > previous + 1e-10:
        beta, previous = beta + _step(beta, X, y), current
    return beta


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


def _voters(rows, predictors):
    return np.c_[np.ones(len(rows)), rows[predictors]], (rows["vote"] == "Dole").to_numpy(dtype=int)


@mistake(
    "models_clinton",
    "The scores are right, but every coefficient has the wrong sign: this is the model of a vote "
    "for Clinton. Which answer did you code as 1?",
)
def fit_the_voters(train, test, predictors):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    beta = -_climb(X, y)
    train_score, test_score = _terms(-beta, X, y).mean(), _terms(-beta, X_new, y_new).mean()


@mistake(
    "totals",
    "These are whole log-likelihoods, so the larger set looks worse just for being larger. Divide "
    "each by its own number of voters.",
)
def fit_the_voters(train, test, predictors):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    beta = _climb(X, y)
    train_score, test_score = _terms(beta, X, y).sum(), _terms(beta, X_new, y_new).sum()


@mistake(
    "fitted_to_the_test_set",
    "The test score is too good: it is that of a model fitted to the test set. Score those voters "
    "with the coefficients from the training set.",
)
def fit_the_voters(train, test, predictors):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    beta = _climb(X, y)
    train_score = _terms(beta, X, y).mean()
    test_score = _terms(_climb(X_new, y_new), X_new, y_new).mean()


@mistake(
    "no_intercept",
    "There is one coefficient too few. fit_logistic expects X to have its column of ones already.",
)
def fit_the_voters(train, test, predictors):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    X, X_new = X[:, 1:], X_new[:, 1:]
    beta = _climb(X, y)
    train_score, test_score = _terms(beta, X, y).mean(), _terms(beta, X_new, y_new).mean()


@right("as the mean of the rows' terms")
def fit_the_voters(train, test, predictors):
    X_train, y_train = _voters(train, predictors)
    X_test, y_test = _voters(test, predictors)
    beta = _climb(X_train, y_train)
    train_score = _terms(beta, X_train, y_train).mean()
    test_score = _terms(beta, X_test, y_test).mean()


@mistake(
    "fitted_to_the_test_set",
    "Your test scores rise with the noise, as those of models fitted to the test set must. Score "
    "those voters with the coefficients from the training set.",
)
def add_the_noise(train, test, predictors, noise_train, noise_test, noise_counts):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    train_scores, test_scores = [], []
    for k in noise_counts:
        wide, wide_new = np.c_[X, noise_train[:, :k]], np.c_[X_new, noise_test[:, :k]]
        fitted = _climb(wide, y)
        train_scores.append(_terms(fitted, wide, y).mean())
        test_scores.append(_terms(_climb(wide_new, y_new), wide_new, y_new).mean())


@mistake(
    "totals",
    "These are whole log-likelihoods. Divide each by its own number of voters, as in the step "
    "before.",
)
def add_the_noise(train, test, predictors, noise_train, noise_test, noise_counts):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    train_scores, test_scores = [], []
    for k in noise_counts:
        wide, wide_new = np.c_[X, noise_train[:, :k]], np.c_[X_new, noise_test[:, :k]]
        fitted = _climb(wide, y)
        train_scores.append(_terms(fitted, wide, y).sum())
        test_scores.append(_terms(fitted, wide_new, y_new).sum())


@right("as the mean of the rows' terms")
def add_the_noise(train, test, predictors, noise_train, noise_test, noise_counts):
    (X, y), (X_new, y_new) = _voters(train, predictors), _voters(test, predictors)
    train_scores, test_scores = [], []
    for k in noise_counts:
        wide, wide_new = np.c_[X, noise_train[:, :k]], np.c_[X_new, noise_test[:, :k]]
        fitted = _climb(wide, y)
        train_scores.append(_terms(fitted, wide, y).mean())
        test_scores.append(_terms(fitted, wide_new, y_new).mean())


@wrong("the training scores alone")
def plot_the_scores(noise_counts, train_scores, test_scores, plt):
    plt.plot(noise_counts, train_scores)
    plt.xlabel("Columns of noise")
    plt.ylabel("Score")


@right("with pandas")
def plot_the_scores(noise_counts, train_scores, test_scores, plt):
    pd.DataFrame({"train": train_scores, "test": test_scores}, index=noise_counts).plot()
    plt.xlabel("Columns of noise")
    plt.ylabel("Score")
