"""`grader lab`, practice notebooks, and what happens when one is handed in."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.authoring.practice import as_text, practice_notebook
from grader.cli import main
from grader.course import Course
from grader.inspection import inspect_hand_in
from tests.conftest import ROOT
from tests.jupyterlab import run_all
from tests.web.site import eventually

CELLS = [
    new_markdown_cell("# Doubling"),
    new_code_cell("from course_utils import check"),
    new_code_cell(
        "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION\n\n\n"
        "check(double)"
    ),
    new_code_cell(
        '### BEGIN SOLUTION\nparity = "b"\n# Twice a whole number is even.\n### END SOLUTION\n\n'
        'check("parity")'
    ),
    new_markdown_cell("### Written question: Twice over (2 points)\nWhat is doubling twice?"),
    new_markdown_cell(
        "### BEGIN SOLUTION\nIt is $4x$.\n\n**Rubric**\n- 2 points: says four.\n### END SOLUTION"
    ),
]
CHECKS = """import pytest

from grader.checks import assert_same

EXERCISES = {"parity": {"choices": ["a", "b"]}}


@pytest.mark.public
def test_double(student, solution):
    assert_same(student.double(3), solution.double(3))


def test_parity(student, solution):
    assert_same(student.parity, solution.parity)
"""


def grader(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "solutions/checks").mkdir(parents=True)
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=CELLS, metadata=metadata), root / "solutions/twice.ipynb")
    (root / "solutions/checks/test_twice.py").write_text(CHECKS)
    subprocess.run([sys.executable, "-m", "grader", "build"], cwd=root, check=True)
    return root


@pytest.fixture
def mine(built, tmp_path, monkeypatch):
    """The learner's notebook, after a first `grader lab` in a copy of the course."""
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "course"))
    grader("lab", "--no-start")
    return tmp_path / "course/practice/twice.ipynb"


def pull_new_edition(root):
    for folder in ("solutions", "notebooks"):
        edit(root / folder / "twice.ipynb", "# Doubling", "# Doubling again")
    edit(root / "notebooks/examples/twice.json", '"cells": [', '"cells": [7, ')


def test_an_untouched_notebook_is_brought_up_to_date_even_if_it_was_run(mine):
    notebook = nbformat.read(mine, 4)
    notebook.cells[2].execution_count = 1
    notebook.cells.append(new_code_cell(""))  # as Shift+Enter leaves at the end
    nbformat.write(notebook, mine)
    run = mine.read_bytes()
    assert "edition" not in grader("lab", "--no-start")
    assert mine.read_bytes() == run

    pull_new_edition(mine.parents[1])
    assert "now the newest edition" in grader("lab", "--no-start")
    assert "Doubling again" in mine.read_text()
    assert '"cells": [7, ' in (mine.parent / "examples/twice.json").read_text()


def test_a_worked_notebook_stays_with_its_examples_until_it_is_renamed(mine):
    edit(mine, "raise NotImplementedError", "return 2 * x")
    examples = mine.parent / "examples/twice.json"
    before = mine.read_bytes(), examples.read_bytes()
    assert "edition" not in grader("lab", "--no-start")

    pull_new_edition(mine.parents[1])
    assert "has a newer edition" in grader("lab", "--no-start")
    assert (mine.read_bytes(), examples.read_bytes()) == before

    kept = mine.rename(mine.with_name("mine.ipynb"))
    grader("lab", "--no-start")
    assert "Doubling again" in mine.read_text() and kept.read_bytes() == before[0]


@pytest.mark.parametrize("data", [b"", b'{"cells": [', b"[]", b"\xff\xfe", b'{"metadata": {}}'])
def test_any_other_file_of_that_name_is_left_alone(mine, data):
    mine.write_bytes(data)
    assert "stays as it is" in grader("lab", "--no-start")
    assert mine.read_bytes() == data


