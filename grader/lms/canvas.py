"""Canvas: the zip from "Download Submissions", and the gradebook's CSV export."""

import re
from dataclasses import replace

from grader.intake.files import File
from grader.lms.base import LMS, Fields
from grader.lms.names import spellings, squash
from grader.lms.records import Column, Roster, Sender, Student

# A plain roster may have an id and a section too, but none of these.
MARKS = {"pointspossible", "sisuserid", "sisloginid", "currentscore", "finalscore"}


class Canvas(LMS):
    """An entry is `tanwei_LATE_7003_90003_work.ipynb`: name, user id, attachment id and file."""

    name = "canvas"
    entry = re.compile(  # the second number is not a year, as it is in hw_3_2027_final.ipynb
        r"(?P<prefix>((?P<name>(?!LATE_)[^ ]*?)_)??(?P<late>(LATE|late)_)?"
        r"(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*)_((?!20\d\d_)[1-9]\d{2,}_|(?=(text|link)\.html$)))"
    )
    entry_is_loose = True
    marks_late = True
    private_ids = True
    latest_only = True
    grade_heading = r"(?P<title>.+) \(\d+\)"

    def is_typed_text(self, file: File) -> bool:
        return file.path.endswith(("_text.html", "_link.html"))

    def recognises(self, rows: list[list[str]]) -> bool:
        words = {squash(cell) for row in rows[:4] for cell in row}
        return {"id", "section"} <= set(self.keys(rows)) and bool(words & MARKS)

    def student_id(self, fields: Fields) -> str:
        id = super().student_id(fields)
        return id if id.isdigit() and super().student_name(fields) != "Student, Test" else ""

    def student_name(self, fields: Fields) -> str:
        return " ".join(reversed(super().student_name(fields).split(", ", 1)))

    def name_agrees(self, sender: Sender, row: Student, roster: Roster) -> bool:
        # Canvas has at times left out letters with accents.
        plain = {name.encode("ascii", "ignore").decode() for name in spellings(row.name)} - {""}
        return super().name_agrees(sender, row, roster) or squash(sender.name) in plain

    def grade_columns(self, roster: Roster) -> list[Column]:
        table = roster.table
        # The row of maxima is no student's, wherever sorting has put it.
        others = set(range(roster.header + 1, len(table.rows))) - {s.row for s in roster.students}
        maxima = [row for row in sorted(others) if "pointspossible" in map(squash, table.rows[row])]
        return [
            replace(column, maximum=table.cell(maxima[0], column.index) if maxima else "")
            for column in super().grade_columns(roster)
        ]

    def return_name(self, path: str, roster: Roster, row: Student | None) -> str | None:
        return self.fields(path).get("prefix", "") + "feedback.html"
