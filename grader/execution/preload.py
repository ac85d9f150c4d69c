"""Work that is done once, before forking, so that no submission pays for it."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import import_module

import course_utils
from course_utils import data
from course_utils.checking.bans import Watch
from course_utils.checking.observe import observe
from course_utils.checking.output import recording
from course_utils.checking.wire import encode
from course_utils.running.skipping import binds
from course_utils.running.statements import statements

_STACK = """numpy pandas scipy.special scipy.stats scipy.optimize matplotlib.pyplot ipywidgets
    sklearn.discriminant_analysis sklearn.linear_model sklearn.metrics sklearn.model_selection
    sklearn.naive_bayes sklearn.neighbors sklearn.pipeline sklearn.preprocessing statsmodels.api
    statsmodels.formula.api course_utils.checking.check course_utils.models course_utils.plots
    course_utils.simulation grader.execution.shell"""


def load_stack(is_lean: bool = False) -> None:
    """Import the libraries and use them: a first fit imports more, and hunts for thread pools.

    is_lean: load only what every kernel does, which is NumPy, pandas and matplotlib.
    """
    if is_lean:
        import_module("grader.execution.shell")
        data.load_smarket()[:5].to_string()
        _use_figures()
        return
    for module in _STACK.split():
        import_module(module)
    import pandas as pd
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from statsmodels.formula.api import logit

    days = data.load_smarket()[:50]
    X, y = days[["Lag1", "Lag2"]], days["Direction"]
    with warnings.catch_warnings(action="ignore"):
        for model in LogisticRegression(), LinearDiscriminantAnalysis(), KNeighborsClassifier():
            model.fit(X, y).predict(X)
        logit("up ~ Lag1", days.assign(up=(y == "Up") * 1)).fit(disp=False).predict(days)
    days.to_string()
    # Python rewrites code as it gets hot, and each page rewritten in a fork is a page copied.
    for _ in range(10):
        observe(pd.crosstab, encode(((y, y), {})))
        observe(lambda frame, X: (frame, X.mean(axis=0)), encode(((days, X.to_numpy()), {})))
    _use_figures()


def libraries_named_in(code: Iterable[str]) -> list[str]:
    """The packages of the stack, and the names in `course_utils`, that this code mentions."""
    known = {*map(_name_of, _STACK.split()), *dir(course_utils)}
    return sorted(known.intersection(re.findall(r"\w+", "\n".join(code))))


def load_libraries(names: Collection[str]) -> None:
    """Import only the part of the stack that `libraries_named_in` found, for a single kernel."""
    for module in _STACK.split():
        if _name_of(module) in names:
            import_module(module)
    for name in set(dir(course_utils)).intersection(names):
        getattr(course_utils, name)


def _name_of(module: str) -> str:
    """The word without which a notebook cannot reach a module: `scipy`, or `plots`."""
    return module.removeprefix("course_utils.").partition(".")[0]


def _use_figures() -> None:
    """Make a figure and read it: the first one loads a backend, fonts and colours."""
    import matplotlib.pyplot as plt
    import pandas as pd

    with recording(figures=True) as recorder:
        _, ax = plt.subplots()
        ax.plot([0, 1], [0, 1], "o-", label="line")
        ax.scatter([0, 1], [1, 0], label="points")
        ax.set(xlabel="x", ylabel="y")
        ax.legend()
        ax.hist([0, 1])
        pd.DataFrame({"line": [0, 1]}).plot(ax=ax)
        recorder.take().panels()


def load_notebook(released: list[str]) -> None:
    """Compile the released cells, do their imports and read the packaged data that they name."""
    for source in released:
        binds(source)
        for statement in statements(source):
            _ = statement.flow  # remembered
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                with suppress(Exception):
                    exec(statement.code, {})
            for name in statement.mentions & vars(data).keys():
                if name.startswith("load_"):
                    getattr(data, name)()  # the file is remembered, and each caller gets a copy


def load_bans(bans: list[list[str]]) -> None:
    """Find what each exercise's banned names refer to, which is slow and is remembered."""
    for ban in bans:
        Watch(ban)
