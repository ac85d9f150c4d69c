"""Work that is done once, before forking, so that no submission pays for it."""

import ast
import warnings
from contextlib import suppress
from importlib import import_module

from course_utils.checking.bans import Watch
from course_utils.checking.observe import observe
from course_utils.checking.wire import encode
from course_utils.data import load_default, load_smarket
from grader.execution.messages import CodeCell
from grader.execution.statements import binds, statements

_STACK = """numpy pandas scipy.special scipy.stats scipy.optimize matplotlib.pyplot ipywidgets
    sklearn.discriminant_analysis sklearn.linear_model sklearn.metrics sklearn.model_selection
    sklearn.naive_bayes sklearn.neighbors sklearn.pipeline sklearn.preprocessing statsmodels.api
    statsmodels.formula.api course_utils.checking.check course_utils.models course_utils.plots
    course_utils.simulation grader.execution.shell"""


def load_stack() -> None:
    """Import the libraries and use them: a first fit imports more, and hunts for thread pools."""
    for module in _STACK.split():
        import_module(module)
    import pandas as pd
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from statsmodels.formula.api import logit

    load_default()
    days = load_smarket()[:50]
    X, y = days[["Lag1", "Lag2"]], days["Direction"]
    with warnings.catch_warnings(action="ignore"):
        for model in LogisticRegression(), LinearDiscriminantAnalysis(), KNeighborsClassifier():
            model.fit(X, y).predict(X)
        logit("up ~ Lag1", days.assign(up=(y == "Up") * 1)).fit(disp=False).predict(days)
    # Python rewrites code as it gets hot, and each page rewritten in a fork is a page copied.
    for _ in range(10):
        observe(pd.crosstab, encode(((y, y), {})))
        observe(lambda frame, X: (frame, X.mean(axis=0)), encode(((days, X.to_numpy()), {})))


def load_notebook(released: list[str]) -> None:
    """Compile the released cells and do their imports."""
    for source in released:
        binds(source)
        for statement in statements(CodeCell(0, source)):
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                with suppress(Exception):
                    exec(statement.code, {})


def load_bans(bans: list[list[str]]) -> None:
    """Find what each exercise's banned names refer to, which is slow and is remembered."""
    for ban in bans:
        Watch(ban)
