"""A right analysis stays right with the student's own columns, literals and experiments in it."""

import pytest

from course_utils.checking.history import code_of
from course_utils.checking.steps import try_checks
from course_utils.checking.workbook import Workbook
from grader.authoring import made_up
from grader.authoring.public_checks import PublicExamples
from grader.course import Course
from grader.execution.session import Session
from grader.records import Cell
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite
from tests.authoring.own import write
from tests.scoring.helpers import lost


def step(name, code):
    return f'### BEGIN SOLUTION\n{code}\n### END SOLUTION\ncheck("{name}")'


CELLS = [
    """import matplotlib.pyplot as plt
import pandas as pd
from course_utils import check
trees = pd.DataFrame({"age": [9, 30, 52], "girth": [1.0, 2.5, 4.0], "height": [3, 11, 14]})""",
    step("columns", 'columns = ["age", "girth"]'),
    step("old", 'trees["is_old"] = trees["age"] > 20'),
    step("veterans", 'veterans = trees[trees["is_old"]].drop(columns="is_old")'),
    step("means", "means = veterans[columns].mean()"),
    step("largest", "largest = trees[columns].max()"),
    'plt.plot(trees["age"])',
    "# Now plot height against age.",
    step("picture", 'plt.scatter(trees["age"], trees["height"])'),
]
CHECKS = """import pytest

from grader.checks import assert_same, drawn

EXERCISES = {"columns": {"choice": True}}


@pytest.mark.public
def test_old(student, solution):
    assert_same(student.trees, solution.trees)


@pytest.mark.public
def test_veterans(student, solution):
    assert_same(student.veterans, solution.veterans)


@pytest.mark.public
def test_means(student, solution):
    assert_same(student.means, solution.means)


def test_columns_are_two(student):
    assert len(student.columns) == 2


def test_largest(student, solution):
    assert_same(student.largest, solution.largest)


def ages_and_heights(notebook):
    return notebook.trees["age"], notebook.trees["height"]


def test_picture(student):
    assert student.columns and drawn(student).has_points(*ages_and_heights(student))
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    root = tmp_path_factory.mktemp("trees")
    write(root, CELLS, CHECKS, illustrations=[CELLS[-3]])
    return CheckSuite(Course(root).assignment("money"), "a seed")


@pytest.fixture(scope="module")
def check(suite):
    examples = PublicExamples(suite)

    def check(name, answers):
        cells = made_up.cells(suite.assignment, answers)
        cells = cells[: suite.assignment.exercises[name].cell + 1]
        with Session(suite.assignment, cells) as session:
            history = [code_of(cell.source) for cell in cells if cell.kind == "code"]
            book = Workbook(session.namespace, history, examples.fingerprints)
            return try_checks(examples.example_sets[name], book)

    return check


def grade(suite, cells):
    with Session(suite.assignment, cells) as session:
        return score_notebook(suite, session)


OWN_COLUMNS = [
    'trees["ratio"] = trees["height"] / trees["girth"]',
    'trees.loc[trees.age > 10, "note"] = "tall"',
    "trees = trees.assign(one=1, ratio=trees.height / trees.girth)",
    'trees.insert(0, "number", [1, 2, 3])',
    'trees["year"] = pd.to_datetime(trees["age"]).dt.year',
]


@pytest.mark.parametrize("code", OWN_COLUMNS)
def test_a_column_of_the_students_own_costs_nothing(suite, check, code):
    answers = {"old": f'{code}\ntrees["is_old"] = trees["age"] > 20'}
    assert lost(grade(suite, made_up.cells(suite.assignment, answers))) == {}
    assert check("old", answers).state == check("veterans", answers).state == "passed"


@pytest.mark.parametrize(
    "code",
    [
        'veterans = trees[trees["is_old"]]',
        'veterans = trees[trees["is_old"]].drop(columns="is_old").reset_index()',
        'veterans = trees.drop(columns="is_old").assign(own=1)',
    ],
)
def test_a_column_that_was_to_be_dropped_or_came_by_accident_still_counts(suite, check, code):
    cells = made_up.cells(suite.assignment, {"veterans": code})
    assert list(lost(grade(suite, cells))) == ["veterans"]
    assert check("veterans", {"veterans": code}).state == "failed"


def test_a_column_that_the_master_makes_later_may_be_made_early(tmp_path):
    cells = [*CELLS[:2], step("tall", 'tall = trees[trees["height"] > 5]'), CELLS[2]]
    checks = CHECKS[: CHECKS.index("@pytest.mark.public\ndef test_veterans")]
    checks += "def test_tall(student, solution):\n    assert_same(student.tall, solution.tall)\n"
    write(tmp_path, cells, checks + "def test_columns(student):\n    assert student.columns\n")
    suite = CheckSuite(Course(tmp_path).assignment("money"), "a seed")
    early = 'tall = trees[trees["height"] > 5].assign(is_old=True)'
    assert lost(grade(suite, made_up.cells(suite.assignment, {"tall": early}))) == {}


def test_rows_may_be_sorted_where_the_solution_leaves_them_in_order(suite, check):
    look = 'trees = trees.sort_values("age", ascending=False)\n'
    right = {"old": look + 'trees["is_old"] = trees["age"] > 20'}
    wrong = {"old": look + 'trees["is_old"] = [False, True, True]'}
    assert lost(grade(suite, made_up.cells(suite.assignment, right))) == {}
    assert list(lost(grade(suite, made_up.cells(suite.assignment, wrong)))) == ["old"]
    assert (check("old", right).state, check("old", wrong).state) == ("passed", "failed")


@pytest.mark.parametrize(("across", "is_right"), [("years", True), ("girth", False)])
def test_a_figure_may_be_drawn_from_data_that_was_renamed_for_it(suite, across, is_right):
    code = 'trees.rename(columns={"age": "years"}, inplace=True)\n'
    code += f'trees.plot.scatter("{across}", "height")'
    failed = lost(grade(suite, made_up.cells(suite.assignment, {"picture": code})))
    assert list(failed) == ([] if is_right else ["picture"])


@pytest.mark.parametrize(
    ("before", "is_doubted"),
    [
        ("trees = trees.head(2)", True),
        ('trees["age"] = sorted(trees["age"], reverse=True)', True),
        ('trees["note"] = "tall"', False),
        ("pass", False),
    ],
)
def test_a_figure_that_passes_only_on_overwritten_data_is_doubted(suite, before, is_doubted):
    code = f'{before}\nplt.scatter(trees["age"], trees["height"])'
    picture = grade(suite, made_up.cells(suite.assignment, {"picture": code})).exercises["picture"]
    assert picture.status == "correct"
    assert (picture.doubt and picture.doubt.kind) == ("overwritten_data" if is_doubted else None)


@pytest.mark.parametrize(
    ("code", "is_right"),
    [("total = round(share * 7, 3)", True), ("total = round(share * 7, 1)", False)],
)
@pytest.mark.parametrize("share", ["1 / 3", "round(1 / 3, 3)"])
def test_a_step_may_be_rounded_and_a_later_one_build_on_that(tmp_path, share, code, is_right):
    cells = [CELLS[0], step("share", "share = 1 / 3"), step("total", "total = share * 7")]
    checks = "from grader.checks import assert_same\n"
    for name in ("share", "total"):
        checks += f"def test_{name}(student, solution):\n"
        checks += f"    assert_same(student.{name}, solution.{name})\n"
    write(tmp_path, cells, checks)
    suite = CheckSuite(Course(tmp_path).assignment("money"), "a seed")
    cells = made_up.cells(suite.assignment, {"share": f"share = {share}", "total": code})
    assert list(lost(grade(suite, cells))) == ([] if is_right else ["total"])


def test_a_choice_that_a_given_cell_has_used_may_be_set_again(tmp_path):
    dealt = 'if ready("columns"):\n    kept = trees[columns]'
    cells = [CELLS[0] + "\nfrom course_utils import ready", CELLS[1], dealt]
    checks = CHECKS[: CHECKS.index("@pytest.mark.public")]
    checks += "def test_means(student, solution):\n    assert_same(student.means, solution.means)\n"
    checks += "def test_columns(student):\n    assert student.columns\n"
    write(tmp_path, [*cells, step("means", "means = kept.mean()")], checks)
    suite = CheckSuite(Course(tmp_path).assignment("money"), "a seed")
    cells = made_up.cells(suite.assignment, {})
    cells.insert(suite.assignment.exercises["means"].cell, Cell("code", 'columns = ["height"]'))
    assert lost(grade(suite, cells)) == {}


TYPED = [
    'means = veterans[["height", "age"]].mean()',
    'means = veterans["height age".split()].mean()',
    'means = veterans[columns].mean()[["height", "age"]]',
]


@pytest.mark.parametrize("code", TYPED)
def test_a_choice_that_is_typed_again_is_not_called_wrong(suite, check, code):
    answers = {"columns": 'columns = ["height", "age"]', "means": code}
    assert lost(grade(suite, made_up.cells(suite.assignment, answers))) == {}
    report = check("means", answers)
    assert report.state == "answered" and "use `columns`" in report.message


@pytest.mark.parametrize("code", ["veterans.mean()", "veterans[columns].max()"])
def test_a_wrong_use_of_a_choice_is_still_called_wrong(check, code):
    answers = {"columns": 'columns = ["height", "age"]', "means": f"means = {code}"}
    assert check("means", answers).state == "failed"


@pytest.mark.parametrize("name", ["means", "largest"])
@pytest.mark.parametrize(("choice", "is_allowed"), [('"age", "height"', True), ('"age"', False)])
def test_a_step_is_graded_on_the_choice_in_force_if_that_is_allowed(
    suite, name, choice, is_allowed
):
    cells = made_up.cells(suite.assignment)
    index = suite.assignment.steps[name].cell
    cells[index] = Cell("code", f"columns = [{choice}]\n{cells[index].source}")
    failed = lost(grade(suite, cells))
    assert failed == {} if is_allowed else name in failed


def test_a_slip_after_a_change_of_choice_costs_that_step_alone(suite):
    answers = {"means": 'columns = ["age", "height"]\nmeans = veterans[columns].min()'}
    assert list(lost(grade(suite, made_up.cells(suite.assignment, answers)))) == ["means"]


def test_an_edited_illustration_is_no_attempt_at_the_figure_below_it(suite):
    cells = made_up.cells(suite.assignment)
    cells[-3], cells[-1] = Cell("code", 'plt.plot(trees["girth"])'), suite.assignment.released[-1]
    assert grade(suite, cells).exercises["picture"].status == "unanswered"
