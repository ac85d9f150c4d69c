import zipfile

import pytest

from grader.course import Course
from tests.gradebook.tiny import DOUBLE, HALVE, blank, ipynb, work

ROSTER = "id,name\nada,Ada Alder\nbob,Bob Birch\ncy,Cy Cedar\n"


def roster(teacher, text=ROSTER):
    (teacher.root / "roster.csv").write_text(text)
    return "--roster", "roster.csv"


def test_the_latest_timed_attempt_counts_though_it_is_worse_and_was_stored_first(teacher):
    teacher.uploads("ada", work("ada", double="0"), "2026-10-05T12:00+00:00")
    teacher.uploads("ada", work("ada"), "2026-10-05T13:00+02:00")
    assert teacher.sees("ada", "score", "flags") == (2, ["lower_attempt"])


def test_without_times_the_best_counts_and_is_flagged_until_staff_choose(teacher):
    teacher.grades({"ada/a.ipynb": work("ada"), "ada/b.ipynb": work("ada", double="0")})
    assert teacher.sees("ada", "file", "flags") == ("ada/a.ipynb", ["several_attempts"])
    assert "1 (counts)" in teacher("status", "01", "ada")
    teacher("override", "01", "ada", "attempt", 2, "--reason", "She asked for b.")
    assert teacher.sees("ada", "score", "flags") == (2, [])


def test_a_replaced_file_is_still_kept(teacher):
    first = work("ada")
    teacher.grades({"ada.ipynb": first})
    teacher.grades({"ada.ipynb": work("ada", double="0")})
    assert teacher("status", "01", "ada", "--file").encode() == first


def test_a_copy_under_another_name_is_no_second_attempt(teacher):
    teacher.grades({"ada/a.ipynb": work("ada"), "ada/copy.ipynb": work("ada")})
    assert teacher.sees("ada", "score", "flags") == (6, [])


def test_a_damaged_later_upload_leaves_the_earlier_one_counting_with_a_flag(teacher):
    teacher.grades({"bob.ipynb": work("bob")})
    teacher.grades({"bob.ipynb": work("bob, again")[:50]})
    assert teacher.sees("bob", "score", "flags") == (6, ["later_file"])


def test_blanks_that_came_along_are_ignored(teacher):
    blanks = {name: blank(each) for name, each in Course.find().assignments.items()}
    kit = {f"{who}/{name}.ipynb": file for name, file in blanks.items() for who in ("ada", "bob")}
    teacher.grades(kit | {"ada/mine.ipynb": work("ada")})
    assert teacher.sees("ada", "score", "flags") == (6, [])
    assert teacher.sees("bob", "score", "flags") == (0, [])
    assert teacher.results(HALVE) == {}


def test_a_blank_beside_damaged_work_is_not_a_zero(teacher):
    untouched = blank(Course.find().assignments[DOUBLE])
    teacher.grades({"ada/a.ipynb": untouched, "ada/b.ipynb": b"{", "bob.ipynb": work("bob")})
    assert teacher.sees("ada", "status", "total") == ("unreadable", None)


def test_every_file_gets_a_status_and_no_unknown_is_zero(teacher):
    other = ipynb(("code", "print('another course')"))
    files = {"ada.ipynb": work("ada"), "bob.ipynb": b"%PDF-1.4", "dee.ipynb": other}
    output = teacher.grades(files, *roster(teacher))
    assert {s: teacher.sees(s, "status", "score", "total") for s in teacher.results()} == {
        "ada": ("graded", 6, 6),
        "bob": ("unreadable", None, None),
        "cy": ("missing", None, None),
        "dee": ("unrecognised", None, None),
    }
    assert "a PDF" in teacher.feedback("bob")
    assert "dee is not on the roster" in output


def test_a_file_that_fits_no_notebook_is_still_reported(teacher):
    teacher.grades({"ada.ipynb": b""})
    assert teacher.results(None)["ada"]["status"] == "unreadable"
    teacher("grade", "in", "--notebook", "01")
    assert (teacher.results(None), teacher.sees("ada", "status")) == ({}, "unreadable")
    assert not list(teacher.root.glob("grading/feedback/*.html"))


def test_work_for_another_notebook_is_scored_in_no_wrong_column(teacher):
    files = {"ada.ipynb": work("ada"), "bob.ipynb": work("bob"), "cy.ipynb": work("cy", HALVE)}
    teacher.grades(files, *roster(teacher))
    assert teacher.sees("cy", "status", "score") == ("missing", None)
    assert HALVE in teacher.sees("cy", "reason")
    assert teacher.results(HALVE)["cy"]["flags"] == ["other_notebook"]


@pytest.mark.parametrize(
    ("also", "options"), [({}, ()), ({"cy/b.ipynb": work("cy")}, ("--notebook", "01"))]
)
def test_a_stray_file_makes_nobody_missing_until_its_notebook_is_collected(teacher, also, options):
    files = {"ada.ipynb": work("ada"), "bob.ipynb": work("bob"), "cy/a.ipynb": work("cy", HALVE)}
    output = teacher.grades(files | also, *roster(teacher), *options)
    assert set(teacher.results(HALVE)) == {"cy"}
    assert HALVE not in output.splitlines()
    output = teacher("grade", teacher.receives({"ada.ipynb": work("ada", HALVE)}, "second"))
    assert teacher.results(HALVE)["bob"]["status"] == "missing"
    assert HALVE in output.splitlines() and DOUBLE not in output.splitlines()


def test_one_extra_notebook_in_a_class_is_a_stray_without_being_told(teacher):
    files = {f"{s}/a.ipynb": work(s) for s in ("ada", "bob", "cy", "d", "e", "f")}
    teacher.grades(files | {"cy/b.ipynb": work("cy", HALVE)}, *roster(teacher))
    assert (set(teacher.results(HALVE)), teacher.sees("cy", "flags")) == ({"cy"}, [])


