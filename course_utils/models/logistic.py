"""Logistic regression by maximum likelihood, and its inference (ISL 4.3)."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from course_utils.models.base import Classifier, blocks
from course_utils.models.moments import mean_and_scatter, whitener
from course_utils.models.newton import maximise


class SeparationWarning(UserWarning):
    """The likelihood has no maximum: the fit classifies, but its coefficients mean nothing."""


class LikelihoodRatio(NamedTuple):
    """The result of a likelihood-ratio test: its statistic, degrees of freedom and p-value."""

    statistic: float
    df: int
    p_value: float


class LogisticRegression(Classifier):
    """Unpenalised log odds of each class against the first, linear in X.

    The intercept is added here: X has no column of ones.

    beta_, se_, z_, p_values_: (p + 1,) for two classes, else (p + 1, K - 1), in the order of
    `terms_`, intercept first. intercept_ (K - 1,) and coef_ (K - 1, p) are beta_ in scikit-learn's
    layout. covariance_: of the estimates, class by class. path_: beta_ at each Newton step from 0.
    log_likelihood_, deviance_, null_deviance_, aic_, df_residual_: as in R's glm.
    separated_: true if there is no maximum; the standard errors are then NaN.
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        (n, p), K = X.shape, len(self.classes_)
        if n <= p:
            raise ValueError(
                f"X has {n} rows, but logistic regression with {p} predictors needs at least "
                f"{p + 1}. Add rows or drop predictors."
            )
        # Newton's iterates are the same in any linear coordinates; whitened ones round least.
        self._centre, scatter = mean_and_scatter(X)
        W = whitener(scatter / n, self.columns_)
        Z = np.ones((p + 1, n))
        for rows in blocks(n):
            Z[1:, rows] = W @ (X[rows] - self._centre).T
        ascent = maximise(Z, y == np.arange(1, K)[:, None])

        to_units = np.eye(p + 1)
        to_units[1:] = np.column_stack([-W @ self._centre, W])
        path = ascent.path @ to_units
        self._at_centre = ascent.path[-1, :, :1]
        self.intercept_, self.coef_ = path[-1, :, 0], path[-1, :, 1:]
        self.path_ = path[:, 0] if K == 2 else path.transpose(0, 2, 1)
        self.beta_ = self.path_[-1]
        self.terms_ = ["(Intercept)", *self.columns_]

        self._counts = np.bincount(y)
        self.log_likelihood_ = ascent.last.log_likelihood
        self.deviance_ = -2 * self.log_likelihood_
        self.null_deviance_ = float(-2 * self._counts @ np.log(self._counts / n))
        self.aic_ = self.deviance_ + 2 * self.beta_.size
        self.df_residual_ = n * (K - 1) - self.beta_.size

        self.separated_ = ascent.escape is not None
        self._information, self._to_units = ascent.last.information, to_units
        if ascent.escape is not None:
            self._warn_of_separation(ascent.escape[:, 1:] @ W * np.sqrt(scatter.diagonal()))

    def _warn_of_separation(self, slopes: np.ndarray) -> None:
        """Name the two classes that standardised slopes (K - 1, p) drive furthest apart."""
        slopes = np.vstack([np.zeros(slopes.shape[1]), slopes])
        gaps = abs(slopes[:, None] - slopes)
        k, l = np.unravel_index(gaps.sum(axis=2).argmax(), gaps.shape[:2])
        used = np.flatnonzero(gaps[k, l] > 0.01 * gaps[k, l].max())
        warnings.warn(
            f"Class '{self.classes_[k]}' is separated from class '{self.classes_[l]}' by "
            f"{', '.join(repr(self.columns_[j]) for j in used)}, so the likelihood has no maximum. "
            "The fit still classifies, but its coefficients and probabilities are arbitrary. "
            "Add rows, drop predictors or use LDA.",
            SeparationWarning,
            stacklevel=4,
        )

    def _scores(self, X: np.ndarray) -> np.ndarray:
        log_odds = self._at_centre + self.coef_ @ (X - self._centre).T
        return np.vstack([np.zeros(len(X)), log_odds])

    @property
    def covariance_(self) -> np.ndarray:
        """The estimates' covariance: the inverse information. NaN if the classes are separated."""
        if self.separated_:
            return np.full_like(self._information, np.nan)
        T = np.kron(np.eye(len(self.coef_)), self._to_units)
        return T.T @ np.linalg.solve(self._information, T)

    @property
    def se_(self) -> np.ndarray:
        """The standard error of each entry of `beta_`."""
        return np.sqrt(self.covariance_.diagonal()).reshape(self.beta_.shape, order="F")

    @property
    def z_(self) -> np.ndarray:
        """The z-statistic of each entry of `beta_`."""
        return self.beta_ / self.se_

    @property
    def p_values_(self) -> np.ndarray:
        """The two-sided p-value of each z-statistic."""
        return 2 * ndtr(-abs(self.z_))

    def confidence_interval(self, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """Wald's (lower, upper) limits for `beta_`."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, like 0.95, but it is {level}.")
        margin = ndtri((1 + level) / 2) * self.se_
        return self.beta_ - margin, self.beta_ + margin

    def likelihood_ratio_test(self, reduced: "LogisticRegression | None" = None) -> LikelihoodRatio:
        """Test against a nested model fitted to the same rows; by default, the intercept alone."""
        if self.separated_:
            raise ValueError("The classes are separated, so there is no maximum to compare.")
        deviance, size = self.null_deviance_, len(self.classes_) - 1
        if reduced is not None:
            deviance, size = reduced.deviance_, reduced.beta_.size
            if not np.array_equal(reduced._counts, self._counts):
                raise ValueError("The two models were fitted to different rows. Use the same y.")
        statistic, df = deviance - self.deviance_, self.beta_.size - size
        if df < 1 or statistic < -1e-6:
            raise ValueError("The models are not nested. Call full.likelihood_ratio_test(reduced).")
        return LikelihoodRatio(statistic, df, float(chdtrc(df, max(statistic, 0))))

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """coef, se, z, p, lower and upper: a row for each term (and class, if there are more)."""
        values = (self.beta_, self.se_, self.z_, self.p_values_, *self.confidence_interval(level))
        table = pd.DataFrame(
            np.column_stack([value.ravel(order="F") for value in values]),
            pd.MultiIndex.from_product([self.classes_[1:], self.terms_], names=["class", "term"]),
            ["coef", "se", "z", "p", "lower", "upper"],
        )
        return table.droplevel("class").rename_axis(None) if len(self.classes_) == 2 else table
