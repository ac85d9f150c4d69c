"""The real command, in processes of its own, with the real pool."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.execution import confinement
from grader.gradebook import Gradebook
from tests.gradebook.tiny import tighten_checks, work

ANSWERS = [("2 * x", 6), ("0", 2), ("x + x", 6), ("1 / 0", 2)]
CLASS = {f"s{n:02}.ipynb": work(n, double=ANSWERS[n % 4][0]) for n in range(24)}
EXPECTED = {f"s{n:02}": ANSWERS[n % 4][1] for n in range(24)}
CONFINED = [] if confinement.available() else ["--unconfined"]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Needs signals and resource limits")


def start(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "grader", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, text=True, **pipes, **options)


def finish(process, status=0):
    output, _ = process.communicate(timeout=600)
    assert process.returncode == status, output
    return output


def grade(**options):
    return start("grade", "in", *CONFINED, **options)


def totals(teacher):
    return {student: entry["total"] for student, entry in teacher.results().items()}


def stored(table):
    if not Path("grading/gradebook.sqlite").exists():
        return 0
    with Gradebook(Path("grading")) as book:
        assert book.value("PRAGMA integrity_check") == "ok"
        return book.value(f"SELECT count(*) FROM {table}")


def kill_when(process, ready):
    """Kill the grader alone, as the system would, and see that all that it started ends too."""
    family = set()
    while process.poll() is None and not ready():
        time.sleep(0.005)
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate(timeout=120)  # ends when no descendant holds the pipe
    deadline = time.monotonic() + 120
    while left := [each for each in family if running(each)]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def test_two_runs_at_once_agree_and_a_third_loads_no_scientific_stack(real_teacher):
    real_teacher.receives(CLASS)
    outputs = [finish(process) for process in [grade(), grade()]]
    assert sorted("Graded 24 files." in output for output in outputs) == [False, True]
    assert (totals(real_teacher), stored("attempts")) == (EXPECTED, 24)

    output = finish(grade(python=["-X", "importtime"]))
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "pandas", "scipy", "IPython", "pytest"}


@pytest.mark.slow
def test_a_killed_run_keeps_its_work_and_leaves_no_process(real_teacher):
    real_teacher.receives(CLASS)
    kill_when(grade(), lambda: stored("results") >= 3)
    kept = stored("results")
    assert 3 <= kept < 24
    assert f"Graded {24 - kept} file" in finish(grade())
    assert totals(real_teacher) == EXPECTED


@pytest.mark.slow
def test_kills_at_random_moments_of_grading_and_regrading_change_no_grade(real_teacher):
    real_teacher.receives(CLASS | {"square.ipynb": work("square", double="x * x")})
    rng = random.Random(1)
    for square in (6, 2):
        for _ in range(8):
            kept, moment = stored("results"), time.monotonic() + rng.expovariate(1 / 2)
            kill_when(grade(), lambda at=moment: time.monotonic() > at)
            assert stored("results") >= kept
        finish(grade())
        assert totals(real_teacher) == EXPECTED | {"square": square}
        tighten_checks(real_teacher.root)


@pytest.mark.slow
def test_a_disk_that_fills_is_a_fault_and_the_next_run_completes(real_teacher):
    import resource

    def full_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    large = [(name, file + b" " * 200_000) for name, file in CLASS.items()]
    real_teacher.receives(dict(large[:4]))
    finish(grade())
    real_teacher.receives(dict(large[4:]))
    output = finish(grade(preexec_fn=full_at(2**21)), status=3)
    assert "disk" in output
    assert "Traceback" not in output
    assert stored("attempts") == 4  # a download is stored whole or not at all
    assert "4 graded" in finish(start("status", preexec_fn=full_at(0)))
    finish(grade())
    assert totals(real_teacher) == EXPECTED


def test_checks_that_the_solution_fails_stop_the_run_and_give_nobody_a_zero(real_teacher):
    with Path("solutions/checks/test_01_double.py").open("a") as checks:
        checks.write("def test_double_is_odd(student):\n    assert student.double(2) == 5\n")
    real_teacher.receives(CLASS)
    assert "solution" in finish(grade(), status=1)
    assert stored("results") == 0


@pytest.mark.slow
def test_the_demo_grades_the_real_course_and_can_be_run_again(tmp_path):
    for students, files in [("18", 34), ("2", 4)]:
        output = finish(start("demo", "--students", students, cwd=tmp_path))
        assert f"Graded {files} files." in output
        assert Path(output.rpartition("Report: ")[2].strip()).is_file()


def test_the_demo_leaves_a_folder_that_is_not_its_own_alone(real_teacher):
    real_teacher.receives({"grading/notes.txt": "Mine."}, "demo")
    assert "not the demo's" in real_teacher("demo", status=1)
    assert Path("demo/grading/notes.txt").exists()


def test_an_answer_that_needs_a_library_we_lack_is_flagged_for_staff(teacher):
    Path("in").mkdir()
    Path("in/ada.ipynb").write_bytes(work("ada", double="__import__('their_own').twice(x)"))
    finish(grade())
    assert teacher.sees("ada", "flags") == ["missing_library"]
