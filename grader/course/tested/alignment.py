"""Say which of a student's cells is which of the master's, from their text alone."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from grader.course.tested.assignment import CellAssignment
from grader.records import Cell

_BOUND = re.compile(r"(?m)^(?:def|class) +(\w+)|^(\w[\w, ]*?)(?:\[.*\])? *=(?!=)")
_CHECK = re.compile(r"""(?m)^(?:\w+ *= *)?grader\.check\(\s*["']([^"']+)["']""")
_COMMENT = re.compile(r"<!--.*?-->|_Points:_ \S+")  # which otter adds to what it releases
_COMPARED = 1000  # characters of prose, since the grader is not sent all of it
_ANY_ANSWER = 0.1  # how like an answer's cell is a cell of its kind that shares nothing with it
_MOST_PAIRS = 40_000  # to compare between two unchanged cells


def bound_names(source: str) -> set[str]:
    """The globals that code seems to define or assign to. It need not be valid."""
    return {
        name for found in _BOUND.findall(source) for name in re.findall(r"\w+", " ".join(found))
    }


def text_key(cell: Cell) -> str:
    """A text that is equal for cells that differ only in spacing."""
    text = cell.source if cell.kind == "code" else _COMMENT.sub("", cell.source)
    squashed = "".join(text.split())
    return squashed if cell.kind == "code" else squashed[:_COMPARED]


def align(assignment: CellAssignment, cells: list[Cell]) -> dict[int, int]:
    """For each released cell that a file still has, edited or not, its index in the file."""
    release = _release(assignment)
    keys = [text_key(cell) for cell in cells]
    # An empty cell is no landmark, so it is given a key that equals no other.
    theirs = [key or number for number, key in enumerate(keys)]
    ours = [key or -1 - index for index, key in enumerate(release.keys)]
    places: dict[int, int] = {}
    for change, start, stop, first, last in SequenceMatcher(
        None, ours, theirs, False
    ).get_opcodes():
        if change == "equal":
            places |= zip(range(start, stop), range(first, last))
        elif change == "replace" and (stop - start) * (last - first) <= _MOST_PAIRS:
            places |= _pair_edited(release, range(start, stop), cells, range(first, last))
    # A test runs where it stands, even if it has been moved.
    counts = Counter(release.keys)
    for case in assignment.cases:
        key = release.keys[case.index]
        if key and counts[key] == 1 and keys.count(key) == 1:
            places = {index: n for index, n in places.items() if keys[n] != key}
            places[case.index] = keys.index(key)
    for number, cell in enumerate(cells):
        for name in _CHECK.findall(cell.source) if cell.kind == "code" else ():
            cases = assignment.cases_of.get(name)
            if cases and cases[-1].header.kind != "cell":
                places[cases[-1].index] = number
    return places


class _Release:
    """What is worked out once about the released cells."""

    def __init__(self, assignment: CellAssignment) -> None:
        self.cells = assignment.released
        self.keys = [text_key(cell) for cell in self.cells]
        self.answers = {index for index, cell in enumerate(assignment.master) if cell.regions}
        self.replaced = assignment.locked | {case.index for case in assignment.cases}
        self.names = [bound_names(cell.source) for cell in assignment.solution]
        self.answer_names = {name for index in self.answers for name in self.names[index]}
        self.features = [_lines(cell) | names for cell, names in zip(self.cells, self.names)]

    def likeness(self, index: int, cell: Cell, lines: set[str], names: set[str]) -> float:
        """How much a student's cell is like a released one, from 0 for "it is not" to about 1."""
        if cell.kind != self.cells[index].kind or not lines or not self.keys[index]:
            return 0
        ours, theirs = self.features[index], lines | names
        share = len(ours & theirs) / len(ours | theirs)
        if index in self.answers:
            return _ANY_ANSWER + len(ours & theirs) / len(ours)
        # Such a cell is replaced by the teacher's, so it must not be one that holds an answer.
        if index in self.replaced and (names - self.names[index]) & self.answer_names:
            return 0
        return share if share >= 0.4 else 0


@lru_cache(maxsize=64)
def _release(assignment: CellAssignment) -> _Release:
    return _Release(assignment)


def _lines(cell: Cell) -> set[str]:
    return {"".join(line.split()) for line in cell.source.split("\n")} - {""}


def _pair_edited(
    release: _Release, indices: range, cells: list[Cell], numbers: range
) -> dict[int, int]:
    """The pairs, in order, whose likenesses have the greatest sum. Ties go to later cells."""
    Pairs = tuple[float, tuple[tuple[int, int], ...]]
    features = {n: (_lines(cells[n]), bound_names(cells[n].source)) for n in numbers}
    above: list[Pairs] = [(0, ())] * (len(numbers) + 1)
    for index in indices:
        row: list[Pairs] = [(0, ())]
        for column, number in enumerate(numbers):
            options = [above[column + 1], row[-1]]
            if likeness := release.likeness(index, cells[number], *features[number]):
                total, pairs = above[column]
                options.insert(1, (total + likeness, (*pairs, (index, number))))
            row.append(max(options, key=lambda option: option[0]))
        above = row
    return dict(above[-1][1])
