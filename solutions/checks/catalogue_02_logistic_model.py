import math

import numpy as np
import pandas as pd
from scipy.special import expit

from grader.checks import mistake, right, wrong


def _sigmoid(z):
    return 1 / (1 + np.exp(-z))


def _logit(p):
    return np.log(p / (1 - p))


def _steepness(beta, X):
    p = expit(X @ beta)
    return p * (1 - p)


@mistake(
    "ones_last",
    "The ones are in the last column, where they would multiply the last coefficient. The "
    "intercept is beta[0]. Revisit section 2.",
)
def add_intercept(X):
    return np.column_stack([X, np.ones(len(X))])


@mistake(
    "row_of_ones",
    "You have added a row of ones, which is one more customer. Every customer needs one more "
    "entry, which makes a column. Revisit section 2.",
)
def add_intercept(X):
    return np.vstack([np.ones(X.shape[1]), X])


@mistake("row_of_ones")
def add_intercept(X):
    return np.vstack([X, np.ones(X.shape[1])])


@mistake(
    "zeros",
    "The new column holds zeros, so the intercept would vanish from every score. What must "
    "multiply it to leave it as it is? Revisit section 2.",
)
def add_intercept(X):
    return np.column_stack([np.zeros(len(X)), X])


@mistake(
    "first_predictor_lost",
    "The ones have replaced the first predictor. The result should be one column wider than X. "
    "Revisit section 2.",
)
def add_intercept(X):
    return np.column_stack([np.ones(len(X)), X[:, 1:]])


@mistake(
    "library_call",
    "A library adds the column for you. Build it with NumPy this once. Revisit section 2.",
)
def add_intercept(X):
    import statsmodels.api as sm

    return sm.add_constant(X, has_constant="add")


@wrong("right only for one or two predictors")
def add_intercept(X):
    return np.column_stack([np.ones(len(X)), X[:, :2]])


@wrong("right only for whole numbers")
def add_intercept(X):
    return np.insert(X.astype(int), 0, 1, axis=1)


@wrong("takes any constant column for an intercept")
def add_intercept(X):
    return X if (np.ptp(X, axis=0) == 0).any() else np.insert(X, 0, 1, axis=1)


@mistake("library_call")
def add_intercept(X):
    from sklearn.preprocessing import add_dummy_feature

    return add_dummy_feature(X)


@mistake("library_call")
def add_intercept(X):
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(1).fit_transform(X)


@right("as lists")
def add_intercept(X):
    return [[1, *row] for row in X]


@right("with pandas")
def add_intercept(X):
    frame = pd.DataFrame(X)
    frame.insert(0, "intercept", 1)
    return frame


@mistake(
    "minus_missing",
    "Your curve falls where it should rise: each value is 1 minus the expected one. Look at the "
    "sign in the exponent. Revisit step 3.3.",
)
def sigmoid(z):
    return 1 / (1 + np.exp(z))


@mistake(
    "overflow",
    "Right for ordinary scores, but NaN for large ones: the exponential overflows both above and "
    "below the line, and infinity over infinity is not a number. Revisit the end of section 3.",
)
def sigmoid(z):
    return np.exp(z) / (1 + np.exp(z))


@mistake(
    "scalars_only",
    "Right for one number, but an array raises an error. The math module and the if statement take "
    "one number at a time; NumPy's functions take whole arrays. Revisit the end of section 3.",
)
def sigmoid(z):
    return 1 / (1 + math.exp(-z))


@mistake("scalars_only")
def sigmoid(z):
    if z >= 0:
        return 1 / (1 + np.exp(-z))
    return np.exp(z) / (1 + np.exp(z))


@mistake(
    "brackets_missing",
    "Your values exceed 1. Python divides before it adds, so the whole denominator needs "
    "brackets. Revisit step 3.3.",
)
def sigmoid(z):
    return 1 / 1 + np.exp(-z)


@mistake(
    "forms_mixed",
    "Your values can exceed 1: the top is from one form of the sigmoid and the bottom from the "
    "other. Revisit step 3.3.",
)
def sigmoid(z):
    return np.exp(z) / (1 + np.exp(-z))


@mistake(
    "subtracted",
    "Your values lie outside 0 to 1. The denominator is a total of two weights, so its terms are "
    "added. Revisit step 3.2.",
)
def sigmoid(z):
    return 1 / (1 - np.exp(-z))


@wrong("right only for numbers and vectors")
def sigmoid(z):
    return _sigmoid(z).ravel() if np.ndim(z) > 1 else _sigmoid(z)


