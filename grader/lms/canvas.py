"""Canvas: the zip from "Download Submissions", and the gradebook's CSV export."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec.structs import replace

from grader.errors import Refusal
from grader.intake.files import NOTEBOOK, File
from grader.lms.base import LMS, Fields
from grader.lms.feedback_notebook import as_notebook
from grader.lms.names import spellings, squash
from grader.lms.records import Column, Roster, RosterRow, Sender

# A plain roster may have an id and a section too, but none of these.
MARKS = {"pointspossible", "sisuserid", "sisloginid", "currentscore", "finalscore"}


class Canvas(LMS):
    """Canvas's files: `tanwei_LATE_7003_90003_work.ipynb` has a name, a user id and a file id."""

    name = "canvas"
    entry = re.compile(  # the second number is not a year, as it is in hw_3_2027_final.ipynb
        r"(?P<prefix>((?P<name>(?!LATE_)[^ ]*?)_)??(?P<late>(LATE|late)_)?"
        r"(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*)_((?!20\d\d_)[1-9]\d{2,}_|(?=(text|link)\.html$)))"
    )
    entry_is_loose = True
    marks_late = True
    private_ids = True
    id_columns = ("id",)
    latest_only = True
    grade_heading = r"(?P<title>.+) \(\d+\)"
    upload_advice = (
        "In Canvas, import the grades in Grades, and give the feedback zip to the assignment's "
        '"Re-Upload Submissions".'
    )

    def original_name(self, name: str) -> str:
        """Turn `work-1.ipynb` back into `work.ipynb`."""
        return re.sub(r"(?<=.)-\d{1,2}(\.\w+)$", r"\1", name)

    def is_typed_text(self, file: File) -> bool:
        """Whether this is the page that Canvas makes of a text entry or a link."""
        return file.path.endswith(("_text.html", "_link.html"))

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether the file has ID and Section columns, and a heading that only Canvas writes."""
        words = {squash(cell) for row in rows[:4] for cell in row}
        return {"id", "section"} <= set(self.keys(rows)) and bool(words & MARKS)

    def student_id(self, fields: Fields) -> str:
        """The row's Canvas user id, or "" for the Test Student and for rows that are nobody's."""
        id = super().student_id(fields)
        # "Student View" enrols a Test Student. In any language, its login is a SHA-1 digest.
        is_test = re.fullmatch(r"[0-9a-f]{40}", fields.get("sisloginid", "")) or (
            self.student_name(fields) == "Test Student"
        )
        return id if id.isdigit() and not (is_test and not fields.get("sisuserid")) else ""

    def student_name(self, fields: Fields) -> str:
        """Turn "Tan, Wei" into "Wei Tan"."""
        return " ".join(reversed(super().student_name(fields).split(", ", 1)))

    def name_agrees(self, sender: Sender, row: RosterRow, roster: Roster) -> bool:
        """Whether a name such as `tanwei` is the row's, with or without its accented letters."""
        # Canvas has at times left out letters with accents.
        plain = {name.encode("ascii", "ignore").decode() for name in spellings(row.name)} - {""}
        agrees = row.name != row.id and squash(sender.name) in plain
        return agrees or super().name_agrees(sender, row, roster)

    def grade_columns(self, roster: Roster) -> list[Column]:
        """The assignments' columns, with their maxima from the "Points Possible" row."""
        table = roster.table
        # The row of maxima is no student's, wherever sorting has put it.
        others = set(range(roster.header + 1, len(table.rows))) - {s.row for s in roster.students}
        maxima = [row for row in sorted(others) if "pointspossible" in map(squash, table.rows[row])]
        columns = super().grade_columns(roster)
        if columns and not maxima:
            raise Refusal(
                'The gradebook has lost its "Points Possible" row. Export it from Canvas again.'
            )
        columns = [replace(each, maximum=table.cell(maxima[0], each.index)) for each in columns]
        # A grading period's total, such as "Final Score (2027)", is out of "(read only)".
        return [column for column in columns if not (column.maximum or "").startswith("(")]

    def protected(self, roster: Roster, row: RosterRow, column: Column) -> str:
        """Why the cell must be left alone: it is N/A or excused. Otherwise ""."""
        if roster.table.cell(row.row, column.index).upper() == "N/A":
            return "N/A in Canvas: it is not assigned to them, or is still graded anonymously."
        return super().protected(roster, row, column)

    def feedback_file(
        self, path: str, roster: Roster, row: RosterRow | None, page: bytes
    ) -> tuple[str, bytes] | None:
        """The feedback as a notebook, a zip or a page, whichever the student uploaded."""
        # Canvas gives a returned file the name of the one that the student uploaded, so it must
        # be of the same kind for them to open it.
        found = next(filter(None, map(self.entry.match, path.split("/"))), None)
        uploaded = found.string[found.end() :].lower() if found else ""
        if not found or uploaded in ("text.html", "link.html"):  # these have no attachment
            return None
        if NOTEBOOK.search(uploaded) or "." not in uploaded:
            return f"{found['prefix']}feedback.ipynb", as_notebook(page)
        if uploaded.endswith(".zip"):
            packed = BytesIO()
            with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
                archive.writestr("feedback.html", page)
            return f"{found['prefix']}feedback.zip", packed.getvalue()
        if uploaded.endswith((".html", ".htm")):
            return f"{found['prefix']}feedback.html", page
        return None
