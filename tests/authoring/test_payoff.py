"""Given cells that use the student's work."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from grader.authoring.build import build
from grader.course import Course
from grader.errors import Refusal
from tests.authoring.own import write

CELLS = [
    "from course_utils import check, ready",
    "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
    "if ready(double):\n    shown = 100 // double(5)\n    print('payoff', shown)",
    "shown = 3\nprint('lecture', shown)",
]
CHECKS = """import pytest
@pytest.mark.public
def test_double(student):
    assert student.double(1) == 2
"""


def built(root, cells=CELLS):
    write(root, cells, CHECKS)
    master = nbformat.read(root / "solutions/money.ipynb", 4)
    for cell in master.cells[3:]:
        cell.metadata.tags = ["illustration"]
    nbformat.write(master, root / "solutions/money.ipynb")
    course = Course(root)
    build(course, course.assignment("money"), check=False, execute=True)
    return nbformat.read(root / "notebooks/money.ipynb", 4)


@pytest.mark.slow
def test_a_payoff_waits_survives_wrong_answers_and_is_released_without_its_output(tmp_path):
    released = built(tmp_path)
    assert [len(cell.outputs) for cell in released.cells[3:]] == [0, 1]
    answers = [
        released.cells[2].source,
        *(f"double = lambda x: {x}" for x in ("x", "2 * (x == 1)")),
    ]
    sources = [CELLS[0], *(cell for each in [*answers, CELLS[1]] for cell in (each, CELLS[2]))]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
    blank, wrong, raising, right = (str(cell.outputs) for cell in notebook.cells[2::2])
    assert "needs `double`" in blank and "needs `double`" in wrong
    assert "ZeroDivisionError" in raising and "100 // double(5)" in raising
    assert "payoff 10" in right


@pytest.mark.slow
def test_a_payoff_that_fails_on_the_solution_stops_the_build(tmp_path):
    with pytest.raises(Refusal, match="(?s)cell 4.*ZeroDivisionError"):
        built(tmp_path, [*CELLS[:2], CELLS[2].replace("(5)", "(0)")])
