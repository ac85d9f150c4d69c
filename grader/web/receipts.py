"""A receipt: all that a student may know of an attempt before release. No score is among it."""

from typing import Any

from flask import g

from grader.gradebook import Attempt, Grade, grade_of, outlook
from grader.gradebook.outlook import Outlook
from grader.reports.pages import when
from grader.text import count, number
from grader.web.uploads import closed_notice


def receipt(attempt: Attempt) -> dict[str, Any]:
    """The receipt for the signed-in student, in the form that the API sends."""
    exercises = attempt.result.exercises if attempt.result else {}
    facts: dict[str, Any] = {
        "id": attempt.id,
        "student": g.user.name,
        "notebook": attempt.notebook,
        "file": attempt.file,
        "received": attempt.time and attempt.time.isoformat(" ", "seconds"),
        "size": attempt.size,
        "sha256": attempt.sha256,
        "status": attempt.status,
        "reason": attempt.reason,
        "blank": attempt.blank,
        "notes": attempt.result.notes if attempt.result else [],
        "public": {
            name: {"passed": each.public_passed, "message": each.public_message}
            for name, each in exercises.items()
        },
    }
    if attempt.notebook is None:
        return facts | {"late": False, "counts": False, "standing": "", "question": None}
    grade = grade_of(g.book, attempt.person, attempt.notebook)
    view = outlook.of_attempt(g.book.policy.late, grade, attempt)
    counts = grade.attempt is not None and grade.attempt.work == attempt.work
    can_confirm = attempt.held in ("asked", "declined") and not counts
    return facts | {
        "late": view.days_late > 0,
        "counts": counts,
        "standing": _standing(attempt, grade, view, counts),
        "question": _question(view) if can_confirm else None,
    }


def lateness(days: int, percent: float) -> str:
    """Describe lateness, as in "2 days late, which costs 20% of its points"."""
    cost = f"costs {number(percent)}% of its points" if percent else "costs nothing"
    return f"{count(days, 'day')} late, which {cost}"


def _standing(attempt: Attempt, grade: Grade, view: Outlook, counts: bool) -> str:
    if attempt.held == "closed":
        return closed_notice(grade)
    if not counts:
        return f"It does not count. {_name(grade.attempt)} does." if grade.attempt else ""
    assert grade.attempt
    sentences = ["It is the file that counts" + (" for your group." if grade.group else ".")]
    if grade.attempt.id != attempt.id and grade.attempt.time:
        sentences.append(f"It first came on {when(grade.attempt.time)}, and keeps that time.")
    if view.days_late:
        sentences.append(f"It is {lateness(view.days_late, view.percent)}.")
    return " ".join(sentences)


def _question(view: Outlook) -> str:
    sentences = []
    if view.days_late:
        sentences.append(f"This file is {lateness(view.days_late, view.percent)}.")
    if view.displaces:
        sentences.append(f"It would take the place of {_name(view.displaces)}.")
    if view.newly_failing:
        names = ", ".join(view.newly_failing)
        sentences.append(f"In that file {names} passed `check`, and in this one not.")
    return " ".join([*sentences, "Should this one count?"])


def _name(attempt: Attempt) -> str:
    return f"{attempt.file} of {when(attempt.time)}" if attempt.time else attempt.file
