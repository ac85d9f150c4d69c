import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from tests.course.discriminant_cases import NAMES, case, confusion, values


@pytest.fixture
def solution(solution_of):
    return solution_of("07")


@pytest.mark.parametrize("name", NAMES)
def test_class_covariances_match_r(solution, r, name):
    (X, y, _, _), results = case(name, r)
    expected = values(results["qda"]["covariances"])
    assert_allclose(solution.class_covariances(X, y), expected, rtol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_discriminants_give_r_posteriors(solution, r, name):
    (_, _, X_test, _), results = case(name, r)
    qda = results["qda"]
    model = values(qda["priors"]), values(qda["means"]), values(qda["covariances"])
    delta = solution.qda_discriminants(X_test[qda["posterior"]["rows"]], *model)
    assert_allclose(softmax(delta, axis=1), qda["posterior"]["proba"], rtol=0, atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_predictions_give_r_confusion_table(solution, r, name):
    (X, y, X_test, y_test), results = case(name, r)
    predicted = solution.qda_predict(X, y, X_test)
    assert confusion(predicted, y_test) == results["qda"]["confusion"]["counts"]


@pytest.mark.parametrize(
    ("name", "method"), [("default", "naive_bayes_student_gaussian"), ("smarket", "naive_bayes")]
)
def test_diagonal_covariances_give_r_naive_bayes_posteriors(solution, r, name, method):
    (X, y, X_test, _), results = case(name, r)
    qda, expected = results["qda"], results[method]["posterior"]
    model = values(qda["priors"]), values(qda["means"]), solution.naive_bayes_covariances(X, y)
    delta = solution.qda_discriminants(X_test[expected["rows"]], *model)
    assert_allclose(softmax(delta, axis=1), expected["proba"], rtol=0, atol=1e-10)


def test_unsmoothed_shares_match_r_naive_bayes_table(solution, r):
    (X, y, _, _), results = case("default", r)
    expected = values(results["naive_bayes_student_categorical"]["tables"]["student"])
    assert_allclose(solution.category_shares(X[:, 1].astype(int), y, 2, 0), expected, rtol=1e-10)
