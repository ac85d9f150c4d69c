import pytest

from grader.course.written import RubricBullet
from grader.errors import Refusal
from grader.inspection import renamed_questions
from tests.inspection.samples import MODEL, PLOT, PROMPT, WHY, marked


def test_a_question_runs_from_its_heading_to_its_last_written_answer(homework):
    why, plot = homework.written.values()
    assert (why.name, why.prompt, why.model_answer, why.has_code) == (WHY, PROMPT, MODEL, False)
    assert (plot.name, plot.title_name, plot.prompt) == (PLOT, "how_wide_is_it", "Draw the values.")
    names = [homework.cell_names[index] for index in plot.cells]
    assert names == ["plot", "values", "counts", "plot_then", "plot_answer"]
    assert "plt.hist" in plot.model_answer and "counts" in homework.exercises


@pytest.mark.parametrize(
    ("bullet", "points"),
    [
        ("- 2 points: the\n  sum", 2),
        ("* **0.5 points**: the sum", 0.5),
        ("1. (1 point) the sum\n\nBe kind.", 1),
        ("- the sum (2 marks)", 2),
        ("- -1 point: the sum", -1),
    ],
)
def test_a_rubric_is_read_as_items_with_points(edition, bullet, points):
    assignment = edition(why_answer=("markdown", marked(f"So.\n\n**Rubric**\n{bullet}")))
    assert assignment.written[WHY].rubric_items == (RubricBullet(points, "the sum"),)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("id: spread", "id: two words"), "an id of letters"),
        (("id: spread", f"id: {WHY}"), "this title or id"),
        ((" (4 points)", ""), "needs a heading"),
        (("#### Then say", "## Then say"), "needs a heading"),
    ],
)
def test_a_malformed_question_is_refused_with_its_cell(edition, change, cause):
    with pytest.raises(Refusal, match=f"cell .*{cause}"):
        edition(change).written  # noqa: B018


def test_marks_follow_a_retitled_question_but_not_a_replaced_one(homework, edition):
    title, prompt = ("Why the mean moves", "Outliers"), (PROMPT, "What does an outlier do?")
    assert renamed_questions(homework, edition(title)) == {WHY: "outliers"}
    assert renamed_questions(homework, edition(title, prompt)) == {WHY: "outliers"}
    assert renamed_questions(homework, edition(prompt, ("How wide is it?", "Width"))) == {}
    assert renamed_questions(homework, edition(("id: spread", "id: wide"))) == {PLOT: "wide"}
    assert renamed_questions(homework, edition(title, prompt, (MODEL, "Not much."))) == {}
