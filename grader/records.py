"""The records that pass from one stage to the next."""

from typing import Literal

from msgspec import Struct

ExerciseStatus = Literal[
    "correct", "follow_through", "partial", "wrong", "unanswered", "error", "timeout", "delegated"
]


class Cell(Struct, frozen=True):
    """All that grading uses of a notebook cell: no id, metadata or output."""

    kind: Literal["code", "markdown", "raw"]
    source: str


class ExerciseResult(Struct, frozen=True):
    score: float
    max_score: float
    status: ExerciseStatus
    mistake: str | None = None
    message: str = ""  # plain text, possibly several lines; may quote the student
    # What may be told before release: did the public examples pass, and if not, why.
    # None where there are none, as for a concept question.
    public_passed: bool | None = None
    public_message: str = ""


class Result(Struct, frozen=True):
    """The automatic grade of one notebook."""

    exercises: dict[str, ExerciseResult]
    notes: list[str] = []  # what happened while the cells ran; tells nothing of hidden checks

    @property
    def score(self) -> float:
        return sum(exercise.score for exercise in self.exercises.values())

    @property
    def max_score(self) -> float:
        return sum(exercise.max_score for exercise in self.exercises.values())
