import csv
from contextlib import chdir

import pytest

from grader.gradebook import Gradebook
from grader.web.background import BackgroundGrader
from tests.gradebook import tiny
from tests.web.site import Site, grader, serving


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
    (warm_worker.directory.parent / "course.toml").write_text('timezone = "UTC"')
    with Gradebook(warm_worker.directory, warm_worker.course) as book:
        with book.transaction():
            book.sql.execute("PRAGMA defer_foreign_keys = ON")
            for (table,) in book.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
                book.sql.execute(f"DELETE FROM {table}")
            book.tie_to(warm_worker.directory.parent)
        book.read_policy()
        yield Site(book, warm_worker)


@pytest.fixture
def edit(warm_worker):
    """Changes a file of the shared course, until the test ends."""
    originals = {}

    def change(name, old, new):
        path = warm_worker.directory.parent / name
        originals.setdefault(path, path.read_text())
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    yield change
    for path, text in originals.items():
        path.write_text(text)


@pytest.fixture
def course(tmp_path):
    """The real `grader serve` on the tiny course, with `tokens` for two students."""
    tiny.write_course(tmp_path)
    tiny.tighten_checks(tmp_path)
    (tmp_path / "roster.csv").write_text("id,name\nada,Ada Byron\nbob,Bob Stone\n")
    grader(tmp_path, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    rows = csv.DictReader((tmp_path / "tokens.csv").read_text("utf-8-sig").splitlines())
    with serving(tmp_path) as server:
        server.tokens = {row["id"]: row["token"] for row in rows}
        yield server
