"""What staff decide. Each function takes a notebook's full name, and the name of its `author`.

A student is given as for `grade_of`: by any of their ids, their name, or the person's number.
"""

import json
from collections.abc import Collection
from datetime import datetime

from grader.errors import Refusal
from grader.gradebook import attempts, history, notebooks, people, rubrics
from grader.gradebook.book import Gradebook
from grader.gradebook.flags.overtaken import work_seen
from grader.gradebook.grades import grade_of
from grader.gradebook.records import ATTEMPT, DAYS_LATE, TOTAL, Grade, Mark
from grader.text import printable

THEIRS = "notebook = ? AND identity IN (SELECT id FROM identities WHERE person = ?)"


class Stale(Refusal):
    """Something has changed since its author looked, so a decision was not saved."""


class Conflict(Stale):
    """Someone else marked the answer meanwhile. Nothing was saved."""

    def __init__(self, theirs: Mark) -> None:
        super().__init__(f"{theirs.marker} has given this answer {theirs.points:g}.")
        self.theirs = theirs


def mark(
    book: Gradebook,
    attempt: int,
    question: str,
    points: float,
    comment: str = "",
    *,
    items: Collection[int] = (),
    author: str,
    revision: int,
) -> None:
    """Mark an answer, provided that its mark is still at the `revision` that the author saw.

    points: given besides those of the rubric `items` that are ticked. It may then be negative.
    """
    with book.transaction():
        seen = attempts.get(book, attempt)
        if not (seen.result and seen.notebook):
            raise Refusal(f"Attempt {attempt} is {seen.status}, so it has no answer to mark.")
        written = grade_of(book, seen.person, seen.notebook).written
        if question not in written:
            raise Refusal(f"{question} is not among the questions: {', '.join(written) or 'none'}.")
        most, old, comment = written[question].max_score, written[question].mark, printable(comment)
        ticked = [i for i in rubrics.items(book, seen.notebook, question) if i.id in items]
        if len(ticked) != len(set(items)):
            raise Refusal("An item that was ticked is not in this question's rubric.")
        total = round(points + sum(item.points for item in ticked), 6)
        _within(total, most, question)
        if old:
            new = Mark(old.revision, attempt, ticked, points, most, comment, old.marker)
            if new == old:
                return
            if old.revision != revision:
                raise Conflict(old)
        book.insert(
            "marks",
            attempt=attempt,
            question=question,
            points=points,
            items=json.dumps([item.id for item in ticked]),
            out_of=most,
            comment=comment,
            marker=author,
        )
        event = " ".join([f"Gave {question} {total:g}.", *(i.text for i in ticked), comment])
        history.log(book, seen.identity, seen.notebook, author, event)


def override(
    book: Gradebook,
    student: str | int,
    notebook: str,
    part: str,
    value: float | None,
    reason: str,
    *,
    author: str,
) -> None:
    """Set an exercise's score, the TOTAL, the DAYS_LATE or the ATTEMPT. None undoes it."""
    with book.transaction():
        notebooks.introduce(book, notebook)
        grade, name = grade_of(book, student, notebook), part.lstrip("@")
        if value is not None:
            _allowed(grade, part, value)
        elif part not in grade.overrides:
            raise Refusal(f"{grade.student.id} has no override of {name} to undo.")
        delete = f"DELETE FROM overrides WHERE {THEIRS} AND part = ?"
        for person in [grade.student.person] if part == TOTAL else grade.people:
            book.execute(delete, notebook, person, part)
        if value is None:
            history.log(book, _anchor(grade), notebook, author, f"Override of {name} undone.")
            return
        book.insert(
            "overrides",
            identity=_anchor(grade),
            notebook=notebook,
            part=part,
            value=value,
            reason=_reason(reason),
            author=author,
            work=work_seen(grade, part),
            max_total=grade.max_total,
            basis=grade.basis(part),
        )
        event = f"Override: {name} = {value:g}. {reason}"
        history.log(book, _anchor(grade), notebook, author, event)


