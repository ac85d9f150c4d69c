import math

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import xlogy

from grader.checks import mistake, right


def _flat_start(X, y):
    return np.concatenate([[np.log(np.mean(y))], np.zeros(X.shape[1] - 1)])


def _information(beta, X):
    return (X.T * np.exp(X @ beta)) @ X


def _newton(X, y, beta, steps=100):
    for _ in range(steps):
        step = np.linalg.solve(_information(beta, X), X.T @ (y - np.exp(X @ beta)))
        beta = beta + step
        if np.abs(step).max() < 1e-9:
            break
    return beta


def _fit(X, y):
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    return _newton(X, y, _flat_start(X, y))


def _pearson(beta, X, y):
    mu = np.exp(X @ beta)
    return np.sum((y - mu) ** 2 / mu)


def _dispersion(beta, X, y):
    return _pearson(beta, X, y) / (len(y) - len(beta))


def _poisson_errors(beta, X):
    return np.sqrt(np.diag(np.linalg.inv(_information(beta, X))))


def _weighted_fit(X, u, w):
    return np.linalg.solve((X.T * w) @ X, X.T @ (w * u))


def _rain_effects(design, hours, riders):
    """For each rider: the coefficient of rain, its Poisson standard error, and the dispersion."""
    X, found = np.asarray(design, dtype=float), []
    for rider in riders:
        y = hours[rider].to_numpy()
        beta = _fit(X, y)
        found.append([beta[1], _poisson_errors(beta, X)[1], _dispersion(beta, X, y)])
    return np.transpose(found)


@mistake(
    "every_level",
    "There is a column for every level. Together they add up to the column of ones, so no fit "
    "could tell them from the intercept. Which level needs no column?",
)
def indicators(values, levels):
    return np.column_stack([values == level for level in levels]).astype(float)


@mistake(
    "last_is_baseline",
    "The first level has a column and the last has none. Here the baseline is `levels[0]`.",
)
def indicators(values, levels):
    return np.column_stack([values == level for level in levels[:-1]]).astype(float)


@mistake(
    "levels_from_the_data",
    "The columns follow the sorted values that occur in the data. New rows may lack a level, and "
    "must still get the same columns: go by `levels`, in its own order.",
)
def indicators(values, levels):
    return np.column_stack([values == level for level in np.unique(values)[1:]]).astype(float)


@mistake(
    "library",
    "A library's encoder does the whole exercise. Compare the values with each level yourself.",
)
def indicators(values, levels):
    return pd.get_dummies(pd.Categorical(values, levels), drop_first=True).to_numpy(float)


@mistake("library")
def indicators(values, levels):
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(categories=[levels], drop="first", sparse_output=False)
    return encoder.fit_transform(values[:, None])


@mistake("library")
def indicators(values, levels):
    from sklearn.preprocessing import label_binarize

    return label_binarize(values, classes=levels)[:, 1 - len(levels) :]


@right("booleans, by broadcasting")
def indicators(values, levels):
    return values[:, None] == np.array(levels[1:])


@right("rows of an identity matrix")
def indicators(values, levels):
    return np.eye(len(levels), dtype=int)[[levels.index(value) for value in values], 1:]


@mistake(
    "shortfall_not_doubled",
    "The result is half the expected value: the shortfall in log-likelihood itself. Revisit "
    "step 3.3.",
)
def poisson_deviance(y, mu):
    return np.sum(xlogy(y, y / mu) - (y - mu))


@mistake(
    "second_half_missing",
    "The result is what the logarithmic terms give alone. The terms y - mu add up to zero for a "
    "fitted regression with an intercept, but not for any other forecast. Revisit step 3.3.",
)
def poisson_deviance(y, mu):
    return 2 * np.sum(xlogy(y, y / mu))


@mistake(
    "zero_gives_nan",
    "A count of 0 turns the result into nan, which is NumPy's value of 0 * log(0). That term "
    "should be 0. Keep those rows away from the logarithm.",
)
def poisson_deviance(y, mu):
    return 2 * np.sum(y * np.log(y / mu) - (y - mu))


@mistake(
    "zeros_cost_nothing",
    "Rows with a count of 0 add nothing to your result. Only their logarithmic term vanishes: "
    "to expect mu riders and see none still costs 2 mu.",
)
def poisson_deviance(y, mu):
    return 2 * np.nansum(y * np.log(y / mu) - (y - mu))


@mistake(
    "not_compared_with_saturated",
    "The result is -2 times the log-likelihood. That is the deviance of a 0/1 response, but even "
    "a perfect mean gives a count a probability below 1. Revisit step 3.2.",
)
def poisson_deviance(y, mu):
    return -2 * stats.poisson.logpmf(y, mu).sum()


