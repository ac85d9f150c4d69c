"""Made-up students, whose answers are drawn from the catalogue."""

import json
import random
from dataclasses import dataclass
from functools import cache

from grader.course import Assignment
from grader.course.catalogue import Entry, read_catalogue
from grader.course.written import PLACEHOLDER
from grader.records import Cell


@dataclass(frozen=True)
class MadeUp:
    file: bytes
    mistakes: dict[str, str]
    unanswered: set[str]


def cells(assignment: Assignment, answers: dict[str, str] | None = None) -> list[Cell]:
    """The released notebook, answered as in the master but for `answers`, given as source."""
    result = []
    for index, (master, released) in enumerate(zip(assignment.master, assignment.released)):
        if master.kind != "code":
            source = released.source.replace(PLACEHOLDER, "A made-up answer, with $x^2 \\ge 0$.")
        else:
            replacements = {region: master.inside(region) for region in master.regions}
            for name, text in (answers or {}).items():
                exercise = assignment.exercises[name]
                if exercise.cell == index:
                    replacements = {
                        region: lines
                        for region, lines in replacements.items()
                        if region.start not in exercise.lines
                    } | {exercise.lines: [text]}
            source = master.replacing(replacements)
        result.append(Cell(master.kind, source))
    return result


def notebook(assignment: Assignment, answers: dict[str, str] | None = None) -> bytes:
    return as_file(cells(assignment, answers))


def blank(assignment: Assignment) -> bytes:
    return as_file(assignment.released)


def student(assignment: Assignment, chance: random.Random) -> MadeUp:
    answers, mistakes, unanswered = {}, {}, set()
    care = chance.betavariate(6, 1.5)
    for name, exercise in assignment.exercises.items():
        entries = [entry for entry in _catalogue(assignment) if entry.exercise == name]
        right = [entry for entry in entries if entry.kind == "right"]
        slips = [entry for entry in entries if entry.kind == "mistake"]
        if chance.random() < care:
            if right and chance.random() < 0.6:
                answers[name] = chance.choice(right).source
        elif slips and chance.random() < 0.85:
            # As in a real class, a few mistakes are far commoner than the rest.
            slip = chance.choices(slips, [2.0**-rank for rank in range(len(slips))])[0]
            answers[name], mistakes[name] = slip.source, slip.name
        else:
            stub = f"def {name}(*args):\n    raise NotImplementedError"
            answers[name] = f"{name} = None" if exercise.is_variable else stub
            unanswered.add(name)
    own = Cell("code", f"made_up_student = {chance.getrandbits(64)}")
    return MadeUp(as_file([*cells(assignment, answers), own]), mistakes, unanswered)


def as_file(cells: list[Cell]) -> bytes:
    entries: list[object] = [
        {"cell_type": cell.kind, "id": f"cell-{index}", "metadata": {}, "source": cell.source}
        | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
        for index, cell in enumerate(cells)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": entries, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


@cache
def _catalogue(assignment: Assignment) -> list[Entry]:
    return read_catalogue(assignment.catalogue_path)