@wrong("right only for floats")
def sigmoid(z):
    return _sigmoid(z).astype(np.asarray(z).dtype)


@wrong("avoids overflow by clipping too hard")
def sigmoid(z):
    return _sigmoid(np.clip(z, -10, 10))


@wrong("calls SciPy's sigmoid")
def sigmoid(z):
    return expit(z)


@wrong("calls SciPy's log of the sigmoid")
def sigmoid(z):
    from scipy.special import log_expit

    return np.exp(log_expit(z))


@wrong("calls the logistic distribution")
def sigmoid(z):
    from scipy import stats

    return stats.logistic.cdf(z)


@wrong("calls the inverse of statsmodels' link")
def sigmoid(z):
    import statsmodels.api as sm

    return sm.families.links.Logit().inverse(z)


@right("through the hyperbolic tangent")
def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


@right("a form for each sign")
def sigmoid(z):
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


@right("the plain formula, which warns of overflow")
def sigmoid(z):
    return 1 / (1 + np.exp(-z))


@mistake(
    "odds",
    "Your values are never negative: they are the odds. One more operation gives the score. "
    "Revisit step 4.3.",
)
def logit(p):
    return p / (1 - p)


@mistake(
    "ratio_inverted",
    "Every value has the wrong sign: these are the log odds against the event. A likely event "
    "should have odds above 1. Revisit step 4.1.",
)
def logit(p):
    return np.log((1 - p) / p)


@mistake(
    "base_10",
    "Every value is 0.434 times the expected one, which suggests logarithms to base 10. Which "
    "logarithm undoes a power of e? Revisit step 4.3.",
)
def logit(p):
    return np.log10(p / (1 - p))


@mistake(
    "log_probability",
    "Your values are never positive: you take the log of the probability, not of the odds. "
    "Revisit step 4.1.",
)
def logit(p):
    return np.log(p)


@mistake(
    "ratio_of_logs",
    "You divide one logarithm by another, but the logarithm of a ratio is not the ratio of the "
    "logarithms. Revisit step 4.3.",
)
def logit(p):
    return np.log(p) / np.log(1 - p)


@mistake(
    "scalars_only",
    "Right for one number, but an array raises an error. The math module takes one number at a "
    "time; NumPy's functions take whole arrays. Revisit the end of section 3.",
)
def logit(p):
    return math.log(p / (1 - p))


@mistake(
    "brackets_missing",
    "Every result is minus infinity, the logarithm of 0. Python divides before it subtracts, so "
    "the whole denominator needs brackets. Revisit step 4.1.",
)
def logit(p):
    return np.log(p / 1 - p)


@mistake(
    "only_top_logged",
    "The logarithm covers only the numerator. Form the odds first, and take the logarithm of the "
    "whole ratio. Revisit step 4.3.",
)
def logit(p):
    return np.log(p) / (1 - p)


@wrong("right only away from 0 and 1")
def logit(p):
    return _logit(np.clip(p, 0.01, 0.99))


@wrong("right only for numbers and vectors")
def logit(p):
    return _logit(p).ravel() if np.ndim(p) > 1 else _logit(p)


@wrong("calls SciPy's logit")
def logit(p):
    from scipy import special

    return special.logit(p)


@wrong("calls the logistic distribution")
def logit(p):
    from scipy import stats

    return stats.logistic.ppf(p)


@wrong("calls statsmodels' link")
def logit(p):
    import statsmodels.api as sm

    return sm.families.links.Logit()(p)


@right("a difference of logarithms")
def logit(p):
    return np.log(p) - np.log1p(-p)


@right("one number at a time")
def logit(p):
    return np.vectorize(lambda value: -math.log(1 / value - 1))(p)


@mistake(
    "log_odds",
    "Some values lie outside [0, 1]: you return the scores, which are log odds. They still have to "
    "become probabilities. Revisit section 5.",
)
def predict_proba(beta, X):
    return X @ beta


@mistake(
    "class_zero",
    "Each value is 1 minus the expected one: you return P(Y = 0). If your sigmoid passes its "
    "check, look at the sign of the score. Revisit section 5.",
)
def predict_proba(beta, X):
    return expit(-X @ beta)


@mistake(
    "hard_labels",
    "You return only 0 and 1: the predicted classes, not the probabilities behind them. Revisit "
    "section 5.",
)
def predict_proba(beta, X):
    return (expit(X @ beta) > 0.5).astype(int)


@mistake(
    "odds",
    "Your values are positive but can exceed 1: they are odds, not probabilities. Revisit section "
    "5.",
)
def predict_proba(beta, X):
    return np.exp(X @ beta)


