"""What downloads and gradebook files say, in the same terms for every LMS."""

from __future__ import annotations

import re
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from grader.errors import Refusal
from grader.intake.table import Table

if TYPE_CHECKING:
    from grader.lms.base import LMS

NUMBER = r"\d+(?:[.,]\d+)*"


class Sender(Struct, frozen=True):
    """Who handed something in, exactly as a download says.

    id: their number, username or folder. It means something only together with `lms`.
    name: as the download spells it, such as Canvas's "tanwei"; the id if it gives none.
    lms: the `LMS.name` of the download, which is "" for a plain folder.
    """

    id: str
    name: str
    lms: str = ""


class Envelope(Struct, frozen=True):
    """Who sent one group of files, and when, as far as the download says."""

    sender: Sender
    time: datetime | None = None
    late: bool = False
    named_by_file: bool = False  # the sender's id is merely the name of a file


class RosterRow(Struct, frozen=True):
    """One student's row of a roster.

    other_ids: whatever else in the row identifies them, such as a login or an email address.
    row: the index into `Roster.table.rows`.
    time, late: when they handed in, and whether the LMS calls that late.
    due, extension: their own due date and the end of their extension, as the LMS has them.
    draft: they saved their work in the LMS but did not submit it.
    locked: the LMS would not take a new grade for them.
    """

    id: str
    name: str
    email: str
    other_ids: tuple[str, ...]
    row: int
    time: datetime | None = None
    late: bool = False
    due: datetime | None = None
    extension: datetime | None = None
    draft: bool = False
    locked: bool = False


class Roster(Struct, frozen=True):
    """A class list: an LMS's gradebook file, or a plain CSV file.

    lms: the system that wrote it. `lms.per_assignment` says whether it covers one assignment only.
    table: the whole file, for an export to fill in.
    header: the index of the row of headings.
    """

    lms: LMS
    students: list[RosterRow]
    table: Table
    header: int

    @property
    def headings(self) -> list[str]:
        """The headings as they are written."""
        return self.table.rows[self.header]

    @property
    def suffix(self) -> str:
        """The suffix that an export of this file needs for its LMS to take it."""
        return self.lms.tab_suffix if self.table.delimiter == "\t" else ".csv"


class Column(Struct, frozen=True):
    """A column of a gradebook file that can hold grades.

    title: the heading without what the LMS adds to it.
    maximum: as it is written, or None where the file states none.
    """

    index: int
    heading: str
    title: str
    maximum: str | None

    def points(self) -> float | None:
        """The maximum as a number. Raise a Refusal if the column is not out of any points."""
        if self.maximum is None:
            return None
        # The last mark is the decimal one, as Canvas reads it.
        digits = re.sub(r"[.,](?=.*[.,])", "", self.maximum).replace(",", ".")
        if not re.fullmatch(NUMBER, digits) or not float(digits):
            raise Refusal(
                f'"{self.heading}" is out of {self.maximum!r}, not a number of points. '
                "Give it a maximum in your LMS, and download the gradebook again."
            )
        return float(digits)

    def scale(self, max_score: float) -> float:
        """What to multiply a score out of `max_score` by, to put it in this column."""
        points = self.points()
        if points is None:
            return 1
        return points / max_score if max_score else 0
