import math
from statistics import NormalDist

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit, gammaincc

import course_utils
from grader.checks import mistake, right, wrong


def _information(beta, X):
    p = expit(X @ beta)
    return X.T @ (X * (p * (1 - p))[:, None])


def _root_of_inverse(matrix):
    return np.sqrt(np.diag(np.linalg.inv(matrix)))


def _ends(beta, margin):
    return np.exp(beta - margin), np.exp(beta + margin)


def _coded(frame):
    return frame.assign(
        default=(frame["default"] == "Yes").astype(int),
        student=(frame["student"] == "Yes").astype(int),
    )


# Mistakes return arrays: a Series would match only answers that label the intercept alike.
def _logit(response, columns):
    return sm.Logit(response, sm.add_constant(columns)).fit(disp=0).params.to_numpy()


@mistake(
    "variances",
    "Each entry is the square of the expected one, so these are variances. A standard error is "
    "in the units of its coefficient. Revisit step 1.4.",
)
def standard_errors(beta, X):
    return np.diag(np.linalg.inv(_information(beta, X)))


@mistake(
    "diagonal_inverted",
    "These are too small: they come from one over each diagonal entry, which treats the other "
    "coefficients as known. Invert the whole matrix first. Revisit step 1.4.",
)
def standard_errors(beta, X):
    return 1 / np.sqrt(np.diag(_information(beta, X)))


@mistake(
    "no_weights",
    "The result does not depend on beta, so every row seems to have weight 1. How much does a "
    "response with probability p vary? Revisit step 1.1.",
)
def standard_errors(beta, X):
    return _root_of_inverse(X.T @ X)


@mistake(
    "weights_p_alone",
    "These are too small, as they are when a row's weight is p alone. The weight is the variance "
    "of a 0/1 response. Revisit step 1.1.",
)
def standard_errors(beta, X):
    return _root_of_inverse(X.T @ (X * expit(X @ beta)[:, None]))


@mistake(
    "not_inverted",
    "These grow as rows are added, so they come from the information itself. More information "
    "should mean less variance. Revisit step 1.3.",
)
def standard_errors(beta, X):
    return np.sqrt(np.diag(_information(beta, X)))


@mistake(
    "divided_by_root_n",
    "Each entry is too small by the square root of n. The information is a sum over the rows, so "
    "the sample size is already in it. Revisit step 1.4.",
)
def standard_errors(beta, X):
    return _root_of_inverse(_information(beta, X)) / np.sqrt(len(X))


@mistake(
    "hessian_not_negated",
    "Every entry is NaN, as when the variances come out negative. The Hessian curves downwards, "
    "and the information is minus the Hessian. Revisit step 1.2.",
)
def standard_errors(beta, X):
    return _root_of_inverse(-_information(beta, X))


@mistake(
    "weights_twice",
    "These are too large, as they are when both copies of X are scaled by the weights. Each row's "
    "weight enters the information once. Revisit step 1.2.",
)
def standard_errors(beta, X):
    p = expit(X @ beta)
    weighted = X * (p * (1 - p))[:, None]
    return _root_of_inverse(weighted.T @ weighted)


@mistake(
    "whole_matrix",
    "The result is a matrix, and only its diagonal holds the standard errors. The other entries "
    "belong to pairs of coefficients. Revisit step 1.4.",
)
def standard_errors(beta, X):
    return np.sqrt(np.linalg.inv(_information(beta, X)))


@wrong("right only for one predictor")
def standard_errors(beta, X):
    information = _information(beta, X)
    return np.sqrt(np.diag(information)[::-1] / np.linalg.det(information))


@wrong("right only for arrays of floats")
def standard_errors(beta, X):
    p = expit(X @ beta)
    weighted = np.zeros_like(X)
    weighted[:] = X * (p * (1 - p))[:, None]
    return _root_of_inverse(X.T @ weighted)


@wrong("right only for a few rows")
def standard_errors(beta, X):
    return _root_of_inverse(_information(beta, X[:100]))


@wrong("calls statsmodels' Logit")
def standard_errors(beta, X):
    return _root_of_inverse(-sm.Logit(np.arange(len(X)) % 2, X).hessian(beta))


@wrong("calls statsmodels' GLM")
def standard_errors(beta, X):
    return _root_of_inverse(
        -sm.GLM(np.arange(len(X)) % 2, X, family=sm.families.Binomial()).hessian(beta)
    )


