NEGATED = "def gradient(beta, X, y):\n    return X.T @ (expit(X @ beta) - y)"
RIGHT = "def gradient(beta, X, y):\n    return X.T @ (y - expit(X @ beta))"


def gradient_that(*lines):
    return "def gradient(beta, X, y):\n" + "\n".join(f"    {line}" for line in lines)


def lost(result):
    """The exercises below full marks, with their status."""
    return {
        name: each.status for name, each in result.exercises.items() if each.score < each.max_score
    }
