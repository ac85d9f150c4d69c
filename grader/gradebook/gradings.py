"""Gradings: each is one scoring of a whole class, by one edition and one set of versions.

Readers see one grading of each notebook. A regrade fills a new one, which takes the old one's
place only when it is whole.
"""

import hashlib
import json

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.book import Gradebook
from grader.gradebook.records import Outline
from grader.records import Inspection, Result


class Grading(Struct, frozen=True):
    """One scoring of a whole class for one notebook, and what it was scored with.

    edition: None if it was scored in format 1, which kept only `format1_version`.
    software: the versions of Python, the libraries and the grader, once anything is scored.
    found_modules: modules that an answer once lacked, and that were installed before this one.
    """

    id: int
    notebook: str
    edition: str | None
    format1_version: str | None
    outline: Outline
    software: dict[str, str] | None
    found_modules: list[str]


class Work(Struct, frozen=True):
    """A notebook file with what came beside it. It is graded once, however often it was sent."""

    id: str
    sha256: str
    file: str


def get(book: Gradebook, id: int) -> Grading:
    """A grading by its id."""
    query = """SELECT notebook, edition, format1_version, outline, software, found_modules
               FROM gradings WHERE id = ?"""
    [row] = book.rows(query, id)
    return Grading(
        id,
        row["notebook"],
        row["edition"],
        row["format1_version"],
        msgspec.json.decode(row["outline"], type=Outline),
        row["software"] and json.loads(row["software"]),
        json.loads(row["found_modules"]),
    )


def published(book: Gradebook, notebook: str) -> Grading:
    """The notebook's current grading: the one whose results reports and exports show."""
    return get(book, book.value("SELECT grading FROM notebooks WHERE name = ?", notebook))


def unfinished(book: Gradebook, notebook: str) -> Grading | None:
    """The regrade that is under way or was interrupted, if there is one."""
    query = """SELECT max(g.id) FROM gradings g JOIN notebooks n ON n.name = g.notebook
               WHERE n.name = ? AND g.id > n.grading"""
    id = book.value(query, notebook)
    return id and get(book, id)


def begin(
    book: Gradebook,
    notebook: str,
    edition: str,
    outline: Outline,
    software: dict[str, str] | None,
    found_modules: list[str],
) -> Grading:
    """Start a regrade, or carry on with an interrupted one that was just the same."""
    with book.transaction():
        begun = unfinished(book, notebook)
        wanted = (edition, outline, software, found_modules)
        if begun and (begun.edition, begun.outline, begun.software, begun.found_modules) == wanted:
            return begun
        abandon(book, notebook)
        id = book.insert(
            "gradings",
            notebook=notebook,
            edition=edition,
            outline=msgspec.json.encode(outline),
            software=software and json.dumps(software),
            found_modules=json.dumps(found_modules),
        )
        return get(book, id)


def abandon(book: Gradebook, notebook: str) -> None:
    """Discard the unfinished regrade, which no reader has seen."""
    with book.transaction():
        if begun := unfinished(book, notebook):
            book.execute("DELETE FROM results WHERE grading = ?", begun.id)
            book.execute("DELETE FROM result_details WHERE grading = ?", begun.id)
            book.execute("DELETE FROM gradings WHERE id = ?", begun.id)


def publish(book: Gradebook, grading: Grading, renamed: dict[str, str]) -> None:
    """Make this the current grading. Marks and rubrics follow `renamed` questions."""
    names = json.dumps(renamed)
    new_name = "coalesce((SELECT value FROM json_each(?1) WHERE key = {0}), {0})"
    with book.transaction():
        book.execute(
            f"""UPDATE marks SET question = {new_name.format("question")}
                WHERE attempt IN (SELECT id FROM attempts WHERE notebook = ?2)""",
            names,
            grading.notebook,
        )
        for table, column in (
            ("dropped", "part"),
            ("rubric_items", "question"),
            ("requests", "part"),
        ):
            book.execute(
                f"UPDATE OR REPLACE {table} SET {column} = {new_name.format(column)} "
                "WHERE notebook = ?2",
                names,
                grading.notebook,
            )
        update = "UPDATE notebooks SET grading = ?, adopted = nullif(adopted, ?) WHERE name = ?"
        book.execute(update, grading.id, grading.edition, grading.notebook)


def adopt(book: Gradebook, notebook: str, edition: str | None) -> None:
    """Have the next run of `grade` regrade with this edition, or with no adopted one."""
    book.execute("UPDATE notebooks SET adopted = ? WHERE name = ?", edition, notebook)


def adopted(book: Gradebook, notebook: str) -> str | None:
    """The edition that was adopted and has not been graded with yet."""
    return book.value("SELECT adopted FROM notebooks WHERE name = ?", notebook)


def set_edition(book: Gradebook, grading: Grading, edition: str) -> None:
    """Record the edition that a format-1 grading proves to have used."""
    book.execute("UPDATE gradings SET edition = ? WHERE id = ?", edition, grading.id)


