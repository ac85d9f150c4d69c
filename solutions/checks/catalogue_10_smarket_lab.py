from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import course_utils
from grader.checks import mistake, right, wrong


def _majority(frame):
    return frame["Direction"].mode()[0]


def _up(frame):
    return (frame["Direction"] == "Up").astype(int)


def _chance_of_up(model, train, test, predictors):
    return model.fit(train[predictors], train["Direction"]).predict_proba(test[predictors])[:, 1]


def _by_appearance(model, train, test, predictors):
    """Both classes' probabilities, that of the first training day's class first."""
    codes, _ = pd.factorize(train["Direction"])
    return model.fit(train[predictors], codes).predict_proba(test[predictors])


def _unpenalised(**settings):
    return LogisticRegression(C=np.inf, solver="newton-cholesky", **settings)


def _discriminant(kind, **settings):
    model = LinearDiscriminantAnalysis if kind == "lda" else QuadraticDiscriminantAnalysis
    return model(**settings)


def _by_bayes_theorem(train, test, predictors, kind, ddof):
    groups = [train.loc[train["Direction"] == name, predictors] for name in ("Down", "Up")]
    covs = [group.cov(ddof=ddof) for group in groups]
    if kind == "lda":
        scatter = sum(cov * (len(group) - ddof) for cov, group in zip(covs, groups))
        covs = [scatter / (len(train) - 2 * ddof)] * 2
    down, up = (
        len(group) * stats.multivariate_normal(group.mean(), cov).pdf(test[predictors])
        for group, cov in zip(groups, covs)
    )
    return np.atleast_1d(up / (down + up))


def _scaled(frame, by, predictors):
    return (frame[predictors] - by[predictors].mean()) / by[predictors].std()


def _vote(known, train, new, k):
    return KNeighborsClassifier(k).fit(known, train["Direction"]).predict(new)


def _neighbours(train, test, predictors, k):
    return _vote(_scaled(train, train, predictors), train, _scaled(test, train, predictors), k)


