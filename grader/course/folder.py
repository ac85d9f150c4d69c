"""Which course is meant, and which of its notebooks a student's file is."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.limits import read_limits
from grader.course.tested.assignment import open_assignment
from grader.errors import Refusal
from grader.records import Cell

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package; a checkout has it alongside.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_DEFINED = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=|\bcheck\(\W?(\w+)", re.M)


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
        for cell in cells:
            if cell.kind == "code":
                clues.update("".join(groups) for groups in _DEFINED.findall(cell.source))
        votes = Counter(self._owners[clue] for clue in clues if clue in self._owners)
        (name, most), (_, runner_up), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
        # One name, such as `sigmoid`, turns up in notebooks from any course.
        if most == runner_up or most < min(2, len(self.assignments[name].exercises)):
            return None
        return self.assignments[name]

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The exercise names and cell texts that only one notebook has."""
        owners: dict[str, set[str]] = {}
        for assignment in self.assignments.values():
            texts = [cell.source.strip() for cell in assignment.released]
            for clue in [*assignment.exercises, *(text for text in texts if len(text) > 40)]:
                owners.setdefault(clue, set()).add(assignment.name)
        return {clue: names.pop() for clue, names in owners.items() if len(names) == 1}
