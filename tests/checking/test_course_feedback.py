"""Answers to the course's own exercises that were once explained falsely, or not at all."""

import pytest

from benchmarks.feedback import Answer, graded

LOGS = "p = {}\nreturn np.sum(y * np.log(p{guard}) + (1 - y) * np.log(1 - p{guard}))"
LAST_STEP = """beta = np.zeros(X.shape[1])
for _ in range(50):
    step = newton_step(beta, X, y) - beta
    beta = beta + step
    if np.abs(step).max() < 1e-8:
        return step"""
NO_PRIOR = """rows = []
for mean, cov in zip(means, covs):
    distances = ((X - mean) @ np.linalg.inv(cov) * (X - mean)).sum(axis=1)
    rows.append(-(distances + np.log(np.linalg.det(cov))) / 2)
return np.array(rows)"""
MEANS = """totals = np.array([X[y == k].sum(axis=0) for k in np.unique(y)])
totals /= np.bincount(y)[:, None]
return totals"""
GLM = """mu = (y + y.mean()) / 2
for _ in range(7):
    w = variance(mu)
    beta = np.linalg.solve((X.T * w) @ X, X.T @ (w * link(mu) + (y + mu)))
    mu = inverse_link(X @ beta)
return beta"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exercise", "body", "share", "said", "not_said"),
    [
        ("qda_discriminants", NO_PRIOR, 0, "transposed", "are right"),
        ("fit_logistic", LAST_STEP, 0, "step", "You return the starting point"),
        ("pooled_covariance", "return np.cov(X.T)", 0, "mean of all", "by hand"),
        (
            "log_likelihood",
            LOGS.format("expit(X @ beta).clip(1e-9, 1 - 1e-9)", guard=""),
            0.5,
            "away from 0 and 1",
            "by hand",
        ),
        (
            "log_likelihood",
            LOGS.format("expit(X @ beta)", guard=" + 1e-5"),
            0.5,
            "constant",
            "by hand",
        ),
        ("class_priors", "return np.bincount(y) / len(y) / len(y)", 0, "len(y)", "by hand"),
        (
            "class_covariances",
            "return [np.cov(X[y == k].T) for k in np.unique(y)]",
            0.5,
            "shape",
            "by hand",
        ),
        ("classify", "print(proba > threshold)", 0, "returned nothing", "scikit-learn"),
        ("sigmoid", "return np.array([1 / (1 + np.exp(-v)) for v in z])", 0.5, "number", "by hand"),
        ("sigmoid", "return 1 / (1 + math.exp(-z))", 0, "Right for one number", "by hand"),
        ("classify", "return 1 * (proba.round(3) > threshold)", 0.5, "close to", "by hand"),
        ("fit_glm", GLM, 0, "the operator in `y + mu`", "by hand"),
        ("class_means", MEANS, 0.5, "array of integers", "raised Exception"),
        (
            "newton_step",
            "beta -= np.linalg.solve(hessian(beta, X), gradient(beta, X, y))\nreturn beta",
            0.5,
            "are right",
            "by hand",
        ),
    ],
)
def test_it_is_explained_truly_and_marked_fairly(exercise, body, share, said, not_said):
    result = graded(Answer(exercise, "slip", 1, "", body))
    assert result.score == share * result.max_score
    assert result.explained_by and said in result.message and not_said not in result.message
