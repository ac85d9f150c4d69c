"""Keep a learner's folder of practice notebooks up to date, without touching their work."""

import json
import shutil
from pathlib import Path
from typing import Literal

from course_utils.checking.answer_key import STAMP
from grader.authoring.kit import companions
from grader.authoring.practice import Json, as_text, practice_notebook, text_digest
from grader.course import Assignment, Course
from grader.errors import Refusal
from grader.files import replacing

# `outdated`: worked in, and so kept, although there is a newer edition.
# `foreign`: a file of that name that is no practice notebook, or cannot be read.
State = Literal["added", "updated", "current", "outdated", "foreign"]


def prepare(course: Course, folder: Path) -> None:
    """Make the folder, and hide it from git. Raises Refusal if it is one of the course's own."""
    own = [course.root / "notebooks", course.root / "solutions"]
    if folder.resolve() == course.root or any(map(folder.resolve().is_relative_to, own)):
        raise Refusal(f"{folder} holds the course itself. Choose another folder to practise in.")
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def refresh(course: Course, assignment: Assignment, folder: Path) -> State:
    """Add one practice notebook with its examples and data, or update it if it is untouched."""
    path, newest = folder / assignment.path.name, practice_notebook(course, assignment)
    state = _state(path, newest["metadata"][STAMP])
    for name, source in companions(course, assignment).items():
        copy = folder / name
        # An older edition keeps the examples and data that were made for it.
        if not copy.exists() or (state not in ("outdated", "foreign") and _differ(source, copy)):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    if state in ("added", "updated"):
        with replacing(path) as file:
            file.write(as_text(newest))
    return state


def _state(path: Path, newest: Json) -> State:
    if not path.exists():
        return "added"
    try:
        notebook = json.loads(path.read_bytes())
        stamp = notebook["metadata"][STAMP]
        is_worked_in = text_digest(notebook) != stamp["text"]
    except (ValueError, KeyError, TypeError):
        return "foreign"
    if is_worked_in:
        return "current" if stamp["text"] == newest["text"] else "outdated"
    return "current" if stamp == newest else "updated"


def _differ(one: Path, other: Path) -> bool:
    return one.read_bytes() != other.read_bytes()
