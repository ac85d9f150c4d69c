"""One run of the grader at the terminal: store, grade, write the views, and say how it went."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from filelock import FileLock, Timeout
from rich.progress import MofNCompleteColumn, Progress

from grader import pipeline
from grader.cli import terminal
from grader.errors import GraderFault, Refusal
from grader.gradebook import Gradebook, arrivals, downloads, findings, notebooks, renamed, rosters
from grader.intake.collect import collect
from grader.intake.roster import read_roster
from grader.regrading import Change
from grader.reports import views
from grader.software import installed_software
from grader.text import count, number


def run(
    book: Gradebook,
    paths: Sequence[Path],
    roster: Path | None = None,
    meant_for: Sequence[str] = (),
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
) -> None:
    """Carry out `grader grade`, whose options these are."""
    terminal.course(book)
    asked = sorted({book.notebook_name(name) for name in meant_for})
    # Read first, so that a slip in it is told under its own name and before any other.
    class_list = read_roster(roster) if roster else rosters.of_term(book)
    rows = class_list.students if class_list else []
    students = {id for row in rows for id in (row.id, *row.other_ids)}
    screen = terminal.console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    with _in_turn(book), bar, pipeline.open_pool(book, jobs, unconfined, scheduler, paths) as pool:
        task = bar.add_task("Reading", total=None)
        findings.reread_unrecognised(book)
        placed = arrivals.store_all(
            book,
            collect(paths, book.course.assignments, students),
            where=", ".join(str(path.resolve()) for path in paths),
            meant_for=asked,
            roster=roster.read_bytes() if roster else None,
            on_new_work=lambda: pool.start(book.course),  # it loads while the rest are read
        )
        for name in [] if paths else asked:
            notebooks.declare_set(book, name)

        def advance(done: int, total: int) -> None:
            bar.update(task, description="Grading", completed=done, total=total)

        summary = pipeline.grade_pending(book, pool, installed_software(), progress=advance)
        bar.reset(task, description="Writing feedback")
        overviews = views.write(book)

    terminal.say(
        f"Graded {count(summary.graded, 'file')}." if summary.graded else "Nothing new graded."
    )
    for overview in overviews:
        # By the end of term, the notebooks that this download is not for would bury the one it is.
        if not paths or not overview.notebook or overview.name in placed:
            terminal.summary(overview)
    for name, (cause, changes) in summary.regrades.items():
        _list_changes(name, cause, changes)
    if any(overview.statuses.get("unrecognised") for overview in overviews):
        _tell_of_twins(book)
    terminal.loose_ends(book)
    terminal.report(book.directory)
    if summary.refusals:
        raise Refusal("\n".join(dict.fromkeys(summary.refusals)))
    if summary.faults:
        faults = "\n".join(summary.faults)
        raise GraderFault(f"Some files have no grade under the present checks.\n{faults}")
    if not paths and downloads.partly_read(book):
        raise Refusal("A download is only partly read, as said above.")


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


def _tell_of_twins(book: Gradebook) -> None:
    """A copy of a master, such as Jupyter's Duplicate makes, leaves its files unrecognised."""
    for first, second in combinations(book.course.assignments.values(), 2):
        if renamed.is_same(first, second):
            terminal.say(
                f"{first.path.name} and {second.path.name} are too alike to tell which one a file "
                "is for. Move one out of solutions/, then run `grader grade`.",
                "yellow",
            )


def _list_changes(notebook: str, cause: str, changes: list[Change]) -> None:
    terminal.say("")
    changed = count(len(changes), "score")
    terminal.say(f"All of {notebook} was regraded, because {cause}: {changed} changed.", "bold")
    if changes:
        rows = ((each.student, number(each.before), number(each.after)) for each in changes)
        terminal.table(("Student", "Before", "After"), rows, numbers=(1, 2))
