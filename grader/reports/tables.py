"""A grade as an entry of results.json, and all of them as grades.csv."""

import csv
from typing import Any, TextIO

from grader import text
from grader.gradebook import Grade

COLUMNS = [
    *("student", "name", "notebook", "status", "total", "max_total", "score", "max_score"),
    *("marks", "max_marks", "days_late", "late_penalty", "flags", "reason", "file", "handed_in"),
    *("roster_id", "counted_score", "adjustments"),
]


def entry(grade: Grade) -> dict[str, Any]:
    """A grade as its entry in results.json.

    `score` and `exercises` are what the checks gave. Whatever staff did has its own field.
    """
    notebook, attempt, result = grade.notebook, grade.attempt, grade.result
    return {
        "student": grade.student.id,
        "notebook": notebook and notebook.name,
        "file": attempt and attempt.file,
        "status": grade.status,
        "score": result and _plain(result.score),
        "max_score": notebook and _plain(notebook.outline.max_score),
        "flags": [flag.kind for flag in grade.open_flags],
        "exercises": {
            name: {
                "score": _plain(exercise.score),
                "max_score": _plain(exercise.max_score),
                "status": exercise.status,
                "mistake": exercise.mistake,
                "message": exercise.message,
                "explained_by": exercise.explained_by,
                **({"metrics": exercise.metrics} if exercise.metrics else {}),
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
        "roster_id": grade.student.roster_id,
        "counted_score": _plain(grade.auto),
        "adjustments": "; ".join(_adjustments(grade)),
    }


class GradesFile:
    """Gathers the rows of grades.csv, whose columns are known only once all have been seen."""

    def __init__(self) -> None:
        self.exercises: dict[str, None] = {}
        self.metrics: dict[str, None] = {}
        self.rows: list[dict[str, str]] = []

    def add(self, grade: Grade, entry: dict[str, Any]) -> None:
        """Add the row for a grade, given its entry."""
        row = {column: _cell(entry[column]) for column in COLUMNS}
        points = grade.notebook.outline.exercises if grade.notebook else {}
        for name, most in points.items():
            # An exercise may be called `total` or `file` too.
            column = f"{name} (exercise)" if name in COLUMNS else name
            if most:  # a column of zeros called `student_id` would read as ids
                self.exercises.setdefault(column)
            if exercise := entry["exercises"].get(name):
                row[column] = text.number(exercise["score"])
                for metric, value in exercise.get("metrics", {}).items():
                    self.metrics.setdefault(f"{name}.{metric}")
                    row[f"{name}.{metric}"] = f"{value:.6g}"
        self.rows.append(row)

    def write(self, file: TextIO) -> None:
        """Write the header and every row."""
        file.write("\N{BYTE ORDER MARK}")  # without it, Excel garbles accents
        sheet = csv.DictWriter(
            file, [*COLUMNS, *self.exercises, *self.metrics], extrasaction="ignore"
        )
        sheet.writeheader()
        sheet.writerows(self.rows)


def _adjustments(grade: Grade) -> list[str]:
    """What staff did that stands between the checks' score and the total."""
    dropped = grade.notebook.dropped if grade.notebook else {}
    return [f"{part} dropped" for part in dropped] + [
        f"{part.lstrip('@')} set to {text.number(override.value)}"
        for part, override in grade.overrides.items()
    ]


def _cell(value: str | list[str] | float | None) -> str:
    if isinstance(value, list):
        return " ".join(value)
    return text.cell(value) if isinstance(value, str) else text.number(value)


def _plain(points: float | None) -> float | None:
    """12, not 12.0."""
    if points is None:
        return None
    return int(points) if points == int(points) else round(points, 4)
