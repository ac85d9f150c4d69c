import pytest

from benchmarks.peers.assignments import nbgrader_cells, otter_cells, write_files, write_source
from grader.assessment import Assessment
from grader.authoring import made_up
from grader.course import Course
from grader.importing.importer import import_notebook
from grader.records import Cell
from grader.scoring.pool import Pool


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """A course with one assignment from each tool, named after the tool."""
    root = tmp_path_factory.mktemp("imported")
    for name, cells in [("nbgrader", nbgrader_cells()), ("otter", otter_cells())]:
        import_notebook(write_source(cells, root / f"source/{name}/{name}.ipynb"), root)
    return Course(root)


@pytest.fixture
def work(imported):
    """The released cells of one of those assignments, with these answers in them."""

    def cells(tool, answers):
        def answer(cell):
            return next(
                (text for clue, text in answers.items() if clue in cell.source), cell.source
            )

        released = imported.assignments[tool].released
        return [Cell(cell.kind, answer(cell)) for cell in released if cell.source]

    return cells


@pytest.fixture
def bring(tmp_path):
    """Import cells from `source/work/`, with other files given by their paths from the course."""

    def bring(cells, files=None):
        source = write_source(cells, tmp_path / "source/work/work.ipynb")
        write_files(files or {}, tmp_path)
        return import_notebook(source, tmp_path)

    return bring


@pytest.fixture(scope="session")
def assess():
    """Grade a list of cells, or a file, in a confined process."""
    with Pool("seed", jobs=1) as pool:

        def assess(assignment, work, beside=None):
            data = work if isinstance(work, bytes) else made_up.as_file(work)
            return Assessment(pool, assignment, data, beside or {}).result()

        yield assess
