import numpy as np
import pytest
from numpy.testing import assert_allclose

from course_utils import load_default, load_smarket

DEFAULT_MODELS = ["balance", "student", "balance_student", "balance_income_student"]


@pytest.fixture(params=[*DEFAULT_MODELS, "smarket"])
def fit(request, r):
    """(R's table, the design matrix) for one model."""
    if request.param == "smarket":
        table, frame = r["smarket"]["glm"], load_smarket()
    else:
        table, frame = r["default"]["glm"][request.param], load_default()
        frame["studentYes"] = (frame["student"] == "Yes").astype(int)
    return table, np.column_stack([np.ones(len(frame)), frame[table["terms"][1:]]])


def test_standard_errors_are_those_of_r(solution_of, fit):
    table, X = fit
    se = solution_of("04").standard_errors(np.array(table["coef"]), X)
    assert_allclose(se, table["se"], rtol=1e-9)


def test_wald_tests_are_those_of_r(solution_of, fit):
    table, _ = fit
    z, p_values = solution_of("04").wald_test(np.array(table["coef"]), np.array(table["se"]))
    assert_allclose(z, table["z"], rtol=1e-9)
    assert_allclose(p_values, table["p"], rtol=1e-8)


def test_odds_ratio_intervals_are_those_of_r(solution_of, fit):
    table, _ = fit
    beta, se = np.array(table["coef"]), np.array(table["se"])
    ends = solution_of("04").odds_ratio_interval(beta, se, 0.95)
    assert_allclose(np.log(ends), [table["wald95_low"], table["wald95_high"]], rtol=1e-9)


def test_likelihood_ratio_tests_are_those_of_r(solution_of, r):
    loglik = {name: table["log_likelihood"] for name, table in r["default"]["glm"].items()}
    loglik["null"] = -r["default"]["glm"]["balance"]["null_deviance"] / 2
    for test in r["default"]["likelihood_ratio_tests"]:
        given = loglik[test["reduced"]], loglik[test["full"]], test["df"]
        result = solution_of("04").likelihood_ratio_test(*given)
        assert_allclose(result, [test["statistic"], test["p"]], rtol=1e-8)


@pytest.mark.parametrize("model", DEFAULT_MODELS)
def test_default_coefficients_are_those_of_r(solution_of, r, model):
    beta = solution_of("04").default_coefficients(load_default(), model.split("_"))
    assert_allclose(beta, r["default"]["glm"][model]["coef"], rtol=1e-9)
