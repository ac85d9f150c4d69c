"""An imported assignment is exported, handed in on the site and bundled like any other."""

import csv
import shutil

import pytest

from benchmarks.peers.assignments import CLASS, SECRETS
from grader.authoring import made_up
from grader.gradebook import Gradebook, class_grades
from tests.interfaces import hand_in_on_the_site, scores_on_gradescope
from tests.web.site import grader

pytestmark = pytest.mark.slow

# What the old tools give a student who fails one hidden test.
SCORES = {"nbgrader": [1, 0.5, 0, 1, 2], "otter": [1, 2, 2, 2]}


@pytest.fixture(params=SCORES)
def tool(request):
    return request.param


@pytest.fixture
def course(imported, tmp_path):
    shutil.copytree(imported.root / "solutions", tmp_path / "solutions")
    return tmp_path


@pytest.fixture
def hand_in(work, tool):
    return made_up.as_file(work(tool, CLASS["hidden"]))


def scores(course, tool):
    with Gradebook(course / "grading") as book:
        results = [grade.result for grade in class_grades(book, tool) if grade.result]
    return [exercise.score for result in results for exercise in result.exercises.values()]


def test_on_the_site_and_into_a_roster(course, tool, hand_in):
    receipts = hand_in_on_the_site(course, {"ada": hand_in}, lambda: scores(course, tool))
    assert scores(course, tool) == SCORES[tool]
    assert not any(secret in receipts["ada"] for secret in SECRETS)

    grader(course, "export", tool, "--auto-only", "--into", "roster.csv", "--to", "upload.csv")
    _, row = csv.reader((course / "upload.csv").read_text("utf-8-sig").splitlines())
    assert (row[0], float(row[-1])) == ("ada", sum(SCORES[tool]))


def test_from_the_gradescope_bundle(course, tool, hand_in):
    found = scores_on_gradescope(course, tool, hand_in, course / "autograder")
    assert list(found.values()) == SCORES[tool]