@mistake("library", "A library's deviance does the whole exercise. Write out step 3.3 yourself.")
def poisson_deviance(y, mu):
    from sklearn.metrics import mean_poisson_deviance

    return len(y) * mean_poisson_deviance(y, mu)


@mistake("library")
def poisson_deviance(y, mu):
    import statsmodels.api as sm

    return sm.families.Poisson().deviance(y, mu)


@mistake("library")
def poisson_deviance(y, mu):
    from scipy.special import kl_div

    return 2 * kl_div(y, mu).sum()


@right("as a difference of log-likelihoods")
def poisson_deviance(y, mu):
    return 2 * (stats.poisson.logpmf(y, y) - stats.poisson.logpmf(y, mu)).sum()


@right("row by row")
def poisson_deviance(y, mu):
    return 2 * sum((k * math.log(k / m) if k else 0) - k + m for k, m in zip(y, mu))


@mistake(
    "starts_at_zero",
    "Small counts are fitted well, but large ones overflow. Does the climb start at beta = 0? "
    "Section 4 shows where the first step from there lands, and gives a safer start.",
)
def fit_poisson(X, y):
    return _newton(X, y, np.zeros(X.shape[1]))


@mistake("starts_at_zero")
def fit_poisson(X, y):
    beta = _newton(X, y, np.zeros(X.shape[1]))
    if not np.isfinite(beta).all():
        raise RuntimeError("No maximum.")
    return beta


@mistake(
    "one_step",
    "This is where one Newton step from the flat model lands. Repeat the step, with new means "
    "each time, until it is tiny.",
)
def fit_poisson(X, y):
    return _newton(X, y, _flat_start(X, y), steps=1)


@mistake(
    "least_squares_on_logs",
    "These are the coefficients of least squares on log y, which section 1 rejected. It is the "
    "log of the mean that is linear. Climb the likelihood, by step 4.4.",
)
def fit_poisson(X, y):
    return np.linalg.solve(X.T @ X, X.T @ np.log(y))


@mistake(
    "rate_ratios",
    "These are the rate ratios, exp(beta). Return the coefficients themselves.",
)
def fit_poisson(X, y):
    return np.exp(_fit(X, y))


@mistake("library", "A library's fit does the whole exercise. Repeat step 4.4 in your own loop.")
def fit_poisson(X, y):
    import statsmodels.api as sm

    return sm.GLM(y, X, family=sm.families.Poisson()).fit().params


@mistake("library")
def fit_poisson(X, y):
    import statsmodels.api as sm

    return sm.Poisson(y, X).fit(disp=False).params


@mistake("library")
def fit_poisson(X, y):
    from sklearn.linear_model import PoissonRegressor

    model = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    return model.fit(X, y).coef_


@mistake("library")
def fit_poisson(X, y):
    from course_utils import PoissonRegression

    return PoissonRegression().fit(X[:, 1:], y).beta_


@right("from zero, halving any step that goes downhill")
def fit_poisson(X, y):
    def height(beta):
        return np.sum(y * (X @ beta) - np.exp(X @ beta))

    beta = np.zeros(X.shape[1])
    for _ in range(40):
        step = np.linalg.inv(_information(beta, X)) @ X.T @ (y - np.exp(X @ beta))
        while height(beta + step) < height(beta) - 1e-6:
            step /= 2
        beta += step
    return list(beta)


@right("reweighted least squares, from the counts")
def fit_poisson(X, y):
    mu = y + 0.5
    for _ in range(25):
        beta = _weighted_fit(X, np.log(mu) + y / mu - 1, mu)
        mu = np.exp(X @ beta)
    return beta


@mistake(
    "errors_not_scaled",
    "The dispersion is right, but these are the plain Poisson standard errors. Where does phi "
    "enter the covariance? Revisit step 5.2.",
)
def quasi_poisson(beta, X, y):
    return _dispersion(beta, X, y), _poisson_errors(beta, X)


@mistake(
    "errors_times_phi",
    "The standard errors are phi times Poisson's. It is the variances that phi multiplies. "
    "Revisit step 5.2.",
)
def quasi_poisson(beta, X, y):
    phi = _dispersion(beta, X, y)
    return phi, phi * _poisson_errors(beta, X)


