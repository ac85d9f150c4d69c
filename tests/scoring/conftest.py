import re
import shutil

import nbformat
import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.execution import confinement
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.conftest import ROOT
from tests.scoring import tiny_course

NOTEBOOK = "03_logistic_likelihood"


def remove_investigation(solutions):
    """Leave the functions and questions, which grade several times faster than the steps."""
    path = solutions / f"{NOTEBOOK}.ipynb"
    master = nbformat.read(path, as_version=4)
    master.cells = [cell for cell in master.cells if not cell.id.startswith("nb03-inv")]
    nbformat.write(master, path)
    for path in solutions.glob(f"checks/*_{NOTEBOOK}.py"):
        # From each such comment to the end of EXERCISES, or of the file.
        path.write_text(re.sub(r"(?ms)^ *# The investigation.*?(?=^}|\Z)", "", path.read_text()))


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """One real notebook, with limits short enough to wait for."""
    root = tmp_path_factory.mktemp("course")
    shutil.copytree(ROOT / "solutions/checks", root / "solutions/checks")
    shutil.copy(ROOT / f"solutions/{NOTEBOOK}.ipynb", root / "solutions")
    remove_investigation(root / "solutions")
    limits = "step_seconds = 0.5\ntotal_seconds = 8\nmemory_mb = 400\ndisk_mb = 5\n"
    (root / "course.toml").write_text(f"[limits]\n{limits}")
    (root / "grading").mkdir()
    (root / "grading/gradebook.sqlite").write_text("grades")
    return Course(root)


@pytest.fixture(scope="session")
def assignment(course):
    return course.assignments[NOTEBOOK]


@pytest.fixture(scope="session")
def pool(course):
    if not confinement.available():
        pytest.skip("this machine cannot confine a process")
    with Pool("seed 5f3a", jobs=1, secrets=[course.root / "grading"]) as pool:
        yield pool


def grader_of(pool, assignment):
    """Grade the solution with some answers replaced, and with code cells put around it."""

    def run(before=(), after=(), **answers):
        cells = [
            *(Cell("code", source) for source in before),
            *made_up.cells(assignment, answers),
            *(Cell("code", source) for source in after),
        ]
        return pool.submit(assignment, Submission(cells)).result()

    return run


@pytest.fixture(scope="session")
def grade(pool, assignment):
    return grader_of(pool, assignment)


@pytest.fixture(scope="session")
def grade_with_steps(pool):
    """The same for the whole notebook, whose investigation calls the functions."""
    return grader_of(pool, Course(ROOT).assignment(NOTEBOOK))


@pytest.fixture(scope="session")
def tiny(course):
    """An assignment that lies inside the pool's secret folder."""
    return tiny_course.write(course.root / "grading/editions/tiny")


@pytest.fixture(scope="session")
def run(pool, tiny):
    """Grade these code cells as the tiny assignment."""

    def submit(*sources, beside=None, assignment=tiny):
        cells = [Cell("code", source) for source in sources]
        return pool.submit(assignment, Submission(cells, beside or {})).result()

    return submit
