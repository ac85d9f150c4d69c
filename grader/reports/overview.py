"""How the class did on one notebook, gathered one student at a time."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.gradebook import Grade, Gradebook, class_grades, notebooks
from grader.gradebook.identities import lms_name
from grader.gradebook.records import UPGRADE, Flag, Notebook, Student
from grader.lms import named
from grader.reports import pages
from grader.text import count

BINS = 10
MISTAKES_SHOWN = 8


class Row(NamedTuple):
    """The little of a grade that a class list shows."""

    student: Student
    status: str
    auto: float | None
    total: float | None
    unmarked: int
    lateness: str
    attention: tuple[str, ...]
    note: str  # the same in a few words, or else where points were first lost
    link: str


class Mistake(NamedTuple):
    exercise: str
    name: str
    students: int
    message: str


class Overview:
    def __init__(self, notebook: Notebook | None) -> None:
        self.notebook = notebook
        self.title = notebook.outline.title if notebook else "Files that fit no notebook"
        self.name = notebook.name if notebook else "unplaced"
        self.rows: list[Row] = []
        self.statuses: Counter[str] = Counter()
        self.scores: list[float] = []
        self.max_auto = self.max_total = 0.0
        self.flagged = self.unmarked = self.untimed = 0
        self.outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._messages: dict[tuple[str, str], str] = {}

    def add(self, grade: Grade) -> None:
        exercises = grade.result.exercises if grade.result else {}
        unmarked, flags = len(grade.unmarked), grade.open_flags
        self.rows.append(
            Row(
                grade.student,
                grade.status,
                grade.auto,
                grade.total,
                unmarked,
                _lateness(grade),
                _attention(grade, flags),
                _note(grade, flags),
                pages.feedback_path(grade),
            )
        )
        self.statuses[grade.status] += 1
        self.flagged += bool(flags)
        self.unmarked += unmarked
        if grade.deadline and (attempt := grade.attempt):
            self.untimed += not attempt.time and not named(lms_name(attempt.source)).marks_late
        self.max_auto, self.max_total = grade.max_auto, grade.max_total
        if grade.auto is not None:
            self.scores.append(grade.auto)
            for name, exercise in exercises.items():
                self.outcomes[name][pages.VERDICTS[exercise.status][1]] += 1
                if exercise.mistake:
                    self._mistakes[name, exercise.mistake] += 1
                    self._messages.setdefault((name, exercise.mistake), exercise.message)

    @property
    def median(self) -> float | None:
        return statistics.median(self.scores) if self.scores else None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.scores) if self.scores else None

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the automatic points. Full marks are in the last."""
        tenths = Counter(min(int(BINS * s / (self.max_auto or 1)), BINS - 1) for s in self.scores)
        return [tenths[tenth] for tenth in range(BINS)]

    @property
    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(*key, students, self._messages[key].partition("\n")[0])
            for key, students in self._mistakes.most_common(MISTAKES_SHOWN)
        ]

    @property
    def attention(self) -> list[Row]:
        return [row for row in self.rows if row.attention]


def _lateness(grade: Grade) -> str:
    if grade.days_late:
        return f"{count(grade.days_late, 'day')} late"
    return "late" if grade.late else ""


def _attention(grade: Grade, flags: list[Flag]) -> tuple[str, ...]:
    """What staff should hear about. Simply handing in nothing shows in the status."""
    found = [f"Flag {flag.kind}: {flag.detail}" for flag in flags]
    if grade.reason and grade.attempts:
        file = f"{grade.attempt.file}: " if grade.attempt else ""
        found.insert(0, file + grade.reason)
    return tuple(found)


def _note(grade: Grade, flags: list[Flag]) -> str:
    if flags:
        return f"flagged {', '.join(flag.kind for flag in flags)}"
    if any(each.author == UPGRADE for each in grade.overrides.values()) or any(
        flag.decided_by == UPGRADE for flag in grade.flags
    ):
        return "kept by the upgrade"
    if result := grade.result:
        lost = [name for name, each in result.exercises.items() if each.score < each.max_score]
        if not lost:
            return ""
        first, more = result.exercises[lost[0]], f" (+{len(lost) - 1} more)" if lost[1:] else ""
        return f"{lost[0]}: {first.mistake or first.status}{more}"
    if grade.attempts and not grade.attempt:
        return f"sent {grade.attempts[-1].notebook}"
    return grade.reason.partition(". ")[0].removeprefix("The file is ") if grade.attempt else ""


def gather(book: Gradebook, notebook: str) -> Overview:
    overview = Overview(notebooks.get(book, notebook))
    for grade in class_grades(book, notebook):
        overview.add(grade)
    return overview
