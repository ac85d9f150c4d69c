import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grader.gradebook import Gradebook, grade_of, staff
from tests.gradebook.tiny import DOUBLE, QUESTION, work

WHY = "--reason", "Agreed in office hours."


def test_the_total_is_unknown_until_what_was_written_is_marked(teacher):
    teacher.grades({"ada.ipynb": work("ada", written="As $x + x$."), "bob.ipynb": work("bob")})
    assert (teacher.sees("ada", "total"), teacher.sees("bob", "total")) == (None, 6)
    teacher("mark", "01", "ada", "why", 3, "--comment", "Nearly: $2x$.")
    assert teacher.sees("ada", "score", "marks", "total", "max_total") == (6, 3, 9, 10)
    assert "<mn>2</mn><mi>x</mi>" in teacher.feedback("ada")


def test_a_deleted_heading_is_unknown_rather_than_unanswered(teacher):
    teacher.grades({"ada.ipynb": work("ada", written=None)})
    assert teacher.sees("ada", "total") is None


def test_a_mark_is_flagged_only_when_its_answer_changes(teacher):
    teacher.uploads("ada", work("ada", written="First.", double="0"), "2026-10-01T12:00Z")
    teacher("mark", "01", "ada", QUESTION, 3)
    teacher.uploads("ada", work("ada", written="First."), "2026-10-02T12:00Z")
    assert teacher.sees("ada", "total", "flags") == (9, [])
    teacher.uploads("ada", work("ada", written="Second."), "2026-10-03T12:00Z")
    assert teacher.sees("ada", "flags") == ["answer_changed"]
    teacher("mark", "01", "ada", QUESTION, 3)
    assert teacher.sees("ada", "flags") == []


def test_of_markers_who_save_at_once_one_wins_and_the_others_are_shown_that_mark(teacher):
    teacher.grades({"ada.ipynb": work("ada", written="Because.")})

    def save(points):
        with Gradebook(Path("grading")) as book:
            try:
                staff.mark(book, 1, QUESTION, points, author="m", revision=0)
            except staff.Conflict as conflict:
                return conflict.theirs.points
            return points

    with ThreadPoolExecutor(4) as markers, Gradebook(Path("grading")) as book:
        assert set(markers.map(save, range(4))) == {grade_of(book, "ada", DOUBLE).marks}


def test_an_override_changes_the_total_but_not_the_automatic_score(teacher):
    teacher.grades({"ada.ipynb": work("ada", double="library(x)")})
    assert teacher.sees("ada", "flags") == ["delegated"]
    teacher("override", "01", "ada", "double", 3, *WHY)
    assert teacher.sees("ada", "score", "total", "flags") == (2, 5, [])
    assert WHY[1] in teacher.feedback("ada")
    assert WHY[1] in teacher("status", "01", "ada")
    teacher("override", "01", "ada", "double", "--undo")
    assert teacher.sees("ada", "total", "flags") == (2, ["delegated"])


def test_new_work_after_an_override_is_flagged(teacher):
    teacher.grades({"ada.ipynb": b"", "bob.ipynb": work("bob")})
    teacher("override", "01", "ada", "total", 0, *WHY)
    assert teacher.sees("ada", "total", "flags") == (0, [])
    teacher.grades({"ada.ipynb": work("ada")})
    assert teacher.sees("ada", "total", "flags") == (0, ["old_override"])


def test_a_dropped_exercise_leaves_every_score_and_the_maximum(teacher):
    teacher.grades({"ada.ipynb": work("ada"), "bob.ipynb": work("bob", double="0", written="So.")})
    teacher("drop", "01", "double", *WHY)
    teacher("drop", "01", QUESTION, *WHY)
    assert {teacher.sees(student, "total", "max_total") for student in ("ada", "bob")} == {(2, 2)}
    teacher("drop", "01", "double", "--undo")
    assert teacher.sees("ada", "total", "max_total") == (6, 6)


def test_a_decided_flag_stays_closed_until_there_is_new_evidence(teacher):
    teacher.grades({"ada/a.ipynb": work("a"), "ada/b.ipynb": work("b")})
    teacher("decide", "01", "ada", "several_attempts", *WHY)
    teacher("grade", "in")
    assert teacher.sees("ada", "flags") == []
    teacher.grades({"ada/c.ipynb": work("c")})
    assert teacher.sees("ada", "flags") == ["several_attempts"]