def claim(book: Gradebook, grading: Grading, software: dict[str, str]) -> bool:
    """Tie a grading to these software versions, unless it has results already.

    Returns whether its versions are now these, so that new results may be added to it.
    """
    with book.transaction():
        if has_results(book, grading):
            return get(book, grading.id).software == software
        book.fix_seed()
        update = "UPDATE gradings SET software = ? WHERE id = ?"
        return book.execute(update, json.dumps(software), grading.id).rowcount > 0


def has_results(book: Gradebook, grading: Grading) -> bool:
    """Whether the grading holds any result."""
    return bool(book.value("SELECT 1 FROM results WHERE grading = ?", grading.id))


def ungraded(book: Gradebook, grading: Grading) -> list[Work]:
    """The work for the grading's notebook that has no result in it yet, in order of arrival."""
    query = """
        SELECT work AS id, sha256, file FROM attempts a WHERE notebook = ?
        AND NOT EXISTS (SELECT 1 FROM results r WHERE r.grading = ? AND r.work = a.work)
        GROUP BY work ORDER BY min(a.id)
    """
    return [Work(**row) for row in book.rows(query, grading.notebook, grading.id)]


def record(
    book: Gradebook, grading: Grading, work: str, result: Result, inspection: Inspection
) -> None:
    """Store the result for a piece of work, unless it has one."""
    answers = inspection.answers
    is_empty = not any(answers.values()) and all(
        exercise.status == "unanswered" for exercise in result.exercises.values()
    )
    with book.transaction():
        book.insert_if_new(
            "results",
            grading=grading.id,
            work=work,
            fingerprint=inspection.fingerprint,
            student_id=result.student_id,
            is_empty=is_empty and bool(result.exercises),
            result=msgspec.json.encode(replace(result, figures={})),
            inspection=msgspec.json.encode(replace(inspection, answers=digests(answers))),
        )
        book.insert_if_new(
            "result_details",
            grading=grading.id,
            work=work,
            answers=msgspec.json.encode(answers),
            figures=msgspec.msgpack.encode(result.figures),
        )


def digests(answers: dict[str, str | None]) -> dict[str, str | None]:
    """Replace the text of each written answer by a short digest. "" and None stay as they are."""
    return {
        question: text and hashlib.sha256(text.encode()).hexdigest()[:16]
        for question, text in answers.items()
    }


def result_of(book: Gradebook, grading: int, work: str) -> Result | None:
    """The whole result for a piece of work, figures included."""
    stored = book.value("SELECT result FROM results WHERE grading = ? AND work = ?", grading, work)
    if stored is None:
        return None
    return replace(msgspec.json.decode(stored, type=Result), figures=figures(book, grading, work))


def answers(book: Gradebook, grading: int | None, work: str) -> dict[str, str | None]:
    """The text of each written answer in a piece of work, by question."""
    query = "SELECT answers FROM result_details WHERE grading = ? AND work = ?"
    return msgspec.json.decode(book.value(query, grading, work) or b"{}")


def figures(book: Gradebook, grading: int | None, work: str) -> dict[int, list[bytes]]:
    """The figures that were drawn because the student had saved none, by the cell's number."""
    query = "SELECT figures FROM result_details WHERE grading = ? AND work = ?"
    stored = book.value(query, grading, work)
    return msgspec.msgpack.decode(stored, type=dict[int, list[bytes]]) if stored else {}


def results(book: Gradebook, grading: Grading) -> dict[str, Result]:
    """Every result in the grading, without figures, by the work's id."""
    rows = book.rows("SELECT work, result FROM results WHERE grading = ?", grading.id)
    return {row["work"]: msgspec.json.decode(row["result"], type=Result) for row in rows}


def doubtful_results(book: Gradebook, grading: Grading) -> list[Result]:
    """The results in which marks may have been lost to this machine."""
    query = """SELECT result FROM results WHERE grading = ? AND instr(result, ?)"""
    # A quote within a message is escaped, so this finds the field and nothing else.
    stored = book.column(query, grading.id, b'"doubt":{')
    return [msgspec.json.decode(each, type=Result) for each in stored]


def note_move(book: Gradebook, grading: Grading, work: str, old_score: float) -> None:
    """Record that other software versions, and no act of staff, changed a score."""
    update = "UPDATE results SET moved_from = ? WHERE grading = ? AND work = ?"
    book.execute(update, old_score, grading.id, work)


def carry_moves(book: Gradebook, old: Grading, new: Grading) -> None:
    """Copy what `note_move` recorded to a new grading, so that a regrade hides no such change."""
    update = """UPDATE results SET moved_from = (
                    SELECT moved_from FROM results old
                    WHERE old.grading = ? AND old.work = results.work
                ) WHERE grading = ?"""
    book.execute(update, old.id, new.id)
