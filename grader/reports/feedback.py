"""One student's feedback. It holds nothing that is for staff alone: no flag, no other student."""

from markupsafe import Markup

from grader.gradebook import Grade, Gradebook, gradings
from grader.reports import pages


def fragment(book: Gradebook, grade: Grade) -> Markup:
    """The feedback, to go inside one of the site's pages."""
    answers = {}
    if grade.notebook and grade.attempt and grade.written:
        answers = gradings.answers(book, grade.notebook.grading, grade.attempt.work)
    return pages.render("feedback.html", grade=grade, title=_title(grade), answers=answers)


def page(book: Gradebook, grade: Grade) -> str:
    """The feedback as a page that is complete in one file."""
    student = grade.student.name or grade.student.id
    return pages.whole_page(f"{_title(grade)}: {student}", fragment(book, grade))


def _title(grade: Grade) -> str:
    return grade.notebook.outline.title if grade.notebook else "Your hand-in"
