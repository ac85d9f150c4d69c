"""One student's feedback. It holds nothing that is for staff alone: no flag, no other student."""

from collections.abc import Callable

from markupsafe import Markup

from grader.gradebook import Grade, Gradebook
from grader.reports import pages
from grader.reports.hand_ins import HandInView


def fragment(
    book: Gradebook, grade: Grade, query_form: Callable[[str], Markup] | None = None
) -> Markup:
    """The feedback, to go inside one of the site's pages.

    query_form: gives the form with which the student can query a part.
    """
    view = (
        HandInView(book, grade.attempt, grade.notebook) if grade.attempt and grade.result else None
    )
    return pages.render(
        "feedback.html", grade=grade, title=_title(grade), view=view, query_form=query_form
    )


def page(book: Gradebook, grade: Grade) -> str:
    """The feedback as a page that is complete in one file."""
    student = grade.student.name or grade.student.id
    return pages.whole_page(f"{_title(grade)}: {student}", fragment(book, grade))


def _title(grade: Grade) -> str:
    return grade.notebook.outline.title if grade.notebook else "Your hand-in"
