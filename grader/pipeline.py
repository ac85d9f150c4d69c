"""From hand-in to grade, for the command line and the site alike.

Storing and grading are separate steps, each committed as it goes. Whatever is stored and has no
result is pending, so a run that was killed needs no repair: the next one carries on.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.course import Assignment, Course
from grader.errors import GraderFault, Refusal
from grader.gradebook import Gradebook, arrivals, attempts, class_grades
from grader.intake.collect import HandIn
from grader.records import Result, Submission
from grader.scoring.pool import Pool
from grader.text import line

MAX_FAULTS = 10  # after so many the machine is at fault, and going on would only repeat it


class ChecksChanged(Refusal):
    """The course on disk is no longer the one that was loaded."""


class Change(NamedTuple):
    student: str
    before: float
    after: float


@dataclass
class GradingSummary:
    graded: int = 0
    faults: list[str] = field(default_factory=list)
    changes: dict[str, list[Change]] = field(default_factory=dict)  # for each notebook regraded


def store(book: Gradebook, student: str, file: str, content: bytes, time: datetime) -> int:
    """Keep an upload, ungraded. It is on disk when this returns its attempt's id."""
    return arrivals.store(book, HandIn(student, "", line(file), content, time))


def open_pool(
    book: Gradebook,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    secrets: Iterable[Path] = (),
) -> Pool:
    return Pool(
        book.seed,
        jobs=jobs,
        confined=not unconfined,
        secrets=[book.directory, *secrets],
        scheduler=scheduler,
    )


def warming(book: Gradebook, pool: Pool, hand_ins: Iterable[HandIn]) -> Iterator[HandIn]:
    """Pass these on, starting the pool once one proves new: it loads while the rest are read."""
    newest = "SELECT max(id) FROM attempts"
    before = book.value(newest)
    for hand_in in hand_ins:
        yield hand_in
        if book.value(newest) != before:
            pool.start()


def grade_pending(
    book: Gradebook,
    pool: Pool,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> GradingSummary:
    """Grade every file that has no result under the present checks."""
    summary = GradingSummary()
    assignments = [book.course.assignments.get(name) for name in book.notebooks()]
    work = {each: attempts.ungraded(book, each) for each in assignments if each}
    total = sum(map(len, work.values()))
    for assignment, files in work.items():
        regrade = book.notebooks()[assignment.name].version != assignment.version
        if regrade:
            _confirm_current(book, assignment)
        while files:
            progress(summary.graded, total)
            pool.prove(assignment)
            faults = len(summary.faults)
            for _ in _grade(book, pool, assignment, files, summary):
                summary.graded += 1
                progress(summary.graded, total)
            # A regrade is not whole without what the site took in meanwhile.
            again = regrade and len(summary.faults) == faults < MAX_FAULTS
            files = attempts.ungraded(book, assignment) if again else []
        _publish(book, assignment, summary)
    return summary


def _confirm_current(book: Gradebook, assignment: Assignment) -> None:
    """A site that has run since before a fix must not put the old scores back."""
    on_disk = Course(book.course.root).assignments.get(assignment.name)
    if not on_disk or _edition(on_disk) != _edition(assignment):
        raise ChecksChanged(f"{assignment.name} was edited meanwhile. Run `grader grade` again.")


def _edition(assignment: Assignment) -> tuple[object, ...]:
    return assignment.version, attempts.outline(assignment)


def _grade(
    book: Gradebook, pool: Pool, assignment: Assignment, files: list[str], summary: GradingSummary
) -> Iterator[None]:
    """Yields as each result is committed. Only a few files are in memory at once."""
    waiting = files[::-1]
    running: dict[Future[Result], tuple[str, dict[str, str | None]]] = {}
    while running or (waiting and len(summary.faults) < MAX_FAULTS):
        while waiting and len(running) < 2 * pool.jobs and len(summary.faults) < MAX_FAULTS:
            sha256 = waiting.pop()
            cells = attempts.cells(book, sha256)
            future = pool.submit(assignment, Submission(cells))
            running[future] = sha256, assignment.written_answers(cells)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            sha256, answers = running.pop(future)
            try:
                attempts.record(book, assignment, sha256, future.result(), answers)
                yield
            except GraderFault as fault:
                file = book.value("SELECT file FROM attempts WHERE sha256 = ?", sha256)
                summary.faults.append(f"{file}: {fault}")


def _publish(book: Gradebook, assignment: Assignment, summary: GradingSummary) -> None:
    """Show the scores under changed checks once the whole class has them, and not before."""
    shown = book.notebooks()[assignment.name]
    if (shown.version, shown.outline) == _edition(assignment):
        return
    _confirm_current(book, assignment)
    with book.transaction():
        before = _scores(book, assignment)
        if before and attempts.ungraded(book, assignment):
            return
        attempts.publish(book, assignment)
        after = _scores(book, assignment)
        changes = [Change(id, old, after[id]) for id, old in before.items() if old != after[id]]
        for student, old, new in changes:
            book.log(student, assignment.name, f"Regraded from {old:g} to {new:g}.")
    if before and shown.version != assignment.version:
        summary.changes[assignment.name] = changes


def _scores(book: Gradebook, assignment: Assignment) -> dict[str, float]:
    everyone = class_grades(book, assignment.name)
    return {each.student.id: each.result.score for each in everyone if each.result}
