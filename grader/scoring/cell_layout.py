"""Where the teacher's test cells and locked cells go among a student's cells."""

import ast
import re
from collections.abc import Collection

from course_utils.checking.flow import flow_of
from course_utils.running.statements import statements
from grader.course.names import written_names
from grader.course.tested.alignment import Alignment, text_key, words_of
from grader.course.tested.assignment import Case, CellAssignment
from grader.execution.messages import CodeCell
from grader.execution.notebook_run import LONG_CELL
from grader.records import Cell

TEACHERS = 10**6  # added to the index of a master's cell, it gives a number that no student's has

_CHECK = re.compile(r"""(?m)^(?:\w+ *= *)?grader\.check\(\s*["']([^"']+)["']""")
_IMPORTS = ast.Import | ast.ImportFrom
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class TestedNotebook:
    """A student's cells, lined up with the master's.

    A position is an index into `cells`, or lies between two for a cell that the file has lost.

    cells: the student's. An answer that was turned into Markdown by accident is code again.
    places: for each released cell that the file still has, its index in `cells`.
    positions: where each of the master's cells stands or belongs.
    """

    def __init__(self, assignment: CellAssignment, cells: list[Cell]) -> None:
        alignment = Alignment(assignment, cells)
        self.assignment, self.cells, self.places = assignment, list(cells), alignment.places
        for index, place in self.places.items():
            if assignment.master[index].kind == "code" and assignment.master[index].regions:
                self.cells[place] = Cell("code", cells[place].source)
        self._test_cells = {
            self.places[case.index]: case
            for case in assignment.cases
            if case.header.kind == "cell" and case.index in self.places
        }
        self._code = {n: cell.source for n, cell in enumerate(self.cells) if cell.kind == "code"}
        self.positions = self._positions(alignment)
        self._follow_checks()
        self._wait_for_answers()

    def work_for(self, case: Case) -> list[int]:
        """The indices of the code cells between a test and the tests of the previous answer."""
        stop = self.positions[case.index]
        others = (
            self.positions[c.index] for c in self.assignment.cases if c.answers != case.answers
        )
        start = max((position for position in others if position < stop), default=-1)
        return [place for place in self._code if start < place <= stop]

    def is_attempted(self, case: Case) -> bool:
        """Whether the student wrote anything that this test could be a test of."""
        released = {text_key(cell) for cell in self.assignment.released} | {""}
        work = [self.cells[place] for place in self.work_for(case)]
        return not case.answers or any(text_key(cell) not in released for cell in work)

    def code_to_run(self, solved: Collection[int] = ()) -> list[tuple[float, CodeCell]]:
        """All the cells but the tests, each with its position.

        solved: the master's answer cells that take the place of the student's.
        """
        assignment, own = self.assignment, dict(self._code)
        teachers = list(solved)
        for index in solved:
            own.pop(self.places.get(index, -1), None)
        for place, case in self._test_cells.items():
            source = own.pop(place, "")
            if source != case.public:
                own[place] = _added(source, case.source, only_definitions=True)
        keys = [text_key(cell) for cell in self.cells if cell.kind == "code"]
        for index in assignment.locked:
            given, place = assignment.solution[index], self.places.get(index, -1)
            if place in own and own[place] != given.source:
                own[place] = _added(own[place], given.source, only_definitions=False)
                teachers.append(index)
            elif place not in own and not any(text_key(given) in key for key in keys):
                teachers.append(index)
        placed = [(float(n), CodeCell(n + 1, source)) for n, source in own.items() if source]
        for index in teachers:
            # Just above its place, so that what the student added to it can use it.
            position = self.positions[index] - 0.1 * (index in self.places)
            placed.append((position, CodeCell(TEACHERS + index, assignment.solution[index].source)))
        return placed

    def _positions(self, alignment: Alignment) -> list[float]:
        """A lost test or answer goes as late as it can, and any other lost cell as early."""
        assignment = self.assignment
        tests = {case.index for case in assignment.cases}
        positions: list[float] = []
        earliest = -0.75
        for index, cell in enumerate(assignment.master):
            if index in alignment.landmarks:
                earliest = alignment.landmarks[index] + 0.25
            elif index in tests or cell.regions:
                earliest = alignment.around(range(index, index + 1))[1] - 0.5
            positions.append(self.places.get(index, earliest))
        return positions

    def _follow_checks(self) -> None:
        """The tests that `grader.check` runs go together, after its last call, as in otter."""
        calls = {name: n for n, source in self._code.items() for name in _CHECK.findall(source)}
        for name, cases in self.assignment.cases_of.items():
            position = calls.get(name, self.positions[cases[-1].index])
            for case in cases:
                if case.header.kind != "cell":
                    self.positions[case.index] = position

    def _wait_for_answers(self) -> None:
        """A test with no answer above it is moved down to where the student wrote one."""
        words = {n: words_of(code) for n, code in self._code.items() if n not in self._test_cells}
        released = {cell.source for cell in self.assignment.released}
        for case in self.assignment.cases:
            own = [n for n in self.work_for(case) if n in words and self._code[n] not in released]
            for name in names_in(self.assignment, case.answers) & words_of(case.source):
                if not any(name in words[place] for place in own):
                    mentions = [place for place in words if name in words[place]]
                    places = self._answers_below(case, name, mentions)
                    self.positions[case.index] = max([self.positions[case.index], *places])

    def _answers_below(self, case: Case, name: str, mentions: list[int]) -> list[int]:
        """The cells that define a name before the next question, or else that first mention it."""
        assignment, position = self.assignment, self.positions[case.index]
        indices = {place: index for index, place in self.places.items()}
        same_question = {each.index for each in assignment.cases if each.answers == case.answers}
        same_question.update(case.answers)
        others = (n for n, index in indices.items() if n > position and index not in same_question)
        stop = min(others, default=len(self.cells))
        near = [place for place in mentions if position < place < stop]
        found = []
        for place in near or mentions[:1]:
            is_paired = place in indices and indices[place] not in case.answers
            is_another_answer = is_paired and name in names_in(assignment, [indices[place]])
            if name in written_names(self._code[place]) and not is_another_answer:
                found.append(place)
        return found


def names_in(assignment: CellAssignment, indices: Collection[int]) -> set[str]:
    """The globals that these cells of the master define."""
    return {name for index in indices for name in written_names(assignment.solution[index].source)}


def _added(edited: str, given: str, only_definitions: bool) -> str:
    """What a student added to a cell of the teacher's that defines new names, on the same lines."""
    if len(edited) > LONG_CELL:
        return ""
    taken = {name for each in statements(given) for name in flow_of(each.node).binds}
    kept: set[int] = set()
    for node in (each.node for each in statements(edited)):
        names = flow_of(node).binds.keys()
        is_allowed = not only_definitions or isinstance(node, _IMPORTS | _DEFINITIONS)
        if names and not names & taken and is_allowed:
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            kept.update(range(first, (node.end_lineno or first) + 1))
    lines = enumerate(edited.split("\n"), 1)
    return "\n".join(line * (number in kept) for number, line in lines).rstrip()
