import pytest

from grader.course import Course
from grader.course.written import PLACEHOLDER
from grader.records import Cell
from tests.conftest import ROOT

COURSE = Course(ROOT)
ANSWER = "## My proof\n\n$$\nx^2 \\ge 0\n$$"


@pytest.mark.parametrize("assignment", COURSE.assignments.values(), ids=COURSE.assignments)
def test_a_written_answer_is_found_however_its_cells_were_handled(assignment):
    cells = list(assignment.released)
    assert set(assignment.written_answers(cells).values()) == {""}
    name = next(iter(assignment.written))
    at = cells.index(Cell("markdown", PLACEHOLDER))
    heading, mine = cells[at - 1], Cell("markdown", ANSWER)
    for middle in (
        [heading, mine],
        [heading, cells[at], mine],
        [Cell("markdown", f"{heading.source}\n{ANSWER}")],
        [heading, Cell("raw", ANSWER[:11]), Cell("markdown", ANSWER[11:])],
        [heading, mine, heading, mine],
    ):
        assert (
            assignment.written_answers([*cells[: at - 1], *middle, *cells[at + 1 :]])[name]
            == ANSWER
        )
    assert assignment.written_answers([*cells[: at - 1], mine, *cells[at + 1 :]])[name] is None
    assert assignment.written_answers([*cells, mine])[name] is None


@pytest.mark.parametrize("assignment", COURSE.assignments.values(), ids=COURSE.assignments)
def test_a_notebook_is_recognised_from_its_code_alone(assignment):
    code = [Cell("code", c.source + "\n#") for c in assignment.solution if c.kind == "code"]
    assert COURSE.recognise(code) is assignment


def test_one_familiar_name_does_not_make_a_notebook_ours():
    assert COURSE.recognise([Cell("code", "def sigmoid(z): ...")]) is None
    assert COURSE.recognise([]) is None
