import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.exceptions import NotFittedError

from course_utils import KNN, LDA, QDA, LogisticRegression, NaiveBayes
from course_utils.models import SeparationWarning

every_model = pytest.mark.parametrize("model", [LogisticRegression, LDA, QDA, NaiveBayes, KNN])
X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["age", "debt", "rent"])
y = np.resize(["No", "Yes"], 60)


@every_model
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinite")])
def test_a_hole_is_reported_with_its_column_and_row(model, value, cause):
    holed = X.assign(debt=X.debt.mask(X.index == 7, value))
    with pytest.raises(ValueError, match=f"'debt' has .*{cause}.* row 7"):
        model().fit(holed, y)
    with pytest.raises(ValueError, match=f"'debt' has .*{cause}.* row 7"):
        model().fit(X, y).predict(holed)


@pytest.mark.parametrize("dtype", ["Float64", "string", "category", object])
def test_pandas_missing_values_are_holes_too(dtype):
    values = [1, 2, None] if dtype == "Float64" else ["a", "b", None]
    with pytest.raises(ValueError, match="'town.*NaN.* row 2"):
        LDA().fit(X.assign(town=pd.Series(values * 20, dtype=dtype)), y)


@every_model
def test_a_missing_label_or_a_single_class_is_named(model):
    with pytest.raises(ValueError, match="missing label .* row 59"):
        model().fit(X, pd.Series([*y[1:], None]))
    with pytest.raises(ValueError, match="only one class, 'No'"):
        model().fit(X, ["No"] * 60)


@pytest.mark.parametrize("model", [LogisticRegression, LDA, QDA])
def test_collinear_columns_are_named_and_the_others_are_not(model):
    with pytest.raises(ValueError, match="'total' is collinear with 'debt', 'rent'"):
        model().fit(X.assign(total=1e6 * X.debt + 3e5 * X.rent + 7), y)


@pytest.mark.parametrize("model", [LogisticRegression, LDA, QDA])
def test_nearly_collinear_columns_still_fit(model):
    close = X.assign(rent=X.debt + 1e-4 * X.rent)
    np.testing.assert_allclose(
        model().fit(close, y).predict_proba(close), model().fit(X, y).predict_proba(X), atol=1e-6
    )


@pytest.mark.parametrize("model", [LogisticRegression, LDA, QDA, NaiveBayes])
@pytest.mark.parametrize("value", [0.1, "text"])
def test_a_constant_column_is_named(model, value):
    with pytest.raises(ValueError, match="'debt' is constant"):
        model().fit(X.assign(debt=value), y)


@pytest.mark.parametrize("model", [QDA, NaiveBayes])
def test_a_column_constant_in_one_class_is_named_with_the_class(model):
    with pytest.raises(ValueError, match="'debt' is constant in class 'Yes'"):
        model().fit(X.assign(debt=X.debt.mask(y == "Yes", 0.1)), y)


@pytest.mark.parametrize(
    ("model", "n", "message"),
    [
        (QDA(), 7, "Class 'Yes' has 3 rows, but QDA with 3 predictors needs at least 4"),
        (NaiveBayes(), 3, "Class 'Yes' has 1 row, but naive Bayes needs at least 2"),
        (LDA(), 4, "X has 4 rows, but LDA .* at least 5"),
        (LogisticRegression(), 3, "X has 3 rows, but logistic .* at least 4"),
        (KNN(5), 4, "from 1 to the 4 rows, not 5"),
    ],
)
def test_too_few_rows_are_refused_with_the_number_needed(model, n, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X[:n], y[:n])


def test_a_separated_sample_is_reported_and_still_classifies():
    apart = X.assign(debt=X.debt + 20 * (y == "Yes"))
    with pytest.warns(SeparationWarning, match="'No' is separated from class 'Yes' by .*'debt'"):
        model = LogisticRegression().fit(apart, y)
    assert model.score(apart, y) == 1
    assert model.summary().p.isna().all()
    with pytest.raises(ValueError, match="separated"):
        model.likelihood_ratio_test()


def test_quasi_separation_names_the_one_column_at_fault():
    with pytest.warns(SeparationWarning, match="by 'bankrupt', so"):
        LogisticRegression().fit(X.assign(bankrupt=X.index.isin([1, 3])), y)


def test_one_class_of_three_standing_apart_is_named():
    labels = np.resize(["a", "b", "c"], 60)
    apart = X.assign(debt=X.debt + 20 * (labels == "c"))
    with pytest.warns(SeparationWarning, match="separated from class 'c' by .*'debt'"):
        model = LogisticRegression().fit(apart, labels)
    np.testing.assert_array_equal(model.predict(apart) == "c", labels == "c")


def test_the_slightest_overlap_is_not_separation():
    x = np.append(np.linspace(-1, 1, 100), [-1e-3, 1e-3])
    assert not LogisticRegression().fit(x[:, None], [*(x[:100] > 0), True, False]).separated_


@pytest.mark.filterwarnings("ignore::course_utils.models.SeparationWarning")
def test_separation_is_reported_exactly_when_a_linear_program_finds_it():
    rng, verdicts = np.random.default_rng(0), []
    for K, p, decimals in rng.integers([2, 1, 0], [5, 4, 2], (100, 3)):
        y = np.arange(40) % K
        # Rounding puts points on the boundary, which makes the separation quasi-complete.
        X = np.round(rng.normal(size=(40, p)) + rng.normal(scale=2, size=(K, p))[y], decimals)
        # Is there a direction that lowers no row's lead over any class, and raises some?
        one_hot = np.eye(K)[:, 1:]
        leads = np.vstack([np.kron(one_hot[k] - one_hot, [[1, *x]]) for x, k in zip(X, y)])
        best = linprog(-leads.sum(axis=0), -leads, np.zeros(len(leads)), bounds=(-1, 1))
        verdicts.append((best.fun < -1e-7, LogisticRegression().fit(X, y).separated_))
    assert set(verdicts) == {(True, True), (False, False)}


def test_a_level_never_seen_in_training_is_named():
    model = LDA().fit(X.assign(town=np.resize(["a", "b", "c"], 60)), y)
    with pytest.raises(ValueError, match="'town' holds 'd'"):
        model.predict(X.assign(town="d"))


def test_a_likelihood_ratio_needs_nested_models_of_the_same_rows():
    full, reduced = LogisticRegression().fit(X, y), LogisticRegression().fit(X[["age"]], y)
    with pytest.raises(ValueError, match="not nested"):
        reduced.likelihood_ratio_test(full)
    with pytest.raises(ValueError, match="different rows"):
        full.likelihood_ratio_test(LogisticRegression().fit(X[["age"]][:50], y[:50]))


def test_a_failed_refit_leaves_no_model_to_predict_with():
    model = QDA().fit(X, y)
    with pytest.raises(ValueError, match="constant"):
        model.fit(X.assign(debt=1), y)
    with pytest.raises(NotFittedError):
        model.predict(X)
