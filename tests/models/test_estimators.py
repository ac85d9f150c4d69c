import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

from course_utils import KNN, LDA, QDA, LogisticRegression, NaiveBayes, load_default

MODELS = [LogisticRegression(), LDA(), QDA(), NaiveBayes(), KNN(standardise=True)]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def three_classes(n=300):
    rng = np.random.default_rng(0)
    y = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    # On a grid of 2^-20, so that adding 1e9 rounds nothing: any loss is then the model's.
    return np.round((rng.normal(size=(n, 3)) + np.eye(3)[y]) * 2**20) / 2**20, y


@pytest.mark.filterwarnings("ignore::course_utils.models.SeparationWarning")
@every_model
def test_scikit_learns_estimator_checks_pass(model):
    left_out = {"check_array_api_input"}  # it runs only in a process started with SCIPY_ARRAY_API
    if type(model).__name__ == "QDA" and sklearn.__version__.startswith(("1.6.", "1.7.")):
        # Their samples then had fewer rows in a class than QDA needs.
        left_out |= {"check_dtype_object", "check_n_features_in_after_fitting"}
    for estimator, check in estimator_checks_generator(model):
        if check.func.__name__ not in left_out:
            check(estimator)


@every_model
def test_a_pipeline_cross_validates_on_a_frame_with_text_labels(model):
    frame = load_default()[:2000]
    pipeline = make_pipeline(StandardScaler(), model)
    X = frame[["balance", "income"]]
    assert cross_val_score(pipeline, X, frame.default, scoring="roc_auc").mean() > 0.75


@every_model
@pytest.mark.parametrize(("scale", "offset"), [(1e7, 0), (1e-7, 0), (1, 1e9), (1e7, 1e12)])
def test_a_columns_units_and_offset_change_no_probability(model, scale, offset):
    X, y = three_classes()
    moved = X * [1, scale, 1] + [0, offset, 0]
    np.testing.assert_allclose(
        clone(model).fit(moved, y).predict_proba(moved),
        clone(model).fit(X, y).predict_proba(X),
        rtol=0,
        atol=1e-7,
    )


@every_model
def test_distant_points_still_get_probabilities(model):
    X, y = three_classes()
    np.testing.assert_allclose(clone(model).fit(X, y).predict_proba(X * 1e6).sum(axis=1), 1)


@every_model
def test_a_text_column_is_coded_alike_when_only_one_level_is_left(model):
    X, y = three_classes()
    frame = pd.DataFrame({"x": X[:, 0], "town": np.resize(["b", "c", "a"], len(y))})
    fitted, in_c = clone(model).fit(frame, y), frame.town == "c"
    assert fitted.columns_ == ["x", "townb", "townc"]
    np.testing.assert_allclose(fitted.predict_proba(frame[in_c]), fitted.predict_proba(frame)[in_c])


def test_newtons_path_starts_at_zero_and_takes_plain_newton_steps():
    frame = load_default()
    model = LogisticRegression().fit(frame[["balance"]], frame.default)
    X, y = np.column_stack([np.ones(len(frame)), frame.balance]), frame.default == "Yes"
    beta = np.zeros(2)
    for iterate in model.path_:
        np.testing.assert_allclose(iterate, beta, rtol=1e-8)
        p = 1 / (1 + np.exp(-X @ beta))
        beta = beta + np.linalg.solve(X.T * p * (1 - p) @ X, X.T @ (y - p))


def test_a_step_that_overshoots_is_shortened():
    # Heavy tails and a rare class: here a full Newton step lowers the likelihood.
    rng = np.random.default_rng(162)
    X = rng.standard_cauchy((60, 3))
    y = rng.random(60) < 0.1
    model = LogisticRegression().fit(X, y)
    scores = model.path_[:, :1] + model.path_[:, 1:] @ X.T
    assert np.diff((y * scores - np.logaddexp(0, scores)).sum(axis=1)).min() > -1e-9
    np.testing.assert_allclose(X.T @ (y - model.predict_proba(X)[:, 1]), 0, atol=1e-8)


def test_knn_chooses_k_and_votes_as_a_grid_search_does_on_the_same_folds():
    X, y = three_classes(150)
    ks = [1, 2, 5, 9, 15]
    folds = PredefinedSplit(np.random.default_rng(3).permutation(150) % 5)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ks}, cv=folds).fit(X, y)
    model = KNN(candidates=ks[::-1], folds=5, random_state=3).fit(X, y)
    errors = dict(zip(ks, 1 - search.cv_results_["mean_test_score"]))
    assert model.cv_errors_ == pytest.approx(errors)
    np.testing.assert_allclose(model.predict_proba(X + 0.1), search.predict_proba(X + 0.1))


def test_knn_takes_the_smallest_k_on_a_tie():
    y = np.arange(60) % 2
    model = KNN(candidates=[7, 3, 5]).fit((100 * y + np.linspace(0, 1, 60))[:, None], y)
    assert (model.k_, model.cv_errors_) == (3, {3: 0, 5: 0, 7: 0})


def test_knn_finds_the_same_neighbours_among_many_columns_with_an_offset():
    X, y = three_classes()
    wide = np.column_stack([X, np.zeros((len(X), 20))]) + 1e9
    np.testing.assert_array_equal(
        KNN().fit(wide, y).predict_proba(wide + 0.25), KNN().fit(X, y).predict_proba(X + 0.25)
    )