@mistake(
    "divided_by_n",
    "The dispersion is too small, as if the sum were divided by n. The fit has moved towards the "
    "data: how many degrees of freedom remain? Revisit step 5.3.",
)
def quasi_poisson(beta, X, y):
    phi = _pearson(beta, X, y) / len(y)
    return phi, np.sqrt(phi) * _poisson_errors(beta, X)


@mistake(
    "intercept_counted_twice",
    "The divisor of the dispersion is one too small. X already has p + 1 columns, and beta "
    "p + 1 entries.",
)
def quasi_poisson(beta, X, y):
    phi = _pearson(beta, X, y) / (len(y) - len(beta) - 1)
    return phi, np.sqrt(phi) * _poisson_errors(beta, X)


@mistake(
    "residuals_not_standardised",
    "The first number is the residual variance of linear regression. The dispersion compares "
    "each squared residual with its own mean. Revisit step 5.3.",
)
def quasi_poisson(beta, X, y):
    phi = np.sum((y - np.exp(X @ beta)) ** 2) / (len(y) - len(beta))
    return phi, np.sqrt(phi) * _poisson_errors(beta, X)


@mistake("variances", "The dispersion is right, but these are variances. One operation remains.")
def quasi_poisson(beta, X, y):
    phi = _dispersion(beta, X, y)
    return phi, phi * _poisson_errors(beta, X) ** 2


@mistake("library", "A library's fit does the whole exercise. Compute steps 5.2 and 5.3 yourself.")
def quasi_poisson(beta, X, y):
    import statsmodels.api as sm

    fit = sm.GLM(y, X, family=sm.families.Poisson()).fit(beta, scale="X2")
    return fit.scale, fit.bse


@right("from Pearson residuals and a pseudo-inverse")
def quasi_poisson(beta, X, y):
    root = np.exp(X @ beta / 2)
    residuals = y / root - root
    phi = residuals @ residuals / (X.shape[0] - X.shape[1])
    return phi, np.sqrt(phi) * np.linalg.norm(np.linalg.pinv(root[:, None] * X), axis=1)


@right("with the whole of W, as lists")
def quasi_poisson(beta, X, y):
    mu = np.exp(X.dot(beta))
    phi = sum((k - m) ** 2 / m for k, m in zip(y, mu)) / (len(X) - len(beta))
    inverse = np.linalg.inv(X.T @ np.diag(mu) @ X)
    return [phi, [math.sqrt(phi * inverse[j, j]) for j in range(len(beta))]]


@mistake(
    "one_fit",
    "This is the first weighted fit, which is the answer only for linear regression. Bring the "
    "scores and the means up to date, and repeat.",
)
def fit_glm(X, y, link, inverse_link, variance):
    mu = (y + y.mean()) / 2
    return _weighted_fit(X, link(mu) + (y - mu) / variance(mu), variance(mu))


@mistake(
    "unweighted",
    "This is where the loop settles if each fit is plain least squares. The working responses "
    "have unequal variances, so W belongs on both sides. Revisit step 6.5.",
)
def fit_glm(X, y, link, inverse_link, variance):
    mu = (y + y.mean()) / 2
    z = link(mu)
    for _ in range(100):
        beta = _weighted_fit(X, z + (y - mu) / variance(mu), np.ones(len(y)))
        z = X @ beta
        mu = inverse_link(z)
    return beta


@mistake(
    "starts_at_zero",
    "Only large counts go wrong: they overflow. Does the loop start at beta = 0? Start from "
    "means halfway between each response and their average.",
)
def fit_glm(X, y, link, inverse_link, variance):
    beta = np.zeros(X.shape[1])
    for _ in range(100):
        mu = inverse_link(X @ beta)
        beta = _weighted_fit(X, X @ beta + (y - mu) / variance(mu), variance(mu))
    return beta


@mistake(
    "starts_at_the_data",
    "The result is nan whenever a response is at the edge of its range, where the link is "
    "infinite. Start from means halfway between each response and their average.",
)
def fit_glm(X, y, link, inverse_link, variance):
    mu, z = y, link(y)
    for _ in range(30):
        beta = _weighted_fit(X, z + (y - mu) / variance(mu), variance(mu))
        z = X @ beta
        mu = inverse_link(z)
    return beta


@mistake("library", "A library's solver does the whole exercise. Repeat step 6.5 in your own loop.")
def fit_glm(X, y, link, inverse_link, variance):
    from scipy.optimize import root

    start = np.linalg.lstsq(X, link((y + y.mean()) / 2))[0]
    return root(lambda beta: X.T @ (y - inverse_link(X @ beta)), start).x


