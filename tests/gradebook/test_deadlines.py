import zipfile

import pytest

from tests.gradebook.tiny import work

# New York's clocks go back at 02:00 on 1 November 2026.
POLICY = """
timezone = "America/New_York"
[deadlines]
01 = 2026-10-31T17:00:00
[late]
percent_per_day = 10
grace_minutes = 5
zero_after_days = 3
"""


def download(name):
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.writestr(name, work("ada"))
    return "download.zip"


@pytest.mark.parametrize(
    ("time", "days", "total"),
    [
        ("2026-10-31T21:05:00+00:00", 0, 6),
        ("2026-10-31T21:05:01+00:00", 1, 5.4),
        ("2026-11-01T16:00:00-05:00", 1, 5.4),
        ("2026-11-01T16:30:00-05:00", 2, 4.8),
        ("2026-11-03T12:00:00-05:00", 3, 4.2),
        ("2026-11-04T12:00:00-05:00", 4, 0),
    ],
)
def test_each_24_hours_begun_cost_their_share(teacher, time, days, total):
    teacher.sets(POLICY)
    teacher.uploads("ada", work("ada"), time)
    assert teacher.sees("ada", "score", "days_late", "total") == (6, days, total)


def test_a_time_with_no_zone_is_on_the_course_clock(teacher):
    teacher.sets(POLICY)
    teacher("grade", download("Doubling_ada_attempt_2026-10-31-17-30-00_hw.ipynb"))
    assert teacher.sees("ada", "handed_in", "days_late") == ("2026-10-31T17:30:00-04:00", 1)


def test_an_extension_to_a_day_lasts_to_its_end_and_can_be_undone(teacher):
    teacher.sets(POLICY)
    teacher.uploads("ada", work("ada"), "2026-11-02T23:59:30-05:00")
    teacher("extend", "01", "ada", "2026-11-02", "--reason", "A private matter.")
    assert teacher.sees("ada", "total") == 6
    assert "private" not in teacher.feedback("ada")
    teacher("extend", "01", "ada", "--undo")
    assert teacher.sees("ada", "total") == 4.2


def test_sending_the_same_file_again_does_not_make_it_late(teacher):
    teacher.sets(POLICY)
    teacher.uploads("ada", work("ada"), "2026-10-30T12:00+00:00")
    teacher.uploads("ada", work("ada"), "2026-11-09T12:00+00:00")
    assert teacher.sees("ada", "total", "flags") == (6, [])


def test_a_new_policy_applies_without_regrading(teacher, reading_pool):
    teacher.uploads("ada", work("ada"), "2026-11-01T12:00+00:00")
    teacher.sets(POLICY)
    teacher("grade")
    assert (teacher.sees("ada", "total"), reading_pool.submitted) == (5.4, 1)


def test_late_with_no_time_is_flagged_rather_than_guessed(teacher):
    teacher.sets(POLICY)
    teacher("grade", download("alderada_LATE_4101_88001_hw.ipynb"))
    assert teacher.sees("4101", "total", "late", "flags") == (6, True, ["late"])
    teacher("override", "01", "4101", "days-late", 2, "--reason", "As Canvas shows.")
    assert teacher.sees("4101", "total", "flags") == (4.8, [])


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[deadlines]\n01 = 2026-10-31T17:00:00", "no time zone"),
        ('timezone = "Mars/Olympus"', "is no time zone"),
        ('timezone = "UTC"\n[deadlines]\n07 = 2026-10-31', "does not name one notebook"),
        ('timezone = "UTC"\n[deadlines]\n01 = "5/10/2026"', "2026-10-05"),
        ('timezone = "UTC"\n[deadlines]\n01 = 17:00:00', "no date"),
        ("[late]\npercent_a_day = 10", "percent_a_day"),
        ("[late]\npercent_per_day = 110", "percent_per_day"),
        ("[late", "line 1|end of document"),
    ],
)
def test_a_slip_in_course_toml_is_named_before_any_grading(teacher, reading_pool, toml, cause):
    teacher.sets(toml)
    output = teacher.grades({"ada.ipynb": work("ada")}, status=1)
    assert "course.toml" in output
    assert any(words in output for words in cause.split("|"))
    assert reading_pool.submitted == 0
