"""Read who is in the class from an LMS's gradebook or a plain CSV file."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.errors import Refusal
from grader.intake.files import tidy
from grader.intake.table import Table, read_table

MATCHES = "matches.json"  # in the grading folder: what `grader match` was told

# Headings with all but their letters removed. The first id that a file has is its students' id.
IDS = (
    *("id", "studentid", "sid", "studentnumber", "studentno", "idnumber", "userid", "identifier"),
    *("username", "login", "netid", "user", "orgdefinedid", "sisuserid", "sisloginid"),
)
EMAILS = ("email", "emailaddress", "mail")
NAMES = ("name", "fullname", "studentname", "student")
GIVEN_NAMES = ("firstname", "givenname", "forename", "first")
FAMILY_NAMES = ("lastname", "familyname", "surname", "last")
IDENTIFYING = {*IDS, *EMAILS, *NAMES, *GIVEN_NAMES, *FAMILY_NAMES}
MOODLE_PARTICIPANT = re.compile(r"[^\W\d_]\D*?(\d+)")


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str
    other_ids: tuple[str, ...]
    row: int  # in the table
    # Moodle's zip says nothing of time; its worksheet does.
    time: datetime | None = None
    late: bool = False


@dataclass(frozen=True)
class Roster:
    lms: str  # "" for a plain CSV file
    students: list[Student]
    table: Table
    header: int  # the row of headings
    matches: dict[str, str]  # the teacher's word on which roster id a hand-in's id is


def read_roster(path: Path, grading_dir: Path | None = None) -> Roster:
    table = read_table(path)
    header, lms = _find_header(path, table)
    headings = [squash(heading) for heading in table.rows[header]]
    if lms == "moodle" and "identifier" not in headings:  # in the teacher's own language
        headings[0] = "id"
        if not set(NAMES) & set(headings) and _has_moodle_names(table.rows[header:]):
            headings[1] = "name"
    students: dict[str, Student] = {}
    for row in range(header + 1, len(table.rows)):
        cells = table.rows[row]
        if cells == table.rows[header] or not squash("".join(cells)):
            continue
        if any(cells[len(headings) :]):
            raise Refusal(
                f"Row {row + 1} of {path} has more cells than there are headings. "
                f"Put quotes around any cell that holds {table.delimiter!r}."
            )
        student = _student(lms, headings, cells, row)
        if not student.id:
            if lms or not student.name:
                continue  # such as Canvas's "Points Possible"
            raise Refusal(f"Row {row + 1} of {path} ({student.name}) has no id. Give it one.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise Refusal(
                f"A spreadsheet rounded the id in row {row + 1} of {path} to {student.id}. "
                "Download the file again, and do not save it from a spreadsheet."
            )
        first = students.setdefault(student.id.casefold(), student)
        if first is not student:
            raise Refusal(
                f"Rows {first.row + 1} and {row + 1} of {path} have the same id, {student.id}. "
                "Give each student one row and an id of their own."
            )
    if not students:
        raise Refusal(f"{path} lists no students.")
    return Roster(lms, list(students.values()), table, header, read_matches(grading_dir))


def read_matches(grading_dir: Path | None) -> dict[str, str]:
    if grading_dir is None or not (path := grading_dir / MATCHES).exists():
        return {}
    try:
        return {str(key): str(value) for key, value in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError):
        raise Refusal(f"{path} is damaged. Delete it and run `grader match` again.") from None


def squash(text: str) -> str:
    """Only the letters and digits, which is all that every LMS keeps of a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _find_header(path: Path, table: Table) -> tuple[int, str]:
    top = [[squash(cell) for cell in row] for row in table.rows[:20]]
    # A title above the table may hold one such word; the headings hold the most.
    header = max(range(len(top)), key=lambda row: len(IDENTIFYING & set(top[row])), default=0)
    headings = set(top[header]) if top else set()
    if {"id", "section"} <= headings and _is_canvas(top[header:]):
        return header, "canvas"
    if "endoflineindicator" in headings:
        return header, "brightspace"
    if {"username", "lastname"} <= headings and (
        headings & {"availability", "lastaccess"} or any("totalpts" in h for h in headings)
    ):
        return header, "blackboard"
    if _is_moodle(headings, table.rows[header + 1 :]):
        return header, "moodle"
    if not IDENTIFYING & headings:
        raise Refusal(
            f"{path} has no column that identifies students. Use the gradebook downloaded from "
            "your LMS, or a CSV file with a heading such as id, username, email or name."
        )
    return header, ""


