"""Unconfined kernels: forks, as on macOS, and new interpreters, as on Windows."""

import signal
import subprocess
import sys

import psutil
import pytest

from grader.execution.preload import libraries_named_in
from grader.records import Cell, Submission
from grader.scoring.pool import Pool
from tests.scoring import tiny_course
from tests.scoring.tiny_course import ANSWER

# Only a fork has all of the stack loaded. Naming a package would load it in a new interpreter.
IS_FORK = "import sys\nis_fork = 'stats' + 'models' in sys.modules"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_course.write(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module", params=["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def way(request):
    return request.param


@pytest.fixture(scope="module")
def score(way, tiny):
    def of(*sources):
        cells = [Cell("code", source) for source in sources]
        return pool.submit(tiny, Submission(cells)).result().exercises["double"].status

    with pytest.MonkeyPatch.context() as patch, Pool("seed", jobs=1, confined=False) as pool:
        patch.setenv("GRADER_NO_FORK", "1" if way == "spawn" else "")
        yield of


def test_kernels_are_started_in_the_way_that_was_asked_for(score, way):
    status = score(IS_FORK, "def double(x):\n    return 2 * x if is_fork else 0")
    assert status == ("correct" if way == "fork" else "wrong")


def test_what_one_student_changes_does_not_reach_the_next(score):
    answer = "import numpy as np\ndef double(x):\n    return float(np.multiply(2, x))"
    assert score("import numpy\nnumpy.multiply = lambda a, b: -1", answer) == "wrong"
    assert score(answer) == "correct"


@pytest.mark.parametrize("number", [signal.SIGABRT, signal.SIGKILL])
def test_a_crash_that_only_a_fork_has_costs_nothing(score, number):
    crashing = f"def double(x):\n    if is_fork: signal.raise_signal({number:d})\n    return 2 * x"
    assert score("import signal", IS_FORK, crashing) == "correct"


def test_a_students_own_processes_neither_hide_a_crash_nor_outlive_it(score, tmp_path):
    forking = f"""
import os, select
if (pid := os.fork()) == 0:
    select.select([], [], [], 600)
    os._exit(0)
open({str(tmp_path / "pids")!r}, "a").write(f"{{pid}} ")
"""
    assert score(forking, "os._exit(1)", ANSWER) == "correct"
    assert all(has_ended(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def has_ended(pid):
    try:
        process = psutil.Process(pid)
        for _ in range(300):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            psutil.wait_procs([process], 0.1)
    except psutil.NoSuchProcess:
        return True
    return False


def test_a_new_interpreter_loads_the_libraries_that_the_code_names():
    code = ["from course_utils import LDA, plots", "def f():\n    import scipy.stats"]
    assert libraries_named_in(code) == ["LDA", "plots", "scipy"]


def test_without_a_system_timer_a_thread_stops_an_endless_loop():
    program = """
import signal
del signal.setitimer
from grader.execution.alarm import Alarm, OutOfTime
alarm = Alarm(0.1)
try:
    with alarm.armed():
        exec(compile("while True: pass", "<cell 1>", "exec"))
except OutOfTime:
    print(alarm.rang)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert done.stdout.strip() == b"True"
