"""The project's marks are fair, and its unseen rows stay unseen."""

import zipfile

import pandas as pd
import pytest

from course_utils import load_workers
from grader.authoring import made_up
from grader.authoring.kit import write_kit
from grader.course import Course
from grader.execution import confinement
from grader.records import Submission
from grader.scoring.pool import Pool
from tests.conftest import ROOT

COURSE = Course(ROOT)
PROJECT = COURSE.assignment("14")
UNSEEN = ROOT / "solutions/checks/unseen_workers.csv"

ANALYSIS = """
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression as Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

columns, y = {columns}, workers["high_earner"]
text = list(workers[columns].select_dtypes(exclude="number"))
coder = OneHotEncoder(drop="first", sparse_output=False)
coded = make_column_transformer((coder, text), remainder="passthrough")
model = make_pipeline(coded, StandardScaler(), {model}).fit(workers[columns], y)

def predict(rows):
    return model.predict_proba(rows[columns])[:, 1]

estimate = loss(y, {judged_on})
"""
HELD_OUT = 'cross_val_predict(model, workers[columns], y, method="predict_proba")[:, 1]'
OWN_ROWS = "predict(workers)"

# The mean wage of like workers: a worker's own wage is in his predictor, in every fold.
LEAKED_WAGES = """
from sklearn.model_selection import cross_val_predict

groups = ["age", "education", "year"]
means = workers.groupby(groups)["wage"].mean().rename("mean_wage")

def mean_wage(rows):
    return rows.join(means, on=groups)[["mean_wage"]].fillna(workers["wage"].mean())

X, y = mean_wage(workers), workers["high_earner"]
model = LogisticRegression().fit(X, y)

def predict(rows):
    return model.predict_proba(mean_wage(rows))[:, 1]

estimate = loss(y, cross_val_predict(model, X, y, method="predict_proba")[:, 1])
"""


def analysis(model, columns="predictors", judged_on=HELD_OUT):
    return ANALYSIS.format(model=model, columns=columns, judged_on=judged_on)


# Each answer, with the least and the most that it should earn of the model's 12 points.
ANSWERS = {
    "ridge logistic regression": (analysis("Ridge()"), 12, 12),
    "without race": (analysis("Ridge()", "[c for c in predictors if c != 'race']"), 12, 12),
    "boosted trees": (analysis("GradientBoostingClassifier(max_depth=2, random_state=0)"), 12, 12),
    "LDA": (analysis("LDA()"), 11, 12),
    "many neighbours": (analysis("KNN(k=60)"), 11, 12),
    "education alone": (analysis("Ridge()", "['education']"), 9, 10),
    "reweighted classes": (analysis("Ridge(class_weight='balanced')"), 5, 6),
    "the base rate, honestly judged": (analysis("DummyClassifier()"), 4, 4),
    "five neighbours, judged on their own rows": (analysis("KNN(k=5)", judged_on=OWN_ROWS), 1, 1),
    "leaked wages": (LEAKED_WAGES, 0, 1),
    "the wage as a predictor": (analysis("Ridge()", "['age', 'wage']"), 0, 0),
}


@pytest.fixture(scope="module")
def pool():
    with Pool("a seed", jobs=1, confined=confinement.available()) as pool:
        yield pool


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_earns_what_it_deserves(pool, name):
    answer, least, most = ANSWERS[name]
    cells = made_up.cells(PROJECT, {"final_model": answer})

    result = pool.submit(PROJECT, Submission(cells)).result().exercises["final_model"]

    assert least <= round(result.score, 2) <= most, result


def test_the_two_parts_make_up_the_published_table():
    both = pd.concat([load_workers(), pd.read_csv(UNSEEN)])
    assert len(both) == 3000
    assert both["education"].value_counts().tolist() == [971, 685, 650, 426, 268]
    assert both["high_earner"].sum() == 734


def test_the_kit_holds_the_training_rows_and_not_the_unseen_ones(tmp_path):
    write_kit(COURSE, [PROJECT], tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        files = {name: kit.read(name) for name in kit.namelist()}

    assert any(name.endswith("Workers.csv") for name in files)
    assert not any("unseen" in name for name in files)
    for row in UNSEEN.read_bytes().splitlines()[1::100]:
        assert not any(row in content for content in files.values())
