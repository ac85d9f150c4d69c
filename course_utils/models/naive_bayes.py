"""Naive Bayes: predictors that are independent within each class (ISL 4.4.4)."""

import numpy as np

from course_utils.models.base import Classifier
from course_utils.models.moments import class_moments, require_rows, spreads


class NaiveBayes(Classifier):
    """A normal density for each numeric column, and a table of shares for each text column.

    To treat a text column as normal, code it as 0/1 first. Nothing is smoothed.

    priors_: (K,). means_, variances_: (K, numeric columns), over n_k - 1 as in R; scikit-learn
    divides by n_k. tables_: for each text column, (K, levels) shares in the order of `levels_`.
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        counts, means, scatters = class_moments(X, y)
        self.priors_ = counts / len(y)
        self._indicators = {
            name: [self.columns_.index(f"{name}{level}") for level in levels[1:]]
            for name, levels in self.levels_.items()
        }
        self.tables_ = {}
        for name in self.levels_:
            table = np.zeros((len(counts), len(self.levels_[name])))
            np.add.at(table, (y, self._level_codes(X, name)), 1)
            self.tables_[name] = table / counts[:, None]

        coded = {j for columns in self._indicators.values() for j in columns}
        self._numeric = numeric = [j for j in range(X.shape[1]) if j not in coded]
        self.means_ = means[:, numeric]
        self.variances_ = np.empty_like(self.means_)
        if numeric:
            require_rows(counts, self.classes_, 2, "naive Bayes")
            names = [self.columns_[j] for j in numeric]
            for k, label in enumerate(self.classes_):
                Sigma_k = scatters[k][np.ix_(numeric, numeric)] / (counts[k] - 1)
                self.variances_[k] = spreads(Sigma_k, names, f" in class '{label}'") ** 2

    def _level_codes(self, X: np.ndarray, name: str) -> np.ndarray:
        columns = self._indicators[name]
        return (X[:, columns] @ np.arange(1, len(columns) + 1)).astype(int)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        numbers = X[:, self._numeric] if self.tables_ else X
        constants = np.log(self.priors_) - np.log(self.variances_).sum(axis=1) / 2
        distances = [(numbers - mu) ** 2 @ (1 / v) for mu, v in zip(self.means_, self.variances_)]
        delta = constants[:, None] - np.array(distances) / 2
        for name, table in self.tables_.items():
            with np.errstate(divide="ignore"):  # a level that a class never showed rules it out
                delta += np.log(table)[:, self._level_codes(X, name)]
        if self.tables_ and np.isneginf(delta).all(axis=0).any():
            raise ValueError(
                f"A row's levels of {list(self.tables_)} rule out every class: each class lacked "
                "one of them in training. Merge rare levels or add rows."
            )
        return delta
