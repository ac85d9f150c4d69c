"""What the commands print. Students' text is never read as markup or as a control sequence."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from grader.gradebook import Gradebook, downloads, linking
from grader.reports.overview import ClassListRow, Overview
from grader.text import count, line, number

LISTED = 40  # a longer list belongs in the report


def console(stderr: bool = False) -> Console:
    """A console that prints text as it is."""
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def say(text: str, style: str | None = None) -> None:
    """Print one line."""
    console().print(line(text), style=style, soft_wrap=True)


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numbers: Sequence[int] = ()
) -> None:
    """One line a row. On a narrow terminal, text is cut short and numbers never are."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for position, heading in enumerate(headings):
        numeric = position in numbers  # rich narrows only the columns that it may wrap
        grid.add_column(heading, justify="right" if numeric else "left", no_wrap=numeric)
    for row in rows:
        grid.add_row(*(Text(line(cell), no_wrap=True, overflow="ellipsis") for cell in row))
    console().print(grid)


def summary(overview: Overview, limit: int | None = LISTED) -> None:
    """Everyone in a small class; in a large one, those who need a look."""
    say("")
    say(overview.notebook.name if overview.notebook else overview.title, "bold")
    rows = overview.rows if limit is None or len(overview.rows) <= limit else overview.attention
    if rows:
        headings = "Student", "Exercises", "Total", "Notes"
        table(headings, (_row(row, overview) for row in rows[:limit]), numbers=(1, 2))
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
    if overview.flagged and overview.notebook:
        say(f"For a flag's reason and how to settle it: grader status {overview.name} STUDENT")
    if overview.untimed:
        say(
            f"The deadline cannot apply to {count(overview.untimed, 'file')} with no time.",
            "yellow",
        )


def _row(row: ClassListRow, overview: Overview) -> list[str]:
    name, id = row.student.name, row.student.id
    return [
        id if name in ("", id) else f"{id} {name}",  # the id first, since a long name is cut
        row.status if row.auto is None else out_of(row.auto, overview.max_auto),
        "to mark" if row.unmarked else out_of(row.total, overview.max_total),
        row.note if row.attention else "; ".join(filter(None, (row.lateness, row.note))),
    ]


def out_of(points: float | None, most: float) -> str:
    """Points as "3/4", or a dash if they are unknown."""
    return "-" if points is None else f"{number(points)}/{number(most)}"


def course(book: Gradebook) -> None:
    """Say which course and which deadlines the gradebook follows."""
    home = book.home
    if book.source is None:
        say("Course: as the gradebook holds it. To follow edits, run `grader grade` in the course.")
    elif home.course is None:
        say(f"Course: the one that came with the grader, in {book.source.root}")
    else:
        say(f"Course: {home.course}")
    if book.follows_policy_file:
        say(f"Deadlines: {home.policy}")
    elif book.policy.deadlines:
        say("Deadlines: as the gradebook holds them. To follow a course.toml, run `grader adopt`.")


def loose_ends(book: Gradebook) -> None:
    """Ask whose work is whose, and tell of any download that is partly read."""
    questions = list(dict.fromkeys(each.question for each in linking.unplaced(book)))
    for question in questions[:LISTED]:
        say(question, "yellow")
    if unsaid := questions[LISTED:]:
        say(f"... and {len(unsaid)} more. Is this the right roster?", "yellow")
    if problem := downloads.problem(book):
        say(f"{problem} {downloads.REMEDY}", "yellow")


def report(directory: Path) -> None:
    """Say where the class report is."""
    say("")
    say(f"Report: {directory.resolve() / 'index.html'}")
