from contextlib import chdir

import pytest

from grader.gradebook import Gradebook
from grader.web.background import BackgroundGrader
from tests.gradebook import tiny
from tests.web.site import Site


@pytest.fixture(scope="session")
def warm_worker(tmp_path_factory):
    """One real pool for all the tests: starting it is what takes the time."""
    root = tmp_path_factory.mktemp("course")
    tiny.write_course(root)
    tiny.tighten_checks(root)
    with chdir(root):
        Gradebook(root / "grading", create=True).close()
    with (
        Gradebook(root / "grading") as book,
        BackgroundGrader(book, 2) as worker,
    ):
        yield worker


@pytest.fixture
def site(warm_worker):
    with Gradebook(warm_worker.directory, warm_worker.course) as book:
        with book.transaction():
            book.sql.execute("PRAGMA defer_foreign_keys = ON")
            for (table,) in book.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
                book.sql.execute(f"DELETE FROM {table}")
            book.tie_to(warm_worker.directory.parent)
        (book.course.root / "course.toml").write_text('timezone = "UTC"')
        book.read_policy()
        yield Site(book, warm_worker)
