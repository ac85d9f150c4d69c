import csv
import json
import zipfile
from concurrent.futures import Future
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader import pipeline
from grader.cli import main
from grader.errors import GraderFault
from grader.gradebook import Gradebook, uploads
from grader.records import ExerciseResult, Result
from tests.gradebook import tiny


class ReadingPool:
    """Scores the tiny course by reading it, so that the gradebook's rules test in milliseconds.

    test_real_runs.py uses the real pool.
    """

    def __init__(self):
        self.jobs, self.submitted = 1, 0
        self.fails_on = self.breaks = None
        self.student_ids = {}  # by a text that the file holds
        self.doubt = None  # which every exercise then has
        self.on_submit = lambda: None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def start(self, course=None):
        pass

    def prove(self, assignment):
        pass

    def submit(self, assignment, submission):
        name, cells = assignment.name, submission.cells
        self.submitted += 1
        self.on_submit()
        future, code = Future(), "\n".join(cell.source for cell in cells) + "\n"
        if self.fails_on and self.fails_on in code:
            future.set_exception(GraderFault("The fork server died."))
            return future
        if "of_five" not in assignment.checks_path.read_text():
            code = code.replace("x * x", "2 * x")
        if self.breaks:  # as a new version of a library might
            code = code.replace(self.breaks, "0")
        exercises = {}
        for exercise, (body, _) in tiny.EXERCISES[name].items():
            most = assignment.exercises[exercise].points
            answer = code.partition(f"def {exercise}(x):\n    return ")[2].partition("\n")[0]
            status = {body: "correct", "library(x)": "delegated"}.get(answer, "wrong")
            status = status if answer else "unanswered"
            right = status == "correct"
            mistake = "constant" if answer == "0" else None
            message = "" if right else f"It returns {answer}."
            exercises[exercise] = ExerciseResult(
                most * right, most, status, mistake, message, doubt=self.doubt
            )
        student_id = next((id for text, id in self.student_ids.items() if text in code), None)
        future.set_result(Result(exercises, student_id=student_id))
        return future


class Teacher:
    """Works in a copy of the tiny course, with the real command."""

    def __init__(self, root):
        self.root = root

    def __call__(self, *arguments, status=0, columns=200):
        result = CliRunner(env={"COLUMNS": str(columns)}).invoke(
            main, [str(argument) for argument in arguments], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    def receives(self, files, folder="in"):
        for name, content in files.items():
            path = self.root / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    def grades(self, files, *options, status=0):
        return self("grade", self.receives(files), *options, status=status)

    def uploads(self, student, content, time):
        with Gradebook(Path("grading"), create=True) as book:
            uploads.store(book, student, "hw.ipynb", content, datetime.fromisoformat(time))
        self("grade")

    def downloads(self, files, *options, status=0):
        with zipfile.ZipFile(self.root / "download.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return self("grade", self.root / "download.zip", *options, status=status)

    def lists(self, text=tiny.ROSTER, name="roster.csv"):
        (self.root / name).write_text(text, encoding="utf-8")
        return "--roster", self.root / name

    def exports(self, notebook="01", *options, into="roster.csv"):
        """The last cell of each row of the filled-in gradebook, by its first."""
        self("export", notebook, "--into", self.root / into, "--to", "out.csv", *options)
        rows = list(csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
        return {row[0]: float(row[-1]) if row[-1] else None for row in rows[1:]}

    def sets(self, toml):
        (self.root / "course.toml").write_text(toml)

    def results(self, notebook=tiny.DOUBLE, directory="grading"):
        entries = json.loads((self.root / directory / "results.json").read_bytes())["submissions"]
        return {entry["student"]: entry for entry in entries if entry["notebook"] == notebook}

    def sees(self, student, *fields):
        values = tuple(self.results()[student][field] for field in fields)
        return values if len(values) > 1 else values[0]

    def feedback(self, student):
        return (self.root / f"grading/feedback/{tiny.DOUBLE}/{student}.html").read_text("utf-8")


@pytest.fixture
def real_teacher(tmp_path, monkeypatch):
    tiny.write_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    return Teacher(tmp_path)


@pytest.fixture
def reading_pool(monkeypatch):
    pool = ReadingPool()
    monkeypatch.setattr(pipeline, "open_pool", lambda *arguments: pool)
    return pool


@pytest.fixture
def teacher(real_teacher, reading_pool):
    return real_teacher
