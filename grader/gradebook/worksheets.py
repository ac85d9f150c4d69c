"""Take in Moodle's worksheet: one notebook's class list, with its times and extensions."""

from collections import Counter
from collections.abc import Collection

from grader.errors import Refusal
from grader.gradebook import identities, notebooks
from grader.gradebook.book import Gradebook
from grader.gradebook.identities import WORKSHEET, Identity
from grader.intake.matching import match
from grader.lms.records import Roster


def enrol(book: Gradebook, worksheet: Roster, sha256: str, names: Collection[str]) -> None:
    """Store a Moodle worksheet for these notebooks or, if none is named, for the one it fits."""
    fitting = _notebooks_that_fit(book, worksheet)
    if not names and len(fitting) != 1:
        raise Refusal(
            "A Moodle worksheet covers one assignment and does not say which. Give it to "
            "`grader grade` together with that download, or add --notebook."
        )
    names = names or fitting
    if fitting and fitting.isdisjoint(names):
        raise Refusal(
            f"That worksheet is for {min(fitting)}, by its participants' numbers. "
            f"Download the one for {min(names)}, and run the command again."
        )
    # It is taken from any notebook that it was given for by mistake.
    for name in book.column("SELECT name FROM notebooks WHERE worksheet = ?", sha256):
        if name not in fitting:
            _withdraw(book, name, worksheet)
    for name in names:
        notebooks.introduce(book, name)
        _withdraw(book, name, worksheet)
        book.execute("UPDATE notebooks SET worksheet = ? WHERE name = ?", sha256, name)
        _list_rows(book, name, worksheet)
        _time_attempts(book, name, worksheet)


def is_stale(book: Gradebook, identity: int, time: str, work: str, download: int) -> bool:
    """Whether a time is from an old worksheet: another download has other work at that time."""
    query = """SELECT a.work FROM attempts a JOIN identities i ON i.id = a.identity
               WHERE i.id = ? AND i.notebook != '' AND a.time = ? AND a.download != ?"""
    earlier = book.column(query, identity, time, download)
    return bool(earlier) and work not in earlier


def _withdraw(book: Gradebook, notebook: str, successor: Roster) -> None:
    """Forget a notebook's worksheet.

    Moodle gives each group or section a worksheet of its own. So whoever has handed in, and is not
    on the next one, keeps their dates.
    """
    book.execute("UPDATE notebooks SET worksheet = NULL WHERE name = ?", notebook)
    book.execute("UPDATE identities SET listed = 0 WHERE notebook = ?", notebook)
    staying = {each.given_id for each in _senders(book, successor) if each.notebook == notebook}
    staying -= {row.id for row in successor.students}
    query = """SELECT e.id, i.given_id FROM extensions e JOIN identities i ON i.id = e.identity
               WHERE e.notebook = ? AND e.origin != 'staff'"""
    for row in book.rows(query, notebook):
        if row["given_id"] not in staying:
            book.execute("DELETE FROM extensions WHERE id = ?", row["id"])


def _list_rows(book: Gradebook, notebook: str, worksheet: Roster) -> None:
    [(usual_due, _)] = Counter(row.due for row in worksheet.students).most_common(1)
    for row in worksheet.students:
        identity = identities.of_row(book, WORKSHEET, row, notebook)
        own_due = row.due and usual_due and row.due > usual_due
        dates = [(row.due, "lms extension" if own_due else "lms due date")]
        for until, origin in [*dates, (row.extension, "lms extension")]:
            if until:
                book.insert(
                    "extensions",
                    identity=identity,
                    notebook=notebook,
                    until=until.isoformat(),
                    reason="As the worksheet says",
                    author=worksheet.lms.name.capitalize(),
                    origin=origin,
                )


def _time_attempts(book: Gradebook, notebook: str, worksheet: Roster) -> None:
    """Give its times to each student's newest files, if those came without a worksheet."""
    update = """UPDATE attempts SET time = ?2, marked_late = ?3, draft = ?4
                WHERE identity = ?1 AND time IS NULL
                AND download = (SELECT max(download) FROM attempts WHERE identity = ?1)"""
    is_taken = "SELECT 1 FROM attempts WHERE identity = ? AND time = ?"
    senders = [each for each in _senders(book, worksheet) if each.notebook == notebook]
    matches = match(worksheet, [each.sender for each in senders])
    for each in senders:
        row = matches[each.sender].student
        if row and row.time and not book.value(is_taken, each.id, row.time.isoformat()):
            book.execute(update, each.id, row.time.isoformat(), row.late, row.draft)


def _notebooks_that_fit(book: Gradebook, worksheet: Roster) -> set[str]:
    """Those whose downloads have this worksheet's participants, by number and name."""
    by_notebook: dict[str, list[Identity]] = {}
    for each in _senders(book, worksheet):
        by_notebook.setdefault(each.notebook, []).append(each)
    fitting = set()
    for notebook, senders in by_notebook.items():
        matches = match(worksheet, [each.sender for each in senders]).values()
        if 2 * sum(found.by_id for found in matches) > min(len(matches), len(worksheet.students)):
            fitting.add(notebook)
    return fitting


def _senders(book: Gradebook, worksheet: Roster) -> list[Identity]:
    """The ids under which work has come from the worksheet's LMS."""
    query = f"""{identities.SELECT}
                WHERE source = ? AND notebook != '' AND id IN (SELECT identity FROM attempts)"""
    return [Identity(**row) for row in book.rows(query, worksheet.lms.name)]
