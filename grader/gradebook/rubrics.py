"""Rubric items: what a marker ticks. A mark's points follow the present worth of its items."""

from collections.abc import Sequence

from grader.course import Assignment
from grader.course.written import RubricBullet
from grader.errors import Refusal
from grader.gradebook import history
from grader.gradebook.book import Gradebook
from grader.gradebook.records import RubricItem
from grader.inspection.renaming import best_pairs
from grader.inspection.words import similarity
from grader.text import printable

MAX_ITEMS = 60  # for one question
MAX_TEXT = 5_000  # characters


def items(book: Gradebook, notebook: str, question: str) -> list[RubricItem]:
    """The items of a question: the master's in order, then those that staff added."""
    query = """SELECT id, text, points, retired FROM rubric_items
               WHERE notebook = ? AND question = ? ORDER BY position IS NULL, position, id"""
    return [RubricItem(**row) for row in book.rows(query, notebook, question)]


def add(book: Gradebook, notebook: str, question: str, text: str, points: float) -> int:
    """Add an item, unless there is one just like it, and return its id."""
    text, existing = _checked(text), items(book, notebook, question)
    for item in existing:
        if (item.text, item.points, item.retired) == (text, points, False):
            return item.id
    if len(existing) >= MAX_ITEMS:
        raise Refusal(f"A question can have {MAX_ITEMS} items. Reword one instead.")
    return book.insert(
        "rubric_items", notebook=notebook, question=question, text=text, points=points
    )


def change(
    book: Gradebook, notebook: str, old: RubricItem, new: RubricItem, *, author: str
) -> None:
    """Reword an item, change its worth or retire it. A retired one counts where it was given."""
    update = "UPDATE rubric_items SET text = ?, points = ?, retired = ? WHERE id = ?"
    book.execute(update, _checked(new.text), new.points, new.retired, old.id)
    if new.points != old.points:
        event = f'The rubric item "{old.text[:80]}" went from {old.points:g} to {new.points:g}.'
        history.log(book, None, notebook, author, event)


def notebooks_with_ticks(book: Gradebook) -> list[str]:
    """The notebooks in which some mark rests on rubric items."""
    query = """SELECT name FROM notebooks WHERE EXISTS (
                   SELECT 1 FROM attempts a JOIN marks m ON m.attempt = a.id
                   WHERE a.notebook = notebooks.name AND m.items != '[]')"""
    return book.column(query)


def follow_master(book: Gradebook, assignment: Assignment) -> None:
    """Take up what has changed in the master's rubrics. Edits made on the site stay otherwise."""
    for question in assignment.written.values():
        query = """SELECT id, position, master_text, master_points FROM rubric_items
                   WHERE notebook = ? AND question = ? AND master_text IS NOT NULL
                   ORDER BY position IS NULL, position"""
        rows = book.rows(query, assignment.name, question.name)
        stored = {row["id"]: RubricBullet(row["master_points"], row["master_text"]) for row in rows}
        gone = {row["id"] for row in rows if row["position"] is None}
        if [stored[id] for id in stored if id not in gone] != list(question.rubric_items):
            with book.transaction():
                _replace(book, assignment.name, question.name, stored, gone, question.rubric_items)


def _replace(
    book: Gradebook,
    notebook: str,
    question: str,
    stored: dict[int, RubricBullet],
    gone: set[int],
    master: Sequence[RubricBullet],
) -> None:
    """`gone` are the stored items that had left the master. One that returns keeps its ticks."""
    ids = _pair_off(stored, master)
    present = {item.id: item for item in items(book, notebook, question)}
    for position, item in enumerate(master):
        if (id := ids.get(position)) is None:
            id = book.insert(
                "rubric_items",
                notebook=notebook,
                question=question,
                text=item.text,
                points=item.points,
            )
        else:
            was, now = stored[id], present[id]
            text = item.text if item.text != was.text else now.text
            points = item.points if item.points != was.points else now.points
            new = RubricItem(id, text, points, now.retired and id not in gone)
            change(book, notebook, now, new, author="the master")
        update = """UPDATE rubric_items SET position = ?, master_text = ?, master_points = ?
                    WHERE id = ?"""
        book.execute(update, position, item.text, item.points, id)
    for id in stored.keys() - ids.values():
        book.execute("UPDATE rubric_items SET position = NULL, retired = 1 WHERE id = ?", id)


def _pair_off(stored: dict[int, RubricBullet], master: Sequence[RubricBullet]) -> dict[int, int]:
    """For each position in the master, the stored item that it is, reworded or not."""
    likeness = {
        (position, id): similarity(new.text, old.text)
        for position, new in enumerate(master)
        for id, old in stored.items()
    }
    return best_pairs({pair: score for pair, score in likeness.items() if score >= 0.5})


def _checked(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT:
        raise Refusal(f"An item needs a text, of up to {MAX_TEXT:,} characters.")
    return printable(text.strip())
