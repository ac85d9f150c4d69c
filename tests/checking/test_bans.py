import subprocess
import sys

import numpy as np
import pytest
import scipy.special

from course_utils.checking.observe import observe
from course_utils.checking.wire import encode

SETUP = """
import functools, numpy as np, pandas as pd, scipy, statsmodels.api as sm
import statsmodels.formula.api as smf
from concurrent.futures import ThreadPoolExecutor
from scipy import integrate, special, stats
from scipy.special import expit, expit as squash
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from statsmodels.stats.outliers_influence import variance_inflation_factor
y = np.array([0, 1, 0, 1, 1, 0]); X = sm.add_constant(np.arange(6.0)); beta = np.zeros(2)
ready_made, frozen = sm.Logit(y, X), stats.norm(0, 1)
pipeline = make_pipeline(LogisticRegression())
bound, mapped = functools.partial(expit), np.vectorize(expit)
def own_helper(z): return expit(z)
def by_default(z, f=expit): return f(z)
enclosed = (lambda f: lambda z: f(z))(expit)
def earlier(z): return own_helper(z) + sm.Logit(y, X).loglike(beta)
"""


def called(ban, expression):
    namespace = {"__name__": "__main__"}
    exec(SETUP, namespace)
    answer = eval(expression if expression.isidentifier() else f"lambda z: {expression}", namespace)
    arguments = encode(((np.array([0.1, 0.5, 0.8]),), {}))
    outcome = observe(answer, arguments, [ban], helpers=["earlier"])
    assert outcome.error is None, outcome.detail
    assert namespace["expit"] is scipy.special.expit and isinstance(namespace["expit"], np.ufunc)
    return outcome.banned


ROUTES = {
    "statsmodels.Logit": [
        "sm.Logit(y, X).score(beta)",
        "ready_made.hessian(beta)",
        "ready_made.predict(beta)",
        "smf.logit('y ~ x', pd.DataFrame({'y': y, 'x': X[:, 1]})).loglike(beta)",
        "type('Mine', (sm.Logit,), {})(y, X).score(beta)",
    ],
    "sklearn.LogisticRegression": [
        "pipeline.fit(X, y).predict(X)",
        "cross_val_predict(pipeline, X, y, cv=2)",
        "LogisticRegressionCV(Cs=1, cv=2).fit(X, y).coef_",
    ],
    "scipy.special.expit": [
        "expit",
        "squash(z)",
        "scipy.special.expit(z)",
        "__import__('scipy.special').special.expit(z)",
        "own_helper(z)",
        "by_default(z)",
        "enclosed(z)",
        "bound(z)",
        "mapped(z)",
        "list(map(expit, z))",
        "pd.Series(z).apply(expit)",
        "ThreadPoolExecutor(1).submit(expit, z).result()",
    ],
    "scipy.logit": ["special.logit(z)"],
    "scipy.special.softmax": ["special.softmax(z)"],
    "scipy.stats.norm.pdf": ["stats.norm.pdf(z)", "stats.norm(1, 2).pdf(z)", "frozen.pdf(z)"],
    "scipy.stats.norm": ["stats.norm.logpdf(z)", "frozen.logpdf(z)"],
    "scipy.stats.multivariate_normal.logpdf": [
        "stats.multivariate_normal.logpdf(z, z)",
        "stats.multivariate_normal(z).logpdf(z)",
    ],
    "scipy.integrate.trapezoid": ["integrate.trapezoid(z)"],
    "numpy.trapezoid": ["np.trapezoid(z)", "np.apply_along_axis(np.trapezoid, 0, z)"],
    "sklearn.auc": ["metrics.auc(z, z)"],
}


@pytest.mark.parametrize(("ban", "route"), [(b, r) for b in ROUTES for r in ROUTES[b]])
def test_a_ban_holds_by_every_route(ban, route):
    assert called(ban, route) == ban


@pytest.mark.parametrize(
    ("ban", "allowed"),
    [
        ("scipy.special.expit", "1 / (1 + np.exp(-z))"),
        ("scipy.special.expit", "expit(z) if z is None else z"),
        ("scipy.special.expit", "LogisticRegression().fit(X, y).predict_proba(X)"),
        ("scipy.special.expit", "stats.logistic.cdf(z)"),
        ("scipy.special.expit", "earlier(z)"),
        ("statsmodels.Logit", "earlier(z)"),
        ("statsmodels.Logit", "sm.OLS(y, X).fit().predict(X)"),
        ("statsmodels.Logit", "sm.GLM(y, X, sm.families.Binomial()).fit().params"),
        ("statsmodels.OLS", "variance_inflation_factor(np.c_[X, y], 1)"),
        ("scipy.stats.norm.pdf", "stats.norm.cdf(z) + stats.t.pdf(z, 3) + stats.t(3).pdf(z)"),
        ("scipy.stats.norm", "ready_made.fit(disp=False).pvalues"),
        ("sklearn.auc", "metrics.roc_auc_score(y, X[:, 1])"),
        ("sklearn.accuracy_score", "pipeline.fit(X, y).score(X, y)"),
        ("no_such_library.fit", "z + 1"),
    ],
)
def test_what_a_library_or_an_earlier_exercise_calls_is_not_held_against_the_answer(ban, allowed):
    assert called(ban, allowed) is None


def test_a_ban_holds_when_the_answer_is_the_first_to_import_the_library():
    program = """
import sys
from course_utils.checking.observe import observe
from course_utils.checking.wire import encode
def sigmoid(z):
    from scipy.special import expit
    return expit(z)
assert "scipy.special" not in sys.modules
print(observe(sigmoid, encode(((1.0,), {})), ["scipy.special.expit"]).banned)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.strip() == "scipy.special.expit", run.stderr
