"""Random inputs for the checks, well conditioned whatever the seed."""

import numpy as np


def covariance(rng, p):
    """A (p, p) covariance with unequal variances and every correlation well away from zero."""
    loadings = rng.uniform(0.5, 0.8, p) * rng.choice([-1, 1], p)
    correlation = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    spreads = rng.permutation(np.linspace(1.3, 2.4, p)) + rng.uniform(0, 0.2, p)
    return correlation * np.outer(spreads, spreads)


def priors(rng, K):
    """K clearly unequal probabilities, in no particular order."""
    weights = rng.permutation(1.8 ** np.arange(K)) * rng.uniform(0.9, 1.1, K)
    return weights / weights.sum()


def gaussian_classes(rng, sizes, p, shared=True):
    """Overlapping normal classes of the given sizes, shuffled: X is (n, p), y is (n,)."""
    common = covariance(rng, p)
    clouds = []
    for size in sizes:
        cov = common if shared else covariance(rng, p) * rng.uniform(0.3, 2)
        clouds.append(
            rng.normal(2, 1.5, p) + rng.normal(size=(size, p)) @ np.linalg.cholesky(cov).T
        )
    order = rng.permutation(sum(sizes))
    return np.vstack(clouds)[order], np.repeat(np.arange(len(sizes)), sizes)[order]


def logistic_sample(rng, n, p):
    """(beta, X, y) from a logistic model. X is (n, p + 1), ones first; n must exceed 2(p + 1)."""
    beta = rng.uniform(0.3, 0.9, p + 1) * rng.choice([-1, 1], p + 1)
    X = np.column_stack([np.ones(n), rng.normal(0.3, 1, (n, p))])
    y = (rng.random(n) < 1 / (1 + np.exp(-X @ beta))).astype(int)
    # p + 1 points that each appear in both classes rule out separation.
    X[: p + 1, 1:] = np.vstack([np.zeros(p), np.eye(p)]) + rng.normal(0, 0.1, (p + 1, p))
    X[p + 1 : 2 * p + 2], y[: p + 1], y[p + 1 : 2 * p + 2] = X[: p + 1], 0, 1
    if 2 * y.sum() == n:  # equal classes are an edge, which no seed may bring in
        y[-1] = 1 - y[-1]
    order = rng.permutation(n)
    return beta, X[order], y[order]


def between(rng, X, m):
    """m points on segments that join rows of X: many of them lie near a boundary."""
    share = rng.random((m, 1))
    return share * rng.choice(X, m) + (1 - share) * rng.choice(X, m)


def beside_boundaries(rng, classify, X, m):
    """2m points, in pairs that lie just either side of a boundary of `classify`.

    A small slip in a classifier's estimates moves its boundaries a little, and random points may
    all miss that strip. These do not. `classify` must give the rows of X at least two classes.
    """
    classes = np.asarray(classify(X))
    first = rng.choice(len(X), m)
    second = [rng.choice(np.flatnonzero(classes != classes[row])) for row in first]
    inside, outside = X[first], X[second]
    for _ in range(12):
        middle = (inside + outside) / 2
        stays = (np.asarray(classify(middle)) == classes[first])[:, None]
        inside, outside = np.where(stays, middle, inside), np.where(stays, outside, middle)
    margin = outside - inside  # so that neither point is close enough for rounding to decide
    return np.vstack([inside - margin, outside + margin])
