"""One edition of a notebook as students get it, indexed for comparison with their files."""

import hashlib
import json
from functools import cached_property, lru_cache

from course_utils.conventions import PLACEHOLDER
from grader.course import Assignment
from grader.course.written import NOTHING_TO_WRITE, headings
from grader.inspection.words import squashed

PLACEHOLDERS = (PLACEHOLDER, NOTHING_TO_WRITE)


class Edition:
    """The released cells of an assignment, with what is worked out once for a whole class.

    cells: the released cells. An index into them is also an index into the master.
    indices: where each released cell stands, by its text without spacing. Cells that are only
        a placeholder are left out, since they look the same under every question.
    lines: each cell's lines without spacing, blank ones left out.
    exercises_in: the names of the exercises in each cell that has any.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.cells = assignment.released
        self.lines = [lines_of(cell.source) for cell in self.cells]
        self.indices: dict[str, list[int]] = {}
        for index, cell in enumerate(self.cells):
            if cell.source.strip() not in ("", *PLACEHOLDERS):
                self.indices.setdefault(squashed(cell.source), []).append(index)
        self.exercises_in: dict[int, list[str]] = {}
        for name, exercise in assignment.exercises.items():
            self.exercises_in.setdefault(exercise.cell, []).append(name)

    @cached_property
    def stamp(self) -> str:
        """The `released_sha256` that `grader build` writes in this edition's metadata."""
        sources = [cell.source for cell in self.cells if cell.source.strip()]
        return hashlib.sha256(json.dumps(sources).encode()).hexdigest()

    @cached_property
    def all_lines(self) -> set[str]:
        """Every released line, without spacing."""
        return {line for lines in self.lines for line in lines}

    @cached_property
    def headings(self) -> dict[int, list[tuple[int, int, str]]]:
        """For each Markdown cell that has headings: their line indices, levels and lines."""
        return {
            index: found
            for index, cell in enumerate(self.cells)
            if cell.kind == "markdown" and (found := list(headings(cell.source)))
        }


@lru_cache(maxsize=64)
def edition_of(assignment: Assignment) -> Edition:
    """The assignment's Edition, made once."""
    return Edition(assignment)


def lines_of(text: str) -> list[str]:
    """The lines of a text without spacing, blank ones left out."""
    return [line for line in map(squashed, text.split("\n")) if line]
