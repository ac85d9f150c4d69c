"""What `build` refuses, what it releases, and how it tells an author."""

import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from grader.authoring.build import build
from grader.authoring.kit import write_kit
from grader.course import Course
from grader.course.data_files import files_named
from grader.errors import Refusal
from tests.authoring.own import CELLS, CHECKS, write


def marked(code, check=None):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION" + (
        f'\ncheck("{check}")' if check else ""
    )


def built(root, name="money"):
    course = Course(root)
    build(course, course.assignment(name), check=False, execute=False)
    return course


def slips(root):
    with pytest.raises(Refusal) as refusal:
        built(root)
    assert not (root / "notebooks").exists()
    return str(refusal.value).split("\n")


def append(root, *cells):
    master = nbformat.read(root / "solutions/money.ipynb", 4)
    master.cells += cells
    nbformat.write(master, root / "solutions/money.ipynb")


def test_every_slip_is_told_at_once_with_its_place_and_its_fix(tmp_path):
    cells = [
        *CELLS,
        "### BEGIN SOLUTION\nfirst = 1",
        marked("second = 2"),
        marked("print(1)"),
        "print(largest + 1)",
        "third = 3  # SOLUTION",
    ]
    options = 'EXERCISES = {"totals": {"point": 2}, "Account": {"points": -1}, "larger": {}}\n'
    checks = CHECKS.replace("== 7", "== 8") + options + "def test_nothing(student): pass"
    write(tmp_path, cells, checks)
    wanted = [
        "cell 6, line 1: add the missing ### END SOLUTION",
        "cell 10: `# SOLUTION` hides nothing here",
        '`totals` has the unknown key "point". Did you mean `points`?',
        '`Account` has "points": -1. Write out a number, 0 or more.',
        "cell 8, line 1: this solution has no name. End the cell with check",
        "EXERCISES lists `larger`",
        "`test_nothing` belongs to no exercise",
        "cell 6: `first` has no check",
        "cell 7: `second` has no check",
        "cell 5: the solution to `largest` fails test_largest (AssertionError: assert ",
        "cell 9: with nothing answered this raises TypeError. Put what needs an answer under",
    ]
    told = slips(tmp_path)
    assert [words for words in wanted if not any(words in line for line in told)] == []
    assert len(told) == len(wanted), "\n".join(told)


@pytest.mark.parametrize(
    "cell",
    [
        new_code_cell("answer = 42", metadata={"nbgrader": {"solution": True, "grade_id": "q"}}),
        new_markdown_cell("It is 42.", metadata={"nbgrader": {"solution": True}}),
        new_code_cell("answer = 42", metadata={"tags": ["solution"]}),
        new_code_cell("answer = 42 # SOLUTION"),
        new_code_cell("answer = 42 # SOLUTION NO PROMPT"),
        new_code_cell("# BEGIN SOLUTION NO PROMPT\nanswer = 42\n# END SOLUTION"),
        new_code_cell("# HIDDEN\nassert largest == 7"),
        new_code_cell("## Hidden Test ##\nlargest == 7"),
        new_code_cell("### BEGIN HIDDEN TESTS\nassert largest == 7\n### END HIDDEN TESTS"),
        new_code_cell("### HASHED AUTOTEST largest"),
        new_markdown_cell("**SOLUTION:** It is 42."),
        new_markdown_cell("=== BEGIN MARK SCHEME ===\n42\n=== END MARK SCHEME ==="),
        new_raw_cell("# BEGIN SOLUTION"),
        new_raw_cell("# BEGIN TESTS"),
    ],
    ids=lambda cell: cell.source[:24],
)
def test_a_master_in_which_an_answer_would_be_released_is_refused(tmp_path, cell):
    write(tmp_path)
    append(tmp_path, cell)
    assert any(line.startswith("money.ipynb, cell 6") for line in slips(tmp_path))


def test_ordinary_comments_are_not_taken_for_markers(tmp_path):
    comments = (
        "# Hidden layers\nlayers = 2\n# Solution of the normal equations\nx = 1  # a solution"
    )
    write(tmp_path, [*CELLS, comments])
    append(tmp_path, new_markdown_cell("# Hidden\n## Solution"))
    assert built(tmp_path).assignment("money").max_score == 3


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ("step_second = 5", "has no `step_second`. Did you mean `step_seconds`?"),
        ('memory_mb = "2 GB"', "`memory_mb` is '2 GB'. Give a number above 0"),
        ("files = 0", "`files` is 0"),
    ],
)
def test_a_slip_in_the_limits_names_its_key(tmp_path, limits, words):
    (tmp_path / "course.toml").write_text(f"[limits]\n{limits}")
    with pytest.raises(Refusal) as refusal:
        Course(tmp_path)
    assert words in str(refusal.value)