def extend(
    book: Gradebook,
    student: str | int,
    notebook: str,
    until: datetime | str | None,
    reason: str = "",
    *,
    author: str,
) -> None:
    """Give a student a later deadline; a time with no zone is the course's. None undoes it."""
    with book.transaction():
        notebooks.introduce(book, notebook)
        person = student if isinstance(student, int) else people.find(book, student, notebook)
        delete = f"DELETE FROM extensions WHERE {THEIRS} AND origin = 'staff'"
        team = grade_of(book, person, notebook).people
        had_one = sum(book.execute(delete, notebook, each).rowcount for each in team) > 0
        if until is None:
            if not had_one:
                raise Refusal("Staff gave no extension to undo. One from the LMS is undone there.")
            history.log(book, person, notebook, author, "Extension undone.")
            return
        when, deadline = book.policy.moment(until), book.policy.deadline(notebook)
        if deadline and when <= deadline:
            raise Refusal(
                f"An extension must end after the deadline, {deadline:%Y-%m-%d %H:%M %Z}, and "
                f"{when:%Y-%m-%d %H:%M %Z} does not. Check the date."
            )
        book.insert(
            "extensions",
            identity=person,
            notebook=notebook,
            until=when.isoformat(),
            reason=printable(reason),
            author=author,
            origin="staff",
        )
        event = f"Extension until {when:%Y-%m-%d %H:%M %Z}. {reason}"
        history.log(book, person, notebook, author, event)


def drop(book: Gradebook, notebook: str, part: str, reason: str | None, *, author: str) -> None:
    """Take an exercise or written question out of everyone's score and maximum. None undoes it."""
    with book.transaction():
        notebooks.introduce(book, notebook)
        outline = notebooks.get(book, notebook).outline
        if part not in (parts := [*outline.exercises, *outline.written]):
            raise Refusal(f"{notebook} has no {part}. It has: {', '.join(parts)}.")
        if reason is not None and parts.count(part) > 1:
            raise Refusal(
                f"{part} is both an exercise and a written question. Give the question an id of "
                "its own in the master, as in <!-- id: why -->, and run `grader grade` first."
            )
        if reason is None:
            book.execute("DELETE FROM dropped WHERE notebook = ? AND part = ?", notebook, part)
            history.log(book, None, notebook, author, f"{part} counts again.")
        else:
            book.replace("dropped", notebook=notebook, part=part, reason=_reason(reason))
            history.log(book, None, notebook, author, f"{part} dropped. {reason}")


def decide(book: Gradebook, grade: Grade, kind: str, reason: str, *, author: str) -> None:
    """Close one of a grade's flags, with a reason. To change the grade itself, use `override`."""
    assert grade.notebook
    flags = {flag.kind: flag for flag in grade.flags}
    if kind not in flags:
        kinds = ", ".join(flags) or "none"
        raise Refusal(f"{grade.student.id} has no flag {kind}. Flags: {kinds}.")
    with book.transaction():
        book.replace(
            "decisions",
            identity=_anchor(grade),
            notebook=grade.notebook.name,
            kind=kind,
            evidence=flags[kind].evidence,
            reason=_reason(reason),
            author=author,
        )
        event = f"Flag {kind} decided. {reason}"
        history.log(book, _anchor(grade), grade.notebook.name, author, event)


def release(book: Gradebook, notebook: str, released: bool = True, *, author: str) -> None:
    """Let students see their hidden scores and feedback on the site, or stop them."""
    with book.transaction():
        notebooks.introduce(book, notebook)
        book.execute("UPDATE notebooks SET released = ? WHERE name = ?", released, notebook)
        history.log(book, None, notebook, author, "Released." if released else "Release undone.")


def _anchor(grade: Grade) -> int:
    """The identity that a decision about this grade hangs on: that of their work, if any."""
    person = grade.student.person
    own = [each for each in (*grade.attempts, grade.attempt) if each and each.person == person]
    return own[-1].identity if own else person


def _allowed(grade: Grade, part: str, value: float) -> None:
    assert grade.notebook
    exercises, who = grade.notebook.outline.exercises, grade.student.id
    if part == TOTAL:
        _within(value, grade.notebook.most_possible, "the total")
    elif part == DAYS_LATE:
        if not (0 <= value <= 10_000 and value == int(value)):
            raise Refusal(f"Days late are a whole number, 0 or more, not {value:g}.")
    elif part == ATTEMPT:
        ids = [attempt.id for attempt in grade.attempts if attempt.notebook == grade.notebook.name]
        if value not in ids:
            raise Refusal(f"Attempt {value:g} is not among those of {who}: {ids}.")
    elif part not in exercises:
        raise Refusal(f"{part} is not among the exercises: {', '.join(exercises)}.")
    elif grade.result is None:
        raise Refusal(f"The work of {who} is {grade.status}. Override the total instead.")
    else:
        _within(value, exercises[part], part)


def _within(points: float, most: float, what: str) -> None:
    if not 0 <= points <= most:
        raise Refusal(f"Points for {what} run from 0 to {most:g}, not {points:g}.")


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal("Give a reason: it is kept with the change.")
    return printable(text.strip())
