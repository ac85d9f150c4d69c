"""Newton's method, and the logistic likelihood that it climbs, with two classes or more.

Z is the (q, n) design, observations in columns, whitened so that Z Z' = n I. B is (K - 1, q): a
row of log odds against class 0 for each other class. Y is (K - 1, n): true for the observed class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg.lapack import dgesv

from course_utils.models.base import blocks

MAX_STEPS = 200
# The decrement is a step's squared length, measured in standard errors.
CONVERGED, FLAT = 1e-18, 1e-9


@dataclass(frozen=True)
class Iterate:
    """The coefficients B at one step of Newton's method, with the likelihood's shape there."""

    B: np.ndarray
    log_likelihood: float
    score: np.ndarray  # the gradient, shaped like B
    information: np.ndarray  # minus the Hessian
    separates: bool  # every observed class has more than half the probability


@dataclass(frozen=True)
class Ascent:
    """The outcome of Newton's method: the path that it took, and where it ended."""

    path: np.ndarray  # (steps + 1, K - 1, q)
    last: Iterate
    escape: np.ndarray | None  # a direction in which the likelihood rises for ever


def maximise(Z: np.ndarray, Y: np.ndarray) -> Ascent:
    """Maximise the logistic likelihood, from B = 0. Z may be overwritten."""
    start = _start(Z, Y)
    if len(Y) == 1:
        Z *= 2.0 * Y - 1
        return climb(start, lambda B: _evaluate_two_classes(B, Z), Z)
    return climb(start, lambda B: _evaluate(B, Z, Y), Z)


def climb(here: Iterate, evaluate: Callable[[np.ndarray], Iterate], Z: np.ndarray) -> Ascent:
    """Climb from `here` to the maximum, or until it is plain that there is none.

    evaluate: gives the Iterate at any B. Its log-likelihood must be concave and negative.
    """
    path = [here.B]
    for _ in range(MAX_STEPS):
        step = _newton_step(here)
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


def _newton_step(here: Iterate) -> np.ndarray:
    """Solve information @ step = score. NumPy's `solve` adds more time than LAPACK takes."""
    *_, step, failed_at = dgesv(here.information, here.score.ravel())
    if failed_at:
        raise np.linalg.LinAlgError("Singular matrix")
    return step.reshape(here.B.shape)


def _start(Z: np.ndarray, Y: np.ndarray) -> Iterate:
    """At B = 0 every probability is 1 / K, and Z Z' = n I, so little is left to compute."""
    (q, n), K = Z.shape, len(Y) + 1
    information = np.einsum("kl,ij->kilj", np.eye(K - 1) / K - 1 / K**2, n * np.eye(q))
    B, score = np.zeros((K - 1, q)), (Y - 1 / K) @ Z.T
    return Iterate(B, -n * np.log(K), score, information.reshape(B.size, -1), False)


def _evaluate(B: np.ndarray, Z: np.ndarray, Y: np.ndarray) -> Iterate:
    others, q = B.shape
    log_likelihood, worst, score = 0.0, 0.0, np.zeros(B.shape)
    information = np.zeros((others, q, others, q))
    for rows in blocks(Z.shape[1]):
        z, y = Z[:, rows], Y[:, rows]
        P, log_own = _softmax(B @ z, y)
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


def _evaluate_two_classes(B: np.ndarray, S: np.ndarray) -> Iterate:
    """The same in half the time. S is Z with the observations of class 0 negated."""
    log_likelihood, worst = 0.0, np.inf
    score, information = np.zeros(B.shape), np.zeros((len(S), len(S)))
    for rows in blocks(S.shape[1]):
        s = S[:, rows]
        margin = B[0] @ s  # the log odds of each observed class
        capped = np.maximum(margin, -700)  # exp(700) is still finite
        root_odds = np.exp(capped / -2)
        odds_against = root_odds * root_odds
        own = 1 / (1 + odds_against)
        log_likelihood += (np.log(own) + (margin - capped)).sum()
        worst = min(worst, margin.min())
        score += s @ (odds_against * own)
        weighted = s * (root_odds * own)  # the square root of p (1 - p)
        information += weighted @ weighted.T
    return Iterate(B, float(log_likelihood), score, information, separates=worst > 2e-12)
