"""Say which of a student's cells is which of the master's, from their text alone.

A cell whose text occurs once in the release and once in the file is an anchor, wherever it has been
moved. The cells that follow an anchor in the release are then paired, in order, with those that
follow it in the file.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from grader.course.names import written_names
from grader.course.tested.assignment import CellAssignment
from grader.records import Cell

_COMMENT = re.compile(r"<!--.*?-->|_Points:_ \S+")  # which otter adds to what it releases
_COMPARED = 1000  # characters of prose, since the grader is not sent all of it
_MOST_PAIRS = 40_000  # to compare between two anchors

# How like a released cell a student's is.
_SAME_TEXT = 1.5
_SAME_NAMES = 0.2  # a locked cell that was rewritten
_ANY_ANSWER = 0.1  # any cell of the right kind could be the answer
_LEAST_SHARE = 0.4  # of their lines, which other cells must have in common

_Pairs = tuple[float, tuple[tuple[int, int], ...]]  # a sum of likenesses, and the pairs in it


class Alignment:
    """A student's cells, paired with the released cells that they are or were edited from.

    places: for each released cell that the file still has, by its index, its index in the file.
    landmarks: the part of `places` that says where the cells around should be. A cell that was
        moved away on its own does not.

    Example:

        alignment = Alignment(assignment, cells)
        start, stop = alignment.around(range(4, 5))  # where the master's cell 4 belongs
    """

    def __init__(self, assignment: CellAssignment, cells: list[Cell]) -> None:
        release, self._length = _release(assignment), len(cells)
        keys = [text_key(cell) for cell in cells]
        counts = Counter(keys)
        anchors = {
            release.unique[key]: place
            for place, key in enumerate(keys)
            if counts[key] == 1 and key in release.unique
        }
        self.landmarks = _without_strays(anchors, len(cells))
        taken = set(anchors.values())
        ends = dict(pairwise([-1, *sorted(self.landmarks.values()), len(cells)]))
        for head, stop in pairwise([-1, *sorted(self.landmarks), len(release.cells)]):
            first = anchors.get(head, -1)
            ours = [n for n in range(head + 1, stop) if release.keys[n] and n not in anchors]
            theirs = [n for n in range(first + 1, ends[first]) if keys[n] and n not in taken]
            if 0 < len(ours) * len(theirs) <= _MOST_PAIRS:
                self.landmarks |= _pair_in_order(release, ours, {n: cells[n] for n in theirs})
        self.places = anchors | self.landmarks

    def around(self, indices: range) -> tuple[int, int]:
        """The places of the two cells between which these cells of the master belong."""
        above = max((index for index in self.landmarks if index < indices.start), default=None)
        start = -1 if above is None else self.landmarks[above]
        others = (place for index, place in self.landmarks.items() if index not in indices)
        return start, min((place for place in others if place > start), default=self._length)


def words_of(source: str) -> set[str]:
    """The words of some code, outside the lines that are comments."""
    return set(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", source)))


def text_key(cell: Cell) -> str:
    """A text that is equal for cells that differ only in spacing."""
    text = cell.source if cell.kind == "code" else _COMMENT.sub("", cell.source)
    squashed = "".join(text.split())
    return squashed if cell.kind == "code" else squashed[:_COMPARED]


def _without_strays(anchors: dict[int, int], length: int) -> dict[int, int]:
    """Leave out each anchor that was moved away from both its neighbours, with nothing after it."""
    released = [-1, *(anchors[index] for index in sorted(anchors)), length]
    neighbours = set(pairwise(released))
    in_file = sorted(released)
    strays = {
        place
        for before, place, after in zip(in_file, in_file[1:], in_file[2:])
        if after == place + 1 and not {(before, place), (place, after)} & neighbours
    }
    return {index: place for index, place in anchors.items() if place not in strays}


class _Release:
    """What is worked out once about the released cells."""

    def __init__(self, assignment: CellAssignment) -> None:
        self.cells = assignment.released
        self.keys = [text_key(cell) for cell in self.cells]
        counts = Counter(self.keys)
        self.unique = {key: n for n, key in enumerate(self.keys) if key and counts[key] == 1}
        self.answers = {index for index, cell in enumerate(assignment.master) if cell.regions}
        self.locked = assignment.locked
        self.replaced = assignment.locked | {case.index for case in assignment.cases}
        self.names = [written_names(cell.source) for cell in assignment.solution]
        self.answer_names = {name for index in self.answers for name in self.names[index]}
        self.features = [_lines(cell) | names for cell, names in zip(self.cells, self.names)]

    def likeness(self, index: int, kind: str, key: str, lines: set[str], names: set[str]) -> float:
        """How much a student's cell is like a released one. 0 means that it is not that cell."""
        if key == self.keys[index]:
            return _SAME_TEXT
        ours, theirs = self.features[index], lines | names
        is_same_kind = kind == self.cells[index].kind
        if index in self.answers:
            kept = len(ours & theirs) / len(ours)
            return _ANY_ANSWER + kept if is_same_kind else kept / 2
        # Such a cell is replaced by the teacher's, so it must not be one that holds an answer.
        has_answer = (names - self.names[index]) & self.answer_names
        if not is_same_kind or (index in self.replaced and has_answer):
            return 0
        if (share := len(ours & theirs) / len(ours | theirs)) >= _LEAST_SHARE:
            return share
        return _SAME_NAMES if index in self.locked and names & self.names[index] else 0


@lru_cache(maxsize=64)
def _release(assignment: CellAssignment) -> _Release:
    return _Release(assignment)


def _lines(cell: Cell) -> set[str]:
    return {"".join(line.split()) for line in cell.source.split("\n")} - {""}


def _pair_in_order(release: _Release, indices: list[int], cells: dict[int, Cell]) -> dict[int, int]:
    """The pairs, in order, whose likenesses have the greatest sum. Ties go to later cells."""
    features = {
        place: (cell.kind, text_key(cell), _lines(cell), written_names(cell.source))
        for place, cell in cells.items()
    }
    above: list[_Pairs] = [(0, ())] * (len(cells) + 1)
    for index in indices:
        row: list[_Pairs] = [(0, ())]
        for column, place in enumerate(cells):
            options = [above[column + 1], row[-1]]
            if likeness := release.likeness(index, *features[place]):
                total, pairs = above[column]
                options.insert(1, (total + likeness, (*pairs, (index, place))))
            row.append(max(options, key=lambda option: option[0]))
        above = row
    return dict(above[-1][1])
