"""From format 1, which 0.1.0 wrote, to format 2. No grade moves.

Format 1 knew a student by a bare id, and kept the roster and staff's matches in files beside the
database. It held neither the late policy nor the editions, which are taken from the course if it
still has them.
"""

import csv
import io
import json
import re
from pathlib import Path
from sqlite3 import Row
from typing import Any

import msgspec

from grader import lms
from grader.course import Course
from grader.course.folder import BUNDLED
from grader.gradebook import enrolment, format1, gradings, identities, linking, staff
from grader.gradebook.book import Gradebook
from grader.gradebook.database import schema_statements
from grader.gradebook.grades import class_grades, grade_of
from grader.gradebook.home import Home
from grader.gradebook.identities import ROSTER, WORKSHEET
from grader.gradebook.records import DAYS_LATE, TOTAL, UPGRADE
from grader.records import Doubt, Inspection, Result

REBUILT = [
    *("settings", "students", "aliased", "notebooks", "attempts", "results", "marks"),
    *("overrides", "extensions", "dropped", "decisions", "history", "tokens", "comments"),
]


def migrate(book: Gradebook) -> str:
    """Rebuild every table but `files`, inside the caller's transaction."""
    # Every column is wanted, and format 1's never change.
    old = {table: book.rows(f"SELECT * FROM {table} ORDER BY rowid") for table in REBUILT}
    for table in REBUILT:
        book.execute(f"DROP TABLE {table}")
    for statement in schema_statements():
        book.execute(statement)
    for table in ("dropped", "tokens"):
        for row in old[table]:
            book.insert(table, **row)
    for row in old["comments"]:  # a kept comment's points were a whole mark, so they cannot add up
        kept = {column: row[column] for column in ("notebook", "question", "text")}
        book.insert("rubric_items", points=0, **kept)

    _copy_home(book, old["settings"])
    _copy_notebooks(book, old)
    book.read_policy()
    who = _People(book, old)
    _copy_decisions(book, old, who)
    for name in book.column("SELECT name FROM notebooks"):
        if book.source and name in book.source.assignments:
            format1.recover_edition(book, book.source.assignments[name])
    book.forget_course()
    if (book.directory / "seed").exists() and old["results"]:
        book.fix_seed()
    return _keep_grades(book, old, who)


def _copy_home(book: Gradebook, settings: list[Row]) -> None:
    places = next((json.loads(row["value"]) for row in settings if row["key"] == "course"), None)
    folder, here = book.directory.resolve(), Course.find().root
    if places is None:
        root = here
    else:
        # It kept the course's absolute path, and its path from the grading folder.
        roots = [(folder / place).resolve() for place in places] or [BUNDLED]
        present = [each for each in roots if (each / "solutions").is_dir()]
        root = here if here in roots else (present or roots)[0]
    book.store_setting("home", Home.of(folder, root))
    book.forget_course()


def _copy_notebooks(book: Gradebook, old: dict[str, list[Row]]) -> None:
    asked_for = {row["meant_for"] or row["notebook"] for row in old["attempts"]}
    shown = {}
    for row in old["notebooks"]:
        name = row["name"]
        id = book.insert(
            "gradings", notebook=name, format1_version=row["version"], outline=row["outline"]
        )
        book.insert(
            "notebooks", name=name, grading=id, is_set=name in asked_for, released=row["released"]
        )
        shown[name, row["version"]] = gradings.get(book, id)
    # Results under other versions were never shown, and the backup keeps them.
    for row in old["results"]:
        if grading := shown.get((row["notebook"], row["version"])):
            inspection = Inspection(answers=json.loads(row["answers"]))
            gradings.record(book, grading, row["sha256"], _result(row["result"]), inspection)
    book.execute("UPDATE results SET is_empty = 0")  # such a file did displace earlier work


def _result(stored: bytes) -> Result:
    """Format 1 told of a missing library only in words."""
    result: dict[str, Any] = json.loads(stored)
    for exercise in result["exercises"].values():
        if exercise["status"] == "error" and "ModuleNotFoundError" in exercise["message"]:
            texts = " ".join([exercise["message"], exercise["public_message"], *result["notes"]])
            named = re.search(r"No module named '(\w+)", texts)
            detail = "It needs a library that is not installed here."
            doubt = Doubt("missing_library", detail, named[1] if named else "")
            exercise["doubt"] = msgspec.to_builtins(doubt)
    return msgspec.convert(result, Result)