def _is_canvas(top: list[list[str]]) -> bool:
    """A plain roster may have an id and a section too, but none of Canvas's other marks."""
    words = {cell for row in top[:4] for cell in row}
    return bool(words & {"pointspossible", "sisuserid", "sisloginid", "currentscore", "finalscore"})


def _is_moodle(headings: set[str], rows: list[list[str]]) -> bool:
    if {"identifier", "grade", "lastmodifiedgrade"} <= headings:
        return True
    # In another language: "Teilnehmer/in9201" first, and a maximum grade that all rows share.
    rows = [row for row in rows if any(row)]
    words = {row[0].rstrip("0123456789") for row in rows}
    return (
        len(words) == 1
        and len(words.pop()) > 2
        and all(len(row) >= 7 and MOODLE_PARTICIPANT.fullmatch(row[0]) for row in rows)
        and moodle_maximum_column(rows) is not None
    )


def moodle_maximum_column(rows: list[list[str]]) -> int | None:
    """The last column that holds one decimal number throughout. The grade is to its left."""
    columns = [set(column) for column in zip(*rows)]
    constant = (i for i, cells in enumerate(columns) if len(cells) == 1)
    return max((i for i in constant if re.fullmatch(r"\d+[.,]\d+", rows[0][i])), default=None)


def _has_moodle_names(rows: list[list[str]]) -> bool:
    """Under anonymous marking the name and email columns are left out."""
    return any("@" in cell for row in rows for cell in row[2:5])


def _student(lms: str, headings: list[str], cells: list[str], row: int) -> Student:
    fields = dict(reversed(list(zip(headings, cells))))  # of two like headings, the first

    def first(choices: tuple[str, ...]) -> str:
        return next((fields.get(choice, "") for choice in choices if choice in headings), "")

    name = f"{first(GIVEN_NAMES)} {first(FAMILY_NAMES)}".strip()
    if " " not in name:
        name = f"{first(NAMES)} {name}".strip()
    email = first(EMAILS)
    ids = [fields[heading].removeprefix("#") for heading in IDS if fields.get(heading)]
    student, time, late = first((*IDS, *EMAILS, "student")), None, False
    student = re.sub(r"^(\d+)\.0$", r"\1", student)  # as pandas saves a column with gaps
    if lms == "canvas":
        student = "" if name == "Student, Test" or not student.isdigit() else student
        name = " ".join(reversed(name.split(", ", 1)))
    elif lms in ("blackboard", "brightspace"):
        student = (fields.get("username") or fields.get("orgdefinedid", "")).removeprefix("#")
    elif lms == "moodle":
        participant = MOODLE_PARTICIPANT.fullmatch(student)
        student = participant[1] if participant else ""
        email = next((cell for cell in (email, *cells[1:5]) if "@" in cell), "")
        late = bool(re.search(r"\d \w+ late\b", fields.get("status", "")))
        time = _moodle_time(fields.get("lastmodifiedsubmission", ""))
    elif not {*IDS, *EMAILS, "student"} & set(headings):
        student = name
    student, name = (tidy(" ".join(text.split())) for text in (student, name))
    return Student(
        student, name or student, email, tuple(filter(None, [*ids, email])), row, time, late
    )


def _moodle_time(text: str) -> datetime | None:
    for clock in ("%I:%M %p", "%H:%M"):
        for day in ("%d %B %Y", "%B %d, %Y"):
            with suppress(ValueError):
                return datetime.strptime(text, f"%A, {day}, {clock}")
    return None