def test_git_never_meets_the_copies(mine):
    subprocess.run(["git", "init", "--quiet"], check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain"], text=True)
    assert "notebooks" in listed and "practice" not in listed


@pytest.mark.parametrize("folder", [".", "notebooks", "solutions/mine"])
def test_the_answers_are_not_written_into_the_course(mine, folder):
    assert "holds the course itself" in grader("lab", "--no-start", "--folder", folder, status=1)


def test_a_master_that_was_not_built_is_named(mine):
    edit(mine.parents[1] / "solutions/twice.ipynb", "# Doubling", "# Doubling again")
    assert "grader build twice" in grader("lab", "--no-start")


def test_the_packaged_course_needs_no_solutions_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "left out" not in grader("lab", "--no-start")
    for assignment in Course(ROOT).assignments.values():
        notebook = json.loads((tmp_path / "practice" / assignment.path.name).read_bytes())
        nbformat.validate(notebook)
        texts = ["".join(cell["source"]) for cell in notebook["cells"]]
        folded = "\n".join(text for text in texts if text.startswith("<details><summary><b>Model"))
        for question in assignment.written.values():
            assert question.rubric.split("\n")[0] in folded
        for exercise in assignment.exercises.values():
            if not (exercise.choices or exercise.name == "student_id"):
                lines = assignment.master[exercise.cell].inside(exercise.regions[0])
                assert "\n".join(lines) in folded
    assert "--kit" in grader("build", "--practice", status=2)
    grader("build", "03", "--kit", "alone.zip", "--practice")
    assert b"Model answer" in zipfile.ZipFile("alone.zip").read(
        "alone/03_logistic_likelihood.ipynb"
    )


def test_check_gives_verdict_and_reason_only_in_the_practice_notebook(mine, capsys):
    shutil.copy(mine.parents[1] / "notebooks/twice.ipynb", mine.with_name("credit.ipynb"))
    os.chdir(mine.parent)

    def verdict(path, answer):
        namespace = {}
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                exec(cell.source.replace("parity = None", f"parity = {answer!r}"), namespace)
        return capsys.readouterr().out.splitlines()[-1].removeprefix("parity: ")

    assert verdict(mine, "(B)") == '"b" is right. Twice a whole number is even.'
    assert verdict(mine, "a") == '"a" is not the answer. Twice a whole number is even.'
    assert verdict(mine, None) == "not answered yet."
    assert verdict(mine, "z").startswith("Answer with one of")
    assert verdict("credit.ipynb", "a") == verdict("credit.ipynb", "b")
    assert "even" not in verdict("credit.ipynb", "b")


@pytest.mark.parametrize("removed", ["nothing", "the metadata", "the added cells"])
def test_a_practice_notebook_is_known_when_it_is_handed_in(built, removed):
    course = Course(built)
    assignment = course.assignment("twice")
    notebook = practice_notebook(course, assignment)
    if removed == "the metadata":
        notebook["metadata"] = {}
    if removed == "the added cells":
        notebook["cells"] = [c for c in notebook["cells"] if not c["id"].startswith("practice")]
    found = inspect_hand_in(assignment, as_text(notebook).encode(), {})
    assert any("practice" in trace for trace in found.master_traces)


@pytest.mark.slow
def test_a_practice_notebook_earns_only_what_was_answered_and_is_flagged(mine):
    edit(mine, "raise NotImplementedError", "return 2 * x")
    subprocess.run([sys.executable, "-m", "grader", "grade", mine], check=True)
    results = (mine.parents[1] / "grading/results.json").read_text()
    assert json.loads(results)["submissions"][0]["score"] == 1
    assert "master_copy" in grader("status")


@pytest.mark.slow
def test_lab_starts_jupyterlab_in_the_folder_and_prints_its_address(mine, browser, tmp_path):
    edit(mine, "parity = None", "parity = 'a'")
    log, home = tmp_path / "log", str(tmp_path / "jupyter")
    command = [sys.executable, "-m", "grader", "lab", "--", "--no-browser", "--allow-root"]
    command += ["--port=0", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    env = os.environ | {"JUPYTER_CONFIG_DIR": home, "JUPYTER_DATA_DIR": home}
    with log.open("w") as errors, subprocess.Popen(command, env=env, stderr=errors) as server:
        try:
            address = r"(http://\S+:[1-9]\d*/lab)(\?\S+)"
            found = eventually(lambda: re.search(address, log.read_text()))
            page = browser.new_page(viewport={"width": 1200, "height": 1400})
            page.set_default_timeout(120_000)
            page.goto(f"{found[1]}/tree/twice.ipynb{found[2]}")
            page.get_by_text("| Idle").wait_for()
            run_all(page)
            page.get_by_text("is not the answer. Twice a whole number is even.").wait_for()
            rubric = page.locator(".jp-RenderedMarkdown li", has_text="says four")
            assert not rubric.is_visible()
            page.locator("summary", has_text="how to mark yours").click()
            assert rubric.is_visible()
        finally:
            server.terminate()
