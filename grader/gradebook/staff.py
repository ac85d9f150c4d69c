"""What staff decide. Each function takes a student's id and a notebook's full name."""

from datetime import datetime

from grader.errors import Refusal
from grader.gradebook import attempts
from grader.gradebook.book import Gradebook
from grader.gradebook.grades import grade_of
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL, Grade, Mark
from grader.text import printable

THEIRS = "WHERE student = ? AND notebook = ?"


class Conflict(Refusal):
    """Someone else marked the answer meanwhile. Nothing was saved."""

    def __init__(self, theirs: Mark) -> None:
        super().__init__(f"{theirs.marker} has meanwhile given this answer {theirs.points:g}.")
        self.theirs = theirs


def mark(
    book: Gradebook,
    student: str,
    notebook: str,
    question: str,
    points: float,
    comment: str = "",
    *,
    marker: str,
    attempt: int,
    revision: int,
) -> None:
    """Mark the answer in `attempt`, provided that its mark is still at the `revision` seen."""
    with book.transaction():
        written, seen = grade_of(book, student, notebook).written, attempts.get(book, attempt)
        if not seen.result or (seen.student, seen.notebook) != (student, notebook):
            raise Refusal(f"Attempt {attempt} is not graded work of {student} for {notebook}.")
        if question not in written:
            raise Refusal(f"{question} is not among the questions: {', '.join(written) or 'none'}.")
        now, answer, comment = written[question], seen.answers.get(question), printable(comment)
        _within(points, now.max_score, question)
        if old := now.mark:
            if (old.points, old.comment, old.sha256) == (points, comment, seen.sha256):
                return
            if old.revision != revision:
                raise Conflict(old)
        row = student, notebook, question, now.revision + 1, points, comment, marker
        book.sql.execute(
            "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, answer, seen.sha256)
        )
        book.log(student, notebook, f"{marker} gave {question} {points:g}. {comment}")


def override(
    book: Gradebook, student: str, notebook: str, part: str, value: float | None, reason: str
) -> None:
    """Set an exercise's score, the TOTAL, the DAYS_LATE or the ATTEMPT. None undoes it."""
    who = student, notebook
    with book.transaction():
        now = grade_of(book, *who)
        if value is None:
            if part not in now.overrides:
                raise Refusal(f"{student} has no override of {part.lstrip('@')} to undo.")
            book.sql.execute(f"DELETE FROM overrides {THEIRS} AND part = ?", (*who, part))
            book.log(*who, f"Override of {part.lstrip('@')} undone.")
            return
        _allowed(now, part, value)
        # Choosing an attempt answers for every file so far; the rest, for the one that counts.
        seen = now.attempts[-1] if part == ATTEMPT else now.attempt
        row = (*who, part, value, _reason(reason), seen and seen.sha256, now.max_total)
        book.sql.execute("REPLACE INTO overrides VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        book.log(*who, f"Override: {part.lstrip('@')} = {value:g}. {reason}")


def extend(
    book: Gradebook, student: str, notebook: str, until: datetime | str | None, reason: str = ""
) -> None:
    """Give a student their own deadline; a time with no zone is the course's. None undoes it."""
    with book.transaction():
        who = grade_of(book, student, notebook).student.id, notebook
        # The same person may hand in next under the roster's id, through the site.
        aliases = "SELECT student FROM aliased WHERE sender = ? AND notebook = ?"
        ids = [who[0], *(id for (id,) in book.rows(aliases, *who))]
        if until is None:
            for id in ids:
                book.sql.execute(f"DELETE FROM extensions {THEIRS}", (id, notebook))
            book.log(*who, "Extension undone.")
        else:
            when = book.policy.moment(until)
            rows = [(id, notebook, when.isoformat(), printable(reason)) for id in ids]
            book.sql.executemany("REPLACE INTO extensions VALUES (?, ?, ?, ?)", rows)
            book.log(*who, f"Extension until {when:%Y-%m-%d %H:%M %Z}. {reason}")


def drop(book: Gradebook, notebook: str, part: str, reason: str | None) -> None:
    """Take an exercise or written question out of everyone's score and maximum. None undoes it."""
    with book.transaction():
        attempts.introduce(book, book.course.assignment(notebook))
        outline = book.notebooks()[notebook].outline
        if part not in (parts := [*outline.exercises, *outline.written]):
            raise Refusal(f"{notebook} has no {part}. It has: {', '.join(parts)}.")
        if reason is None:
            book.sql.execute(
                "DELETE FROM dropped WHERE notebook = ? AND part = ?", (notebook, part)
            )
            book.log(None, notebook, f"{part} counts again.")
        else:
            book.put("dropped", notebook=notebook, part=part, reason=_reason(reason))
            book.log(None, notebook, f"{part} dropped. {reason}")


def decide(book: Gradebook, student: str, notebook: str, kind: str, reason: str) -> None:
    """Let the grade stand in spite of a flag. To change the grade, override it."""
    with book.transaction():
        flags = {flag.kind: flag for flag in grade_of(book, student, notebook).flags}
        if kind not in flags:
            raise Refusal(f"{student} has no flag {kind}. Flags: {', '.join(flags) or 'none'}.")
        row = student, notebook, kind, flags[kind].evidence, _reason(reason)
        book.sql.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", row)
        book.log(student, notebook, f"Flag {kind} decided. {reason}")


def release(book: Gradebook, notebook: str, released: bool = True) -> None:
    """Let students see their hidden scores and feedback on the site, or stop them."""
    with book.transaction():
        attempts.introduce(book, book.course.assignment(notebook))
        book.sql.execute("UPDATE notebooks SET released = ? WHERE name = ?", (released, notebook))
        book.log(None, notebook, "Released." if released else "Release undone.")


def _allowed(now: Grade, part: str, value: float) -> None:
    assert now.notebook
    exercises = now.notebook.outline.exercises
    if part == TOTAL:
        _within(value, now.max_total, "the total")
    elif part == DAYS_LATE:
        if not (0 <= value <= 10_000 and value == int(value)):
            raise Refusal(f"Days late are a whole number, 0 or more, not {value:g}.")
    elif part == ATTEMPT:
        ids = [attempt.id for attempt in now.attempts if attempt.notebook == now.notebook.name]
        if value not in ids:
            raise Refusal(f"Attempt {value:g} is not among those of {now.student.id}: {ids}.")
    elif part not in exercises:
        raise Refusal(f"{part} is not among the exercises: {', '.join(exercises)}.")
    elif now.result is None:
        raise Refusal(f"The work of {now.student.id} is {now.status}. Override the total instead.")
    else:
        _within(value, exercises[part], part)


def _within(points: float, most: float, what: str) -> None:
    if not 0 <= points <= most:
        raise Refusal(f"Points for {what} run from 0 to {most:g}, not {points:g}.")


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal("Give a reason: it is kept with the change.")
    return printable(text.strip())
