import pytest

from grader.errors import Refusal
from grader.intake.roster import read_roster
from grader.reports.columns import choose_column, filled
from tests.intake.samples import gradebook, small_class, write


@pytest.fixture
def fill(tmp_path):
    """Give the first student 15.5 out of 20."""

    def fill(data, wanted=None):
        roster = read_roster(write(tmp_path, {"class.csv": data}) / "class.csv")
        column = choose_column(roster, "03_logistic_fit", "3. Fitting", wanted)
        return filled(roster, column, {roster.students[0].row: 15.5 * column.scale(20)})

    return fill


@pytest.mark.parametrize(
    ("lms", "options", "old", "new"),
    [
        ("canvas", {}, ",A,,0", ",A,38.75,0"),
        ("canvas", {"delimiter": ";", "maximum": "10,00"}, ";A;;0", ";A;7,75;0"),
        ("canvas", {"delimiter": ";", "maximum": "10.00"}, ";A;;0", ";A;7.75;0"),
        ("canvas", {"maximum": "1,000.00"}, ",A,,0", ",A,775,0"),
        ("moodle", {}, ",,50.00", ",38.75,50.00"),
        ("moodle", {"maximum": "50,00"}, ',,"50,00"', ',"38,75","50,00"'),
        ("blackboard", {}, '"Needs Grading"', '"38.75"'),
    ],
)
def test_one_cell_changes_and_no_other_byte(fill, lms, options, old, new):
    data = gradebook(lms, small_class(), **options)
    code = "utf-16" if lms == "blackboard" else "utf-8"
    assert fill(data) == data.decode(code).replace(old, new, 1).encode(code)


def test_brightspace_loses_its_names_and_emails(fill):
    lines = fill(gradebook("brightspace", small_class())).decode().split("\r\n")
    assert lines[0].startswith("\ufeffOrgDefinedId,Username,Week 3 Points Grade")
    assert lines[1:3] == ["#000001,#u_1,38.75,#", "#000002,#u_2,,#"]


@pytest.mark.parametrize(
    ("mark", "code"), [("", "cp1252"), ("", "utf-8"), ("\ufeff", "utf-16-be"), ("\ufeff", "utf-8")]
)
def test_a_plain_roster_gains_a_column_in_its_own_dialect(fill, mark, code):
    before = mark + 'Class\r\n\r\nid;name\r\n"1";Zoé\r\n2\r\n3;=1+1'
    after = mark + 'Class\r\n\r\nid;name;03_logistic_fit\r\n"1";Zoé;15,5\r\n2;;\r\n3;=1+1;'
    assert fill(before.encode(code)) == after.encode(code)
    assert fill(after.encode(code)) == after.encode(code)


def test_a_moodle_worksheet_in_another_language_is_read_by_position(fill):
    text = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert\n"
        'Teilnehmer/in31,Wei Tan,w@example.org,Abgegeben,{},"10,00",-\n'
        'Teilnehmer/in32,Oskar Lind,o@example.org,Abgegeben,"3,00","10,00",-\n'
    )
    assert fill(text.format("").encode()) == text.format('"7,75"').encode()


CANVAS = "Student,ID,Section,{} (1),{} (2)\n Points Possible,,,20,40\nA,7,S,{},{}\n"


@pytest.mark.parametrize(
    ("second", "wanted"),
    [("Logistic fit", None), ("3. Fitting", None), ("HW 3", "hw 3"), ("Quiz", "Quiz (2)")],
)
def test_the_column_is_found_by_the_notebooks_name_or_the_teachers_word(fill, second, wanted):
    data = CANVAS.format("Quiz", second, 1, 2).encode()
    assert fill(data, wanted) == CANVAS.format("Quiz", second, 1, 31).encode()


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        (CANVAS.format("HW 2", "HW 3", "", ""), None, r"Which column .*\n  HW 2 \(1\)\n  HW 3"),
        (CANVAS.format("HW 2", "HW 3", "", ""), "HW", "no single column"),
        (CANVAS.format("HW 2", "HW 3", "", "").replace("40", "0"), "HW 3", "number of points"),
        ("Student,ID,Section,Quiz (1)\n Points Possible,,,20\nA,7,S,9\n", None, "Which column"),
        ("Student,ID,Section,Final Score\nA,7,S,9\n", None, "Create the assignment"),
        ("Last Name,Username,X [Total Pts: 5 Letter] |1\nA,a,\n", None, "number of points"),
        ("id,name,quiz\n1,A,3\n", "name", "no single column"),
    ],
)
def test_no_column_is_guessed_or_overwritten(fill, text, wanted, cause):
    with pytest.raises(Refusal, match=cause):
        fill(text.encode(), wanted)
