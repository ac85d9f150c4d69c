"""Line a student's cells up with the released notebook, by their text alone."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache, cached_property

from grader.course import Assignment
from grader.execution.messages import CodeCell
from grader.records import Cell

_CHECK = re.compile(r"""^check\(\s*["']?(\w+)""", re.M)
_DRAWS = re.compile(r"\b(?:plt|plots|sns)\.|\.(?:plot|hist|boxplot)\b")
_CHECK_LINES = re.compile(r"(?:^check\(.*\).*\n)+", re.M)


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

    def code_cells(self, needed: Collection[int] = ()) -> list[CodeCell]:
        """The code, with the marks by which `skipping` judges it. The `needed` cells get none."""
        illustrations, lines = _illustrations(self._assignment)
        first_step = min((start for start, _ in self.homes.values()), default=len(self._cells))
        set_up = {number for number in self.given if number < first_step}
        homes = {n for start, stop in self.homes.values() for n in range(start, stop + 1)}
        kept = {*needed, *homes, *self.given}
        # A figure or a text that needs none of the student's choices could be made anywhere.
        steps = self._assignment.steps
        is_anywhere = any(
            (step.draws or step.prints)
            and not any(steps[name].choice for name in step.needs if name in steps)
            for step in steps.values()
        )

        def may_be_play(number: int, text: str) -> bool:
            if number in kept or is_anywhere:
                return False
            own = [line.strip() for line in text.splitlines() if line.strip()]
            was_illustration = 2 * sum(line in lines for line in own) > len(own)
            return was_illustration or bool(_DRAWS.search(text))

        return [
            CodeCell(
                number,
                cell.source,
                skippable=text in illustrations and number not in needed,
                may_be_play=may_be_play(number, text),
                is_set_up=number in set_up,
            )
            for number, (cell, text) in enumerate(zip(self._cells, self._texts), 1)
            if cell.kind == "code"
        ]

    def in_released_order(self) -> list[Cell] | None:
        """The notebook sorted as it was released, or None if its code is in that order.

        Merged cells are taken apart, and copies and stubs of answered exercises are left out.
        What is nothing of the master's moves with what stands above it.
        """
        released, placed, place = self._assignment.released, [], -1
        for piece in (piece for cell in self._cells for piece in self._pieces(cell)):
            place = self._index_of(piece, default=place)
            placed.append((place, piece))
        worked = {
            i for i, piece in placed if self._index_of(piece) == i and not _is(piece, released[i])
        }
        exercise_cells = {exercise.cell for exercise in self._assignment.exercises.values()}
        kept = [
            (index, piece)
            for index, piece in placed
            if not (index in worked & exercise_cells and _is(piece, released[index]))
        ]
        ordered = [piece for _, piece in sorted(dict.fromkeys(kept), key=lambda pair: pair[0])]
        is_same = [p for p in ordered if p.kind == "code"] == [
            p for _, p in placed if p.kind == "code"
        ]
        return None if is_same else ordered

    def _pieces(self, cell: Cell) -> list[Cell]:
        """A code cell, cut after each run of `check` lines and around each given cell in it."""
        if cell.kind != "code" or cell.source.strip() in self._indices:
            return [cell]
        text = _CHECK_LINES.sub(lambda lines: f"{lines[0]}\0", f"\n{cell.source}\n")
        for given, index in self._indices.items():
            if self._assignment.released[index].kind == "code":
                text = text.replace(f"\n{given}\n", f"\n\0{given}\0\n")
                text = text.replace(f"\0{given}\n", f"\0{given}\0\n")
        return [Cell("code", part.strip("\n")) for part in text.split("\0") if part.strip()]

    def _index_of(self, cell: Cell, default: int = -1) -> int:
        """The master's cell that this one is, by its text or by its `check`."""
        exercises = self._assignment.exercises
        names = _CHECK.findall(cell.source) if cell.kind == "code" else []
        checked = (exercises[name].cell for name in names if name in exercises)
        return self._indices.get(cell.source.strip(), next(checked, default))

    @cached_property
    def _indices(self) -> dict[str, int]:
        """The index of each released cell whose text no other has."""
        released = [cell.source.strip() for cell in self._assignment.released]
        counts = Counter(released)
        return {text: index for index, text in enumerate(released) if text and counts[text] == 1}

    @cached_property
    def _landmarks(self) -> list[tuple[int, int]]:
        """Cells that are surely one of the master's: their numbers, with its index there."""
        indices = self._indices
        found = {n: indices[text] for n, text in enumerate(self._texts, 1) if text in indices}
        for name, numbers in reversed(self.checks.items()):
            if len(numbers) == 1:  # a copy of the cell could be anywhere
                found.setdefault(numbers[0], self._assignment.exercises[name].cell)
        return sorted(found.items())


@cache
def _illustrations(assignment: Assignment) -> tuple[set[str], set[str]]:
    """Their texts, and all their lines."""
    texts = {source.strip() for source in assignment.illustrations}
    return texts, {line.strip() for text in texts for line in text.splitlines()}


def _is(cell: Cell, released: Cell) -> bool:
    return cell.source.strip() == released.source.strip()
