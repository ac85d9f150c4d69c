"""Linear and quadratic discriminant analysis (ISL 4.4.1 to 4.4.3)."""

import numpy as np

from course_utils.models.base import Classifier
from course_utils.models.moments import class_moments, require_rows, whitener


class LDA(Classifier):
    """Normal classes that share one covariance.

    priors_: (K,). means_: (K, p). covariance_: (p, p), the pooled scatter over n - K as in the
    book and R; scikit-learn divides by n.
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        counts, self.means_, scatters = class_moments(X, y)
        (n, p), K = X.shape, len(counts)
        if n < p + K:
            raise ValueError(
                f"X has {n} rows, but LDA with {p} predictors and {K} classes needs at least "
                f"{p + K}. Add rows or drop predictors."
            )
        self.priors_ = counts / n
        self.covariance_ = scatters.sum(axis=0) / (n - K)
        self._whitener = whitener(self.covariance_, self.columns_, " within the classes")
        self._centre = self.priors_ @ self.means_
        # Once whitened, the covariance is the identity and only distance to a mean matters.
        self._white_means = (self.means_ - self._centre) @ self._whitener.T
        self._slopes = self._white_means @ self._whitener
        self._constants = np.log(self.priors_) - (self._white_means**2).sum(axis=1) / 2

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._slopes @ (X - self._centre).T + self._constants[:, None]

    @property
    def scalings_(self) -> np.ndarray:
        """(p, min(p, K - 1)) Fisher's directions, best first, of unit variance within a class.

        Each points from the first class towards the last; R's may have the other sign.
        """
        weighted = np.sqrt(self.priors_)[:, None] * self._white_means
        axes = np.linalg.svd(weighted, full_matrices=False).Vh[: len(self.classes_) - 1].T
        signs = np.copysign(1, (self._white_means[-1] - self._white_means[0]) @ axes)
        return self._whitener.T @ axes * signs


class QDA(Classifier):
    """Normal classes, each with a covariance of its own.

    priors_: (K,). means_: (K, p). covariances_: (K, p, p), each scatter over n_k - 1 as in the
    book and R; scikit-learn divides by n_k.
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        counts, self.means_, scatters = class_moments(X, y)
        n, p = X.shape
        require_rows(counts, self.classes_, p + 1, f"QDA with {p} predictor{'s' * (p != 1)}")
        self.priors_ = counts / n
        self.covariances_ = scatters / (counts - 1)[:, None, None]
        self._whiteners = [
            whitener(Sigma_k, self.columns_, f" in class '{label}'")
            for Sigma_k, label in zip(self.covariances_, self.classes_)
        ]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        delta = []
        for pi_k, mu_k, W_k in zip(self.priors_, self.means_, self._whiteners):
            white = W_k @ (X - mu_k).T
            # W_k is triangular, so the logs of its diagonal add up to -log|Sigma_k| / 2.
            constant = np.log(pi_k) + np.log(W_k.diagonal()).sum()
            delta.append(constant - np.einsum("jm,jm->m", white, white) / 2)
        return np.array(delta)
