"""What the commands print. Students' text is never read as markup or as a control sequence."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from grader.gradebook import Gradebook
from grader.gradebook.records import Student
from grader.reports.overview import Overview, Row
from grader.text import count, line, number

LISTED = 40  # a longer list belongs in the report


def console(stderr: bool = False) -> Console:
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def say(text: str, style: str | None = None) -> None:
    console().print(line(text), style=style, soft_wrap=True)


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numbers: Sequence[int] = ()
) -> None:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, heading in enumerate(headings):
        grid.add_column(
            heading, justify="right" if position in numbers else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(line, row))
    console().print(grid)


def who(student: Student) -> str:
    return student.id if student.name in ("", student.id) else f"{student.name} ({student.id})"


def summary(overview: Overview, limit: int | None = LISTED) -> None:
    """Everyone in a small class; in a large one, those who need a look."""
    say("")
    say(overview.notebook.name if overview.notebook else overview.title, "bold")
    rows = overview.rows if limit is None or len(overview.rows) <= limit else overview.attention
    if rows:
        headings = "Student", "Status", "Exercises", "Total", "Notes"
        table(headings, (_row(row, overview) for row in rows[:limit]), numbers=(2, 3))
    if limit and rows[limit:]:
        say(
            f"... and {len(rows) - limit} more: see the report, or `grader status {overview.name}`."
        )
    facts = [f"{students:,} {status}" for status, students in sorted(overview.statuses.items())]
    if overview.scores:
        facts.append(f"median {number(overview.median)} of {number(overview.max_auto)}")
    if overview.flagged:
        facts.append(f"{overview.flagged} flagged")
    if overview.unmarked:
        facts.append(f"{count(overview.unmarked, 'written answer')} to mark")
    say(", ".join(facts), "bold")


def _row(row: Row, overview: Overview) -> list[str]:
    late = [f"Handed in {row.lateness}."] if row.lateness else []
    return [
        who(row.student),
        row.status,
        out_of(row.auto, overview.max_auto),
        "to mark" if row.unmarked else out_of(row.total, overview.max_total),
        " ".join([*late, *row.attention] or [row.losses]),
    ]


def out_of(points: float | None, most: float) -> str:
    return "-" if points is None else f"{number(points)}/{number(most)}"


def course(book: Gradebook) -> None:
    origin = "the one that came with the grader, in " if book.course.bundled else ""
    say(f"Course: {origin}{book.course.root}")
    if book.policy.deadlines:
        say(f"Deadlines: {book.policy_path}")


def report(directory: Path) -> None:
    say("")
    say(f"Report: {directory.resolve() / 'index.html'}")
