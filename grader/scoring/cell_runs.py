"""Put the teacher's test cells among a student's cells, and run the whole."""

from collections.abc import Collection

from grader.course.tested.alignment import align
from grader.course.tested.assignment import Case, CellAssignment
from grader.execution.messages import CellTest, CodeCell, Run
from grader.execution.session import Session, Start
from grader.records import Cell

TEACHERS = 10**6  # added to the index of a master's cell, it gives a number that no student's has


class TestedNotebook:
    """A student's cells, lined up with the master's.

    places: for each released cell that the file still has, its index in `cells`.
    """

    def __init__(self, assignment: CellAssignment, cells: list[Cell]) -> None:
        self.assignment, self.cells = assignment, cells
        self.places = align(assignment, cells)

    def position(self, index: int) -> float:
        """Where a cell of the master stands in the file. A lost one is just above the next."""
        if index in self.places:
            return self.places[index]
        below = (self.places.get(later) for later in range(index, len(self.assignment.master)))
        return next((place for place in below if place is not None), len(self.cells)) - 0.5

    def test_position(self, case: Case) -> float:
        """Where a test runs. Those that are released as one `grader.check` run together."""
        last = self.assignment.cases_of[case.header.name][-1]
        return self.position((case if case.header.kind == "cell" else last).index)

    def work_for(self, case: Case) -> list[int]:
        """The indices of the code cells between a test and the tests of the previous answer."""
        cases, stop = self.assignment.cases, self.test_position(case)
        others = (self.test_position(other) for other in cases if other.answers != case.answers)
        start = max((position for position in others if position < stop), default=-1)
        return [n for n, cell in enumerate(self.cells) if start < n <= stop and cell.kind == "code"]

    def run(
        self,
        start: Start,
        *,
        is_public: bool = False,
        solved: Collection[int] = (),
        until: float = float("inf"),
        after: Session | None = None,
        retrying: Collection[int] = (),
    ) -> Session:
        """Run the notebook with its tests, and return the session, closed.

        is_public: send the process nothing that students may not see.
        solved: the master's answer cells that take the place of the student's.
        until: the position of the last cell to run. after, retrying: as for `Session`.
        """
        assignment = self.assignment
        as_cells = [case.index for case in assignment.cases if case.header.kind == "cell"]
        restored = [*solved, *(index for index in assignment.locked if index in self.places)]
        replaced = {self.places.get(index) for index in [*as_cells, *restored]}
        placed: list[tuple[float, CodeCell]] = [
            (place, CodeCell(place + 1, cell.source))
            for place, cell in enumerate(self.cells)
            if cell.kind == "code" and place not in replaced
        ]
        for index in restored:
            number = TEACHERS + index if index in solved else self.places[index] + 1
            placed.append(
                (self.position(index), CodeCell(number, assignment.solution[index].source))
            )
        tests = {}
        for cases in assignment.cases_of.values():
            for count, case in enumerate(case for case in cases if case.public or not is_public):
                kind, number = case.header.kind, TEACHERS + case.index
                tests[number] = CellTest(kind, case.output, is_first=kind == "cell" or not count)
                source = case.public if is_public else case.source
                placed.append((self.test_position(case), CodeCell(number, source)))
        placed.sort(key=lambda pair: (pair[0], pair[1].number))
        code = [cell for position, cell in placed if position <= until]
        seeding = self._seeding(is_public)
        request = Run(code, [], [], [], has_test_cells=True, tests=tests, seeding=seeding)
        with Session(
            assignment, self.cells, start, request=request, after=after, retrying=retrying
        ) as session:
            return session

    def _seeding(self, is_public: bool) -> str:
        settings = self.assignment.settings
        seed = settings.student_seed if is_public and settings.seed_variable else settings.seed
        if seed is None:
            return ""
        if settings.seed_variable:
            return f"globals()[{settings.seed_variable!r}] = {seed}"
        return f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
