"""Part credit and explanations as the grader gives them, on a small assignment of its own."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from grader.authoring.validate import problems
from grader.course import Course
from grader.errors import Refusal
from grader.execution import confinement
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from grader.scoring.suite import CheckSuite

MASTER = """import numpy as np

def shares(x):
    ### BEGIN SOLUTION
    return x / x.sum()
    ### END SOLUTION"""
CHECKS = """import numpy as np
import pytest
from grader.checks import assert_same

EXERCISES = {"shares": {"points": 2, "promises": {
    "they add up to 1": "PROMISE", "units do not matter": "result == again(x=2 * x)"
}}}

@pytest.mark.public
def test_shares_of_a_few_numbers(student, solution):
    for x in np.array([150.0, 430.0, 270.0]), np.array([610.0, 90.0, 330.0, 170.0]):
        assert_same(student.shares(x), solution.shares(x))

def test_shares_of_many_numbers(student, solution, rng):
    x = rng.uniform(100, 200, 9)
    assert_same(student.shares(x), solution.shares(x))

def test_shares_of_twelve_numbers(student):
    assert len(student.shares(np.full(12, 123.456))) == 12

@pytest.mark.minor
def test_shares_of_integers(student, solution):
    assert_same(student.shares(np.array([1, 2])), solution.shares(np.array([1, 2])))
"""
CATALOGUE = """from grader.checks import mistake, wrong

@mistake("one_added", "One is added to the total.")
def shares(x):
    return x / (x.sum() + 1)

@mistake("two_added", "Two is added to the total.", incidental=True)
def shares(x):
    return x / (x.sum() + 2)

@wrong("a near miss")
def shares(x):
    return x / x.sum() * 1.001

@wrong("a mistake in disguise")
def shares(x):
    return (x / (x.sum() + 1)).round(5)
"""
FAR_OFF = "return np.array([1 - np.sin(x[0]) ** 2, np.sin(x[0]) ** 2, 0, 0])[: len(x)]"


def write(root, promise="result.sum() == 1"):
    (root / "solutions/checks").mkdir(parents=True)
    nbformat.write(new_notebook(cells=[new_code_cell(MASTER)]), root / "solutions/parts.ipynb")
    (root / "solutions/checks/test_parts.py").write_text(CHECKS.replace("PROMISE", promise))
    (root / "solutions/checks/catalogue_parts.py").write_text(CATALOGUE)
    return Course(root).assignments["parts"]


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def grade(assignment):
    with Pool("seed", jobs=1) as pool:

        def run(body):
            cells = [Cell("code", f"import numpy as np\ndef shares(x):\n    {body}")]
            return pool.submit(assignment, Submission(cells)).result().exercises["shares"]

        if not confinement.available():
            pytest.skip("this machine cannot confine a process")
        yield run


@pytest.mark.parametrize(
    ("body", "score", "kind"),
    [
        ("return x / x.sum()", 2, None),
        ("return x / (x.sum() + 0.5)", 1, "line"),
        ("return (x / x.sum()).round(2)", 1, "line"),
        ("return (x / x.sum()).astype(x.dtype)", 1, "cases"),
        ("x /= x.sum(); return x", 1, "property"),
        ("return x / (x.sum() + 2)", 1, "mistake"),
        ("return x / (x.sum() + 1)", 0, "mistake"),
        ("return (x / (x.sum() + 1)).round(5)", 0, "mistake"),
        ("return x / x.sum() * 1.02", 0, "line"),
        ("x /= x.max(); return x", 0, "relation"),
        ("return x / x.mean()", 0, "line"),
        ("return x if len(x) == 12 else x / x.sum()", 0, "property"),
    ],
)
def test_half_is_for_edges_and_near_misses_and_never_for_a_misunderstanding(
    grade, body, score, kind
):
    result = grade(body)
    assert (result.score, result.explained_by) == (score, kind), result.message


def test_the_grader_marks_the_place_before_release_too(grade):
    result = grade("return x * x.sum()")
    assert "Look at the operator in `x * x.sum()`, on line 3" in result.public_message
    assert "return x * x.sum()\n" + " " * 16 + "^" * 11 in result.message


def test_nothing_of_a_hidden_input_is_told(grade):
    result = grade("assert len(x) < 12, x\n    return x / x.sum()")
    assert result.explained_by == "error" and "123.4" not in repr(result)


def test_unlisted_answers_that_behave_alike_share_a_digest(grade):
    one, alike, other = map(grade, ["return x / x.max()", "return x / max(x)", "return x / x[0]"])
    assert one.behaviour == alike.behaviour != other.behaviour


def test_wrong_entries_that_earn_half_or_are_explained_still_build(assignment):
    assert list(problems(CheckSuite(assignment, "build"))) == []


@pytest.mark.parametrize(
    ("promise", "words"),
    [("result.sum() == 2", "breaks the promise"), ("reslt.sum() == 1", "cannot be evaluated")],
)
def test_a_promise_that_the_solution_does_not_keep_is_refused(tmp_path, promise, words):
    with pytest.raises(Refusal, match=words):
        CheckSuite(write(tmp_path, promise), "build")


@pytest.mark.parametrize(
    ("symmetry", "words"),
    [
        ("result == again(x=x + 1)", "is broken by the solution"),
        ("result <= again(x=2 * x)", "must be one equation"),
    ],
)
def test_a_faulty_symmetry_is_reported_to_the_author(tmp_path, symmetry, words):
    suite = CheckSuite(write(tmp_path, symmetry), "seed")
    assert any(words in problem for problem in problems(suite))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (FAR_OFF, "`shares(x)` should equal `shares(2 * x)`"),
        (f"z = x * 2; {FAR_OFF}", "`z` is worked out"),
    ],
)
def test_the_grader_tells_of_a_symmetry_or_a_flaw_found_in_the_students_process(grade, body, words):
    result = grade(body)
    assert result.score == 0 and words in result.message
