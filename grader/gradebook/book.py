"""The grading folder: its database, its secret seed and the course that it belongs to."""

import os
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec
from filelock import FileLock

from grader.course import Course
from grader.course.folder import BUNDLED
from grader.errors import Refusal
from grader.files import replacing
from grader.gradebook.database import Database
from grader.gradebook.policy import Policy, read_policy
from grader.gradebook.records import Notebook, Outline, Student
from grader.text import printable

FILE = "gradebook.sqlite"
OVERWRITTEN = {"feedback", "grades.csv", "index.html", "results.json", "roster"}


class Gradebook(Database):
    """Opening is cheap: give each thread or request its own."""

    def __init__(self, directory: Path, course: Course | None = None, *, create: bool = False):
        self.directory = directory
        if course:
            self.course = course
        if not create and not (directory / FILE).exists():
            raise Refusal(
                f"There is no gradebook in {directory}. "
                "Start one with `grader grade PATH`, or name its folder with --dir."
            )
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / ".open.lock"):  # two first runs must agree on one seed
            if not (directory / FILE).exists():
                _furnish(directory)
            super().__init__(directory / FILE)

    @cached_property
    def course(self) -> Course:
        """The course that this gradebook began with. Refuses if we stand in another."""
        here = Course.find()
        homes = self.value("SELECT value FROM settings WHERE key = 'course'")
        if homes is None:
            self.adopt(here)
            return here
        known = [(self.directory / home).resolve() for home in msgspec.json.decode(homes)]
        if here.root.resolve() in known or (here.root == BUNDLED and not known):
            return here
        for home in known:
            if here.bundled and (home / "solutions").is_dir():
                return Course(home)
        raise Refusal(
            f"The gradebook in {self.directory} belongs to "
            f"{f'the course in {known[0]}' if known else 'the course that came with the grader'}, "
            f"not to the one in {here.root}. Use another --dir, or move it with `grader adopt`."
        )

    def adopt(self, course: Course) -> None:
        """Remember the course by two paths, so that it may move with or without the gradebook."""
        root, homes = course.root.resolve(), []
        if not course.bundled:
            homes.append(str(root))
            if root.anchor == self.directory.resolve().anchor:
                homes.append(os.path.relpath(root, self.directory.resolve()))
        self.put("settings", key="course", value=msgspec.json.encode(homes).decode())

    @cached_property
    def policy(self) -> Policy:
        return read_policy(self.policy_path, self.course)

    @property
    def policy_path(self) -> Path:
        own = self.course.root / "course.toml"
        if self.course.root == BUNDLED and not own.exists():
            # Nobody should have to edit an installed package to set a deadline.
            return self.directory.resolve().parent / "course.toml"
        return own

    @property
    def seed(self) -> str:
        path = self.directory / "seed"
        if not path.exists():
            raise Refusal(f"{path} is gone, and the checks' inputs come from it. Restore it.")
        return path.read_text(encoding="utf-8").strip()

    def enrol(self, students: Iterable[Student], only_for: str | None = None) -> None:
        """Make these the roster. Whoever has left it keeps their work."""
        with self.transaction():
            self.sql.execute("UPDATE students SET on_roster = 0 WHERE only_for IS ?", (only_for,))
            self.sql.executemany(
                "INSERT INTO students VALUES (?, ?, 1, ?) ON CONFLICT (id) DO UPDATE "
                "SET name = excluded.name, on_roster = 1, only_for = excluded.only_for",
                ((student.id, student.name, only_for) for student in students),
            )

    def students(self) -> list[Student]:
        return [_student(*row) for row in self.rows("SELECT * FROM students ORDER BY id")]

    def student(self, id_or_name: str, notebook: str | None = None) -> Student:
        """Given a notebook, the student under whose id this person's work for it stands."""
        rows = self.rows("SELECT * FROM students WHERE id = ?", id_or_name) or self.rows(
            "SELECT * FROM students WHERE name = ? AND name != ''", id_or_name
        )
        if not rows:
            raise Refusal(f"There is no student {id_or_name!r}. Use an id from grades.csv.")
        found = {_student(*row) for row in rows}
        if notebook:
            found = {holder for each in found if (holder := self._holder(each, notebook))}
        if not found:
            raise Refusal(
                f"Moodle numbers students afresh for each assignment, and {id_or_name} is known "
                f"only from another. Grade the download for {notebook} first."
            )
        if len(found) > 1:
            ids = ", ".join(sorted(each.id for each in found))
            raise Refusal(f"{len(found)} students are called {id_or_name}. Use an id: {ids}.")
        return found.pop()

    def _holder(self, student: Student, notebook: str) -> Student | None:
        own = """SELECT 1 FROM attempts WHERE student = ? AND ? IN (notebook, meant_for)
                 UNION ALL SELECT 1 FROM overrides WHERE student = ? AND notebook = ?"""
        who = student.id, notebook
        if self.value(own, *who, *who):
            return student
        if id := self.value("SELECT sender FROM aliased WHERE student = ? AND notebook = ?", *who):
            return self.student(id)
        if student.only_for not in (None, notebook):
            return None
        # An id from another notebook's download leads back to the roster.
        row = self.value("SELECT student FROM aliased WHERE sender = ?", student.id)
        return (
            self._holder(self.student(row), notebook) if row and not student.on_roster else student
        )

    def notebooks(self) -> dict[str, Notebook]:
        """Those that the gradebook has met, by name."""
        dropped = self.rows("SELECT * FROM dropped")
        return {
            name: Notebook(
                name,
                version,
                msgspec.json.decode(outline, type=Outline),
                bool(released),
                {part: reason for notebook, part, reason in dropped if notebook == name},
            )
            for name, version, outline, released in self.rows("SELECT * FROM notebooks ORDER BY 1")
        }

    def log(self, student: str | None, notebook: str, event: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.put("history", at=now, student=student, notebook=notebook, event=printable(event))


def _student(id: str, name: str, on_roster: int, only_for: str | None) -> Student:
    return Student(id, name, bool(on_roster), only_for)


def _furnish(directory: Path) -> None:
    theirs = {path.name for path in directory.glob("[!.]*")} - {"seed"}
    if clashes := sorted(theirs & OVERWRITTEN):
        raise Refusal(f"Grading would overwrite {directory / clashes[0]}. Use another --dir.")
    files = {"seed": secrets.token_hex(16)}
    if not theirs:  # a folder that has other uses keeps its mode, and its place in git
        directory.chmod(0o700)
        files[".gitignore"] = "*"
    for name, text in files.items():
        if not (directory / name).exists():
            with replacing(directory / name, durable=True) as file:
                file.write(text + "\n")
    (directory / FILE).touch(mode=0o600)
