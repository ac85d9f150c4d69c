"""Read who is in the class from an LMS's gradebook or a plain CSV file."""

import re
from pathlib import Path

from grader.errors import Refusal
from grader.intake.table import Table, parse_table, read_bytes
from grader.lms import LMS, PLAIN, SYSTEMS
from grader.lms.names import IDENTIFYING, squash
from grader.lms.records import Roster, RosterRow


def read_roster(path: Path) -> Roster:
    """The class list in a file."""
    return parse_roster(read_bytes(path), str(path))


def parse_roster(data: bytes, label: str) -> Roster:
    """The class list in a file's content. `label` names the file in messages."""
    table = parse_table(data, label)
    header, lms = _find_header(table, label)
    keys = lms.keys(table.rows[header:])
    students: dict[str, RosterRow] = {}
    for row in range(header + 1, len(table.rows)):
        cells, where = table.rows[row], f"Row {row + 1} of {label}"
        if cells == table.rows[header] or not squash("".join(cells)):
            continue
        if any(cells[len(keys) :]):
            raise Refusal(
                f"{where} has more cells than there are headings. "
                f"Put quotes around any cell that holds {table.delimiter!r}."
            )
        fields: dict[str, str] = {}
        for column, key in enumerate(keys):
            fields.setdefault(key, table.cell(row, column))  # of two like headings, the first
        student = lms.student(fields, row)
        if student is None:
            # An LMS's own file has rows that are nobody's, such as "Points Possible".
            if lms is PLAIN and (name := lms.student_name(fields)):
                raise Refusal(f"{where} ({name}) has no id. Give it one.")
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise Refusal(
                f"A spreadsheet rounded the id in row {row + 1} of {label} to {student.id}. "
                "Download the file again, and do not save it from a spreadsheet."
            )
        first = students.setdefault(student.id.casefold(), student)
        if first is not student:
            raise Refusal(
                f"Rows {first.row + 1} and {row + 1} of {label} have the same id, {student.id}. "
                "Give each student one row and an id of their own."
            )
    if not students:
        raise Refusal(f"{label} lists no students.")
    return Roster(lms, list(students.values()), table, header)


def _find_header(table: Table, label: str) -> tuple[int, LMS]:
    """The index of the row of headings, and the LMS that writes such a file."""
    # A title above the table may hold one identifying word; the headings hold the most.
    counts = [len(IDENTIFYING.intersection(map(squash, row))) for row in table.rows[:20]]
    if counts:
        header = counts.index(max(counts))
        for lms in (*SYSTEMS, PLAIN):
            if lms.recognises(table.rows[header:]):
                return header, lms
    raise Refusal(
        f"{label} has no column that identifies students. Use the gradebook downloaded from "
        "your LMS, or a CSV file with a heading such as id, username, email or name."
    )
