"""Made-up problems whose truth is known, on which to compare classifiers (ISL 4.5.2).

`SCENARIOS` holds the six of notebook 9, and `study` scores every method on them. The book gives no
parameters; these reproduce its rankings. `Design` is a scenario with settings to choose, and
`bank_customers` draws new customers like those of the Default data.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd
from scipy.special import expit

from course_utils.models import KNN, LDA, QDA, LogisticRegression, NaiveBayes, SeparationWarning

Sample = tuple[np.ndarray, np.ndarray]

# Within these limits QDA always has enough rows, and a contest takes a fraction of a second.
DESIGN_LIMITS = {
    "n": (30, 200),
    "p": (2, 10),
    "shift": (0, 4),
    "spread": (0.25, 4),
    "rho_0": (-0.95, 0.95),
    "rho_1": (-0.95, 0.95),
    "wave": (0, 4),
}


@dataclass(frozen=True)
class Scenario:
    """A joint distribution of predictors and two classes.

    title: a few words for figures. n: the number of rows in a training sample.

    >>> X, y = SCENARIOS[1].sample(np.random.default_rng(0))
    >>> bayes_predictions = SCENARIOS[1].log_odds(X) > 0
    """

    title: str
    n: int

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        """Draw X (n, p) and y (n,) of 0s and 1s. By default, n is the training size."""
        raise NotImplementedError

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Return the true log odds of class 1 for each row of X, shape (m,)."""
        raise NotImplementedError

    def posterior(self, X: np.ndarray) -> np.ndarray:
        """Return the true probabilities of the two classes for each row of X, shape (m, 2)."""
        log_odds = self.log_odds(np.asarray(X))
        return expit(np.column_stack([-log_odds, log_odds]))


@dataclass(frozen=True)
class TwoClouds(Scenario):
    """Two classes of equal size, centred on (0, 0) and (shift, shift).

    rho: the correlation of the two predictors within each class.
    df: the degrees of freedom of a t distribution, or None for normal classes.
    """

    shift: float
    rho: tuple[float, float] = (0, 0)
    df: int | None = None

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        """Draw X (n, 2) from the two clouds, with y (n,) alternating between the classes."""
        y = np.arange(self.n if n is None else n) % 2
        rho = np.take(self.rho, y)
        x1, noise = rng.standard_normal((2, len(y)))
        X = np.array([x1, rho * x1 + np.sqrt(1 - rho**2) * noise])
        if self.df:
            X /= np.sqrt(rng.chisquare(self.df, len(y)) / self.df)
        return (X + self.shift * y).T, y

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Return the log of the ratio of the two clouds' densities at each row of X."""
        return self._log_density(X - self.shift, self.rho[1]) - self._log_density(X, self.rho[0])

    def _log_density(self, X: np.ndarray, rho: float) -> np.ndarray:
        """The log density of a class centred on the origin, less a constant that both share."""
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
        """Draw X (n, 2) from a standard normal, and then y (n,) with the true log odds."""
        X = rng.standard_normal((self.n if n is None else n, 2))
        return X, (rng.random(len(X)) < expit(self.log_odds(X))).astype(int)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Return `logit(x1, x2)` for each row of X."""
        return self.logit(*X.T)


@dataclass(frozen=True, kw_only=True)
class Design(Scenario):
    """A scenario with settings to choose: two classes of equal size, normal unless bent by a wave.

    n: training rows, from 30 to 200.
    p: predictors, from 2 to 10. Those after the second are independent of all the others.
    shift: how far class 1's mean lies from class 0's, along x2 alone, from 0 to 4.
    spread: the standard deviation of every predictor in class 1, from 0.25 to 4. Class 0's is 1.
    rho_0, rho_1: the correlation of x1 and x2 in each class, from -0.95 to 0.95.
    wave: bends both classes, by adding wave * cos(2.5 x1) to x2; from 0 to 4.

    >>> X, y = Design(n=60, rho_0=0.8, rho_1=-0.8).sample(np.random.default_rng(0))
    """

    title: str = "Your design"
    n: int = 100
    p: int = 2
    shift: float = 1.5
    spread: float = 1
    rho_0: float = 0
    rho_1: float = 0
    wave: float = 0

    def __post_init__(self) -> None:
        for name, (least, most) in DESIGN_LIMITS.items():
            value, whole = getattr(self, name), name in ("n", "p")
            is_number = isinstance(value, Integral if whole else Real)
            if not (is_number and least <= value <= most):
                kind = "a whole number" if whole else "a number"
                raise ValueError(f"{name} must be {kind} from {least} to {most}, not {value!r}.")

    def sample(self, rng: np.random.Generator, n: int | None = None) -> Sample:
        """Draw X (n, p) from this design, with y (n,) alternating between the classes."""
        y = np.arange(self.n if n is None else n) % 2
        rho = np.where(y == 1, self.rho_1, self.rho_0)
        X = rng.standard_normal((len(y), self.p))
        X[:, 1] = rho * X[:, 0] + np.sqrt(1 - rho**2) * X[:, 1]
        X[y == 1] *= self.spread
        X[:, 1] += self.shift * y + self._bend(X)
        return X, y

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Return the log of the ratio of the two classes' densities at each row of X."""
        in_class_1 = self._log_density(X, self.shift, self.spread, self.rho_1)
        return in_class_1 - self._log_density(X, 0, 1, self.rho_0)

    def _bend(self, X: np.ndarray) -> np.ndarray:
        return self.wave * np.cos(2.5 * X[:, 0])

    def _log_density(self, X: np.ndarray, shift: float, spread: float, rho: float) -> np.ndarray:
        """The log density of one class, less a constant that both share."""
        # Bending slides each point along x2 and stretches nothing, so undoing it needs no factor.
        x1, x2 = X[:, 0], X[:, 1] - shift - self._bend(X)
        distance = (x1**2 - 2 * rho * x1 * x2 + x2**2) / (1 - rho**2) + (X[:, 2:] ** 2).sum(axis=1)
        return -(distance / spread**2 + np.log(1 - rho**2)) / 2 - self.p * np.log(spread)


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
    "naive Bayes": NaiveBayes,
}


def study(
    repetitions: int = 100,
    n_test: int = 2000,
    seed: int = 0,
    scenarios: Iterable[int] = tuple(SCENARIOS),
    methods: dict[str, Callable] = METHODS,
) -> pd.DataFrame:
    """Score every method on every scenario. Return columns scenario, repetition, method and error.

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


def bank_customers(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """Draw n new credit card customers from a model fitted to the Default data.

    The columns are balance (dollars), student (0 or 1) and default (0 or 1). The log odds of
    default are linear in the other two, and about 3% of customers default.
    """
    student = (rng.random(n) < 0.29).astype(int)
    balance = np.maximum(rng.normal(760 + 225 * student, 490), 0).round(2)
    default = (rng.random(n) < expit(-10.75 + 0.00574 * balance - 0.715 * student)).astype(int)
    return pd.DataFrame({"balance": balance, "student": student, "default": default})