@right("Newton's steps from the flat model")
def fit_glm(X, y, link, inverse_link, variance):
    beta = np.zeros(X.shape[1])
    beta[0] = link(np.mean(y))
    for _ in range(30):
        mu = inverse_link(X @ beta)
        beta += np.linalg.inv(X.T @ np.diag(variance(mu)) @ X) @ X.T @ (y - mu)
    return beta


@right("least squares on rescaled rows")
def fit_glm(X, y, link, inverse_link, variance):
    mu, old = (y + np.mean(y)) / 2, np.inf
    while True:
        root = np.sqrt(variance(mu))
        beta = np.linalg.lstsq(root[:, None] * X, root * link(mu) + (y - mu) / root)[0]
        if np.linalg.norm(beta - old) < 1e-6:
            return list(beta)
        mu, old = inverse_link(X @ beta), beta


@mistake(
    "hour_as_a_number",
    "The hour is a single column, so demand could only rise or fall all day. Code it as a "
    "factor, with your `indicators`.",
)
def design(hours, controls):
    design = np.column_stack([np.ones(len(hours)), hours[["rain", *controls, "hr"]]])


@mistake("no_ones", "The column of ones is missing. It comes first, before `rain`.")
def design(hours, controls):
    design = np.column_stack([hours[["rain", *controls]], np.eye(24)[hours["hr"], 1:]])


@right("a frame, with pandas' indicators")
def design(hours, controls):
    design = pd.get_dummies(hours[["rain", *controls, "hr"]], columns=["hr"], drop_first=True)
    design.insert(0, "ones", 1)
    design = design.to_numpy(dtype=float)


@mistake(
    "poisson_intervals",
    "The intervals are those of the plain Poisson model, and far too narrow. Use the standard "
    "errors from `quasi_poisson`.",
)
def rain_ratios(design, hours, riders):
    slopes, se, dispersions = _rain_effects(design, hours, riders)
    ratios, lower, upper = np.exp([slopes, slopes - 1.96 * se, slopes + 1.96 * se])


@mistake(
    "log_scale",
    "These are the coefficients and their limits. A rate ratio is the exponential of one.",
)
def rain_ratios(design, hours, riders):
    ratios, se, dispersions = _rain_effects(design, hours, riders)
    margin = 1.96 * se * np.sqrt(dispersions)
    lower, upper = ratios - margin, ratios + margin


@mistake(
    "margin_on_the_ratio",
    "The limits are 1.96 standard errors either side of the ratio, but that standard error "
    "belongs to the coefficient. Find its limits first, and exponentiate last.",
)
def rain_ratios(design, hours, riders):
    slopes, se, dispersions = _rain_effects(design, hours, riders)
    ratios, margin = np.exp(slopes), 1.96 * se * np.sqrt(dispersions)
    lower, upper = ratios - margin, ratios + margin


@right("the course's model, and the exact quantile")
def rain_ratios(design, hours, riders):
    from course_utils import PoissonRegression

    fits = [PoissonRegression().fit(design[:, 1:], hours[rider]) for rider in riders]
    rain = pd.DataFrame([fit.summary(quasi=True).iloc[1] for fit in fits], riders)
    dispersions, ratios = [fit.dispersion_ for fit in fits], np.exp(rain["coef"])
    lower, upper = np.exp(stats.norm.interval(0.95, rain["coef"], rain["se"]))


@mistake(
    "all_hours",
    "These are averages over all your hours, as if it rained in each. Use the rainy hours alone.",
)
def lost(design, hours, riders):
    lost = []
    for rider in riders:
        beta = _fit(design, hours[rider])
        dry = np.exp(design @ beta - beta[1] * design[:, 1])
        lost.append(np.mean(dry * (1 - np.exp(beta[1]))))


@mistake(
    "share_of_the_wet_mean",
    "These are the shares lost times the means in the rain. It is the dry mean of which that "
    "share is lost.",
)
def lost(hours, riders, ratios):
    wet = hours.loc[hours["rain"] == 1, riders].mean().to_numpy()
    lost = wet * (1 - np.asarray(ratios))


@mistake(
    "raw_difference",
    "These compare the dry hours' average with the rainy hours', and those hours differ in more "
    "than rain. Ask the model about the same hours, with and without it.",
)
def lost(hours, riders):
    means = hours.groupby("rain")[riders].mean()
    lost = list(means.loc[0] - means.loc[1])


@right("from the observed hires, which the fit matches on rainy hours")
def lost(hours, riders, ratios):
    rainy = hours[hours["rain"] == 1]
    lost = [rainy[rider].mean() * (1 / ratio - 1) for rider, ratio in zip(riders, ratios)]
