"""Find the answers to `### MARKED` questions, which have no heading, by where they stand."""

from grader.course.tested.alignment import align, text_key
from grader.course.tested.assignment import CellAssignment
from grader.inspection.hand_in import Passage, TracedHandIn
from grader.records import Cell


def marked_passages(
    assignment: CellAssignment, hand_in: TracedHandIn
) -> dict[str, tuple[list[Passage], list[Passage]]]:
    """For each question: the passages between the given cells around it, and the student's own."""
    cells = [Cell(cell.kind, cell.source) for cell in hand_in.notebook.cells]
    places = align(assignment, cells)
    released = {text_key(cell) for cell in assignment.released} | {""}
    found = {}
    for name, question in assignment.written.items():
        above = [place for index, place in places.items() if index < question.cells.start]
        start = max(above, default=-1)
        below = [p for index, p in places.items() if index >= question.cells.stop and p > start]
        stop = min(below, default=len(cells))
        passages = [p for p in hand_in.passages if start < p.number - 1 < stop]
        own = [
            passage
            for passage in passages
            if text_key(cells[passage.number - 1]) not in released
            and not passage.text.startswith("## Submission\n")  # otter's last cells
            and "grader.export(" not in passage.text
        ]
        found[name] = passages, own
    return found