class _People:
    """Copies the attempts, and gives each of format 1's bare ids its source."""

    def __init__(self, book: Gradebook, old: dict[str, list[Row]]) -> None:
        self.book = book
        self.names = {row["id"]: row["name"] for row in old["students"]}
        self.by_notebook: dict[tuple[str, str | None], int] = {}
        roster, matches = book.directory / "roster", book.directory / "matches.json"
        if roster.is_file():
            enrolment.enrol(book, roster.read_bytes())
        for row in old["tokens"]:
            if row["role"] == "student":
                identities.ensure(book, ROSTER, row["name"], "")
        told = json.loads(matches.read_bytes()) if matches.is_file() else {}
        own = {(row["student"], row["notebook"]) for row in old["attempts"] if not _is_stray(row)}
        for row in old["attempts"]:
            identity = self._copy_attempt(row, (row["student"], row["notebook"]) in own)
            if row["student"] in told:
                update = "UPDATE identities SET told = ? WHERE id = ? AND NOT listed"
                book.execute(update, told[row["student"]], identity)
        self._copy_worksheets(old)

    def identity(self, student: str, notebook: str) -> int:
        """The identity that a decision about this id and notebook now hangs on."""
        query = "SELECT id FROM identities WHERE given_id = ? AND notebook = '' ORDER BY id"
        return (
            self.by_notebook.get((student, notebook))
            or self.book.value(query, student)
            or identities.ensure(self.book, ROSTER, student, self.names[student])
        )

    def _copy_attempt(self, row: Row, has_own_work: bool) -> int:
        student, notebook = row["student"], row["meant_for"] or row["notebook"] or ""
        if row["time"] and not row["lms"]:  # only the site gave a plain file a time
            identity = identities.ensure(self.book, ROSTER, student, "")
        else:
            sender = lms.sender_of(student, self.names[student], row["file"], row["lms"])
            named_by_file = not row["lms"] and Path(row["file"]).name.startswith(f"{student}.")
            own_file = row["sha256"] if named_by_file else None
            identity = identities.of_sender(self.book, sender, notebook, own_file)
        same = ("id", "file", "sha256", "size", "time", "marked_late", "status", "reason", "blank")
        self.book.insert(
            "attempts",
            **{column: row[column] for column in (*same, "notebook", "meant_for")},
            identity=identity,
            work=row["sha256"],
            sets=row["meant_for"] is not None,
            stray=_is_stray(row) and has_own_work,  # otherwise it counted, under a flag
        )
        for name in (row["notebook"], row["meant_for"]):
            self.by_notebook[student, name] = identity
        return identity

    def _copy_worksheets(self, old: dict[str, list[Row]]) -> None:
        """Moodle's worksheets were not kept, so each is written again from its rows."""
        listed = [row for row in old["students"] if row["only_for"] and row["on_roster"]]
        for notebook in {row["only_for"] for row in listed}:
            rows = [row for row in listed if row["only_for"] == notebook]
            text = io.StringIO()
            worksheet = csv.writer(text)
            worksheet.writerow(["Identifier", "Full name", "Grade", "Last modified (grade)"])
            worksheet.writerows([f"Participant {row['id']}", row["name"], "", "-"] for row in rows)
            enrolment.enrol(self.book, text.getvalue().encode(), [notebook])
            for row in rows:
                identity = identities.ensure(self.book, WORKSHEET, row["id"], "", notebook)
                self.by_notebook.setdefault((row["id"], notebook), identity)


def _is_stray(attempt: Row) -> bool:
    return attempt["notebook"] is not None and attempt["meant_for"] not in (
        None,
        attempt["notebook"],
    )


def _copy_decisions(book: Gradebook, old: dict[str, list[Row]], who: _People) -> None:
    attempt_ids = {(row["student"], row["sha256"]): row["id"] for row in reversed(old["attempts"])}
    for row in old["marks"]:
        question = gradings.published(book, row["notebook"]).outline.written.get(row["question"])
        book.insert(
            "marks",
            attempt=attempt_ids[row["student"], row["sha256"]],
            out_of=question.points if question else row["points"],
            **{column: row[column] for column in ("question", "points", "comment", "marker")},
        )

    def copy(table: str, row: Row, columns: tuple[str, ...], **more: object) -> None:
        identity = row["student"] and who.identity(row["student"], row["notebook"])
        kept = {column: row[column] for column in ("notebook", *columns)}
        book.replace(table, identity=identity, author="", **kept, **more)

    for row in old["overrides"]:
        columns = ("part", "value", "reason", "max_total")
        copy("overrides", row, columns, work=row["sha256"], basis="")
    for row in old["extensions"]:
        copy("extensions", row, ("until", "reason"), origin="staff")
    for row in old["decisions"]:
        copy("decisions", row, ("kind", "evidence", "reason"))
    for row in old["history"]:
        copy("history", row, ("at", "event"))
    linking.relink(book)


def _keep_grades(book: Gradebook, old: dict[str, list[Row]], who: _People) -> str:
    """Hold each grade where it was, and say how many the present rules would question."""
    held = 0
    for row in old["extensions"]:
        # An extension used to replace the deadline, even with an earlier one.
        identity, notebook = who.identity(row["student"], row["notebook"]), row["notebook"]
        person = book.value("SELECT person FROM identities WHERE id = ?", identity)
        grade = grade_of(book, person, notebook)
        time = grade.attempt.time if grade.attempt else None
        days = book.policy.late.days(time, book.policy.local(row["until"], notebook))
        if days != grade.days_late and not {DAYS_LATE, TOTAL} & grade.overrides.keys():
            reason = (
                "Counted from an extension that ended before the deadline. Undo this to lift it."
            )
            staff.override(book, person, notebook, DAYS_LATE, days, reason, author=UPGRADE)
            held += 1

    update = """UPDATE overrides SET basis = ? WHERE notebook = ? AND part = ?
                AND identity IN (SELECT id FROM identities WHERE person = ?)"""
    for grade in list(class_grades(book)):
        for part in grade.overrides:
            assert grade.notebook
            book.execute(update, grade.basis(part), grade.notebook.name, part, grade.student.person)

    for grade in list(class_grades(book)):
        for flag in grade.open_flags:
            if flag.kind == "lower_attempt" or flag.evidence.startswith("waiting "):
                staff.decide(book, grade, flag.kind, "It stood before the upgrade.", author=UPGRADE)
                held += 1
    if not held:
        return ""
    return (
        f"Every grade stands, but the present rules would question {held}: "
        "`grader status NOTEBOOK` marks them as kept by the upgrade."
    )
