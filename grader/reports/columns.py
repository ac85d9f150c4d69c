"""Find the column of an LMS's gradebook that a notebook's grades go in, and fill it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from grader.errors import Refusal
from grader.intake.roster import IDENTIFYING, Roster, moodle_maximum_column, squash

NUMBER = r"\d+(?:[.,]\d+)*"
HEADINGS = {
    "canvas": r"(?P<title>.+) \(\d+\)",
    # A calculated column has "up to" before its points, so it does not match.
    "blackboard": rf"(?P<title>.+) \[[^:\]]+: ?(?P<maximum>{NUMBER}) ?(?P<display>[^\]]*)\] ?\|\d+",
    "brightspace": rf"(?P<title>.+) Points Grade(?: <.*?MaxPoints:(?P<maximum>{NUMBER}).*>)?",
    "": r"(?P<title>.+)",
}
BRIGHTSPACE_REJECTS = ("lastname", "firstname", "email")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str  # the heading without what the LMS adds to it
    maximum: str | None  # as written; None where the file states none

    def scale(self, max_score: float) -> float:
        """What to multiply a score by."""
        if self.maximum is None:
            return 1
        # The last mark is the decimal one, as Canvas reads it.
        digits = re.sub(r"[.,](?=.*[.,])", "", self.maximum).replace(",", ".")
        if not re.fullmatch(NUMBER, digits) or not float(digits):
            raise Refusal(
                f'"{self.heading}" is out of {self.maximum!r}, not a number of points. '
                "Give it a maximum in your LMS, and download the gradebook again."
            )
        return float(digits) / max_score if max_score else 0


def choose_column(
    roster: Roster, notebook: str, title: str, wanted: str | None, others: Iterable[str] = ()
) -> Column:
    """`others` are the names of the course's other notebooks."""
    columns = _grade_columns(roster)
    if wanted is None:
        names = {squash(name) for name in (notebook, notebook.lstrip("0123456789"), title)}
        found = [column for column in columns if squash(column.title) in names]
        if roster.lms == "moodle" or (len(columns) == 1 and _is_free(roster, columns[0], others)):
            found = columns
    else:
        found = [column for column in columns if column.heading == wanted.strip()]
        found = found or [column for column in columns if squash(column.title) == squash(wanted)]
    if len(found) == 1:
        return found[0]
    headings = roster.table.rows[roster.header]
    if not roster.lms and not found and wanted not in headings:
        return Column(len(headings), wanted or notebook, wanted or notebook, None)
    if not columns:
        raise Refusal(
            "The gradebook has no column for grades. Create the assignment in your LMS, "
            "with a number of points, and download the gradebook again."
        )
    choices = "".join(f"\n  {column.heading}" for column in columns)
    cause = f'"{wanted}" names no single column.' if wanted else f"Which column is {notebook}?"
    raise Refusal(f"{cause} Give --column one of:{choices}")


def filled(roster: Roster, column: Column, grades: dict[int, float]) -> bytes:
    """The roster's file with these rows' grades in the column, and all else as it was."""
    table, mark = roster.table, _decimal_mark(roster)
    headings = table.rows[roster.header]
    rows = {row: table.written(row) for row in (roster.header, *(s.row for s in roster.students))}
    texts = {row: f"{round(grade, 2):.10g}".replace(".", mark) for row, grade in grades.items()}
    if column.index == len(headings):
        texts = dict.fromkeys(rows, "") | texts | {roster.header: column.heading}
    for row, text in texts.items():
        cells = rows[row]
        all_quoted = all(cell.startswith('"') for cell in cells if cell)
        cells += [""] * (column.index + 1 - len(cells))
        cells[column.index] = table.quoted(text, always=all_quoted)
    if roster.lms == "brightspace":
        dropped = {i for i, name in enumerate(headings) if squash(name) in BRIGHTSPACE_REJECTS}
        rows = {
            row: [cell for i, cell in enumerate(cells) if i not in dropped]
            for row, cells in rows.items()
        }
    return table.rewritten(rows)


def _is_free(roster: Roster, column: Column, others: Iterable[str]) -> bool:
    """Whether an LMS's column holds no grades yet, and is named for no other notebook."""
    subjects = filter(None, (squash(name.lstrip("0123456789")) for name in others))
    taken = _numbers(roster, [column]) or any(name in squash(column.title) for name in subjects)
    return bool(roster.lms) and not taken


def _grade_columns(roster: Roster) -> list[Column]:
    table = roster.table
    headings = table.rows[roster.header]
    if roster.lms == "moodle":
        return [_moodle_column(roster)]
    # Canvas's row of maxima is no student's, wherever sorting has put it.
    others = set(range(roster.header + 1, len(table.rows))) - {s.row for s in roster.students}
    maxima = next((r for r in sorted(others) if "pointspossible" in map(squash, table.rows[r])), 0)
    columns = []
    for index, heading in enumerate(headings):
        found = re.fullmatch(HEADINGS[roster.lms], heading, re.IGNORECASE)
        if not found or squash(heading) in IDENTIFYING:
            continue
        maximum = found.groupdict().get("maximum")
        if roster.lms == "canvas":
            maximum = table.cell(maxima, index) if maxima else ""
        elif found.groupdict().get("display") in ("Percentage", "Letter", "Text"):
            maximum = found["display"]
        columns.append(Column(index, heading, found["title"], maximum))
    return columns


def _moodle_column(roster: Roster) -> Column:
    headings = roster.table.rows[roster.header]
    rows = [roster.table.rows[student.row] for student in roster.students]
    english = [squash(heading) for heading in headings]
    if "grade" in english:
        index = english.index("grade")
        beside = english.index("maximumgrade") if "maximumgrade" in english else len(headings)
    else:
        beside = moodle_maximum_column(rows) or 0
        index = beside - 1
    maximum = roster.table.cell(roster.students[0].row, beside)
    return Column(index, headings[index], headings[index], maximum)


def _numbers(roster: Roster, columns: list[Column]) -> list[str]:
    cells = (roster.table.cell(s.row, column.index) for s in roster.students for column in columns)
    return [cell for cell in cells if re.fullmatch(NUMBER, cell)]


def _decimal_mark(roster: Roster) -> str:
    columns = _grade_columns(roster)
    # Brightspace's headings are for machines, so they say nothing of the teacher's language.
    maxima = [c.maximum or "" for c in columns if roster.lms != "brightspace"]
    for number in (*maxima, *_numbers(roster, columns)):
        if decimal := re.fullmatch(r"\d+([.,])\d{1,2}", number):
            return decimal[1]
    return "," if roster.table.delimiter == ";" else "."
