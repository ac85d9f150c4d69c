"""The bundle's own scripts, run as Gradescope runs them: as root, with no Landlock, in 768 MB."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell
from tests.conftest import ROOT
from tests.scoring.helpers import NEGATED

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux"),
]
ASSIGNMENT = Course(ROOT).assignment("03")
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.set_attr(pyseccomp.Attr.CTL_NNP, 0)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""


def grader(*words, cwd):
    subprocess.run([sys.executable, "-m", "grader", *words], cwd=cwd, check=True)


def start(*command, cwd):
    return psutil.Popen([sys.executable, "-c", WITHOUT_LANDLOCK, *command], cwd=cwd)


@pytest.fixture(scope="module")
def home():
    # Not pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        grader("gradescope", "03", "--to", "bundle.zip", cwd=home)
        shutil.unpack_archive(home / "bundle.zip", home / "source")
        shutil.move(home / "source/run_autograder", home)
        assert start("bash", "source/setup.sh", cwd=home).wait() == 0
        yield home


def upload(home, files):
    """Returns the results, having seen that all the processes together fit in the memory."""
    for name in ("submission", "results"):
        shutil.rmtree(home / name, ignore_errors=True)
        (home / name).mkdir()
    for name, content in files.items():
        (home / "submission" / name).write_bytes(content)
    process, peak = start("bash", "run_autograder", cwd=home), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.05)
    assert process.returncode == 0
    assert 100 * 2**20 < peak < 768 * 2**20
    return json.loads((home / "results/results.json").read_bytes())


def test_the_scores_are_those_of_grade_and_stay_hidden_until_published(home):
    results = upload(home, {"hw.ipynb": made_up.notebook(ASSIGNMENT, {"gradient": NEGATED})})
    grader("grade", "submission/hw.ipynb", cwd=home)
    [graded] = json.loads((home / "grading/results.json").read_bytes())["submissions"]
    scored = [test for test in results["tests"] if "score" in test]
    assert {test["name"]: test["score"] for test in scored} == {
        name: each["score"] for name, each in graded["exercises"].items()
    }
    assert results["score"] == graded["score"] == ASSIGNMENT.max_score - 4
    assert {test["visibility"] for test in scored} == {"after_published"}


def test_the_checks_stay_unreadable_and_memory_stays_bounded(home):
    checks = home / "source/course/solutions/checks" / ASSIGNMENT.checks_path.name
    attempts = [
        f"open({str(checks)!r})",
        f"open({str(home / 'source/settings.json')!r})",
        f"open({str(home / 'results/results.json')!r}, 'w')",
        "import socket; socket.socket()",
        "import os; os.setuid(0)",
        "import os; assert os.getuid() != 0",
        "hoard = []\nwhile True: hoard.append(b'x' * 2**20)",
        "del hoard",
    ]
    cells = [*(Cell("code", code) for code in attempts), *made_up.cells(ASSIGNMENT)]
    results = upload(home, {"hw.ipynb": made_up.as_file(cells)})
    assert results["output"].count("PermissionError") == 5
    assert "MemoryError" in results["output"] and "AssertionError" not in results["output"]
    assert results["score"] == ASSIGNMENT.max_score


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "no notebook"),
        ({"hw.pdf": b"%PDF-1.7"}, "PDF"),
        ({"hw.ipynb": made_up.notebook(ASSIGNMENT)[:5000]}, "cut short"),
        ({"hw.ipynb": made_up.notebook(Course(ROOT).assignment("06"))}, "not the notebook"),
    ],
    ids=["nothing", "a PDF", "cut short", "another notebook"],
)
def test_any_upload_gets_a_valid_results_file_with_the_reason(home, files, reason):
    results = upload(home, files)
    assert results["score"] == 0 and reason in results["output"]
