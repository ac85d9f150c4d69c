"""One student's feedback. It holds nothing that is for staff alone: no flag, no other student."""

from markupsafe import Markup

from grader.gradebook import Grade
from grader.reports import pages


def fragment(grade: Grade) -> Markup:
    return pages.render("feedback.html", grade=grade, title=_title(grade))


def page(grade: Grade) -> str:
    student = grade.student.name or grade.student.id
    return pages.whole_page(f"{_title(grade)}: {student}", fragment(grade))


def _title(grade: Grade) -> str:
    return grade.notebook.outline.title if grade.notebook else "Your hand-in"
