"""What a hand-in means for its student's grade, in facts that they may know before release."""

from datetime import datetime

from msgspec import Struct

from grader.gradebook import choice
from grader.gradebook.policy import LatePolicy
from grader.gradebook.records import Attempt, Grade
from grader.records import ExerciseResult


class Outlook(Struct, frozen=True):
    """What would happen to a student's grade if one file counted: lateness, and what it replaces.

    days_late, percent: how late it is, and the share of its points that this costs.
    displaces: the work that it takes the place of, if there is any.
    costs_more: whether lateness costs it more than it costs that work.
    newly_failing: the exercises whose public examples that work passes, and it does not.
    """

    days_late: int
    percent: float
    displaces: Attempt | None = None
    costs_more: bool = False
    newly_failing: list[str] = []

    @property
    def is_risky(self) -> bool:
        """Whether the student should be asked before it counts."""
        return self.costs_more or bool(self.newly_failing)


def of_upload_at(late: LatePolicy, grade: Grade, time: datetime) -> Outlook:
    """The outlook for any new file that comes at this time."""
    days = late.days(time, grade.deadline)
    percent, counting = late.percent(days), grade.attempt
    if counting is None or counting.notebook is None or counting.blank:
        return Outlook(days, percent)
    return Outlook(days, percent, counting, percent > grade.late_percent)


def of_attempt(late: LatePolicy, grade: Grade, attempt: Attempt) -> Outlook:
    """The outlook for a stored file. One that was sent before keeps its first time."""
    if grade.attempt and grade.attempt.work == attempt.work:
        return Outlook(grade.days_late, grade.late_percent)
    same = [each for each in grade.attempts if each.work == attempt.work and not each.held]
    [first] = choice.first_copies([attempt, *same])
    if first.time is None:
        return Outlook(0, 0)
    outlook = of_upload_at(late, grade, first.time)
    if attempt.blank or outlook.displaces is None:  # a blank displaces nothing
        return Outlook(outlook.days_late, outlook.percent)
    before, after = outlook.displaces.result, attempt.result
    newly_failing = [
        name
        for name, exercise in (before.exercises if before and after else {}).items()
        if after and _is_answered(exercise) and not _is_answered(after.exercises[name])
    ]
    return Outlook(
        outlook.days_late, outlook.percent, outlook.displaces, outlook.costs_more, newly_failing
    )


def _is_answered(exercise: ExerciseResult) -> bool:
    """As far as the student may know: a concept question has no public verdict."""
    return exercise.public_passed is not False
