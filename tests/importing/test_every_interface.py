"""An imported assignment is exported, handed in on the site and bundled like any other."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from benchmarks.peers.assignments import CLASS, SECRETS
from grader.authoring import made_up
from grader.gradebook import Gradebook, class_grades
from grader.records import Cell
from tests.web.site import eventually, grader, serving

pytestmark = pytest.mark.slow

# What the old tools give a student who fails one hidden test.
SCORES = {"nbgrader": [1, 0.5, 0, 1, 2], "otter": [1, 2, 2, 2]}


@pytest.fixture(params=SCORES)
def tool(request):
    return request.param


@pytest.fixture
def course(imported, tmp_path):
    shutil.copytree(imported.root / "solutions", tmp_path / "solutions")
    (tmp_path / "roster.csv").write_text("id\nada\n")
    return tmp_path


@pytest.fixture
def hand_in(imported, tool):
    def answer(cell):
        answers = (text for clue, text in CLASS["hidden"].items() if clue in cell.source)
        return next(answers, cell.source)

    released = imported.assignments[tool].released
    return made_up.as_file([Cell(cell.kind, answer(cell)) for cell in released if cell.source])


def scores(course, tool):
    with Gradebook(course / "grading") as book:
        results = [grade.result for grade in class_grades(book, tool) if grade.result]
    return [exercise.score for result in results for exercise in result.exercises.values()]


def test_on_the_site_and_into_a_roster(course, tool, hand_in):
    grader(course, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    [ada] = csv.DictReader((course / "tokens.csv").read_text("utf-8-sig").splitlines())
    with serving(course) as server:
        headers = {"Authorization": f"Bearer {ada['token']}", "Content-Type": "text/plain"}
        request = Request(f"{server.address}/api/submissions", hand_in, headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            receipt = response.read().decode()
        eventually(lambda: scores(course, tool))
    assert scores(course, tool) == SCORES[tool]
    assert not any(secret in receipt for secret in SECRETS)

    grader(course, "export", tool, "--auto-only", "--into", "roster.csv", "--to", "upload.csv")
    _, row = csv.reader((course / "upload.csv").read_text("utf-8-sig").splitlines())
    assert (row[0], float(row[-1])) == ("ada", sum(SCORES[tool]))


def test_from_the_gradescope_bundle(course, tool, hand_in):
    grader(course, "gradescope", tool, "--to", "bundle.zip")
    root = course / "autograder"
    zipfile.ZipFile(course / "bundle.zip").extractall(root / "source")
    (root / "results").mkdir()
    (root / "submission").mkdir()
    (root / "submission/work.ipynb").write_bytes(hand_in)
    command = [sys.executable, "-m", "grader.gradescope.autograde", root]
    subprocess.run(command, check=True, cwd=root)
    tests = json.loads((root / "results/results.json").read_bytes())["tests"]
    assert [each["score"] for each in tests if "score" in each] == SCORES[tool]
