"""The six-scenario study against the same study with scikit-learn's models and GridSearchCV."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.table import Row
from course_utils.models.neighbours import ODD_TO_25
from course_utils.simulation import METHODS, study

FOLDS = KFold(10, shuffle=True, random_state=0)
SCIKIT_LEARN = {
    "KNN-1": lambda: KNeighborsClassifier(1),
    "KNN-CV": lambda: GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ODD_TO_25}, cv=FOLDS),
    "LDA": LinearDiscriminantAnalysis,
    "logistic": lambda: LogisticRegression(C=np.inf),
    "QDA": QuadraticDiscriminantAnalysis,
    "naive Bayes": GaussianNB,
}


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    # Repetitions are independent and alike, so a few give the ratio for the study's hundred.
    repetitions = 1 if quick else 5
    seconds, errors = [], []
    for methods in (METHODS, SCIKIT_LEARN):
        study(1, scenarios=[1], methods=methods)  # warm up
        start = time.process_time()
        errors.append(study(repetitions, methods=methods).groupby("method").error.mean())
        seconds.append(time.process_time() - start)
    # Not exactly equal: the folds and the covariances' divisors differ.
    np.testing.assert_allclose(errors[0], errors[1], atol=0.03)
    yield Row(
        f"six scenarios, {repetitions} repetitions", seconds[0], "GridSearchCV", seconds[1], 20
    )
