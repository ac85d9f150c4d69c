"""Reference classifiers with scikit-learn's interface and the book's (and R's) estimates."""

from course_utils.models.discriminant import LDA, QDA
from course_utils.models.logistic import LogisticRegression, SeparationWarning
from course_utils.models.naive_bayes import NaiveBayes
from course_utils.models.neighbours import KNN

__all__ = ["KNN", "LDA", "QDA", "LogisticRegression", "NaiveBayes", "SeparationWarning"]
