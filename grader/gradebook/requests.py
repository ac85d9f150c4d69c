"""Regrade requests: a student queries one exercise or question, and staff reply."""

from datetime import UTC, datetime

from grader.errors import Refusal
from grader.gradebook import history, staff
from grader.gradebook.book import Gradebook
from grader.gradebook.grades import grade_of
from grader.gradebook.queries import REQUESTS
from grader.gradebook.records import Grade, Request
from grader.text import printable

MAX_TEXT = 3_000  # characters, of a request or a reply


def get(book: Gradebook, id: int) -> Request:
    """A request by its id."""
    for row in book.rows(f"{REQUESTS} WHERE r.id = ?", id):
        return Request(**row)
    raise Refusal(f"There is no request {id}.")


def waiting(book: Gradebook) -> list[Request]:
    """The queue: all that have no reply, oldest first."""
    return [Request(**row) for row in book.rows(f"{REQUESTS} WHERE r.reply IS NULL ORDER BY r.id")]


def ask(book: Gradebook, grade: Grade, part: str, text: str) -> None:
    """Record a student's query. Each part can be queried once."""
    assert grade.notebook
    if grade.result is None or part not in [*grade.notebook.exercises, *grade.written]:
        raise Refusal("That is not among the parts that were graded.")
    person, name = grade.student.person, grade.notebook.name
    with book.transaction():
        if earlier := grade_of(book, person, name).requests.get(part):
            if earlier.text == _checked(text):  # the form was sent twice
                return
            raise Refusal("This has been queried already. Speak to your teacher about any more.")
        book.insert("requests", identity=person, notebook=name, part=part, text=_checked(text))
        history.log(book, person, name, grade.student.id, f"Queried {part}: {text}")


def answer(book: Gradebook, id: int, reply: str, points: float | None, *, author: str) -> None:
    """Reply to a request and, if `points` differ from the present ones, give those."""
    with book.transaction():
        request = get(book, id)
        if request.reply is not None:
            raise staff.Stale(f"{request.replied_by} has meanwhile replied: {request.reply}")
        update = "UPDATE requests SET reply = ?, replied_by = ?, replied_at = ? WHERE id = ?"
        book.execute(update, _checked(reply), author, datetime.now(UTC).isoformat(), id)
        event = f"Replied about {request.part}: {reply}"
        history.log(book, request.person, request.notebook, author, event)
        grade = grade_of(book, request.person, request.notebook)
        if points is not None and points != grade.points_for(request.part):
            _give(book, grade, request, points, author)


def _give(book: Gradebook, grade: Grade, request: Request, points: float, author: str) -> None:
    written = grade.written.get(request.part)
    if written is None or grade.attempt is None:
        reason = "After your request."
        staff.override(
            book, request.person, request.notebook, request.part, points, reason, author=author
        )
        return
    kept = written.mark.items if written.mark else []
    staff.mark(
        book,
        grade.attempt.id,
        request.part,
        points - sum(item.points for item in kept),
        written.mark.comment if written.mark else "",
        items=[item.id for item in kept],
        author=author,
        revision=written.revision,
    )


def _checked(text: str) -> str:
    text = printable("\n".join(text.strip().splitlines()))
    if not 0 < len(text) <= MAX_TEXT:
        raise Refusal(f"Write something, in up to {MAX_TEXT:,} characters.")
    return text
