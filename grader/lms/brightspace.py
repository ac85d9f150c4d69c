"""Brightspace (D2L): an assignment's downloaded submissions, and the CSV export of Grades."""

import re
from datetime import datetime

from grader.lms.base import LMS, Fields
from grader.lms.dates import read_time
from grader.lms.records import NUMBER, Roster, RosterRow


class Brightspace(LMS):
    """Brightspace's files: `41003-5521 - Wei Tan - Mar 1, 2027 110 PM/work.ipynb`.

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
    tab_suffix = ".txt"
    upload_advice = (
        "In Brightspace, import the grades in Grades, and give the feedback zip to the "
        'assignment\'s "Add Feedback Files".'
    )

    def entry_time(self, text: str) -> datetime | None:
        """Read a time such as `Mar 1, 2027 110 PM`."""
        # A file's name cannot hold a colon, so 1:10 PM is "110 PM".
        return read_time(re.sub(r"(?<=\s)(\d{1,2})(\d\d)(?=\D*$)", r"\1:\2", text))

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether the file has Brightspace's "End-of-Line Indicator" column."""
        return "endoflineindicator" in self.keys(rows)

    def student_id(self, fields: Fields) -> str:
        """The row's username or else its OrgDefinedId, without the leading "#"."""
        return (fields.get("username") or fields.get("orgdefinedid", "")).removeprefix("#")

    def feedback_file(
        self, path: str, roster: Roster, row: RosterRow | None, page: bytes
    ) -> tuple[str, bytes] | None:
        """An HTML file whose name begins as the attempt's folder does."""
        fields = self.fields(path)
        return (f"{fields['prefix']} - feedback.html", page) if fields else None
