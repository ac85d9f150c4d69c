"""Each test rebuilds one of R's records from our models and compares the two whole, key by key."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import course_utils.data
from course_utils import KNN, LDA, QDA, LogisticRegression, NaiveBayes, load_default, load_smarket

DEFAULT, SMARKET = load_default(), load_smarket()
CODED = DEFAULT.assign(student=(DEFAULT.student == "Yes").astype(float))
BEFORE_2005, IN_2005 = SMARKET[SMARKET.Year < 2005], SMARKET[SMARKET.Year == 2005]
WINE = pd.read_csv(Path(__file__).parents[1] / "reference" / "wine.csv")

# R's descriptions of a record, which are not results. positive_class.1 repeats positive_class.
LABELS = {"formula", "rows", "columns", "reduced", "full", "positive_class.1"}
MOMENTS = ["priors", "means", "pooled_covariance", "covariances", "scaling", "tables"]
TOLERANCES = {
    **dict.fromkeys([*MOMENTS, "correlations"], {"rtol": 1e-10}),
    **dict.fromkeys(["proba", "auc"], {"rtol": 0, "atol": 1e-10}),
    "counts": {"rtol": 0},
    "p": {"rtol": 1e-8},
    "nnet_unpolished": {"rtol": 1e-5},
}


def assert_agrees(ours, theirs, path=()):
    if isinstance(theirs, dict):
        assert set(ours) == set(theirs) - LABELS, path
        for key in ours:
            assert_agrees(ours[key], theirs[key], (*path, key))
    elif np.asarray(theirs).dtype.kind == "U":
        assert np.asarray(ours).tolist() == theirs, path
    else:
        tolerance = next((TOLERANCES[key] for key in path if key in TOLERANCES), {"rtol": 1e-9})
        assert np.shape(ours) == np.shape(theirs), path
        np.testing.assert_allclose(ours, theirs, **tolerance, err_msg=str(path))


def split(record, frame):
    response, predictors = record["formula"].split(" ~ ")
    return frame[predictors.split(" + ")], frame[response]


def by_row(matrix, rows, columns):
    return pd.DataFrame(matrix, rows, columns).to_dict("index")


def confusion(predicted, truth):
    counts = confusion_matrix(truth, predicted).T
    return {"labels": sorted(set(truth)), "counts": counts, "accuracy": np.mean(predicted == truth)}


def forecasts(model, record, frame):
    X, y = split(record, frame)
    proba, classes = model.predict_proba(X), model.classes_
    values = {
        "posterior": {"classes": classes, "proba": proba[record["posterior"]["rows"]]},
        "confusion": confusion(model.predict(X), y),
    }
    if len(classes) == 2:
        values["positive_class"] = classes[1]
        values["confusion_at_0.2"] = confusion(np.where(proba[:, 1] > 0.2, *classes[::-1]), y)
        values["auc"] = roc_auc_score(y, proba[:, 1])
    return values


def glm(record, frame):
    model = LogisticRegression().fit(*split(record, frame))
    table = model.summary().rename(columns={"lower": "wald95_low", "upper": "wald95_high"})
    return model, table.to_dict("list") | {
        "positive_class": model.classes_[1],
        "n": len(frame),
        "terms": list(table.index),
        "log_likelihood": model.log_likelihood_,
        "null_deviance": model.null_deviance_,
        "residual_deviance": model.deviance_,
        "df_residual": model.df_residual_,
        "aic": model.aic_,
    }


def generative(kind, record, train, test):
    model = kind().fit(*split(record, train))
    values = {"priors": dict(zip(model.classes_, model.priors_))}
    if kind is not NaiveBayes:
        values["means"] = by_row(model.means_, model.classes_, model.columns_)
    return model, values | forecasts(model, record, test)


@pytest.fixture(params=["default", "smarket", "wine"])
def problem(request, r):
    """R's records, the training rows and the test rows."""
    return {
        "default": (r["default"], DEFAULT, DEFAULT),
        "smarket": (r["smarket"]["lab"], BEFORE_2005, IN_2005),
        "wine": (r["wine"], WINE, WINE),
    }[request.param]


def test_the_data_files_are_those_of_the_book():
    folder = Path(course_utils.data.__file__).parent
    in_islp = {
        "Auto": "387b35512e265608328881d7299f768f8010e21d27acd53e5a07456ea9ee3ff7",
        "Bikeshare": "ac6950ae6f11efcc69c29d6bb13e8881c001e27d36434660d59444a1414f712c",
        "Caravan": "e89d49b6fb8fe02d76bb5bb80d8e0dab473bf9f6a72515e30c259f6d7da42269",
        "Default": "d113590204485565bdd692b2d8430e7c2fcc72ec323df92314a745c99a0eefe9",
        "OJ": "9c42d598b2222ba93bc431778d5165019eb71ae93ee6277b264e2da305fba6f7",
        "Smarket": "f685ddf13bb6fa07391fe752f5a2725f189ec92cce6ca01479f28a78c4da004e",
        "Weekly": "9acc713fd1da9b6cff9e826a4e2c617d6d03e9957069ce2e409f88abbc218f23",
    }
    for name, digest in in_islp.items():
        assert hashlib.sha256((folder / f"{name}.csv").read_bytes()).hexdigest() == digest, name


