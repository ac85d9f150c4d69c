"""What teachers of other subjects put in their masters and checks."""

import pytest

from grader.authoring import made_up
from grader.authoring.validate import problems
from grader.course import Course
from grader.errors import GraderFault, Refusal
from grader.execution.session import Session
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite
from tests.authoring.own import write
from tests.scoring.helpers import lost


def exercise(head, *body, given=""):
    lines = [given, "### BEGIN SOLUTION", *body, "### END SOLUTION"]
    return f"def {head}:\n" + "\n".join(f"    {line}" for line in lines)


CELLS = [
    "%matplotlib inline\nfrom datetime import *\nimport pandas as pd\n%time WEEK = 7",
    "RATES: dict = {}\nfor day in range(WEEK):\n    RATES[day] = 1\nRATES.update({6: 2})",
    exercise("rate(day)", "return RATES[day.weekday()]", given="assert isinstance(day, date)"),
    exercise("pay(days)", "return {day + timedelta(1): rate(day) for day in days}"),
    exercise("countdown(n)", "if n < 0:", "    raise ValueError('below 0')", "yield from range(n)"),
    exercise("daily(frame)", "return frame.groupby('day')[['x']].sum()"),
    exercise("binned(x)", "return x.groupby(pd.cut(x, [0, 2, 9])).sum()"),
    exercise("file_name()", "return 'sales.csv'"),
]
CHECKS = """from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from grader.checks import assert_same

DATA = Path(__file__).parents[1] / "data"


class TestRates:
    @pytest.mark.parametrize(("day", "wanted"), [(2, 1), (7, 2)])
    def test_rate(self, student, day, wanted):
        assert student.rate(date(2024, 1, day)) == wanted


@pytest.mark.public
def test_pay(student, solution, days):
    assert_same(student.pay(days), solution.pay(days))


def test_countdown(student):
    assert list(student.countdown(3)) == [0, 1, 2]
    with pytest.raises(ValueError, match="^below"):
        next(student.countdown(-1))


@pytest.mark.public
def test_daily(student, solution, days):
    frame = pd.DataFrame({"day": pd.to_datetime(days), "x": [1, 2]})
    assert_same(student.daily(frame), solution.daily(frame))


@pytest.mark.public
def test_binned(student, solution):
    assert_same(student.binned(pd.Series([1, 3, 4])), solution.binned(pd.Series([1, 3, 4])))


def test_file_name(student):
    assert (DATA / student.file_name()).read_text()
"""
CONFTEST = """import datetime, pytest
@pytest.fixture(scope="module")
def days():
    return [datetime.date(2024, 1, 2), datetime.date(2024, 1, 7)]
"""


def suite_for(root, cells=CELLS, checks=CHECKS):
    write(root, [cell.replace("\n", "\r\n") for cell in cells], checks)
    (root / "solutions/checks/conftest.py").write_text(CONFTEST, newline="\r\n")
    return CheckSuite(Course(root).assignment("money"), "seed")


def graded(suite, cells):
    with Session(suite.assignment, cells) as session:
        return score_notebook(suite, session)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return suite_for(tmp_path_factory.mktemp("course"))


def test_dates_generators_bins_magics_and_pytests_own_features_all_build(suite):
    assert list(problems(suite)) == []


def test_a_stub_with_given_lines_is_unanswered(suite):
    assert set(lost(graded(suite, suite.assignment.released)).values()) == {"unanswered"}


def test_a_stub_with_given_lines_left_below_the_answer_costs_nothing(suite):
    assert lost(graded(suite, [*suite.assignment.solution, *suite.assignment.released])) == {}


