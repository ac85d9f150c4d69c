"""Brightspace (D2L): an assignment's downloaded submissions, and the CSV export of Grades."""

import re
from contextlib import suppress
from datetime import datetime

from grader.lms.base import LMS, Fields
from grader.lms.records import NUMBER, Roster, Student

TIME_FORMATS = ("%b %d, %Y %I%M %p", "%d %B, %Y %I%M %p", "%d %B %Y %I%M %p", "%b %d, %Y %H%M")


class Brightspace(LMS):
    """An entry is `41003-5521 - Wei Tan - Mar 1, 2027 110 PM/work.ipynb`.

    Neither number is in the gradebook file, so students are matched by name.
    """

    name = "brightspace"
    entry = re.compile(
        r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}.*?))( - |$)"
    )
    private_ids = True
    ids_in_gradebook = False
    grade_heading = rf"(?P<title>.+) Points Grade(?: <.*?MaxPoints:(?P<maximum>{NUMBER}).*>)?"
    local_maxima = False
    rejected_columns = ("lastname", "firstname", "email")

    def entry_time(self, text: str) -> datetime | None:
        # "110 AM" is 1:10, which strptime would read as 11:00.
        text = re.sub(r" (\d{3})(?=\s[AP]M$|$)", r" 0\1", text)
        for form in TIME_FORMATS:
            with suppress(ValueError):
                return datetime.strptime(text, form)
        return None

    def recognises(self, rows: list[list[str]]) -> bool:
        return "endoflineindicator" in self.keys(rows)

    def student_id(self, fields: Fields) -> str:
        return (fields.get("username") or fields.get("orgdefinedid", "")).removeprefix("#")

    def return_name(self, path: str, roster: Roster, row: Student | None) -> str | None:
        return self.fields(path).get("prefix", "") + " - feedback.html"
