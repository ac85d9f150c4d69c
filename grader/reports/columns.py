"""Find the column of an LMS's gradebook that a notebook's grades go in, and fill it."""

import re
from collections.abc import Iterable

from grader.errors import Refusal
from grader.lms.names import squash
from grader.lms.records import NUMBER, Column, Roster


class WhichColumn(Refusal):
    """The teacher must say which of the headings in `choices` is the notebook's."""

    def __init__(self, cause: str, choices: list[str]) -> None:
        listed = "".join(f"\n  {heading}" for heading in choices)
        super().__init__(f"{cause} Give --column one of:{listed}")
        self.choices = choices


def choose_column(
    roster: Roster, notebook: str, title: str, wanted: str | None, others: Iterable[str] = ()
) -> Column:
    """The column for a notebook's grades. Raise a Refusal rather than guess.

    notebook, title: the notebook's name and title, either of which a column may be named for.
    wanted: the heading that the teacher gave, if any.
    others: the names of the course's other notebooks.
    """
    lms, headings = roster.lms, roster.headings
    columns = lms.grade_columns(roster)
    if wanted is None:
        names = {squash(name) for name in (notebook, notebook.lstrip("0123456789"), title)}
        found = [column for column in columns if squash(column.title) in names]
        if lms.per_assignment or (len(columns) == 1 and _is_free(roster, columns[0], others)):
            found = columns
    else:
        found = [column for column in columns if column.heading == wanted.strip()]
        found = found or [column for column in columns if squash(column.title) == squash(wanted)]
    if len(found) == 1:
        return found[0]
    if lms.takes_new_columns and not found and wanted not in headings:
        return Column(len(headings), wanted or notebook, wanted or notebook, None)
    if not columns:
        raise Refusal(
            "The gradebook has no column for grades. Create the assignment in your LMS, "
            "with a number of points, and download the gradebook again."
        )
    cause = f'"{wanted}" names no single column.' if wanted else f"Which column is {notebook}?"
    raise WhichColumn(cause, [column.heading for column in columns])


def filled(roster: Roster, column: Column, grades: dict[int, float]) -> bytes:
    """The roster's file with grades, by `Student.row`, in the column, and all else as it was."""
    table, headings, mark = roster.table, roster.headings, _decimal_mark(roster)
    rows = {row: table.written(row) for row in (roster.header, *(s.row for s in roster.students))}
    if not roster.lms.allows_extra_credit and (most := column.points()):
        grades = {row: min(grade, most) for row, grade in grades.items()}
    texts = {row: f"{round(grade, 2):.10g}".replace(".", mark) for row, grade in grades.items()}
    if column.index == len(headings):
        texts = dict.fromkeys(rows, "") | texts | {roster.header: column.heading}
    for row, text in texts.items():
        cells = rows[row]
        all_quoted = all(cell.startswith('"') for cell in cells if cell)
        cells += [""] * (column.index + 1 - len(cells))
        cells[column.index] = table.quoted(text, always=all_quoted)
    dropped = {i for i, name in enumerate(headings) if squash(name) in roster.lms.rejected_columns}
    return table.rewritten(
        {row: [c for i, c in enumerate(cells) if i not in dropped] for row, cells in rows.items()}
    )


def _is_free(roster: Roster, column: Column, others: Iterable[str]) -> bool:
    """Whether an LMS's column holds no grades yet, and is named for no other notebook."""
    subjects = filter(None, (squash(name.lstrip("0123456789")) for name in others))
    taken = _numbers(roster, [column]) or any(name in squash(column.title) for name in subjects)
    return not (roster.lms.takes_new_columns or taken)


def _numbers(roster: Roster, columns: list[Column]) -> list[str]:
    cells = (roster.table.cell(s.row, column.index) for s in roster.students for column in columns)
    return [cell for cell in cells if re.fullmatch(NUMBER, cell)]


def _decimal_mark(roster: Roster) -> str:
    columns = roster.lms.grade_columns(roster)
    maxima = [column.maximum or "" for column in columns if roster.lms.local_maxima]
    for number in (*maxima, *_numbers(roster, columns)):
        if decimal := re.fullmatch(r"\d+([.,])\d{1,2}", number):
            return decimal[1]
    # Semicolons hint at a spreadsheet's language, but say nothing of what an LMS will read.
    return "," if roster.table.delimiter == ";" and roster.lms.takes_new_columns else "."