@wrong("calls statsmodels' MNLogit")
def standard_errors(beta, X):
    return _root_of_inverse(-sm.MNLogit(np.arange(len(X)) % 2, X).hessian(beta))


@right("a sum of outer products, as a list")
def standard_errors(beta, X):
    information = 0
    for x in X:
        p = 1 / (1 + math.exp(-x @ beta))
        information = information + p * (1 - p) * np.outer(x, x)
    covariance = np.linalg.solve(information, np.eye(len(beta)))
    return [math.sqrt(covariance[j, j]) for j in range(len(beta))]


@right("by the pseudo-inverse of the weighted rows")
def standard_errors(beta, X):
    root_weights = 1 / (2 * np.cosh(X @ beta / 2))
    return np.linalg.norm(np.linalg.pinv(np.diag(root_weights) @ X), axis=1)


@mistake(
    "one_sided",
    "z is right, but each p-value counts one tail only. An estimate as far from zero on the "
    "other side would be just as surprising. Revisit step 2.3.",
)
def wald_test(beta, se):
    return beta / se, stats.norm.sf(np.abs(beta / se))


@mistake("one_sided")
def wald_test(beta, se):
    return beta / se, stats.norm.sf(beta / se)


@mistake(
    "no_absolute_value",
    "z is right, but for one sign of z the p-value exceeds 1. The tail starts at z's distance "
    "from zero, whatever its sign. Revisit step 2.3.",
)
def wald_test(beta, se):
    return beta / se, 2 * stats.norm.sf(beta / se)


@mistake("no_absolute_value")
def wald_test(beta, se):
    return beta / se, 2 * stats.norm.cdf(beta / se)


@mistake(
    "cdf_not_tail",
    "Your p-values grow as z moves away from zero, so they measure the area up to |z| and not "
    "the area beyond it. Revisit step 2.3.",
)
def wald_test(beta, se):
    return beta / se, 2 * stats.norm.cdf(np.abs(beta / se))


@mistake(
    "z_without_sign",
    "The p-values are right, but z has lost its sign. Only the p-value ignores the direction of "
    "the effect. Revisit step 2.2.",
)
def wald_test(beta, se):
    z = np.abs(beta / se)
    return z, 2 * stats.norm.sf(z)


@mistake(
    "density_not_tail",
    "z is right, but the p-values come from the height of the bell at z. A probability is an area "
    "under it. Revisit step 2.3.",
)
def wald_test(beta, se):
    return beta / se, 2 * stats.norm.pdf(beta / se)


@mistake("density_not_tail")
def wald_test(beta, se):
    return beta / se, stats.norm.pdf(beta / se)


@mistake(
    "results_swapped",
    "Both results are right, but the p-values come first. Return z, and then the p-values of step "
    "2.3.",
)
def wald_test(beta, se):
    return 2 * stats.norm.sf(np.abs(beta / se)), beta / se


@wrong("right only for arrays of floats")
def wald_test(beta, se):
    z = (beta / se).astype(beta.dtype)
    return z, 2 * stats.norm.sf(np.abs(z))


@wrong("a t distribution")
def wald_test(beta, se):
    return beta / se, 2 * stats.t.sf(np.abs(beta / se), 100)


@right("lists and the error function")
def wald_test(beta, se):
    z = [estimate / error for estimate, error in zip(beta, se)]
    return z, [math.erfc(abs(value) / math.sqrt(2)) for value in z]


@right("z squared against chi-squared")
def wald_test(beta, se):
    z = pd.Series(beta) / se
    return z, 1 - stats.chi2.cdf(z**2, 1)


