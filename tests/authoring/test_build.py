import os
import zipfile

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course import Course
from tests.authoring.own import CELLS, CHECKS, write
from tests.conftest import ROOT

SETUP, ACCOUNT, TOTALS, LARGEST = CELLS


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, ["build", *words])


SLIPS = {
    "no end marker": (
        [SETUP, ACCOUNT, TOTALS.replace("### END SOLUTION", ""), LARGEST],
        CHECKS,
        "cell 4, line 1: add the missing ### END",
    ),
    "no begin marker": (
        [SETUP, ACCOUNT, TOTALS.replace("### BEGIN SOLUTION", ""), LARGEST],
        CHECKS,
        "cell 4, line 3: add the missing ### BEGIN",
    ),
    "misspelt markers": (
        [SETUP, ACCOUNT, TOTALS.replace(" SOLUTION", "_SOLUTION"), LARGEST],
        CHECKS,
        "cell 4, line 1: put the marker",
    ),
    "a name used twice": ([*CELLS, TOTALS], CHECKS, "cell 6: `totals` is already an exercise"),
    "a check that the blank passes": (
        CELLS,
        CHECKS.replace("largest == 7", "largest != 0"),
        "cell 5: a blank answer to `largest` earns marks",
    ),
    "a solution that fails": (
        CELLS,
        CHECKS.replace("== 7", "== 8"),
        "cell 5: the solution to `largest` fails test_largest",
    ),
    "a skipped check": (
        CELLS,
        CHECKS.replace("def test_largest", "@pytest.mark.skip\ndef test_largest"),
        "cell 5: the solution to `largest` fails",
    ),
    "a solution that raises": ([*CELLS, "1 / 0"], CHECKS, "cell 6, line 1: the solution raises"),
    "no check": (
        CELLS,
        CHECKS[: CHECKS.index("def test_largest")],
        "cell 5: `largest` has no check",
    ),
    "a lecture cell that needs an answer": (
        [*CELLS, "print(largest + 1)"],
        CHECKS,
        "cell 6: with nothing answered",
    ),
}


@pytest.mark.parametrize(("cells", "checks", "words"), SLIPS.values(), ids=SLIPS)
def test_an_authors_slip_stops_the_build_and_is_placed(build, tmp_path, cells, checks, words):
    write(tmp_path, cells, checks)
    result = build()
    assert result.exit_code == 1 and f"money.ipynb, {words}" in result.output
    assert not (tmp_path / "notebooks").exists()


def test_check_fails_until_the_notebooks_are_built_again(build, tmp_path):
    write(tmp_path)
    assert [build(*words).exit_code for words in (["--check"], [], ["--check"])] == [1, 0, 0]
    write(tmp_path, [*CELLS, "# one more cell"])
    assert "out of date" in build("--check").output


def test_building_leaves_later_kernels_their_own_way_of_drawing(build, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    write(tmp_path)
    assert build().exit_code == 0
    assert "MPLBACKEND" not in os.environ


def test_a_notebook_that_someone_worked_in_is_not_overwritten(build, tmp_path):
    write(tmp_path)
    build()
    path = tmp_path / "notebooks/money.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[3].source = "totals = 'an hour of work'"
    nbformat.write(notebook, path)
    assert "Someone has worked in" in build().output
    assert "an hour of work" in path.read_text()


def test_an_output_that_stems_from_an_answer_is_not_released(build, tmp_path):
    write(tmp_path, [*CELLS, "shown = largest", "print(shown)", "print(len(sales))"])
    master = tmp_path / "solutions/money.ipynb"
    notebook = nbformat.read(master, 4)
    for cell in notebook.cells[-3:]:
        cell.metadata.tags = ["illustration"]
        cell.outputs = [nbformat.v4.new_output("stream", text="7")]
    nbformat.write(notebook, master)
    build()
    released = nbformat.read(tmp_path / "notebooks/money.ipynb", 4)
    assert [len(cell.outputs) for cell in released.cells[-3:]] == [0, 0, 1]


def test_a_withdrawn_data_file_stays_out_of_the_kit(build, tmp_path):
    write(tmp_path)
    (answers := tmp_path / "solutions/data/answers.csv").write_text("7")
    build()
    answers.unlink()
    build("--kit", "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        assert [name for name in kit.namelist() if "kit/data" in name] == ["kit/data/sales.csv"]


def test_the_kit_holds_the_chosen_notebook_and_no_solution_check_or_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    result = CliRunner().invoke(
        main, ["build", "--check", "03", "--kit", str(tmp_path / "kit.zip")]
    )
    assert result.exit_code == 0, result.output
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        names = [name for name in kit.namelist() if "/course_utils/" not in name]
        _, terms = (ROOT / "LICENSE").read_bytes().split(b"Redistribution and use", 1)
        assert kit.read("kit/course_utils/LICENSE").endswith(terms)
        assert kit.read("kit/course_utils/data/LICENSE")
        everything = b"".join(kit.read(name) for name in kit.namelist()).decode()
    assert sorted(names) == [
        "kit/03_logistic_likelihood.ipynb",
        "kit/README.md",
        "kit/environment.yml",
        "kit/examples/03_logistic_likelihood.json",
        "kit/requirements.txt",
    ]
    assignment = Course(ROOT).assignment("03")
    for cell in assignment.master:
        for region in cell.regions:
            assert max(cell.inside(region), key=len).strip() not in everything
    assert "classification-course" not in everything and "many rows" not in everything
