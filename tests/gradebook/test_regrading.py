import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from grader import pipeline
from grader.gradebook import Gradebook, class_grades, uploads
from grader.software import installed_software
from tests.gradebook.tiny import DOUBLE, tighten_checks, work, write_course

CLASS = {f"s{n}.ipynb": work(n, written="So.", double="x * x") for n in range(9)}
CLASS["ada.ipynb"] = work("ada")


def scores():
    with Gradebook(Path("grading")) as book:
        return [each.auto for each in class_grades(book, DOUBLE)]


def test_the_same_command_again_changes_nothing_and_regrades_nothing(teacher, reading_pool):
    def state():
        files = [path for path in Path("grading").rglob("*") if path.suffix != ".lock"]
        views = [path for path in files if path.suffix in (".html", ".csv", ".json")]
        with Gradebook(Path("grading")) as book:
            return list(book.sql.iterdump()), {path: path.stat().st_mtime_ns for path in views}

    teacher.grades(CLASS | {"bob.ipynb": b""})
    before = state()
    assert "Nothing new" in teacher("grade", "in")
    assert (state(), reading_pool.submitted) == (before, len(CLASS))


def test_a_fixed_check_regrades_the_whole_class_and_lists_who_changed(teacher):
    teacher.grades(CLASS)
    teacher("mark", "01", "s1", "why", 3)
    teacher("override", "01", "s1", "triple", 1, "--reason", "Copied.")
    tighten_checks(teacher.root)
    assert "checks have changed" in teacher("status")
    output = teacher("grade", teacher.receives({"new.ipynb": work("new")}, "more"))
    listed = output.partition("9 scores changed")[2]
    assert [line.split() for line in listed.splitlines()[3:12]] == [
        [f"s{n}", "6", "2"] for n in range(9)
    ]
    assert teacher.sees("s1", "score", "marks", "total") == (2, 3, 4)


def test_readers_see_the_old_scores_until_all_the_new_ones_are_in(teacher, reading_pool):
    teacher.grades(CLASS)
    tighten_checks(teacher.root)
    seen = []
    reading_pool.on_submit = lambda: seen.append(scores())
    teacher("grade")
    assert seen == [[6] * 10] * 10
    assert scores() == [6] + [2] * 9


def test_an_upload_during_a_regrade_is_part_of_it(teacher, reading_pool):
    def upload():
        with Gradebook(Path("grading")) as site:
            uploads.store(site, "zed", "hw.ipynb", work("zed"), datetime(2026, 10, 5, tzinfo=UTC))

    teacher.grades(CLASS)
    tighten_checks(teacher.root)
    reading_pool.on_submit = upload
    teacher("grade")
    assert scores() == [6] + [2] * 9 + [6]


def test_a_fault_in_a_regrade_leaves_the_whole_class_on_the_old_checks(teacher, reading_pool):
    teacher.grades(CLASS)
    tighten_checks(teacher.root)
    reading_pool.fails_on = "By 4"
    teacher("grade", status=3)
    assert scores() == [6] * 10
    reading_pool.fails_on = None
    assert "Graded 1 file." in teacher("grade")
    assert scores() == [6] + [2] * 9


def test_a_fault_of_the_grader_is_reported_as_such_and_is_no_zero(teacher, reading_pool):
    reading_pool.fails_on = "By ada"
    output = teacher.grades(CLASS, status=3)
    assert "ada.ipynb: The fork server died." in output
    assert "not of a student" in output
    assert teacher.sees("ada", "status", "score", "total") == ("pending", None, None)
    assert teacher.sees("s8", "score") == 6
    reading_pool.fails_on = None
    teacher("grade")
    assert teacher.sees("ada", "total") == 6


def test_the_site_follows_a_regrade_but_takes_up_no_edit_by_itself(teacher, reading_pool):
    teacher.grades(CLASS)
    tighten_checks(teacher.root)
    with Gradebook(Path("grading")) as site:
        for expected in ([6] * 10, [6] + [2] * 9):
            pipeline.grade_pending(site, reading_pool, installed_software(), take_edits=False)
            assert scores() == expected
            teacher("grade")


def test_new_points_for_a_written_question_need_no_regrade(teacher, reading_pool):
    teacher.grades(CLASS)
    master = teacher.root / f"solutions/{DOUBLE}.ipynb"
    master.write_text(master.read_text().replace("(4 points)", "(5 points)"))
    teacher("grade")
    assert (teacher.sees("ada", "max_total"), reading_pool.submitted) == (11, len(CLASS))


def test_a_question_named_like_an_exercise_is_graded_apart_until_it_gets_an_id(teacher):
    master = teacher.root / f"solutions/{DOUBLE}.ipynb"
    master.write_text(master.read_text().replace("Why it works", "Double"))
    teacher.grades({"ada.ipynb": work("ada", written="So.").replace(b"Why it works", b"Double")})
    assert teacher.sees("ada", "score", "total") == (6, None)
    teacher("mark", "01", "ada", "double", 1)
    assert teacher.sees("ada", "total") == 7
    assert re.findall(r'class="score">(\d+)', teacher.feedback("ada")) == ["4", "2", "1"]
    assert "id of its own" in teacher("drop", "01", "double", "--reason", "Unfair.", status=1)
    assert "<!-- id: double_written -->" in teacher("build", "01", status=1)

    master.write_text(master.read_text().replace("Explain.", "<!-- id: double_written -->Explain."))
    teacher("grade")
    teacher("drop", "01", "double", "--reason", "Unfair.")
    assert teacher.sees("ada", "total") == 3


def test_a_gradebook_changes_course_only_when_told(teacher, monkeypatch):
    teacher.grades(CLASS)
    write_course(teacher.root / "other")
    monkeypatch.chdir("other")
    assert "belongs to" in teacher("grade", "--dir", "../grading", status=1)
    teacher("adopt", "--dir", "../grading")
    teacher("grade", "--dir", "../grading")


def test_a_gradebook_finds_its_course_from_elsewhere_and_after_moving(teacher, monkeypatch):
    teacher.grades(CLASS)
    for name in ("solutions", "grading"):
        shutil.move(name, teacher.root / "moved" / name)
    assert f"Course: {teacher.root / 'moved'}" in teacher("grade", "--dir", "moved/grading")


def test_a_newer_or_damaged_gradebook_is_refused_and_left_alone(teacher):
    teacher.grades(CLASS)
    path = Path("grading/gradebook.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer grader" in teacher("grade", "in", status=1)
    path.write_bytes(b"not a database" * 100)
    assert "damaged" in teacher("grade", "in", status=1)
    assert path.read_bytes() == b"not a database" * 100
