"""Newton's method, and the logistic likelihood that it climbs, with two classes or more.

Z is the (q, n) design, observations in columns, whitened so that Z Z' = n I. B is (K - 1, q): a
row of log odds against class 0 for each other class. Y is (K - 1, n): true for the observed class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from course_utils.models.base import blocks

MAX_STEPS = 200
# The decrement is a step's squared length, measured in standard errors.
CONVERGED, FLAT = 1e-18, 1e-9


@dataclass(frozen=True)
class Iterate:
    B: np.ndarray
    log_likelihood: float
    score: np.ndarray  # the gradient, shaped like B
    information: np.ndarray  # minus the Hessian
    separates: bool  # every observed class has more than half the probability


@dataclass(frozen=True)
class Ascent:
    path: np.ndarray  # (steps + 1, K - 1, q)
    last: Iterate
    escape: np.ndarray | None  # a direction in which the likelihood rises for ever


def maximise(Z: np.ndarray, Y: np.ndarray) -> Ascent:
    """Maximise the logistic likelihood, from B = 0."""
    return climb(_start(Z, Y), lambda B: _evaluate(B, Z, Y), Z)


def climb(here: Iterate, evaluate: Callable[[np.ndarray], Iterate], Z: np.ndarray) -> Ascent:
    """Climb from `here` to the maximum, or until it is plain that there is none.

    evaluate: gives the Iterate at any B. Its log-likelihood must be concave and negative.
    """
    path = [here.B]
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(here.information, here.score.ravel()).reshape(here.B.shape)
        decrement = np.vdot(step, here.score)
        if decrement < CONVERGED:
            path[-1] = here.B + step
            return Ascent(np.array(path), here, None)
        # Quasi-separation: the likelihood has stopped rising, yet some log odds march on.
        if decrement < FLAT and abs(step @ Z).max() > 0.1:
            return Ascent(np.array(path), here, step)
        floor = here.log_likelihood * (1 + 1e-10)  # leaves room for rounding
        while (there := evaluate(here.B + step)).log_likelihood < floor:
            step /= 2
        here = there
        path.append(here.B)
        if here.separates:
            return Ascent(np.array(path), here, here.B)
    raise ValueError(f"Newton's method did not settle in {MAX_STEPS} steps. Look for outliers.")


def _start(Z: np.ndarray, Y: np.ndarray) -> Iterate:
    """At B = 0 every probability is 1 / K, and Z Z' = n I, so little is left to compute."""
    (q, n), K = Z.shape, len(Y) + 1
    information = np.kron(np.eye(K - 1) / K - 1 / K**2, n * np.eye(q))
    return Iterate(np.zeros((K - 1, q)), -n * np.log(K), (Y - 1 / K) @ Z.T, information, False)


def _evaluate(B: np.ndarray, Z: np.ndarray, Y: np.ndarray) -> Iterate:
    others, q = B.shape
    log_likelihood, worst, score = 0.0, 0.0, np.zeros(B.shape)
    information = np.zeros((others, q, others, q))
    for rows in blocks(Z.shape[1]):
        z, y = Z[:, rows], Y[:, rows]
        P, log_own = (_sigmoid if others == 1 else _softmax)(B @ z, y)
        log_likelihood += log_own.sum()
        worst = min(worst, log_own.min())
        score += (y - P) @ z.T
        for k, l in combinations_with_replacement(range(others), 2):
            information[k, :, l] += (z * (P[k] * ((k == l) - P[l]))) @ z.T
            information[l, :, k] = information[k, :, l]
    separates = worst > np.log(0.5) + 1e-12
    return Iterate(B, float(log_likelihood), score, information.reshape(B.size, -1), separates)


def _softmax(eta: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of classes 1 and up, and the log probability of each observed class."""
    top = eta.max(axis=0, initial=0)  # taken out of every exponent, so none overflows
    odds = np.exp(eta - top)
    total = np.exp(-top) + odds.sum(axis=0)
    return odds / total, (eta * y).sum(axis=0) - top - np.log(total)


def _sigmoid(eta: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for two classes, in half the time."""
    capped = np.maximum(eta, -700)  # exp(700) is still finite
    p = 1 / (1 + np.exp(-capped))
    return p, np.log(p) + (y * eta - capped)  # log(1 - p) is log(p) - eta
