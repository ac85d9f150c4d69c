import pytest
from grader.checks import assert_same
EXERCISES = {'halve': {'points': 1}, 'negate': {'points': 1}}
@pytest.mark.public
def test_halve_of_two(student, solution):
    assert_same(student.halve(2), solution.halve(2))
@pytest.mark.public
def test_negate_of_two(student, solution):
    assert_same(student.negate(2), solution.negate(2))
