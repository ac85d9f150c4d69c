"""Steps of a master that all leave their result in one variable."""

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell, Submission
from tests.authoring.analyses import without_checks
from tests.authoring.own import CELLS, write
from tests.scoring.helpers import lost

STEPS = {
    "clean": "sales = sales[sales['amount'] > 2]",
    "cents": "sales['cents'] = 100 * sales['amount']",
    "least": "result = sales['cents'].min()",
    "most": "result = sales['cents'].max()",
}
CHECKS = "from grader.checks import assert_same\n" + "".join(
    f"def test_{name}(student, solution): assert_same(student.{variable}, solution.{variable})\n"
    for name, variable in zip(STEPS, ["sales", "sales['cents']", "result", "result"])
)
SLIPS = {
    "clean": "sales = sales[sales['amount'] < 7]",
    "cents": "sales['cents'] = 10 * sales['amount']",
    "least": STEPS["most"],
    "most": STEPS["least"],
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    steps = [
        f'### BEGIN SOLUTION\n{code}\n### END SOLUTION\ncheck("{n}")' for n, code in STEPS.items()
    ]
    write(
        root,
        [CELLS[0], *(cell for i, step in enumerate(steps) for cell in (f"part = {i}", step))],
        CHECKS,
    )
    return Course(root).assignment("money")


def merged(cells):
    return [Cell("code", "\n".join(cell.source for cell in cells if cell.kind == "code"))]


@pytest.mark.slow
@pytest.mark.parametrize("habit", [list, without_checks, merged])
@pytest.mark.parametrize("slip", [None, *SLIPS])
def test_each_step_is_graded_on_its_own_value(pool, assignment, habit, slip):
    cells = habit(made_up.cells(assignment, {slip: SLIPS[slip]} if slip else {}))
    result = pool.submit(assignment, Submission(cells)).result()
    assert list(lost(result)) == ([slip] if slip else [])


def test_an_untouched_step_is_unanswered_though_its_variable_exists(pool, assignment):
    cells = made_up.cells(assignment, {"most": "result = None", "cents": ""})
    result = pool.submit(assignment, Submission(cells)).result()
    assert lost(result) == {"cents": "unanswered", "most": "unanswered"}
