"""One run of the grader at the terminal: store, grade, write the views, and say how it went."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from rich.progress import MofNCompleteColumn, Progress

from grader import pipeline
from grader.cli import terminal
from grader.errors import GraderFault
from grader.gradebook import Gradebook, arrivals, enrolment
from grader.intake.collect import collect
from grader.reports import views
from grader.text import count, number


def run(
    book: Gradebook,
    paths: Sequence[Path],
    roster: Path | None = None,
    notebook: str | None = None,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
) -> None:
    terminal.course(book)
    asked = notebook and book.course.assignment(notebook).name
    screen = terminal.console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    with _in_turn(book), bar, pipeline.open_pool(book, jobs, unconfined, scheduler, paths) as pool:
        task = bar.add_task("Reading", total=None)
        enrolled = enrolment.load(book, roster)
        arrivals.look_again(book)
        placed = arrivals.store_all(
            book, pipeline.warming(book, pool, collect(paths, enrolled)), asked
        )
        questions = enrolment.enrol(book, enrolled) if enrolled else []

        def advance(done: int, total: int) -> None:
            bar.update(task, description="Grading", completed=done, total=total)

        outcome = pipeline.grade_pending(book, pool, advance)
        bar.reset(task, description="Writing feedback")
        overviews = views.write(book)

    terminal.say(
        f"Graded {count(outcome.graded, 'file')}." if outcome.graded else "Nothing new graded."
    )
    for overview in overviews:
        # By the end of term, the notebooks that this download is not for would bury the one it is.
        if not paths or not overview.notebook or overview.name in placed:
            terminal.summary(overview)
    for name, changes in outcome.changes.items():
        _list_changes(name, changes)
    for question in questions[: terminal.LISTED]:
        terminal.say(question, "yellow")
    if unsaid := questions[terminal.LISTED :]:
        terminal.say(f"... and {len(unsaid)} more. Is this the right roster?", "yellow")
    terminal.report(book.directory)
    if outcome.faults:
        faults = "\n".join(outcome.faults)
        raise GraderFault(f"Some files have no grade under the present checks.\n{faults}")


@contextmanager
def _in_turn(book: Gradebook) -> Iterator[None]:
    """A second run would be safe, but would only repeat the first one's work."""
    lock = FileLock(book.directory / ".grade.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        terminal.say(f"Waiting for another run in {book.directory} to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _list_changes(notebook: str, changes: list[pipeline.Change]) -> None:
    terminal.say("")
    changed = count(len(changes), "score")
    terminal.say(
        f"The checks of {notebook} changed, so all were regraded: {changed} changed.", "bold"
    )
    if changes:
        rows = ((student, number(before), number(after)) for student, before, after in changes)
        terminal.table(("Student", "Before", "After"), rows, numbers=(1, 2))
