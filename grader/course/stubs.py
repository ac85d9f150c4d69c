"""Write the stubs that replace a master's answers in the student notebook."""

import ast
import textwrap
from collections.abc import Sequence

from course_utils.checking.flow import flow_of, unguarded
from course_utils.conventions import STUDENT_ID
from grader.course.exercises import Exercise
from grader.course.master import MasterCell

HAND_MARKED = "# Write your code here."


def blank_out(cell: MasterCell, exercises: list[Exercise], only: Sequence[range] = ()) -> str:
    """A code cell as students get it, with a stub in place of each solution.

    exercises: those that are answered in this cell.
    only: the regions to replace, if not all of them.
    """
    stubs: dict[range, list[str]] = {}
    for region in only or cell.regions:
        lines = [
            line
            for exercise in exercises
            if region in exercise.regions
            for line in (_variable if exercise.is_variable else _definition)(cell, region, exercise)
        ] or [HAND_MARKED]
        marker = cell.lines[region.start]
        indent = marker[: len(marker) - len(marker.lstrip())]
        if not _is_in_a_block(cell, region):
            indent = ""
        elif all(line.startswith("#") for line in lines):
            lines.append("pass")
        stubs[region] = [indent + line for line in lines]
    return cell.replacing(stubs)


def stub_of(cell: MasterCell, exercise: Exercise) -> str:
    """What is released in place of the lines of one exercise, without their indent."""
    lines = blank_out(cell, [exercise], exercise.regions).split("\n")
    below = len(cell.lines) - exercise.lines.stop
    return textwrap.dedent("\n".join(lines[exercise.lines.start : len(lines) - below]))


def blanks(cell: MasterCell, region: range, exercise: Exercise) -> list[str]:
    """The variables that a stub sets to None: those that the answer creates and others read."""
    if exercise.choices:
        return [exercise.name]
    inside = _statements_in(cell.statements, region)
    used: set[str] = set()
    created: list[str] = []
    for flow in map(flow_of, inside):
        used |= flow.reads - set(created)
        created += [name for name in flow.binds if name not in used]
    given_below = {
        node.id
        for statement in cell.statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Load)
        and node.lineno > region.stop
        and not any(node.lineno - 1 in other for other in cell.regions)
    }
    return [name for name in dict.fromkeys(created) if name in {*exercise.variables, *given_below}]


def _terms(exercise: Exercise) -> str:
    points = f"{exercise.points:g} point{'' if exercise.points == 1 else 's'}"
    if exercise.extra_credit:
        return f"{points} of extra credit"
    return points if exercise.points else "no points"


def _variable(cell: MasterCell, region: range, exercise: Exercise) -> list[str]:
    names = blanks(cell, region, exercise)
    terms = f" ({_terms(exercise)})" if region == exercise.regions[0] else ""
    if exercise.name == STUDENT_ID:
        return [f"{STUDENT_ID} = None  # Replace with your student id, in quotes."]
    if names == [exercise.name]:
        options = ", ".join(f'"{choice}"' for choice in exercise.choices)
        wanted = f"one of {options}" if options else "your answer"
        wanted = "your choice" if exercise.choice else wanted
        return [f"{exercise.name} = None  # Replace with {wanted}{terms}."]
    to_set = [f"{name} = None  # Replace with your result." for name in names]
    return [f"# Write your code here{terms}.", *to_set]


def _definition(cell: MasterCell, region: range, exercise: Exercise) -> list[str]:
    stub = [f"# Replace the `raise` line with your answer ({_terms(exercise)})."]
    if exercise.ban:
        banned = textwrap.wrap(f"Do not call: {', '.join(exercise.ban)}.", 88)
        stub += [f"# {line}" for line in banned]
    stub.append("raise NotImplementedError")
    for node in unguarded(cell.statements):
        if node.lineno - 1 in region and getattr(node, "name", "") == exercise.name:
            # The markers are around the whole definition.
            if isinstance(node, ast.FunctionDef):
                head = f"def {node.name}({ast.unparse(node.args)}):"
                return [head, *(f"    {line}" for line in stub)]
            head = f"class {exercise.name}:"
            return [head, "    def __init__(self):", *(f"        {line}" for line in stub)]
    return stub


def _is_in_a_block(cell: MasterCell, region: range) -> bool:
    return not any(node.lineno - 1 in region for node in cell.statements)


def _statements_in(body: list[ast.stmt], region: range) -> list[ast.stmt]:
    """The outermost statements that begin between the markers."""
    found = []
    for node in body:
        if node.lineno - 1 in region:
            found.append(node)
        else:
            for part in ("body", "orelse"):
                found += _statements_in(getattr(node, part, []), region)
    return found
