"""A second download or class list: for latecomers, for another section, or for another week."""

import pytest

from tests.gradebook.tiny import (
    DOUBLE,
    HALVE,
    POLICY,
    blackboard,
    moodle,
    moodle_time,
    work,
    worksheet,
)

ON_TIME, LATE = "2026-10-05T10:00", "2026-10-08T10:00"
ADA, BOB = moodle("Ada Alder", 1), moodle("Bob Birch", 2)


def sheet(teacher, ada, bob):
    return teacher.lists(worksheet((1, "Ada Alder", ada), (2, "Bob Birch", bob)), "w.csv")


def test_a_worksheet_given_after_its_zip_gives_the_times(teacher):
    teacher.sets(POLICY)
    teacher.downloads({ADA: work("ada"), BOB: work("bob")})
    teacher("grade", *sheet(teacher, ON_TIME, LATE))
    assert [teacher.sees(id, "total", "flags") for id in "12"] == [(6, []), (4.2, [])]


@pytest.mark.parametrize("with_old_worksheet", [True, False])
@pytest.mark.parametrize("with_zip", [True, False])
def test_files_newer_than_the_worksheet_are_flagged_until_a_new_one_times_them(
    teacher, with_old_worksheet, with_zip
):
    teacher.sets(POLICY)
    old = sheet(teacher, ON_TIME, None)
    teacher.downloads({ADA: work("ada", double="0")}, *old)
    teacher.downloads({ADA: work("ada"), BOB: work("bob")}, *old[: 2 * with_old_worksheet])
    assert [teacher.sees(id, "flags") for id in "12"] == [["late"], ["late"]]
    teacher("grade", *["download.zip"][:with_zip], *sheet(teacher, LATE, LATE))
    assert [teacher.sees(id, "total", "flags") for id in "12"] == [(4.2, []), (4.2, [])]


@pytest.mark.parametrize("enrolled", [True, False])
def test_another_sections_worksheet_takes_nobodys_extension_away(teacher, enrolled):
    teacher.sets(POLICY)
    if enrolled:
        teacher("grade", *teacher.lists())
    extended = f"Submitted for grading - Extension granted until: {moodle_time('2026-10-09T12:00')}"
    first = teacher.lists(worksheet((2, "Bob Birch", LATE, extended, None)), "a.csv")
    teacher.downloads({BOB: work("bob")}, *first)
    second = teacher.lists(worksheet((3, "Cy Cedar", LATE)), "b.csv")
    teacher.downloads({moodle("Cy Cedar", 3): work("cy")}, *second)
    assert "not on the roster" not in teacher("grade")
    assert [teacher.sees(id, "total") for id in "23"] == [6, 4.2]
    teacher("grade", *teacher.lists(worksheet((2, "Bob Birch", LATE)), "a.csv"))
    assert teacher.sees("2", "total") == 4.2


@pytest.mark.parametrize("options", [(), ("--notebook", "02")])
def test_last_weeks_worksheet_is_refused_and_last_week_stands(teacher, options):
    teacher.sets(POLICY)
    extended = f"Submitted for grading - Extension granted until: {moodle_time('2026-10-09T12:00')}"
    old = teacher.lists(worksheet((2, "Bob Birch", LATE, extended, None)))
    teacher.downloads({BOB: work("bob")}, *old)
    week_2 = {moodle("Bob Birch", 12): work("bob", HALVE)}
    assert "is for 01_double" in teacher.downloads(week_2, *old, *options, status=1)
    teacher("grade")
    assert teacher.sees("2", "total") == 6


def test_a_worksheet_follows_its_download_when_the_notebook_is_corrected(teacher):
    teacher.sets(POLICY)
    files, times = {ADA: work("ada"), BOB: work("bob")}, sheet(teacher, ON_TIME, LATE)
    teacher.downloads(files, *times, "--notebook", "02")
    teacher.downloads(files, *times, "--notebook", "01")
    assert [teacher.sees(id, "total", "flags") for id in "12"] == [(6, []), (4.2, [])]
    assert not teacher.results(HALVE)


def test_a_namesake_on_another_sections_roster_gets_nobodys_grade(teacher):
    first = teacher.lists("id,name\nwt1,Wei Tan\nbob,Bob Birch\n", "a.csv")
    teacher.downloads({"wt1/hw.ipynb": work("wei"), "bob/hw.ipynb": work("bob")}, *first)
    second = teacher.lists("id,name\nwt2,Wei Tan\ncy,Cy Cedar\n", "b.csv")
    teacher.downloads({"cy/hw.ipynb": work("cy")}, *second)
    assert teacher.exports(into="a.csv") == {"wt1": 6, "bob": 6}
    assert teacher.exports(into="b.csv") == {"wt2": None, "cy": 6}


def test_work_put_early_in_a_shared_folder_counts_once_the_class_has_sent_it(teacher):
    class_ = ("ada", "bob", "cy")
    teacher.receives({"ada/2.ipynb": work("ada", HALVE)})
    teacher.grades({f"{id}/1.ipynb": work(id) for id in class_}, *teacher.lists())
    teacher.grades({f"{id}/2.ipynb": work(id, HALVE) for id in class_})
    assert teacher.exports("02") == {"ada": 2, "bob": 2, "cy": 2}


def test_an_assignment_downloaded_again_is_for_the_same_notebook(teacher):
    teacher.sets(POLICY)
    week_1 = {blackboard(id, ON_TIME): work(id) for id in ("ada", "bob", "cy")}
    teacher.downloads(week_1, *teacher.lists())
    week_2 = {
        blackboard(id, "2026-11-30T10:00", f"{name}.ipynb"): work(f"{id} again", name)
        for id in ("ada", "bob")
        for name in (DOUBLE, HALVE)
    }
    teacher.downloads(week_2)
    teacher.downloads(week_2 | {blackboard("cy", "2026-11-30T10:00"): work("cy again")})
    assert teacher.exports("01") == {"ada": 6, "bob": 6, "cy": 6}


@pytest.mark.parametrize("entry", ["x_{}_900_{}.ipynb", "X_{}_assignsubmission_file/{}.ipynb"])
def test_one_assignment_can_collect_two_notebooks(teacher, entry):
    teacher.sets(POLICY)

    def sent(*ids):
        return {entry.format(id, name): work(id, name) for id in ids for name in (DOUBLE, HALVE)}

    teacher.downloads(sent(11, 12), "--notebook", "01", "--notebook", "02")
    teacher.downloads(sent(11, 12, 13))
    for name, total in ((DOUBLE, 6), (HALVE, 2)):
        seen = {id: (each["total"], each["flags"]) for id, each in teacher.results(name).items()}
        assert seen == dict.fromkeys(("11", "12", "13"), (total, []))