@pytest.mark.parametrize("load", [load_default, load_smarket])
def test_changing_a_loaded_frame_does_not_change_the_next(load):
    frame = load()
    frame.iloc[0, 2] = -99.0
    assert load().iloc[0, 2] != -99


def test_the_data_give_rs_sizes_correlations_and_straight_line(r):
    lab = r["smarket"]["lab"]
    assert (len(BEFORE_2005), len(IN_2005)) == (lab["n_train"], lab["n_test"])
    correlations = CODED[["student", "balance", "income"]].corr().to_dict()
    assert_agrees(correlations, r["default"]["correlations"], ("correlations",))
    line = np.polynomial.Polynomial.fit(DEFAULT.balance, DEFAULT.default == "Yes", 1).convert()
    ours = {
        "terms": ["(Intercept)", "balance"],
        "coef": line.coef,
        "fitted_below_0": sum(line(DEFAULT.balance) < 0),
        "fitted_above_1": sum(line(DEFAULT.balance) > 1),
    }
    assert_agrees(ours, r["default"]["linear_probability"])


def test_the_four_default_models_and_their_likelihood_ratios_match_r(r):
    models = {"null": None}
    for name, record in r["default"]["glm"].items():
        models[name], ours = glm(record, DEFAULT)
        assert_agrees(ours, record, (name,))
    for record in r["default"]["likelihood_ratio_tests"]:
        test = models[record["full"]].likelihood_ratio_test(models[record["reduced"]])
        assert_agrees(dict(zip(["statistic", "df", "p"], test)), record)


def test_the_smarket_logistic_models_match_r(r):
    assert_agrees(glm(r["smarket"]["glm"], SMARKET)[1], r["smarket"]["glm"])
    record = r["smarket"]["lab"]["logistic"]
    model, ours = glm(record, BEFORE_2005)
    assert_agrees(ours | forecasts(model, record, IN_2005), record)


def test_multinomial_regression_matches_r(r):
    record = r["wine"]["multinom"]
    model = LogisticRegression().fit(*split(record, WINE))
    fit = {name: model.summary()[name].unstack().to_dict("index") for name in ("coef", "se")}
    fit["log_likelihood"] = model.log_likelihood_
    ours = fit | {"baseline": model.classes_[0], "nnet_unpolished": fit}
    assert_agrees(ours | forecasts(model, record, WINE), record)


def test_lda_matches_r(problem):
    records, train, test = problem
    record = records["lda"]
    model, ours = generative(LDA, record, train, test)
    ours["pooled_covariance"] = by_row(model.covariance_, model.columns_, model.columns_)
    theirs = pd.DataFrame(record["scaling"])
    scalings = model.scalings_ * np.sign(model.scalings_[0] * theirs.to_numpy()[0])
    ours["scaling"] = by_row(scalings.T, theirs.columns, model.columns_)
    assert_agrees(ours, record)


def test_qda_matches_r(problem):
    records, train, test = problem
    model, ours = generative(QDA, records["qda"], train, test)
    ours["covariances"] = {
        label: by_row(Sigma_k, model.columns_, model.columns_)
        for label, Sigma_k in zip(model.classes_, model.covariances_)
    }
    assert_agrees(ours, records["qda"])


def test_naive_bayes_matches_r(r):
    for record, train, test in [
        (r["default"]["naive_bayes_student_categorical"], DEFAULT, DEFAULT),
        (r["default"]["naive_bayes_student_gaussian"], CODED, CODED),
        (r["smarket"]["lab"]["naive_bayes"], BEFORE_2005, IN_2005),
    ]:
        model, ours = generative(NaiveBayes, record, train, test)
        numeric = [name for name in model.feature_names_in_ if name not in model.levels_]
        ours["tables"] = {
            name: by_row({"mean": mean, "sd": np.sqrt(variance)}, model.classes_, None)
            for name, mean, variance in zip(numeric, model.means_.T, model.variances_.T)
        } | {
            name: by_row(table, model.classes_, model.levels_[name])
            for name, table in model.tables_.items()
        }
        assert_agrees(ours, record)


def test_the_nearest_neighbour_matches_r(r):
    lags = ["Lag1", "Lag2"]
    predicted = KNN(1).fit(BEFORE_2005[lags], BEFORE_2005.Direction).predict(IN_2005[lags])
    ours = {
        "first_10_predictions": predicted[:10],
        "confusion": confusion(predicted, IN_2005.Direction),
    }
    assert_agrees(ours, r["smarket"]["lab"]["knn_1"])