@mistake(
    "elementwise_product",
    "The result has the shape of X, which suggests multiplying entry by entry with *. A score also "
    "adds those products up. Revisit section 2.",
)
def predict_proba(beta, X):
    return expit(X * beta)


@mistake(
    "intercept_missing",
    "Your scores leave out the intercept. X already has its column of ones, so all of X goes with "
    "all of beta. Revisit section 2.",
)
def predict_proba(beta, X):
    return expit(X[:, 1:] @ beta[1:])


@mistake(
    "intercept_twice",
    "The intercept is in your scores twice. The column of ones in X already brings it into the "
    "product. Revisit section 2.",
)
def predict_proba(beta, X):
    return expit(beta[0] + X @ beta)


@mistake(
    "one_predictor_only",
    "Right for one predictor, but any further ones are ignored. The score has a term for every "
    "column of X. Revisit section 2.",
)
def predict_proba(beta, X):
    return expit(beta[0] + beta[1] * X[:, 1])


@wrong("right only for the Default data")
def predict_proba(beta, X):
    return expit(-10.6513 + 0.0055 * X[:, 1])


@wrong("right only for float coefficients")
def predict_proba(beta, X):
    return expit(X @ beta).astype(beta.dtype)


@wrong("calls statsmodels' Logit")
def predict_proba(beta, X):
    import statsmodels.api as sm

    return sm.Logit(np.arange(len(X)) % 2, X).predict(beta)


@wrong("calls statsmodels' GLM")
def predict_proba(beta, X):
    import statsmodels.api as sm

    return sm.GLM(np.arange(len(X)) % 2, X, family=sm.families.Binomial()).predict(beta)


@wrong("calls statsmodels' MNLogit")
def predict_proba(beta, X):
    import statsmodels.api as sm

    return sm.MNLogit(np.arange(len(X)) % 2, X).predict(beta[:, None])[:, 1]


@right("row by row")
def predict_proba(beta, X):
    return [1 / (1 + math.exp(-sum(b * x for b, x in zip(beta, row)))) for row in X]


@right("through the odds, with pandas")
def predict_proba(beta, X):
    odds = np.exp(pd.DataFrame(X).dot(beta))
    return odds / (1 + odds)


