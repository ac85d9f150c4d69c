"""The project is scored on `unseen_workers.csv`, which README.md here describes."""

from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grader.checks import assert_same, score

EXERCISES = {
    "group_mean_wage": {"choices": ["a", "b", "c", "d"]},
    "after_a_dozen_tries": {"choices": ["a", "b", "c", "d"]},
    "a_gap_of_one_hundredth": {"choices": ["a", "b", "c", "d"]},
    "final_model": {"points": 12},
}

# The notebook states these four numbers, in section 2.
FULL_MARKS_LOSS, NO_MARKS_LOSS = 0.445, 0.555
FULL_MARKS_MISS, NO_MARKS_MISS = 0.15, 0.25


def made_up_workers():
    return pd.DataFrame(
        {
            "year": [2004, 2009, 2006, 2003, 2008],
            "age": [23, 48, 61, 35, 42],
            "marital": ["Never Married", "Married", "Widowed", "Separated", "Divorced"],
            "race": ["White", "Asian", "Black", "Other", "White"],
            "education": [
                "No HS Diploma",
                "Advanced Degree",
                "HS Grad",
                "Some College",
                "College Grad",
            ],
            "jobclass": ["Industrial", "Information", "Industrial", "Industrial", "Information"],
            "health": ["Good or worse", "Very good", "Good or worse", "Very good", "Very good"],
            "insured": ["No", "Yes", "Yes", "No", "Yes"],
        }
    )


def probabilities(student, rows):
    """The student's predictions for these rows, as an (m,) array of numbers from 0 to 1."""
    p = np.asarray(student.predict(rows.copy()), dtype=float)
    assert p.shape in [(len(rows),), (len(rows), 1)], (
        "Return one probability for each row. Of predict_proba's two columns, take column 1."
    )
    assert np.all((p >= 0) & (p <= 1)), "Return probabilities: from 0 to 1, and none missing."
    return p.ravel()


def unseen_loss(student):
    unseen = pd.read_csv(Path(__file__).with_name("unseen_workers.csv"))
    is_high = unseen.pop("high_earner") == 1
    p = probabilities(student, unseen).clip(0.001, 0.999)
    return -np.mean(np.log(np.where(is_high, p, 1 - p)))


@pytest.mark.public
@pytest.mark.points(1)
def test_final_model_gives_each_worker_a_probability(student):
    rows = made_up_workers()
    together = probabilities(student, rows)
    assert not np.isin(together, [0, 1]).all(), "These are classes. Return their probabilities."
    assert together[1] >= together[0], (
        "A young man with no diploma gets a higher probability than a married man of 48 with an "
        "advanced degree. Are these the probabilities of the other class?"
    )
    assert np.allclose(probabilities(student, rows[:2]), together[:2], atol=1e-4), (
        "A worker's probability changes with the other rows in the frame. Take categories, means "
        "and standard deviations from `workers`, and not from the rows that `predict` is given."
    )
    assert isinstance(student.estimate, Real) and student.estimate > 0, (
        "Set `estimate` to one positive number. scikit-learn's neg_log_loss is minus the loss."
    )


@pytest.mark.points(8)
def test_final_model_has_a_low_loss_on_the_unseen_workers(student):
    loss = unseen_loss(student)
    score((NO_MARKS_LOSS - loss) / (NO_MARKS_LOSS - FULL_MARKS_LOSS), loss=loss)


@pytest.mark.points(3)
def test_final_model_does_about_as_well_as_you_estimated(student):
    estimate = float(student.estimate)
    miss = abs(estimate / unseen_loss(student) - 1)
    score((NO_MARKS_MISS - miss) / (NO_MARKS_MISS - FULL_MARKS_MISS), estimate=estimate)


def test_group_mean_wage(student, solution):
    assert_same(student.group_mean_wage, solution.group_mean_wage)


def test_after_a_dozen_tries(student, solution):
    assert_same(student.after_a_dozen_tries, solution.after_a_dozen_tries)


def test_a_gap_of_one_hundredth(student, solution):
    assert_same(student.a_gap_of_one_hundredth, solution.a_gap_of_one_hundredth)
