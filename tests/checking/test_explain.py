import numpy as np
import pandas as pd
import pytest

from course_utils.checking.compare import Rule
from course_utils.checking.explain.relations import relation_between
from course_utils.checking.explain.show import side_by_side

SHARES = "X * w / (X * w).sum(axis=1, keepdims=True)"
SCORES = "np.log(X) * w + w"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("-(X * w)", "with its sign reversed"),
        ("X * w / 2", "1/2 times the right value"),
        ("-X * w / len(X)", "-1/n times the right value, where n is the number of rows of `X`"),
        ("X * w / len(w)", "1/n times the right value, where n is the number of columns of `X`"),
        ("X * w + 3", "3 more than the right value"),
        ("X * w + w.sum()", "off by one common amount"),
        ("(X * w).T", "the right value transposed"),
        ("(X * w).T * 2", "transposed, and apart from that every entry is 2 times"),
        ("(X * w)[::-1]", "in reverse order"),
        ("(X * w).round(2)", "rounded to 2 decimal places"),
        ("(X * w).sum(axis=0)", "only the sum over the rows of the right value"),
        ("(X * w)[1:]", "without its first row"),
        ("X * (w + 1e-4)", "within 1%"),
        ("X * w * w", "each column is off by a factor of its own"),
        ("X * w * np.sign(X - 2)", "the right sizes, but not all of them have the right sign"),
    ],
)
def test_a_relation_to_the_right_result_is_stated(explain, answer, words):
    verdict = explain(answer, "X * w", searches=False)
    assert verdict.explained_by == "relation" and words in verdict.advice


def test_a_relation_that_holds_on_only_one_example_is_not_stated(explain):
    verdict = explain("X * w * 2 if len(w) == 2 else np.sin(9 * X)", "X * w", searches=False)
    assert verdict.explained_by is None


def test_an_infinite_factor_relates_nothing(explain):
    verdict = explain("np.sin(9 * X)", "X * w - (X * w)[0, 0]", searches=False)
    assert verdict.explained_by is None


@pytest.mark.parametrize(
    ("answer", "solution", "words"),
    [
        ("np.r_[9 * X[0, 0], -w]", "np.r_[X.sum(), w]", "leaving the first entry aside"),
        ("np.tanh(X - 2)", "X - 2", "of the right sign, but too close to 0"),
        ("np.sqrt(X[:, 0]) + 0.4", "X[:, 0]", "rank as the right ones do"),
        ("3 / X[:, 0] ** 2", "X[:, 0]", "rank in reverse"),
    ],
)
def test_a_weaker_relation_is_stated_where_no_formula_fits(explain, answer, solution, words):
    assert words in explain(answer, solution, searches=False).advice


def test_a_fault_in_the_kind_of_entries_is_stated_only_if_every_failure_has_it(explain):
    always = explain("(np.sin(9 * X) * 9).astype(int)", "X * w", searches=False)
    once = explain("(np.sin(9 * X) * 9).astype(int if len(w) == 2 else float)", "X * w")
    assert "whole numbers" in always.advice and "whole numbers" not in once.advice


def test_a_mistake_that_may_match_by_chance_is_only_suggested(explain):
    labels = explain("w[0] > 9", "w[0] > 0", [("reversed", "w[0] < 0")])
    numbers = explain("X / w", "X * w", [("divided", "X / w")])
    assert 'See whether this fits your code: "<reversed>"' in labels.advice
    assert numbers.advice == "<divided>"


def test_a_pass_that_may_be_luck_is_not_offered_as_a_clue(explain):
    verdict = explain("0", "len(w) - 2", searches=False)
    assert "by luck" in verdict.advice and "clue" not in verdict.advice


def test_a_pass_that_any_answer_would_get_explains_nothing(explain):
    verdict = explain("np.sin(9 * w[1:])", "w[1:]", searches=False, up_to="scale")
    assert verdict.explained_by is None


