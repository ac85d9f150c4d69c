"""Reference models with scikit-learn's interface and the book's (and R's) estimates."""

from course_utils.models.discriminant import LDA, QDA
from course_utils.models.logistic import LogisticRegression, SeparationWarning
from course_utils.models.naive_bayes import NaiveBayes
from course_utils.models.neighbours import KNN
from course_utils.models.poisson import PoissonRegression

__all__ = [
    "KNN",
    "LDA",
    "QDA",
    "LogisticRegression",
    "NaiveBayes",
    "PoissonRegression",
    "SeparationWarning",
]