@mistake(
    "overlap",
    "The first test year is in both frames, so a model would be tested on days that it has "
    "seen. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] <= first_test_year], frame[frame["Year"] >= first_test_year]


@mistake(
    "swapped",
    "The two frames are right, but the later one comes first. We train on the past. Revisit "
    "section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] >= first_test_year], frame[frame["Year"] < first_test_year]


@mistake(
    "later_years_lost",
    "The test frame holds the first test year alone. The years after it belong there too. "
    "Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] < first_test_year], frame[frame["Year"] == first_test_year]


@mistake(
    "later_years_in_training",
    "The years after the first test year are in the training frame, so the model would learn "
    "from the future. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] != first_test_year], frame[frame["Year"] == first_test_year]


@mistake(
    "first_test_year_in_training",
    "The split comes a year late: the first test year is in the training frame. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] <= first_test_year], frame[frame["Year"] > first_test_year]


@mistake(
    "first_test_year_lost",
    "The first test year is in neither frame. It belongs to the test days. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] < first_test_year], frame[frame["Year"] > first_test_year]


@mistake(
    "split_by_position",
    "The frames have the right sizes, but the wrong rows when the years are out of order. Choose "
    "rows by `Year`, and not by position. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    n = (frame["Year"] < first_test_year).sum()
    return frame.iloc[:n], frame.iloc[n:]


@mistake(
    "always_2005",
    "The split comes at 2005, whatever `first_test_year` is. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    return frame[frame["Year"] < 2005], frame[frame["Year"] >= 2005]


@mistake(
    "index_became_a_column",
    "The rows are right, but there is an extra column, `index`. `reset_index` makes one unless "
    "you pass `drop=True`, and the index may stay as it is.",
)
def split_by_year(frame, first_test_year):
    earlier = frame["Year"] < first_test_year
    return frame[earlier].reset_index(), frame[~earlier].reset_index()


@mistake(
    "split_by_label",
    "Test days are lost when they share an index label with a training day, as happens with "
    "`drop`. Choose rows by `Year`, and not by label. Revisit section 1.",
)
def split_by_year(frame, first_test_year):
    train = frame[frame["Year"] < first_test_year]
    return train, frame.drop(train.index)


@wrong("right only if the first test year has a row")
def split_by_year(frame, first_test_year):
    ordered = frame.sort_values("Year")
    n = np.argmax(ordered["Year"] == first_test_year)
    return ordered.iloc[:n], ordered.iloc[n:]


@right("queries, with a new index")
def split_by_year(frame, first_test_year):
    train, test = (frame.query(f"Year {side} {first_test_year}") for side in ("<", ">="))
    return [train.reset_index(drop=True), test.reset_index(drop=True)]


@right("sorted, then cut")
def split_by_year(frame, first_test_year):
    ordered = frame.sort_values("Year")
    n = ordered["Year"].searchsorted(first_test_year)
    return ordered.iloc[:n], ordered.iloc[n:]


@mistake(
    "majority_of_test",
    "This is never below one half, because the majority is taken from the test days. A forecast "
    "must be chosen before they are seen. Revisit section 2.",
)
def baseline_accuracy(train, test):
    return (test["Direction"] == _majority(test)).mean()


@mistake(
    "always_up",
    "This is the share of Up days in the test frame, even when most training days were Down. "
    "Revisit section 2.",
)
def baseline_accuracy(train, test):
    return _up(test).mean()


@mistake(
    "scored_on_training",
    "This is the majority's share of the training days. The forecast is chosen there, but "
    "scored on the test days. Revisit section 2.",
)
def baseline_accuracy(train, test):
    return (train["Direction"] == _majority(train)).mean()


@mistake(
    "error_rate",
    "This is the share of test days that the forecast gets wrong. Accuracy is the share that it "
    "gets right. Revisit section 2.",
)
def baseline_accuracy(train, test):
    return (test["Direction"] != _majority(train)).mean()


@mistake(
    "percentage",
    "This is 100 times the expected value. Return the share of section 2, from 0 to 1.",
)
def baseline_accuracy(train, test):
    return 100 * (test["Direction"] == _majority(train)).mean()


@wrong("the majority of both frames together")
def baseline_accuracy(train, test):
    return (test["Direction"] == _majority(pd.concat([train, test]))).mean()


@wrong("right only when the test days hold the training majority")
def baseline_accuracy(train, test):
    return test["Direction"].value_counts(normalize=True)[_majority(train)]


@wrong("a constant")
def baseline_accuracy(train, test):
    return 141 / 252


@right("counting in lists")
def baseline_accuracy(train, test):
    ((forecast, _),) = Counter(train["Direction"]).most_common(1)
    return list(test["Direction"]).count(forecast) / len(test)


@right("from the shares of Up days")
def baseline_accuracy(train, test):
    return _up(test).mean() if _up(train).mean() > 0.5 else 1 - _up(test).mean()


@mistake(
    "default_penalty",
    "The probabilities are pulled towards the overall share of Up days. scikit-learn penalises "
    "the coefficients unless it is told not to. Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return _chance_of_up(LogisticRegression(), train, test, predictors)


@mistake(
    "probability_of_down",
    "Each value is one minus the expected one, so these are probabilities of Down. Which class "
    "does your library put first? Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return 1 - _chance_of_up(_unpenalised(), train, test, predictors)


@mistake(
    "fitted_on_test",
    "These come from a model that was fitted to the test days, so it has seen the answers. "
    "Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(), test, test, predictors)


@mistake("fitted_on_test")
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(), pd.concat([train, test]), test, predictors)


@mistake(
    "predicts_training_days",
    "There is one value for each training day. Ask the fitted model about the test days. Revisit "
    "section 3.",
)
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(), train, train, predictors)


@mistake(
    "no_intercept",
    "These come from a model with no intercept. Without a formula, statsmodels fits only the "
    "columns that it is given. Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return sm.Logit(_up(train), train[predictors]).fit(disp=0).predict(test[predictors])


@mistake(
    "labels",
    "These are forecasts of the direction, not probabilities. scikit-learn has one method for "
    "each. Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return _unpenalised().fit(train[predictors], train["Direction"]).predict(test[predictors])


@mistake(
    "course_model",
    "This calls the course's own model. Use statsmodels or scikit-learn. Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return _chance_of_up(course_utils.LogisticRegression(), train, test, predictors)


@mistake(
    "both_columns",
    "There are two probabilities for each day, one for each class. Keep only that of Up. Revisit "
    "section 3.",
)
def logistic_forecast(train, test, predictors):
    model = _unpenalised().fit(train[predictors], train["Direction"])
    return model.predict_proba(test[predictors])


@mistake(
    "coded_by_appearance",
    "These are sometimes probabilities of Up and sometimes of Down, depending on the first "
    "training day. That suggests coding the classes in order of appearance, as `pd.factorize` "
    "does. Revisit section 3.",
)
def logistic_forecast(train, test, predictors):
    return _by_appearance(_unpenalised(), train, test, predictors)[:, 0]


@mistake("coded_by_appearance")
def logistic_forecast(train, test, predictors):
    return _by_appearance(_unpenalised(), train, test, predictors)[:, 1]


@mistake(
    "constant_skipped",
    "Right for several test days, but a single day raises an error. If you use `sm.add_constant`, "
    "it adds nothing to a frame that already has a constant column, as any one row has. Pass "
    "`has_constant='add'`.",
)
def logistic_forecast(train, test, predictors):
    fit = sm.Logit(_up(train), sm.add_constant(train[predictors])).fit(disp=0)
    return fit.predict(sm.add_constant(test[predictors]))


@wrong("right only for up to two predictors")
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(), train, test, predictors[:2])


@right("statsmodels, with a column of ones")
def logistic_forecast(train, test, predictors):
    known, new = (sm.add_constant(days[predictors], has_constant="add") for days in (train, test))
    return sm.GLM(_up(train), known, family=sm.families.Binomial()).fit().predict(new)


@wrong("right only for one predictor")
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(), train, test, predictors[:1])


@wrong("right only for balanced classes")
def logistic_forecast(train, test, predictors):
    return _chance_of_up(_unpenalised(class_weight="balanced"), train, test, predictors)


@right("a statsmodels formula")
def logistic_forecast(train, test, predictors):
    formula = "up ~ " + " + ".join(predictors)
    return smf.logit(formula, train.assign(up=_up(train))).fit(disp=0).predict(test)


@right("scikit-learn's default solver, with a negligible penalty")
def logistic_forecast(train, test, predictors):
    return list(_chance_of_up(LogisticRegression(C=1e9), train, test, predictors))


@mistake(
    "probability_of_down",
    "Each value is one minus the expected one, so these are probabilities of Down. The columns "
    "follow classes_. Revisit section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    return 1 - _chance_of_up(_discriminant(kind), train, test, predictors)


@mistake(
    "kind_ignored",
    "One kind is right, but the other gives the same numbers. Does `kind` choose the model? "
    "Revisit section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    return _chance_of_up(_discriminant("lda"), train, test, predictors)


@mistake("kind_ignored")
def discriminant_forecast(train, test, predictors, kind):
    return _chance_of_up(_discriminant("qda"), train, test, predictors)


@mistake(
    "kinds_swapped",
    "Each kind gives the other's probabilities. LDA is the one whose classes share a covariance. "
    "Revisit section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    return _chance_of_up(_discriminant("qda" if kind == "lda" else "lda"), train, test, predictors)


@mistake(
    "both_columns",
    "There are two probabilities for each day, one for each class. Keep only that of Up. Revisit "
    "section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    model = _discriminant(kind).fit(train[predictors], train["Direction"])
    return model.predict_proba(test[predictors])


@mistake("course_model", "This calls the course's own model. Use scikit-learn. Revisit section 4.")
def discriminant_forecast(train, test, predictors, kind):
    model = course_utils.LDA() if kind == "lda" else course_utils.QDA()
    return _chance_of_up(model, train, test, predictors)


@mistake(
    "labels",
    "These are forecasts of the direction, not probabilities. scikit-learn has one method for "
    "each. Revisit section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    return _discriminant(kind).fit(train[predictors], train["Direction"]).predict(test[predictors])


@mistake(
    "coded_by_appearance",
    "These are sometimes probabilities of Up and sometimes of Down, as when the classes are coded "
    "in order of appearance (by `pd.factorize`, say). Revisit section 4.",
)
def discriminant_forecast(train, test, predictors, kind):
    return _by_appearance(_discriminant(kind), train, test, predictors)[:, 0]


@mistake("coded_by_appearance")
def discriminant_forecast(train, test, predictors, kind):
    return _by_appearance(_discriminant(kind), train, test, predictors)[:, 1]


@wrong("right only for balanced classes")
def discriminant_forecast(train, test, predictors, kind):
    return _chance_of_up(_discriminant(kind, priors=[0.5, 0.5]), train, test, predictors)


@wrong("right only for diagonal covariances")
def discriminant_forecast(train, test, predictors, kind):
    model = _discriminant(kind) if kind == "lda" else GaussianNB()
    return _chance_of_up(model, train, test, predictors)


@wrong("right only for Lag1 and Lag2")
def discriminant_forecast(train, test, predictors, kind):
    return _chance_of_up(_discriminant(kind), train, test, ["Lag1", "Lag2"])


@right("Bayes' theorem, with the unbiased divisors")
def discriminant_forecast(train, test, predictors, kind):
    return _by_bayes_theorem(train, test, predictors, kind, ddof=1)


@right("Bayes' theorem, with the maximum-likelihood divisors")
def discriminant_forecast(train, test, predictors, kind):
    return pd.Series(_by_bayes_theorem(train, test, predictors, kind, ddof=0), index=test.index)


@mistake(
    "not_standardised",
    "These are the votes of the nearest days in the raw units, where the column of widest spread "
    "decides who is near. Revisit section 5.",
)
def knn_forecast(train, test, predictors, k):
    return _vote(train[predictors], train, test[predictors], k)


@mistake(
    "test_scaled_by_itself",
    "The test days seem to be standardised by their own mean and spread, which puts them on a "
    "different map from the training days. Revisit section 5.",
)
def knn_forecast(train, test, predictors, k):
    return _vote(_scaled(train, train, predictors), train, _scaled(test, test, predictors), k)


@mistake(
    "test_not_scaled",
    "The training days seem to be standardised, but the test days are still in their raw units. "
    "Both need the same map. Revisit section 5.",
)
def knn_forecast(train, test, predictors, k):
    return _vote(_scaled(train, train, predictors), train, test[predictors], k)


@mistake(
    "scaled_by_both_frames",
    "The mean and spread seem to come from both frames together, so the test days help to build "
    "the model. Revisit section 5.",
)
def knn_forecast(train, test, predictors, k):
    both = pd.concat([train, test])
    return _vote(_scaled(train, both, predictors), train, _scaled(test, both, predictors), k)


@mistake(
    "k_ignored",
    "These are the votes of five neighbours, scikit-learn's default, whatever k is. Revisit "
    "section 5.",
)
def knn_forecast(train, test, predictors, k):
    return _neighbours(train, test, predictors, 5)


@mistake("course_model", "This calls the course's own model. Use scikit-learn. Revisit section 5.")
def knn_forecast(train, test, predictors, k):
    model = course_utils.KNN(k=k, standardise=True).fit(train[predictors], train["Direction"])
    return model.predict(test[predictors])


@wrong("right only for two predictors")
def knn_forecast(train, test, predictors, k):
    return _neighbours(train, test, predictors[:2], k)


@wrong("right only for one neighbour")
def knn_forecast(train, test, predictors, k):
    return _neighbours(train, test, predictors, 1)


@wrong("right only when the first training day is Up")
def knn_forecast(train, test, predictors, k):
    first = _neighbours(train, test, predictors, k) == train["Direction"].iloc[0]
    return np.where(first, "Up", "Down")


@wrong("always Up")
def knn_forecast(train, test, predictors, k):
    return ["Up"] * len(test)


@right("standardised with pandas")
def knn_forecast(train, test, predictors, k):
    return pd.Series(_neighbours(train, test, predictors, k), index=test.index)


@right("day by day, in NumPy")
def knn_forecast(train, test, predictors, k):
    known, ups = train[predictors].to_numpy(), _up(train).to_numpy()
    forecasts = []
    for day in test[predictors].to_numpy():
        distances = np.linalg.norm((known - day) / known.std(axis=0), axis=1)
        forecasts.append("Up" if ups[np.argsort(distances)[:k]].mean() > 0.5 else "Down")
    return forecasts


# The investigation. An entry's parameters are the notebook's variables, and its body is the step.


@mistake("a_year_late", "The weeks of 2005 are in the training frame. They are test weeks.")
def weekly_split(weekly):
    train_weeks, test_weeks = weekly.query("Year <= 2005"), weekly.query("Year > 2005")
    baseline = _up(test_weeks).mean()


@mistake(
    "scored_on_training",
    "The split is right, but `baseline` is the share of Up among the training weeks. Score the "
    "trivial forecast on the test weeks. Revisit section 2.",
)
def weekly_split(weekly):
    train_weeks, test_weeks = weekly.query("Year < 2005"), weekly.query("Year >= 2005")
    baseline = _up(train_weeks).mean()


@right("with a new index")
def weekly_split(weekly):
    train_weeks = weekly.query("Year < 2005")
    test_weeks = weekly.query("Year >= 2005").reset_index(drop=True)
    baseline = _up(test_weeks).mean()


def _by_plan(plan, train, test):
    model = _unpenalised() if plan["method"] == "logistic" else _discriminant(plan["method"])
    return _chance_of_up(model, train, test, plan["predictors"])


@mistake(
    "probability_of_down",
    "These are probabilities of Down. Which class does your library put first? Revisit section 3.",
)
def weekly_forecast(plan, train_weeks, test_weeks):
    p_up = 1 - _by_plan(plan, train_weeks, test_weeks)
    weekly_accuracy = np.mean((p_up > 0.5) == _up(test_weeks))


@mistake(
    "fitted_on_test",
    "These come from a model fitted to the test weeks, so it has seen the answers. Fit it to "
    "`train_weeks`.",
)
def weekly_forecast(plan, test_weeks):
    p_up = _by_plan(plan, test_weeks, test_weeks)
    weekly_accuracy = np.mean((p_up > 0.5) == _up(test_weeks))


@right("as a series")
def weekly_forecast(plan, train_weeks, test_weeks):
    p_up = pd.Series(_by_plan(plan, train_weeks, test_weeks), index=test_weeks.index)
    weekly_accuracy = (p_up.gt(0.5) == test_weeks["Direction"].eq("Up")).mean()


def _duel(p_up, test_weeks):
    """The number of disagreements with "always Up", and the number won."""
    outcomes = test_weeks["Direction"][np.asarray(p_up) <= 0.5]
    return len(outcomes), int((outcomes == "Down").sum())


@mistake(
    "own_score_left_out",
    "The counts are right, but the p-value is the chance of more wins than yours. It must include "
    "a score equal to yours. Revisit step 6.3.",
)
def luck_test(p_up, test_weeks):
    disagreements, wins = _duel(p_up, test_weeks)
    p_value = stats.binom.sf(wins, disagreements, 0.5)


@mistake(
    "two_sided",
    "The counts are right, but the p-value counts both tails. Only a forecast that is better than "
    "its rival interests us. Revisit step 6.1.",
)
def luck_test(p_up, test_weeks):
    disagreements, wins = _duel(p_up, test_weeks)
    p_value = stats.binomtest(wins, disagreements).pvalue if disagreements else 1


@mistake(
    "against_a_coin",
    "These count all the test weeks, which is the test against a coin. Set aside the weeks on "
    "which you too say Up. Revisit step 6.2.",
)
def luck_test(p_up, test_weeks):
    disagreements, wins = len(test_weeks), np.sum((p_up > 0.5) == _up(test_weeks))
    p_value = stats.binom.sf(wins - 1, disagreements, 0.5)


@right("adding up the tail")
def luck_test(p_up, test_weeks):
    disagreements, wins = _duel(p_up, test_weeks)
    p_value = stats.binom.pmf(range(wins, disagreements + 1), disagreements, 0.5).sum()


@wrong("the running number of right weeks")
def lead_plot(p_up, test_weeks):
    running_lead = np.cumsum((p_up > 0.5) == _up(test_weeks))
    plt.plot(running_lead)


@right("a series, drawn in steps")
def lead_plot(p_up, test_weeks):
    running_lead = (_up(test_weeks).eq(p_up > 0.5).astype(int) - _up(test_weeks)).cumsum()
    running_lead.plot(drawstyle="steps-post", xlabel="Week", ylabel="Lead")
