"""The statements of a cell, for callers that hold a CodeCell."""

from course_utils.running import statements as _running
from course_utils.running.statements import Statement
from grader.execution.messages import CodeCell


def statements(cell: CodeCell) -> list[Statement]:
    """A cell's statements. A cell that is not valid has none."""
    return _running.statements(cell.source)
