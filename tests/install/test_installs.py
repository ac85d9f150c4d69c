"""The product as others get it: installed away from the checkout, by a user who is not root."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell
from tests.conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0
# Root's own Python may lie where nobody else can read it.
PYTHON = "/usr/bin/python3" if IS_ROOT else sys.executable
AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if IS_ROOT else {}
RUN_ALL = """
import sys, nbclient, nbformat
for name in sys.argv[1:]:
    client = nbclient.NotebookClient(nbformat.read(name, 4), timeout=300, store_widget_state=False)
    client.comm_open_handlers.clear()  # its imitation of a browser can hang on a slider
    print("passes all" in str(client.execute()))
"""
ASSIGNMENT = Course(ROOT).assignment("03")


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def install(home, requirement):
    subprocess.run([PYTHON, "-m", "venv", home / "env"], check=True)
    pip = [home / "env/bin/pip", "install", "--quiet", "-c", ROOT / "requirements.txt"]
    subprocess.run([*pip, *requirement], check=True)


def settings(home, cwd, **variables):
    environment = {"HOME": str(home), "PATH": f"{home}/env/bin:/usr/bin:/bin", **variables}
    return {"cwd": cwd, "env": environment, "text": True, **AS_USER}


def run(home, cwd, *command, **variables):
    done = subprocess.run(command, capture_output=True, **settings(home, cwd, **variables))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(home):
    command = [sys.executable, "-m", "build", "--wheel", "--outdir", home / "dist", ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return next((home / "dist").glob("*.whl"))


@pytest.mark.parametrize(
    "source", [wheel, lambda home: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"]
)
def test_an_installed_grader_works_and_keeps_its_own_solutions_from_students(home, source):
    install(home, [source(home)])
    assert "index.html" in run(home, home, "grader", "demo", "--students", "3")
    run(home, home, "grader", "init", "mine")
    mine = home / "mine"
    assert "up to date" in run(home, mine, "grader", "build", "03", "--kit", "kit.zip")

    [packaged] = home.glob(
        f"env/lib/*/site-packages/grader/bundled/solutions/{ASSIGNMENT.path.name}"
    )
    peeks = [Cell("code", f"open({str(path)!r})") for path in (packaged, mine / "grading/seed")]
    (home / "ada.ipynb").write_bytes(made_up.as_file([*peeks, *made_up.cells(ASSIGNMENT)]))
    run(home, mine, "grader", "grade", "../ada.ipynb")
    [result] = json.loads((mine / "grading/results.json").read_bytes())["submissions"]
    assert result["score"] == ASSIGNMENT.max_score
    [feedback] = mine.glob("grading/feedback/**/*.html")
    assert feedback.read_text().count("PermissionError") == 2

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with subprocess.Popen(["grader", "serve", "--port", str(port)], **settings(home, mine)) as site:
        page = b""
        for _ in range(600):
            with suppress(OSError):
                page = urllib.request.urlopen(f"http://127.0.0.1:{port}/").read()
                break
            time.sleep(0.1)
        site.terminate()
    assert b"token" in page.lower()


def test_the_kit_runs_from_its_own_instructions_in_an_ascii_locale(home):
    subprocess.run(
        [sys.executable, "-m", "grader", "build", "--check", "--kit", home / "kit.zip"],
        cwd=ROOT,
        check=True,
    )
    shutil.unpack_archive(home / "kit.zip", home)
    kit = home / "kit"
    assert re.search("pip install -r requirements.txt", (kit / "README.md").read_text())
    install(home, ["-r", kit / "requirements.txt"])
    kit.chmod(0o777)
    (kit / "answered.ipynb").write_bytes(made_up.notebook(ASSIGNMENT))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    notebooks = sorted(path.name for path in kit.glob("[0-9]*.ipynb"))
    assert notebooks == [each.path.name for each in Course(ROOT).assignments.values()]
    passing = run(home, kit, "python", "-c", RUN_ALL, *notebooks, "answered.ipynb", **ascii_only)
    assert passing.split() == ["False"] * len(notebooks) + ["True"]
