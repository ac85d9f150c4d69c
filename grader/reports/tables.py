"""A grade as an entry of results.json and as a row of grades.csv."""

from collections.abc import Iterable
from typing import Any

from grader import text
from grader.gradebook import Grade
from grader.gradebook.records import Notebook

COLUMNS = [
    *("student", "name", "notebook", "status", "total", "max_total", "score", "max_score"),
    *("marks", "max_marks", "days_late", "late_penalty", "flags", "reason", "file", "handed_in"),
]


def entry(grade: Grade) -> dict[str, Any]:
    """`score` and `exercises` are what the checks gave. Whatever staff did has its own field."""
    notebook, attempt, result = grade.notebook, grade.attempt, grade.result
    return {
        "student": grade.student.id,
        "notebook": notebook and notebook.name,
        "file": attempt and attempt.file,
        "status": grade.status,
        "score": result and _plain(result.score),
        "max_score": notebook and _plain(sum(notebook.outline.exercises.values())),
        "flags": [flag.kind for flag in grade.open_flags],
        "exercises": {
            name: {
                "score": _plain(exercise.score),
                "max_score": _plain(exercise.max_score),
                "status": exercise.status,
                "mistake": exercise.mistake,
                "message": exercise.message,
            }
            for name, exercise in (result.exercises if result else {}).items()
        },
        "name": grade.student.name,
        "reason": grade.reason,
        "notes": result.notes if result else [],
        "handed_in": attempt.time.isoformat() if attempt and attempt.time else None,
        "dropped": list(notebook.dropped) if notebook else [],
        "overrides": {
            part: {"value": _plain(override.value), "reason": override.reason}
            for part, override in grade.overrides.items()
        },
        "marks": _plain(grade.marks),
        "max_marks": notebook and _plain(grade.max_written),
        "late": grade.late,
        "days_late": grade.days_late,
        "late_penalty": _plain(grade.late_penalty),
        "total": _plain(grade.total),
        "max_total": notebook and _plain(grade.max_total),
    }


def exercises(notebooks: Iterable[Notebook]) -> list[str]:
    return [name for notebook in notebooks for name in notebook.outline.exercises]


def row(entry: dict[str, Any], exercises: list[str]) -> list[str]:
    scores = entry["exercises"]
    points = [text.number(scores[name]["score"]) if name in scores else "" for name in exercises]
    return [_cell(entry[column]) for column in COLUMNS] + points


def _cell(value: str | list[str] | float | None) -> str:
    if isinstance(value, list):
        return " ".join(value)
    return text.cell(value) if isinstance(value, str) else text.number(value)


def _plain(points: float | None) -> float | None:
    """12, not 12.0."""
    if points is None:
        return None
    return int(points) if points == int(points) else round(points, 4)
