"""Made-up students, whose answers are drawn from the catalogue."""

import json
import random

from msgspec import Struct

from course_utils.conventions import PLACEHOLDER, STUDENT_ID
from grader.course import Assignment
from grader.course.stubs import stub_of
from grader.inspection.code import without_comments
from grader.records import Cell

_SHORT_ANSWER = "A made-up answer, with $x^2 \\ge 0$."
# A made-up answer takes a sentence from each group, and numbers of its own.
_SENTENCES = [
    [
        "I start from the definition, and write out each term.",
        "The idea is to treat the two cases one at a time.",
        "First I tried a small example, to see what to expect.",
    ],
    [
        "With $a = {a}$ and $b = {b}$, the ratio is $a / b = {ratio:.3f}$.",
        "Putting in {a} and {b} gives $\\frac{{{a}}}{{{b}}} \\approx {ratio:.3f}$.",
    ],
    [
        "The other terms cancel, which is what had to be shown.",
        "This agrees with the figure above, so I think that it is right.",
        "I am not sure of the last step, but the sign looks right.",
    ],
]


class MadeUpStudent(Struct, frozen=True):
    """A made-up student's file, the mistake made in each exercise, and those left undone."""

    file: bytes
    mistakes: dict[str, str]
    unanswered: set[str]


def cells(
    assignment: Assignment, answers: dict[str, str] | None = None, written: str = _SHORT_ANSWER
) -> list[Cell]:
    """A student's cells with the master's answers, except where `answers` gives other source.

    `written` takes the place of every written answer. The solutions' comments are left out, since
    a student who had them would have copied the master.
    """
    result = []
    for index, (master, released) in enumerate(zip(assignment.master, assignment.released)):
        if master.kind != "code":
            source = released.source.replace(PLACEHOLDER, written)
        else:
            replacements = {
                region: without_comments("\n".join(master.inside(region))).rstrip().split("\n")
                for region in master.regions
            }
            for name, text in (answers or {}).items():
                exercise = assignment.exercises[name]
                if exercise.cell == index:
                    replacements = {
                        region: lines
                        for region, lines in replacements.items()
                        if region.start not in exercise.lines
                    } | {exercise.lines: [master.indented(text, exercise.lines.start)]}
            source = master.replacing(replacements)
        result.append(Cell(master.kind, source))
    return result


def notebook(assignment: Assignment, answers: dict[str, str] | None = None) -> bytes:
    """The same cells as `cells` gives, as a notebook file."""
    return as_file(cells(assignment, answers))


def blank(assignment: Assignment) -> bytes:
    """The file of a student who changed nothing."""
    return as_file(assignment.released)


def student(assignment: Assignment, chance: random.Random) -> MadeUpStudent:
    """A student who works alone: mostly right, with some slips and some work left undone."""
    answers, mistakes, unanswered = {}, {}, set()
    care = chance.betavariate(6, 1.5)
    for name, exercise in assignment.exercises.items():
        if exercise.choice:
            if name == STUDENT_ID:
                answers[name] = f'{name} = "made-up-{chance.getrandbits(40)}"'
            continue
        entries = [entry for entry in assignment.catalogue if entry.exercise == name]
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
            if exercise.is_variable:
                stub = stub_of(assignment.master[exercise.cell], exercise)
            answers[name] = stub
            unanswered.add(name)
    number = chance.getrandbits(64)
    worked = cells(assignment, answers, _written_answer(random.Random(number)))
    signature = Cell("code", f'student_name = "Made-up student {number}"')
    return MadeUpStudent(as_file([*worked, signature]), mistakes, unanswered)


def as_file(cells: list[Cell]) -> bytes:
    """Cells as a notebook file with no outputs."""
    entries: list[object] = [
        {"cell_type": cell.kind, "id": f"cell-{index}", "metadata": {}, "source": cell.source}
        | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
        for index, cell in enumerate(cells)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": entries, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _written_answer(chance: random.Random) -> str:
    """Usually a few sentences; sometimes nothing, or the same few words as somebody else's."""
    if chance.random() < 0.2:
        return chance.choice([PLACEHOLDER, "I ran out of time.", _SHORT_ANSWER])
    a, b = chance.randrange(1, 10_000), chance.randrange(1, 10_000)
    sentences = " ".join(chance.choice(group) for group in _SENTENCES)
    return sentences.format(a=a, b=b, ratio=a / b)
