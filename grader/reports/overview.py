"""How the class did on one notebook, gathered one student at a time."""

import statistics
from collections import Counter, defaultdict

from msgspec import Struct

from grader.gradebook import Attempt, Grade, Gradebook, class_grades, notebooks
from grader.gradebook.identities import lms_name
from grader.gradebook.records import UPGRADE, Flag, Notebook, Student
from grader.lms import named
from grader.reports import pages
from grader.text import count

BINS = 10
MISTAKES_SHOWN = 8
LOST = ("wrong", "partial", "error")  # the statuses of an answer that ran and lost marks


class ClassListRow(Struct, frozen=True):
    """One student's row in a notebook's class list."""

    student: Student
    status: str
    auto: float | None
    total: float | None
    unmarked: int
    lateness: str
    attention: tuple[str, ...]
    note: str  # the same in a few words, or else where points were first lost
    link: str


class MistakeCount(Struct, frozen=True):
    """A catalogued mistake, with how many made it."""

    exercise: str
    name: str
    students: int
    message: str


class AlikeAnswers(Struct, frozen=True):
    """Wrong answers that are in no catalogue and behave alike, with one of them as a sample."""

    exercise: str
    students: int
    sample: Attempt
    message: str


class Overview:
    """How a class did on one notebook. `add` each grade, then read the attributes.

    outcomes: for each exercise, how many answers have each tone of `pages.VERDICTS`.
    choices: for each concept question, how many gave each option.
    metrics: for each scored check's figure, the class's values.
    """

    def __init__(self, notebook: Notebook | None) -> None:
        self.notebook = notebook
        self.title = notebook.outline.title if notebook else "Files that fit no notebook"
        self.name = notebook.name if notebook else "unplaced"
        self.rows: list[ClassListRow] = []
        self.statuses: Counter[str] = Counter()
        self.scores: list[float] = []
        self.max_auto = self.max_total = 0.0
        self.flagged = self.unmarked = self.untimed = 0
        self.outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.choices: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.right_choices: dict[str, str] = {}
        self.metrics: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        self._alike: Counter[tuple[str, str]] = Counter()
        self._samples: dict[tuple[str, str], Attempt] = {}
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._messages: dict[tuple[str, str], str] = {}

    def add(self, grade: Grade) -> None:
        """Count one student's grade."""
        unmarked, flags = len(grade.unmarked or grade.to_mark), grade.open_flags
        self.rows.append(
            ClassListRow(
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
        self.unmarked += len(grade.to_mark)
        if grade.deadline and (attempt := grade.attempt):
            self.untimed += not attempt.time and not named(lms_name(attempt.source)).marks_late
        self.max_auto, self.max_total = grade.max_auto, grade.max_total
        if grade.auto is not None and grade.attempt:
            self.scores.append(grade.auto)
            self._add_exercises(grade, grade.attempt)

    def _add_exercises(self, grade: Grade, attempt: Attempt) -> None:
        assert attempt.result
        for name, exercise in attempt.result.exercises.items():
            tone = pages.VERDICTS[exercise.status][1]
            if name in grade.overrides:
                points = grade.exercise_points(name)
                tone = "good" if points == exercise.max_score else "half" if points else "bad"
            self.outcomes[name][tone] += 1
            for metric, value in exercise.metrics.items():
                self.metrics[name, metric].append(value)
            if exercise.choice:
                self.choices[name][exercise.choice] += 1
                if exercise.status == "correct":
                    self.right_choices[name] = exercise.choice
            elif exercise.mistake:
                self._mistakes[name, exercise.mistake] += 1
                self._messages.setdefault((name, exercise.mistake), exercise.message)
            elif exercise.behaviour and exercise.status in LOST:
                self._alike[name, exercise.behaviour] += 1
                self._samples.setdefault((name, exercise.behaviour), attempt)

    @property
    def alike(self) -> list[AlikeAnswers]:
        """The largest groups of two or more unlisted wrong answers."""
        groups = []
        for (name, behaviour), students in self._alike.most_common(MISTAKES_SHOWN):
            sample = self._samples[name, behaviour]
            if students > 1 and sample.result:
                message = sample.result.exercises[name].message.partition("\n")[0]
                groups.append(AlikeAnswers(name, students, sample, message))
        return groups

    @property
    def median(self) -> float | None:
        """The median automatic score, or None if nobody is graded."""
        return statistics.median(self.scores) if self.scores else None

    @property
    def mean(self) -> float | None:
        """The mean automatic score, or None if nobody is graded."""
        return statistics.fmean(self.scores) if self.scores else None

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the automatic points. Full marks are in the last."""
        tenths = Counter(min(int(BINS * s / (self.max_auto or 1)), BINS - 1) for s in self.scores)
        return [tenths[tenth] for tenth in range(BINS)]

    @property
    def mistakes(self) -> list[MistakeCount]:
        """The commonest catalogued mistakes."""
        return [
            MistakeCount(*key, students, self._messages[key].partition("\n")[0])
            for key, students in self._mistakes.most_common(MISTAKES_SHOWN)
        ]

    @property
    def attention(self) -> list[ClassListRow]:
        """The rows of the students whose grades need staff's attention."""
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
    """The overview of one notebook."""
    overview = Overview(notebooks.get(book, notebook))
    for grade in class_grades(book, notebook):
        overview.add(grade)
    return overview
