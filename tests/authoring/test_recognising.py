import pytest

from grader.course import Course
from grader.records import Cell
from tests.conftest import ROOT

COURSE = Course(ROOT)


@pytest.mark.parametrize("assignment", COURSE.assignments.values(), ids=COURSE.assignments)
def test_a_notebook_is_recognised_from_its_code_alone(assignment):
    code = [Cell("code", c.source + "\n#") for c in assignment.solution if c.kind == "code"]
    assert COURSE.recognise(code) is assignment


def test_one_familiar_name_does_not_make_a_notebook_ours():
    assert COURSE.recognise([Cell("code", "def sigmoid(z): ...")]) is None
    assert COURSE.recognise([]) is None
