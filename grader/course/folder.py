"""Which course is meant, and which of its notebooks a student's file is."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.limits import read_limits
from grader.course.names import defined_names, written_names
from grader.course.tested.alignment import words_of
from grader.course.tested.assignment import CellAssignment, open_assignment
from grader.errors import Refusal
from grader.records import Cell

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package; a checkout has it alongside.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_CHECKED = re.compile(r"\bcheck\(\W?(\w+)")
_SHORTEST_CLUE = 40  # characters: any notebook may have a shorter cell
_CLEAR_LEAD = 20  # cells


class Course:
    """The assignments in a folder that has `solutions/`. Each is read when it is first used.

    root: the folder.
    assignments: its assignments by name, in order of name.
    limits: what one submission may use, from its course.toml.
    bundled: whether it is the course that came with the grader, used from another folder.

    Example:

        course = Course.find()
        course.assignment("06").exercises
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.bundled = self.root == BUNDLED and self.root != Path.cwd().resolve()
        self.limits = read_limits(self.root / "course.toml")
        masters = sorted((self.root / "solutions").glob("*.ipynb"))
        self.assignments = {path.stem: open_assignment(path, self.limits) for path in masters}

    @classmethod
    def find(cls) -> "Course":
        """The course in the current folder, or else the one that came with the grader."""
        return cls(Path.cwd() if Path("solutions").is_dir() else BUNDLED)

    def assignment(self, name: str) -> Assignment:
        """The assignment with this name, start of a name or path. Refuses unless just one fits."""
        stem = Path(name).name.removesuffix(".ipynb")
        fitting = [stem] if stem in self.assignments else []
        fitting = fitting or [known for known in self.assignments if known.startswith(stem)]
        if len(fitting) != 1:
            known = ", ".join(fitting or self.assignments) or "none"
            raise Refusal(f"{name!r} does not name one notebook. The choices are: {known}.")
        return self.assignments[fitting[0]]

    def recognise(self, cells: list[Cell]) -> Assignment | None:
        """The notebook whose exercises and released cells this file has most of."""
        clues = {cell.source.strip() for cell in cells}
        if obvious := self._obvious_owner(clues):
            return obvious
        for cell in cells:
            if cell.kind == "code":
                clues.update(defined_names(cell.source, indented=True))
                clues.update(_CHECKED.findall(cell.source))
        votes = Counter(self._owners[clue] for clue in clues if clue in self._owners)
        (name, most), (_, runner_up), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
        # One name, such as `sigmoid`, turns up in notebooks from any course.
        if most == runner_up or most < min(2, len(self.assignments[name].exercises)):
            return None
        return self.assignments[name]

    def _obvious_owner(self, texts: set[str]) -> Assignment | None:
        """The notebook that has so many of these cells that no exercises could outvote it.

        This settles nearly every file, at an eighth of the cost of finding all the exercises.
        """
        votes = Counter(name for text in texts if (name := self._owners_of_cells.get(text)))
        for leader, most in votes.most_common(1):
            # An exercise can add two votes: one for its name, and one for its released cell.
            rivals = [votes[name] + 2 * n for name, n in self._marked.items() if name != leader]
            if most > max([*rivals, _CLEAR_LEAD]):
                return self.assignments[leader]
        return None

    @cached_property
    def _marked(self) -> dict[str, int]:
        return {name: _count_marked(each) for name, each in self.assignments.items()}

    @cached_property
    def _owners_of_cells(self) -> dict[str, str]:
        """The texts of the cells that only one master has."""
        return _sole_owners(
            {name: _long_texts(each.solution) for name, each in self.assignments.items()}
        )

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The exercise names and cell texts that only one notebook has."""
        return _sole_owners(
            {
                name: {*each.exercises, *_tested_names(each), *_long_texts(each.released)}
                for name, each in self.assignments.items()
            }
        )


def _tested_names(assignment: Assignment) -> set[str]:
    """What the answers define and the test cells try: there, an exercise is named for its test."""
    if not isinstance(assignment, CellAssignment):
        return set()
    return {
        name
        for case in assignment.cases
        for index in case.answers
        for name in written_names(assignment.solution[index].source) & words_of(case.source)
    }


def _long_texts(cells: list[Cell]) -> set[str]:
    return {text for cell in cells if len(text := cell.source.strip()) > _SHORTEST_CLUE}


def _sole_owners(clues: dict[str, set[str]]) -> dict[str, str]:
    """The name of the one notebook that has a clue, for each clue that no other has."""
    counts = Counter(clue for own in clues.values() for clue in own)
    return {clue: name for name, own in clues.items() for clue in own if counts[clue] == 1}


def _count_marked(assignment: Assignment) -> int:
    """About how many solutions and test cells a master has."""
    return sum(
        len(cell.regions) or (cell.kind == "code" and "###" in cell.source)
        for cell in assignment.master
    )
