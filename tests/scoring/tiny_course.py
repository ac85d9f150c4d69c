"""A course of one short notebook, kept as the gradebook keeps an edition."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from grader.course import Course

ANSWER = "def double(x):\n    return 2 * x"
SALES = "month,total\n1,10\n2,30\n"
_MASTER = [
    "from course_utils import check\n\nsales = open('data/sales.csv').read()",
    'def double(x):\n    """Twice x."""\n    ### BEGIN SOLUTION\n    return 2 * x\n'
    "    ### END SOLUTION\n\n\ncheck(double)",
]
_CHECKS = """
import pytest
from grader.checks import assert_same

@pytest.mark.public
def test_double_of_two(student, solution):
    assert_same(student.double(2), solution.double(2))

def test_double_of_any_number(student, solution, rng):
    x = rng.normal()
    assert_same(student.double(x), solution.double(x))
"""


def write(root, sales=SALES, limits="step_seconds = 3"):
    """Write the course under `root`, and return its assignment."""
    (root / "solutions/checks").mkdir(parents=True)
    (root / "solutions/data").mkdir()
    (root / "solutions/data/sales.csv").write_text(sales)
    (root / "solutions/checks/test_tiny.py").write_text(_CHECKS)
    (root / "course.toml").write_text(f"[limits]\n{limits}\n")
    notebook = new_notebook(cells=[new_code_cell(source) for source in _MASTER])
    nbformat.write(notebook, root / "solutions/tiny.ipynb")
    return Course(root).assignment("tiny")
