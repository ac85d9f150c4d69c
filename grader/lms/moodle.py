"""Moodle: the zip from "Download all submissions", and the offline grading worksheet."""

import re

from msgspec.structs import replace

from grader.errors import Refusal
from grader.intake.files import File
from grader.lms.base import LMS, Fields
from grader.lms.dates import CLOCK, read_time
from grader.lms.names import NAMES, spellings, squash
from grader.lms.records import NUMBER, Column, Roster, RosterRow, Sender

PARTICIPANT = re.compile(r"([^\W\d_]\D*?)(\d+)")
REQUIRED = {"identifier", "grade", "lastmodifiedgrade"}  # as by Moodle's own import
# What a worksheet says in the commoner languages, squashed.
STATUS = {"status", "statut", "estado", "estatus", "stato", "estat", "stan", "stav", "tila"}
NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "nie", "ne", "ei", "nem", "nu", "hayır"}
NO |= {"нет", "ні", "не", "όχι", "לא", "tidak", "いいえ", "否", "아니오"}
LATE = re.compile(r"\d \w+ (late|später|zu spät|verspätet)\b|\b(retard|ritardo|atraso|te laat)\b")


class Moodle(LMS):
    """Moodle's files: `Wei Tan_303_assignsubmission_file/work.ipynb`.

    The number is the participant's for this assignment alone. The zip says nothing of time; the
    worksheet does.
    """

    name = "moodle"
    entry = re.compile(r"(?P<prefix>(?P<name>.*?)_(?P<id>\d+)_assignsubmission_)[a-z]+_?")
    private_ids = True
    id_columns = ("identifier",)
    per_assignment = True
    latest_only = True
    # A feedback file counts as a change of the grade, and Moodle skips each row whose grade has
    # changed since the worksheet was downloaded.
    upload_advice = (
        "In Moodle, upload the grading worksheet first and the feedback zip after it: "
        "in the other order, Moodle skips the grades."
    )
    allows_extra_credit = False  # it skips a grade that is over the maximum

    def is_typed_text(self, file: File) -> bool:
        """Whether this is the page that Moodle makes of an online text."""
        return file.path.endswith("onlinetext.html")

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether this is a grading worksheet. Raises Refusal for one that has been rearranged."""
        if set(self.keys(rows)) >= REQUIRED:
            return True
        columns = [set(column) for column in zip(*filter(any, rows[1:]))]
        times = sum(_holds_times(cells, blank="-") for cells in columns)
        if times >= 2 and any(map(_holds_participants, columns)):
            # As a plain CSV file it would lose its times, and gain a column that Moodle ignores.
            raise Refusal(
                "This looks like a Moodle grading worksheet whose columns were moved or edited. "
                "Download it again, and use it as it is."
            )
        return False

    def keys(self, rows: list[list[str]]) -> list[str]:
        """The columns' English names, whatever language the worksheet is in."""
        keys = super().keys(rows)
        if set(keys) >= REQUIRED:
            return keys
        english = _english_keys(keys, [row for row in rows[1:] if any(row) and row != rows[0]])
        return [english.get(column, key) for column, key in enumerate(keys)]

    def student(self, fields: Fields, row: int) -> RosterRow | None:
        """Read one row, with its hand-in time, due date, extension and status."""
        student = super().student(fields, row)
        if student is None:
            return None
        # Such as "Submitted for grading - 2 days late - Extension granted until: DATE".
        state, *remarks = re.split(" [-–—] ", fields.get("status", ""))
        extension = next((remark for remark in remarks if CLOCK.search(remark)), "")
        time = read_time(fields.get("lastmodifiedsubmission", ""))
        for text in (fields.get("duedate", ""), extension):
            # With a time but without the student's own deadline, on-time work would be late.
            if time and squash(text) and not read_time(text):
                raise Refusal(
                    f"The date in row {row + 1} of the worksheet cannot be read: {text!r}. "
                    "Download the worksheet again, and do not save it from a spreadsheet."
                )
        return replace(
            student,
            time=time,
            late=any(map(LATE.search, remarks)),
            due=read_time(fields.get("duedate", "")),
            extension=read_time(extension),
            # Of the states, only "Draft (not submitted)" has brackets, in German too.
            draft=bool(re.search("[(（]", state)),
            locked=squash(fields.get("gradecanbechanged", "")) in NO,
        )

    def student_id(self, fields: Fields) -> str:
        """The number in "Participant 303", or "" if the row has none."""
        participant = PARTICIPANT.fullmatch(fields["identifier"])
        return participant[2] if participant else ""

    def name_agrees(self, sender: Sender, row: RosterRow, roster: Roster) -> bool:
        """Whether a folder's name is the row's, allowing for groups and anonymous marking."""
        # Marked anonymously, it is "Participant 303" in both.
        if squash(sender.name) + sender.id in map(squash, roster.table.rows[row.row]):
            return True
        # Older versions put a group's name and a hyphen first.
        parts = sender.name.split("-")
        names = {squash("".join(parts[start:])) for start in range(len(parts))}
        return row.name != row.id and bool(names & spellings(row.name))

    def grade_columns(self, roster: Roster) -> list[Column]:
        """The worksheet's one column of grades."""
        keys = self.keys(roster.table.rows[roster.header :])
        index, heading = keys.index("grade"), roster.headings[keys.index("grade")]
        maximum = ""  # as when the assignment is graded on a scale
        if "maximumgrade" in keys:
            maximum = roster.table.cell(roster.students[0].row, keys.index("maximumgrade"))
        return [Column(index, heading, heading, maximum)]

    def protected(self, roster: Roster, row: RosterRow, column: Column) -> str:
        """Why the cell must be left alone: it is locked or excused. Otherwise ""."""
        if row.locked:
            return "the grade is locked or overridden in Moodle, which would skip it."
        return super().protected(roster, row, column)

    def feedback_file(
        self, path: str, roster: Roster, row: RosterRow | None, page: bytes
    ) -> tuple[str, bytes] | None:
        """An HTML file named for the participant, or None if their number is not certain."""
        # Moodle goes by the number alone, which may be a group's, so a row must vouch for it.
        fields = self.fields(path)
        sender = self.sender_of(fields.get("id", ""), "", path)
        if row is None:
            return None
        if roster.lms is self and row.id != sender.id:
            return f"Participant_{row.id}_assignsubmission_file_feedback.html", page
        if roster.lms is self or fields and self.name_agrees(sender, row, roster):
            return f"{fields['prefix']}file_feedback.html", page
        return None


