import numpy as np
import pytest

SHARES = "X * w / (X * w).sum(axis=1, keepdims=True)"
LOOP = """def f(X, w):
    '''Add up the rows.'''
    total = 0
    for row in X:
        {}
    return total
"""


@pytest.mark.parametrize(
    ("answer", "solution", "words"),
    [
        ("np.exp(X) @ w", "np.exp(X @ w)", "the brackets in `np.exp(X) @ w`"),
        ("X / w.sum() - 1", "X / (w.sum() - 1)", "the brackets in `X / w.sum() - 1`"),
        ("X.max(axis=0).sum()", "X.max(axis=1).sum()", "the axis that `X.max(axis=0)`"),
        ("X.var(axis=0) * w", "X.var(axis=0, ddof=1) * w", "the options of `X.var(axis=0)`"),
        ("X + w", "X + np.log(w)", "missing at `w`"),
        ("X.sum() / len(w)", "X.sum() / len(X)", "whether `w` is the variable"),
        ("X * w / (X * w).sum()", SHARES, "the axis that `(X * w).sum()`"),
        (LOOP.format("total = row @ w"), "(X @ w).sum()", "how `total = row @ w` updates"),
        (
            "def g(X):\n    return X - 2\ndef f(X, w):\n    return g(X) @ w",
            "(X + 2) @ w",
            "`X - 2`",
        ),
    ],
)
def test_the_place_and_the_kind_of_a_slip_are_found(explain, answer, solution, words):
    verdict = explain(answer, solution)
    assert verdict.explained_by == "line" and words in verdict.advice


@pytest.mark.parametrize(
    ("answer", "solution", "code"),
    [
        ("X * w ** 2", "X * w", "w ** 2"),  # not "the constant", though `w ** 1` passes
        ("(X * w).round(3) + w", "X * w + w", "(X * w).round(3)"),
        ("1 / (X @ w) + 1", "X @ w + 1", "1 / (X @ w)"),  # not "the operator"
        ("X * ((X > 1) * w)", "X * w", "(X > 1) * w"),  # not "the comparison"
        ("X + np.quantile(X, w[0] / 2)", "X + w[0] / 2", "np.quantile(X, w[0] / 2)"),
    ],
)
def test_code_that_should_go_is_not_blamed_on_an_edit_that_disables_it(
    explain, answer, solution, code
):
    assert f"whether every part of `{code}` belongs there" in explain(answer, solution).advice


def test_edits_that_the_examples_cannot_tell_apart_are_all_named(explain):
    verdict = explain("X * X - X - w", "X * X - (X - w)")
    assert "the operator in `X * X - X - w`" in verdict.advice
    assert "or at the brackets in this expression" in verdict.advice


def test_an_edit_that_makes_up_for_a_slip_on_another_line_is_shown_with_that_line(explain):
    answer = "def f(X, w):\n    gap = w - X\n    return X * X + gap"
    verdict = explain(answer, "X * X + (X - w)")
    assert "`w - X`, on line 2, or at the operator in `X * X + gap`, on line 3" in verdict.advice
    assert [line.strip() for line in verdict.example.split("\n")[2:5:2]] == ["^" * 5, "^" * 11]


def test_an_edit_that_also_mends_the_edges_is_preferred(explain):
    answer = "def f(X, w):\n    low = X - X.max()\n    return np.exp(low) / np.exp(X).sum()"
    edge = np.array([[900.0, 901.0]]), np.ones(2)
    verdict = explain(answer, "np.exp(X - X.max()) / np.exp(X - X.max()).sum()", edge=edge)
    assert "whether `X` is the variable" in verdict.advice and "on line 3" in verdict.advice


def test_the_code_is_shown_with_the_place_marked_and_without_the_edit(explain):
    verdict = explain("def f(X, w):\n    größe = X - w  # é\n    return größe * X", "(X + w) * X")
    assert "  2      größe = X - w  # é\n                 ^^^^^\n" in verdict.example
    assert "X + w" not in verdict.advice + verdict.example


def test_two_slips_are_found_when_an_edit_leaves_a_known_mistake_or_a_relation(explain):
    known = explain("(X - w) / X", "(X + w) * X", [("divided", "(X + w) / X")])
    assert "`X - w`" in known.advice and "<divided>" in known.advice and known.mistake is None
    scaled = explain("(X - w) * X / len(X)", "(X + w) * X")
    assert "`X - w`" in scaled.advice and "1/n times" in scaled.advice


def test_an_edit_that_may_only_turn_one_slip_into_another_gives_just_the_place(explain):
    solution, known = "np.sin(X * np.tan(w))", [("other", "np.sin(X * np.cos(w + 1))")]
    advice = explain("np.sin(X * np.cos(w - 1))", solution, known).advice
    assert advice.startswith("Look at `w - 1`, on line 2.") and "<other>" not in advice


def test_an_edit_that_only_cuts_off_a_faulty_line_is_not_shown(explain):
    answer = "def f(X, w):\n    step = np.sin(9 * X)\n    return X * w + step"
    verdict = explain(answer, "X * w + np.cos(7 * X)", [("no step", "X * w")])
    assert verdict.explained_by != "line"


def test_the_sound_half_of_a_sum_is_not_blamed_for_the_sign_of_the_other(explain):
    advice = explain("(np.log(w / X) + X) / len(X)", "np.log(X / w) + X").advice
    assert "it is -1/n" not in advice and "entry is 1/n times" in advice


