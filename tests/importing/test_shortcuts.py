"""What is spared for speed, a second run or a library, changes no result and leaks nothing."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from benchmarks.peers.assignments import CLASS, SECRETS, graded, hidden
from grader.course import Course
from grader.course.limits import Limits
from grader.execution.spawn import spawn
from grader.records import Cell, Submission
from grader.scoring import cell_feedback
from grader.scoring.cell_scorer import score_by_cells
from grader.scoring.pool import Pool

RIGHT = CLASS["right"]
# Each keeps what a hidden test passed in, and repeats it in an error of a kind that is foreseen.
KEEPS = "seen = []\ndef mean(values):\n    seen.append(values)\n    return sum(values) / 3"
REPEATS = {
    kind: RIGHT | {"def mean": KEEPS, "def centre": f"def centre(values):\n    raise {kind}(seen)"}
    for kind in ("AssertionError", "NotImplementedError", "NameError")
}
REPEATS["in a cell"] = RIGHT | {"def mean": KEEPS, "# inches": "raise SyntaxError(seen)"}


def grade(assignment, cells):
    """The result, and how many processes it took."""
    started = []

    def launch():
        started.append(spawn(Limits(), []))
        return started[-1]

    return score_by_cells(assignment, Submission(cells), launch), len(started)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "student"),
    [
        *(("nbgrader", student) for student in ("blank", "visible", "syntax", "noisy")),
        ("otter", "syntax"),
    ],
)
def test_one_run_gives_the_result_that_two_would(imported, work, monkeypatch, tool, student):
    assignment, cells = imported.assignments[tool], work(tool, CLASS[student])
    result, runs = grade(assignment, cells)
    monkeypatch.setattr(cell_feedback, "_without_quoting", lambda notebook, graded: None)
    assert (runs, grade(assignment, cells)) == (1, (result, 2))


@pytest.mark.parametrize("tool", ["nbgrader", "otter"])
@pytest.mark.parametrize("student", REPEATS)
def test_an_error_that_only_looks_foreseen_is_not_quoted(imported, work, assess, tool, student):
    told = repr(assess(imported.assignments[tool], work(tool, REPEATS[student])))
    assert "[[1, 2, 6]" in told
    assert not [secret for secret in SECRETS if secret in told]


def test_the_public_line_below_a_hidden_one_is_the_one_that_is_shown(bring, assess):
    test = hidden("assert x < 31337") + "\nassert x > 0\nassert x > 1, 'Too small.'"
    assignment = bring(
        [graded("x = 2", "a", solution=True), graded(test, "q", points=1)]
    ).assignment
    message = assess(assignment, [Cell("code", "x = 1")]).exercises["q"].public_message
    assert message == "A public test fails: Too small.\nassert x > 1, 'Too small.'"


def test_a_figure_that_was_not_saved_is_drawn_for_the_marker(bring, assess):
    cells = [
        new_code_cell("import matplotlib.pyplot as plt"),
        graded(hidden("assert plt"), "q", points=1),
        new_markdown_cell("Draw a line."),
        graded("plt.plot([1])", "figure", solution=True, points=1),
    ]
    assignment = bring(cells).assignment
    work = [assignment.released[0], assignment.released[2], Cell("code", "plt.plot([1, 2])")]
    [picture] = assess(assignment, work).figures[3]
    assert picture.startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_rest_of_the_stack_is_loaded_once_a_file_needs_it_and_changes_no_result(
    bring, tmp_path
):
    cells = [graded("x = 2", "a", solution=True), graded(hidden("assert x == 2"), "q", points=1)]
    assignment = bring(cells).assignment
    probe = "import sys\nx = 2 if 'skl' + 'earn' in sys.modules else 0"
    answers = ["x = 2", probe, "from scipy.special import comb\nx = comb(2, 1)", probe, "x = 2"]
    with Pool("seed", jobs=1) as pool:
        pool.start(Course(tmp_path))
        results = [
            pool.submit(assignment, Submission([Cell("code", code)])).result() for code in answers
        ]
    assert [result.score for result in results] == [1, 0, 1, 1, 1]
    assert results[0] == results[-1]
