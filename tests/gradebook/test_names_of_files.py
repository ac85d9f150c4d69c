"""What a teacher calls a master, or a student a zip, does not change a grade."""

import shutil
import zipfile
from pathlib import Path

import pytest

from grader.gradebook import Gradebook
from tests.gradebook import tiny
from tests.gradebook.tiny import DOUBLE, HALVE, POLICY, QUESTION, blackboard, tighten_checks, work

NEW = "week1"


def rename(old, new):
    for path in ("solutions/{}.ipynb", "solutions/checks/test_{}.py"):
        Path(path.format(old)).rename(path.format(new))


def notebooks():
    with Gradebook(Path("grading")) as book:
        return book.column("SELECT name FROM notebooks ORDER BY name")


@pytest.fixture
def term(teacher, monkeypatch):
    """Ada is marked, and Bob is two days late."""
    monkeypatch.setitem(tiny.EXERCISES, NEW, tiny.EXERCISES[DOUBLE])
    teacher.sets(POLICY)
    teacher.downloads(
        {
            blackboard("ada", "2026-10-05T12:00"): work("ada", written="So.", double="x * x"),
            blackboard("bob", "2026-10-07T12:00"): work("bob"),
        },
        *teacher.lists(),
    )
    teacher("mark", "01", "ada", QUESTION, 3)
    assert teacher.exports() == {"ada": 9, "bob": 4.8, "cy": None}
    return teacher


def test_a_renamed_master_keeps_its_grades_marks_and_deadline(term):
    with Gradebook(Path("grading")) as book:
        read_by_the_site = book.course
    rename(DOUBLE, NEW)
    late = {blackboard("cy", "2026-10-06T12:00"): work("cy")}
    assert f"{DOUBLE} is now {NEW}" in term.downloads(late)
    assert term.exports(NEW) == {"ada": 9, "bob": 4.8, "cy": 5.4}
    assert DOUBLE not in notebooks()
    with Gradebook(Path("grading"), read_by_the_site) as book:
        assert list(book.course.assignments) == [HALVE, NEW]


def test_a_master_may_be_renamed_and_mended_at_once(term):
    tighten_checks(term.root)
    rename(DOUBLE, NEW)
    term.sets(POLICY.replace("01 =", f"{NEW} ="))
    assert "1 score changed" in term("grade")
    assert term.exports(NEW) == {"ada": 5, "bob": 4.8, "cy": None}


def test_another_assignment_with_the_same_names_does_not_take_a_deleted_ones_place(term):
    rename(DOUBLE, NEW)
    master = Path(f"solutions/{NEW}.ipynb")
    text = master.read_text().replace("2 * x", "x + 20").replace("3 * x", "x + 30")
    master.write_text(text.replace("Why it works", "Another question"))
    assert "is now" not in term("grade")
    assert term.exports() == {"ada": 9, "bob": 4.8, "cy": None}


def test_a_duplicate_of_a_master_is_named_as_the_reason_why_nothing_is_recognised(teacher):
    copy = Path(shutil.copy(f"solutions/{DOUBLE}.ipynb", "solutions/backup.ipynb"))
    assert f"{DOUBLE}.ipynb and backup.ipynb" in teacher.grades({"ada.ipynb": work("ada")})
    copy.unlink()
    teacher("grade")
    assert teacher.sees("ada", "total") == 6


def zipped(name, files):
    with zipfile.ZipFile(name, "w") as archive:
        for file, content in files.items():
            archive.writestr(file, content)
    return name


@pytest.mark.parametrize("names", [(DOUBLE, HALVE), ("first", "second"), ("hw/a", "hw/b")])
def test_a_zip_named_for_a_student_is_theirs_whatever_it_holds(teacher, names):
    files = {f"{names[0]}.ipynb": work("ada"), f"{names[1]}.ipynb": work("ada", HALVE)}
    teacher("grade", zipped("ada.zip", files), *teacher.lists())
    assert (teacher.exports("01")["ada"], teacher.exports("02")["ada"]) == (6, 2)


def test_one_students_zip_of_two_notebooks_is_matched_once(teacher):
    files = {f"{DOUBLE} (1).ipynb": work("ada"), f"{HALVE}.ipynb": work("ada", HALVE)}
    assert "grader match late" in teacher("grade", zipped("late.zip", files), *teacher.lists())
    teacher("match", "late", "ada")
    assert (teacher.exports("01")["ada"], teacher.exports("02")["ada"]) == (6, 2)


def test_a_class_whose_files_begin_with_the_notebooks_name_is_still_a_class(teacher):
    teacher.grades({f"{DOUBLE}_{name}.ipynb": work(name) for name in ("ada", "bob")})
    assert len(teacher.results()) == 2
