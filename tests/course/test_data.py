"""The data sets have the sizes and totals that their sources report."""

import pytest
from sklearn.datasets import load_breast_cancer
from statsmodels.datasets import anes96

import course_utils

SHAPES = {
    "auto": (392, 9),
    "bikeshare": (8645, 15),
    "biopsies": (569, 11),
    "caravan": (5822, 86),
    "default": (10000, 4),
    "election": (944, 9),
    "oj": (1070, 18),
    "smarket": (1250, 9),
    "weekly": (1089, 9),
    "workers": (2000, 10),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_data_set_is_complete_even_after_a_caller_edits_its_copy(name):
    load = getattr(course_utils, f"load_{name}")
    edited = load()
    edited.iloc[0, 0] = None

    frame = load()

    assert frame.shape == SHAPES[name]
    assert frame.notna().all(axis=None)


def test_the_responses_have_the_published_totals():
    assert (course_utils.load_weekly()["Direction"] == "Up").sum() == 605
    assert (course_utils.load_caravan()["Purchase"] == "Yes").sum() == 348
    assert course_utils.load_auto()["mpg"].median() == 22.75
    assert course_utils.load_bikeshare()["bikers"].sum() == 1_243_103


def test_the_biopsies_are_the_first_ten_columns_of_their_source():
    source, biopsies = load_breast_cancer(), course_utils.load_biopsies()
    assert biopsies.drop(columns="diagnosis").to_numpy() == pytest.approx(source.data[:, :10])
    assert list(biopsies["diagnosis"]) == list(source.target_names[source.target])


def test_the_election_survey_is_its_source_under_other_names():
    source, election = anes96.load_pandas().data, course_utils.load_election()
    columns = ["vote", "PID", "selfLR", "ClinLR", "DoleLR", "age", "educ", "income", "TVnews"]
    coded = election.assign(vote=election["vote"] == "Dole")
    assert (coded.to_numpy(dtype=float) == source[columns].to_numpy()).all()
