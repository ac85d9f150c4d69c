"""A course of two small notebooks, and made-up students' files for it."""

import json
from datetime import datetime

DOUBLE, HALVE = "01_double", "02_halve"
ROSTER = "id,name\nada,Ada Alder\nbob,Bob Birch\ncy,Cy Cedar\n"
POLICY = """timezone = "UTC"
[deadlines]
01 = 2026-10-05
02 = 2026-12-01
[late]
percent_per_day = 10
"""
QUESTION = "why_it_works"
HEADING = "### Written question: Why it works (4 points)\nExplain."
RUBRIC = "**Rubric**\n- 3 points: says that it adds.\n- 1 point: gives an example."
# For each notebook, its exercises with their solutions and points.
EXERCISES = {
    DOUBLE: {"double": ("2 * x", 4), "triple": ("3 * x", 2)},
    HALVE: {"halve": ("x / 2", 1), "negate": ("-x", 1)},
}


def ipynb(*cells):
    def saved(kind, source):
        extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "source": source, "metadata": {}, **extra}

    cells = [saved(*cell) for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def write_course(root):
    (root / "solutions/checks").mkdir(parents=True)
    for name, exercises in EXERCISES.items():
        cells = [("markdown", f"# The notebook {name}")]
        points = {exercise: {"points": most} for exercise, (_, most) in exercises.items()}
        checks = f"import pytest\nfrom grader.checks import assert_same\nEXERCISES = {points}\n"
        for exercise, (body, _) in exercises.items():
            solution = f"    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
            cells.append(("code", f'def {exercise}(x):\n    """Of a number."""\n{solution}'))
            checks += (
                f"@pytest.mark.public\ndef test_{exercise}_of_two(student, solution):\n"
                f"    assert_same(student.{exercise}(2), solution.{exercise}(2))\n"
            )
        if name == DOUBLE:
            model = f"### BEGIN SOLUTION\nIt adds.\n\n{RUBRIC}\n### END SOLUTION"
            cells += [("markdown", HEADING), ("markdown", model)]
        (root / f"solutions/{name}.ipynb").write_bytes(ipynb(*cells))
        (root / f"solutions/checks/test_{name}.py").write_text(checks)


def tighten_checks(root):
    """Catch `x * x`, which passes for `double` at 2."""
    with (root / f"solutions/checks/test_{DOUBLE}.py").open("a") as checks:
        checks.write(
            "def test_double_of_five(student, solution):\n"
            "    assert_same(student.double(5), solution.double(5))\n"
        )


def work(by, notebook=DOUBLE, written="", **answers):
    """Right but for `answers`. `by` makes the bytes unique; written=None deletes the heading."""
    cells = [("markdown", f"By {by}")]
    for exercise, (body, _) in EXERCISES[notebook].items():
        cells.append(("code", f"def {exercise}(x):\n    return {answers.get(exercise, body)}"))
    if notebook == DOUBLE and written is not None:
        cells += [("markdown", HEADING), ("markdown", written)]
    return ipynb(*cells)


def blank(assignment):
    return ipynb(*((cell.kind, cell.source) for cell in assignment.released))


def blackboard(student, time, name="hw.ipynb"):
    """The name of a file in Blackboard's download. `time` is as in 2026-10-05T12:00."""
    return f"Week_{student}_attempt_{time.replace('T', '-').replace(':', '-')}-00_{name}"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/hw.ipynb"


def worksheet(*rows):
    """Moodle's grading worksheet. A row is (number, name, time) and perhaps (status, due)."""
    lines = [
        "Identifier,Full name,Status,Grade,Maximum Grade,Due date,"
        "Last modified (submission),Last modified (grade)"
    ]
    for number, name, time, *rest in rows:
        status, due = rest or ("Submitted for grading", None)
        due, time = (moodle_time(each) if each else "-" for each in (due, time))
        lines.append(f'Participant {number},{name},"{status}",,10.00,"{due}","{time}",-')
    return "\n".join(lines) + "\n"


def moodle_time(time):
    return f"{datetime.fromisoformat(time):%A, %d %B %Y, %I:%M %p}"
