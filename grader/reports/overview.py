"""How the class did on one notebook, gathered one student at a time."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.gradebook import Gradebook, Standing, standings
from grader.gradebook.records import Flag, Notebook, Student
from grader.reports import pages
from grader.text import count

BINS = 10
MISTAKES_SHOWN = 8


class Row(NamedTuple):
    """The little of a standing that a class list shows."""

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

    def add(self, standing: Standing) -> None:
        exercises = standing.result.exercises if standing.result else {}
        unmarked, flags = len(standing.unmarked), standing.open_flags
        self.rows.append(
            Row(
                standing.student,
                standing.status,
                standing.auto,
                standing.total,
                unmarked,
                _lateness(standing),
                _attention(standing, flags),
                _note(standing, flags),
                pages.feedback_path(standing),
            )
        )
        self.statuses[standing.status] += 1
        self.flagged += bool(flags)
        self.unmarked += unmarked
        if standing.deadline and (attempt := standing.attempt):
            self.untimed += not attempt.time and attempt.lms != "canvas"  # which marks late work
        self.max_auto, self.max_total = standing.max_auto, standing.max_total
        if standing.auto is not None:
            self.scores.append(standing.auto)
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


def _lateness(standing: Standing) -> str:
    if standing.days_late:
        return f"{count(standing.days_late, 'day')} late"
    return "late" if standing.late else ""


def _attention(standing: Standing, flags: list[Flag]) -> tuple[str, ...]:
    """What staff should hear about. Simply handing in nothing shows in the status."""
    found = [f"Flag {flag.kind}: {flag.detail}" for flag in flags]
    if standing.reason and standing.attempts:
        file = f"{standing.attempt.file}: " if standing.attempt else ""
        found.insert(0, file + standing.reason)
    return tuple(found)


def _note(standing: Standing, flags: list[Flag]) -> str:
    if flags:
        return f"flagged {', '.join(flag.kind for flag in flags)}"
    if result := standing.result:
        lost = [name for name, each in result.exercises.items() if each.score < each.max_score]
        if not lost:
            return ""
        first, more = result.exercises[lost[0]], f" (+{len(lost) - 1} more)" if lost[1:] else ""
        return f"{lost[0]}: {first.mistake or first.status}{more}"
    if standing.attempts and not standing.attempt:
        return f"sent {standing.attempts[-1].notebook}"
    return (
        standing.reason.partition(". ")[0].removeprefix("The file is ") if standing.attempt else ""
    )


def gather(book: Gradebook, notebook: str) -> Overview:
    overview = Overview(book.notebooks()[notebook])
    for standing in standings(book, notebook):
        overview.add(standing)
    return overview
