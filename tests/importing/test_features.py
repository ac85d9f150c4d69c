"""The settings and features of each tool are carried over, or listed with what to do."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from benchmarks.peers.assignments import (
    SECRETS,
    graded,
    hidden,
    nbgrader_cells,
    otter_cells,
    otter_test,
    question,
)
from grader.authoring import cell_release
from grader.errors import Refusal
from grader.importing.importer import import_notebook
from tests.importing import every_feature as more


def released_text(assignment):
    return "\n".join(cell.source for cell in assignment.released)


def full_marks(assess, assignment):
    result = assess(assignment, assignment.solution)
    return all(each.status == "correct" for each in result.exercises.values())


def test_autotests_and_the_courses_settings(bring, assess):
    done = bring(more.nbgrader_cells(), more.NBGRADER_FILES)
    assignment, text = done.assignment, released_text(done.assignment)
    assert done.notes == []
    assert text.startswith("DAYS = 3") and text.endswith("assert DAYS == 3")
    assert "def total(values):\n    # over to you\n    pass" in text and "(write here)" in text
    assert 'assert str(total(few)) == """3"""' in text
    assert "zlib.crc32((str(round(inches(5), 1))" in text and "2.0" not in text
    assert not [secret for secret in [*SECRETS, "31336", "sum(values)"] if secret in text]
    assert assignment.settings.files == ["rain.csv", "units.py"]
    assert assignment.limits.step_seconds == 40
    assert full_marks(assess, assignment)


def test_otters_less_common_settings(bring, assess):
    assignment = bring(more.otter_cells(), more.OTTER_FILES).assignment
    text = released_text(assignment) + cell_release.examples_text(assignment)
    assert "rng_seed = 5" in text and "grader.check_all()" in text
    assert not [secret for secret in [*SECRETS, "331", "62674", "= 7"] if secret in text]
    points = {name: each.points for name, each in assignment.exercises.items()}
    assert points == {"q1": 2, "q2": 1, "q3": 4, "q4": 0.25}
    assert full_marks(assess, assignment)


def test_the_configuration_is_not_run(bring, tmp_path):
    config = (
        f"open({str(tmp_path / 'ran')!r}, 'w')\nc.Execute.timeout = int('5')\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'\nc.CourseDirectory.ignore.append('*.csv')"
    )
    done = bring(nbgrader_cells(), {"nbgrader_config.py": config})
    assert not (tmp_path / "ran").exists()
    assert "line 2: `Execute.timeout` is computed" in done.notes[0]
    assert "line 3: `LateSubmissionPlugin.penalty_method` is not carried over" in done.notes[1]
    assert done.assignment.limits.step_seconds == 30
    assert done.assignment.settings.private_files == ["rain.csv"]


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ("c.ClearHiddenTests.begin_test_delimeter = f'{x}'", "line 1: .* is computed"),
        ("if x:\n    c.ClearSolutions.end_solution_delimeter = 'X'", "line 1: .* is computed"),
        ("c.InstantiateTests.autotest_delimiter = word()", "line 1: .* is computed"),
        ("c.Execute.timeout = 'long'", "wrong type"),
        ("c.Execute.timeout =", "not valid Python"),
    ],
)
def test_a_configuration_that_cannot_be_followed_is_refused(bring, tmp_path, config, reason):
    with pytest.raises(Refusal, match=reason):
        bring(nbgrader_cells(), {"nbgrader_config.py": config})
    assert not (tmp_path / "solutions").exists()


def test_autotest_without_its_templates_is_refused(bring):
    with pytest.raises(Refusal, match=r"cell 1 has AUTOTEST lines, .* autotests\.yml"):
        bring([graded("### AUTOTEST 1", "q", points=1)])


def test_autotest_on_a_solution_that_fails_is_refused(bring, tmp_path):
    cells = [new_code_cell("open('rain.csv', 'w')"), graded("### AUTOTEST 1 / 0", "q", points=1)]
    with pytest.raises(Refusal, match=r"cell 2 fails, .* ZeroDivisionError"):
        bring(cells, {"autotests.yml": more.AUTOTESTS})
    assert (tmp_path / "source/work/rain.csv").read_text()


def test_markers_of_a_course_whose_settings_are_lost_still_hide(bring):
    test = "assert True\n### BEGIN SECRET\nassert 31337\n### END SECRET"
    done = bring([graded(test, "q", points=1)])
    assert released_text(done.assignment) == "assert True"
    assert "cell 1: the lines marked SECRET were taken for hidden tests" in done.notes[0]


def test_which_of_an_nbgrader_folders_files_students_get(bring):
    other = new_notebook(cells=[graded(hidden("open('second.txt')"), "q", points=1)])
    cells = [
        graded("table = open('needed.txt').read()", "a", solution=True),
        graded(
            "assert len(list(Path('data').glob('*')))\n" + hidden("open('data/key')"), "q", points=1
        ),
    ]
    files = {
        "other.ipynb": nbformat.writes(other),
        "work.py": "### BEGIN SOLUTION\n",
        "work.html": "an export",
        **dict.fromkeys(["needed.txt", "second.txt", "data/key", "data/given"], ""),
    }
    done = bring(cells, {f"source/work/{name}": text for name, text in files.items()})
    settings = done.assignment.settings
    assert settings.files == ["data/given", "needed.txt", "rain.csv", "units.py"]
    assert settings.private_files == ["data/key"]
    assert [note.split()[0] for note in done.notes] == ["work.html", "work.py"]


@pytest.mark.parametrize(
    ("answer", "is_kept"),
    [
        ("table.to_csv('out.py') # SOLUTION", False),
        ("open('out.py', 'w').write('x = 1') # SOLUTION", False),
        ("%%writefile out.py\nx = 1 # SOLUTION", False),
        ("pd.read_csv('out.py').to_csv('other.csv') # SOLUTION", True),
        ("table = pd.read_csv('out.py')\ntable.to_csv('out.py') # SOLUTION", True),
    ],
)
def test_a_file_that_the_solution_wrote_neither_reaches_students_nor_passes_for_theirs(
    bring, answer, is_kept
):
    cells = question("name: q1", new_code_cell(answer), [otter_test("open('out.py').read()", "1")])
    assignment = bring(cells, {"source/work/out.py": "x = 1"}).assignment
    assert bool(assignment.data_files) == is_kept


def test_nbgraders_files_that_are_not_overwritten_are_the_students(bring):
    config = "c.Autograde.exclude_overwriting = {'work': ['units.py']}"
    done = bring(nbgrader_cells(), {"nbgrader_config.py": config})
    assert done.assignment.settings.student_files == ["units.py"]


def test_what_needs_otter_itself_is_left_out_and_plugins_are_listed(bring):
    plugin = '""" # BEGIN PLUGIN\nplugin: my.Plugin\n""" # END PLUGIN\nx = 1'
    start = "import otter\ngrader = otter.Notebook()\ny = 2\ngrader.export(pdf=False)"
    done = bring([new_code_cell(plugin), new_code_cell(start), *otter_cells()])
    assert [cell.source for cell in done.assignment.released[1:3]] == ["x = 1", "y = 2"]
    assert [note[:26] for note in done.notes] == ["cell 1: plugins do not run"]


