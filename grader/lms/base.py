"""The interface that each LMS's module fills in."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath

from grader.intake.files import File, tidy
from grader.lms.names import (
    EMAILS,
    FAMILY_NAMES,
    GIVEN_NAMES,
    IDENTIFYING,
    IDS,
    NAMES,
    spellings,
    squash,
)
from grader.lms.records import Column, Envelope, Roster, RosterRow, Sender

Entries = list[tuple[File, re.Match[str]]]  # a download's files, each with its match of `entry`
Fields = dict[str, str]  # a roster's row, by squashed heading
EXCUSED = ("EX", "EXCUSED", "EXEMPT")


class LMS:
    """One system's formats: its downloads, its gradebook file and the feedback that it takes back.

    A subclass sets the attributes and overrides the methods in which its system differs.

        lms = grader.lms.named("canvas")
        lms.fields("week3/tanwei_LATE_7003_90003_work.ipynb")["id"]   # "7003"
        roster.lms.grade_columns(roster)                              # where grades can go
    """

    #: What `Sender.lms` and the gradebook call it.
    name = ""
    #: Matches the start of the name that it gives a student's file or folder. The group `prefix`
    #: is what a returned file must begin with; `id`, `name`, `time` and `late` are optional.
    entry = re.compile(r"(?!)")
    #: Ordinary file names can match `entry` by chance, so a clear majority of them must.
    entry_is_loose = False
    #: Its downloads mark late work, so that they need no time.
    marks_late = False
    #: The ids in its downloads are numbers that mean nothing elsewhere, and that are a group's
    #: where work is handed in by groups. Such a number counts only if the name agrees too.
    private_ids = False
    #: Its own gradebook file holds the ids that its downloads use.
    ids_in_gradebook = True
    #: Squashed headings of the columns that hold its private ids.
    id_columns: tuple[str, ...] = ()
    #: Its ids and its gradebook file hold for one assignment only.
    per_assignment = False
    #: Its downloads hold only each student's latest attempt.
    latest_only = False
    #: Matches the heading of a column of grades, with the groups `title` and perhaps `maximum`.
    grade_heading = r"(?P<title>.+)"
    #: An export may add a column of its own.
    takes_new_columns = False
    #: The maxima are written with the teacher's own decimal mark.
    local_maxima = True
    #: Squashed headings of the columns that its import does not take.
    rejected_columns: tuple[str, ...] = ()
    #: Its import takes a grade that is over the column's maximum.
    allows_extra_credit = True
    #: The suffix of a gradebook file whose cells are separated by tabs.
    tab_suffix = ".tsv"
    #: What to tell the teacher about uploading an export.
    upload_advice = ""

    # Downloads

    def envelopes(self, entries: Entries, files: list[File]) -> Iterator[tuple[Envelope, File]]:
        """Say who sent each entry, and when. `files` is the whole download, metadata included."""
        for file, found in entries:
            fields = found.groupdict("")
            sender = Sender(fields["id"], fields.get("name") or fields["id"], self.name)
            time = self.entry_time(fields.get("time", ""))
            yield Envelope(sender, time, bool(fields.get("late"))), file

    def entry_time(self, text: str) -> datetime | None:
        """Read the `time` group of an entry's name."""
        return None

    def fields(self, path: str) -> dict[str, str]:
        """The groups of `entry` in a path, or nothing if no part of the path matches."""
        matches = map(self.entry.match, path.split("/"))
        return next((found.groupdict("") for found in matches if found), {})

    def own_path(self, file: File) -> PurePosixPath:
        """A file's path as the student sent it, without what the LMS put in front."""
        for depth, part in enumerate(file.parts):
            if found := self.entry.match(part):
                # What is left of a name such as "PREFIX_.." must not lead out of a folder.
                name = part[found.end() :].lstrip(".")
                return PurePosixPath(
                    "/".join(filter(None, (name, *file.parts[depth + 1 :]))) or part
                )
        return PurePosixPath(*file.parts)

    def original_name(self, name: str) -> str:
        """Undo what the LMS does to the name of a file that is uploaded a second time."""
        return name

    def is_receipt(self, file: File) -> bool:
        """Whether the LMS wrote this file about an attempt, rather than the student."""
        return False

    def is_typed_text(self, file: File) -> bool:
        """Whether this file holds text or a link that the student typed into the LMS."""
        return False

    def sender_of(self, id: str, name: str, path: str) -> Sender:
        """The sender of a stored file, with the name that the download gave them."""
        if self.private_ids:
            name = self.fields(path).get("name", "")
        return Sender(id, name or id, self.name)

    # Rosters

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether these rows, the headings first, are its gradebook file."""
        return False

    def keys(self, rows: list[list[str]]) -> list[str]:
        """What to call each column in `Fields`. `rows` are as for `recognises`."""
        return [squash(heading) for heading in rows[0]]

    def student(self, fields: Fields, row: int) -> RosterRow | None:
        """Read one row. Return None for a row that is nobody's, such as a row of maxima."""
        id, name = one_line(self.student_id(fields)), one_line(self.student_name(fields))
        if not id:
            return None
        email = first(fields, EMAILS)
        ids = [_as_id(fields.get(heading, "")) for heading in IDS if heading not in self.id_columns]
        return RosterRow(id, name or id, email, tuple(filter(None, [*ids, email])), row)

    def student_id(self, fields: Fields) -> str:
        """The id by which its import finds a row, or "" if the row has none."""
        return _as_id(first(fields, (*IDS, *EMAILS, "student")))

    def student_name(self, fields: Fields) -> str:
        """A row's name, with the given name first if the file tells which that is."""
        name = f"{first(fields, GIVEN_NAMES)} {first(fields, FAMILY_NAMES)}".strip()
        return name if " " in name else f"{first(fields, NAMES)} {name}".strip()

    def name_agrees(self, sender: Sender, row: RosterRow, roster: Roster) -> bool:
        """Whether the name in one of its downloads is that of a row, in any kind of roster."""
        return row.name != row.id and squash(sender.name) in spellings(row.name)

    # Export

    def grade_columns(self, roster: Roster) -> list[Column]:
        """The columns of its gradebook file that hold an assignment's grades."""
        columns = []
        for index, heading in enumerate(roster.headings):
            found = re.fullmatch(self.grade_heading, heading, re.IGNORECASE)
            if found and squash(heading) not in IDENTIFYING:
                columns.append(Column(index, heading, found["title"], self.maximum(found)))
        return columns

    def maximum(self, heading: re.Match[str]) -> str | None:
        """The maximum that a match of `grade_heading` states."""
        return heading.groupdict().get("maximum")

    def protected(self, roster: Roster, row: RosterRow, column: Column) -> str:
        """Why an export must leave this row's cell alone, or "" if it may write there."""
        excused = roster.table.cell(row.row, column.index).upper() in EXCUSED
        return "excused in the gradebook." if excused else ""

    def feedback_file(
        self, path: str, roster: Roster, row: RosterRow | None, page: bytes
    ) -> tuple[str, bytes] | None:
        """The name and content of the file that it will hand back to one student.

        path: the path that their attempt had in the download.
        roster, row: the file being filled in, and their row of it if that is known.
        page: their feedback, as HTML in UTF-8.
        Returns None if it has no bulk return, or could return the file to someone else.
        """
        return None


def first(fields: Fields, headings: tuple[str, ...]) -> str:
    """The row's cell under the first of these headings that the file has, or ""."""
    return next((fields[heading] for heading in headings if heading in fields), "")


def _as_id(cell: str) -> str:
    """Without Brightspace's "#", or the ".0" with which pandas saves a column that has gaps."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell.removeprefix("#"))


def one_line(text: str) -> str:
    """An id or a name with its spacing and its accents made regular."""
    return tidy(" ".join(text.split()))
