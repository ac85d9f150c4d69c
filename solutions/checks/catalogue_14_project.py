"""Other ways to do the project, and two ways not to."""

import numpy as np
import pandas as pd

from grader.checks import right, wrong


@right("the course's logistic regression, on the columns as they come")
def final_model(workers, predictors):
    from course_utils import LogisticRegression

    model = LogisticRegression().fit(workers[predictors], workers["high_earner"])

    def predict(rows):
        return model.predict_proba(rows)[:, 1]

    estimate = 0.41


@right("a statsmodels formula, with four predictors")
def final_model(workers):
    import statsmodels.formula.api as smf

    formula = "high_earner ~ age + I(age**2) + education + insured + I(marital == 'Married')"
    predict = smf.logit(formula, workers).fit(disp=False).predict
    estimate = 0.41


@right("a scikit-learn pipeline, with splines in age and a ridge penalty")
def final_model(workers, predictors):
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, SplineTransformer

    columns = make_column_transformer(
        (SplineTransformer(n_knots=4), ["age"]),
        (OneHotEncoder(), ["marital", "education", "jobclass", "health", "insured"]),
    )
    model = make_pipeline(columns, LogisticRegression())
    model.fit(workers[predictors], workers["high_earner"])

    def predict(rows):
        return list(model.predict_proba(rows)[:, 1])

    estimate = 0.41


@right("least squares on the log wage, with normal errors")
def final_model(workers, predictors):
    from scipy.stats import norm

    known = pd.get_dummies(workers[predictors]).columns

    def design(rows):
        coded = pd.get_dummies(rows[predictors]).reindex(columns=known, fill_value=0)
        return np.column_stack([coded.astype(float), rows["age"] ** 2])

    beta = np.linalg.lstsq(design(workers), np.log(workers["wage"]))[0]
    spread = np.std(np.log(workers["wage"]) - design(workers) @ beta)

    def predict(rows):
        return norm.sf(np.log(130), design(rows) @ beta, spread)

    estimate = 0.41


@wrong("one probability for everyone")
def final_model(workers):
    def predict(rows):
        return np.full(len(rows), workers["high_earner"].mean())

    estimate = 0.555


@wrong("the wage as a predictor")
def final_model(workers):
    from course_utils import LDA

    model = LDA().fit(workers[["age", "wage"]], workers["high_earner"])

    def predict(rows):
        return model.predict_proba(rows[["age", "wage"]])[:, 1]

    estimate = 0.14
