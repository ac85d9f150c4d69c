"""Comments that markers keep, to give again to other answers."""

from msgspec import Struct

from grader.gradebook.book import Gradebook


class Comment(Struct, frozen=True):
    """A kept comment, with the points that went with it."""

    id: int
    text: str
    points: float | None


def kept(book: Gradebook, notebook: str, question: str) -> list[Comment]:
    """The comments for one question, oldest first."""
    query = "SELECT id, text, points FROM comments WHERE notebook = ? AND question = ? ORDER BY id"
    return [Comment(**row) for row in book.rows(query, notebook, question)]


def keep(book: Gradebook, notebook: str, question: str, text: str, points: float) -> None:
    """Add a comment to the list."""
    book.replace("comments", notebook=notebook, question=question, text=text, points=points)


def forget(book: Gradebook, id: int) -> None:
    """Take a comment off the list. Marks that used it keep it."""
    book.execute("DELETE FROM comments WHERE id = ?", id)
