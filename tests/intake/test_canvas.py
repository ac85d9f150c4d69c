"""Canvas's gradebook, and the feedback that goes back under the student's own file name."""

import io
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from grader.errors import Refusal
from grader.intake.roster import parse_roster
from grader.reports.columns import choose_column

GRADEBOOK = f"""\
LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Week 3 (61),Final Score (2027)
    Points Possible,,,,,,10.00,(read only)
Holm,Ida,71,001,ida,A,,0
Ruiz,Jon,72,002,jon,A,N/A,0
Wong,Kai,73,003,kai,A,EX,0
Student,Test,74,004,tstudent,A,,0
Student,Test,75,,,A,,0
,Teststudent,76,,{"3f" * 20},A,,0
"""
ROSTER = parse_roster(GRADEBOOK.encode(), "the gradebook")
TYPED = "costs $1 or $2 \\(x\\) *a* `b` @@0@@\n\n# <script>alert(1)</script> Zoé"
PAGE = f"""<!doctype html>
<html><head><title>Title</title><style>p {{ color: red }}</style></head>
<body><h1>Feedback</h1>

    <pre>{TYPED.replace("<", "&lt;")}</pre>
<p><math alttext="x^2"><msup><mi>x</mi><mn>2</mn></msup></math></p></body></html>""".encode()


def returned(uploaded):
    path = f"week 3/holmida_LATE_71_9001_{uploaded}"
    return ROSTER.lms.feedback_file(path, ROSTER, ROSTER.students[0], PAGE)


def test_the_test_student_is_not_in_the_class_but_an_enrolled_namesake_is():
    assert [row.id for row in ROSTER.students] == ["71", "72", "73", "74"]


def test_a_grading_periods_total_is_no_assignment():
    assert [column.title for column in ROSTER.lms.grade_columns(ROSTER)] == ["Week 3"]


def test_cells_that_are_not_applicable_or_excused_are_left_alone():
    column = choose_column(ROSTER, "03_work", "Week 3", None)
    ida, jon, kai, _ = (ROSTER.lms.protected(ROSTER, row, column) for row in ROSTER.students)
    assert not ida and "N/A" in jon and "excused" in kai


@pytest.mark.parametrize("uploaded", ["w.ipynb", "w-1.IPYNB", "w.ipynb.json", "w"])
def test_feedback_on_a_notebook_is_a_notebook_in_which_text_stays_text(uploaded):
    name, content = returned(uploaded)
    assert name == "holmida_LATE_71_9001_feedback.ipynb"
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    [cell] = notebook.cells
    assert cell.cell_type == "markdown" and not set("$\\`@") & set(cell.source)
    shown = BeautifulSoup(MarkdownIt().render(cell.source), "html.parser")
    assert (shown.h1.text, shown.pre.text, shown.p.text) == ("Feedback", TYPED, "$x^2$")
    assert not shown.script and "color" not in shown.text


def test_feedback_on_a_zip_is_a_zip():
    name, content = returned("work.zip/kit/w.ipynb")
    assert name.endswith("_9001_feedback.zip")
    assert zipfile.ZipFile(io.BytesIO(content)).read("feedback.html") == PAGE


def test_feedback_is_not_returned_under_a_name_that_would_not_open():
    assert returned("w.pdf") is None
    assert returned("w.html") == ("holmida_LATE_71_9001_feedback.html", PAGE)


def test_a_gradebook_without_its_maxima_is_refused():
    roster = parse_roster(GRADEBOOK.replace("Points Possible", "").encode(), "the gradebook")
    with pytest.raises(Refusal, match="Points Possible"):
        choose_column(roster, "03_work", "Week 3", None)
