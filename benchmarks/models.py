"""The reference models against the faster of scikit-learn and statsmodels, at equal accuracy."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import linear_model
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.table import Row
from course_utils.models import KNN, LDA, QDA, LogisticRegression, NaiveBayes

# An iterative rival gets its loosest tolerance that brings every probability this close to ours.
ACCURACY = 1e-6
TOLERANCES = [10.0**-digits for digits in range(3, 11)]

Method = Callable[[Any, Any], np.ndarray]  # from X and y, as arrays or as a frame and a series


def fit_and_predict(model: Any) -> Method:
    return lambda X, y: model.fit(X, y).predict_proba(X)


def statsmodels_logit(X: Any, y: Any, tol: float) -> np.ndarray:
    """Fit and predict. The column of ones is added in a quicker way than `sm.add_constant`."""
    if isinstance(X, pd.DataFrame):
        design = X.assign(const=1.0)
    else:
        design = np.column_stack([np.ones(len(X)), X])
    model = sm.Logit if y.max() == 1 else sm.MNLogit
    fit = model(y, design, check_rank=False, hasconst=True).fit(disp=False, tol=tol)
    return np.asarray(fit.predict(design)).reshape(len(X), -1)


def logistic_rivals() -> dict[str, list[Method]]:
    unpenalised = partial(linear_model.LogisticRegression, C=np.inf, max_iter=1000)
    return {
        f"scikit-learn {solver}": [
            fit_and_predict(unpenalised(solver=solver, tol=tol)) for tol in TOLERANCES
        ]
        for solver in ("lbfgs", "newton-cholesky")
    } | {"statsmodels": [partial(statsmodels_logit, tol=tol) for tol in TOLERANCES]}


def scikit_learn(kind: type, option: str, *values: object) -> dict[str, list[Method]]:
    return {f"scikit-learn {v}": [fit_and_predict(kind(**{option: v}))] for v in values}


# name: our model, predictors, classes, and each rival's settings from the loosest to the tightest
CASES = {
    "logistic": (LogisticRegression(), 10, 2, logistic_rivals()),
    "multinomial": (LogisticRegression(), 5, 3, logistic_rivals()),
    "LDA": (LDA(), 10, 3, scikit_learn(LinearDiscriminantAnalysis, "solver", "svd", "lsqr")),
    "QDA": (QDA(), 10, 3, scikit_learn(QuadraticDiscriminantAnalysis, "solver", "svd", "eigen")),
    "naive Bayes": (NaiveBayes(), 10, 3, {"scikit-learn": [fit_and_predict(GaussianNB())]}),
    "KNN, k = 5": (KNN(5), 2, 3, {"scikit-learn": [fit_and_predict(KNeighborsClassifier(5))]}),
}


def sample(n: int, p: int, K: int) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping classes, with unit variances and moderate correlations: easy for any solver."""
    rng = np.random.default_rng(0)
    y = rng.integers(K, size=n)
    correlation = 0.5 ** abs(np.subtract.outer(range(p), range(p)))
    noise = rng.multivariate_normal(np.zeros(p), correlation, n)
    return noise + rng.normal(size=(K, p))[y] / np.sqrt(p), y


def timed(method: Method, X: Any, y: Any) -> tuple[float, np.ndarray]:
    """The least CPU time of as many runs as fit in half a second, and the last class's chances."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.process_time()
        proba = method(X, y)
        times.append(time.process_time() - start)
    return min(times), proba[:, -1]


def compare(name: str, X: Any, y: Any) -> Row:
    """Time one of our models against its fastest rival that is accurate enough."""
    model, p, K, rivals = CASES[name]
    ours, expected = timed(fit_and_predict(model), X, y)
    # The closed forms differ by design: scikit-learn divides covariances by n or n_k.
    accuracy = ACCURACY if isinstance(model, LogisticRegression | KNN) else 10 / len(X)
    times = {}
    for rival, settings in rivals.items():
        for method in settings:
            seconds, proba = timed(method, X, y)
            if abs(proba - expected).max() <= accuracy:
                times[rival] = seconds
            if seconds >= min(times.values(), default=np.inf):
                break  # accurate enough, or already slower than another rival
    fastest = min(times, key=times.__getitem__)
    is_frame = isinstance(X, pd.DataFrame)
    what = f"{name}, {'frame' if is_frame else 'array'}, n = {len(X):,}, p = {p}, K = {K}"
    return Row(what, 1000 * ours, fastest, 1000 * times[fastest], 2 if is_frame else 1, "CPU ms")


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    """Fit and predict with each model, on few rows and on many, as arrays and as frames."""
    for n in (1_000, 20_000 if quick else 1_000_000):
        for name, (_, p, K, _) in CASES.items():
            X, y = sample(n, p, K)
            yield compare(name, X, y)
            # Column by column, as `read_csv` gives them.
            frame = pd.DataFrame({f"x{j + 1}": X[:, j] for j in range(p)})
            yield compare(name, frame, pd.Series(y))
