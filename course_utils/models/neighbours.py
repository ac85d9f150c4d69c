"""K nearest neighbours, with k chosen by cross-validation (ISL 2.2.3 and 4.5)."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from course_utils.models.base import Classifier
from course_utils.models.moments import mean_and_scatter, spreads

ODD_TO_25 = tuple(range(1, 26, 2))


class KNN(Classifier):
    """A plain vote among the k nearest training rows, by Euclidean distance.

    k: None chooses among `candidates` by cross-validation, the smallest on a tie; the rows are
    dealt into `folds` folds at random. standardise: measure each column in its standard
    deviations. Without it the answer depends on the columns' units, as it does in the book.

    k_: the k in use. cv_errors_: {candidate: share of rows missed}, empty if k was given.
    """

    _block = 2**20  # the more points are searched for together, the closer they lie

    def __init__(
        self,
        k: int | None = None,
        *,
        candidates: Sequence[int] = ODD_TO_25,
        folds: int = 10,
        standardise: bool = False,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        self.k = k
        self.candidates = candidates
        self.folds = folds
        self.standardise = standardise
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self._scale = np.ones(X.shape[1])
        if self.standardise:
            self._scale = spreads(mean_and_scatter(X)[1] / (len(X) - 1), self.columns_)
        X = X / self._scale
        self.cv_errors_ = self._cross_validate(X, y) if self.k is None else {}
        self.k_ = min(self.cv_errors_, key=self.cv_errors_.__getitem__, default=self.k or 0)
        if not isinstance(self.k_, Integral) or not 1 <= self.k_ <= len(X):
            raise ValueError(f"k must be a whole number from 1 to the {len(X)} rows, not {self.k}.")
        self._index: _Index = _Index(X)
        self._y: np.ndarray = y

    def _cross_validate(self, X: np.ndarray, y: np.ndarray) -> dict[int, float]:
        n = len(X)
        if self.folds < 2:
            raise ValueError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        fold = np.random.default_rng(self.random_state).permutation(n) % self.folds
        available = n - np.bincount(fold).max()
        ks = np.array(sorted(k for k in self.candidates if 1 <= k <= available))
        if not len(ks):
            raise ValueError(f"No candidate k lies between 1 and a fold's {available} other rows.")
        # One search for the largest k serves every smaller one: the votes accumulate.
        voters = np.empty((n, ks[-1]), dtype=int)
        for held_out in fold == np.unique(fold)[:, None]:
            voters[held_out] = y[~held_out][_Index(X[~held_out]).nearest(X[held_out], ks[-1])]
        votes = np.array([(voters == k).cumsum(axis=1) for k in range(len(self.classes_))])
        missed = votes[:, :, ks - 1].argmax(axis=0) != y[:, None]
        return dict(zip(ks.tolist(), missed.mean(axis=0).tolist()))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        voters = self._y[self._index.nearest(X / self._scale, self.k_).T]
        with np.errstate(divide="ignore"):  # no votes: probability zero
            return np.log([(voters == k).sum(axis=0) for k in range(len(self.classes_))])


class _Index:
    """Finds the rows of X that lie nearest to new points."""

    def __init__(self, X: np.ndarray) -> None:
        # With many predictors a tree rules out too little, and trying every pair is quicker.
        self._wide = X.shape[1] > 15
        if self._wide:
            self._origin = X[0].copy()  # that search expands (a - b)^2, which an offset would swamp
            self._search = NearestNeighbors(algorithm="brute").fit(X - self._origin)
        else:
            self._search = KDTree(X, leafsize=32, balanced_tree=False)

    def nearest(self, X: np.ndarray, k: int) -> np.ndarray:
        """(m, k) row numbers, nearest first."""
        if self._wide:
            return self._search.kneighbors(X - self._origin, k, return_distance=False)
        # Points that follow one another in space visit the same branches, which stay in the cache.
        order = KDTree(X, leafsize=64, balanced_tree=False, compact_nodes=False).indices
        neighbours = np.empty((len(X), k), dtype=np.intp)
        neighbours[order] = self._search.query(X[order], k)[1].reshape(len(X), k)
        return neighbours
