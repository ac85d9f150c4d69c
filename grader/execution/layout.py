"""Line a student's cells up with the released notebook, by their text alone."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from grader.course import Assignment
from grader.records import Cell

_CHECK = re.compile(r"""^check\(\s*["']?(\w+)""", re.M)


class Layout:
    """Where the parts of an assignment stand in one notebook. Cells are numbered from 1."""

    def __init__(self, assignment: Assignment, cells: list[Cell]) -> None:
        self._assignment, self._cells = assignment, cells
        self._texts = [cell.source.strip() for cell in cells]

    @cached_property
    def given(self) -> list[int]:
        """The code cells that are still as they were released."""
        released = {cell.source.strip() for cell in self._assignment.released}
        return [
            number
            for number, cell in enumerate(self._cells, 1)
            if cell.kind == "code" and self._texts[number - 1] in released
        ]

    @cached_property
    def checks(self) -> dict[str, list[int]]:
        """For each exercise, the cells that call `check` on it."""
        found: dict[str, list[int]] = {name: [] for name in self._assignment.exercises}
        for number, cell in enumerate(self._cells, 1):
            for name in set(_CHECK.findall(cell.source)) if cell.kind == "code" else ():
                found.get(name, []).append(number)
        return found

    @cached_property
    def homes(self) -> dict[str, tuple[int, int]]:
        """For each step, the first and last cell between the landmarks that should surround it."""
        steps = self._assignment.steps
        if self._cells is self._assignment.solution:
            return {name: (step.cell + 1, step.cell + 1) for name, step in steps.items()}
        homes = {}
        for name, step in steps.items():
            above = [(index, -number) for number, index in self._landmarks if index < step.cell]
            start = -max(above)[1] if above else 0
            below = (n for n, index in self._landmarks if n > start and index > step.cell)
            stop = next(below, len(self._cells) + 1)
            homes[name] = (start + 1, stop - 1) if stop - start > 1 else (start, start)
        return homes

    def in_released_order(self) -> list[Cell] | None:
        """The cells sorted as they were released, or None if their code is in that order.

        A cell that is no landmark moves with the landmark above it.
        """
        numbers = [number for number, _ in self._landmarks]

        def place(number: int) -> int:
            position = bisect_right(numbers, number)
            return self._landmarks[position - 1][1] if position else -1

        code = [number for number, cell in enumerate(self._cells, 1) if cell.kind == "code"]
        if sorted(code, key=place) == code:
            return None
        return [self._cells[n - 1] for n in sorted(range(1, len(self._cells) + 1), key=place)]

    @cached_property
    def _landmarks(self) -> list[tuple[int, int]]:
        """Cells that are surely one of the master's: their numbers, with its index there."""
        released = [cell.source.strip() for cell in self._assignment.released]
        counts = Counter(released)
        indices = {text: index for index, text in enumerate(released) if text and counts[text] == 1}
        found = {n: indices[text] for n, text in enumerate(self._texts, 1) if text in indices}
        for name, numbers in reversed(self.checks.items()):
            if len(numbers) == 1:  # a copy of the cell could be anywhere
                found.setdefault(numbers[0], self._assignment.exercises[name].cell)
        return sorted(found.items())
