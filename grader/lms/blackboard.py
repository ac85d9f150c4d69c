"""Blackboard Original: "Assignment File Download", and the Grade Center's "Work Offline" file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix

from grader.intake.files import File, tidy
from grader.intake.notebook import Unreadable
from grader.lms.base import LMS, Entries, Fields
from grader.lms.records import NUMBER, Envelope, Sender

RECEIPT_BYTES = 100_000


class Blackboard(LMS):
    """Blackboard's files: `Week 3_wtan_attempt_2027-03-01-13-10-00_work.ipynb`, and a receipt."""

    name = "blackboard"
    entry = re.compile(r"(?P<prefix>(?P<name>.+?)_attempt_(?P<time>\d{4}(-\d\d){5}))[_.]")
    # A calculated column has "up to" before its points, so it does not match.
    grade_heading = (
        rf"(?P<title>.+) \[[^:\]]+: ?(?P<maximum>{NUMBER}) ?(?P<display>[^\]]*)\] ?\|\d+"
    )
    tab_suffix = ".xls"
    upload_advice = (
        'In Blackboard, upload the grades under "Work Offline" in the Grade Center. '
        "It has no way to return the feedback in bulk."
    )

    def envelopes(self, entries: Entries, files: list[File]) -> Iterator[tuple[Envelope, File]]:
        """Say who sent each entry and when, taking usernames from the receipts."""
        # `<assignment>_<username>` can be split at any underscore; the receipt says where.
        senders = dict(self._from_receipts(entries))
        # Without a receipt, the assignment is what a receipt or all of the names begin with.
        stems = {found["name"] for _, found in entries}
        titles = {stem.removesuffix(sender.id) for stem, sender in senders.items()}
        titles = titles or {"".join(commonprefix(list(stems)).rpartition("_")[:2])}
        for file, found in entries:
            stem = found["name"]
            title = next((title for title in sorted(titles) if stem.startswith(title)), "")
            username = stem.removeprefix(title) or stem
            sender = senders.get(stem, Sender(username, username, self.name))
            yield Envelope(sender, self.entry_time(found["time"])), file

    def _from_receipts(self, entries: Entries) -> Iterator[tuple[str, Sender]]:
        for file, found in entries:
            if self.is_receipt(file) and file.size < RECEIPT_BYTES:
                with suppress(Unreadable):
                    receipt = file.read().decode("utf-8-sig", "replace")
                    line = re.match(r"[^:\n]+: (.*) \((.+)\)\r?$", receipt, re.MULTILINE)
                    if line and found["name"].endswith(f"_{line[2]}"):
                        yield found["name"], Sender(line[2], tidy(line[1]), self.name)

    def entry_time(self, text: str) -> datetime | None:
        """Read a time such as `2027-03-01-13-10-00`."""
        with suppress(ValueError):
            return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
        return None

    def is_receipt(self, file: File) -> bool:
        """Whether this is the `.txt` file that Blackboard writes for each attempt."""
        return file.parts[-1] == f"{self.fields(file.path).get('prefix')}.txt"

    def recognises(self, rows: list[list[str]]) -> bool:
        """Whether the headings are those of the Grade Center's download."""
        keys = set(self.keys(rows))
        return {"username", "lastname"} <= keys and any(
            key in ("availability", "lastaccess") or "totalpts" in key for key in keys
        )

    def student_id(self, fields: Fields) -> str:
        """The row's username, or "" for a teacher's preview account."""
        username = fields["username"].removeprefix("#")
        return "" if username.lower().endswith("_previewuser") else username  # "Student Preview"

    def maximum(self, heading: re.Match[str]) -> str | None:
        """The column's points or, if it shows something else, the word for that: "Letter"."""
        shows_points = heading["display"] not in ("Percentage", "Letter", "Text")
        return heading["maximum"] if shows_points else heading["display"]
