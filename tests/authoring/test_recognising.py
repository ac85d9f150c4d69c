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


def test_a_whole_notebook_is_recognised_without_reading_any_checks():
    course = Course(ROOT)
    assert course.recognise(COURSE.assignment("06").released) is course.assignment("06")
    assert not any("checks_file" in vars(each) for each in course.assignments.values())


def test_a_few_cells_of_another_lecture_do_not_outvote_the_answers():
    lecture = [cell for cell in COURSE.assignment("07").released if cell.kind == "markdown"]
    code = [Cell("code", c.source + "\n#") for c in COURSE.assignment("06").solution]
    assert COURSE.recognise([*lecture[:5], *code]) is COURSE.assignment("06")
