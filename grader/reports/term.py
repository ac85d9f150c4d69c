"""The term at a glance: every student against every notebook that was set."""

from datetime import datetime
from itertools import takewhile

from msgspec import Struct

from grader.gradebook import Grade, Gradebook, class_grades, notebooks, people
from grader.gradebook.records import Notebook, Student

STOPPED_AFTER = 2  # notebooks in a row


class TermEntry(Struct, frozen=True):
    """One student's grade for one notebook. `state` is a status, "not due" or "to mark"."""

    id: str  # the student's, in that notebook
    state: str
    total: float | None
    share: float | None  # of the maximum
    late: bool
    flagged: bool


class TermRow(Struct, frozen=True):
    """One student's entries by notebook, and how many of the last that were due they missed."""

    student: Student
    entries: dict[str, TermEntry]
    missed_last: int

    @property
    def has_stopped(self) -> bool:
        """Whether they seem to have stopped handing in."""
        return self.missed_last >= STOPPED_AFTER


class Term(Struct, frozen=True):
    """The notebooks that were set, and a row for each student. Any who stopped come first."""

    notebooks: list[Notebook]
    rows: list[TermRow]


def gather(book: Gradebook, now: datetime) -> Term:
    """The term as it stands at this time."""
    with book.transaction(write=False):
        those_set = notebooks.that_are_set(book)
        if all(each.name in book.policy.deadlines for each in those_set):
            those_set.sort(key=lambda each: book.policy.deadlines[each.name])
        entries: dict[int, dict[str, TermEntry]] = {}
        for notebook in those_set:
            for grade in class_grades(book, notebook.name):
                entries.setdefault(grade.student.person, {})[notebook.name] = _entry(grade, now)
        rows = [
            TermRow(student, theirs, _missed_last(theirs))
            for student in people.everyone(book)
            if (theirs := entries.get(student.person))
        ]
    return Term(those_set, sorted(rows, key=lambda row: not row.has_stopped))


def _entry(grade: Grade, now: datetime) -> TermEntry:
    state: str = grade.status
    if grade.status == "missing" and grade.deadline and now <= grade.deadline:
        state = "not due"
    elif grade.unmarked:
        state = "to mark"
    total = grade.total
    share = total / grade.max_total if total is not None and grade.max_total else None
    return TermEntry(grade.student.id, state, total, share, grade.late, bool(grade.open_flags))


def _missed_last(entries: dict[str, TermEntry]) -> int:
    due = [each for each in entries.values() if each.state != "not due"]
    return len(list(takewhile(lambda each: each.state == "missing" and not each.total, due[::-1])))
