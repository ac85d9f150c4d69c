"""An assignment that is graded by the test cells in its master."""

import ast
import re
import tomllib
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated

import msgspec
from msgspec import Struct

from grader.course.assignment import Assignment
from grader.course.exercises import Exercise
from grader.course.limits import Limits
from grader.course.master import MasterCell, read_master
from grader.course.slips import Slip, refuse
from grader.course.tested import markup
from grader.course.written import Written, rubric_items
from grader.errors import Refusal
from grader.records import Cell

_TESTS_THAT_MAY_HANG = 6  # before the whole notebook is out of time
_UNHIDDEN = re.compile(
    r"BEGIN (?:HIDDEN TESTS|MARK SCHEME)|^\s*#+ *(?:HASHED )?AUTOTEST\b|^\s*#+ *TEST +name *=", re.M
)


class CellSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The contents of `solutions/NAME.cells.toml`. The manual on moving over describes them."""

    files: list[str] = []
    private_files: list[str] = []
    student_files: list[str] = []
    follow_through: bool = True
    seconds: Annotated[float, msgspec.Meta(gt=0, lt=1e6)] | None = None
    environment: dict[str, str] = {}
    ignored_stderr: str = ""
    seed: int | None = None
    seed_variable: str = ""
    student_seed: int | None = None

    @property
    def all_files(self) -> list[str]:
        """The files that are there when the hidden tests run."""
        return [*self.files, *self.private_files]


class Case(Struct, frozen=True):
    """One test cell.

    index: its place in the master.
    source, public: its code, and as much of that as students may see.
    hidden: the numbers of the lines of `source` that they may not.
    output: what it must show, if it is of the kind "output".
    answers: the places of the code cells with solutions between the previous tests and it, or
        else those of the previous test.
    """

    index: int
    header: markup.CaseHeader
    source: str
    public: str
    hidden: frozenset[int]
    output: str
    answers: tuple[int, ...]

    @property
    def has_public_code(self) -> bool:
        """Whether students see any of it that is not a comment."""
        return re.search(r"(?m)^\s*[^#\s]", self.public) is not None


def settings_path(master: Path) -> Path:
    """The file whose presence says that a master is graded by test cells."""
    return master.with_name(f"{master.stem}.cells.toml")


def open_assignment(path: Path, limits: Limits, slip: Slip = refuse) -> Assignment:
    """The assignment of this master, of whichever kind it is."""
    kind = CellAssignment if settings_path(path).is_file() else Assignment
    return kind(path, limits, slip)


class CellAssignment(Assignment):
    """An Assignment whose exercises are its named test cells. `grader import` writes such masters.

    Example:

        assignment = open_assignment(Path("solutions/problem1.ipynb"), Limits())
        [case.header.points for case in assignment.cases]
    """

    @property
    def limits(self) -> Limits:
        """The course's limits, with this assignment's own time for a test if it states one."""
        seconds, course = self.settings.seconds, self._course_limits
        if seconds is None:
            return course
        total = max(course.total_seconds, _TESTS_THAT_MAY_HANG * seconds)
        return msgspec.structs.replace(course, step_seconds=seconds, total_seconds=total)

    @limits.setter
    def limits(self, course: Limits) -> None:
        """Set the course's limits, from which this assignment's follow."""
        self._course_limits = course

    @cached_property
    def master(self) -> list[MasterCell]:
        """The master's cells."""
        return read_master(self.path, self.slip, has_test_cells=True)

    @cached_property
    def settings(self) -> CellSettings:
        """Its files, seeds and time limit."""
        path = settings_path(self.path)
        try:
            settings = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), CellSettings)
            re.compile(settings.ignored_stderr)
        except (ValueError, re.error) as error:
            raise Refusal(f"{path.name}: {error}") from error
        for name in settings.all_files:
            place = PureWindowsPath(name)  # which splits at both kinds of slash
            if place.anchor or ".." in place.parts or not (path.parent / name).is_file():
                raise Refusal(f"{path.name} lists {name}, which is no file under solutions/.")
        return settings

    @cached_property
    def cases(self) -> list[Case]:
        """The test cells, in order."""
        cases: list[Case] = []
        fresh: list[int] = []
        for index, cell in enumerate(self.master):
            if header := markup.header_of(cell, markup.TEST, markup.CaseHeader):
                answers = tuple(fresh) or (cases[-1].answers if cases else ())
                cases.append(_case(cell, index, header, answers))
                fresh = []
            elif cell.kind == "code" and cell.regions:
                fresh.append(index)
        return cases

    @cached_property
    def cases_of(self) -> dict[str, list[Case]]:
        """The test cells of each exercise."""
        found: dict[str, list[Case]] = {}
        for case in self.cases:
            found.setdefault(case.header.name, []).append(case)
        return found

    @cached_property
    def has_secrets(self) -> bool:
        """Whether grading uses a test, a file or a seed that students do not have."""
        has_hidden_tests = any(case.hidden for case in self.cases)
        return bool(has_hidden_tests or self.settings.private_files or self.settings.seed_variable)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """One for each name that test cells have, worth the sum of their points."""
        return {
            name: Exercise(
                name=name,
                points=round(sum(case.header.points for case in cases), 9),
                where=self.master[cases[0].index].where,
                cell=max(cases[0].answers, default=cases[0].index),
                regions=[],
                lines=range(0),
                is_variable=False,
            )
            for name, cases in self.cases_of.items()
        }

    @cached_property
    def written(self) -> dict[str, Written]:
        """The hand-marked questions: the cells that have each name after `### MARKED`."""
        places: dict[markup.Header, list[int]] = {}
        for index, cell in enumerate(self.master):
            if header := markup.header_of(cell, markup.MARKED, markup.Header):
                places.setdefault(header, []).append(index)
        questions: dict[str, Written] = {}
        for header, indices in places.items():
            if header.name in questions or header.name in self.exercises:
                where = self.master[indices[0]].where
                self.slip(f"{where}: the name `{header.name}` has other points elsewhere.")
            questions[header.name] = self._question(header, range(indices[0], indices[-1] + 1))
        return questions

    def _question(self, header: markup.Header, cells: range) -> Written:
        answers, rubrics = [], []
        for cell in self.master[cells.start : cells.stop]:
            for text in markup.model_answer(cell):
                answer, _, rubric = text.partition("**Rubric**")
                is_code = cell.kind == "code" and answer.strip()
                answers.append(f"````python\n{answer}\n````" if is_code else answer.strip())
                rubrics.append(rubric.strip())
        above = self.released[: cells.start + self.is_task(cells)]
        prose = [cell.source for cell in above if cell.kind == "markdown" and cell.source]
        rubric = "\n".join(filter(None, rubrics))
        return Written(
            name=header.name,
            title=header.name,
            points=header.points,
            prompt=prose[-1] if prose else "",
            model_answer="\n\n".join(filter(None, answers)),
            rubric=rubric,
            rubric_items=tuple(rubric_items(rubric)),
            cells=cells,
            has_code=any(self.master[index].kind == "code" for index in cells),
        )

    def is_task(self, cells: range) -> bool:
        """Whether a hand-marked question has no cell to answer in, so that any work may count."""
        texts = [text for index in cells for text in markup.model_answer(self.master[index])]
        return all(text.startswith("**Rubric**") for text in texts)

    @cached_property
    def locked(self) -> set[int]:
        """The places of the given code cells that are put back if a student edits them."""
        return {
            index
            for index, cell in enumerate(self.master)
            if cell.kind == "code" and markup.LOCKED in cell.lines and not cell.regions
        }

    @cached_property
    def released(self) -> list[Cell]:
        """The cells as students get them, one for each of the master's. Some are empty."""
        cells = [Cell(cell.kind, markup.prompted(cell)) for cell in self.master]
        for name, cases in self.cases_of.items():
            for case in cases:
                cells[case.index] = Cell("code", case.public * (case.header.kind == "cell"))
            if cases[-1].header.kind != "cell":
                cells[cases[-1].index] = Cell("code", f'grader.check("{name}")')
        for cell, master in zip(cells, self.master):
            if marker := _UNHIDDEN.search(cell.source):
                self.slip(
                    f"{master.where}: `{marker[0].strip()}` does nothing here, and would be "
                    f"released. Write the tests out, in a cell that begins with {markup.TEST}."
                )
        return cells

    @cached_property
    def solution(self) -> list[Cell]:
        """The file of a student who gave the master's answers."""
        tests = {case.index for case in self.cases}
        return [
            self.released[index] if index in tests else Cell(cell.kind, markup.solved(cell))
            for index, cell in enumerate(self.master)
        ]

    @property
    def released_data_files(self) -> list[Path]:
        """The files that students get."""
        return [self.path.parent / name for name in self.settings.files]

    @property
    def data_files(self) -> list[Path]:
        """Those, and the files that are there only when the hidden tests run."""
        return [self.path.parent / name for name in self.settings.all_files]

    @property
    def supporting_files(self) -> list[Path]:
        """Its settings and its files."""
        return [settings_path(self.path), *self.data_files]


def _case(
    cell: MasterCell, index: int, header: markup.CaseHeader, answers: tuple[int, ...]
) -> Case:
    if cell.kind != "code" or cell.regions:
        raise Refusal(f"{cell.where}: a test must be a code cell with no solution in it.")
    source = markup.without_directives(cell.lines)
    lines = dict(enumerate(source.split("\n"), 1))
    hidden = markup.hidden_lines(source, cell.where)
    if header.hidden or (hidden and header.kind != "cell"):
        hidden = set(lines)
    if header.kind == "function":
        first = next(iter(cell.statements), None)
        if not isinstance(first, ast.FunctionDef):
            raise Refusal(f'{cell.where}: a test of the kind "function" must begin with `def`.')
    public = "\n".join(line for number, line in lines.items() if number not in hidden)
    output = markup.expected_output(cell)
    return Case(index, header, source, public, frozenset(hidden), output, answers)
