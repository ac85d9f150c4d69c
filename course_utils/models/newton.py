"""Newton's method for the logistic likelihood, with two classes or more.

Z is the (q, n) design, observations in columns. B is (K - 1, q): one row of log odds against
class 0 for each other class. Y is (K - 1, n), true where an observation is of that class.
"""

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
    score: np.ndarray  # the gradient, flattened
    information: np.ndarray  # minus the Hessian


@dataclass(frozen=True)
class Ascent:
    path: np.ndarray  # (steps + 1, K - 1, q)
    last: Iterate
    escape: np.ndarray | None  # a direction in which the likelihood rises for ever


def maximise(Z: np.ndarray, Y: np.ndarray) -> Ascent:
    """Climb from B = 0 to the maximum, or until it is plain that there is none."""
    here = _evaluate(np.zeros((len(Y), len(Z))), Z, Y)
    path = [here.B]
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(here.information, here.score)
        decrement, step = step @ here.score, step.reshape(here.B.shape)
        if decrement < CONVERGED:
            path[-1] = here.B + step
            return Ascent(np.array(path), here, None)
        # Quasi-separation: the likelihood has stopped rising, yet some log odds march on.
        if decrement < FLAT and abs(step @ Z).max() > 0.1:
            return Ascent(np.array(path), here, step)
        floor = here.log_likelihood * (1 + 1e-10)  # leaves room for rounding
        while (there := _evaluate(here.B + step, Z, Y)).log_likelihood < floor:
            step /= 2
        here = there
        path.append(here.B)
        if all(_separates(here.B @ Z[:, rows], Y[:, rows]) for rows in blocks(Z.shape[1])):
            return Ascent(np.array(path), here, here.B)
    raise ValueError(f"Newton's method did not settle in {MAX_STEPS} steps. Look for outliers.")


def _separates(eta: np.ndarray, Y: np.ndarray) -> bool:
    """Whether every observation's own class is strictly ahead of all the others."""
    own = (eta * Y).sum(axis=0)
    return bool(((own > eta) | Y).all() and ((own > 0) | ~Y.any(axis=0)).all())


def _evaluate(B: np.ndarray, Z: np.ndarray, Y: np.ndarray) -> Iterate:
    others, q = B.shape
    log_likelihood, score = 0.0, np.zeros_like(B)
    information = np.zeros((others, q, others, q))
    for rows in blocks(Z.shape[1]):
        z, y = Z[:, rows], Y[:, rows]
        eta = B @ z
        top = eta.max(axis=0, initial=0)  # taken out of every exponent, so none overflows
        odds = np.exp(eta - top)
        total = np.exp(-top) + odds.sum(axis=0)
        P = odds / total
        log_likelihood += ((eta * y).sum(axis=0) - top - np.log(total)).sum()
        score += (y - P) @ z.T
        for k, l in combinations_with_replacement(range(others), 2):
            information[k, :, l] += (z * (P[k] * ((k == l) - P[l]))) @ z.T
            information[l, :, k] = information[k, :, l]
    return Iterate(B, float(log_likelihood), score.ravel(), information.reshape(B.size, B.size))
