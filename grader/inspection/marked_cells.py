"""Read a hand-in whose master has test cells. It has no headings, so cells are found by place."""

import re
from functools import lru_cache

from grader.course.tested.alignment import Alignment, text_key
from grader.course.tested.assignment import CellAssignment
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.inspection.outputs import data_of, outputs_of
from grader.intake.notebook import SavedCell, text_in
from grader.records import Cell

# The cells that otter adds to what it releases.
_OTTERS_OWN = re.compile(
    r"\A(## Submission\n|---\s+To double-check your work|# Initialize Otter\n)"
    r"|^grader\.(export|check_all)\(",
    re.M,
)
_OTTER_PASSED = re.compile(r"(\S+) results: All test cases passed!")


def marked_passages(
    assignment: CellAssignment, hand_in: TracedHandIn
) -> dict[str, tuple[list[Passage], list[Passage]]]:
    """For each question: the passages between the given cells around it, and the student's own."""
    return {
        name: _passages_for(assignment, hand_in, question.cells)
        for name, question in assignment.written.items()
    }


def answer_code(assignment: CellAssignment, hand_in: TracedHandIn) -> set[Passage]:
    """The code that the student wrote where the master has solutions."""
    return {
        passage
        for index, cell in enumerate(assignment.master)
        if cell.kind == "code" and cell.regions
        for passage in _passages_for(assignment, hand_in, range(index, index + 1))[1]
        if passage.is_code
    }


def passed_tests(assignment: CellAssignment, hand_in: TracedHandIn) -> list[str]:
    """The exercises whose public tests passed, as test cells or in otter, when last run."""
    cells, places = hand_in.notebook.cells, _alignment(assignment, hand_in).places
    checked = {
        report[1]
        for cell in cells
        for output in outputs_of(cell)
        if (report := _OTTER_PASSED.match(text_in(data_of(output).get("text/plain"))))
    }
    return [
        name
        for name, cases in assignment.cases_of.items()
        if name in checked
        or all(
            case.header.kind == "cell"
            and case.index in places
            and _has_run_cleanly(cells[places[case.index]], case.public)
            for case in cases
        )
    ]


def _has_run_cleanly(cell: SavedCell, released: str) -> bool:
    has_failed = any(
        output.get("output_type") == "error" or output.get("name") == "stderr"
        for output in outputs_of(cell)
    )
    is_unchanged = cell.source.split() == released.split()
    return is_unchanged and isinstance(cell.execution_count, int) and not has_failed


def _passages_for(
    assignment: CellAssignment, hand_in: TracedHandIn, indices: range
) -> tuple[list[Passage], list[Passage]]:
    start, stop = _alignment(assignment, hand_in).around(indices)
    passages = [passage for passage in hand_in.passages if start < passage.number - 1 < stop]
    own = [
        passage
        for passage in passages
        if text_key(Cell(passage.cell.kind, passage.cell.source)) not in _released(assignment)
        and not _OTTERS_OWN.search(passage.cell.source)
    ]
    return passages, own


@lru_cache(maxsize=64)
def _released(assignment: CellAssignment) -> set[str]:
    return {text_key(cell) for cell in assignment.released} | {""}


@lru_cache(maxsize=1)
def _alignment(assignment: CellAssignment, hand_in: TracedHandIn) -> Alignment:
    return Alignment(assignment, [Cell(cell.kind, cell.source) for cell in hand_in.notebook.cells])