def test_an_edit_that_only_supplies_the_sign_of_the_whole_is_not_shown(explain):
    verdict = explain("X * (1 - w) * X", "-X * (1 - w)", [("squared", "-X * (1 - w) * X")])
    assert "Look at" not in verdict.advice and "with its sign reversed" in verdict.advice


def test_a_factor_that_only_makes_floats_of_integers_is_not_shown(explain):
    answer = "def f(X, w):\n    out = X.copy()\n    out[:] = X * w\n    return out"
    verdict = explain(answer, "X * w", edge=(np.array([[1, 3]]), np.full(2, 0.3)))
    assert "factor" not in verdict.advice and "wrong at an edge" in verdict.advice


def test_a_size_that_is_unpacked_and_never_read_is_tried(explain):
    answer = "def f(X, w):\n    n, p = X.shape\n    return np.sin(X[:p].sum())"
    assert "whether `p` is the variable" in explain(answer, "np.sin(X[: len(X)].sum())").advice


def test_a_shape_is_blamed_where_it_is_used(explain):
    answer = "def f(X, w):\n    z = X @ w\n    return X * np.exp(z)"
    verdict = explain(answer, "X * np.exp(X @ w)[:, None]")
    assert "the shape of `np.exp(z)`, on line 3" in verdict.advice


def test_an_edit_must_pass_every_ordinary_example(explain):
    # `X.sum() / 2` is right on the first example alone.
    assert (
        explain("X.sum() / 3 + w[0]", "X.sum() / np.ceil(X.size / len(X)) + w[0]").explained_by
        != "line"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "n = 0\n    while n < 3:\n        n = n + 1",
        "n = 0\n    while n < 3:\n        try: n += 1\n        except: pass",
        "n = 3\n    while n < 100:\n        n = n + n",
        "a = [1]\n    while len(a) < 5:\n        a = a + a",
        "n = np.arange(0, 1, 0.01).sum() + np.r_[0:1:0.01].sum()",
        "n = np.linalg.lstsq(X / (X - 0 * X), X[:, 0])[0]",
    ],
)
def test_edits_that_would_never_finish_are_stopped_in_silence(explain, capfd, lines):
    answer = f"def f(X, w):\n    {lines}\n    return np.sin(9 * X) * w"
    assert "small change" not in explain(answer, "X * w * np.tan(X)").advice
    assert capfd.readouterr() == ("", "")


def test_trying_edits_prints_nothing_and_changes_no_variable(explain, capsys):
    function = explain.define(
        "calls, log, rng = 0, [], np.random.default_rng(1)\n"
        "def note():\n    log.append(rng.random() + np.random.rand())\n"
        "def f(X, w):\n    global calls\n    calls += 1\n    note()\n    print('hi')\n"
        "    return X - w"
    )
    np.random.seed(0)
    assert explain(function, "X + w").explained_by == "line"
    # All that happened is the three calls on the examples.
    notebook = function.__globals__
    assert (notebook["calls"], len(notebook["log"])) == (3, 3)
    assert notebook["rng"].random() == np.random.default_rng(1).random(4)[-1]
    assert np.random.rand() == np.random.RandomState(0).rand(4)[-1]
    assert capsys.readouterr().out == "hi\n" * 3


@pytest.mark.parametrize(
    "line",
    [
        "with open(PATH, 'a') as file: file.write('x')",
        "FILE.write('x'); FILE.flush()",
        "from pathlib import Path; Path(PATH).write_text(Path(PATH).read_text() + 'x')",
    ],
)
def test_an_answer_that_writes_a_file_is_not_run_again(explain, tmp_path, line):
    path = tmp_path / "log.txt"
    with path.open("a") as file:
        source = f"def f(X, w):\n    {line}\n    return X - w"
        explain(explain.define(source, {"PATH": str(path), "FILE": file}), "X + w")
    assert path.read_text() == "xxx"


def test_a_deletion_that_makes_up_for_a_call_that_covers_too_much_is_shown_with_it(explain):
    verdict = explain("np.sqrt(np.exp(X / (2 * w)) / w)", "np.exp(X / (2 * w)) / np.sqrt(w)")
    assert "the brackets in `np.sqrt(" in verdict.advice


def test_a_few_labels_do_not_justify_deleting_the_only_use_of_a_variable(explain):
    answer = "def f(X, w):\n    m = X.mean(axis=0)\n    return (X - m > w).astype(int)[0]"
    assert "belongs there" not in explain(answer, "(X > w).astype(int)[0]").advice


def test_a_least_value_that_starts_at_zero_is_blamed_on_the_zero(explain):
    answer = """def f(X, w):
    best, lowest = w[0], 0
    for value in X[:, 0]:
        if value < lowest:
            best, lowest = value, value
    return best"""
    assert "the constant `0`" in explain(answer, "X[:, 0].min()").advice


def test_a_tolerance_is_not_blamed_when_the_slip_is_in_what_it_tests(explain):
    answer = """def f(X, w):
    for _ in range(9):
        w = old = np.cos(w)
        if np.abs(w - old).max() < 1e-9:
            break
    return w"""
    solution = "np.cos(" * 9 + "w" + ")" * 9
    assert "small constant" not in explain(answer, solution).advice