def test_a_pass_within_a_loose_tolerance_may_be_luck(explain):
    answer = "X * w + (0.001 if len(w) == 2 else np.sin(9 * X))"
    assert "by luck" in explain(answer, "X * w", searches=False, floor=0.01).advice


def test_small_counts_that_happen_to_be_equally_far_off_give_no_formula(explain):
    assert "3 more" not in explain("len(w) + 3", "len(w)", searches=False).advice


def test_a_dictionary_in_place_of_an_array_is_called_one(explain):
    assert "returns a dict, not an array" in explain("dict(enumerate(w))", "w").advice


def test_the_wrong_part_of_a_pair_is_named(explain):
    verdict = explain("X.sum(), w / 2", "X.sum(), w", searches=False)
    assert "the first value is right" in verdict.advice and "1/2 times" in verdict.advice


@pytest.mark.parametrize("answer", ["(X * w * w).round(3)", "(X * w * w)[None]"])
def test_a_mistake_is_named_under_rounding_or_a_spare_axis(explain, answer):
    verdict = explain(answer, "X * w", [("squared", "X * w * w")])
    assert (verdict.explained_by, verdict.mistake.name) == ("mistake", "squared")


def test_a_mistake_is_named_whatever_the_size_of_its_epsilon(explain):
    edge = np.array([[1e-300, 1.0]]), np.ones(2)
    mistakes = [("clipped", "np.log(np.clip(X, 1e-10, None))")]
    verdict = explain("np.log(np.clip(X, 1e-9, None))", "np.log(X)", mistakes, edge)
    assert verdict.mistake.name == "clipped"


def test_a_transposed_result_that_also_lacks_a_term_is_not_merely_transposed(explain):
    mistakes = [("transposed", f"({SCORES}).T")]
    assert explain("(np.log(X) * w).T", SCORES, mistakes, up_to="row constant").mistake is None
    assert explain(f"({SCORES}).T", SCORES, mistakes, up_to="row constant").mistake is not None


def test_a_tiny_result_is_not_the_mistake_that_returns_zeros(explain):
    mistakes = [("start", "0 * w")]
    assert explain("w * 1e-12", "w", mistakes, searches=False).mistake is None
    assert explain("w - w", "w", mistakes).mistake.name == "start"


def test_a_multiple_of_a_known_mistake_is_put_as_two_possible_slips(explain):
    verdict = explain("-X * w * w", "X * w", [("squared", "X * w * w")], searches=False)
    assert "may be two slips" in verdict.advice and "<squared>" in verdict.advice
    assert verdict.mistake is None


def test_a_broken_promise_is_shown_with_the_entry_that_breaks_it(explain):
    promises = {"each row adds up to 1": "result.sum(axis=1) == 1"}
    verdict = explain("np.sin(9 * X)", SHARES, promises=promises, searches=False)
    assert verdict.explained_by == "property"
    assert "each row adds up to 1" in verdict.advice and "at index 0" in verdict.advice


def test_a_promise_is_a_check_where_right_answers_may_differ(explain):
    rule = {"up_to": "scale", "promises": {"it has length 1": "np.linalg.norm(result) == 1"}}
    assert explain("-w / np.linalg.norm(w)", "w / np.linalg.norm(w)", **rule).passed
    verdict = explain("w", "w / np.linalg.norm(w)", searches=False, **rule)
    assert "it has length 1" in verdict.advice


def test_the_passing_examples_are_set_against_the_failing_ones(explain):
    verdict = explain("X[:, 0] * w[0] + X[:, 1] * w[1]", "X @ w")
    assert verdict.explained_by == "cases"
    assert "right with 2 columns, but wrong with 3 columns and with 4 columns" in verdict.advice


def test_dividing_integers_in_place_is_explained(explain):
    answer = "def f(X, w):\n    total = X.sum(axis=0)\n    total /= len(X)\n    return total"
    verdict = explain(answer, "X.mean(axis=0)", edge=(np.array([[1], [2]]), np.ones(1)))
    assert verdict.explained_by == "error"
    assert "TypeError on line 3" in verdict.advice and "array of integers" in verdict.advice


