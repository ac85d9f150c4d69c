"""The student's Jupyter session as `check` sees it, and where in it a step is written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from course_utils.checking.examples import StepOutline
from course_utils.checking.flow import call_of, flow_of
from course_utils.checking.history import Code, fingerprint
from course_utils.checking.own_columns import columns_added

MAX_CELLS = 4  # over which a step's drawing may be spread


@dataclass
class Workbook:
    """What `check` knows of the student's session.

    namespace: its variables. cells: the code that it has run.
    given: the fingerprints of the notebook's cells as they were released.
    """

    namespace: Mapping[str, Any]
    cells: list[Code]
    given: Collection[int] = ()

    def up_to_check(self, name: str) -> "Workbook":
        """A copy in which the running cell ends at its `check` of this exercise."""
        last = self.cells[-1] if self.cells else []
        stop = next((i for i, node in enumerate(last) if _checks(node, name)), len(last) - 1)
        return Workbook(self.namespace, [*self.cells[:-1], last[: stop + 1]], self.given)

    def own_cells(self, name: str) -> list[Code]:
        """The cells in which the step seems to be written: those that end at its last `check`."""
        checked = [i for i, cell in enumerate(self.cells) if any(_checks(n, name) for n in cell)]
        start = stop = checked[-1] if checked else len(self.cells) - 1
        while start > max(stop - MAX_CELLS + 1, 0) and self._is_scratch(self.cells[start - 1]):
            start -= 1
        return self.cells[start:]

    def own_columns(self, step: StepOutline | None) -> set[str]:
        """The columns that the student has added to frames, and the master does not."""
        if step is None:
            return set()
        return columns_added(node for cell in self.cells for node in cell) - {*step.columns}

    def _is_scratch(self, cell: Code) -> bool:
        return fingerprint(cell) not in self.given and not any(call_of("check", n) for n in cell)


def is_answered(name: str, step: StepOutline, book: Workbook) -> bool:
    """Whether the student has written anything for this step."""
    if step.blanks:
        return any(book.namespace.get(blank) is not None for blank in step.blanks)
    if not any(book.cells):  # as outside Jupyter
        return all(book.namespace.get(variable) is not None for variable in step.variables)
    own = [cell for cell in book.own_cells(name) if fingerprint(cell) not in book.given]
    flows = [flow_of(node) for cell in own for node in cell if call_of("check", node) is None]
    is_checked_there = any(_checks(node, name) for cell in own for node in cell)
    return any(is_checked_there or flow.writes & set(step.variables) for flow in flows) or (
        not step.variables and bool(flows)
    )


def _checks(node: Any, name: str) -> bool:
    return name in (call_of("check", node) or [])