@mistake(
    "two_missing",
    "The statistic is half the expected value. Which multiple of the gain in log-likelihood "
    "matches z squared? Revisit step 3.3.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    return loglik_full - loglik_null, stats.chi2.sf(loglik_full - loglik_null, df)


@mistake(
    "swapped",
    "The statistic is negative, so the two models have changed places. Which of them can never "
    "fit worse? Revisit step 3.1.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_null - loglik_full)
    return statistic, stats.chi2.sf(statistic, df)


@mistake(
    "cdf_not_tail",
    "The statistic is right, but the p-value is one minus the expected one. It is large gains "
    "that speak against the null model. Revisit step 3.4.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_full - loglik_null)
    return statistic, stats.chi2.cdf(statistic, df)


@mistake(
    "tail_doubled",
    "The p-value is twice the expected one. Squaring has already folded both signs into the one "
    "upper tail. Revisit step 3.4.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_full - loglik_null)
    return statistic, 2 * stats.chi2.sf(statistic, df)


@mistake(
    "df_ignored",
    "The p-value is right only when df is 1. Each extra coefficient adds its own share of chance "
    "gain. Revisit step 3.4.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_full - loglik_null)
    return statistic, stats.chi2.sf(statistic, 1)


@mistake(
    "density_not_tail",
    "The statistic is right, but the p-value is the height of the chi-squared curve there. A "
    "probability is an area under it. Revisit step 3.4.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_full - loglik_null)
    return statistic, stats.chi2.pdf(statistic, df)


@mistake(
    "tail_arguments_swapped",
    "The statistic is right, but it has changed places with df in the chi-squared tail. SciPy "
    "takes the value first and the degrees of freedom second. Revisit step 3.4.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * (loglik_full - loglik_null)
    return statistic, stats.chi2.sf(df, statistic)


@mistake(
    "ratio_of_logs",
    "The statistic comes from dividing one log-likelihood by the other. They are logs already, so "
    "the ratio of the likelihoods has become a difference. Revisit step 3.3.",
)
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * np.log(loglik_full / loglik_null)
    return statistic, stats.chi2.sf(statistic, df)


@mistake("ratio_of_logs")
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * loglik_full / loglik_null
    return statistic, stats.chi2.sf(statistic, df)


@wrong("right only for a few rows: the likelihoods underflow")
def likelihood_ratio_test(loglik_null, loglik_full, df):
    statistic = 2 * np.log(np.exp(loglik_full) / np.exp(loglik_null))
    return statistic, stats.chi2.sf(statistic, df)


@right("a difference of deviances")
def likelihood_ratio_test(loglik_null, loglik_full, df):
    drop = (-2 * loglik_null) - (-2 * loglik_full)
    return [drop, 1 - stats.chi2(df).cdf(drop)]


@right("the incomplete gamma function")
def likelihood_ratio_test(loglik_null, loglik_full, df):
    gain = loglik_full - loglik_null
    return 2 * gain, float(gammaincc(df / 2, gain))


@mistake(
    "log_odds_scale",
    "This is the interval for the coefficient, in log odds. An odds ratio is a factor, and is "
    "never negative. Revisit step 5.3.",
)
def odds_ratio_interval(beta, se, level):
    margin = stats.norm.ppf((1 + level) / 2) * se
    return beta - margin, beta + margin


@mistake(
    "level_ignored",
    "This is the 95% interval whatever the level. The multiplier 1.96 belongs to that level "
    "alone. Revisit step 5.2.",
)
def odds_ratio_interval(beta, se, level):
    return _ends(beta, 1.96 * se)


@mistake("level_ignored")
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.ppf(0.975) * se)


@mistake(
    "one_sided_quantile",
    "The interval is too narrow: its multiplier leaves all of 1 - level in one tail. An interval "
    "can miss on either side. Revisit step 5.2.",
)
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.ppf(level) * se)


@mistake(
    "ends_swapped",
    "The lower end is above the upper one. The quantile of the lower tail is negative: is that "
    "the one you took? Revisit step 5.2.",
)
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.ppf((1 - level) / 2) * se)


@mistake(
    "margin_after_exponential",
    "The interval is symmetric about the odds ratio, but the standard error is in log odds. Find "
    "the ends first and change scale last. Revisit step 5.3.",
)
def odds_ratio_interval(beta, se, level):
    margin = stats.norm.ppf((1 + level) / 2) * se
    return np.exp(beta) - margin, np.exp(beta) + margin


@mistake(
    "level_as_tails",
    "The interval is far too narrow, and shrinks as the level rises. The level is the area "
    "between the tails, and they share what is left. Revisit step 5.2.",
)
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.ppf(1 - level / 2) * se)


@mistake(
    "cdf_not_quantile",
    "The interval is too narrow, and hardly grows with the level. The normal cdf turns a point "
    "into an area, and you need to go the other way. Revisit step 5.2.",
)
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.cdf((1 + level) / 2) * se)


@wrong("right only for the usual levels")
def odds_ratio_interval(beta, se, level):
    return _ends(beta, stats.norm.ppf({0.9: 0.95, 0.99: 0.995}.get(level, 0.975)) * se)


@wrong("right only for arrays of floats")
def odds_ratio_interval(beta, se, level):
    return _ends(beta, (stats.norm.ppf((1 + level) / 2) * se).astype(se.dtype))


@right("SciPy's interval")
def odds_ratio_interval(beta, se, level):
    lower, upper = stats.norm.interval(level, loc=beta, scale=se)
    return np.exp(lower), np.exp(upper)


@right("divide and multiply by one factor, in lists")
def odds_ratio_interval(beta, se, level):
    q = -NormalDist().inv_cdf((1 - level) / 2)
    pairs = [(math.exp(estimate), math.exp(q * error)) for estimate, error in zip(beta, se)]
    return [ratio / factor for ratio, factor in pairs], [ratio * factor for ratio, factor in pairs]


@mistake(
    "models_no",
    "Every sign is flipped, so this is the model for 'No'. Given words or booleans, statsmodels "
    "models the first level. Revisit section 6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame).assign(default=frame["default"])
    formula = "default ~ " + " + ".join(predictors)
    return smf.glm(formula, coded, family=sm.families.Binomial()).fit().params.to_numpy()


@mistake("models_no")
def default_coefficients(frame, predictors):
    formula = "default ~ " + " + ".join(predictors)
    return smf.glm(formula, frame, family=sm.families.Binomial()).fit().params.to_numpy()


@mistake(
    "no_intercept",
    "There is one coefficient too few: the model has no intercept. Without a formula, statsmodels "
    "fits only the columns that it is given. Revisit section 6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    return sm.Logit(coded["default"], coded[predictors]).fit(disp=0).params.to_numpy()


@mistake(
    "least_squares",
    "These are the coefficients of a straight line through the 0/1 response. OLS fits that, and so "
    "does a GLM that is given no family. Revisit section 6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    return sm.OLS(coded["default"], sm.add_constant(coded[predictors])).fit().params.to_numpy()


@mistake(
    "formula_order",
    "The values are right, but student has moved forward. A formula puts columns of words before "
    "columns of numbers. Revisit section 6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame).assign(student=frame["student"])
    return smf.logit("default ~ " + " + ".join(predictors), coded).fit(disp=0).params.to_numpy()


@mistake(
    "intercept_missing_from_result",
    "The slopes are right, but the intercept is not in the result. It comes first. Revisit section "
    "6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    return _logit(coded["default"], coded[predictors])[1:]


@mistake(
    "course_model",
    "This calls the course's own model. Use statsmodels. Revisit section 6.",
)
def default_coefficients(frame, predictors):
    return course_utils.LogisticRegression().fit(frame[predictors], frame["default"]).beta_


@mistake(
    "intercept_last",
    "The values are right, but the intercept is at the end. The column of ones goes in front. "
    "Revisit section 6.",
)
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    return np.roll(_logit(coded["default"], coded[predictors]), -1)


@mistake(
    "frame_ignored",
    "These are the coefficients for the Default data, whatever frame is passed. Fit to the "
    "argument `frame`, and not to `credit`.",
)
def default_coefficients(frame, predictors):
    coded = _coded(course_utils.load_default())
    return _logit(coded["default"], coded[predictors])


@wrong("predictors in alphabetical order")
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    return _logit(coded["default"], coded[sorted(predictors)])


@wrong("right only when the first row says No, as in Default")
def default_coefficients(frame, predictors):
    coded = frame.assign(student=pd.factorize(frame["student"])[0])
    return _logit(pd.factorize(frame["default"])[0], coded[predictors])


@wrong("overwrites the caller's columns")
def default_coefficients(frame, predictors):
    frame[["default", "student"]] = _coded(frame)[["default", "student"]]
    return _logit(frame["default"], frame[predictors])


@right("a formula on 0/1 columns")
def default_coefficients(frame, predictors):
    return smf.logit("default ~ " + " + ".join(predictors), _coded(frame)).fit(disp=0).params


@right("a binomial GLM on arrays")
def default_coefficients(frame, predictors):
    coded = _coded(frame)
    X = np.column_stack([np.ones(len(frame))] + [coded[name] for name in predictors])
    return list(sm.GLM(coded["default"].to_numpy(), X, family=sm.families.Binomial()).fit().params)


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


def _fit_cars(cars, *columns):
    return sm.Logit(cars["thrifty"], sm.add_constant(cars[list(columns)])).fit(disp=0)


@mistake(
    "log_odds_scale",
    "These are the coefficient and its interval, in log odds. An odds ratio is never negative. "
    "Revisit step 5.3.",
)
def measure_the_gap(cars):
    cars["thrifty"] = (cars["mpg"] >= 23).astype(int)
    cars["american"] = (cars["origin"] == 1).astype(int)
    fit = _fit_cars(cars, "american")
    odds_ratio = np.array(fit.params["american"])
    lower, upper = np.array(fit.conf_int().loc["american"])


@mistake(
    "imports_coded_one",
    "Your column american is 1 for the imports, which turns the odds ratio upside down. American "
    "cars have origin 1.",
)
def measure_the_gap(cars):
    cars["thrifty"] = (cars["mpg"] >= 23).astype(int)
    cars["american"] = (cars["origin"] != 1).astype(int)
    fit = _fit_cars(cars, "american")
    odds_ratio = np.exp(fit.params["american"])
    lower, upper = np.exp(fit.conf_int().loc["american"])


@mistake(
    "exactly_23_left_out",
    "The cars that do exactly 23 miles per gallon are missing from thrifty. It means 23 or more.",
)
def measure_the_gap(cars):
    cars["thrifty"] = (cars["mpg"] > 23).astype(int)
    cars["american"] = (cars["origin"] == 1).astype(int)
    fit = _fit_cars(cars, "american")
    odds_ratio = np.exp(fit.params["american"])
    lower, upper = np.exp(fit.conf_int().loc["american"])


@right("with statsmodels' own interval")
def measure_the_gap(cars):
    cars["thrifty"] = (cars["mpg"] >= 23).astype(int)
    cars["american"] = (cars["origin"] == 1).astype(int)
    fit = _fit_cars(cars, "american")
    odds_ratio = np.exp(fit.params["american"])
    lower, upper = np.exp(fit.conf_int().loc["american"])


@mistake(
    "log_odds_scale",
    "These are coefficients, in log odds. Turn each into an odds ratio. Revisit step 5.1.",
)
def question_the_suspects(cars, suspects):
    adjusted = [_fit_cars(cars, "american", name).params["american"] for name in suspects]


@mistake(
    "ratio_of_the_suspect",
    "These are the odds ratios of the suspects themselves. We are watching what each does to the "
    "odds ratio for american.",
)
def question_the_suspects(cars, suspects):
    adjusted = [np.exp(_fit_cars(cars, "american", name).params[name]) for name in suspects]


@mistake(
    "suspects_accumulate",
    "The first is right, but each later model still holds the earlier suspects. Fit american with "
    "one suspect at a time.",
)
def question_the_suspects(cars, suspects):
    fits = [_fit_cars(cars, "american", *suspects[: k + 1]) for k in range(len(suspects))]
    adjusted = [np.exp(fit.params["american"]) for fit in fits]


@right("with formulas")
def question_the_suspects(cars, suspects):
    fits = {name: smf.logit(f"thrifty ~ {name} + american", cars).fit(disp=0) for name in suspects}
    adjusted = pd.Series({name: np.exp(fit.params["american"]) for name, fit in fits.items()})


@mistake(
    "confounder_on_trial",
    "This tests whether the confounder adds anything to american. We want the reverse, so which "
    "predictor stays in the null model? Revisit step 3.1.",
)
def what_is_left(cars, confounder):
    full, null = _fit_cars(cars, "american", confounder), _fit_cars(cars, "american")
    statistic = 2 * (full.llf - null.llf)
    p_value = stats.chi2.sf(statistic, 1)


@mistake(
    "two_degrees_of_freedom",
    "The statistic is right, but the p-value is for 2 degrees of freedom. Count only the "
    "coefficients that the null model lacks. Revisit step 3.4.",
)
def what_is_left(cars, confounder):
    full, null = _fit_cars(cars, "american", confounder), _fit_cars(cars, confounder)
    statistic = 2 * (full.llf - null.llf)
    p_value = stats.chi2.sf(statistic, 2)


@right("from the log-likelihoods")
def what_is_left(cars, confounder):
    full, null = _fit_cars(cars, "american", confounder), _fit_cars(cars, confounder)
    statistic = 2 * (full.llf - null.llf)
    p_value = stats.chi2.sf(statistic, 1)