@mistake(
    "coefficient_alone",
    "Your result is the same for every row: it is the slope of the log odds. The slope of the "
    "probability depends on where the row is on the curve. Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    return np.full(len(X), beta[j])


@mistake("coefficient_alone")
def marginal_effect(beta, X, j):
    return beta[j]


@mistake(
    "factor_missing",
    "Your effects are too large, most of all where p is near 1, where the curve should be flat. "
    "The sigmoid's slope has two factors. Revisit step 6.2.",
)
def marginal_effect(beta, X, j):
    return beta[j] * expit(X @ beta)


@mistake(
    "off_by_one",
    "You use the coefficient next to the one asked for. beta[0] is the intercept, and j already "
    "allows for that. Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    return beta[j - 1] * _steepness(beta, X)


@mistake("off_by_one")
def marginal_effect(beta, X, j):
    return beta[j + 1] * _steepness(beta, X)


@mistake(
    "chain_rule_missing",
    "You return the slope of p against the score. How fast does the score itself change with "
    "predictor j? Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    return _steepness(beta, X)


@mistake(
    "wrong_variable",
    "You differentiate with respect to coefficient j, not predictor j. Here the coefficients are "
    "fixed and the predictor moves. Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    return X[:, j] * _steepness(beta, X)


@mistake(
    "averaged",
    "You return one number, the average effect. The exercise asks for each row's own. Revisit "
    "step 6.3.",
)
def marginal_effect(beta, X, j):
    return beta[j] * _steepness(beta, X).mean()


@mistake(
    "scores_for_probabilities",
    "You have put the scores where the formula has probabilities. Pass them through the sigmoid "
    "first. Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    z = X @ beta
    return beta[j] * z * (1 - z)


@mistake(
    "brackets_missing",
    "The last factor has lost its brackets: Python multiplies before it subtracts. Revisit step "
    "6.3.",
)
def marginal_effect(beta, X, j):
    p = expit(X @ beta)
    return beta[j] * p * 1 - p


@mistake(
    "score_incomplete",
    "Your probabilities come from only part of the score. They depend on the intercept and on all "
    "the predictors, whichever one is changing. Revisit step 6.3.",
)
def marginal_effect(beta, X, j):
    return beta[j] * _steepness(beta[[j]], X[:, [j]])


@mistake("score_incomplete")
def marginal_effect(beta, X, j):
    return beta[j] * _steepness(beta[[0, j]], X[:, [0, j]])


@wrong("right only for the first predictor")
def marginal_effect(beta, X, j):
    return beta[1] * _steepness(beta, X)


@wrong("the change over a whole unit, not the derivative")
def marginal_effect(beta, X, j):
    return expit(X @ beta + beta[j]) - expit(X @ beta)


@wrong("right only for float coefficients")
def marginal_effect(beta, X, j):
    return (beta[j] * _steepness(beta, X)).astype(beta.dtype)


@right("from the quotient rule")
def marginal_effect(beta, X, j):
    odds = np.exp(X.dot(beta))
    return beta[j] * odds / (1 + odds) ** 2


@right("row by row")
def marginal_effect(beta, X, j):
    return [beta[j] * expit(x @ beta) * expit(-x @ beta) for x in X]


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


@mistake(
    "models_minute_maid",
    "Every coefficient has the wrong sign: this is the model for buying Minute Maid. Given words, "
    "the model takes the later one in the alphabet as class 1. Make a 0/1 response.",
)
def fit_the_model(juice, LogisticRegression):
    X = juice[["LoyalCH", "PriceDiff"]].to_numpy()
    beta = LogisticRegression().fit(X, juice["Purchase"]).beta_
    chances = expit(beta[0] + X @ beta[1:])


@mistake(
    "columns_swapped",
    "The probabilities are right, but the two slopes have changed places. Put LoyalCH first: the "
    "later steps expect the price's coefficient to be the last.",
)
def fit_the_model(juice, LogisticRegression):
    X = juice[["PriceDiff", "LoyalCH"]].to_numpy()
    beta = LogisticRegression().fit(X, juice["Purchase"] == "CH").beta_
    chances = expit(beta[0] + X @ beta[1:])


@right("with statsmodels")
def fit_the_model(juice):
    import statsmodels.api as sm

    fit = sm.Logit(juice["Purchase"] == "CH", sm.add_constant(juice[["LoyalCH", "PriceDiff"]])).fit(
        disp=False
    )
    beta, chances = fit.params.to_numpy(), fit.predict()


@mistake(
    "price_moves_the_wrong_way",
    "Your coupon loses customers. PriceDiff is the rival's price minus yours, so which way does it "
    "move when yours falls?",
)
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(beta[2] * coupon)
    gains = expit(_logit(chances) - beta[2] * coupon) - chances


@mistake("price_moves_the_wrong_way")
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(-beta[2] * coupon)
    gains = expit(_logit(chances) - beta[2] * coupon) - chances


@mistake(
    "slope_for_a_large_change",
    "These gains follow the tangent, as the marginal effect does, and so are right only for a tiny "
    "coupon. Compute the two probabilities and subtract.",
)
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(beta[2] * coupon)
    gains = coupon * beta[2] * chances * (1 - chances)


@mistake(
    "ratio_for_a_dollar",
    "The gains are right, but that odds ratio is for a whole dollar. Revisit step 6.1.",
)
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(beta[2])
    gains = expit(_logit(chances) + beta[2] * coupon) - chances


@mistake(
    "ratio_applied_to_probabilities",
    "You multiply the probabilities by the odds ratio, which takes some of them past 1. It "
    "multiplies the odds. Revisit step 6.1.",
)
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(beta[2] * coupon)
    gains = chances * odds_ratio - chances


@right("through the odds")
def effect_of_the_coupon(beta, chances, coupon):
    odds_ratio = np.exp(beta[2] * coupon)
    odds = odds_ratio * chances / (1 - chances)
    gains = odds / (1 + odds) - chances


@mistake(
    "totals",
    "These are the total gains, which favour the bands with the most shoppers. Each coupon costs "
    "the same, so compare the gain per shopper.",
)
def gain_by_loyalty(juice, gains, plt):
    mean_gains = juice.assign(gain=gains).groupby("band")["gain"].sum().to_numpy()
    plt.bar(range(5), mean_gains)
    plt.xlabel("Loyalty")
    plt.ylabel("Gain")


@wrong("nothing drawn")
def gain_by_loyalty(juice, gains, plt):
    mean_gains = juice.assign(gain=gains).groupby("band")["gain"].mean()


@right("with pandas")
def gain_by_loyalty(juice, gains, plt):
    mean_gains = juice.assign(gain=gains).groupby("band")["gain"].mean()
    mean_gains.plot.bar(xlabel="Loyalty", ylabel="Gain")
