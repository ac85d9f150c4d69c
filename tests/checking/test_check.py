import pytest

from tests.scoring.helpers import NEGATED, RIGHT, gradient_that


@pytest.fixture
def run(capsys):
    def in_notebook(*cells):
        namespace = {"__name__": "__main__"}
        exec(
            "import numpy as np\nfrom scipy.special import expit\nfrom course_utils import check",
            namespace,
        )
        for cell in cells:
            exec(cell, namespace)
        return capsys.readouterr().out

    return in_notebook


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (RIGHT, "gradient: passes all"),
        (NEGATED, "step 3."),
        (gradient_that("raise NotImplementedError"), "not answered yet"),
        (gradient_that("print(beta)"), "returned nothing"),
        (gradient_that("return 1 / 0"), "ZeroDivisionError on line 2"),
        (gradient_that("raise SystemExit"), "SystemExit"),
        (gradient_that("raise KeyboardInterrupt"), "could not finish"),
        (gradient_that("X.T @ y", "raise NotImplementedError"), "Delete that line"),
        (
            gradient_that("g = X.T @ (y - expit(X @ beta)); y[0] = 9; return g"),
            "changed its arguments",
        ),
        ("def gradient(beta): return beta", "TypeError"),
        ("gradient = lambda b, X, y: X.T @ (y - expit(X @ b))", "gradient: passes all"),
        ("gradient = np.zeros(2)", "pass a function, not its result"),
    ],
)
def test_check_says_what_happened_and_never_raises(run, answer, words):
    assert words in run(answer, "check(gradient)")


@pytest.mark.parametrize(
    ("line", "tip"),
    [
        ("return X @ y", "Print both shapes: is one transposed"),
        ("return X * y", "lines shapes up from the right"),
        ("return beta ^ 2", "A power is written `**`"),
        ("return 1 if y > 0 else 0", "take one value, not an array"),
        ("return 1 - list(y)", "A list does no arithmetic"),
        ("return list(y) * 0.5", "A list does no arithmetic"),
        ("return np.hstack([y, X])", "makes a vector into a column"),
        ("return sigmoid(X @ beta)", "Check the spelling"),
    ],
)
def test_check_marks_the_line_that_raised_and_explains_a_common_error(run, tmp_path, line, tip):
    cell = tmp_path / "cell.py"
    cell.write_text(gradient_that(line))
    reply = run(compile(cell.read_text(), cell, "exec"), "check(gradient)")
    assert f"  2      {line}\n" in reply and "^" in reply and tip in reply


def test_a_caller_is_sent_back_to_its_wrong_helper(run):
    step = "def newton_step(beta, X, y): return beta + gradient(beta, X, y)"
    assert "uses `gradient`, which does not pass yet" in run(NEGATED, step, "check(newton_step)")


def test_every_option_of_a_concept_question_gets_the_same_reply(run):
    replies = {run(f"why_take_logs = {c!r}", "check('why_take_logs')") for c in "abcd"}
    assert len(replies) == 1
    assert "one of" in run("why_take_logs = 'e'", "check('why_take_logs')")


def test_check_works_after_a_change_of_directory(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "passes all" in run(RIGHT, "check(gradient)")


def test_an_answer_stays_text_in_the_rich_display():
    from course_utils.checking.check import Report

    assert "<script>" not in Report("failed", "<script>", "`<script>`", "<script>")._repr_html_()
