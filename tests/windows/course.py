"""A tiny course and its made-up class, with the names and files that trip Windows up."""

import json
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from benchmarks.peers.assignments import CLASS, answered, nbgrader_cells, write_source
from grader.authoring import made_up
from grader.course import Course
from grader.records import Cell

# No Windows code page holds all of these names, and `aux` is a device there.
ROSTER = "id,name\nzoë,Zoë Ångström\naux,李 明\nłukasz,Łukasz Żak\n"
_TOWNS = "town,mm\nŁódź,3\nZürich,7\n東京,2\nΑθήνα,5\nCork,9\nOslo,4\n"
# Wine cannot tell another process's CPU time, so the watchdog's limits are kept out of the way.
_LIMITS = "# Été\n[limits]\nstep_seconds = 600\ntotal_seconds = 3600\n"
_MASTER = [
    """import matplotlib.pyplot as plt
import pandas as pd

from course_utils import check, own_sample, ready""",
    '''def double(x):
    """Twice x: σ ↦ 2σ."""
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION


check(double)''',
    '''def greet(town):
    """Such as "Cześć, Łódź!"."""
    ### BEGIN SOLUTION
    return f"Cześć, {town}!"
    ### END SOLUTION


check(greet)''',
    '### BEGIN SOLUTION\nstudent_id = "lecturer"\n### END SOLUTION\n\ncheck("student_id")',
    'if ready("student_id"):\n    rain = own_sample(pd.read_csv("data/Städte.csv"), student_id, 5)',
    '### BEGIN SOLUTION\nrain["cm"] = rain["mm"] / 10\n### END SOLUTION\n\ncheck("convert")',
    '### BEGIN SOLUTION\nplt.scatter(rain["mm"], rain["cm"])\n### END SOLUTION\n\ncheck("plot")',
]
_CHECKS = '''"""The checks of Pluie ☂."""

import pytest

from grader.checks import assert_same, drawn, mistake

EXERCISES = {"double": {"seconds": 2}}


@pytest.mark.public
def test_double_of_two(student, solution):
    assert_same(student.double(2), solution.double(2))


def test_double_of_any_number(student, solution, rng):
    x = rng.normal()
    assert_same(student.double(x), solution.double(x))


@pytest.mark.public
def test_greet_names_the_town(student):
    assert student.greet("東京") == "Cześć, 東京!"


@pytest.mark.public
def test_convert_gives_centimetres(student, solution):
    assert_same(student.rain["cm"], solution.rain["cm"])


@mistake("multiplied", "1 cm ≠ 0.1 mm.")
def convert(rain):
    rain["cm"] = rain["mm"] * 10


@pytest.mark.public
def test_plot_shows_every_town(student, solution):
    assert drawn(student).has_points(solution.rain["mm"], solution.rain["cm"])
'''
# A module beside the notebook, which reads a file of UTF-8 without saying so.
_HELPERS = 'WORD = open("data/słowo.txt").read().strip()  # “Cześć”\n'
_PRINTING = """for word in ["Cześć"]:
    print("→", word)
    hello = word

def greet(town):
    return f"{hello}, {town}!"
"""
_ANSWERS = {
    "zoë": {"greet": _PRINTING},
    "aux": {"convert": 'rain["cm"] = rain["mm"] * 10'},
    "łukasz": {
        "double": "def double(x):\n    while True:\n        pass",
        "greet": "import helpers\ndef greet(town):\n    return f'{helpers.WORD}, {town}!'",
    },
}
# One writes to the streams that a kernel was started with, and one ends Python.
_ACCIDENTS = [
    "import os\nprint('π ≈ 3')\nos.write(1, b'\\x1a\\r\\n')",
    "os._exit(1)",
]


def as_notepad_saves(text):
    """The text in UTF-8 with a byte order mark, and CRLF."""
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def write(root):
    """Write the course, its roster and an nbgrader assignment to import."""
    cells = [new_markdown_cell("# Pluie ☂"), *map(new_code_cell, _MASTER)]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # or each copy of the course would have ids of its own
    files = {
        "solutions/pluie.ipynb": nbformat.writes(new_notebook(cells=cells)).encode(),
        "solutions/checks/test_pluie.py": as_notepad_saves(_CHECKS),
        "solutions/data/Städte.csv": _TOWNS.replace("\n", "\r\n").encode(),
        "course.toml": as_notepad_saves(_LIMITS),
        "roster.csv": as_notepad_saves(ROSTER),
        "grading/seed": b"5f3a" * 16,
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    write_source(nbgrader_cells(), root / "source/imported/imported.ipynb")


def hand_in(root, student):
    """A student's file of `pluie`. Jupyter on Windows saves with CRLF, and pasting adds it."""
    answers = _ANSWERS[student] | {"student_id": f'student_id = "{student}"'}
    cells = made_up.cells(Course(root).assignment("pluie"), answers)
    if student == "łukasz":
        cells = [*(Cell("code", source) for source in _ACCIDENTS), *cells]
        cells = [Cell(cell.kind, cell.source.replace("\n", "\r\n")) for cell in cells]
    text = json.dumps(json.loads(made_up.as_file(cells)), indent=1, ensure_ascii=False)
    return text.replace("\n", "\r\n").encode()


def write_download(root):
    """Write class.zip: `pluie` from all but Zoë, who uses the site, and `imported` from one."""
    imported = answered(root / "notebooks/imported.ipynb", CLASS["hidden"])
    with zipfile.ZipFile(root / "class.zip", "w") as download:
        download.writestr('aux/what? "final".ipynb', hand_in(root, "aux"))
        download.writestr("aux/imported.ipynb", nbformat.writes(imported))
        download.writestr("łukasz/zadanie.ipynb", hand_in(root, "łukasz"))
        download.writestr("łukasz/helpers.py", as_notepad_saves(_HELPERS))
        download.writestr("łukasz/data/słowo.txt", "Cześć\r\n")
        download.writestr("łukasz/notes: 1?.txt", "No such name is allowed on Windows.")
