"""Skipping illustrations must save time and change nothing else."""

import random

import pytest

from course_utils.running.skipping import worth_running
from grader.authoring import made_up
from grader.course import Course
from grader.execution import confinement
from grader.execution.messages import CodeCell
from grader.intake.notebook import read_cells
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.conftest import ROOT

COURSE = Course(ROOT)


def running(*sources, graded=()):
    """Cells that start with a bare `#` are unchanged illustrations, and with `# play`, play."""
    cells = [
        CodeCell(
            number,
            source,
            skippable=source.startswith("#\n"),
            may_be_play=source.startswith("# play"),
            is_set_up=source.startswith("# set-up"),
        )
        for number, source in enumerate(sources)
    ]
    return [cell.number for cell in worth_running(cells, graded)]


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


SET_UP = """# set-up
import numpy as np, matplotlib.pyplot as plt
rng, frame, shown, view = make()"""
HELPERS = "#\ndef draw(): plt.plot(frame)\ndef tidy(): shown.sort()"
ANSWER = "answer = rng.normal() + frame.mean() + view[0] + extra"


@pytest.mark.parametrize(
    "play",
    [
        "plt.hist(shown)\nplt.xlabel('x')\nvars()",
        "fig, ax = plt.subplots()\nax.plot(np.random.default_rng(1).normal(size=9))",
        "def mine(): return shown.mean()\nprint(mine())",
    ],
)
def test_play_that_shares_nothing_with_the_answers_is_skipped(play):
    assert running(SET_UP, HELPERS, f"# play\n{play}", ANSWER) == [0, 3]


@pytest.mark.parametrize(
    "play",
    [
        "extra = 1",
        "answer = 1",
        "plt.hist(rng.normal(size=9))",  # moves the generator
        "alias = frame\nalias['x'] = 0",
        "_ = frame.dropna(inplace=True)",
        "draw()",
        "shown[:] = 0",  # which `view` may be a view of
        "tidy()",
        "np.random.seed(1)",
        "np.seterr(all='raise')",
        "np.pi = 3",
        "plt.xlabel = 'x'",
        "shown.to_csv('later.csv')",
        "%cd data",
        "from mine import *",
        "globals()['extra'] = 1",
        "def sets():\n    global extra\n    extra = 1\nsets()",
        "check('a_figure')",
        "not Python at all",
    ],
)
def test_play_that_could_reach_an_answer_is_run(play):
    assert 2 in running(SET_UP, HELPERS, f"# play\n{play}", ANSWER, graded=["answer"])


@pytest.mark.parametrize("kind", ["#", "# play"])
@pytest.mark.parametrize(
    "use",
    [
        "rows = frame.query('x > @cut')",
        "def rows(frame): return frame.eval('x > @cut')",
        "fit = smf.logit('y ~ I(x > cut)', frame).fit()",
        "formulas = ['y ~ 1', 'y ~ x', 'y ~ cut(x)']",
    ],
)
def test_a_cell_is_run_if_a_query_or_formula_names_what_it_binds(kind, use):
    assert running(f"{kind}\ncut = 1", f"{kind}\nother = 1", use) == [0, 2]


def test_play_is_run_if_it_draws_what_the_student_has_worked_out():
    assert running(SET_UP, "errors = 1", "# play\nplt.plot(errors)") == [0, 1, 2]


def test_all_play_is_run_once_the_global_generator_is_seeded():
    assert running(SET_UP, "np.random.seed(1)", "# play\nshown.sample(3)") == [0, 1, 2]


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
def test_skipping_illustrations_and_play_changes_no_grade(whole_course, name):
    assignment, chance = COURSE.assignments[name], random.Random(name)
    cells = [
        Cell(cell.kind, f"{cell.source}\ntried = 1")
        if cell.source in assignment.illustrations and chance.random() < 0.5
        else cell
        for cell in read_cells(made_up.student(assignment, chance).file)
    ]
    cells.append(Cell("code", "plt.hist([1, 2, 2])\nvars()"))
    needs_every_cell = Cell("code", "everything = list(vars())")
    skipped, run = (
        whole_course.submit(assignment, Submission(each)).result()
        for each in (cells, [*cells, needs_every_cell])
    )
    # The words may differ: the errors of a cell that is run are noted, and its figure is tried
    # for a step that was left blank.
    for exercise, result in run.exercises.items():
        other = skipped.exercises[exercise]
        assert (result.score, result.mistake) == (other.score, other.mistake), exercise


@pytest.mark.slow
def test_a_figure_that_is_drawn_at_the_end_of_the_notebook_still_counts(whole_course):
    assignment = COURSE.assignment("03")
    cells = made_up.cells(assignment)
    figure = cells.pop(assignment.steps["plot_the_scores"].cell)
    cells.append(Cell("code", figure.source.replace('check("plot_the_scores")', "")))
    result = whole_course.submit(assignment, Submission(cells)).result()
    assert result.exercises["plot_the_scores"].status == "correct"


@pytest.mark.slow
def test_a_figure_counts_in_the_place_of_a_step_that_draws_nothing(whole_course):
    assignment = Course(ROOT / "examples/auto_homework").assignment("auto")
    cells, index = made_up.cells(assignment), assignment.steps["explore"].cell
    cells.append(Cell("code", cells[index].source.replace('check("explore")', "")))
    cells[index] = assignment.released[index]
    result = whole_course.submit(assignment, Submission(cells)).result()
    assert result.exercises["explore"].status == "correct"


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
