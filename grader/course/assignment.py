"""One notebook of the course, with its checks."""

import hashlib
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course.exercises import Exercise, blank_out, find_exercises, read_options
from grader.course.limits import Limits
from grader.course.master import MasterCell, read_master
from grader.course.written import PLACEHOLDER, Written, find_answers, find_questions
from grader.records import Cell


class Assignment:
    def __init__(self, path: Path, limits: Limits) -> None:
        self.path = path
        self.limits = limits
        self.name = path.stem
        self.checks_path = path.parent / "checks" / f"test_{self.name}.py"
        self.catalogue_path = path.parent / "checks" / f"catalogue_{self.name}.py"
        self.data_path = path.parent / "data"

    @cached_property
    def master(self) -> list[MasterCell]:
        return read_master(self.path)

    @cached_property
    def title(self) -> str:
        lines = (line for cell in self.master if cell.kind == "markdown" for line in cell.lines)
        return next((line[2:].strip() for line in lines if line.startswith("# ")), self.name)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        return find_exercises(self.master, read_options(self.checks_path))

    @cached_property
    def written(self) -> dict[str, Written]:
        return find_questions(self.master)

    @property
    def max_score(self) -> float:
        return sum(exercise.points for exercise in self.exercises.values())

    @cached_property
    def solution(self) -> list[Cell]:
        return [Cell(cell.kind, cell.source) for cell in self.master]

    @cached_property
    def released(self) -> list[Cell]:
        """The cells as students get them, one for each of the master's."""
        cells = []
        for cell in self.master:
            if cell.kind == "code":
                source = blank_out(cell, self.exercises)
            else:
                source = cell.replacing({region: [PLACEHOLDER] for region in cell.regions})
            cells.append(Cell(cell.kind, source))
        return cells

    @cached_property
    def illustrations(self) -> list[str]:
        return [cell.source for cell in self.master if cell.is_illustration]

    @property
    def supporting_files(self) -> list[Path]:
        """Its checks and catalogue, and the helpers and data that all notebooks share."""
        shared = [
            path
            for path in _files_in(self.checks_path.parent)
            if not path.name.startswith(("test_", "catalogue_")) or path.suffix != ".py"
        ]
        own = filter(Path.is_file, [self.checks_path, self.catalogue_path])
        return [*own, *shared, *self.data_files]

    @property
    def data_files(self) -> list[Path]:
        return _files_in(self.data_path)

    @property
    def released_data_files(self) -> list[Path]:
        """The data files that students get."""
        return self.data_files

    @cached_property
    def version(self) -> str:
        """Changes with anything that could change a score; prose and outputs cannot."""
        code = [(cell.source, cell.is_illustration) for cell in self.master if cell.kind == "code"]
        digest = hashlib.sha256(msgspec.json.encode([code, self.limits]))
        for path in self.supporting_files:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def is_blank(self, cells: list[Cell]) -> bool:
        released = {cell.source.strip() for cell in self.released} | {""}
        return all(cell.source.strip() in released for cell in cells)

    def written_answers(self, cells: list[Cell]) -> dict[str, str | None]:
        """Each answer as Markdown: empty if untouched, None if it cannot be located."""
        return find_answers(self.written, self.released, cells)


def _files_in(folder: Path) -> list[Path]:
    """Without what Python, Jupyter and the desktop leave behind."""
    return sorted(
        path
        for path in filter(Path.is_file, folder.rglob("*"))
        if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    )