def test_naming_the_wrong_notebook_is_put_right_by_naming_the_right_one(teacher):
    teacher.grades({"ada.ipynb": work("ada")}, "--notebook", "02")
    assert teacher.sees("ada", "flags") == ["other_notebook"]
    teacher("grade", "in", "--notebook", "01")
    assert (teacher.sees("ada", "flags"), teacher.results(HALVE)) == ([], {})


def test_a_stray_file_does_not_displace_the_work_handed_in_for_that_notebook(teacher):
    teacher("grade", teacher.receives({"cy.ipynb": work("cy", double="0")}, "first"))
    teacher.grades({f"{s}.ipynb": work(s, HALVE) for s in "ab"} | {"cy.ipynb": work("cy")})
    assert teacher.sees("cy", "score", "flags") == (2, ["other_notebook"])


def test_identical_files_are_graded_once_and_flag_both_students(teacher, reading_pool):
    teacher.grades({"ada.ipynb": work("ada"), "bob.ipynb": work("ada"), "cy.ipynb": work("cy")})
    flags = {student: entry["flags"] for student, entry in teacher.results().items()}
    assert flags == {"ada": ["identical"], "bob": ["identical"], "cy": []}
    assert reading_pool.submitted == 2
    assert "bob" not in teacher.feedback("ada")


def test_the_roster_is_remembered_and_a_new_one_replaces_it(teacher):
    teacher.grades({"ada.ipynb": work("ada")}, *roster(teacher))
    teacher.grades({"Bob Birch.ipynb": work("bob")})
    assert set(teacher.results()) == {"ada", "Bob Birch", "cy"}
    teacher("grade", *roster(teacher, "id,name\nbob,Bob Birch\n"))
    assert set(teacher.results()) == {"ada", "Bob Birch"}


def test_a_moodle_worksheet_makes_its_participants_missing_for_its_own_notebook_only(teacher):
    for notebook, present, absent in [(DOUBLE, 11, 12), (HALVE, 21, 22)]:
        with zipfile.ZipFile("moodle.zip", "w") as download:
            entry = f"Ada Alder_{present}_assignsubmission_file/hw.ipynb"
            download.writestr(entry, work("ada", notebook))
        sheet = (
            "Identifier,Full name,Grade,Last modified (grade)\n"
            f"Participant {present},Ada Alder,,-\nParticipant {absent},Bob Birch,,-\n"
        )
        teacher("grade", "moodle.zip", *roster(teacher, sheet))
        if notebook == DOUBLE:
            early = teacher("extend", "02", "Ada Alder", "2026-10-05T12:00Z", status=1)
            assert "Grade the download" in early
    assert "(21)" in teacher("status", "02", "Ada Alder")
    assert (set(teacher.results()), set(teacher.results(HALVE))) == ({"11", "12"}, {"21", "22"})


def test_a_moodle_worksheet_and_the_sites_roster_do_not_double_the_class(teacher):
    teacher("tokens", "roster", roster(teacher)[1], "--to", "tokens.csv")
    sheet = (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 11,Ada Alder,,10.00,-\nParticipant 12,Bob Birch,,10.00,-\n"
    )
    sent = {"Ada Alder_11_assignsubmission_file/hw.ipynb": work("ada")}
    teacher.grades(sent, *roster(teacher, sheet))
    assert set(teacher.results()) == {"11", "12"}
    assert "(11)" in teacher("status", "01", "ada")
    teacher("match", "11", "ada")
    assert "Wrote 1 grade" in teacher("export", "01", "--into", "roster.csv", "--to", "out.csv")


def test_an_unrecognised_file_is_graded_once_the_course_has_its_notebook(teacher):
    master = teacher.root / f"solutions/{HALVE}.ipynb"
    away = master.rename(teacher.root / "away")
    teacher.grades({"ada.ipynb": work("ada", HALVE)})
    assert teacher.results(None)["ada"]["status"] == "unrecognised"
    away.rename(master)
    teacher("grade")
    assert teacher.results(HALVE)["ada"]["score"] == 2


def test_an_extension_for_work_from_the_lms_holds_for_a_later_upload(teacher):
    teacher.sets('timezone = "UTC"\n[deadlines]\n01 = 2027-02-28\n[late]\npercent_per_day = 50')
    sent = {"41-55 - Ada Alder - Feb 27, 2027 110 PM/hw.ipynb": work("ada", double="0")}
    teacher("grade", teacher.receives(sent, "brightspace"), *roster(teacher))
    teacher("extend", "01", "41", "2027-03-02")
    teacher.uploads("ada", work("ada"), "2027-03-01T12:00:00+00:00")
    assert teacher.sees("ada", "total") == 6


def test_an_extension_under_the_rosters_id_holds_for_work_under_the_lmss_id(teacher):
    teacher.sets('timezone = "UTC"\n[deadlines]\n01 = 2027-02-28\n[late]\npercent_per_day = 50')
    teacher.grades({"bob.ipynb": work("bob")}, *roster(teacher))
    teacher("extend", "01", "ada", "2027-03-02")
    sent = {"41-55 - Ada Alder - Mar 1, 2027 110 PM/hw.ipynb": work("ada")}
    output = teacher("grade", teacher.receives(sent, "brightspace"))
    assert teacher.sees("41", "total") == 6
    assert "cannot apply to 1 file with no time" in output
    teacher("extend", "01", "Ada Alder", "--undo")
    assert teacher.sees("41", "total") == 3
    teacher("override", "01", "ada", "total", 5, "--reason", "Agreed")
    assert teacher.sees("41", "total") == 5 and "ada" not in teacher.results()
