"""What `grader import` writes, lists and refuses."""

from contextlib import chdir

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from benchmarks.peers.assignments import SECRETS, nbgrader_cells, otter_cells, write_source
from grader.authoring import cell_release
from grader.authoring.practice import as_text, practice_notebook
from grader.cli import main
from grader.course import Course
from grader.errors import Refusal
from grader.publishing.reading import reading_copy


def run_import(folder, cells, *options):
    source = write_source(cells, folder / "old/work.ipynb")
    with chdir(folder):
        return CliRunner().invoke(main, ["import", str(source), *options])


def test_points_and_hand_marking_are_carried_over(imported):
    def points(parts):
        return {name: part.points for name, part in parts.items()}

    first, second = imported.assignments["nbgrader"], imported.assignments["otter"]
    tested = {"mean": 1, "mean-hidden": 0.5, "spread": 2, "centre": 1, "inches": 2}
    assert points(first.exercises) == tested
    assert points(first.written) == {"why": 3, "plot": 1, "task": 2}
    assert first.written["task"].rubric_items[0].text == "names the outlier"
    assert points(second.exercises) == {"q1": 1, "q2": 3, "q3": 2, "q4": 2}
    assert second.written["why"].model_answer == "It is skewed by the storm."


def test_students_get_the_old_tools_prompts(imported):
    def sources(name):
        return [cell.source for cell in imported.assignments[name].released]

    stub = "def mean(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    assert {stub, "YOUR ANSWER HERE"} <= set(sources("nbgrader"))
    prompt = "def centre(values):\n    return [... for v in values]"
    assert {prompt, "# inches\ninches = ...", 'grader.check("q1")'} <= set(sources("otter"))


@pytest.mark.parametrize("name", ["nbgrader", "otter"])
def test_no_edition_for_students_holds_a_solution_or_a_hidden_test(imported, name):
    assignment = imported.assignments[name]
    editions = [
        cell_release.notebook_text(assignment) + cell_release.examples_text(assignment),
        as_text(practice_notebook(imported, assignment)),
        str(reading_copy(assignment)),
    ]
    assert all("def mean" in text for text in editions)
    assert [secret for secret in SECRETS for text in editions if secret in text] == []


def test_nothing_is_overwritten(tmp_path):
    assert run_import(tmp_path, nbgrader_cells()).exit_code == 0
    before = (tmp_path / "solutions/work.ipynb").read_bytes()
    assert "already exists" in run_import(tmp_path, otter_cells()).output
    assert (tmp_path / "solutions/work.ipynb").read_bytes() == before

    (tmp_path / "solutions/rain.csv").write_text("mine")
    assert run_import(tmp_path, otter_cells(), "--name", "other").exit_code != 0
    assert (tmp_path / "solutions/rain.csv").read_text() == "mine"
    assert not (tmp_path / "solutions/other.ipynb").exists()


def edited(cells, old, new):
    for cell in cells:
        cell.source = cell.source.replace(old, new)
    return cells


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([new_code_cell("x = 1")], "neither"),
        (edited(nbgrader_cells(), "### END SOLUTION", ""), "cell 3: add the missing END SOLUTION"),
        (edited(nbgrader_cells(), "### BEGIN HIDDEN TESTS", ""), "cell 5: pair each"),
        (otter_cells()[:-1], "add the missing # END QUESTION"),
        (edited(otter_cells(), "points: 3", "points: many"), "q2: give one number"),
        (edited(otter_cells(), "name: q2", "name: q1"), "a `name` that no other has"),
        ([*otter_cells(), new_markdown_cell("# BEGIN SOLUTION")], "make this a raw cell"),
    ],
)
def test_a_malformed_source_is_refused_and_nothing_is_written(tmp_path, cells, reason):
    result = run_import(tmp_path, cells)
    assert result.exit_code != 0
    assert reason in result.output
    assert not (tmp_path / "solutions").exists()


def test_a_file_that_is_not_carried_over_is_listed_with_its_cell(tmp_path):
    cells = [*nbgrader_cells(), new_code_cell('pd.read_csv("../far.csv")')]
    assert "cell 17 of the new master reads ../far.csv" in run_import(tmp_path, cells).output


def test_an_otter_solution_with_no_marker_is_listed(tmp_path):
    output = run_import(tmp_path, edited(otter_cells(), "INCH # SOLUTION", "INCH")).output
    assert output.count("this solution cell has no marker") == 1


def test_a_file_that_only_hidden_tests_read_stays_private(tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("key.csv", "unrelated.txt"):
        (tmp_path / "old" / name).write_text("1")
    run_import(tmp_path, edited(nbgrader_cells(), "mean([31337])", 'open("key.csv")'))
    settings = Course(tmp_path).assignment("work").settings
    assert (settings.files, settings.private_files) == (["rain.csv", "units.py"], ["key.csv"])


def test_the_graders_seed_is_not_released(tmp_path):
    seed = "seed: {variable: rng_seed, autograder_value: 31337, student_value: 5}"
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{seed}"), new_code_cell("rng_seed = 31337")]
    run_import(tmp_path, [*cells, *otter_cells()[1:]])
    assignment = Course(tmp_path).assignment("work")
    assert assignment.settings.seed == 31337
    assert "rng_seed = 5" in (text := cell_release.notebook_text(assignment))
    assert "31337" not in text


@pytest.mark.parametrize("name", ["nbgrader", "otter"])
def test_a_master_that_has_lost_its_settings_is_not_released(imported, tmp_path, name):
    master = nbformat.read(imported.assignments[name].path, as_version=4)
    assert all(secret in str(master) for secret in SECRETS[:3])
    (tmp_path / "solutions").mkdir()
    nbformat.write(master, tmp_path / "solutions/work.ipynb")
    with pytest.raises(Refusal):
        _ = Course(tmp_path).assignment("work").released
