"""The gradebook holds its editions, its policy and its versions, and knows when it is damaged."""

import shutil
from pathlib import Path

import pytest

from grader import software
from grader.course import folder
from grader.gradebook import book, home
from tests.gradebook.tiny import POLICY, blackboard, tighten_checks, work, write_course

LATE = {
    blackboard("ada", "2026-10-09T12:00"): work("ada"),
    blackboard("bob", "2026-10-05T12:00"): work("bob", double="x * x"),
}
GRADES = {"ada": 3.6, "bob": 6, "cy": None}


@pytest.fixture
def packaged(teacher, monkeypatch):
    """The tiny course stands in for the one that comes with the grader. Returns its root."""
    root = teacher.root / "package"
    root.mkdir()
    shutil.move(teacher.root / "solutions", root)
    for module in (folder, book, home):
        monkeypatch.setattr(module, "BUNDLED", root)
    return root


@pytest.mark.parametrize("beside", [None, 'timezone = "UTC"'])
@pytest.mark.parametrize("course", ["packaged", "teacher"])
def test_a_copy_gives_the_same_grades_anywhere(teacher, request, monkeypatch, course, beside):
    request.getfixturevalue(course)
    teacher.sets(POLICY)
    teacher.downloads(LATE, *teacher.lists())
    elsewhere = request.getfixturevalue("tmp_path_factory").mktemp("elsewhere")
    shutil.copytree("grading", elsewhere / "grading", ignore=shutil.ignore_patterns("editions"))
    Path("course.toml").unlink()
    shutil.rmtree("solutions", ignore_errors=True)
    monkeypatch.chdir(elsewhere)
    if beside:
        Path("course.toml").write_text(beside)
    assert teacher.exports() == GRADES
    teacher("grade", teacher.root / teacher.receives({"cy.ipynb": work("cy")}))
    assert teacher.exports() == GRADES | {"cy": 6}


def test_adopting_a_copy_of_the_course_keeps_the_deadlines(teacher, packaged, monkeypatch):
    teacher.sets(POLICY)
    teacher.downloads(LATE, *teacher.lists())
    write_course(teacher.root / "own")
    monkeypatch.chdir("own")
    teacher("adopt", "--dir", "../grading")
    teacher("grade", "--dir", "../grading")
    assert teacher.exports("01", "--dir", "../grading") == GRADES
    assert Path("course.toml").read_text() == POLICY


def test_a_new_edition_of_the_packaged_course_waits_for_adopt(teacher, packaged):
    teacher.downloads(LATE, *teacher.lists())
    tighten_checks(packaged)
    teacher.grades({"cy.ipynb": work("cy", double="x * x")})
    assert teacher.exports() == {"ada": 6, "bob": 6, "cy": 6}
    assert "will regrade 01_double" in teacher("adopt")
    assert "2 scores changed" in teacher("grade")
    assert teacher.exports() == {"ada": 6, "bob": 2, "cy": 2}


def test_other_versions_regrade_a_class_only_rather_than_mix(teacher, reading_pool, monkeypatch):
    teacher.grades({"ada.ipynb": work("ada", double="x + x"), "bob.ipynb": work("bob")})
    versions = software.installed_versions() | {"numpy": "99"}
    monkeypatch.setattr(software, "installed_versions", lambda: versions)
    reading_pool.breaks = "3 * x"
    assert "Nothing new" in teacher("grade")
    said = teacher("grade", teacher.receives({"cy.ipynb": work("cy")}, "more"))
    assert "its libraries changed" in said
    assert teacher.sees("bob", "score", "flags") == (4, ["regraded"])
    assert teacher.sees("cy", "score", "flags") == (4, [])


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("gradebook.sqlite", lambda data: b""),
        ("gradebook.sqlite", lambda data: data[: len(data) // 2]),
        ("gradebook.sqlite", lambda data: data[:32768] + bytes(len(data) - 32768)),
        ("seed", lambda data: b""),
        ("seed", lambda data: data[:10]),
    ],
)
def test_damage_is_named_and_nothing_is_touched(teacher, file, damage):
    teacher.downloads(LATE)
    path = Path("grading", file)
    path.write_bytes(damage(path.read_bytes()))

    def contents():
        return {each: each.read_bytes() for each in Path("grading").rglob("*") if each.is_file()}

    before = contents()
    assert "damaged" in teacher("grade", status=1)
    assert contents() == before