OWN_ERROR = """class Negative(ValueError): pass
def countdown(n):
    if n < 0: raise Negative('below zero')
    yield from range(n)"""


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        ("rate", "def rate(day): return 1", "wrong"),  # and `pay` follows through
        ("pay", "def pay(days): return {day: rate(day) for day in days}", "wrong"),
        ("countdown", OWN_ERROR, None),
        ("countdown", "def countdown(n):\n    while True: yield 0", "wrong"),
        ("daily", "def daily(f): return f.set_index('day').shift(freq='D')", "wrong"),
        ("binned", "def binned(x): return x.groupby(pd.cut(x, [0, 1, 9])).sum()", "wrong"),
        ("file_name", "def file_name(): return 'absent.csv'", "wrong"),
    ],
)
def test_each_answer_gets_its_due(suite, name, answer, status):
    result = graded(suite, made_up.cells(suite.assignment, {name: answer}))
    assert lost(result) == ({name: status} if status else {})


def test_a_check_that_the_solution_can_no_longer_pass_is_the_graders_fault(tmp_path):
    suite = suite_for(tmp_path)
    (tmp_path / "solutions/data/sales.csv").unlink()
    with pytest.raises(GraderFault):
        graded(suite, suite.assignment.solution)


@pytest.mark.parametrize(
    "check",
    [
        "async def test_rate_later(student): assert False",
        "def test_rate_parts(student, subtests): pass",
        "import unittest\nclass T(unittest.TestCase):\n    def test_rate_old(self): self.fail()",
    ],
)
def test_a_check_whose_failure_would_go_unseen_is_refused(tmp_path, check):
    with pytest.raises(Refusal, match="plain `def`"):
        suite_for(tmp_path, checks=CHECKS + check)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("### BEGIN HIDDEN TESTS\nassert WEEK == 7\n### END HIDDEN TESTS", "would be released"),
        ("# Begin solution here\nx = 1\n# End solution here", "line of its own"),
    ],
)
def test_markers_that_would_hide_nothing_are_refused(tmp_path, cell, words):
    with pytest.raises(Refusal, match=words):
        suite_for(tmp_path, [*CELLS, cell])


def test_a_solution_that_works_in_place_is_told_what_to_do(tmp_path):
    cells = [*CELLS, exercise("order(items)", "items.sort()")]
    with pytest.raises(Refusal, match="return a changed copy"):
        suite_for(tmp_path, cells, CHECKS + "def test_order(student): student.order([2, 1])")


@pytest.mark.parametrize(("file", "versions"), [("sales.csv", 2), ("another_weeks.csv", 1)])
def test_the_version_changes_with_the_data_that_is_read(tmp_path, file, versions):
    write(tmp_path)
    seen = set()
    for text in ("1", "2"):
        (tmp_path / "solutions/data" / file).write_text(text)
        seen.add(Course(tmp_path).assignment("money").version)
    assert len(seen) == versions


def test_pytests_fixtures_are_fresh_for_every_student(tmp_path):
    check = """
def test_rate_noted(student, tmp_path, monkeypatch):
    assert not list(tmp_path.iterdir())
    (tmp_path / "note").write_text("x")
    assert student.rate(date(2024, 1, 3)) == 1
"""
    suite = suite_for(tmp_path, checks=CHECKS + check)
    wrong = "def rate(day): return {2: 5, 6: 2}.get(day.weekday(), 1)"
    assert lost(graded(suite, made_up.cells(suite.assignment, {"rate": wrong}))) == {
        "rate": "wrong"
    }
    assert lost(graded(suite, suite.assignment.solution)) == {}


def test_a_fixture_that_replaces_one_of_ours_is_used(tmp_path):
    check = """
@pytest.fixture
def rng():
    return "the author's own"

def test_rate_seeded(student, rng):
    assert rng == "the author's own"
"""
    assert list(problems(suite_for(tmp_path, checks=CHECKS + check))) == []


def test_a_checks_file_that_cannot_be_imported_is_refused_with_the_line(tmp_path):
    with pytest.raises(Refusal, match="(?s)cannot be imported.*LIMIT = undefined.*NameError"):
        suite_for(tmp_path, checks=CHECKS + "LIMIT = undefined")
