"""`submit()` judges the saved file, in a process that knows nothing of the student's kernel."""

import json
import signal

import pytest

from course_utils.handin.unfinished import unfinished
from grader.authoring import made_up
from grader.course import Course
from tests.conftest import ROOT
from tests.gradebook import tiny
from tests.web.site import grader

TRIPLE = "def triple(x):\n    return 3 * x"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    root = tmp_path_factory.mktemp("kit")
    tiny.write_course(root)
    grader(root, "build", tiny.DOUBLE)
    return root / "notebooks"


def code(*cells):
    return tiny.ipynb(*(("code", cell) for cell in cells))


def test_a_blank_notebook_has_everything_unfinished(kit):
    blank = (kit / f"{tiny.DOUBLE}.ipynb").read_bytes()
    assert list(unfinished(kit, blank)) == ["double", "triple", "Why it works"]


def test_an_answer_that_needs_a_deleted_import_is_listed_and_accidents_are_not(kit):
    double = "def double(x):\n    return np.multiply(2, x)"
    accidents = "1 / 0\nthree = one + 2\n!pip install nothing\ndef triple(x):\n    return three * x"
    reasons = unfinished(kit, code(double, accidents, "one = 1", "input()\nsubmit()"))
    assert list(reasons) == ["double"] and "np" in reasons["double"]


@pytest.mark.slow
def test_an_endless_loop_is_listed_even_where_interrupts_are_ignored(kit):
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        reasons = unfinished(kit, code("def double(x):\n    while True: pass", TRIPLE))
    finally:
        signal.signal(signal.SIGINT, handler)
    assert list(reasons) == ["double"] and "endless loop" in reasons["double"]


def test_a_missing_library_costs_no_other_import_on_its_line(kit):
    double = "def double(x):\n    return numpy.multiply(2, x)"
    assert unfinished(kit, code("import no_such_library, numpy", double, TRIPLE)) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answers", "failing"), [({}, []), ({"day_figure": "plt.plot([0, 1])"}, ["day_figure"])]
)
def test_a_step_that_draws_is_judged_by_its_figure(answers, failing):
    assignment = Course(ROOT).assignment("06")
    notebook = json.loads((ROOT / "notebooks" / assignment.path.name).read_bytes())
    worked = made_up.cells(assignment, {"student_id": 'student_id = "ada"', **answers})
    for cell, answered in zip(notebook["cells"], worked, strict=True):
        cell["source"] = answered.source
    assert list(unfinished(ROOT / "notebooks", json.dumps(notebook).encode())) == failing
