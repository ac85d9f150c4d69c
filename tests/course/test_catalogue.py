"""`grader build` proves each catalogue for one seed. A teacher's seed could be any."""

import pytest

from grader.authoring.validate import problems
from grader.course import Course
from grader.scoring.suite import CheckSuite
from tests.conftest import ROOT

COURSE = Course(ROOT)


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 4), marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", COURSE.assignments)
def test_right_answers_earn_full_marks_and_mistakes_get_their_names(name, seeds):
    for seed in seeds:
        suite = CheckSuite(COURSE.assignments[name], f"seed {seed}")
        assert list(problems(suite)) == [], f"seed {seed}"


@pytest.mark.parametrize("name", COURSE.assignments)
def test_every_function_has_a_named_mistake_and_two_other_right_answers(name):
    suite = CheckSuite(COURSE.assignments[name], "seed")
    for exercise in suite.assignment.exercises.values():
        if not exercise.is_variable:
            kinds = [entry.kind for entry in suite.catalogue if entry.exercise == exercise.name]
            assert kinds.count("right") >= 2 and "mistake" in kinds, exercise.name
