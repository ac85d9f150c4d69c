"""Poisson regression for counts, by maximum likelihood (ISL 4.6)."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln, ndtr, xlogy
from sklearn.base import RegressorMixin

from course_utils.models.base import Model
from course_utils.models.moments import mean_and_scatter, whitener
from course_utils.models.newton import Iterate, climb


class PoissonRegression(RegressorMixin, Model):
    """A count whose log mean is linear in X, as in R's `glm(family = poisson)`.

    The intercept is added here: X has no column of ones. A frame's text and categorical columns
    become 0/1 columns, one for each level after the first.

    beta_, se_: (p + 1,) estimates and Poisson standard errors, in the order of `terms_`, intercept
    first. covariance_: of the estimates. log_likelihood_, deviance_, null_deviance_, aic_,
    df_residual_: as in R. dispersion_: Pearson's estimate of variance / mean, which the Poisson
    model takes to be 1; NaN if no degree of freedom is left.

    Example:
        bikes = load_bikeshare()
        model = PoissonRegression().fit(bikes[["temp", "weathersit"]], bikes["bikers"])
        model.summary(quasi=True)
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from predictors X (n, p) and counts y (n,)."""
        self.__dict__.pop("_fitted", None)  # a failed fit must not leave half of two models in use
        predictors = self._predictors(X, fitting=True)
        n, p = predictors.shape
        counts = _counts(y, n)
        if n <= p:
            raise ValueError(
                f"X has {n} rows, but Poisson regression with {p} predictors needs at least "
                f"{p + 1}. Add rows or drop predictors."
            )
        self._centre, scatter = mean_and_scatter(predictors)
        W = whitener(scatter / n, self.columns_)
        Z = np.vstack([np.ones(n), W @ (predictors - self._centre).T])

        # Dividing the counts by their mean moves the intercept and nothing else. Zero is then the
        # best flat model, and so a safe start however large the counts are.
        mean = counts.mean()
        evaluate = partial(_evaluate, Z=Z, y=counts / mean)
        ascent = climb(evaluate(np.zeros((1, p + 1))), evaluate, Z)
        if ascent.escape is not None:
            slopes = abs(ascent.escape[0, 1:] @ W) * np.sqrt(scatter.diagonal())
            used = [repr(self.columns_[j]) for j in np.flatnonzero(slopes > 0.01 * slopes.max())]
            raise ValueError(
                f"Every count is 0 in a group of rows picked out by {', '.join(used)}, so the "
                "likelihood has no maximum. Add rows, merge levels or drop predictors."
            )

        whitened = ascent.path[-1, 0]
        self._at_centre, slopes = whitened[0] + np.log(mean), whitened[1:] @ W
        self.beta_ = np.concatenate([[self._at_centre - self._centre @ slopes], slopes])
        self.terms_ = ["(Intercept)", *self.columns_]
        to_units = np.eye(p + 1)
        to_units[1:] = np.column_stack([-W @ self._centre, W])
        self.covariance_ = to_units.T @ np.linalg.solve(mean * ascent.last.information, to_units)
        self.se_ = np.sqrt(self.covariance_.diagonal())
        self._measure_fit(counts, mean * np.exp(whitened @ Z))
        self._fitted = True
        return self

    def _measure_fit(self, y: np.ndarray, mu: np.ndarray) -> None:
        self.log_likelihood_ = float(np.sum(xlogy(y, mu) - mu - gammaln(y + 1)))
        self.deviance_ = _deviance(y, mu)
        self.null_deviance_ = _deviance(y, np.full(len(y), y.mean()))
        self.aic_ = 2 * len(self.beta_) - 2 * self.log_likelihood_
        self.df_residual_ = len(y) - len(self.beta_)
        pearson = float(np.sum((y - mu) ** 2 / mu))
        self.dispersion_ = pearson / self.df_residual_ if self.df_residual_ else np.nan

    def predict(self, X: ArrayLike) -> np.ndarray:
        """(m,) the mean count of each row."""
        self._require_fit()
        centred = self._predictors(X, fitting=False) - self._centre
        return np.exp(self._at_centre + centred @ self.beta_[1:])

    def summary(self, quasi: bool = False) -> pd.DataFrame:
        """coef, se, z and p, with a row for each term.

        quasi: multiply the standard errors by the square root of `dispersion_`, as R's
        `quasipoisson` does. The p-values still come from the normal, where R uses Student's t.
        """
        self._require_fit()
        se = self.se_ * np.sqrt(self.dispersion_) if quasi else self.se_
        z = self.beta_ / se
        return pd.DataFrame(
            {"coef": self.beta_, "se": se, "z": z, "p": 2 * ndtr(-abs(z))}, self.terms_
        )


def _counts(y: ArrayLike, n: int) -> np.ndarray:
    """y as (n,) floats. Raises ValueError unless it holds a count for each row."""
    counts = np.asarray(y)
    if counts.shape != (n,):
        raise ValueError(f"X has {n} rows but y has shape {counts.shape}. Give one count a row.")
    numbers = pd.to_numeric(counts, errors="coerce").astype(float)
    is_count = np.isfinite(numbers) & (numbers >= 0) & (numbers == np.round(numbers))
    if not is_count.all():
        row = is_count.argmin()
        raise ValueError(f"y must hold counts (0, 1, 2, ...), but row {row} holds {counts[row]}.")
    if not numbers.any():
        raise ValueError("Every count is 0, so the likelihood has no maximum. Add rows.")
    return numbers


def _deviance(y: np.ndarray, mu: np.ndarray) -> float:
    return float(2 * np.sum(xlogy(y, y / mu) - (y - mu)))


def _evaluate(B: np.ndarray, Z: np.ndarray, y: np.ndarray) -> Iterate:
    """The height, slope and curvature at B (1, q), for the whitened design Z (q, n)."""
    eta = B[0] @ Z
    mu = np.exp(np.minimum(eta, 600))  # a step that goes further is about to be halved anyway
    # The constant keeps the value well below zero, which `climb` needs to allow for rounding.
    log_likelihood = float(np.sum(y * eta - mu - xlogy(y, y)))
    return Iterate(B, log_likelihood, (Z @ (y - mu))[None], (Z * mu) @ Z.T, separates=False)
