import numpy as np
import pytest
from sklearn import metrics

from course_utils import LDA, QDA, load_default


@pytest.fixture(scope="module", params=["lda", "qda"])
def fitted(request):
    """(the model's name in R's values, y, its probabilities of default)."""
    frame = load_default()
    X, y = frame[["balance", "student"]], (frame["default"] == "Yes").to_numpy(dtype=int)
    model = {"lda": LDA, "qda": QDA}[request.param]()
    return request.param, y, model.fit(X, y).predict_proba(X)[:, 1]


@pytest.mark.parametrize(("threshold", "table"), [(0.5, "confusion"), (0.2, "confusion_at_0.2")])
def test_the_confusion_tables_are_those_of_r_transposed(solution_of, r, fitted, threshold, table):
    solution, (name, y, proba) = solution_of("08"), fitted
    expected = r["default"][name][table]

    confusion = solution.confusion_matrix(y, solution.classify(proba, threshold))

    assert confusion.T.tolist() == expected["counts"]
    assert solution.rates(confusion)["error"] == pytest.approx(1 - expected["accuracy"])


def test_the_area_under_the_curve_is_that_of_r(solution_of, r, fitted):
    solution, (name, y, proba) = solution_of("08"), fitted
    area = solution.auc(*solution.roc_curve(y, proba))
    assert area == pytest.approx(r["default"][name]["auc"], abs=1e-10)


def test_the_rates_are_the_recalls_and_precisions_of_scikit_learn(solution_of, fitted):
    solution, (_, y, proba) = solution_of("08"), fitted
    flagged = solution.classify(proba, 0.2)
    precision, recall, _, _ = metrics.precision_recall_fscore_support(y, flagged)

    rates = solution.rates(solution.confusion_matrix(y, flagged))

    assert [rates["specificity"], rates["sensitivity"]] == pytest.approx(recall)
    assert [rates["npv"], rates["ppv"]] == pytest.approx(precision)


def test_no_threshold_costs_less_than_the_derived_one(solution_of):
    solution, proba = solution_of("08"), np.linspace(0.0005, 0.9995, 1000)

    def expected_cost(threshold):
        return np.where(solution.classify(proba, threshold), 3 * (1 - proba), 17 * proba).sum()

    cheapest = min(np.linspace(0, 1, 101), key=expected_cost)
    assert solution.cost_threshold(3, 17) == pytest.approx(cheapest)
