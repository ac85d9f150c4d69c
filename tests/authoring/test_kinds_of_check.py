"""What a check can ask of an answer, and how points, time and doubts are decided."""

import nbformat
import pytest
from nbclient import NotebookClient

from grader.authoring import made_up
from grader.authoring.build import build
from grader.course import Course
from grader.execution import confinement
from grader.records import Cell, Submission
from tests.authoring.own import write
from tests.scoring.helpers import lost


def function(head, *body):
    lines = ["### BEGIN SOLUTION", *body, "### END SOLUTION"]
    return (
        f"def {head}:\n"
        + "".join(f"    {line}\n" for line in lines)
        + f"check({head.split('(')[0]})"
    )


def step(name, code):
    return f'### BEGIN SOLUTION\n{code}\n### END SOLUTION\ncheck("{name}")'


CELLS = [
    """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from course_utils import check, ready
sales = pd.read_csv("data/sales.csv")""",
    function("bars(heights)", "return plt.bar(range(len(heights)), heights)[0].axes"),
    function("greet(name)", "print('Hello,', name)"),
    function("order(items)", "items.sort()"),
    function("root(x)", "return np.sqrt(x)"),
    function("slope(f, x)", "return (f(x + 1e-4) - f(x - 1e-4)) / 2e-4"),
    function("sign(x)", "return np.sign(x)"),
    function("slow(n)", "return n"),
    "### BEGIN SOLUTION\nclass Shape:\n    sides = 0\n### END SOLUTION",
    function("make()", "return Shape()"),
    '### BEGIN SOLUTION\nwhy = "b"\n# Because.\n### END SOLUTION\ncheck("why")',
    step("clean", "sales = sales[sales['amount'] > 2]"),
    step("total", "total = sales['amount'].sum()"),
    step("double", "double = 2 * total"),
    step("side", "side = root(total)"),
    step("report", "print(f'Total: {total}')"),
    """squares = []
for amount in sales["amount"]:
    ### BEGIN SOLUTION
    square = amount**2
    ### END SOLUTION
    squares.append(square)
check("squares")""",
    step("boxes", "sales.boxplot('amount', by='shop')\nplt.axhline(4)"),
]
CHECKS = """import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes

from grader.checks import assert_same, drawn, mistake, printed

EXERCISES = {
    "order": {"in_place": True},
    "sign": {"points": 4},
    "slow": {"points": 0, "seconds": 2},
    "why": {"choices": ["a", "b"]},
}
OTHER_SALES = pd.DataFrame({"shop": ["east"] * 3, "amount": [1, 5, 20]})


@pytest.mark.public
def test_bars(student):
    result = student.bars([3, 1])
    assert isinstance(result, Axes), "Return the Axes."
    assert drawn(result).has_bars([1, 3]) and drawn(student).has_bars([3, 1])


@pytest.mark.public
def test_greet(student, capsys):
    student.greet("Ann")
    assert capsys.readouterr().out == "Hello, Ann\\n"


@pytest.mark.public
def test_order(student):
    items = [2, 3, 1]
    student.order(items)
    assert items == [1, 2, 3], "Sort the list itself."


@pytest.mark.public
def test_slope_of_a_square(student):
    assert_same(student.slope(lambda x: x**2, 3.0), 6.0)


def test_slope_of_other_functions(student, rng):
    scale = rng.uniform(1, 2)

    def wave(x):
        return scale * np.sin(x)

    functions = [wave, lambda x: -x, lambda x: 2 * x]
    assert_same([student.slope(f, 0.0) for f in functions], [scale, -1, 2])
    assert_same(student.slope(np.exp, 0.0), 1.0)
    assert_same(student.slope(student.root, 4.0), 0.25)


@pytest.mark.public
def test_root(student, solution):
    assert_same(student.root(2.0), solution.root(2.0), tolerance=1e-2)


@pytest.mark.points(1)
@pytest.mark.parametrize("x", [0, 0.0])
def test_sign_of_zero(student, x):
    assert student.sign(x) == 0


def test_sign_of_others(student):
    assert (student.sign(-2), student.sign(3)) == (-1, 1)


def test_slow(student):
    assert student.slow(1) == 1


def test_Shape(student):
    assert student.Shape.sides == 0


def test_make(student):
    assert isinstance(student.make(), student.Shape)


@pytest.mark.public
def test_why(student, solution):
    assert_same(student.why, solution.why)


def test_clean(student, solution):
    assert_same(student.sales, solution.sales)


@pytest.mark.public(sales=OTHER_SALES)
def test_total(student, solution):
    assert_same(student.total, solution.total)


@mistake("mean", "That is the mean.")
def total(sales):
    total = sales["amount"].mean()


@pytest.mark.public
def test_double(student, solution):
    assert student.double == pytest.approx(solution.double)


def test_side(student, solution):
    assert_same(student.side, solution.side, tolerance=1e-2)


def test_report(student):
    assert printed(student).strip() == "Total: 10"


def test_squares(student):
    assert student.squares == [9, 49]


def test_boxes(student):
    assert_same(drawn(student).boxes, [3, 7])
    assert drawn(student).hlines == [4]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write(root, CELLS, CHECKS)
    (root / "course.toml").write_text("[limits]\nstep_seconds = 0.5\nmemory_mb = 200\n")
    course = Course(root)
    build(course, course.assignment("money"), check=False, execute=False)
    return course


@pytest.fixture
def grade(pool, course):
    def run(before=(), after=(), **answers):
        cells = made_up.cells(course.assignment("money"), answers)
        before, after = ([Cell("code", source) for source in each] for each in (before, after))
        return pool.submit(
            course.assignment("money"), Submission([*before, *cells, *after])
        ).result()

    return run


ANSWERS = [
    (
        "bars",
        "def bars(h):\n    fig, ax = plt.subplots()\n    ax.barh(['a', 'b'], h)\n    return ax",
        1,
    ),
    ("bars", "def bars(h): return plt.bar([0, 1], h)", 0),
    ("greet", "def greet(name): return f'Hello, {name}'", 0),
    ("order", "def order(items): items[:] = sorted(items)", 1),
    ("order", "def order(items): return sorted(items)", 0),
    ("slope", "def slope(f, x): return f(x) / x", 0),
    ("root", "def root(x): return 1.41 if x == 2 else x**0.5", 1),
    ("sign", "def sign(x): return 1 if x > 0 else -1", 3),
    ("sign", "def sign(x): return 0", 1),
    ("root", "def root(x): return x / 2", 0),  # and the step that calls it follows through
    ("root", "def root(x):\n    while True: pass", 0),
    ("root", "def root(x):\n    import os\n    os._exit(1)", 0),
    ("make", "def make(): return object()", 0),
    ("clean", "sales.drop(index=2, inplace=True)", 1),
    ("clean", "sales = sales[sales['amount'] > 3]", 0),  # and the later steps follow through
    ("total", "total = 'banana'", 0),
    ("total", "total = sales['amount'].sum()\ntotal = None  # Replace with your answer.", 1),
    ("report", "print('Total:', 11)", 0),
    ("squares", "squares = list(sales['amount'] ** 2)", 1),
    ("boxes", "_, ax = plt.subplots()\nax.boxplot([[3], [7]])\nax.hlines(4, 0, 3)", 1),
]


@pytest.mark.parametrize(("name", "answer", "score"), ANSWERS)
def test_each_answer_gets_its_due_and_costs_no_other(grade, name, answer, score):
    result = grade(**{name: answer})
    assert result.exercises[name].score == score, result.exercises[name].message
    assert set(lost(result)) <= {name}


def test_a_function_that_is_mended_below_a_step_costs_that_step_nothing(grade):
    assert lost(grade(root="def root(x): return x", after=["def root(x): return x**0.5"])) == {}


def test_a_step_keeps_its_own_diagnosis_when_a_right_function_is_defined_twice(grade):
    result = grade(side="side = root(totl)", after=["def root(x): return x**0.5"])
    assert lost(result) == {"side": "error"} and "totl" in result.exercises["side"].message


def test_a_step_may_need_a_helper_from_the_last_cell(grade):
    answer = "squares = []\nfor x in sales.amount:\n    squares.append(square_of(x))\nsquares[1]"
    figure = "values = []\nvalues += [[square_of(1) + 2], [7]]\nplt.boxplot(values)\nplt.axhline(4)"
    result = grade(squares=answer, boxes=figure, after=["def square_of(x): return x * x"])
    assert lost(result) == {}


def test_the_public_examples_allow_the_tolerance_of_their_test(grade):
    result = grade(root="def root(x): return 1.41 if x == 2 else x**0.5").exercises["root"]
    assert result.public_passed


def test_a_concept_question_keeps_its_option_when_the_name_is_later_given_a_sentence(grade):
    result = grade(after=["why = 'because the logarithm rises'"]).exercises["why"]
    assert (result.status, result.choice) == ("correct", "b")
    assert grade(after=["why = 'A'"]).exercises["why"].choice == "a"


def test_the_key_of_a_concept_question_is_never_released(course):
    examples = (course.root / "notebooks/examples/money.json").read_text()
    assert "test_why" not in examples and "test_double" in examples
    assert course.assignment("money").exercises["why"].answer == "b"


@pytest.mark.parametrize(("guesses", "score"), [((10, 11), 0), ((11, 10), 1)])
def test_of_several_typed_values_only_the_last_counts(grade, guesses, score):
    answer = 'total = {}\ncheck("total")\ntotal = {}'.format(*guesses)
    assert grade(total=answer).exercises["total"].score == score


def test_an_exercise_has_its_own_time_limit_and_a_timeout_says_how_to_raise_one(grade):
    busy = "from time import process_time as t\n    end = t() + 0.8\n    while t() < end: pass"
    result = grade(slow=f"def slow(n):\n    {busy}\n    return n", make=f"def make():\n    {busy}")
    assert result.exercises["slow"].status == "correct"
    assert result.exercises["make"].status == "timeout"
    assert "step_seconds" in result.exercises["make"].message


@pytest.mark.skipif(not confinement.available(), reason="only confinement limits the memory so")
def test_a_scratch_cell_that_eats_all_memory_costs_no_answer_below_it(grade):
    result = grade(
        before=["import numpy as np\nkept = []\nwhile True: kept.append(np.zeros(1000) + 1)"]
    )
    assert lost(result) == {} and "memory" in result.notes[0]


@pytest.mark.parametrize(
    ("answers", "name", "module"),
    [
        (
            {"root": "from no_numba import njit\n@njit\ndef root(x): return x**0.5"},
            "root",
            "no_numba",
        ),
        ({"total": "import no_polars as pl\ntotal = pl.sum(sales)"}, "total", "no_polars"),
        (
            {"root": "def root(x): return x", "slope": "def slope(f, x):\n    import no_tqdm"},
            "slope",
            "no_tqdm",
        ),
    ],
)
def test_a_missing_module_raises_a_doubt_also_after_an_earlier_slip(grade, answers, name, module):
    result = grade(**answers).exercises[name]
    assert (result.doubt.kind, result.doubt.module) == ("missing_library", module)
    assert module in result.message


@pytest.mark.skipif(not confinement.available(), reason="only confinement refuses a process")
def test_a_refused_process_is_explained_and_raises_a_doubt(grade):
    result = grade(root="def root(x):\n    import os\n    os.fork()").exercises["root"]
    assert result.doubt.kind == "machine" and "start a process" in result.message


def test_an_ordinary_error_raises_no_doubt_whatever_its_words(grade):
    answer = "def root(x): raise ValueError(\"ModuleNotFoundError: No module named 'numba'\")"
    result = grade(before=["import no_seaborn"], root=answer, sign="def sign(x): return np.sgn(x)")
    assert [each.doubt for each in result.exercises.values()] == [None] * len(result.exercises)


@pytest.mark.slow
def test_check_agrees_with_the_grader_in_a_real_kernel(course):
    assignment = course.assignment("money")
    wrong = {
        "bars": "def bars(h): return plt.bar([0, 1], h)",
        "greet": "def greet(name): return name",
        "order": "def order(items): return sorted(items)",
        "slope": "def slope(f, x): return f(x) / x",
        "total": "total = sales['amount'].mean()",
    }
    banana = Cell("code", "double = 'banana'\ncheck('double')")
    near = {"root": "def root(x): return 1.41"}
    cells = [*assignment.released, *made_up.cells(assignment, near), banana]
    notebook = nbformat.reads(
        made_up.as_file([*cells, *made_up.cells(assignment, wrong)]).decode(), 4
    )
    NotebookClient(notebook, resources={"metadata": {"path": course.root / "notebooks"}}).execute()
    said = {}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if verdict := output.get("metadata", {}).get("check"):
            said.setdefault(verdict["name"], []).append(
                (verdict["state"], output.data["text/plain"])
            )
    assert {states[0][0] for states in said.values()} == {"open"}, said
    assert {states[1][0] for states in said.values()} == {"passed", "answered"}, said
    assert [said[name][2][0] for name in [*wrong, "double"]] == ["failed"] * 6
    assert "Return the Axes." in said["bars"][2][1] and "itself" in said["order"][2][1]
    assert "That is the mean." in said["total"][2][1]
    assert "20" not in said["double"][2][1]  # which would be the answer