def _english_keys(keys: list[str], rows: list[list[str]]) -> dict[int, str]:
    """Name the columns of a worksheet in another language, or none if this is no worksheet.

    Their order is fixed, though those in brackets are optional: identifier, [name, email and
    other ids], status, [opens, due, cut-off], [group, marker], grade, maximum or scale,
    [workflow], can be changed, time submitted, [online text], time graded, [comments].
    """
    participants = [row for row in rows if PARTICIPANT.fullmatch(row[0])]
    if 2 * len(participants) <= len(rows) or not _holds_participants({r[0] for r in participants}):
        return {}
    rows = [row + [""] * (len(keys) - len(row)) for row in participants]
    columns = [set(column) for column in zip(*rows)][: len(keys)]
    times = [i for i in range(4, len(columns)) if _holds_times(columns[i], blank="-")]
    # The maximum is the same number in every row, and a scale the same list of several lines.
    shared = [i for i in range(3, max(times, default=0)) if len(columns[i]) == 1]
    maxima = [i for i in shared if re.fullmatch(NUMBER, min(columns[i])) or "\n" in min(columns[i])]
    if not maxima:
        return {}
    maximum = maxima[-1]
    times = [i for i in times if i > maximum]
    english = {0: "identifier", maximum - 1: "grade", maximum: "maximumgrade"}
    english[times[-1]] = "lastmodifiedgrade"
    if len(times) > 1:
        english[times[0]] = "lastmodifiedsubmission"
    if times[0] - 1 > maximum:
        english[times[0] - 1] = "gradecanbechanged"

    # Under anonymous marking the name and the email address are left out.
    emails = [i for i in range(2, maximum - 1) if any("@" in cell for cell in columns[i])]
    named = [i for i in range(1, maximum - 1) if keys[i] in STATUS]
    status = named[0] if named else max(emails, default=0) + 1
    if emails:
        english[emails[0]] = "email"
    if status > 1 and not set(NAMES) & set(keys):
        english[1] = "name"
    english.setdefault(status, "status")
    dates = columns[status + 1 : maximum - 1][:3]
    if len(dates) == 3 and all(_holds_times(cells, blank="") for cells in dates):
        english[status + 2] = "duedate"
    return english


def _holds_participants(cells: set[str]) -> bool:
    """Whether all are like "Teilnehmer/in9201", and unlike student numbers such as "s9201"."""
    words = {found[1] if (found := PARTICIPANT.fullmatch(cell)) else "" for cell in cells}
    return len(words) == 1 and len(min(words)) > 2


def _holds_times(cells: set[str], blank: str) -> bool:
    """Whether each cell is `blank`, or has a year and ends in a time of day."""
    return all(cell == blank or re.search(r"\d{4}", cell) and CLOCK.search(cell) for cell in cells)
