import base64
import re

import pytest

from grader.reports.work import exercise_work, question_work, whole_notebook
from tests.inspection.samples import ANSWER, FIGURE, PLOT, PNG, PNG_TEXT, PROMPT, WHY, File

SVG = '<svg width="9" height="9">\n\n<circle r="4"/></svg>'
PICTURE = f'<img src="data:image/png;base64,{PNG_TEXT}"'


@pytest.fixture
def file(homework):
    return File(homework)


def shown(data):
    return {"output_type": "display_data", "data": data}


def test_a_marker_sees_code_tables_printed_text_figures_and_prose(homework, file):
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1mn < 5\x1b[0m\n", "line\n" * 100]},
        shown({"text/html": '<style>td {}</style><table><tr><td colspan="2">40</td></tr></table>'}),
        FIGURE,
        {"output_type": "error", "ename": "KeyError", "evalue": "'<b>'"},
        shown({"text/html": "<script>draw()</script>", "text/plain": "Chart"}),
    ]
    file.write("counts", "plt.hist(values)", outputs=outputs).write(
        "plot_answer", "It is *skewed*."
    )
    page = question_work(homework, PLOT, file.write("why_answer", ANSWER).data, {}, {})
    for part in ("plt.hist(values)", "n &lt; 5\n", "41 lines left out", '<td colspan="2">40'):
        assert part in page
    for part in (PICTURE, "&lt;b&gt;", "Open the file", "<em>skewed</em>"):
        assert part in page
    assert not re.search("<script|<style|Pulling one point|Draw the values", page)


def test_a_figure_that_was_not_saved_is_shown_as_the_grader_drew_it(homework, file):
    file.write("counts", "plt.hist(values)")
    page = question_work(homework, PLOT, file.data, {}, {file.number("counts"): [PNG]})
    assert PICTURE in page and "The grader drew this" in page


@pytest.mark.parametrize(
    "text",
    [
        "![](scan%201.png)",
        "![](<./img/Scan 1.PNG>)",
        r'<img src="C:\me\scan 1.png">',
        "See my scan.",
    ],
)
def test_a_picture_beside_the_notebook_is_shown_once(homework, file, text):
    file.write("why_answer", text)
    page = question_work(homework, WHY, file.data, {"scan 1.png": PNG}, {})
    assert page.count(PICTURE) == 1


@pytest.mark.parametrize(
    ("text", "saved"),
    [(SVG, ""), ("![](attachment:a.svg)", SVG), ("![](attachment:a.svg)", "PHN2Zz48Y2lyY2xl")],
)
def test_a_pasted_svg_is_shown_as_a_picture(homework, file, text, saved):
    file.write("why_answer", text, attachments={"a.svg": {"image/svg+xml": saved}})
    page = question_work(homework, WHY, file.data, {}, {})
    [source] = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]+)', page)
    assert b"<circle" in base64.b64decode(source) and "<svg" not in page


@pytest.mark.parametrize(
    "link", ["gone.png", "attachment:gone.png", "https://example.org/gone.png"]
)
def test_a_picture_that_cannot_be_shown_leaves_a_notice(homework, file, link):
    page = question_work(homework, WHY, file.write("why_answer", f"![]({link})").data, {}, {})
    assert f"A picture cannot be shown here: {link}" in page and "<img" not in page


def test_whatever_else_could_be_the_answer_is_put_before_the_marker(homework, file):
    file.add("summary", "markdown", "It is the sum.")
    page = question_work(homework, WHY, file.data, {"<mine>.pdf": b"%PDF"}, {})
    assert "It is the sum." in page and "&lt;mine&gt;.pdf" in page


def test_text_typed_into_a_question_of_an_unknown_edition_is_shown(edition, file):
    file.append("why", "\n\nPart one.").write("why_answer", "Part two.")
    page = question_work(edition((PROMPT, "Say why.")), WHY, file.data, {}, {})
    assert "Part one." in page and "Part two." in page


def test_the_whole_notebook_is_numbered_and_its_lecture_folded(homework, file):
    page = whole_notebook(homework, file.data, {}, {})
    assert re.findall(r'id="cell-(\d+)"', page) == [str(n + 1) for n in range(len(file.cells))]
    in_sight = re.sub("(?s)<details.*?</details>", "", page)
    assert "def mean" in in_sight and PROMPT in in_sight
    assert "Add up all" in page and "Add up all" not in in_sight


def test_an_exercise_shows_the_students_code_with_its_helpers_and_figures(homework, file):
    assert exercise_work(homework, "counts", file.data) == ""
    file.add("task", "code", "def helper(): return 1").write("mean", outputs=[FIGURE])
    page = exercise_work(homework, "mean", file.data)
    assert "def helper" in page and "return sum(" in page and PICTURE in page
    assert "shifted" not in page
