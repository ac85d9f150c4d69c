"""What the gradebook hands to its readers."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.records import Result
from grader.text import person

Status = Literal["graded", "pending", "unreadable", "unrecognised", "missing"]

# What staff can override besides an exercise. No Python name starts with @.
TOTAL, DAYS_LATE, ATTEMPT = "@total", "@days late", "@attempt"


class Student(Struct, frozen=True):
    id: str
    name: str = ""
    on_roster: bool = False
    only_for: str | None = None  # the one notebook that their roster covers

    def __str__(self) -> str:
        return person(self.id, self.name)


class Question(Struct, frozen=True):
    title: str
    points: float


class Outline(Struct, frozen=True):
    """An assignment as it was when graded, so that grades can be read without running a check."""

    title: str
    exercises: dict[str, float]
    written: dict[str, Question]


class Notebook(Struct, frozen=True):
    name: str
    version: str
    outline: Outline
    released: bool
    dropped: dict[str, str]  # exercise or written question: the reason


class Attempt(Struct, frozen=True):
    id: int
    student: str
    file: str
    sha256: str
    size: int
    time: datetime | None
    marked_late: bool  # by an LMS, which may give no time
    lms: str
    status: Status
    reason: str  # why it is unreadable or unrecognised
    blank: bool
    notebook: str | None
    meant_for: str | None
    shared: bool  # another student handed in the same bytes
    result: Result | None
    answers: dict[str, str | None]  # written ones: "" if untouched, None if the heading is gone


class Mark(Struct, frozen=True):
    revision: int
    points: float
    comment: str
    marker: str
    answer: str | None
    sha256: str


class WrittenAnswer(Struct, frozen=True):
    title: str
    max_score: float
    answer: str | None
    mark: Mark | None
    changed: bool  # since it was marked

    @property
    def score(self) -> float | None:
        """Unknown until marked, unless nothing was written."""
        if self.mark:
            return min(self.mark.points, self.max_score)
        return 0 if self.answer == "" else None

    @property
    def revision(self) -> int:
        return self.mark.revision if self.mark else 0


class Override(Struct, frozen=True):
    value: float
    reason: str
    sha256: str | None
    max_total: float


class Flag(Struct, frozen=True):
    kind: str
    detail: str  # for staff: it may name other students
    evidence: str
    decision: str | None = None


class Grade(Struct, frozen=True, kw_only=True):
    """One student's grade for one notebook. None means unknown, which is never zero."""

    student: Student
    notebook: Notebook | None  # None for files that nothing ties to a notebook
    status: Status
    reason: str = ""
    attempt: Attempt | None = None  # the one that counts
    attempts: list[Attempt] = []
    overrides: dict[str, Override] = {}
    written: dict[str, WrittenAnswer] = {}  # dropped questions left out
    flags: list[Flag] = []
    deadline: datetime | None = None  # the student's own, if extended
    extension: str | None = None  # its reason
    days_late: int = 0
    late_percent: float = 0
    auto: float | None = None  # exercises, after overrides and drops
    max_auto: float = 0
    max_written: float = 0

    @property
    def result(self) -> Result | None:
        return self.attempt.result if self.attempt else None

    @property
    def late(self) -> bool:
        """By the deadline where that can tell, and otherwise by the LMS's word."""
        attempt = self.attempt
        if not attempt or (attempt.time and self.deadline) or DAYS_LATE in self.overrides:
            return self.days_late > 0
        return attempt.marked_late and self.extension is None

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.decision is None]

    @property
    def unmarked(self) -> list[str]:
        if TOTAL in self.overrides:
            return []
        return [name for name, answer in self.written.items() if answer.score is None]

    @property
    def marks(self) -> float | None:
        scores = [answer.score for answer in self.written.values()]
        if self.auto is None or None in scores:
            return None
        return sum(score or 0 for score in scores)

    @property
    def max_total(self) -> float:
        return self.max_auto + self.max_written

    @property
    def late_penalty(self) -> float | None:
        if TOTAL in self.overrides or not self.late_percent:
            return 0
        if self.auto is None or self.marks is None:
            return None
        return round((self.auto + self.marks) * self.late_percent / 100, 4)

    @property
    def total(self) -> float | None:
        if TOTAL in self.overrides:
            return min(self.overrides[TOTAL].value, self.max_total)
        if self.auto is None or self.marks is None:
            return None
        return round(self.auto + self.marks - (self.late_penalty or 0), 4)

    @property
    def auto_total(self) -> float | None:
        """The grade out of `max_auto`, leaving written answers aside."""
        if TOTAL in self.overrides and self.max_total:
            return round((self.total or 0) * self.max_auto / self.max_total, 4)
        return None if self.auto is None else round(self.auto * (1 - self.late_percent / 100), 4)
