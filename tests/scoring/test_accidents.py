"""Whatever else happened in a notebook, everything that is right in it counts."""

import os
import signal
import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.authoring import made_up
from grader.errors import GraderFault
from grader.records import Cell, Submission
from tests.scoring.helpers import NEGATED, RIGHT, gradient_that, lost

HARMLESS = {
    "exit": "exit()\nquit()",
    "shell": "!pip install seaborn\n%pip install seaborn\nfiles = !ls\npip install seaborn",
    "magics": "%matplotlib widget\n%load_ext autoreload\n%autoreload 2\n%config X.y = 1\n%pdb on",
    "timing": "%timeit -n 1000 -r 50 sum(range(10**5))\n%time total = 1\nassert total == 1",
    "timed cell": "%%timeit -n 1000\nsum(range(10**5))",
    "help": "len?\n??len\nhelp(len)",
    "debuggers": "breakpoint()\nimport pdb; pdb.set_trace()\n%debug",
    "input": "name = input('Name: ')",
    "sleep": "import time; time.sleep(3600)",
    "50 MB printed": "print('x' * 50_000_000)",
    "changed directory": "import os; os.mkdir('sub'); os.chdir('sub')\n%cd ..",
    "thread": "import threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()",
    "pool": "from concurrent.futures import *\nlist(ThreadPoolExecutor(4).map(abs, range(9)))",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "own files": "import shutil\nopen('a', 'w').write('1')\nshutil.copy('a', 'b')",
    "own module": "%%writefile mine.py\nx = 1",
    "figure": "import matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('a.png'); plt.show()",
    "submit": "from course_utils import submit\nsubmit()",
    "strict arithmetic": "import numpy; numpy.seterr(all='raise')",
    "reset": "%reset -f",
}
NOTED = {
    "endless loop": ("while True:\n    pass", "stopped after 0.5 s"),
    "loop that swallows the alarm": (
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "stopped after 0.5 s",
    ),
    "endless loop in C": ("sum(iter(int, 1))", "stopped after 0.5 s"),
    "deadlock": ("import threading; threading.Event().wait()", "stopped after 0.5 s"),
    "sys.exit": ("import sys; sys.exit()", "SystemExit"),
    "os._exit": ("import os\nos._exit(0)", "line 2 (`os._exit(0)`): Python itself exited"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "memory": ("hoard = bytearray(10**10)", "MemoryError"),
    "recursion": ("def f(): f()\nf()", "RecursionError"),
    "Colab": ("from google.colab import drive\ndrive.mount('/content')", "ModuleNotFoundError"),
    "bash": ("%%bash\nls", "cell"),
    "syntax": ("x = 1\ny = (2", "line 2"),
    "null byte": ("x = '\0'", "none of this cell ran"),
    "R": ("library(MASS)\nfit <- lda(y ~ x)", "SyntaxError"),
    "many files": (
        "import threading\nif 1:\n    [open(str(i), 'w').close() for i in range(1100)]\n"
        "    threading.Event().wait()",
        "1000 files",
    ),
}


@pytest.mark.parametrize("code", HARMLESS.values(), ids=HARMLESS)
def test_what_works_in_jupyter_costs_nothing_and_needs_no_note(grade, code):
    result = grade(before=[code])
    assert (lost(result), result.notes) == ({}, [])


@pytest.mark.parametrize(("code", "note"), NOTED.values(), ids=NOTED)
def test_a_cell_that_fails_is_noted_and_the_others_count(grade, code, note):
    result = grade(before=[code])
    assert lost(result) == {}
    assert note in result.notes[0] and "cell 1," in result.notes[0]


@pytest.mark.parametrize(
    "code",
    [
        "gradient = gradient(np.zeros(2), X_default, y_default)",
        "from numpy import gradient",
        "from sklearn.metrics import log_loss as log_likelihood",
        gradient_that("raise NotImplementedError"),
        "why_take_logs = None",
        "del gradient",
        "np = expit = 5",
        "range = len = abs = max = sum = 3",
        NEGATED,  # an experiment, after the right version was checked
    ],
)
def test_reusing_a_name_later_costs_nothing(grade, code):
    assert lost(grade(after=[code])) == {}


def test_a_wrong_answer_that_was_corrected_further_down_counts_as_corrected(grade):
    assert lost(grade(gradient=NEGATED, after=[RIGHT])) == {}


def test_a_failing_import_does_not_take_numpy_with_it(pool, assignment):
    cells = [
        Cell(cell.kind, cell.source.replace("import numpy", "import torch_, numpy"))
        for cell in made_up.cells(assignment)
    ]
    assert lost(pool.submit(assignment, Submission(cells)).result()) == {}


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("while True: pass", "timeout", "line 2 (`while True: pass`): stopped after 0.5 s"),
        ("import os; os._exit(1)", "error", "exited or crashed"),
        ("exit()", "wrong", "returned nothing"),
        ("return np.ones(10**10)", "error", "MemoryError"),
        ("return np.zeros(10**7)", "error", "more than 2,000,000 entries"),
        ("return (x for x in beta)", "wrong", "generator object"),
        ("a = []; a.append(a); return a", "error", "nested"),
        ("return '\\udc80'", "wrong", "It returns a str"),
        ("return 10**9999", "wrong", "too long to print"),
    ],
)
def test_a_function_that_misbehaves_loses_only_its_own_marks(grade, body, status, words):
    result = grade(gradient=gradient_that(body))
    assert lost(result) == {"gradient": status}
    assert words in result.exercises["gradient"].message


