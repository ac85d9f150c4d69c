"""A download for one notebook never changes the grade of another."""

from pathlib import Path

import pytest

from grader.gradebook import arrivals
from tests.gradebook.tiny import DOUBLE, HALVE, POLICY, blackboard, work

CLASS = ("ada", "bob", "cy")
FIRST = {blackboard(who, "2026-10-05T12:00"): work(who) for who in CLASS}
SECOND = {blackboard(who, "2026-11-30T12:00"): work(who, HALVE) for who in CLASS}


def resaved(who, **answers):
    return {blackboard(who, "2026-11-30T12:00", "old.ipynb"): work(f"{who} again", **answers)}


@pytest.mark.parametrize("zippers", [CLASS[:1], CLASS[:2], CLASS])
def test_old_notebooks_zipped_with_a_later_week_change_nothing(teacher, zippers):
    teacher.sets(POLICY)
    teacher.downloads(FIRST, *teacher.lists())
    before = teacher.results()
    teacher.downloads(SECOND | {k: v for who in zippers for k, v in resaved(who).items()})
    assert teacher.results() == before
    assert {entry["total"] for entry in teacher.results(HALVE).values()} == {2}


def test_stray_work_that_would_score_more_waits_for_a_decision(teacher):
    teacher.sets(POLICY)
    teacher.downloads({name: file for name, file in FIRST.items() if "ada" not in name})
    teacher.downloads(SECOND | resaved("ada"))
    assert teacher.sees("ada", "status", "total", "flags") == ("missing", None, ["other_notebook"])
    assert "Attempt 4" in teacher("status", "01", "ada")
    teacher("override", "01", "ada", "attempt", 4, "--reason", "Agreed")
    assert teacher.sees("ada", "score", "days_late", "flags") == (6, 56, [])


def test_a_late_file_named_by_itself_makes_nobody_missing(teacher):
    teacher.downloads(FIRST, *teacher.lists())
    Path("ada.ipynb").write_bytes(work("ada", HALVE))
    teacher("grade", "ada.ipynb")
    assert set(teacher.results(HALVE)) == {"ada"}
    teacher("grade", "--notebook", "02")
    assert teacher.results(HALVE)["bob"]["status"] == "missing"


def test_an_lms_download_that_could_be_for_either_notebook_asks(teacher):
    files = {blackboard("ada", "2026-10-05T12:00"): work("ada")} | dict([SECOND.copy().popitem()])
    assert "--notebook" in teacher.downloads(files, status=1)
    assert "partly read" not in teacher("status")
    teacher.downloads(files, "--notebook", "01")
    assert teacher.sees("ada", "total") == 6


def test_looking_at_a_notebook_stores_nothing(teacher):
    teacher.downloads(FIRST, *teacher.lists())
    before = Path("grading/gradebook.sqlite").read_bytes()
    assert "missing" in teacher("status", "02", "ada")
    assert Path("grading/gradebook.sqlite").read_bytes() == before


@pytest.mark.parametrize("remedy", [["download.zip"], ["--forget-partial"]])
def test_an_interrupted_download_makes_nobody_missing(teacher, monkeypatch, remedy):
    examine = arrivals.findings.examine

    def interrupted(book, data):
        if b"By cy" in data:
            raise KeyboardInterrupt
        return examine(book, data)

    teacher.sets(POLICY)
    with monkeypatch.context() as patch:
        patch.setattr(arrivals.findings, "examine", interrupted)
        teacher.downloads(FIRST, *teacher.lists(), status=1)
    assert "download.zip is only partly read" in teacher("grade", status=1)
    assert teacher.results() == {}
    export = "export", "01", "--into", "roster.csv", "--to", "out.csv"
    assert "partly read" in teacher(*export, status=1)
    assert "partly read" not in teacher("grade", *remedy)
    assert len(teacher.results(DOUBLE)) == (3 if remedy == ["download.zip"] else 0)
