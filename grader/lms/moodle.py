"""Moodle: the zip from "Download all submissions", and the offline grading worksheet."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.intake.files import File
from grader.lms.base import LMS, Fields
from grader.lms.names import NAMES, spellings, squash
from grader.lms.records import Column, Roster, Sender, Student

PARTICIPANT = re.compile(r"[^\W\d_]\D*?(\d+)")


class Moodle(LMS):
    """An entry is `Wei Tan_303_assignsubmission_file/work.ipynb`.

    The number is the participant's for this assignment alone. The zip says nothing of time; the
    worksheet does.
    """

    name = "moodle"
    entry = re.compile(r"(?P<prefix>(?P<name>.*?)_(?P<id>\d+)_assignsubmission_)[a-z]+_?")
    private_ids = True
    per_assignment = True
    latest_only = True

    def is_typed_text(self, file: File) -> bool:
        return file.path.endswith("onlinetext.html")

    def recognises(self, rows: list[list[str]]) -> bool:
        if {"identifier", "grade", "lastmodifiedgrade"} <= set(super().keys(rows)):
            return True
        # In another language: "Teilnehmer/in9201" first, and a maximum grade that all rows share.
        rows = [row for row in rows[1:] if any(row)]
        words = {row[0].rstrip("0123456789") for row in rows}
        return (
            len(words) == 1
            and len(words.pop()) > 2
            and all(len(row) >= 7 and PARTICIPANT.fullmatch(row[0]) for row in rows)
            and _maximum_column(rows) is not None
        )

    def keys(self, rows: list[list[str]]) -> list[str]:
        keys = super().keys(rows)
        if "identifier" not in keys:  # in the teacher's own language
            keys[0] = "id"
            # Under anonymous marking the name and email columns are left out.
            if not set(NAMES) & set(keys) and any("@" in c for row in rows for c in row[2:5]):
                keys[1] = "name"
        return keys

    def student(self, fields: Fields, row: int) -> Student | None:
        student = super().student(fields, row)
        if student is None:
            return None
        email = next((c for c in (student.email, *list(fields.values())[1:5]) if "@" in c), "")
        status = fields.get("status", "")
        return replace(
            student,
            email=email,
            other_ids=tuple(dict.fromkeys(filter(None, (*student.other_ids, email)))),
            time=_time(fields.get("lastmodifiedsubmission", "")),
            late=bool(re.search(r"\d \w+ late\b", status)),
            due=_time(fields.get("duedate", "")),
            extension=_time(status.partition("Extension granted until: ")[2]),
            draft="Draft (not submitted)" in status,
        )

    def student_id(self, fields: Fields) -> str:
        participant = PARTICIPANT.fullmatch(super().student_id(fields))
        return participant[1] if participant else ""

    def name_agrees(self, sender: Sender, row: Student, roster: Roster) -> bool:
        name = squash(sender.name)
        # Marked anonymously, it is "Participant 303" in both.
        if name + sender.id in map(squash, roster.table.rows[row.row]):
            return True
        # Older versions put a group's name first.
        return row.name != row.id and name.endswith(tuple(spellings(row.name)))

    def grade_columns(self, roster: Roster) -> list[Column]:
        headings = roster.headings
        english = [squash(heading) for heading in headings]
        if "grade" in english:
            index = english.index("grade")
            beside = english.index("maximumgrade") if "maximumgrade" in english else len(headings)
        else:
            beside = _maximum_column([roster.table.rows[s.row] for s in roster.students]) or 0
            index = beside - 1
        maximum = roster.table.cell(roster.students[0].row, beside)
        return [Column(index, headings[index], headings[index], maximum)]

    def return_name(self, path: str, roster: Roster, row: Student | None) -> str | None:
        # Moodle goes by the number alone, which may be a group's.
        fields = self.fields(path)
        sender = self.sender_of(fields["id"], "", path)
        if row is None or (roster.lms is not self and not self.name_agrees(sender, row, roster)):
            return None
        if roster.lms is self and row.id != fields["id"]:
            return f"Participant_{row.id}_assignsubmission_file_feedback.html"
        return f"{fields['prefix']}file_feedback.html"


def _maximum_column(rows: list[list[str]]) -> int | None:
    """The last column that holds one decimal number throughout. The grade is to its left."""
    columns = [set(column) for column in zip(*rows)]
    constant = (i for i, cells in enumerate(columns) if len(cells) == 1)
    return max((i for i in constant if re.fullmatch(r"\d+[.,]\d+", rows[0][i])), default=None)


def _time(text: str) -> datetime | None:
    for clock in ("%I:%M %p", "%H:%M"):
        for day in ("%d %B %Y", "%B %d, %Y"):
            with suppress(ValueError):
                return datetime.strptime(text, f"%A, {day}, {clock}")
    return None
