"""Match the cells of a handed-in notebook to those of the edition that it was made from.

Students edit, split, merge, retype, move and delete cells, and some tools drop cell ids and
metadata. So cells are matched by their text alone, and what is left over is the student's.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from course_utils.conventions import QUESTION_HEADING
from grader.course import Assignment
from grader.course.names import defined_names
from grader.course.written import headings
from grader.inspection.code import checked_names, is_work
from grader.inspection.edition import Edition, edition_of, lines_of
from grader.inspection.renaming import best_pairs
from grader.inspection.words import squashed
from grader.intake.notebook import SavedCell, SavedNotebook, read_notebook


class Passage(Struct, eq=False):
    """A cell of the hand-in, or the part of a Markdown cell from one heading to the next.

    number: the cell's position in the file, from 1.
    is_code: false also for Markdown that was turned into a code cell by accident.
    origin: the index of the released cell that it is, or was edited from, where that is known.
    is_given: whether the whole cell is as it was released, spacing apart.
    heading: its first line, if that is a heading of the release or of a question.
    """

    number: int
    cell: SavedCell
    text: str
    is_code: bool
    origin: int | None = None
    is_given: bool = False
    heading: str = ""


class TracedHandIn:
    """A handed-in notebook, with each passage traced to the released cell that it came from.

    current: the edition that grades the file.
    editions: that one, and the stored earlier ones.
    edition: the one that the file was made from, or else the nearest.
    stamp: the `released_sha256` in the file's metadata, or "".
    is_stamped: whether the stamp proves that `edition` is the file's. If it does not, a
        difference from the release may be the teacher's as well as the student's.
    missing: the indices of the released cells that the file does not have unchanged.
    passages: the file's cells in order, empty ones left out.
    """

    def __init__(self, notebook: SavedNotebook, editions: list[Edition]) -> None:
        self.notebook = notebook
        self.current = editions[0]
        self.editions = editions
        self._keys = [squashed(cell.source) for cell in notebook.cells]
        match notebook.metadata:
            case {"released_sha256": str(stamp)}:
                self.stamp = stamp
            case _:
                self.stamp = ""
        stamped = [edition for edition in editions if edition.stamp == self.stamp]
        self.is_stamped = bool(stamped)
        self.edition = stamped[0] if stamped else self._nearest_edition()
        present = set(self._keys)
        self.missing = sorted(
            index
            for key, indices in self.edition.indices.items()
            if key not in present
            for index in indices
        )
        self.passages = list(self._passages())
        self._trace_edited_code()

    @property
    def python(self) -> str:
        """The version of Python that the file's metadata states, or ""."""
        match self.notebook.metadata:
            case {"language_info": {"version": str(version)}}:
                return version if re.fullmatch(r"3\.[\w.+]{1,20}", version, re.A) else ""
        return ""

    def cells_of(self, exercise: str) -> list[Passage]:
        """The code cells that define an exercise or check it, in the file's order."""
        return self._cells_by_name.get(exercise, [])

    def work_in(self, passage: Passage) -> list[str]:
        """The lines of a code cell that are neither released nor a stub."""
        if passage.is_given:
            return []
        given = set() if passage.origin is None else set(self.edition.lines[passage.origin])
        lines = passage.text.split("\n")
        return [line for line in lines if squashed(line) not in given and is_work(line)]

    @cached_property
    def _cells_by_name(self) -> dict[str, list[Passage]]:
        found: dict[str, list[Passage]] = {}
        for passage in self.passages:
            if passage.is_code:
                names = set() if passage.is_given else _names(passage.text)
                if passage.origin is not None:
                    names.update(self.edition.exercises_in.get(passage.origin, []))
                for name in names:
                    found.setdefault(name, []).append(passage)
        return found

    def _nearest_edition(self) -> Edition:
        if len(self.editions) == 1:
            return self.current
        lines = {line for cell in self.notebook.cells for line in lines_of(cell.source)}
        # A line that is gone proves nothing, for students delete cells. Ties go to the current.
        return max(self.editions, key=lambda edition: len(lines & edition.all_lines))

    def _passages(self) -> Iterator[Passage]:
        # A heading whose cell is intact elsewhere is the student's own, as "## Summary" may be.
        loose_headings = {
            squashed(line): index
            for index in self.missing
            for _, _, line in self.edition.headings.get(index, [])
        }
        latest = -1
        for number, (cell, key) in enumerate(zip(self.notebook.cells, self._keys), 1):
            if indices := self.edition.indices.get(key):
                latest = next((index for index in indices if index > latest), indices[0])
                yield from self._given_passages(number, cell, latest)
            elif key:
                yield from _edited_passages(number, cell, loose_headings)

    def _given_passages(self, number: int, cell: SavedCell, origin: int) -> Iterator[Passage]:
        released = self.edition.cells[origin]
        if released.kind == "code":
            yield Passage(number, cell, cell.source, True, origin, is_given=True)
            return
        starts = {index for index, _, _ in self.edition.headings.get(origin, [])}
        for heading, text in _split(released.source, starts):
            yield Passage(number, cell, text, False, origin, True, heading)

    def _trace_edited_code(self) -> None:
        """Give each missing code cell to the edited cell that has most of it."""
        by_line: dict[str, list[int]] = {}
        by_name: dict[str, int] = {}
        for index in self.missing:
            if self.edition.cells[index].kind == "code":
                for line in set(self.edition.lines[index]):
                    by_line.setdefault(line, []).append(index)
                by_name |= dict.fromkeys(self.edition.exercises_in.get(index, []), index)
        scores: dict[tuple[Passage, int], float] = {}
        for passage in self.passages:
            if passage.is_given or not passage.is_code:
                continue
            lines = set(lines_of(passage.text))
            shared = Counter(index for line in lines for index in by_line.get(line, []))
            named = {by_name[name] for name in _names(passage.text) if name in by_name}
            for index in shared.keys() | named:
                share = shared[index] / len(self.edition.lines[index])
                if index in named or (share >= 0.5 and index not in self.edition.exercises_in):
                    scores[passage, index] = share
        for passage, index in best_pairs(scores).items():
            passage.origin = index


