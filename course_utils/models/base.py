"""What the models share: reading X and y, and turning scores into predicted classes."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype, is_object_dtype
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d, validate_data

BLOCK = 4096


def blocks(n: int) -> Iterator[slice]:
    """Runs of rows short enough that the arrays computed from one stay in the CPU's cache."""
    return (slice(start, start + BLOCK) for start in range(0, n, BLOCK))


class Model(BaseEstimator):
    """An estimator that reads its predictors from an array or a frame.

    X is an (n, p) array or frame. A frame's text and categorical columns become 0/1 columns, one
    for each level after the first, named as in R: `student` gives `studentYes`.

    columns_: the names of the predictors, once coded. levels_: the levels of each text or
    categorical column.
    """

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call fit(X, y) first.")

    def _predictors(self, X: Any, fitting: bool) -> np.ndarray:
        # scikit-learn's validation takes longer than a small fit, so plain arrays go round it.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == np.float64
        same = fitting or (plain and X.shape[1] == self.n_features_in_)
        if fitting:
            self.levels_ = _levels(X) if isinstance(X, pd.DataFrame) else {}
        if plain and same and not hasattr(self, "feature_names_in_"):
            self.n_features_in_: int = X.shape[1]
        elif self.levels_ and isinstance(X, pd.DataFrame):
            X = _indicators(validate_data(self, X, reset=fitting, skip_check_array=True), self)
        else:
            frame = X
            X = validate_data(self, X, reset=fitting, dtype=np.float64, ensure_all_finite=False)
            if isinstance(frame, pd.DataFrame):
                X = pd.DataFrame(X, columns=frame.columns, copy=False)
        if fitting:
            names = getattr(X, "columns", [f"x{j + 1}" for j in range(X.shape[1])])
            self.columns_ = [str(name) for name in names]
        return _finite(np.asarray(X), self.columns_)


class Classifier(ClassifierMixin, Model):
    """A classifier that gives each class a score: its log posterior, up to a constant.

    classes_: (K,) sorted labels. `Model` says how X is read.
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Estimate the parameters from finite X (n, p) and class codes y (n,)."""
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """(K, m): classes in rows, since NumPy is far quicker along a long last axis."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from predictors X (n, p) and labels y (n,), which may be text."""
        self.__dict__.pop("_fitted", None)  # a failed fit must not leave half of two models in use
        predictors = self._predictors(X, fitting=True)
        codes, self.classes_ = _class_codes(y, len(predictors))
        self._fit(predictors, codes)
        self._fitted = True
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """(m,) the most probable label of each row; the first of them on a tie."""
        codes = np.concatenate([scores.argmax(axis=0) for scores in self._score_blocks(X)])
        return self.classes_[codes]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(m, K) posterior probabilities, with columns in the order of `classes_`."""
        posteriors = []
        for scores in self._score_blocks(X):
            odds = np.exp(scores - scores.max(axis=0))  # at most 1, so it cannot overflow
            posteriors.append(odds / odds.sum(axis=0))
        return np.hstack(posteriors).T

    def _score_blocks(self, X: ArrayLike) -> Iterator[np.ndarray]:
        self._require_fit()
        predictors = self._predictors(X, fitting=False)
        return (self._scores(predictors[rows]) for rows in blocks(len(predictors)))


def _levels(frame: pd.DataFrame) -> dict[str, list]:
    levels = {}
    for name, column in frame.items():
        if not is_numeric_dtype(column.infer_objects() if is_object_dtype(column) else column):
            levels[name] = list(pd.factorize(column, sort=True)[1])
            if len(levels[name]) < 2:
                raise ValueError(f"Column {name!r} is constant, so it tells nothing. Drop it.")
    return levels


def _indicators(frame: pd.DataFrame, model: Model) -> pd.DataFrame:
    coded = []
    for name, column in frame.items():
        if name not in model.levels_:
            coded.append(column.astype(float))
            continue
        levels = model.levels_[name]
        if len(unknown := column[~column.isin(levels) & column.notna()]):
            raise ValueError(
                f"Column {name!r} holds {unknown.tolist()[0]!r}, "
                f"but the model was fitted with the levels {levels}."
            )
        for level in levels[1:]:
            indicator = column.isin([level]).astype(float).where(column.notna())
            coded.append(indicator.rename(f"{name}{level}"))
    return pd.concat(coded, axis=1)


def _finite(X: np.ndarray, columns: list[str]) -> np.ndarray:
    if not np.isfinite(X).all():
        row, j = np.argwhere(~np.isfinite(X))[0]
        what = "a missing value (NaN)" if np.isnan(X[row, j]) else "an infinite value"
        raise ValueError(f"Column {columns[j]!r} has {what} in row {row}. Drop or fill such rows.")
    return X


def _class_codes(y: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    y = np.asarray(y)
    if y.ndim != 1:
        y = column_or_1d(y, warn=True)
    if len(y) != n:
        raise ValueError(f"X has {n} rows but y has {len(y)}. Give one label for each row.")
    codes, classes = pd.factorize(y, sort=True)
    if codes.min() < 0:
        raise ValueError(f"y has a missing label (NaN) in row {codes.argmin()}. Drop such rows.")
    if y.dtype.kind == "f" and not all(label.is_integer() for label in classes):
        raise ValueError("Unknown label type: y is continuous, but a classifier needs classes.")
    if len(classes) < 2:
        raise ValueError(f"y has only one class, '{classes[0]}'. Add rows of another class.")
    return codes, classes
