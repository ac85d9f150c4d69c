"""The records in which the gradebook gives out what it holds."""

from datetime import datetime
from functools import cached_property
from typing import Literal

from msgspec import Struct

from grader.records import Inspection, Result
from grader.text import person

Status = Literal["graded", "pending", "unreadable", "unrecognised", "missing"]
# Why an upload does not count: the student has yet to confirm it, chose not to, or was too late.
Held = Literal["asked", "declined", "closed"]

# What staff can override besides an exercise. No Python name starts with @.
TOTAL, DAYS_LATE, ATTEMPT = "@total", "@days late", "@attempt"
UPGRADE = "the upgrade"  # the author of what a migration does to keep a grade where it was


class Student(Struct, frozen=True):
    """One person, as a notebook's list shows them.

    person: the gradebook's own number for them, the same whatever id their work came under.
    id: the id under which their work for this notebook came, or else the roster's. No two
        people in one notebook have the same.
    roster_id: their id on the roster, if they have been found there.
    """

    person: int
    id: str
    name: str = ""
    roster_id: str | None = None

    def __str__(self) -> str:
        return person(self.id, self.name)


class Question(Struct, frozen=True):
    """A question that is marked by hand."""

    title: str
    points: float


class Outline(Struct, frozen=True):
    """The parts of a notebook and their points, so that grades can be read without its master."""

    title: str
    exercises: dict[str, float]
    written: dict[str, Question]
    extra_credit: list[str] = []  # exercises that add to a score and not to the maximum

    @property
    def max_score(self) -> float:
        """What the checks' score is out of."""
        return sum(most for name, most in self.exercises.items() if name not in self.extra_credit)


class Notebook(Struct, frozen=True, dict=True):
    """A notebook as the gradebook knows it.

    grading: the scoring of the class that readers see, or None if nothing is stored yet.
    edition: what that was graded with, or None if it was graded before editions were kept.
    is_set: whether the class was asked for it. Only then is anyone missing.
    has_worksheet: whether Moodle's worksheet was given for it, so that its files should have times.
    dropped: the reason, for each exercise or question that no longer counts.
    """

    name: str
    outline: Outline
    grading: int | None = None
    edition: str | None = None
    is_set: bool = False
    released: bool = False
    has_worksheet: bool = False
    dropped: dict[str, str] = {}

    @cached_property
    def exercises(self) -> dict[str, float]:
        """The points of each exercise that counts."""
        points = self.outline.exercises
        return {name: points[name] for name in points if name not in self.dropped}

    @cached_property
    def written(self) -> dict[str, Question]:
        """The hand-marked questions that count."""
        questions = self.outline.written
        return {name: questions[name] for name in questions if name not in self.dropped}

    @cached_property
    def max_auto(self) -> float:
        """The points of the exercises, without extra credit."""
        extra = self.outline.extra_credit
        return sum(points for name, points in self.exercises.items() if name not in extra)

    @cached_property
    def max_written(self) -> float:
        """The points of the hand-marked questions."""
        return sum(question.points for question in self.written.values())

    @cached_property
    def most_possible(self) -> float:
        """The highest total that can be earned, extra credit included."""
        return sum(self.exercises.values()) + self.max_written

    def score(self, result: Result, overrides: "dict[str, Override]") -> float:
        """The points for the exercises that count, with staff's in place of the checks'."""
        return sum(
            min(overrides[name].value, most) if name in overrides else result.exercises[name].score
            for name, most in self.exercises.items()
        )


class Attempt(Struct, frozen=True, kw_only=True):
    """One file that a student handed in, with its result if it has been graded."""

    id: int
    person: int
    identity: int  # the id that it came under: see `people`
    label: str  # that id, as it is shown
    source: str  # of that id: an LMS's name, or roster, folder or file
    download: int | None  # later downloads have higher numbers; None for an upload
    file: str
    sha256: str
    work: str  # a digest of the file and all that came beside it
    size: int
    time: datetime | None
    marked_late: bool  # by an LMS, which may give no time
    draft: bool  # the LMS says that it was saved but not submitted
    status: Status
    reason: str  # why it is unreadable or unrecognised
    blank: bool  # nothing in it is answered
    notebook: str | None  # what it is
    meant_for: str | None  # what it was handed in as
    stray: bool  # it came in a download for another notebook
    held: Held | None
    result: Result | None
    inspection: Inspection  # with a digest in place of each written answer
    moved_from: float | None  # its score before other software versions changed it
    has_twin: bool  # another person's work has its bytes, its fingerprint or its student id


