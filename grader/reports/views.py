"""Writes the grading folder's views in one pass over the class. Unchanged files are left alone."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from filelock import FileLock

from grader.files import replacing
from grader.gradebook import Grade, Gradebook, class_grades
from grader.reports import feedback, hand_ins, pages, tables
from grader.reports.overview import Overview

PAGE_LENGTH = 500  # students; a browser takes seconds to lay out a table of thousands


def write(book: Gradebook) -> list[Overview]:
    """Bring every view up to date, and return an overview of each notebook."""
    overviews: dict[str | None, Overview] = {}
    sheet = tables.GradesFile()
    with FileLock(book.directory / ".views.lock"), book.transaction(write=False):
        with replacing(book.directory / "results.json") as results:
            results.write('{"submissions": [')
            for position, grade in enumerate(class_grades(book)):
                entry = tables.entry(grade)
                results.write((",\n" if position else "\n") + msgspec.json.encode(entry).decode())
                sheet.add(grade, entry)
                _write_feedback(book, grade)
                if entry["notebook"] not in overviews:
                    overviews[entry["notebook"]] = Overview(grade.notebook)
                overviews[entry["notebook"]].add(grade)
            results.write("\n]}\n")
        _write_report(book, list(overviews.values()))
        _sweep(book.directory, list(overviews.values()))
        # Last, since on Windows it cannot be replaced while a spreadsheet has it open.
        with replacing(book.directory / "grades.csv") as grades:
            sheet.write(grades)
    return list(overviews.values())


def _write_feedback(book: Gradebook, grade: Grade) -> None:
    """A page ends with a hash of what it shows, which spares rendering it again."""
    path = book.directory / pages.feedback_path(grade)
    digest = hashlib.sha256(pages.template_digest() + msgspec.json.encode(grade)).hexdigest()
    stamp = f"<!-- {digest} -->\n"
    with suppress(FileNotFoundError):
        if path.read_bytes().endswith(stamp.encode()):
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(feedback.page(book, grade) + stamp)


def _write_report(book: Gradebook, overviews: list[Overview]) -> None:
    sample_of = partial(hand_ins.exercise, book)

    def save(name: str, template: str, **values: object) -> None:
        body = pages.render(template, PAGE_LENGTH=PAGE_LENGTH, sample_of=sample_of, **values)
        with replacing(book.directory / name) as file:
            file.write(pages.whole_page("Class report", body))

    for overview in overviews:
        for start in range(PAGE_LENGTH, len(overview.rows), PAGE_LENGTH):
            name = f"index-{overview.name}-{start + 1}.html"
            save(name, "students.html", overview=overview, start=start)
    save("index.html", "report.html", overviews=overviews)


def _sweep(directory: Path, overviews: list[Overview]) -> None:
    """Remove the pages of grades that no longer exist, as when a student leaves the roster."""
    current = {row.link for overview in overviews for row in overview.rows}
    for path in directory.glob("feedback/**/*.html"):
        stale = path.relative_to(directory).as_posix() not in current
        if stale and path.read_bytes().endswith(b" -->\n"):
            path.unlink()
