import pytest

from grader.course import Course
from grader.inspection import Inspector, inspect_hand_in
from tests.conftest import ROOT
from tests.inspection.samples import (
    ANSWER,
    FIGURE,
    PLOT,
    PNG,
    PNG_TEXT,
    PROMPT,
    WHY,
    File,
    marked,
    with_answer,
)

COURSE = Course(ROOT)


def answers(assignment, file, beside=None, earlier=()):
    return inspect_hand_in(assignment, file.data, beside or {}, earlier).answers


@pytest.mark.parametrize("assignment", COURSE.assignments.values(), ids=COURSE.assignments)
def test_each_released_notebook_is_a_certain_blank_until_it_is_answered(assignment):
    data = (ROOT / "notebooks" / assignment.path.name).read_bytes()
    found = inspect_hand_in(assignment, data, {})
    assert set(found.answers.values()) == {""}
    assert (found.passed_checks, found.master_traces, found.other_edition) == ([], [], [])
    answered = inspect_hand_in(assignment, with_answer(data, ANSWER), {})
    assert set(answered.answers.values()) == {ANSWER}


HABITS = {
    "in place": lambda f: f.write("why_answer", ANSWER),
    "below the placeholder": lambda f: f.append("why_answer", f" {ANSWER}"),
    "in a new cell": lambda f: f.add("why_answer", "markdown", ANSWER),
    "in a raw cell": lambda f: f.write("why_answer", ANSWER, cell_type="raw"),
    "merged upwards": lambda f: f.append("why", f"\n\n{ANSWER}").delete("why_answer"),
    "merged downwards": lambda f: f.write(
        "why_answer", f"{ANSWER}\n\n{f.cells['plot']['source']}"
    ).delete("plot"),
    "heading made code": lambda f: f.write("why", cell_type="code").write("why_answer", ANSWER),
    "heading retyped": lambda f: f.write("why", "**Written question: why the mean moves**").write(
        "why_answer", ANSWER
    ),
    "lecture deleted": lambda f: f.delete("title", "lecture", "summary").write(
        "why_answer", ANSWER
    ),
    "twice": lambda f: (
        f.write("why_answer", ANSWER)
        .add("why_answer", "markdown", ANSWER)
        .add("why_answer", "markdown", f.cells["why"]["source"])
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_an_answer_is_found_however_its_cells_were_handled(homework, file, habit):
    assert answers(homework, HABITS[habit](file)) == {WHY: ANSWER, PLOT: ""}


@pytest.mark.parametrize("text", ["$$\ns = x_1 + x_n\n$$", "One.\n\n## Summary\n\nTwo.", "No"])
def test_an_answer_that_looks_like_the_lecture_is_kept_whole(homework, file, text):
    assert answers(homework, file.delete("lecture").write("why_answer", text))[WHY] == text


def test_an_ordinary_untouched_question_is_a_certain_blank(homework, file):
    file.add("title", "markdown", "Ada Lovelace\n\nStudent ID: 12345").replace("often", "oftem")
    file.add("mean", "code", "print(mean([1, 2], 2))  # a quick test")
    file.add("lecture", "markdown", "Revise this!")
    file.add("summary", "code", "from course_utils import submit\n\nsubmit()")
    kit = ["examples/a.json", "course_utils/LICENSE", ".DS_Store", "environment.yml", "README.md"]
    assert answers(homework, file, dict.fromkeys(kit, b"x")) == {WHY: "", PLOT: ""}


ELSEWHERE = {
    "at the end": lambda f: f.add("summary", "markdown", "It is the sum."),
    "in the summary": lambda f: f.append("summary", " For the question: the sum grows."),
    "above": lambda f: f.add("shifted", "markdown", ANSWER),
    "a link": lambda f: f.add("title", "markdown", "https://example.org/mine"),
    "in comments": lambda f: f.add("summary", "code", "# The sum grows, the order does not."),
    "shown by code": lambda f: f.add("imports", "code", "Image('scan.png')"),
    "one scan for both": lambda f: f.write("plot_answer", "![](scan.png)"),
    "no heading": lambda f: f.delete("why").write("why_answer", ANSWER),
}


@pytest.mark.parametrize("place", ELSEWHERE)
def test_an_answer_that_may_be_elsewhere_is_left_to_a_marker(homework, file, place):
    assert answers(homework, ELSEWHERE[place](file))[WHY] is None


def test_an_answer_typed_into_the_question_is_never_a_blank(homework, file, stamped):
    found = answers(homework, file.append("why", "\n\nIt is the sum."))[WHY]
    assert found == ("It is the sum." if stamped else None)


@pytest.mark.parametrize("name", ["written.pdf", "photos/IMG_1.HEIC", "notes.docx", "answer"])
def test_a_document_beside_an_untouched_question_is_left_to_a_marker(homework, file, name):
    assert answers(homework, file, {name: b"x"})[WHY] is None


REWORDINGS = {
    "one word": [("one large", "one huge")],
    "a sentence more": [(PROMPT, f"{PROMPT} Be brief.")],
    "a sentence less": [(" but leaves the median where it was", "")],
    "all new": [(PROMPT, "What does an outlier do?\n\nCompare both averages.")],
    "retitled": [("Why the mean moves (4", "Outliers (5")],
    "everything": [
        ("Why the mean moves", "Outliers"),
        (PROMPT, "What does an outlier do?"),
        ("How wide is it?", "Width"),
        ("three sentences", "four sentences"),
        ("## Summary\n\nThe median resists outliers", "## Recap\n\nSorting is robust"),
    ],
}


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize("change", REWORDINGS)
def test_rewording_changes_no_answer(homework, edition, file, change, is_stored):
    new, earlier = edition(*REWORDINGS[change]), [homework] if is_stored else []
    blank = list(answers(new, file, earlier=earlier).values())
    if is_stored or change in ("one word", "a sentence more", "retitled"):
        assert blank == ["", ""]
    assert not any(blank)
    file.write("why_answer", ANSWER).write("plot_answer", "It is skewed.")
    assert list(answers(new, file, earlier=earlier).values()) == [ANSWER, "It is skewed."]


def test_code_under_a_question_is_its_answer_and_outputs_are_not(homework, file):
    file.write("counts", "plt.hist(values)").write("plot_answer", "It is skewed.")
    before = answers(homework, file)
    assert before == {WHY: "", PLOT: "````\nplt.hist(values)\n````\n\nIt is skewed."}
    assert Inspector(homework, file.data, {}).submission().draw == [file.number("counts")]
    file.write("counts", outputs=[FIGURE], execution_count=9, id="new")
    assert answers(homework, file) == before
    assert Inspector(homework, file.data, {}).submission().draw == []


def test_a_cell_that_draws_through_the_students_own_function_is_drawn(homework, file):
    file.add("imports", "code", "def show(x):\n\n    plt.hist(x)").write("counts", "show(values)")
    file.add("counts", "code", "print(len(values))  # no plt.show()")
    assert Inspector(homework, file.data, {}).submission().draw == [file.number("counts")]


def test_a_changed_picture_changes_the_answer(homework, file):
    file.write("why_answer", "![](scan.png)")
    texts = [answers(homework, file, {"scan.png": png})[WHY] for png in (PNG, PNG, PNG + b"2")]
    assert texts[0] == texts[1] != texts[2]
    file.write("why_answer", "![](attachment:a.png)")
    for content in (PNG_TEXT, "QUJD"):
        file.write("why_answer", attachments={"a.png": {"image/png": content}})
        assert content in answers(homework, file)[WHY]


@pytest.mark.parametrize("prompt", ["Your code is marked for clarity.", "<!-- about: mean -->"])
def test_a_question_about_the_code_above_it_is_answered_by_that_code(edition, prompt):
    assignment = edition(
        (PROMPT, prompt), why_answer=("markdown", marked("**Rubric**\n- 4 points"))
    )
    file = File(assignment)
    assert "return sum(values[:n]) / n" in answers(assignment, file)[WHY]
    file.replace("return sum(values[:n]) / n", "raise NotImplementedError")
    assert answers(assignment, file)[WHY] == ""


def test_code_that_is_marked_by_hand_alone_is_blank_until_it_is_written(edition, stamped):
    assignment = edition(counts=("code", marked("plt.hist(values)")))
    file = File(assignment, stamped)
    assert "counts" not in assignment.exercises and answers(assignment, file)[PLOT] == ""
    file.append("counts", "\nplt.boxplot(values)")
    assert "plt.boxplot(values)" in answers(assignment, file)[PLOT]
    assert Inspector(assignment, file.data, {}).submission().draw == [file.number("counts")]
