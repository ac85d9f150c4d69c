"""An analysis gets the same result however it is graded."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.gradebook import Gradebook, class_grades
from tests.scoring.test_cluster import cluster  # noqa: F401 (a fixture)
from tests.web.site import eventually, grader, serving

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/auto_homework"


def outcomes(folder):
    with Gradebook(folder) as book:
        return {
            grade.student.id: {
                name: (exercise.status, exercise.score, exercise.mistake, exercise.metrics)
                for name, exercise in grade.result.exercises.items()
            }
            for grade in class_grades(book, "auto")
            if grade.result
        }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The worked example, graded for ada, who is right, and bob, who slips in one step."""
    root = tmp_path_factory.mktemp("auto")
    shutil.copytree(EXAMPLE / "solutions", root / "solutions")
    assignment = Course(root).assignment("auto")
    slip = next(entry for entry in assignment.catalogue if entry.kind == "mistake")
    for who, answers in {"ada": {}, "bob": {slip.exercise: slip.source}}.items():
        (root / "class" / who).mkdir(parents=True)
        file = made_up.notebook(assignment, answers | {"student_id": f'student_id = "{who}"'})
        (root / "class" / who / "auto.ipynb").write_bytes(file)
    grader(root, "grade", "class")
    return root


def with_the_same_seed(course, name):
    (course / name).mkdir()
    shutil.copy(course / "grading/seed", course / name)
    return "--dir", name


def test_the_slip_costs_one_step_and_the_scored_figure_is_in_grades_csv(course):
    graded = outcomes(course / "grading")
    named = {who: sum(bool(each[2]) for each in steps.values()) for who, steps in graded.items()}
    assert named == {"ada": 0, "bob": 1}
    [(step, metrics)] = [(name, each[3]) for name, each in graded["ada"].items() if each[3]]
    ada, _ = csv.DictReader((course / "grading/grades.csv").read_text("utf-8-sig").splitlines())
    for metric, value in metrics.items():
        assert float(ada[f"{step}.{metric}"]) == pytest.approx(value, rel=1e-5)
        assert metric in (course / "grading/index.html").read_text("utf-8")


def test_unconfined(course):
    grader(course, "grade", "class", "--unconfined", *with_the_same_seed(course, "unconfined"))
    assert outcomes(course / "unconfined") == outcomes(course / "grading")


def test_on_dask(course, cluster):  # noqa: F811
    grader(course, "grade", "class", "--scheduler", cluster[0], *with_the_same_seed(course, "dask"))
    assert outcomes(course / "dask") == outcomes(course / "grading")


def test_on_the_site(course, tmp_path):
    shutil.copytree(course / "solutions", tmp_path / "solutions")
    (tmp_path / "grading").mkdir()
    shutil.copy(course / "grading/seed", tmp_path / "grading")
    (tmp_path / "roster.csv").write_text("id\nada\nbob\n")
    grader(tmp_path, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    with serving(tmp_path) as server:
        for row in csv.DictReader((tmp_path / "tokens.csv").read_text("utf-8-sig").splitlines()):
            file = (course / "class" / row["id"] / "auto.ipynb").read_bytes()
            headers = {"Authorization": f"Bearer {row['token']}", "Content-Type": "text/plain"}
            request = Request(f"{server.address}/api/submissions", file, headers)
            build_opener(ProxyHandler({})).open(request).close()
        eventually(lambda: len(outcomes(tmp_path / "grading")) == 2)
    assert outcomes(tmp_path / "grading") == outcomes(course / "grading")


def test_from_the_gradescope_bundle(course, tmp_path):
    grader(course, "gradescope", "auto", "--to", tmp_path / "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "source")
    shutil.copytree(course / "class/bob", tmp_path / "submission")
    (tmp_path / "results").mkdir()
    command = [sys.executable, "-m", "grader.gradescope.autograde", tmp_path]
    subprocess.run(command, check=True, cwd=tmp_path)
    tests = json.loads((tmp_path / "results/results.json").read_bytes())["tests"]
    expected = {name: each[1] for name, each in outcomes(course / "grading")["bob"].items()}
    assert {each["name"]: each["score"] for each in tests if "score" in each} == expected
