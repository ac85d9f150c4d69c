"""One notebook of the course, with its checks."""

import hashlib
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course.catalogue import Entry, read_catalogue
from grader.course.checks_file import ChecksFile
from grader.course.data_files import files_in, files_named
from grader.course.exercises import Exercise, find_exercises
from grader.course.limits import Limits
from grader.course.master import MasterCell, read_master
from grader.course.slips import Slip, refuse
from grader.course.step_variables import with_variables
from grader.course.stubs import blank_out
from grader.course.written import Written, find_questions, released_prose
from grader.errors import Refusal
from grader.records import Cell


class Assignment:
    """A master with the files around it, read as text when first asked for.

    path: the master, `solutions/NAME.ipynb`.
    limits: what one submission may use.
    slip: what to do with an author's slip. By default the first one raises Refusal.

    Example:

        assignment = Assignment(Path("solutions/06_lda.ipynb"), Limits())
        assignment.exercises["class_means"].points
    """

    def __init__(self, path: Path, limits: Limits, slip: Slip = refuse) -> None:
        self.path = path
        self.limits = limits
        self.slip = slip
        self.name = path.stem
        self.checks_path = path.parent / "checks" / f"test_{self.name}.py"
        self.catalogue_path = path.parent / "checks" / f"catalogue_{self.name}.py"
        self.data_path = path.parent / "data"

    @cached_property
    def master(self) -> list[MasterCell]:
        """The master's cells."""
        return read_master(self.path, self.slip)

    @cached_property
    def checks_file(self) -> ChecksFile:
        """The pytest file, as text."""
        return ChecksFile(self.checks_path, self.slip)

    @cached_property
    def title(self) -> str:
        """The first top-level heading, or else the name."""
        lines = (line for cell in self.master if cell.kind == "markdown" for line in cell.lines)
        return next((line[2:].strip() for line in lines if line.startswith("# ")), self.name)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """The automatically graded parts by name, in the master's order."""
        hand_marked = {index for question in self.written.values() for index in question.cells}
        found = find_exercises(self.master, self.checks_file, hand_marked, self.slip)
        return with_variables(found, self.master, self.checks_file)

    @cached_property
    def steps(self) -> dict[str, Exercise]:
        """The exercises that are steps of an analysis, choices included."""
        return {name: each for name, each in self.exercises.items() if each.is_step}

    @cached_property
    def catalogue(self) -> list[Entry]:
        """The catalogued answers, from the catalogue and from the checks file."""
        entries = []
        for path in (self.catalogue_path, self.checks_path):
            for entry in read_catalogue(path, self.steps):
                if entry.exercise in self.exercises:
                    entries.append(entry)
                else:
                    self.slip(f"{entry.where}: `{entry.exercise}` is no exercise. Rename it.")
        return entries

    @cached_property
    def written(self) -> dict[str, Written]:
        """The hand-marked questions by name."""
        try:
            return find_questions(self.master)
        except Refusal as refusal:
            sentence = str(refusal)
        self.slip(sentence)
        return {}

    @property
    def max_score(self) -> float:
        """The points of the exercises, without extra credit."""
        return sum(each.points for each in self.exercises.values() if not each.extra_credit)

    @cached_property
    def solution(self) -> list[Cell]:
        """The master's cells, as a student's would be given to the grader."""
        return [Cell(cell.kind, cell.source) for cell in self.master]

    @cached_property
    def released(self) -> list[Cell]:
        """The cells as students get them, one for each of the master's."""
        cells = []
        for index, cell in enumerate(self.master):
            if cell.kind == "code":
                source = blank_out(cell, [e for e in self.exercises.values() if e.cell == index])
            else:
                source = released_prose(self.master, self.written, index)
            cells.append(Cell(cell.kind, source))
        return cells

    @cached_property
    def illustrations(self) -> list[str]:
        """The source of each cell that the grader may skip."""
        return [cell.source for cell in self.master if cell.is_illustration]

    @property
    def supporting_files(self) -> list[Path]:
        """Its checks and catalogue, the helpers that all notebooks share, and its data."""
        return [*self._check_files(), *self.data_files]

    @property
    def data_files(self) -> list[Path]:
        """The files of `solutions/data` that the notebook or its checks read."""
        if not self.data_path.is_dir():
            return []
        own = [path for path in self._check_files() if path.suffix == ".py"]
        text = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in own)
        return sorted({*self.released_data_files, *files_named(self.data_path, text)})

    @property
    def released_data_files(self) -> list[Path]:
        """The data files that students get: those that its code or its released text names."""
        if not self.data_path.is_dir():
            return []
        texts = [
            cell.source if cell.kind == "code" else cell.replacing(dict.fromkeys(cell.regions, []))
            for cell in self.master
        ]
        return files_named(self.data_path, "\n".join(texts))

    def _check_files(self) -> list[Path]:
        shared = [
            path
            for path in files_in(self.checks_path.parent)
            if not path.name.startswith(("test_", "catalogue_")) or path.suffix != ".py"
        ]
        return [*filter(Path.is_file, [self.checks_path, self.catalogue_path]), *shared]

    @cached_property
    def version(self) -> str:
        """A digest of all that could change a score: code, checks, data and limits. Not prose."""
        code = [(cell.source, cell.is_illustration) for cell in self.master if cell.kind == "code"]
        digest = hashlib.sha256(msgspec.json.encode([code, self.limits]))
        for path in self.supporting_files:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def is_blank(self, cells: list[Cell]) -> bool:
        """Whether these cells hold nothing but what was released."""
        released = {cell.source.strip() for cell in self.released} | {""}
        return all(cell.source.strip() in released for cell in cells)
