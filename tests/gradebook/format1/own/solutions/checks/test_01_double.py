import pytest
from grader.checks import assert_same
EXERCISES = {'double': {'points': 4}, 'triple': {'points': 2}}
@pytest.mark.public
def test_double_of_two(student, solution):
    assert_same(student.double(2), solution.double(2))
@pytest.mark.public
def test_triple_of_two(student, solution):
    assert_same(student.triple(2), solution.triple(2))
