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


def blocks(n: int, size: int = BLOCK) -> Iterator[slice]:
    """Runs of rows short enough that the arrays computed from one stay in the CPU's cache."""
    return (slice(start, start + size) for start in range(0, n, size))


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
        """X as finite floats (n, p), with its text columns coded."""
        is_frame, is_plain = isinstance(X, pd.DataFrame), _is_plain(X)
        names = X.columns.tolist() if is_frame else None
        if fitting:
            self.levels_ = _levels(X) if is_frame and not is_plain else {}
        # scikit-learn's validation takes longer than a small fit, so ordinary data go round it.
        if is_frame and self.levels_:
            self._check_columns(X, names, fitting)
            names, X = _indicators(X, self.levels_)
        elif is_plain:
            self._check_columns(X, names, fitting)
            X = X.to_numpy(np.float64) if is_frame else X.astype(np.float64, copy=False)
        else:
            X = validate_data(self, X, reset=fitting, dtype=np.float64, ensure_all_finite=False)
        if fitting:
            self.columns_ = [str(name) for name in names or _numbered(X.shape[1])]
        return _finite(X, self.columns_)

    def _check_columns(self, X: Any, names: list | None, fitting: bool) -> None:
        """Record the columns, or compare them with the fit's. scikit-learn words any complaint."""
        if not fitting:
            known = getattr(self, "feature_names_in_", None)
            if X.shape[1] == self.n_features_in_ and names == (
                known if known is None else [*known]
            ):
                return
        elif names is None or len({name for name in names if type(name) is str}) == len(names):
            self.n_features_in_: int = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            if names:
                self.feature_names_in_ = np.array(names, dtype=object)
            return
        validate_data(self, X, reset=fitting, skip_check_array=True)


class Classifier(ClassifierMixin, Model):
    """A classifier that gives each class a score: its log posterior, up to a constant.

    classes_: (K,) sorted labels. `Model` says how X is read.
    """

    _block = BLOCK  # the rows that `_scores` is given at once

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
        return (self._scores(predictors[rows]) for rows in blocks(len(predictors), self._block))


def _is_plain(X: Any) -> bool:
    """Whether X is a frame or a matrix, not empty, of nothing but NumPy's real numbers."""
    if isinstance(X, pd.DataFrame):
        dtypes = X.dtypes.tolist()
    elif type(X) is np.ndarray and X.ndim == 2:
        dtypes = [X.dtype]
    else:
        return False
    return 0 not in X.shape and all(isinstance(t, np.dtype) and t.kind in "biuf" for t in dtypes)


def _numbered(p: int) -> list[str]:
    return [f"x{j + 1}" for j in range(p)]


def _levels(frame: pd.DataFrame) -> dict[str, list]:
    levels = {}
    for name, column in frame.items():
        if not is_numeric_dtype(column.infer_objects() if is_object_dtype(column) else column):
            levels[name] = list(pd.factorize(column, sort=True)[1])
            if len(levels[name]) < 2:
                raise ValueError(f"Column {name!r} is constant, so it tells nothing. Drop it.")
    return levels


def _indicators(frame: pd.DataFrame, levels: dict[str, list]) -> tuple[list[str], np.ndarray]:
    """The names and values of the columns, with 0/1 columns in place of each that has levels."""
    names, values = [], []
    for name, column in frame.items():
        if name not in levels:
            names.append(name)
            values.append(column.to_numpy(np.float64, na_value=np.nan))
            continue
        codes, found = pd.factorize(column)
        found = found.tolist()
        if unknown := [value for value in found if value not in levels[name]]:
            raise ValueError(
                f"Column {name!r} holds {unknown[0]!r}, "
                f"but the model was fitted with the levels {levels[name]}."
            )
        for level in levels[name][1:]:
            names.append(f"{name}{level}")
            # A missing value has the code -1, and so picks the NaN.
            values.append(np.array([*(value == level for value in found), np.nan])[codes])
    return names, np.array(values).T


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
    if y.dtype.kind in "biu":  # nothing can be missing, and NumPy is quicker
        classes = np.unique(y)
        codes = classes.searchsorted(y)
    else:
        codes, classes = pd.factorize(y, sort=True)
    if codes.min() < 0:
        raise ValueError(f"y has a missing label (NaN) in row {codes.argmin()}. Drop such rows.")
    if y.dtype.kind == "f" and not all(label.is_integer() for label in classes):
        raise ValueError("Unknown label type: y is continuous, but a classifier needs classes.")
    if len(classes) < 2:
        raise ValueError(f"y has only one class, '{classes[0]}'. Add rows of another class.")
    return codes, classes
