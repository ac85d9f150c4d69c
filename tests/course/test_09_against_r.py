import numpy as np
import pytest
from scipy.special import expit
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier

from course_utils import load_default, load_smarket
from course_utils.simulation import SCENARIOS


def test_the_log_odds_give_the_lda_posteriors_of_r(solution_of, r):
    frame, expected = load_default(), r["default"]["lda"]["posterior"]
    X = np.column_stack([frame["balance"], frame["student"] == "Yes"])

    beta = solution_of("09").lda_log_odds(X, (frame["default"] == "Yes").to_numpy(dtype=int))

    proba = expit(beta[0] + X[expected["rows"]] @ beta[1:])
    assert proba == pytest.approx(np.array(expected["proba"])[:, 1], abs=1e-10)


def test_one_neighbour_forecasts_2005_as_r_does(solution_of, r):
    frame, expected = load_smarket(), r["smarket"]["lab"]["knn_1"]
    X, y = frame[["Lag1", "Lag2"]].to_numpy(), (frame["Direction"] == "Up").to_numpy(dtype=int)
    train = (frame["Year"] < 2005).to_numpy()

    up = solution_of("09").knn_predict(X[train], y[train], X[~train], 1)

    assert [["Down", "Up"][code] for code in up[:10]] == expected["first_10_predictions"]
    assert np.bincount(2 * up + y[~train]).reshape(2, 2).tolist() == expected["confusion"]["counts"]


def test_cross_validation_agrees_with_a_grid_search_on_equal_folds(solution_of):
    solution, rng = solution_of("09"), np.random.default_rng(1)
    (X, y), folds, ks = SCENARIOS[6].sample(rng), rng.permutation(200) % 4, [1, 5, 17, 101]
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ks}, cv=PredefinedSplit(folds))
    search.fit(X, y)

    errors = [solution.knn_cv_error(X, y, k, folds) for k in ks]

    assert errors == pytest.approx(1 - search.cv_results_["mean_test_score"])
    assert solution.choose_k(X, y, ks[::-1], folds) == search.best_params_["n_neighbors"]
