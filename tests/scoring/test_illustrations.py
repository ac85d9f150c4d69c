"""Skipping illustrations must save time and change nothing else."""

import random

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.execution import confinement
from grader.execution.messages import CodeCell
from grader.execution.statements import worth_running
from grader.intake.notebook import read_cells
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.conftest import ROOT

COURSE = Course(ROOT)


def running(*sources):
    """Cells that start with `#` stand for unchanged illustrations."""
    cells = [CodeCell(i, source, source.startswith("#")) for i, source in enumerate(sources)]
    return [cell.number for cell in worth_running(cells)]


def test_an_illustration_is_skipped_unless_a_running_cell_reads_what_it_binds():
    assert running("#\na = 1", "#\nb = a", "#\nc = 1", "print(b)") == [0, 1, 3]
    assert running("#\nX = 1", "def f(X): return X.X") == [1]
    assert running("#\nX = 1", "def f(): return X") == [0, 1]
    assert running("#\nfig = 1", "fig = 2\nprint(fig)") == [1]
    assert running("#\nfig = 1", "if flag: fig = 2\nprint(fig)") == [0, 1]
    assert running("#\na = 1", "eval('a')") == running("#\na = 1", "%time print(a)") == [0, 1]


@pytest.mark.parametrize("listing", ["vars()", "print(sorted(globals().keys()))", "len(locals())"])
def test_merely_listing_the_variables_needs_no_illustration(listing):
    assert running("#\na = 1", listing) == [1]
    assert running("#\na = 1", listing, "b = _") == [0, 1, 2]


@pytest.mark.parametrize(
    "use",
    ["b = vars()", "vars()['a'].sort()", "f(vars())", "print(b := vars())", "vars().update(b=1)"],
)
def test_any_other_use_of_the_variables_needs_every_illustration(use):
    assert running("#\na = 1", use) == [0, 1]


@pytest.mark.parametrize("name", COURSE.assignments)
def test_the_solution_needs_none_of_its_illustrations(name):
    master = COURSE.assignments[name].master
    cells = [
        CodeCell(i, c.source, c.is_illustration) for i, c in enumerate(master) if c.kind == "code"
    ]
    assert [cell.number + 1 for cell in worth_running(cells) if cell.skippable] == []


@pytest.fixture(scope="module")
def whole_course():
    with Pool("a seed", jobs=1, confined=confinement.available()) as pool:
        yield pool


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.assignments)
def test_running_every_illustration_changes_no_grade(whole_course, name):
    cells = read_cells(made_up.student(COURSE.assignments[name], random.Random(name)).file)
    illustrations = {c.source for c in COURSE.assignments[name].master if c.is_illustration}
    edited = [
        Cell(c.kind, c.source + "\n# edited") if c.source in illustrations else c for c in cells
    ]
    assert edited != list(cells)
    skipped, run = (
        whole_course.submit(COURSE.assignments[name], Submission(each)).result()
        for each in (cells, edited)
    )
    # The words may differ: an edited illustration's errors are noted, and its figure is tried
    # for a step that was left blank.
    for exercise, result in run.exercises.items():
        other = skipped.exercises[exercise]
        assert (result.score, result.mistake) == (other.score, other.mistake), exercise


@pytest.mark.slow
def test_changing_packaged_data_that_was_read_ahead_reaches_no_other_student(whole_course):
    assignment = COURSE.assignment("06")
    cells = made_up.cells(assignment, {"student_id": 'student_id = "ada"'})
    spoiling = Cell(
        "code", "from course_utils import data\ndata._read('Bikeshare.csv')['bikers'] = 1"
    )
    spoilt, honest = (
        whole_course.submit(assignment, Submission(each)).result()
        for each in ([spoiling, *cells], cells)
    )
    assert spoilt.exercises["errors"].score == 0
    assert {result.status for result in honest.exercises.values()} == {"correct"}
