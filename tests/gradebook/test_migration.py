"""Folders that 0.1.0 wrote open whole. format1/README.md says what is in them."""

import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from grader.gradebook import Gradebook, attempts, people, tokens
from tests.gradebook.conftest import Teacher
from tests.gradebook.tiny import blackboard, tighten_checks, work

FORMAT1 = Path(__file__).with_name("format1")
KILLED_MIDWAY = """
import os, sys
from grader.cli import main
from grader.gradebook.migrations import format2
setattr(format2, sys.argv[1], lambda *arguments: os._exit(9))
main(["status"])
"""


def unpack(name, tmp_path, monkeypatch):
    shutil.copytree(FORMAT1 / name, tmp_path / name)
    monkeypatch.chdir(tmp_path / name)
    Path("gradebook").rename("grading")
    return Teacher(tmp_path / name)


@pytest.fixture
def own(tmp_path, monkeypatch, reading_pool):
    return unpack("own", tmp_path, monkeypatch)


def assert_views_are_as_before(name):
    def entries(path):
        listed = json.loads(path.read_bytes())["submissions"]
        return {(entry["student"], entry["notebook"]): entry for entry in listed}

    before = entries(FORMAT1 / name / "gradebook/results.json")
    after = entries(Path("grading/results.json"))
    assert after.keys() == before.keys()
    for key, old in before.items():
        new = {field: after[key][field] for field in old}
        for exercise in new["exercises"].values():
            del exercise["explained_by"]
        if key == ("hal", "01_double"):  # his extension ended before the deadline
            assert new["overrides"].pop("@days late")["value"] == old["days_late"]
        if key == ("44", "01_double"):  # matched by hand, and so now shown under the roster's name
            old["name"] = "Dee Elm"
        assert new == old


def assert_exports_as_before(teacher, notebook):
    teacher("export", notebook, "--into", "roster.csv", "--to", "out.csv", "--auto-only")
    assert Path("out.csv").read_bytes() == Path("exported.csv").read_bytes()


def test_every_grade_and_decision_is_kept_and_nothing_is_regraded(own, reading_pool):
    assert "upgraded to format 2" in own("grade")
    assert_views_are_as_before("own")
    assert_exports_as_before(own, "01")
    assert reading_pool.submitted == 0
    history = own("status", "01", "ada")
    assert "kim gave why_it_works 2" in history and "It adds $x$ to itself." in history
    assert "Released." in own("status", "01")
    assert "kept by the upgrade" in own("status", "01")


def test_tokens_and_files_are_kept(own):
    rows = list(csv.DictReader(Path("tokens.csv").read_text("utf-8-sig").splitlines()))
    with Gradebook(Path("grading")) as book:
        assert [tokens.holder(book, row["token"]).name for row in rows] == [r["id"] for r in rows]
        theirs = attempts.of(book, people.on_roster(book, "ada"))
        assert [each.label for each in theirs] == ["41", "41", "21"]
        assert book.file(theirs[0].sha256) == work("ada", written="First.", double="0")


def test_the_term_goes_on(own):
    own("mark", "01", "fay", "why", 2)
    tighten_checks(own.root)
    own.downloads({blackboard("ivy", "2026-10-05T12:00"): work("ivy")})
    assert own.exports("01", "--auto-only")["ivy"] == 6
    assert (own.sees("41", "total"), own.sees("fay", "total")) == (9, 8)


@pytest.mark.parametrize("step", ["_copy_notebooks", "_copy_decisions", "_keep_grades"])
def test_an_upgrade_that_is_killed_leaves_format_1_and_can_be_repeated(own, step):
    def dump(path):
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA user_version").fetchone(), list(database.iterdump())

    before = dump("grading/gradebook.sqlite")
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, step]).returncode == 9
    assert dump("grading/gradebook.sqlite") == before
    own("grade")
    assert_views_are_as_before("own")
    assert dump("grading/gradebook.format1.sqlite") == before


def test_scores_from_the_first_edition_of_the_packaged_course_stand(tmp_path, monkeypatch):
    teacher = unpack("packaged", tmp_path, monkeypatch)
    teacher("grade")
    assert_views_are_as_before("packaged")
    assert_exports_as_before(teacher, "03")
    teacher("mark", "03", "bob", "two_groups", 4)
    assert teacher.exports("03") == {"ada": 23, "bob": 16, "cy": None}

    with Gradebook(Path("grading")) as book:
        file = book.file(attempts.get(book, 1).sha256) + b"\n"
    teacher.downloads({"ada/old.ipynb": file}, "--notebook", "04")  # stray, so it holds nothing up
    assert "changelog" in teacher.grades({"cy.ipynb": file}, status=1)
    assert teacher.results("03_logistic_likelihood")["ada"]["total"] == 23
