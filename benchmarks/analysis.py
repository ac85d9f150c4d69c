"""What grading an analysis costs, against merely running it: the homework on the Auto data."""

import io
import random
import time
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path

import matplotlib.pyplot as plt
import psutil

from benchmarks.meter import cpu_so_far
from benchmarks.table import Bound
from course_utils.checking.waiting import GRADERS_READY
from course_utils.running.statements import statements
from grader.authoring import made_up
from grader.course import Assignment, Course
from grader.records import Cell, Submission
from grader.scoring.pool import Pool

HOMEWORK = Path(__file__).parents[1] / "examples/auto_homework"
ALLOWANCE = 0.05  # seconds, beyond the cells and the solution


def measure(scratch: Path, quick: bool) -> Iterator[Bound]:
    """Every student has an id of their own, so no run of the solution is ever shared."""
    assignment = Course(HOMEWORK).assignment("auto")
    chance, size = random.Random(0), 3 if quick else 24
    mistakes = [entry for entry in assignment.catalogue if entry.kind == "mistake"]

    def student(has_slip: bool) -> list[Cell]:
        answers = {"student_id": f'student_id = "made-up-{chance.getrandbits(32)}"'}
        for entry in chance.sample(mistakes, has_slip):
            answers[entry.exercise] = entry.source
        return made_up.cells(assignment, answers)

    plt.switch_backend("agg")
    with Pool("benchmark", jobs=1) as pool:
        _graded(pool, assignment, student(True))  # loads the checks
        _run_plainly(assignment, assignment.solution)
        for what, has_slip in (("all right", False), ("with one slip", True)):
            graded = own = solution = 0.0
            for cells in [student(has_slip) for _ in range(size)]:
                graded += _graded(pool, assignment, cells) / size
                own += _run_plainly(assignment, cells) / size
                solution += _run_plainly(assignment, assignment.solution) / size
            most = 1.5 * own + solution + ALLOWANCE
            cells_alone = f"its cells alone take {own:.3f} s"
            yield Bound(f"Auto homework, {what} ({cells_alone})", graded, most, "CPU s")


def _graded(pool: Pool, assignment: Assignment, cells: list[Cell]) -> float:
    """The CPU seconds of every process that takes part in grading these cells."""
    start = cpu_so_far(psutil.Process())
    pool.submit(assignment, Submission(cells)).result()
    return cpu_so_far(psutil.Process()) - start


def _run_plainly(assignment: Assignment, cells: list[Cell]) -> float:
    """The CPU seconds of the cells in this warm process, with no `check` and nothing rendered."""
    code = [
        statement
        for cell, master in zip(cells, assignment.master)
        if cell.kind == "code" and not master.is_illustration
        for statement in statements(cell.source)
        if statement.checks is None and "show" not in statement.mentions
    ]
    namespace = {"__name__": "__main__", GRADERS_READY: lambda exercises: True}
    start = time.process_time()
    with chdir(assignment.path.parent), redirect_stdout(io.StringIO()):
        for statement in code:
            with suppress(Exception):
                statement.run(namespace)
    plt.close("all")
    return time.process_time() - start