def test_answers_that_give_the_same_results_have_one_behaviour(explain):
    one, alike, other = (
        explain(answer, "X * w", searches=False).behaviour
        for answer in ("X / w", "X * (1 / w)", "X + w")
    )
    assert one == alike != other


@pytest.mark.parametrize(
    "answer",
    [
        "{1: [2], 3: None}",
        "[[1], [2, 3]]",
        "'text'",
        "(X, 'a', None)",
        "np.empty((0, 3))",
        "X * 1j",
    ],
)
@pytest.mark.parametrize("solution", ["X * w", "w.sum()", "X, w", "{'a': w.sum()}", "['a', 'b']"])
def test_a_result_of_any_form_fails_with_its_example(explain, answer, solution):
    verdict = explain(answer, solution, searches=False)
    assert not verdict.passed and "expected" in verdict.example


TABLE = pd.DataFrame({"day": ["Mon", "Tue", "Wed"], "riders": [3.0, 1.0, 2.0]})
MEANS = TABLE.groupby("day")["riders"].mean()


@pytest.mark.parametrize(
    ("mine", "right", "sentence"),
    [
        (MEANS.sort_values(), MEANS, "It has the right rows in another order."),
        (MEANS.rename(str.upper), MEANS, "It has the right values, but other labels on its rows."),
        (TABLE.sort_values("riders"), TABLE, "It has the right rows in another order."),
        (TABLE.assign(riders=0.0), TABLE, "It is right but for the column `riders`."),
        (TABLE[["day"]], TABLE, "It lacks the column `riders`."),
        (TABLE.assign(secret=1), TABLE, "It has more columns than it should."),
        (TABLE[:2], TABLE, "It has fewer rows than it should."),
        (MEANS * 2, MEANS, ""),
    ],
)
def test_a_table_from_a_hidden_check_is_explained_without_its_values(mine, right, sentence):
    assert relation_between(mine, right, Rule(), is_shown=False, is_hidden=True) == sentence


def changed(values, index, by):
    values = values.copy()
    values[index] += by
    return values


LONG = np.linspace(1, 2, 5000)


@pytest.mark.parametrize(
    ("mine", "right"),
    [
        (0.0455, 0.04550000026),
        ((2.0, np.array([0.0455])), (2.0, np.array([0.04550003]))),
        (np.array([1e9, 0.0]), np.array([1e9, 1e-8])),
        (changed(LONG, 2500, 1), LONG),
        (pd.DataFrame({"x": changed(LONG, 2500, 1)}), pd.DataFrame({"x": LONG})),
        (["Up"] * 900 + ["Down"], ["Up"] * 901),
    ],
)
def test_values_that_differ_are_never_printed_alike(mine, right):
    rows = dict(side_by_side(mine, right))
    assert rows["returned"] != rows["expected"] or "should be" in rows["differs"]


def test_nan_is_not_taken_for_a_mistake_that_gives_infinities(explain):
    known = [("log of zero", "X * -np.inf")]
    assert explain("X * np.nan", "X * w", known, searches=False).mistake is None
    assert explain("X * np.inf", "X * w", known, searches=False).mistake


def test_a_few_class_codes_are_not_said_to_be_a_product(explain):
    verdict = explain("len(w) % 2", "np.array([1, len(w) % 2])", searches=False)
    assert "only the last entry" in verdict.advice


def test_a_part_is_not_blamed_if_only_one_of_several_examples_is_wrong_there(explain):
    always = explain("X * np.r_[w[:-1], 9]", "X * w", searches=False)
    once = explain("X * np.r_[w[:-1], 9 if len(w) == 2 else w[-1]]", "X * w", searches=False)
    assert "the first column is right" in always.advice
    assert "but for" not in once.advice and "column is right" not in once.advice


def test_a_branch_that_returns_nothing_is_found_behind_another_failure(explain):
    answer = "def f(X, w):\n    if len(w) == 2:\n        return np.sin(9 * X)"
    assert "returns nothing" in explain(answer, "X * w", searches=False).advice