def read_hand_in(
    assignment: Assignment, data: bytes, earlier: Sequence[Assignment] = ()
) -> TracedHandIn:
    """Read a notebook file and trace its cells. Raises Unreadable if it is no notebook."""
    return _read(data, assignment, *earlier)


@lru_cache(maxsize=1)  # a page asks about one file for each of its exercises in turn
def _read(data: bytes, *assignments: Assignment) -> TracedHandIn:
    return TracedHandIn(read_notebook(data), [edition_of(assignment) for assignment in assignments])


def _names(source: str) -> set[str]:
    return checked_names(source).union(defined_names(source))


def _edited_passages(number: int, cell: SavedCell, known: dict[str, int]) -> Iterator[Passage]:
    """Split a cell at the released headings that are in `known`, and at those of questions."""
    if cell.kind == "code":
        first = cell.source.lstrip().partition("\n")[0]
        asks = QUESTION_HEADING.match(first)
        if squashed(first) not in known and not (asks and asks["points"]):
            yield Passage(number, cell, cell.source, is_code=True)
            return
    starts = {index for index, _, line in headings(cell.source) if squashed(line) in known}
    lines = cell.source.split("\n")
    starts.update(index for index, line in enumerate(lines) if QUESTION_HEADING.match(line))
    for heading, text in _split(cell.source, starts):
        yield Passage(number, cell, text, False, known.get(squashed(heading)), heading=heading)


def _split(source: str, starts: set[int]) -> Iterator[tuple[str, str]]:
    """Each part of a text that begins at one of these lines, and what precedes the first."""
    if not starts:
        yield "", source
        return
    lines = source.split("\n")
    edges = sorted({0, *starts, len(lines)})
    for start, stop in zip(edges, edges[1:]):
        text = "\n".join(lines[start:stop])
        if text.strip():
            yield (lines[start] if start in starts else ""), text
