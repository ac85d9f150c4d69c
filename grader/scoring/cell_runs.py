"""Run a student's notebook with the teacher's test cells in it, and add up what they earned."""

import re
from collections.abc import Callable, Collection
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from grader.course.tested.assignment import Case, CellAssignment, CellSettings
from grader.execution.messages import CRASH, CellTest, CodeCell, Run, Verdict
from grader.execution.process import Process
from grader.execution.session import Session
from grader.execution.workspace import Workspace
from grader.records import Submission
from grader.scoring.cell_layout import TEACHERS, TestedNotebook

_SOLUTIONS_VERDICTS: WeakKeyDictionary[CellAssignment, dict[int, Verdict]] = WeakKeyDictionary()


class Runner:
    """Runs one submission, each time in a new process.

    launch: starts a confined process in an empty folder.
    notebook: the submission's cells, lined up with the master's.
    """

    def __init__(
        self, assignment: CellAssignment, submission: Submission, launch: Callable[[], Process]
    ) -> None:
        self.assignment, self.submission, self._launch = assignment, submission, launch
        self.notebook = TestedNotebook(assignment, submission.cells)

    def run(
        self,
        *,
        is_public: bool = False,
        solved: Collection[int] = (),
        until: float = float("inf"),
        after: Session | None = None,
        retrying: Collection[int] = (),
    ) -> Session:
        """Run the notebook with its tests, and return the session, closed.

        is_public: give the process nothing that students may not see.
        solved: the master's answer cells that take the place of the student's.
        until: the position of the last cell to run. after, retrying: as for `Session`.
        """
        assignment, notebook, settings = self.assignment, self.notebook, self.assignment.settings
        placed = notebook.code_to_run(solved)
        if not is_public:
            placed = [(position, _with_graders_seed(cell, settings)) for position, cell in placed]
        tests = {}
        for cases in assignment.cases_of.values():
            for count, case in enumerate(case for case in cases if case.public or not is_public):
                kind, number = case.header.kind, TEACHERS + case.index
                is_first = kind == "cell" or not count
                tests[number] = CellTest(kind, case.output, is_first, settings.ignored_stderr)
                source = case.public if is_public else case.source
                placed.append((notebook.positions[case.index], CodeCell(number, source)))
        placed.sort(key=lambda pair: (pair[0], pair[1].number))
        code = [cell for position, cell in placed if position <= until]
        draw = self.submission.draw if is_public or not assignment.has_secrets else []
        request = replace(
            Run(code, [], [], [], has_test_cells=True, tests=tests),
            seeding=_preamble(settings, is_public),
            draw=draw,
            watch_figures=bool(draw),
        )
        workspace = self._workspace(is_public)
        with Session(
            assignment,
            notebook.cells,
            lambda: workspace.furnish(self._launch()),
            request=request,
            draw=draw,
            after=after,
            retrying=retrying,
        ) as session:
            return session

    def score(self, session: Session, cases: list[Case]) -> tuple[float, bool]:
        """The points that an exercise's tests earned in a run, and whether that is all of them."""
        total, is_full = 0.0, True
        for case in cases:
            verdict = verdict_on(session, case)
            if verdict.error:
                is_full = False
            elif (part := self._part_credit(case, verdict)) is not None:
                total, is_full = total + part, False
            else:
                total += case.header.points
        if not is_full and any(case.header.all_or_nothing for case in cases):
            return 0, False
        # A test that is worth nothing cannot spoil a full score.
        return round(total, 9), is_full or 0 < total == sum(case.header.points for case in cases)

    def _part_credit(self, case: Case, verdict: Verdict) -> float | None:
        points = case.header.points
        if case.header.kind != "cell" or verdict.value is None or not verdict.value < points:
            return None
        # nbgrader took a NumPy number for a score until NumPy 2 changed how it is shown. Whether
        # the teacher meant it as one, or only shows it, is told by its value for the solution.
        if verdict.is_numpy and abs((self._solutions(case).value or 0) - points) > 1e-9:
            return None
        return max(verdict.value, 0)

    def _solutions(self, case: Case) -> Verdict:
        """How a test goes for the master's own answers."""
        assignment = self.assignment
        if assignment not in _SOLUTIONS_VERDICTS:
            session = Runner(assignment, Submission(assignment.solution), self._launch).run()
            verdicts = {each.index: verdict_on(session, each) for each in assignment.cases}
            _SOLUTIONS_VERDICTS[assignment] = verdicts
        return _SOLUTIONS_VERDICTS[assignment][case.index]

    def _workspace(self, is_public: bool) -> Workspace:
        assignment, beside = self.assignment, self.submission.beside
        settings = assignment.settings
        names = settings.files if is_public else settings.all_files
        theirs = beside.keys() & settings.student_files
        files = {name: assignment.path.parent / name for name in names if name not in theirs}
        return Workspace({**files}, beside, assignment.limits)


def verdict_on(session: Session, case: Case) -> Verdict:
    """How a test went in a run. One that never reported has failed."""
    number = TEACHERS + case.index
    errors = (each.error for each in session.ran.failures if each.step.cell == number)
    stopped = session.stopped.error if session.stopped else CRASH
    return session.ran.verdicts.get(number) or Verdict(next(errors, stopped))


def _preamble(settings: CellSettings, is_public: bool) -> str:
    """The code that runs before each cell. It binds no name but the seed variable."""
    lines = [f"__import__('os').environ.update({settings.environment!r})"]
    seed = settings.student_seed if is_public and settings.seed_variable else settings.seed
    if seed is not None and settings.seed_variable:
        lines.append(f"globals()[{settings.seed_variable!r}] = {seed}")
    elif seed is not None:
        lines.append(f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})")
    return "\n".join(lines)


def _with_graders_seed(cell: CodeCell, settings: CellSettings) -> CodeCell:
    """Setting the variable before each cell is not enough for the cell that sets it itself."""
    if not settings.seed_variable or None in (settings.seed, settings.student_seed):
        return cell
    line = rf"(?m)^([ \t]*{re.escape(settings.seed_variable)} *= *){settings.student_seed}\b"
    return CodeCell(cell.number, re.sub(line, rf"\g<1>{settings.seed}", cell.source))