class RubricItem(Struct, frozen=True):
    """A line of a rubric that a marker can tick. A retired one still counts where it was given."""

    id: int
    text: str
    points: float
    retired: bool = False


class Mark(Struct, frozen=True):
    """What a marker gave to the answer in one attempt."""

    revision: int  # a later mark has a higher one
    attempt: int
    items: list[RubricItem]  # at their present worth
    adjustment: float  # the whole mark, if no item is ticked
    out_of: float
    comment: str
    marker: str

    @property
    def points(self) -> float:
        """The items' points and the adjustment together."""
        return max(0, round(self.adjustment + sum(item.points for item in self.items), 6))


class WrittenAnswer(Struct, frozen=True):
    """The state of one student's answer to one hand-marked question."""

    title: str
    max_score: float
    blank: bool  # it is certain that nothing was written
    mark: Mark | None
    changed: bool  # the answer that counts is not the one that was marked

    @property
    def score(self) -> float | None:
        """The points, which are unknown until marked unless nothing was written."""
        if self.mark:
            return min(self.mark.points, self.max_score)
        return 0 if self.blank else None

    @property
    def revision(self) -> int:
        """The mark's revision, or 0 if there is no mark."""
        return self.mark.revision if self.mark else 0


class Override(Struct, frozen=True):
    """A value that staff set by hand, with what they saw when they set it."""

    value: float
    reason: str
    author: str
    work: str | None
    max_total: float
    basis: str  # see `Grade.basis`


class Extension(Struct, frozen=True):
    """A later deadline for one student, from staff or from the LMS."""

    until: datetime
    reason: str
    author: str


class Request(Struct, frozen=True):
    """A student's query about one `part` of a notebook. `reply` is None while it waits."""

    id: int
    person: int
    notebook: str
    part: str
    text: str
    reply: str | None
    replied_by: str | None


class Flag(Struct, frozen=True):
    """Something that a person should look at before a grade is exported.

    detail: for staff. It may name other students.
    evidence: what the flag rests on. A decision holds only while this stays the same.
    decision: the reason that staff gave for letting the grade stand, or None while it is open.
    """

    kind: str
    detail: str
    evidence: str
    decision: str | None = None
    decided_by: str = ""


