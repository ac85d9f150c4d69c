"""One hand-in can count for several people."""

import zipfile
from datetime import UTC, datetime
from pathlib import Path

from grader.gradebook import Gradebook
from grader.reports import term
from tests.gradebook.tiny import HALVE, POLICY, moodle, work


def test_a_groups_work_is_marked_once_and_exported_to_each_row(teacher):
    teacher.grades({"ada.ipynb": work("ada", written="So."), "cy.ipynb": work("cy", double="0")})
    teacher("grade", *teacher.lists())
    teacher("group", "01", "ada", "Bob Birch")
    assert "1 written answer to mark" in teacher("status", "01")
    teacher("mark", "01", "bob", "why", 3)
    teacher("override", "01", "bob", "triple", 1, "--reason", "For both")
    assert teacher.exports() == {"ada": 8, "bob": 8, "cy": 2}
    assert "bob.html" in zipfile.ZipFile("out-feedback.zip").namelist()
    teacher("override", "01", "ada", "total", 5, "--reason", "For her alone")
    assert teacher.exports() == {"ada": 5, "bob": 8, "cy": 2}
    assert "another group" in teacher("group", "01", "bob", "cy", status=1)
    teacher("group", "01", "bob", "--undo")
    assert teacher.exports()["bob"] is None


def test_members_who_send_the_same_file_are_no_copies_and_the_first_time_counts(teacher):
    teacher.sets(POLICY)
    teacher.uploads("ada", work("both"), "2026-10-05T12:00Z")
    teacher.uploads("bob", work("both"), "2026-10-09T12:00Z")
    teacher("group", "01", "ada", "bob")
    assert [teacher.sees(who, "total", "flags") for who in ("ada", "bob")] == [(6, [])] * 2


def test_an_lms_groups_download_is_matched_to_its_members(teacher):
    teacher.downloads({"teama_41_900_hw.ipynb": work("team")}, *teacher.lists())
    teacher("match", "41", "ada", "cy")
    assert teacher.exports() == {"ada": 6, "bob": None, "cy": 6}


def test_the_term_shows_first_who_has_stopped_handing_in(teacher):
    teacher.sets(POLICY)
    teacher.grades({"ada.ipynb": work("ada"), "bob.ipynb": work("bob")}, *teacher.lists())
    teacher("grade", teacher.receives({"ada.ipynb": work("ada", HALVE)}, "second"))
    with Gradebook(Path("grading")) as book:
        for month, stopped in [(11, []), (12, ["cy"])]:
            rows = term.gather(book, datetime(2026, month, 15, tzinfo=UTC)).rows
            assert [row.student.id for row in rows if row.has_stopped] == stopped
    assert [row.student.id for row in rows] == ["cy", "ada", "bob"]


def test_a_group_can_hold_someone_known_only_from_another_moodle_assignment(teacher):
    teacher.downloads({moodle("Ada Alder", 1): work("ada")})
    teacher.downloads({moodle("Bob Birch", 12): work("bob")}, "--notebook", "02")
    teacher("group", "01", "1", "12")
    assert [teacher.sees(id, "total") for id in ("1", "12")] == [6, 6]
