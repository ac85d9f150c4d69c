"""Six made-up problems on which to compare the classifiers (ISL 4.5.2).

The book gives no parameters; these reproduce its rankings.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from course_utils.models import KNN, LDA, QDA, LogisticRegression, SeparationWarning

Sample = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Scenario:
    """A joint distribution of two predictors and two classes; n is its training size."""

    title: str
    n: int

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        """X (n, 2) and y (n,) of 0s and 1s; a training sample unless n is given."""
        raise NotImplementedError

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """(m,) the true log odds of class 1."""
        raise NotImplementedError

    def posterior(self, X: np.ndarray) -> np.ndarray:
        """(m, 2) the true class probabilities, from which the Bayes classifier chooses."""
        log_odds = self.log_odds(np.asarray(X))
        return expit(np.column_stack([-log_odds, log_odds]))


@dataclass(frozen=True)
class TwoClouds(Scenario):
    """Equal classes about (0, 0) and (shift, shift): normal, or t if df is given."""

    shift: float
    rho: tuple[float, float] = (0, 0)
    df: int | None = None

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        y = np.arange(self.n if n is None else n) % 2
        rho = np.take(self.rho, y)
        x1, noise = rng.standard_normal((2, len(y)))
        X = np.array([x1, rho * x1 + np.sqrt(1 - rho**2) * noise])
        if self.df:
            X /= np.sqrt(rng.chisquare(self.df, len(y)) / self.df)
        return (X + self.shift * y).T, y

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return self._log_density(X - self.shift, self.rho[1]) - self._log_density(X, self.rho[0])

    def _log_density(self, X: np.ndarray, rho: float) -> np.ndarray:
        """Up to a constant that both classes share."""
        x1, x2 = X.T
        distance = (x1**2 - 2 * rho * x1 * x2 + x2**2) / (1 - rho**2)
        if self.df:
            distance = (self.df + 2) * np.log1p(distance / self.df)
        return -(distance + np.log(1 - rho**2)) / 2


@dataclass(frozen=True)
class OneCloud(Scenario):
    """Standard normal predictors, and a class drawn with log odds logit(x1, x2)."""

    logit: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        X = rng.standard_normal((self.n if n is None else n, 2))
        return X, (rng.random(len(X)) < expit(self.log_odds(X))).astype(int)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return self.logit(*X.T)


SCENARIOS: dict[int, Scenario] = {
    1: TwoClouds("Uncorrelated normals", 40, shift=1),
    2: TwoClouds("Correlated normals", 40, shift=1, rho=(-0.5, -0.5)),
    3: TwoClouds("Heavy tails", 100, shift=1, df=3),
    4: TwoClouds("Opposite correlations", 100, shift=0.5, rho=(0.5, -0.5)),
    5: OneCloud("Quadratic log odds", 100, lambda x1, x2: -1.5 + (x1 + x2) ** 2),
    6: OneCloud("Wavy log odds", 200, lambda x1, x2: 1.4 * x2 + 1.4 * np.cos(2.5 * x1)),
}
METHODS: dict[str, Callable] = {
    "KNN-1": lambda: KNN(1),
    "KNN-CV": KNN,
    "LDA": LDA,
    "logistic": LogisticRegression,
    "QDA": QDA,
}


def study(
    repetitions: int = 100,
    n_test: int = 2000,
    seed: int = 0,
    scenarios: Iterable[int] = tuple(SCENARIOS),
    methods: dict[str, Callable] = METHODS,
) -> pd.DataFrame:
    """Test errors, in columns scenario, repetition, method and error.

    In each repetition all the methods, and "Bayes", meet the same fresh training and test samples.
    methods: by name, functions that make an unfitted classifier.
    """
    rows = []
    with warnings.catch_warnings():
        # About one sample in a hundred of scenario 2 is separable. It still classifies.
        warnings.simplefilter("ignore", SeparationWarning)
        for number in scenarios:
            scenario, rng = SCENARIOS[number], np.random.default_rng([seed, number])
            for repetition in range(repetitions):
                train, (X, y) = scenario.sample(rng), scenario.sample(rng, n_test)
                guesses = {name: make().fit(*train).predict(X) for name, make in methods.items()}
                guesses["Bayes"] = scenario.log_odds(X) > 0
                rows += [(number, repetition, name, np.mean(g != y)) for name, g in guesses.items()]
    return pd.DataFrame(rows, columns=["scenario", "repetition", "method", "error"])
