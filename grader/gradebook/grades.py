"""Derives each student's grade from attempts, results and staff decisions. Every view uses it."""

from collections.abc import Iterator
from sqlite3 import Row

from msgspec.structs import replace

from grader.gradebook import attempts, choice, flags, queries
from grader.gradebook.book import Gradebook
from grader.gradebook.records import (
    ATTEMPT,
    DAYS_LATE,
    Attempt,
    Grade,
    Mark,
    Notebook,
    Override,
    Student,
    WrittenAnswer,
)


def class_grades(book: Gradebook, notebook: str | None = None) -> Iterator[Grade]:
    """The class, one at a time and as of one moment: for a notebook, or for all that came in."""
    with book.transaction(write=False):
        students = book.students()
        named = [each for each in book.notebooks().values() if each.name == notebook]
        for each in named if notebook else handed_in(book):
            expected = _expected(book, students, each.name)
            for page in queries.pages(book, each.name, students):
                if page.attempts or page.overrides or page.student.id in expected:
                    yield _derive(book, each, page)
        if notebook is None:
            yield from unplaced(book)


def _expected(book: Gradebook, students: list[Student], notebook: str) -> set[str]:
    """Who is missing if they have no file. Stray files alone do not set a notebook for all."""
    query = "SELECT 1 FROM attempts WHERE {} = ?"
    asked_for = book.value(query.format("coalesce(meant_for, notebook)"), notebook)
    if not asked_for and book.value(query.format("notebook"), notebook):
        return set()
    aliased = book.rows("SELECT student FROM aliased WHERE notebook = ?", notebook)
    enrolled = {s.id for s in students if s.on_roster and s.only_for == notebook}  # by Moodle
    enrolled = enrolled or {s.id for s in students if s.on_roster and not s.only_for}
    return enrolled - {id for (id,) in aliased}


def handed_in(book: Gradebook) -> list[Notebook]:
    """The notebooks that anyone has handed in."""
    rows = book.rows("SELECT DISTINCT notebook, meant_for FROM attempts")
    return [each for name, each in book.notebooks().items() if any(name in row for row in rows)]


def unplaced(book: Gradebook) -> Iterator[Grade]:
    """Files that could not be graded, and that nothing ties to a notebook."""
    query = "SELECT id FROM attempts WHERE notebook IS NULL AND meant_for IS NULL ORDER BY student"
    for (id,) in book.rows(query):
        attempt = attempts.get(book, id)
        yield Grade(
            student=book.student(attempt.student),
            notebook=None,
            status=attempt.status,
            reason=attempt.reason,
            attempt=attempt,
            attempts=[attempt],
        )


def grade_of(book: Gradebook, student: str, notebook: str) -> Grade:
    """One student's grade. The notebook is given by its full name."""
    if notebook not in book.notebooks():
        attempts.introduce(book, book.course.assignment(notebook))
    with book.transaction(write=False):
        [page] = queries.pages(book, notebook, [book.student(student)])
        return _derive(book, book.notebooks()[notebook], page)


def _derive(book: Gradebook, notebook: Notebook, page: queries.Page) -> Grade:
    outline, theirs = notebook.outline, [attempts.from_row(book, row) for row in page.attempts]
    overrides = {part: Override(*rest) for _, part, *rest in page.overrides}
    contenders = choice.contenders(theirs, notebook.name)
    attempt = _counting(theirs, contenders, overrides)
    points = {
        name: most for name, most in outline.exercises.items() if name not in notebook.dropped
    }

    deadline, extension = book.policy.deadlines.get(notebook.name), None
    for _, until, reason, _ in page.extensions:
        deadline, extension = book.policy.local(until, notebook.name), reason
    days_late = 0
    if DAYS_LATE in overrides:
        days_late = int(overrides[DAYS_LATE].value)
    elif attempt and attempt.time and deadline:
        days_late = book.policy.late.days(attempt.time, deadline)

    auto, written = None, {}
    if attempt and attempt.result:
        scores = attempt.result.exercises
        auto = sum(
            min(overrides[name].value, most) if name in overrides else scores[name].score
            for name, most in points.items()
        )
        written = _written(notebook, attempt, page.marks)

    found = Grade(
        student=page.student,
        notebook=notebook,
        status=attempt.status if attempt else "missing",
        reason=attempt.reason if attempt else _why_missing(theirs),
        attempt=attempt,
        attempts=theirs,
        overrides=overrides,
        written=written,
        deadline=deadline,
        extension=extension,
        days_late=days_late,
        late_percent=book.policy.late.percent(days_late),
        auto=auto,
        max_auto=sum(points.values()),
        max_written=sum(
            q.points for name, q in outline.written.items() if name not in notebook.dropped
        ),
    )
    raised = flags.raised(book, found, contenders)
    return replace(found, flags=raised) if raised else found


def _counting(
    theirs: list[Attempt], contenders: list[Attempt], overrides: dict[str, Override]
) -> Attempt | None:
    for attempt in theirs:
        if ATTEMPT in overrides and attempt.id == overrides[ATTEMPT].value:
            return attempt
    broken = [attempt for attempt in theirs if attempt.notebook is None]
    damaged = [attempt for attempt in broken if ".ipynb" in attempt.file.lower()]
    # A blank beside a damaged notebook: the work is in the damaged one, so this is no zero.
    if contenders and not (contenders[0].blank and damaged):
        return choice.best(contenders)
    return (damaged or broken)[-1] if broken else None


def _why_missing(theirs: list[Attempt]) -> str:
    if theirs:
        return f"{theirs[-1].file} is work for another notebook: {theirs[-1].notebook}."
    return "Nothing was handed in."


def _written(notebook: Notebook, attempt: Attempt, rows: list[Row]) -> dict[str, WrittenAnswer]:
    marks = {name: Mark(*rest) for _, name, *rest in rows}  # the highest revision is the last
    written = {}
    for name, question in notebook.outline.written.items():
        if name not in notebook.dropped:
            answer, mark = attempt.answers.get(name), marks.get(name)
            changed = mark is not None and (
                mark.answer != answer or (answer is None and mark.sha256 != attempt.sha256)
            )
            written[name] = WrittenAnswer(question.title, question.points, answer, mark, changed)
    return written