class Grade(Struct, frozen=True, kw_only=True):
    """One student's grade for one notebook. None means unknown, which is never zero.

    It is derived afresh from attempts, results and staff decisions, and is never stored:

        grade = grade_of(book, "ada", "03_logistic_likelihood")
        grade.auto, grade.marks, grade.late_penalty, grade.total   # 18, 3, 2.1, 18.9
    """

    student: Student
    notebook: Notebook | None  # None for files that nothing ties to a notebook
    status: Status
    group: list[Student] = []  # the others for whom the same hand-ins count
    reason: str = ""  # why there is no score
    attempt: Attempt | None = None  # the one that counts
    attempts: list[Attempt] = []  # all that are this notebook or were handed in as it
    overrides: dict[str, Override] = {}
    written: dict[str, WrittenAnswer] = {}  # dropped questions left out
    flags: list[Flag] = []
    requests: dict[str, Request] = {}  # by part
    deadline: datetime | None = None  # the student's own, if extended
    extension: Extension | None = None  # only one that ends after the class's deadline
    days_late: int = 0
    late_percent: float = 0
    auto: float | None = None  # exercises, after overrides and drops

    @property
    def result(self) -> Result | None:
        """What the checks gave the attempt that counts."""
        return self.attempt.result if self.attempt else None

    @property
    def people(self) -> list[int]:
        """The student and the rest of their group."""
        return [each.person for each in (self.student, *self.group)]

    @property
    def late(self) -> bool:
        """Whether it is late: by the deadline where that can tell, or else by the LMS's word."""
        attempt = self.attempt
        if not attempt or (attempt.time and self.deadline) or DAYS_LATE in self.overrides:
            return self.days_late > 0
        return attempt.marked_late and self.extension is None

    @property
    def open_flags(self) -> list[Flag]:
        """The flags that wait for a decision."""
        return [flag for flag in self.flags if flag.decision is None]

    @property
    def unmarked(self) -> list[str]:
        """The questions whose marks the total waits for."""
        if TOTAL in self.overrides:
            return []
        return [name for name, answer in self.written.items() if answer.score is None]

    @property
    def to_mark(self) -> list[str]:
        """The questions that wait for a marker. In a group, only the sender's grade lists them."""
        if TOTAL in self.overrides and not self.group:
            return []
        if self.attempt is None or self.attempt.person != self.student.person:
            return []
        return [name for name, each in self.written.items() if each.score is None or each.changed]

    @property
    def marks(self) -> float | None:
        """The points for hand-marked questions."""
        scores = [answer.score for answer in self.written.values()]
        if self.auto is None or None in scores:
            return None
        return sum(score or 0 for score in scores)

    @property
    def max_auto(self) -> float:
        """What `auto` is out of."""
        return self.notebook.max_auto if self.notebook else 0

    @property
    def max_written(self) -> float:
        """What `marks` is out of."""
        return self.notebook.max_written if self.notebook else 0

    @property
    def max_total(self) -> float:
        """What `total` is out of."""
        return self.max_auto + self.max_written

    @property
    def late_penalty(self) -> float | None:
        """The points that lateness costs. None come off a total that staff set."""
        if TOTAL in self.overrides or not self.late_percent:
            return 0
        if self.auto is None or self.marks is None:
            return None
        return round((self.auto + self.marks) * self.late_percent / 100, 4)

    @property
    def total(self) -> float | None:
        """The grade to export."""
        if self.notebook and TOTAL in self.overrides:
            return min(self.overrides[TOTAL].value, self.notebook.most_possible)
        if self.auto is None or self.marks is None:
            return None
        return round(self.auto + self.marks - (self.late_penalty or 0), 4)

    @property
    def auto_total(self) -> float | None:
        """The grade out of `max_auto`, leaving written answers aside."""
        if TOTAL in self.overrides and self.max_total:
            return round((self.total or 0) * self.max_auto / self.max_total, 4)
        return None if self.auto is None else round(self.auto * (1 - self.late_percent / 100), 4)

    def points_for(self, part: str) -> float | None:
        """The points that count for one hand-marked question, or else for one exercise."""
        return self.written[part].score if part in self.written else self.exercise_points(part)

    def exercise_points(self, part: str) -> float | None:
        """The points that count for one exercise, even if a question has the same name."""
        exercise = self.result.exercises.get(part) if self.result else None
        if exercise and part in self.overrides:
            return min(self.overrides[part].value, exercise.max_score)
        return exercise.score if exercise else None

    def extension_is_running(self, now: datetime) -> bool:
        """Whether the student may still hand in, and so must not yet see the answers."""
        return self.extension is not None and now <= self.extension.until

    def basis(self, part: str) -> str:
        """Describe the value that an override of this part replaces. A change is flagged."""
        if part == ATTEMPT:
            return ""
        if part == DAYS_LATE:
            due = self.extension.until if self.extension else self.deadline
            return f"it was due at {due.isoformat(' ', 'minutes')}" if due else "it had no deadline"
        if self.result is None:
            return "it had no score"
        if part == TOTAL:
            return f"the checks gave {self.result.score:g}, with days late at {self.days_late}"
        if exercise := self.result.exercises.get(part):
            return f"the checks gave {exercise.score:g} of {exercise.max_score:g}"
        return "there was no such exercise"