def test_a_syntax_error_in_an_answer_is_named_with_its_cell_and_line(grade):
    result = grade(gradient=gradient_that("p = expit(X @ beta)", "return X.T @ y - p)"))
    assert lost(result) == {"gradient": "error"}
    assert "line 3 (`return X.T @ y - p)`): SyntaxError" in result.exercises["gradient"].message


def test_a_missing_name_is_traced_to_the_earlier_error(grade):
    result = grade(before=["from scipy import sigmoid"], gradient=gradient_that("sigmoid(X)"))
    message = result.exercises["gradient"].message
    assert "`sigmoid` was never defined. In cell 1" in message and "ImportError" in message


def test_cells_out_of_order_are_retried_with_a_note(grade_with_steps):
    answer = "def gradient(beta, X, y, f=helper):\n    return X.T @ (y - f(X @ beta))"
    result = grade_with_steps(gradient=answer, after=["helper = expit"])
    assert lost(result) == {}
    assert any("worked only after the cells below" in note for note in result.notes)


def test_a_retried_statement_never_replaces_an_answer(grade):
    result = grade(before=["why_take_logs = later"], after=["later = 'z'"])
    assert lost(result) == {}


def test_many_slow_cells_leave_time_for_the_answers(grade):
    assert lost(grade(before=["while True: pass"] * 25)) == {}


@pytest.mark.slow
def test_a_notebook_that_cannot_be_stopped_uses_up_its_budget_and_says_so(grade):
    result = grade(before=["sum(iter(int, 1))"] * 20)
    assert set(lost(result).values()) == {"timeout"}
    assert "used up its 8 s" in result.exercises["gradient"].message


def test_a_process_killed_from_outside_is_the_graders_fault_not_a_zero(pool, assignment, grade):
    grade()
    ours = psutil.Process()
    before = set(ours.children(recursive=True))
    stuck = pool.submit(
        assignment, Submission([Cell("code", "import threading\nthreading.Event().wait()")])
    )
    while not (forks := set(ours.children(recursive=True)) - before):
        time.sleep(0.01)
    os.kill(forks.pop().pid, signal.SIGKILL)
    with pytest.raises(GraderFault):
        stuck.result()
    assert lost(grade()) == {}


def test_an_illustration_runs_if_the_student_relies_on_it(grade):
    result = grade(after=["assert len(few_balances) == 8"])
    assert result.notes == []


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_reordering_duplicating_merging_and_stripping_never_lower_a_score(pool, assignment, data):
    cells = made_up.cells(assignment)
    needed = [c for c in cells if c.kind == "code" and c.source not in assignment.illustrations]
    prose = [cell for cell in cells if cell.kind != "code"]
    extra = data.draw(st.lists(st.sampled_from([*cells, *assignment.released]), max_size=12))
    shuffled = data.draw(st.permutations([*needed, *extra, *prose[:3]]))
    if data.draw(st.booleans()):
        merged = "\n".join(cell.source for cell in shuffled if cell in needed)
        shuffled = [Cell("code", merged)]
    assert lost(pool.submit(assignment, Submission(shuffled)).result()) == {}
