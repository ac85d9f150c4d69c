"""Two cores against one, a class ten times the size, and its pages in a browser."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.classes import CORES, COURSE, grade, make_class
from benchmarks.site import serving, token
from benchmarks.table import Bound, Row
from grader.course import Assignment
from grader.gradebook import Gradebook, sessions
from grader.web.access import COOKIE


def measure(scratch: Path, quick: bool) -> Iterator[Row | Bound]:
    assignment, size = COURSE.assignment("03"), 5 if quick else 500
    # Without illustrations, or the files and the gradebook would take gigabytes.
    make_class(assignment, size, scratch / "small", "functions only")
    make_class(assignment, 10 * size, scratch / "large", "functions only")

    small = grade(scratch / "small", scratch / "two cores")
    if len(CORES) == 2:
        one = grade(scratch / "small", scratch / "one core", CORES[:1])
        yield Row(f"03, class of {size}, two cores", small.wall, "one core", one.wall, 1.8, "s")

    large = grade(scratch / "large", scratch / "grading")
    what = f"{10 * size:,} submissions against {size}"
    times = f"{large.wall:.0f} s, {small.wall:.1f} s"
    yield Bound(f"{what}, time ({times})", large.wall / small.wall, 11, "times")
    memory = f"{large.megabytes:.0f} MB, {small.megabytes:.0f} MB"
    yield Bound(f"{what}, memory ({memory})", large.megabytes / small.megabytes, 1.3, "times")
    for page, seconds in _open_pages(assignment, scratch / "grading"):
        yield Bound(f"{10 * size:,} submissions, opening {page}", seconds, 1, "s")


def _open_pages(assignment: Assignment, grading: Path) -> Iterator[tuple[str, float]]:
    with Gradebook(grading) as book:
        secret = sessions.begin(book, token(grading, "staff", "benchmark"))
    with serving(grading) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page()
        tab.context.add_cookies([{"name": COOKIE, "value": secret, "url": address}])
        tab.goto(f"{address}/sign-in")  # the browser's own start is not the page's
        notebook = f"{address}/staff/notebooks/{assignment.name}"
        marking = f"{notebook}/mark/{next(iter(assignment.written))}"
        for page, url in {
            "the report file": (grading / "index.html").as_uri(),
            "the staff's home page": f"{address}/staff/",
            "the class table": notebook,
            "the flagged work": f"{notebook}/flags",
            "the term": f"{address}/staff/term",
            "release and export": f"{notebook}/finish",
            "the next answer to mark": f"{marking}/next",
        }.items():
            start = time.perf_counter()
            response = tab.goto(url)
            seconds = time.perf_counter() - start
            if not (response and response.ok) or "sign-in" in tab.url:
                raise RuntimeError(f"{url} did not open.")
            yield page, seconds
