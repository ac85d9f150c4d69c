"""A short term, from `build` to `export`, gives the same grades on every system.

On Linux it is taught twice: confined, and on Python for Windows under Wine. On macOS and Windows
it is taught once, unconfined. Wine shows faults of paths, encodings, pipes and locks, but it is
not Windows, and says nothing about speed.
"""

import csv
import json
import shutil
import sys
import zipfile
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from grader.execution import confinement
from tests.web.site import eventually
from tests.windows import course
from tests.windows.machines import PATIENCE, Machine, wine

pytestmark = pytest.mark.slow

EXPORT = ["export", "pluie", "--into", "roster.csv", "--to", "upload.csv", "--auto-only"]
RUN_ALL = """
import nbclient, nbformat
notebook = nbformat.read("run.ipynb", 4)
nbclient.NotebookClient(notebook, startup_timeout=600).execute()
nbformat.write(notebook, "run.ipynb")
"""


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def results(root):
    """What results.json says of each exercise, by student and notebook."""
    submissions = json.loads((root / "grading/results.json").read_bytes())["submissions"]
    return {
        (each["student"], each["notebook"]): each["exercises"]
        for each in submissions
        if each["status"] == "graded"
    }


def work_in_the_kit(machine, root, address, token):
    """Run Zoë's notebook and `submit` in a real kernel, and return what the cells showed."""
    shutil.unpack_archive(root / "kit.zip", root / "Zoë’s files")
    kit = root / "Zoë’s files/kit"
    (kit / "pluie ☂.ipynb").write_bytes(course.hand_in(root, "zoë"))
    notebook = nbformat.read(kit / "pluie ☂.ipynb", 4)
    submit = f"""import course_utils, os
assert os.path.samefile(course_utils.__path__[0], "course_utils")
os.utime("pluie ☂.ipynb")  # as saving it does
course_utils.submit({address!r}, file="pluie ☂.ipynb")"""
    notebook.cells.append(new_code_cell(submit))
    nbformat.write(notebook, kit / "run.ipynb")
    machine.run(kit, "-c", RUN_ALL, COURSE_TOKEN=token)
    return [
        "".join(output.get("text") or output["data"]["text/plain"] for output in cell.outputs)
        for cell in nbformat.read(kit / "run.ipynb", 4).cells
        if cell.get("outputs")
    ]


def teach(machine, root):
    course.write(root)
    machine.grader(root, "import", "source/imported/imported.ipynb")
    machine.grader(root, "build", "--kit", "kit.zip")
    course.write_download(root)
    both = ["--notebook", "pluie", "--notebook", "imported"]
    machine.grader(root, "grade", "class.zip", "--roster", "roster.csv", *both, *machine.options)
    machine.grader(root, "tokens", "roster", "roster.csv", "--to", "tokens.csv")
    tokens = {row["id"]: row["token"] for row in rows(root / "tokens.csv")}
    with machine.serving(root) as address:
        shown = work_in_the_kit(machine, root, address, tokens["zoë"])
        eventually(lambda: ("zoë", "pluie") in results(root), PATIENCE)
    machine.grader(root, *EXPORT)
    return SimpleNamespace(machine=machine, root=root, shown=shown)


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not (shutil.which("wine") and shutil.which("micromamba")):
        pytest.skip("needs Wine and micromamba")
    with wine(tmp_path_factory.mktemp("wine")) as machine:
        yield machine


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    machine = Machine([sys.executable], [] if confinement.available() else ["--unconfined"])
    return teach(machine, tmp_path_factory.mktemp("here") / "Cours d’été 統計")


@pytest.fixture(scope="module")
def under_wine(windows, tmp_path_factory):
    return teach(windows, tmp_path_factory.mktemp("windows") / "Cours d’été 統計")


@pytest.fixture(params=["here", "under_wine"] if sys.platform == "linux" else ["here"])
def term(request):
    return request.getfixturevalue(request.param)


def test_the_class_gets_the_grades_that_it_earned(term):
    lost = {
        (student, notebook): {
            name: each["status"] for name, each in exercises.items() if each["status"] != "correct"
        }
        for (student, notebook), exercises in results(term.root).items()
    }
    assert lost == {
        ("zoë", "pluie"): {},
        ("aux", "pluie"): {"convert": "wrong", "plot": "follow_through"},
        ("łukasz", "pluie"): {"double": "timeout"},
        ("aux", "imported"): {"spread": "wrong"},
    }


def test_check_and_submit_work_in_the_kit(term):
    *checked, submitted = term.shown
    assert sum("passes all" in text for text in checked) == 4
    assert "Handed in: pluie, for zoë." in submitted
    assert "Ready: everything is answered" in submitted


def test_the_export_has_each_name_and_grade_and_its_feedback(term):
    assert [tuple(row.values()) for row in rows(term.root / "upload.csv")] == [
        ("zoë", "Zoë Ångström", "4"),
        ("aux", "李 明", "3"),
        ("łukasz", "Łukasz Żak", "3"),
    ]
    with zipfile.ZipFile(term.root / "upload-feedback.zip") as feedback:
        pages = [feedback.read(name).decode() for name in feedback.namelist()]
    assert len(pages) == 3
    assert sum("1 cm ≠ 0.1 mm." in page for page in pages) == 1


if sys.platform == "linux":

    def test_every_score_and_message_is_the_same_as_on_linux(here, under_wine):
        assert results(under_wine.root) == results(here.root)

    def test_the_same_notebooks_are_released_as_on_linux(here, under_wine):
        def released(root):
            return {path.name: path.read_bytes() for path in root.glob("notebooks/**/*.*")}

        assert released(under_wine.root) == released(here.root)

    def test_it_is_python_for_windows_and_does_not_default_to_utf8(windows, tmp_path):
        program = "import locale, sys; print(sys.platform, locale.getpreferredencoding())"
        assert windows.run(tmp_path, "-c", program).split() == ["win32", "cp1252"]

    def test_a_file_that_is_open_in_excel_is_named_and_left_as_it_was(under_wine):
        root, before = under_wine.root, (under_wine.root / "upload.csv").read_bytes()
        program = "held = open('upload.csv'); from grader.cli import main; main()"
        said = under_wine.machine.run(root, "-c", program, *EXPORT, status=3)
        assert "upload.csv is read-only, or open in a program such as Excel" in said
        assert (root / "upload.csv").read_bytes() == before
