"""One person, one row: an id means something only with its source."""

from pathlib import Path

import pytest

from tests.gradebook.tiny import HALVE, POLICY, ROSTER, moodle, moodle_time, work, worksheet

NUMBERED = "id,name\n301,Ada Alder\n302,Bob Birch\n"


@pytest.mark.parametrize("path", ["homework.ipynb", "late"])
@pytest.mark.parametrize("enrolled", [True, False])
def test_a_second_file_of_the_same_name_is_not_taken_for_the_first_students(
    teacher, path, enrolled
):
    options = teacher.lists()[: 2 * enrolled]
    teacher.receives({"homework.ipynb": work("ada", double="0")}, path if path == "late" else ".")
    teacher("grade", path, *options)
    teacher("match", "homework", "ada")
    teacher.receives({"homework.ipynb": work("bob")}, path if path == "late" else ".")
    assert ("grader match homework" in teacher("grade", path)) == enrolled
    assert teacher.exports() == {"ada": 2, "bob": None, "cy": None}
    teacher("match", "homework", "bob")
    assert teacher.exports() == {"ada": 2, "bob": 6, "cy": None}


@pytest.mark.parametrize("with_worksheet", [True, False])
def test_a_moodle_number_is_not_the_roster_id_that_equals_it(teacher, with_worksheet):
    teacher("tokens", "roster", teacher.lists(NUMBERED)[1], "--to", "tokens.csv")
    sheet = teacher.lists(worksheet((301, "Bob Birch", None), (999, "Ada Alder", None)), "w.csv")
    teacher.downloads({moodle("Bob Birch", 301): work("bob")}, *sheet[: 2 * with_worksheet])
    assert teacher.exports() == {"301": None, "302": 6}
    assert "Ada Alder" in teacher("status", "01", "301")
    assert teacher.sees("302", "name", "total") == ("Bob Birch", 6)


def test_work_from_moodle_and_from_the_site_is_one_row(teacher):
    teacher("tokens", "roster", teacher.lists()[1], "--to", "tokens.csv")
    sheet = teacher.lists(worksheet((11, "Ada Alder", "2026-10-04T10:00")), "w.csv")
    teacher.downloads({moodle("Ada Alder", 11): work("ada", double="0")}, *sheet)
    teacher.uploads("ada", work("ada"), "2026-10-05T10:00Z")
    assert [(id, entry["total"]) for id, entry in teacher.results().items()] == [("ada", 6)]
    assert "2 (counts)" in teacher("status", "01", "11")
    teacher("export", "01", "--into", "w.csv", "--to", "out.csv")
    assert ",6,10.00," in Path("out.csv").read_text()


def test_marks_follow_the_work_when_a_match_is_corrected(teacher):
    teacher.grades({"x/hw.ipynb": work("?", written="So."), "cy/a.ipynb": work("cy")})
    teacher("grade", *teacher.lists())
    teacher("match", "x", "ada")
    teacher("mark", "01", "ada", "why", 3)
    teacher("match", "x", "bob")
    assert teacher.exports() == {"ada": None, "bob": 9, "cy": 6}


@pytest.mark.parametrize("newcomer", ["ada,Zoe Yew", "ada2,Ada Alder"])
def test_whoever_comes_with_a_leavers_id_or_name_does_not_get_their_work(teacher, newcomer):
    sent = {
        "41-55 - Ada Alder - Oct 4, 2026 110 PM/hw.ipynb": work("ada"),
        "42-55 - Bob Birch - Oct 4, 2026 110 PM/hw.ipynb": work("bob"),
    }
    teacher.downloads(sent, *teacher.lists())
    teacher.uploads("ada", work("ada", HALVE), "2026-10-05T10:00Z")
    teacher.uploads("bob", work("bob", HALVE), "2026-10-05T10:00Z")
    teacher("grade", *teacher.lists(ROSTER.replace("ada,Ada Alder", newcomer)))
    for notebook in ("01", "02"):
        assert teacher.exports(notebook, "--auto-only")[newcomer.split(",")[0]] is None


def test_a_roster_with_all_new_ids_keeps_everyone_as_one_row(teacher):
    teacher("tokens", "roster", teacher.lists()[1], "--to", "tokens.csv")
    teacher.uploads("ada", work("ada"), "2026-10-05T10:00Z")
    teacher("grade", "--notebook", "01", *teacher.lists(NUMBERED))
    assert {id: entry["roster_id"] for id, entry in teacher.results().items()} == {
        "ada": "301",
        "302": "302",
    }
    assert teacher.exports() == {"301": 6, "302": None}


def test_another_gradebook_with_the_same_ids_for_other_people_gets_no_grade(teacher):
    teacher.grades({"301.ipynb": work("ada"), "302.ipynb": work("bob")}, *teacher.lists(NUMBERED))
    teacher.lists("id,name\n301,Zoe Yew\n302,Bob Birch\n", "other.csv")
    assert teacher.exports("01", "--auto-only", into="other.csv") == {"301": None, "302": 6}


def test_moodles_extensions_due_dates_and_drafts_are_heeded(teacher):
    teacher.sets(POLICY)
    extended = f"Submitted for grading - Extension granted until: {moodle_time('2026-10-09T12:00')}"
    rows = [
        (11, "Ada Alder", "2026-10-08T10:00", extended, "2026-10-05T23:59"),
        (12, "Bob Birch", "2026-10-08T10:00", "Submitted for grading", "2026-10-09T23:59"),
        (13, "Cy Cedar", "2026-10-04T10:00", "Draft (not submitted)", "2026-10-05T23:59"),
        (14, "Dee Elm", "2026-10-06T10:00", "Submitted for grading", "2026-10-05T23:59"),
    ]
    files = {moodle(name, number): work(name) for number, name, *_ in rows}
    teacher.downloads(files, *teacher.lists(worksheet(*rows)))
    seen = [teacher.sees(number, "total", "flags") for number in ("11", "12", "13", "14")]
    assert seen == [(6, []), (6, []), (6, ["draft"]), (5.4, [])]


def test_a_match_to_an_id_that_the_roster_lacks_says_so(teacher):
    teacher.grades({"homework.ipynb": work("cy")}, *teacher.lists())
    assert "the roster has no cyy" in teacher("match", "homework", "cyy")
    assert "the roster has no" not in teacher("match", "homework", "cy")


def test_someone_who_leaves_the_roster_keeps_one_row_for_moodle_and_the_site(teacher):
    teacher("tokens", "roster", teacher.lists()[1], "--to", "tokens.csv")
    sheet = teacher.lists(worksheet((11, "Ada Alder", "2026-10-04T10:00")), "w.csv")
    teacher.downloads({moodle("Ada Alder", 11): work("ada", double="0")}, *sheet)
    teacher.uploads("ada", work("ada"), "2026-10-05T10:00Z")
    teacher("grade", *teacher.lists("id,name\nbob,Bob Birch\ncy,Cy Cedar\n", "later.csv"))
    handed_in = {id: entry["total"] for id, entry in teacher.results().items() if entry["file"]}
    assert handed_in == {"ada": 6}
