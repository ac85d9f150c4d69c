"""The templates, and the words and numbers that all pages show in the same way."""

import hashlib
import re
import statistics
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader import text
from grader.gradebook import Grade, records

TEMPLATES = Path(__file__).with_name("templates")

# For each status of an exercise or a submission: its label, and its colour in the style sheet.
VERDICTS = {
    "correct": ("Correct", "good"),
    "follow_through": ("Follow-through", "good"),
    "partial": ("Partly right", "half"),
    "wrong": ("Wrong", "bad"),
    "error": ("Error", "bad"),
    "timeout": ("Too slow", "bad"),
    "delegated": ("Left to a library", "bad"),
    "unanswered": ("Unanswered", "none"),
    "graded": ("Graded", "good"),
    "pending": ("Not graded yet", "half"),
    "unreadable": ("Unreadable", "bad"),
    "unrecognised": ("Unrecognised", "bad"),
    "missing": ("Missing", "none"),
}
HIDES_FEEDBACK = (
    "This notebook is released, so the student may have read the answers. "
    "Their feedback is hidden until the extension ends."
)


def when(time: datetime) -> str:
    """Format a time as pages show it: "1 Mar 2027, 13:10 UTC"."""
    return f"{time.day} {time:%b %Y, %H:%M %Z}"


def file_name(name: str) -> str:
    """A name that is safe on any file system, and that no other name shares in any case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_.@-]{0,60}", name) and not _reserved(name):
        return name
    stem = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:40]
    return f"{stem}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def _reserved(name: str) -> bool:
    return bool(re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name))  # devices, on Windows


def feedback_path(grade: Grade) -> str:
    """Where the student's page is, within the grading folder."""
    name = file_name(grade.student.id)
    if grade.notebook:
        return f"feedback/{grade.notebook.name}/{name}.html"
    return f"feedback/{name}-{grade.attempts[0].id}.html"


def _signed(points: float) -> str:
    return f"{points:+g}".replace("-", "\N{MINUS SIGN}") if points else ""


@lru_cache(maxsize=512)  # a class's pages repeat the same rubric items
def _prose(markdown: str) -> Markup:
    from grader.reports import markup  # slow to import, and a run with nothing new needs none

    return markup.render(markdown)


def _code_spans(message: str) -> Markup:
    parts = text.printable(message).split("`")
    if len(parts) % 2 == 0:
        return Markup.escape("`".join(parts))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if i % 2 else part for i, part in enumerate(parts))


@cache
def style() -> Markup:
    """The CSS that every page carries inside it."""
    return Markup("".join(_read(name) for name in ("report.css", "markup.css")))


@cache
def template_digest() -> bytes:
    """A digest of the feedback pages' templates and CSS. When it changes, pages are rewritten."""
    sources = [style(), *map(_read, ("page.html", "parts.html", "feedback.html"))]
    return hashlib.sha256("".join(sources).encode()).digest()


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.globals.update(
    VERDICTS=VERDICTS,
    TOTAL=records.TOTAL,
    DAYS_LATE=records.DAYS_LATE,
    HIDES_FEEDBACK=HIDES_FEEDBACK,
)
environment.filters.update(
    median=statistics.median,
    signed=_signed,
    number=text.number,
    counted=text.count,
    when=when,
    prose=_prose,
    code_spans=_code_spans,
)


def render(template: str, **values: object) -> Markup:
    """Fill in one of the templates in `reports/templates`."""
    return Markup(environment.get_template(template).render(values))


def whole_page(title: str, body: Markup) -> str:
    """A page that needs no other file, and can neither run nor fetch anything."""
    return str(render("page.html", title=title, body=body, style=style()))
