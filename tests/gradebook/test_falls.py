"""A grade falls only in front of a person."""

import zipfile
from pathlib import Path

import pytest

from grader.course import Course
from tests.gradebook.tiny import DOUBLE, POLICY, QUESTION, ipynb, tighten_checks, work

WHY = "--reason", "Agreed."


@pytest.fixture
def teacher(teacher):
    teacher.sets(POLICY)
    return teacher


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def test_the_untouched_notebook_with_a_submit_cell_displaces_nothing(teacher):
    released = [(cell.kind, cell.source) for cell in Course.find().assignments[DOUBLE].released]
    teacher.uploads("ada", work("ada"), "2026-10-05T12:00Z")
    teacher.uploads("ada", ipynb(*released, ("code", "submit()")), "2026-10-05T12:05Z")
    assert teacher.sees("ada", "total", "flags") == (6, ["later_file"])


@pytest.mark.parametrize(
    ("later", "time", "flags"),
    [
        ({"written": "So.", "double": "0"}, "2026-10-05T13:00Z", ["lower_attempt"]),
        ({"written": "So."}, "2026-10-06T13:00Z", ["lower_attempt"]),
        ({"written": ""}, "2026-10-05T13:00Z", ["lower_attempt"]),
        ({"written": "So, in more words."}, "2026-10-05T13:00Z", []),
    ],
)
def test_a_later_attempt_that_counts_for_less_is_flagged(teacher, later, time, flags):
    teacher.uploads("ada", work("ada", written="So."), "2026-10-05T12:00Z")
    teacher.uploads("ada", work("ada again", **later), time)
    assert teacher.sees("ada", "flags") == flags


def test_a_late_attempt_that_gains_more_than_lateness_costs_needs_no_decision(teacher):
    teacher.uploads("ada", work("ada", double="0"), "2026-10-05T12:00Z")
    teacher.uploads("ada", work("ada"), "2026-10-06T12:00Z")
    assert teacher.sees("ada", "total", "flags") == (5.4, [])


@pytest.mark.parametrize(("second", "flags"), [("2 * x", []), ("0", ["several_attempts"])])
def test_a_resubmission_on_canvas_needs_a_decision_only_if_it_is_worse(teacher, second, flags):
    teacher.downloads({"alderada_41_900_hw.ipynb": work("ada", triple="0")})
    teacher.downloads({"alderada_41_901_hw-1.ipynb": work("ada", double=second)})
    assert teacher.sees("41", "flags") == flags


def test_an_extension_never_brings_a_deadline_forward(teacher):
    teacher.uploads("ada", work("ada"), "2026-10-12T12:00Z")
    assert "after the deadline" in teacher("extend", "01", "ada", "2026-09-07", status=1)
    teacher("extend", "01", "ada", "2026-10-07")
    edit("course.toml", "2026-10-05", "2026-10-12")
    teacher("grade")
    assert teacher.sees("ada", "total", "flags") == (6, [])


def test_an_extension_makes_no_deadline_where_the_class_has_none(teacher):
    teacher.sets('timezone = "UTC"\n[late]\npercent_per_day = 10')
    teacher.uploads("ada", work("ada"), "2026-10-12T12:00Z")
    teacher("extend", "01", "ada", "2026-10-07")
    assert teacher.sees("ada", "total") == 6


@pytest.mark.parametrize(("part", "value"), [("days-late", 2), ("total", 4)])
def test_an_extension_after_an_override_is_flagged(teacher, part, value):
    teacher.uploads("ada", work("ada"), "2026-10-07T12:00Z")
    teacher("override", "01", "ada", part, value, *WHY)
    teacher("extend", "01", "ada", "2026-10-08")
    assert teacher.sees("ada", "flags") == ["old_override"]
    assert "it was due" not in teacher.feedback("ada")


@pytest.mark.parametrize(
    "change", [tighten_checks, lambda _: edit(f"solutions/checks/test_{DOUBLE}.py", ": 4", ": 8")]
)
def test_an_override_of_a_score_that_has_since_changed_is_flagged(teacher, change):
    teacher.grades({"ada.ipynb": work("ada", double="x * x")})
    teacher("override", "01", "ada", "double", 2, *WHY)
    change(teacher.root)
    teacher("grade")
    assert teacher.sees("ada", "flags") == ["old_override"]
    teacher("override", "01", "ada", "double", 2, *WHY)
    assert teacher.sees("ada", "flags") == []


@pytest.mark.parametrize(("old", "new"), [("Explain.", "Say why."), ("Why it works", "The reason")])
def test_marks_outlive_a_rewording_and_a_regrade(teacher, old, new):
    teacher.grades({"ada.ipynb": work("ada", written="It adds.")})
    teacher("mark", "01", "ada", QUESTION, 3)
    edit(f"solutions/{DOUBLE}.ipynb", old, new)
    tighten_checks(teacher.root)
    teacher("grade")
    assert teacher.sees("ada", "total", "flags") == (9, [])
    assert "Explain" not in teacher("status", "01", "ada")


def test_a_mark_out_of_another_maximum_is_flagged(teacher):
    teacher.grades({"ada.ipynb": work("ada", written="It adds."), "bob.ipynb": work("bob")})
    teacher("mark", "01", "ada", QUESTION, 4)
    edit(f"solutions/{DOUBLE}.ipynb", "(4 points)", "(8 points)")
    teacher("grade")
    assert (teacher.sees("ada", "flags"), teacher.sees("bob", "flags")) == (["new_maximum"], [])


def test_all_flags_of_one_kind_are_decided_at_once(teacher):
    teacher.grades({f"{who}.ipynb": work("a team", double="library(x)") for who in "abc"})
    assert "Decided 2 flags" in teacher("decide", "01", "a", "b", "delegated", *WHY)
    teacher("decide", "01", "--all", "identical", *WHY)
    assert [entry["flags"] for entry in teacher.results().values()] == [[], [], ["delegated"]]


def test_feedback_is_held_back_while_an_extension_runs(teacher):
    teacher.grades({"ada.ipynb": work("ada"), "bob.ipynb": work("bob")}, *teacher.lists())
    teacher("extend", "01", "ada", "2999-01-01")
    said = teacher("export", "01", "--into", "roster.csv", "--to", "out.csv")
    assert "held back" in said and "Ada Alder" in said
    with zipfile.ZipFile("out-feedback.zip") as archive:
        assert archive.namelist() == ["bob.html"]
