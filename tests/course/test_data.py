"""The data sets have the sizes and totals that the book reports."""

import pytest

import course_utils

SHAPES = {
    "auto": (392, 9),
    "bikeshare": (8645, 15),
    "caravan": (5822, 86),
    "default": (10000, 4),
    "smarket": (1250, 9),
    "weekly": (1089, 9),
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