def test_a_step_is_named_by_its_check_or_else_by_what_it_binds(tmp_path):
    cells = [
        CELLS[0],
        marked('sales["big"] = sales["amount"] > 2'),
        marked("low, high = 1, 2"),
        marked("sales = sales.dropna()", "clean"),
        marked("sales = sales.head(2)", "shorten"),
    ]
    write(tmp_path, cells, "def test_low(student): assert student.low < student.high")
    assignment = Course(tmp_path).assignment("money")
    assert list(assignment.exercises) == ["big", "low", "clean", "shorten"]
    assert [cell.source for cell in assignment.released[2:5]] == [
        "# Write your code here (1 point).",
        "# Write your code here (1 point).\nlow = None  # Replace with your result.\n"
        "high = None  # Replace with your result.",
        '# Write your code here (1 point).\ncheck("clean")',
    ]


def test_code_under_a_hand_marked_question_needs_no_check(tmp_path):
    write(tmp_path)
    append(
        tmp_path,
        new_markdown_cell("### Written question: Draw it (2 points)"),
        new_code_cell(marked("shares = sales.amount / 12")),
        new_markdown_cell(marked("**Rubric**\n- 2 points: a figure")),
    )
    assignment = built(tmp_path).assignment("money")
    assert "shares" not in assignment.exercises
    assert assignment.released[6].source == "# Write your code here."


def test_a_public_check_that_cannot_be_released_is_refused_not_dropped(tmp_path):
    checks = CHECKS.replace(
        "def test_largest(student)", "@pytest.mark.public\ndef test_largest(student, tmp_path)"
    )
    write(tmp_path, CELLS, checks)
    (told,) = slips(tmp_path)
    assert "test_money.py, line" in told and "takes a fixture" in told


def test_a_kit_has_the_data_of_its_notebook_and_not_that_of_checks_or_other_weeks(tmp_path):
    write(tmp_path, CELLS, CHECKS + "LABELS = 'data/labels.csv'")
    for name in ("labels.csv", "exam.csv"):
        (tmp_path / "solutions/data" / name).write_text("secret")
    course = built(tmp_path)
    assignment = course.assignment("money")
    write_kit(course, [assignment], tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        assert [name for name in kit.namelist() if "kit/data" in name] == ["kit/data/sales.csv"]
    assert [path.name for path in (tmp_path / "notebooks/data").iterdir()] == ["sales.csv"]
    assert [path.name for path in assignment.data_files] == ["labels.csv", "sales.csv"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('pd.read_csv("data/week1.csv")', ["week1.csv"]),
        ('Path("data") / "week1.csv"', ["week1.csv"]),
        ('f"data/week{n}.csv"', ["week1.csv", "week10.csv"]),
        ('"data/week" + n + ".csv"', ["week1.csv", "week10.csv"]),
        ('[f"data/{name}.csv" for name in ("week1", "week10")]', ["week1.csv", "week10.csv"]),
        ('for name in ["week1"]: read("data/" + name + ".csv")', ["week1.csv"]),
        ('glob("data/images/*.png")', ["images/a.png"]),
        ('Path("data", "images").iterdir()', ["images/a.png"]),
        ("Read `data/my exam.csv`.", ["my exam.csv"]),
        ("The files are in the data/ folder. This is no exam.", []),
    ],
)
def test_the_ways_in_which_a_notebook_names_its_data(tmp_path, text, wanted):
    (tmp_path / "images").mkdir()
    for name in ("images/a.png", "my exam.csv", "week1.csv", "week10.csv"):
        (tmp_path / name).touch()
    assert [p.relative_to(tmp_path).as_posix() for p in files_named(tmp_path, text)] == wanted


@pytest.mark.slow
def test_two_notebooks_may_use_one_name_and_check_knows_which_it_is_in(tmp_path):
    (tmp_path / "solutions/checks").mkdir(parents=True)
    for week in (1, 2):
        cells = [
            f"from course_utils import check\nweek = {week}",
            marked("test_error = week / 10", "test_error"),
        ]
        master = new_notebook(cells=[new_code_cell(cell) for cell in cells])
        nbformat.write(master, tmp_path / f"solutions/week{week}.ipynb")
        (tmp_path / f"solutions/checks/test_week{week}.py").write_text(
            "import pytest\n@pytest.mark.public\n"
            f"def test_test_error(student): assert student.test_error == {week / 10}"
        )
    for week in (1, 2):
        built(tmp_path, f"week{week}")
    for week in (1, 2):
        notebook = nbformat.read(tmp_path / f"solutions/week{week}.ipynb", 4)
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
        assert notebook.cells[1].outputs[0].metadata["check"]["state"] == "passed"
