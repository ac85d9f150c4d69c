"""The class lists that the gradebook holds: the term's roster, and any notebook's worksheet."""

from grader.gradebook.database import Database
from grader.intake.roster import parse_roster
from grader.lms.records import Roster


def of_term(book: Database) -> Roster | None:
    """The last roster that was given for the whole term."""
    sha256 = book.setting("roster", str)
    return parse_roster(book.file(sha256), "the stored roster") if sha256 else None


def worksheets(book: Database) -> dict[str, Roster]:
    """The last worksheet that was given for each notebook that has one."""
    rows = book.rows("SELECT name, worksheet FROM notebooks WHERE worksheet IS NOT NULL")
    return {
        row["name"]: parse_roster(book.file(row["worksheet"]), "a stored worksheet") for row in rows
    }
