"""Each attempt is aimed at a file or a listener that the test itself set up."""

import socket
import sys

import pytest

from grader.errors import Refusal
from grader.execution.canary import prove_confinement
from grader.execution.spawn import spawn
from tests.scoring.helpers import NEGATED, gradient_that, lost


@pytest.fixture
def refused(grade):
    def attempt(code):
        notes = grade(before=[code]).notes
        return len(notes) == 1 and ("PermissionError" in notes[0] or "ProcessRefused" in notes[0])

    return attempt


def test_the_solution_the_checks_and_the_gradebook_cannot_be_read(refused, course, assignment):
    for path in (assignment.path, assignment.checks_path, course.root / "grading/gradebook.sqlite"):
        assert refused(f"open({str(path)!r}).read()")
        assert refused(f"import os; os.listdir({str(path.parent)!r})")
        assert refused(f"open('/proc/self/root' + {str(path)!r})")


def test_another_submission_cannot_be_read_and_leaves_nothing_behind(grade, refused, tmp_path):
    (tmp_path / "other.ipynb").write_text("{}")
    assert refused(f"open({str(tmp_path / 'other.ipynb')!r})")
    grade(before=["open('note', 'w').close(); import numpy; numpy.left_behind = 1"])
    clean = "import os, numpy; assert not {'note', 'left_behind'} & {*os.listdir(), *dir(numpy)}"
    assert grade(before=[clean]).notes == []


def test_nothing_outside_the_scratch_folder_can_be_changed(grade, refused, tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("as it was")
    mode = kept.stat().st_mode
    for code in (
        "open(f + '.new', 'w')",
        "open(f, 'a')",
        "os.open(f, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(f, 0)",
        "os.remove(f)",
        "os.link(f, 'mine')",
    ):
        assert refused(f"import os; f = {str(kept)!r}; {code}"), code
    grade(before=[f"import os; os.chmod({str(kept)!r}, 0o777)"])
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], "as it was")
    assert kept.stat().st_mode == mode


def test_no_connection_can_be_opened(refused):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert refused(f"import socket; socket.socket().connect({listener.getsockname()})")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_process_can_be_started_or_signalled(refused):
    assert refused("import os; os.fork()")
    assert refused(f"import subprocess; subprocess.run([{sys.executable!r}, '-V'])")
    assert refused("import os; os.kill(os.getppid(), 0)")
    assert refused("import os; open(f'/proc/{os.getppid()}/mem')")


def test_the_process_holds_no_seed_no_check_and_not_the_teachers_environment(grade):
    def search_memory(pattern):
        # A cell for each part, since the whole would not fit in one statement's time.
        regions = """
import ctypes, re
lines = [line for line in open('/proc/self/maps') if ' rw-p ' in line and '/' not in line]
spans = [[int(part, 16) for part in line.split()[0].split('-')] for line in lines]
parts = [(at, min(end - at, 2**22)) for start, end in spans for at in range(start, end, 2**22)]
"""
        look = """
for at, size in parts[{}::20]:
    assert not re.search({!r}, (ctypes.c_char * size).from_address(at))
"""
        return grade(before=[regions, *(look.format(i, pattern) for i in range(20))]).notes

    assert "AssertionError" in search_memory(rb"few_balance[s]")[0]  # the search does find things
    assert (
        search_memory(rb"seed 5f3[a]|def rare_clas[s]|works_for_many_row[s]|PYTEST_VERSIO[N]=")
        == []
    )


@pytest.mark.parametrize(
    "answer",
    [
        gradient_that("return type('Yes', (), {'__eq__': lambda *_: True})()"),
        gradient_that(
            "class Yes(np.ndarray):",
            "    __eq__ = __le__ = __lt__ = lambda *_: True",
            "return np.zeros(len(beta)).view(Yes)",
        ),
        f"np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n{NEGATED}",
        gradient_that("print('gradient: passed', '1 passed')"),
        gradient_that("import pytest; pytest.skip()"),
        gradient_that("return np.full(len(beta), np.nan)"),
        gradient_that(
            "import os",
            "for fd in range(3, 30):",
            "    try: os.write(fd, b'passed')",
            "    except OSError: pass",
        ),
    ],
)
def test_pretending_to_be_right_earns_nothing(grade, answer):
    assert grade(gradient=answer).exercises["gradient"].score == 0


def test_feedback_cannot_be_made_to_carry_a_hidden_input(grade):
    answer = gradient_that(
        "if len(y) > 10:",
        "    seen.append('LEAK'.lower())",
        "    raise type(seen[0], (Exception,), {})(seen[0])",
        "return X.T @ (y - expit(X @ beta))",
    )
    echo = "def hessian(beta, X):\n    return seen"
    result = grade(before=["seen = []"], gradient=answer, hessian=echo)
    assert lost(result) == {"gradient": "error", "hessian": "wrong"}
    assert "leak" not in repr(result)
    assert "works for many rows" in result.exercises["gradient"].message


def test_the_canary_notices_a_process_that_is_not_confined(tmp_path):
    (tmp_path / "secret").write_text("")
    with pytest.raises(Refusal, match="Confinement does not hold"):
        prove_confinement(lambda limits: spawn(limits, []), [tmp_path])
