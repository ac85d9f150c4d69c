"""One student's feedback. It holds nothing that is for staff alone: no flag, no other student."""

from markupsafe import Markup

from grader.gradebook import Standing
from grader.reports import pages


def fragment(standing: Standing) -> Markup:
    return pages.render("feedback.html", standing=standing, title=_title(standing))


def page(standing: Standing) -> str:
    student = standing.student.name or standing.student.id
    return pages.whole_page(f"{_title(standing)}: {student}", fragment(standing))


def _title(standing: Standing) -> str:
    return standing.notebook.outline.title if standing.notebook else "Your hand-in"