def test_a_seed_line_with_no_seed_in_the_config_still_seeds(bring, assess):
    answer = new_code_cell("random.seed(7) # SEED\ndraw = random.randrange(1000) # SOLUTION")
    cells = question("name: q1", answer, [otter_test("# HIDDEN\ndraw", "331")])
    assignment = bring([new_code_cell("import random"), *cells]).assignment
    work = [
        type(cell)(cell.kind, cell.source.replace("...", "random.randrange(1000)"))
        for cell in assignment.released
    ]
    assert assess(assignment, work).exercises["q1"].score == 1


@pytest.mark.parametrize(
    "test",
    [
        "\n# HIDDEN\nx == 31337",
        '\n""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\nx == 31337',
    ],
)
def test_a_slightly_misplaced_mark_still_hides_an_otter_test(bring, test):
    cells = question("name: q1", new_code_cell("x = 1 # SOLUTION"), [otter_test(test)])
    for cell in cells:
        cell.source = cell.source.replace("# BEGIN TESTS", "#BEGIN TESTS").replace(
            "# END T", "#END T"
        )
    done = bring(cells)
    assert "31337" not in released_text(done.assignment) + cell_release.examples_text(
        done.assignment
    )
    assert "a test of q1 has no saved output" in done.notes[0]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([*otter_cells(), new_code_cell("# HIDDEN\nx")], "put this test after # BEGIN TESTS"),
        ([new_code_cell("# ASSIGNMENT CONFIG\nseed: 1"), *otter_cells()], "make this a raw cell"),
        ([new_markdown_cell("Q1\n```\nBEGIN QUESTION\nname: q1\n```")], "otter 3 or earlier"),
    ],
)
def test_what_would_be_released_by_mistake_is_refused(bring, cells, reason):
    with pytest.raises(Refusal, match=reason):
        bring(cells)


def test_an_r_notebook_is_refused(tmp_path):
    kernel = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}
    cells = question("name: q1", new_code_cell("x <- 1 # SOLUTION"), [new_code_cell("x")])
    nbformat.write(
        new_notebook(cells=[new_raw_cell(), *cells], metadata=kernel), tmp_path / "r.ipynb"
    )
    with pytest.raises(Refusal, match="Python"):
        import_notebook(tmp_path / "r.ipynb", tmp_path)


@pytest.mark.slow
def test_a_solution_that_a_library_has_outdated_is_told_with_its_version(bring):
    answer = "import pandas as pd\ntable = pd.DataFrame().append([1])"
    cells = [graded(answer, "a", solution=True), graded("assert len(table)", "q", points=1)]
    with pytest.raises(
        Refusal, match=r"(?s)cell 1, line 2.*run with Python [\d.]+, pandas \d.*pandas>="
    ):
        cell_release.prove(bring(cells).assignment)
