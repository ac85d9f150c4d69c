"""`grader export` over a real gradebook. The scores are recorded here: test_whole_class grades."""

import csv
import re
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import Gradebook, arrivals, attempts, grade_of, gradings, staff
from grader.gradebook.records import TOTAL
from grader.intake.collect import collect
from grader.records import ExerciseResult, Inspection, Result
from tests.intake.samples import SYSTEMS, Person, exported, gradebook, notebook, save, small_class

NOTEBOOK = "03_logistic_likelihood"
EXPORT = ["export", "03", "--into", "class.csv", "--to", "out.csv"]


def grader(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Gradebook(tmp_path / "grading", create=True) as book:
        yield book


def hand_in(book, lms, people=None, record=True, asked=None, enrolled=None):
    """Student n earns n tenths of the automatic points, and has answered the written question."""
    assignment, people = book.course.assignment(NOTEBOOK), people or small_class()
    cells = [{"cell_type": cell.kind, "source": cell.source} for cell in assignment.solution]
    for person in people:
        if "03_work.ipynb" in person.files:
            person.files = {"w.ipynb": notebook(cells=cells, tenths=person.number)}
    download, roster = save(book.directory.parent, lms, people)
    if enrolled:
        roster.write_bytes(gradebook(lms, enrolled))
    arrivals.store_all(
        book,
        collect([download]),
        where="",
        meant_for=[asked] if asked else [],
        roster=roster.read_bytes(),
    )
    grading = gradings.published(book, NOTEBOOK)
    for work in gradings.ungraded(book, grading) if record else []:
        tenths = int(re.search(rb'"tenths": (\d+)', book.file(work.sha256))[1])
        scores = {
            name: ExerciseResult(each.points * tenths / 10, each.points, "partial")
            for name, each in assignment.exercises.items()
        }
        inspection = Inspection(dict.fromkeys(assignment.written, "Because."))
        gradings.record(book, grading, work.id, Result(scores), inspection)
    return people


@pytest.mark.parametrize("lms", SYSTEMS)
def test_grades_are_scaled_and_unknown_ones_are_left_alone(book, tmp_path, lms):
    people = small_class()
    people[3] = Person(4, "=1+1", "<b>\x1b[2J", {"w.pdf": b"%PDF"})
    hand_in(book, lms, people)
    said = grader(*EXPORT, "--auto-only").output
    cells = list(exported(tmp_path / "out.csv", lms, people).values())
    most = 50 if lms != "gradescope" else book.course.assignment(NOTEBOOK).max_score
    assert [float(cell) for cell in cells[:3]] == pytest.approx([most * n / 10 for n in (1, 2, 3)])
    assert cells[3:] == ["Needs Grading" if lms == "blackboard" else ""] * 2
    assert "a PDF" in said and "Oskar Lind" in said
    assert "=1+1 <b>" in said and "\x1b" not in said
    assert (tmp_path / "class.csv").read_bytes() == gradebook(lms, people)


@pytest.mark.parametrize(
    ("lms", "name"),
    [
        ("canvas", "darcyobimaryann_LATE_7002_90002_feedback.ipynb"),
        ("moodle", "Mary Ann DArcy-Obi_30002_assignsubmission_file_feedback.html"),
        ("blackboard", "u_2.html"),
        ("brightspace", "410002-5521 - Mary Ann D'Arcy-Obi - Mar 2, 2027 110 PM - feedback.html"),
        ("gradescope", "000002.html"),
    ],
)
def test_feedback_is_named_for_the_lms_to_return(book, lms, name):
    hand_in(book, lms)
    grader(*EXPORT, "--auto-only")
    with zipfile.ZipFile("out-feedback.zip") as archive:
        assert len(set(archive.namelist())) == 4
        assert b"Mary Ann" in archive.read(name) and b"Wei Tan" not in archive.read(name)


def test_export_waits_for_marks_and_then_includes_them(book, tmp_path):
    people = hand_in(book, "canvas", small_class()[:1])
    refused = grader(*EXPORT)
    assert refused.exit_code == 1 and "7001" in refused.output and "unmarked" in refused.output
    assert not list(tmp_path.glob("out*"))
    assignment = book.course.assignment(NOTEBOOK)
    for question in assignment.written:
        staff.mark(book, 1, question, 3 / len(assignment.written), author="m", revision=0)
    assert grader(*EXPORT).exit_code == 0
    share = (assignment.max_score / 10 + 3) / (
        assignment.max_score + sum(q.points for q in assignment.written.values())
    )
    assert float(exported(tmp_path / "out.csv", "canvas", people)[1]) == round(50 * share, 2)


def test_export_waits_for_flags_to_be_decided(book):
    people = small_class()[:1]
    hand_in(book, "canvas", people)
    hand_in(book, "canvas", [*people, Person(2, "A", "B", people[0].files)], record=False)
    for question in book.course.assignment(NOTEBOOK).written:
        staff.drop(book, NOTEBOOK, question, "Not set", author="m")
    assert "flagged identical" in grader(*EXPORT).output
    for student in ("7001", "7002"):
        staff.decide(book, grade_of(book, student, NOTEBOOK), "identical", "A pair", author="m")
    assert grader(*EXPORT).exit_code == 0


def test_namesakes_get_no_grade_until_the_teacher_says_who_is_who(book, tmp_path):
    people = hand_in(book, "brightspace")

    def namesakes():
        said = grader(*EXPORT, "--auto-only").output
        return said, list(exported(tmp_path / "out.csv", "brightspace", people).values())[2:4]

    said, cells = namesakes()
    assert "grader match 410003" in said and cells == ["", ""]
    for person in people[:4]:
        staff.override(book, person.id("brightspace"), NOTEBOOK, TOTAL, 0, "Seen", author="m")
    assert "Say whose work" in grader(*EXPORT).output
    for person in people[:4]:
        staff.override(book, person.id("brightspace"), NOTEBOOK, TOTAL, None, "Undone", author="m")
    grader("match", "410003", "u_33")
    assert "u_33 has no row" in namesakes()[0]
    grader("match", "410003", "u_4")
    grader("match", "410004", "u_4")
    assert "both have a grade" in namesakes()[0]
    grader("match", "410004", "u_3@example.org")
    assert namesakes()[1] == ["20", "15"]
    grader("match", "410004", "--nobody")
    assert namesakes()[1] == ["", "15"]


def test_a_zero_set_by_staff_is_written_and_an_excusal_is_kept(book, tmp_path):
    people = hand_in(book, "canvas")
    staff.override(book, "7005", NOTEBOOK, TOTAL, 0, "Nothing came", author="m")
    path = tmp_path / "class.csv"
    path.write_bytes(path.read_bytes().replace(b",A,,", b",A,EX,", 1))
    grader(*EXPORT, "--auto-only")
    cells = exported(tmp_path / "out.csv", "canvas", people)
    assert (cells[1], cells[5]) == ("EX", "0")


def test_another_assignments_moodle_worksheet_is_refused(book, tmp_path):
    people = [Person(p.number + 10, p.given, p.family) for p in hand_in(book, "moodle")]
    (tmp_path / "class.csv").write_bytes(gradebook("moodle", people))
    assert "this assignment's?" in grader(*EXPORT, "--auto-only").output
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
@pytest.mark.parametrize("name", [("Group", "A"), ("", "")])
def test_a_group_with_a_students_number_gets_no_row_until_the_teacher_says(
    book, tmp_path, lms, name
):
    people = small_class()
    group = Person(1, *name, people[0].files)
    hand_in(book, lms, [group, people[1]], enrolled=people)
    assert "Renée" not in grade_of(book, attempts.get(book, 1).person, NOTEBOOK).student.name

    def export():
        said = grader(*EXPORT, "--auto-only").output
        with zipfile.ZipFile("out-feedback.zip") as archive:
            returned = " ".join(archive.namelist())
        return said, list(exported(tmp_path / "out.csv", lms, people).values()), returned

    said, cells, returned = export()
    assert "has the number of Renée Ångström" in said and cells == ["", "10", "", "", ""]
    assert "_30001_" not in returned
    grader("match", group.id(lms), people[4].id(lms))
    said, cells, returned = export()
    assert cells == ["", "10", "", "", "5"]
    assert "_30001_" not in returned and ("_30005_" in returned) == (lms == "moodle")


def test_work_for_another_notebook_is_not_written_in_its_column(book, tmp_path):
    people = hand_in(book, "canvas")
    (tmp_path / "class.csv").write_bytes(gradebook("canvas", people, title="Homework: LDA"))
    assert "Which column" in grader(*EXPORT, "--auto-only").output


def test_work_for_another_notebook_is_not_written_in_its_moodle_worksheet(book, tmp_path):
    people = hand_in(book, "moodle", asked="06_lda")
    assert "handed in as 06_lda" in grader(*EXPORT, "--auto-only").output
    assert set(exported(tmp_path / "out.csv", "moodle", people).values()) == {""}


def test_a_download_from_one_lms_can_fill_a_plain_roster(book, tmp_path):
    hand_in(book, "moodle")
    (tmp_path / "class.csv").write_text("id,name\n1,Ångström Renée\n2,Wei Tan\n", encoding="utf-8")
    grader(*EXPORT, "--auto-only", "--column", "HW")
    rows = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()))
    assert rows[0][2] == "HW" and float(rows[1][2]) > 0 and rows[2][2] == ""
    with zipfile.ZipFile("out-feedback.zip") as archive:  # no row vouches for these numbers
        assert {"30002.html", "30003.html", "30004.html"} < set(archive.namelist())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (EXPORT, "not graded yet"),
        ([*EXPORT, "--to", "class.csv"], "would overwrite"),
        ([*EXPORT, "--to", "nowhere/out.csv"], "no folder"),
        (["export", "06", *EXPORT[2:]], "Nobody has handed in"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(book, tmp_path, arguments, cause):
    hand_in(book, "canvas", record=False)
    refused = grader(*arguments, "--auto-only")
    assert refused.exit_code == 1 and cause in refused.output
    assert {path.name for path in tmp_path.iterdir()} == {"class.csv", "download.zip", "grading"}


def test_export_needs_neither_the_scientific_stack_nor_a_utf8_locale(book, monkeypatch):
    people = small_class()
    people[4].given = "Óskar"
    hand_in(book, "canvas", people)
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    command = [sys.executable, "-X", "importtime", "-m", "grader", *EXPORT, "--auto-only"]
    run = subprocess.run(command, capture_output=True, check=True)
    imported = {line.split()[-1].decode() for line in run.stderr.splitlines()}
    assert "click" in imported and not imported & {"numpy", "pandas", "IPython", "pytest"}
