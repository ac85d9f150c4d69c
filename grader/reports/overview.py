"""How the class did on one notebook, gathered one student at a time."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from markupsafe import Markup

from grader.gradebook import Gradebook, Standing, standings
from grader.gradebook.records import Notebook, Student
from grader.records import ExerciseResult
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
    late: bool
    days_late: int
    attention: tuple[str, ...]
    losses: str
    link: str

    @property
    def lateness(self) -> str:
        if self.days_late:
            return f"{count(self.days_late, 'day')} late"
        return "late" if self.late else ""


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
        self.flagged = self.unmarked = 0
        self.outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._messages: dict[tuple[str, str], str] = {}

    def add(self, standing: Standing) -> None:
        exercises = standing.result.exercises if standing.result else {}
        self.rows.append(
            Row(
                standing.student,
                standing.status,
                standing.auto,
                standing.total,
                len(standing.unmarked),
                standing.late,
                standing.days_late,
                attention(standing),
                _losses(exercises),
                pages.feedback_path(standing),
            )
        )
        self.statuses[standing.status] += 1
        self.flagged += bool(standing.open_flags)
        self.unmarked += len(standing.unmarked)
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


def attention(standing: Standing) -> tuple[str, ...]:
    """What staff should hear about. Simply handing in nothing shows in the status."""
    found = [f"Flag {flag.kind}: {flag.detail}" for flag in standing.open_flags]
    if standing.reason and standing.attempts:
        file = f"{standing.attempt.file}: " if standing.attempt else ""
        found.insert(0, file + standing.reason)
    return tuple(found)


def _losses(exercises: dict[str, ExerciseResult]) -> str:
    """Where points were first lost, in a few words."""
    lost = [(name, each) for name, each in exercises.items() if each.score < each.max_score]
    if not lost:
        return ""
    (name, first), more = lost[0], f" (+{len(lost) - 1} more)" if lost[1:] else ""
    return f"{name}: {first.mistake or first.status}{more}"


def gather(book: Gradebook, notebook: str) -> Overview:
    overview = Overview(book.notebooks()[notebook])
    for standing in standings(book, notebook):
        overview.add(standing)
    return overview


def fragment(book: Gradebook, notebook: str) -> Markup:
    """The histogram, the pass rates and the commonest mistakes."""
    return pages.render("overview.html", overview=gather(book, notebook))
