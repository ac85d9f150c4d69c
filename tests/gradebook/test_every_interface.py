"""An analysis gets the same result however it is graded."""

import csv
import shutil
from pathlib import Path

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.gradebook import Gradebook, class_grades
from tests.interfaces import hand_in_on_the_site, scores_on_gradescope
from tests.scoring.test_cluster import cluster  # noqa: F401 (a fixture)
from tests.web.site import grader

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
    files = {who: (course / "class" / who / "auto.ipynb").read_bytes() for who in ("ada", "bob")}
    hand_in_on_the_site(tmp_path, files, lambda: len(outcomes(tmp_path / "grading")) == 2)
    assert outcomes(tmp_path / "grading") == outcomes(course / "grading")


def test_from_the_gradescope_bundle(course, tmp_path):
    file = (course / "class/bob/auto.ipynb").read_bytes()
    expected = {name: each[1] for name, each in outcomes(course / "grading")["bob"].items()}
    assert scores_on_gradescope(course, "auto", file, tmp_path) == expected
