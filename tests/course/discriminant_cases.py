"""The three problems on which R's discriminant analyses were recorded, as plain arrays."""

from pathlib import Path

import numpy as np
import pandas as pd

from course_utils import load_default, load_smarket

NAMES = ["default", "smarket", "wine"]


def case(name, r):
    """(X_train, y_train, X_test, y_test), and R's results by method."""
    if name == "default":
        train = test = load_default().assign(student=lambda frame: frame["student"] == "Yes")
        predictors, response, results = ["balance", "student"], "default", r["default"]
    elif name == "smarket":
        train, test = load_smarket().query("Year < 2005"), load_smarket().query("Year == 2005")
        predictors, response, results = ["Lag1", "Lag2"], "Direction", r["smarket"]["lab"]
    else:
        train = test = pd.read_csv(Path(__file__).parents[1] / "reference" / "wine.csv")
        predictors, response, results = ["alcohol", "malic_acid"], "cultivar", r["wine"]

    def arrays(frame):
        return frame[predictors].to_numpy(float), pd.factorize(frame[response], sort=True)[0]

    return (*arrays(train), *arrays(test)), results


def values(labelled):
    """R's nested {label: ...} tables as an array."""
    return np.array([values(v) if isinstance(v, dict) else v for v in labelled.values()])


def confusion(predicted, truth):
    """Counts laid out as R's are: predictions in rows."""
    return pd.crosstab(np.asarray(predicted), truth).to_numpy().tolist()
