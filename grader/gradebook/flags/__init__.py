"""What a person should look at before a grade leaves the gradebook.

Flags are derived with the grade and never stored; only decisions about them are.
"""

from collections.abc import Iterator

from grader.gradebook.book import Gradebook
from grader.gradebook.flags import attempts, copies, overtaken, scores
from grader.gradebook.records import Flag, Grade


def raised(book: Gradebook, grade: Grade) -> Iterator[Flag]:
    """Every flag on this grade, decided or not."""
    yield from copies.raised(book, grade)
    yield from scores.raised(grade)
    yield from attempts.raised(book.policy.late, grade)
    yield from overtaken.raised(grade)
