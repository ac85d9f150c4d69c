"""Means and covariances, computed so that a column's units and offset cost no accuracy."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from course_utils.models.base import blocks

# A column is collinear if the earlier ones leave less than this share of its variance: 1 - R^2.
UNEXPLAINED = 1e-12


def mean_and_scatter(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean (p,) of X's rows and the sum (p, p) of their outer products about it."""
    n, p = X.shape
    # Measured from a point inside the data, sums of squares do not cancel, and a constant
    # column gives exactly zero.
    sample = X[:: n // 15 + 1]
    origin = np.sort(sample, axis=0)[len(sample) // 2]
    total, squares = np.zeros(p), np.zeros((p, p))
    for rows in blocks(n):
        shifted = X[rows] - origin
        total += np.ones(len(shifted)) @ shifted
        squares += shifted.T @ shifted
    return origin + total / n, squares - np.outer(total, total) / n


def class_moments(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's count (K,), mean (K, p) and scatter (K, p, p)."""
    counts = np.bincount(y)
    means, scatters = zip(*(mean_and_scatter(_rows(X, y == k)) for k in range(len(counts))))
    return counts, np.array(means), np.array(scatters)


def _rows(X: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """X[wanted], read in the order of memory: a frame's values lie column by column."""
    return X.T.compress(wanted, axis=1).T if X.flags.f_contiguous else X.compress(wanted, axis=0)


def spreads(covariance: np.ndarray, columns: list[str], where: str = "") -> np.ndarray:
    """The standard deviations (p,), none of which may be zero."""
    variances = covariance.diagonal()
    if variances.min() <= 0:
        raise ValueError(f"Column {columns[variances.argmin()]!r} is constant{where}. Drop it.")
    return np.sqrt(variances)


def whitener(covariance: np.ndarray, columns: list[str], where: str = "") -> np.ndarray:
    """The lower triangular W (p, p) for which W x has the identity as its covariance."""
    sd = spreads(covariance, columns, where)
    # Factorise the correlations, so that what counts as singular does not depend on units.
    correlation = covariance / np.outer(sd, sd)
    factor, failed_at = dpotrf(correlation, lower=True)
    unexplained = factor.diagonal() ** 2
    if failed_at:
        unexplained[failed_at - 1] = 0
    if unexplained.min() < UNEXPLAINED:
        j = np.argmax(unexplained < UNEXPLAINED)
        weights = np.linalg.solve(correlation[:j, :j], correlation[:j, j])
        others = ", ".join(repr(columns[i]) for i in np.flatnonzero(abs(weights) > 1e-5))
        raise ValueError(
            f"Column {columns[j]!r} is collinear with {others}{where}, "
            "so their effects cannot be told apart. Drop one of them."
        )
    return dtrtri(factor, lower=True)[0] / sd


def require_rows(counts: np.ndarray, classes: np.ndarray, least: int, model: str) -> None:
    """Refuse a class too small to have a covariance of its own."""
    if (n_k := counts.min()) < least:
        raise ValueError(
            f"Class '{classes[counts.argmin()]}' has {n_k} row{'s' * int(n_k != 1)}, "
            f"but {model} needs at least {least}. Add rows or use LDA."
        )