def test_release_can_be_taken_back(teacher):
    teacher.grades({"ada.ipynb": work("ada")})
    teacher("release", "01")
    assert "Released." in teacher("status")
    teacher("release", "01", "--undo")
    assert "Not released." in teacher("status")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("override 01 ada double 3", "Give a reason"),
        ("override 01 ada double 5 --reason r", "from 0 to 4"),
        ("override 01 ada double nan --reason r", "from 0 to 4"),
        ("override 01 ada dubble 1 --reason r", "double, triple"),
        ("override 01 ada days-late 1.5 --reason r", "whole number"),
        ("override 01 ada attempt 2 --reason r", "not among"),
        ("override 01 ada total --undo", "no override"),
        ("override 01 bob double 1 --reason r", "unreadable"),
        ("override 01 eve total 1 --reason r", "no student"),
        ("mark 01 ada why 4.5", "from 0 to 4"),
        ("mark 01 ada how 1", QUESTION),
        ("mark 01 bob why 1", "unreadable"),
        ("extend 01 ada tomorrow", "2026-10-05"),
        ("extend 01 ada 9999-12-31T23:59-05:00", "its year"),
        ("decide 01 ada late --reason r", "no flag"),
        ("drop 01 dubble --reason r", "double, triple"),
        ("release 09", DOUBLE),
        ("status --dir elsewhere", "no gradebook"),
    ],
)
def test_a_mistaken_command_names_its_cause_and_changes_nothing(teacher, command, cause):
    teacher.grades({"ada.ipynb": work("ada", written="So."), "bob.ipynb": b""})
    with Gradebook(Path("grading")) as book:
        before = list(book.sql.iterdump())
        assert cause in teacher(*command.split(), status=1)
        assert list(book.sql.iterdump()) == before


def test_a_total_set_by_hand_is_flagged_and_never_exceeds_a_lowered_maximum(teacher):
    teacher.grades({"ada.ipynb": work("ada"), "bob.ipynb": work("bob")})
    teacher("override", "01", "ada", "total", 10, "--reason", "Oral exam")
    teacher("override", "01", "bob", "total", 0, "--reason", "Copied")
    teacher("drop", "01", "triple", "--reason", "Not taught")
    assert teacher.sees("ada", "total", "max_total", "flags") == (8, 8, ["new_maximum"])
    assert teacher.sees("bob", "flags") == []
    teacher("override", "01", "ada", "total", 8, "--reason", "Oral exam")
    assert teacher.sees("ada", "flags") == []


def test_setting_the_total_decides_a_copy_until_it_is_undone(teacher):
    teacher.grades({"ada.ipynb": work("one"), "bob.ipynb": work("one")}, *teacher.lists())
    for student in ("ada", "bob"):
        teacher("override", "01", student, "total", 0, "--reason", "Copied")
    assert teacher.exports() == {"ada": 0, "bob": 0, "cy": None}
    teacher("override", "01", "ada", "total", "--undo")
    assert teacher.sees("ada", "flags") == ["identical"]


def test_a_score_out_of_nothing_is_not_exported_as_zero(teacher):
    teacher.grades({"ada.ipynb": work("ada", written="So.")}, *teacher.lists())
    for exercise in ("double", "triple"):
        teacher("drop", "01", exercise, "--reason", "Not covered")
    export = "export", "01", "--into", "roster.csv", "--to", "out.csv", "--auto-only"
    assert "no automatic points" in teacher(*export, status=1)


def test_status_gives_a_command_that_settles_each_open_flag(teacher):
    said = teacher.grades({"ada lee/a.ipynb": work("a"), "ada lee/b.ipynb": work("b")})
    assert f"grader status {DOUBLE} STUDENT" in said
    told = teacher("status", "01", "ada lee")
    assert "attempt ID" in told
    teacher(*shlex.split(told.partition("To let it stand: grader ")[2].partition("\n")[0]))
    assert teacher.sees("ada lee", "flags") == []
    assert "To let it stand" not in teacher("status", "01", "ada lee")
