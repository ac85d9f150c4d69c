"""Follow-through runs a notebook again, and nothing of the first run may reach the second."""

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell, Submission
from tests.authoring.own import write
from tests.scoring.helpers import lost

CELLS = [
    "import numpy as np\nfrom course_utils import check",
    '### BEGIN SOLUTION\nradii = np.array([1.0, 2.0])\n### END SOLUTION\ncheck("radii")',
    '### BEGIN SOLUTION\nareas = np.pi * radii**2\n### END SOLUTION\ncheck("areas")',
]
CHECKS = """from grader.checks import assert_same

def test_radii(student, solution):
    assert_same(student.radii, solution.radii)

def test_areas(student, solution):
    assert_same(student.areas, solution.areas)
"""
AREAS = "areas = np.pi * radii**2"
PYPLOT = "import matplotlib.pyplot as plt"
JUICE = "from course_utils import load_oj"
COUNTER = b"import itertools\ncalls = itertools.count(1)\n"


@pytest.fixture(scope="module")
def circles(tmp_path_factory):
    root = tmp_path_factory.mktemp("circles")
    write(root, CELLS, CHECKS)
    return Course(root).assignment("money")


@pytest.mark.parametrize(
    ("areas", "afterwards", "beside"),
    [
        (AREAS, "", {}),
        (f"runs = globals().get('runs', 0) + 1\n{AREAS} * runs", "", {}),
        (AREAS, "np.pi = 3", {}),
        (AREAS, "def spoil():\n    np.pi = 3\nspoil()", {}),
        (f"{AREAS}\nareas += 1 / (1 / np.zeros(2))", "_ = np.seterr(all='raise')", {}),
        (f"{PYPLOT}\n{AREAS} * len(plt.xlim()) / 2", "plt.xlim = 0, 1", {}),
        (
            f"{JUICE}\n{AREAS} * (load_oj()['Purchase'][0] == 'CH')",
            "labels = load_oj()['Purchase'].values\nlabels[0] = 'Citrus Hill'",
            {},
        ),
        (f"with open('log', 'x'):\n    {AREAS}", "", {}),
        (f"import counter\n{AREAS} * next(counter.calls)", "", {"counter.py": COUNTER}),
    ],
)
def test_a_later_step_follows_through_whatever_the_first_run_left(
    pool, circles, areas, afterwards, beside
):
    cells = made_up.cells(circles, {"radii": "radii = np.array([1.0, 3.0])", "areas": areas})
    submission = Submission([*cells, Cell("code", afterwards)], beside)
    result = pool.submit(circles, submission).result()
    assert lost(result) == {"radii": "wrong"}
    assert result.exercises["areas"].status == "follow_through"


def test_an_error_in_a_helper_is_placed_at_its_call_and_not_at_the_top_of_the_loop(pool, circles):
    helper = Cell("code", "def area(radius):\n    return radius.squared")
    loop = "areas = []\nfor radius in radii:\n    print(radius)\n    areas.append(area(radius))"
    cells = made_up.cells(circles, {"areas": loop})
    result = pool.submit(circles, Submission([helper, *cells])).result()
    assert "line 4 (`areas.append(area(radius))`)" in result.exercises["areas"].message
