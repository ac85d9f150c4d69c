import pytest

from benchmarks.peers.assignments import nbgrader_cells, otter_cells, write_source
from grader.course import Course
from grader.importing.importer import import_notebook


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """A course with one assignment from each tool, named after the tool."""
    root = tmp_path_factory.mktemp("imported")
    for name, cells in [("nbgrader", nbgrader_cells()), ("otter", otter_cells())]:
        import_notebook(write_source(cells, root / f"source/{name}/{name}.ipynb"), root)
    return Course(root)
