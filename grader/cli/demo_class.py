"""A made-up class, as a teacher would receive it: a folder of hand-ins and a roster."""

import random
import shutil
from pathlib import Path

from grader.authoring import made_up
from grader.course import Course
from grader.errors import Refusal

SIGN = "MADE-UP.txt"
GIVEN = "Ada Bruno Chloé Dev Elif Femi Greta Hiro Imani Jonas Kaia Luis Mei Noor Omar Priya Rui"
FAMILY = "Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Pine Rowan Willow"


def prepare(folder: Path, course: Course, students: int) -> tuple[Path, Path]:
    """Replace the last demo with a new one. Returns its hand-ins and its roster."""
    everything = list(course.assignments.values())
    chosen = [each for each in everything if each.name.startswith(("03_", "06_"))] or everything[:2]
    if not chosen:
        raise Refusal(f"{course.root / 'solutions'} holds no notebook to make a class for.")
    _clear(folder)
    given, family, rng = GIVEN.split(), FAMILY.split(), random.Random(4)
    hand_ins, roster = folder / "hand-ins", ["id,name"]
    for n in range(students):
        student = f"s{n + 1:0{len(str(students))}}"
        roster.append(f"{student},{given[n % len(given)]} {family[n % len(family)]}")
        (hand_ins / student).mkdir(parents=True)
        for assignment in chosen:
            file = made_up.student(assignment, rng).file
            # As in any class, one upload is cut short and one never comes.
            if (n, assignment) == (10, chosen[0]):
                file = file[: len(file) // 2]
            if (n, assignment) != (17, chosen[-1]):
                (hand_ins / student / f"{assignment.name}.ipynb").write_bytes(file)
    (folder / "roster.csv").write_text("\n".join(roster) + "\n", encoding="utf-8")
    return hand_ins, folder / "roster.csv"


def _clear(folder: Path) -> None:
    if folder.exists() and not (folder / SIGN).exists() and any(folder.iterdir()):
        raise Refusal(f"{folder.resolve()} is not the demo's. Run the demo in another folder.")
    for made in (folder / "hand-ins", folder / "grading"):
        if made.exists():
            shutil.rmtree(made)
    folder.mkdir(exist_ok=True)
    note = "These students are made up. `grader demo` replaces hand-ins/ and grading/.\n"
    (folder / SIGN).write_text(note, encoding="utf-8")
