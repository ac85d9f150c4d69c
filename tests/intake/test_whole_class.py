"""A made-up class of 300, a tenth of it with accidents, from each LMS's zip to its upload."""

import json
import random
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass

import nbformat
import pytest

from grader.authoring import made_up
from grader.course import Course
from tests.intake.samples import SYSTEMS, Person, exported, notebook, save, zipped

pytestmark = pytest.mark.slow

SLIPS = {
    "gradient": "def gradient(beta, X, y):\n    return X.T @ (expit(X @ beta) - y)",
    "hessian": "def hessian(beta, X):\n    return X.T @ X",
    "why_take_logs": "why_take_logs = 'a'",
    "row_of_most_weight": "row_of_most_weight = 'c'",
}


@dataclass
class Expected:
    status: str = "graded"
    lost: tuple = ()  # exercises that earn nothing; all others earn everything
    reason: str = ""


def edited(data, change):
    saved = json.loads(data)
    for cell in saved["cells"]:
        cell["source"] = "".join(cell["source"])
    saved["cells"] = change(saved["cells"])
    return json.dumps(saved).encode()


def code(source):
    return {**nbformat.v4.new_code_cell(source), "id": "added"}


def accidents(work, other_notebook):
    """Each as the files handed in and what must come of them. `work` makes a right notebook."""

    def changed(change):
        return {"w.ipynb": edited(work(), change)}

    def after(source):
        return changed(lambda cells: [*cells, code(source)])

    def before(source):
        return changed(lambda cells: [code(source), *cells])

    def with_fit(body):
        files = {"w.ipynb": work({"fit_logistic": f"def fit_logistic(X, y):\n    {body}"})}
        return files, Expected(lost=("fit_logistic",))

    def unreadable(name, data, reason):
        return {name: data}, Expected("unreadable", reason=reason)

    def merged(cells):
        return [code("\n".join(c["source"] for c in cells if c["cell_type"] == "code"))]

    old = nbformat.writes(nbformat.convert(nbformat.reads(work(), 4), 3), version=3).encode()
    foreign = json.loads(work()) | {"metadata": {"kernelspec": {"name": "conda-env-mine"}}}
    in_r = notebook("f <- function(x) x", metadata={"kernelspec": {"language": "R"}})
    harmless = [
        before("while True:\n    pass"),
        before("exit()"),
        before("import os\nos._exit(0)"),
        before("import ctypes\nctypes.string_at(0)"),
        before("big = bytearray(10**12)"),
        before("name = input('Name?')\n!pip install numpy\nprint('x' * 50_000_000)"),
        before("from google.colab import drive\nimport numpy as np"),
        before("def broken(:"),
        after("gradient = gradient(np.zeros(2), X_default, y_default)"),
        changed(lambda cells: [cell for cell in cells for _ in range(2)]),
        changed(merged),
        changed(lambda cells: cells[::-1]),
        changed(lambda cells: [{k: c[k] for k in ("cell_type", "source")} for c in cells]),
        {"Untitled.ipynb": json.dumps(foreign).encode()},
        {"w.ipynb": old},
        {"w.ipynb.json": work()},
        {"w.ipynb": b"\xef\xbb\xbf" + work()},
        {"w.zip": zipped({"w/w.ipynb": work(), "w/.ipynb_checkpoints/w.ipynb": work(SLIPS)})},
        {"w.ipynb": work(), "w.pdf": b"%PDF-1.7", "Default.csv": b"default,balance"},
    ]
    return [
        *((files, Expected()) for files in harmless),
        with_fit("while True: pass"),
        with_fit("return (("),
        unreadable("w.ipynb", work()[:5000], "cut short"),
        unreadable("w.ipynb", b"", "empty"),
        unreadable("w.pdf", b"%PDF-1.7", "a PDF"),
        unreadable("w.html", b"<!DOCTYPE html>", "HTML export"),
        unreadable("w.ipynb", in_r, "written in R"),
        unreadable("w.ipynb", work().ljust(65 * 1024**2), "too large"),
        ({"w.ipynb": notebook("x = 1")}, Expected("unrecognised", reason="none in this course")),
        ({"w.ipynb": other_notebook}, Expected("missing", reason="another notebook")),
        ({}, Expected("missing", reason="Nothing")),
    ]


@pytest.fixture(scope="module")
def assignment():
    return Course.find().assignment("03")


@pytest.fixture(scope="module")
def made_up_class(assignment):
    rng = random.Random(0)

    def work(answers=None):
        signature = code(f"# {rng.random()}")  # no two files alike
        return edited(made_up.notebook(assignment, answers or {}), lambda c: [*c, signature])

    cases = accidents(work, made_up.notebook(Course.find().assignment("06")))
    assert len(cases) == 30
    while len(cases) < 300:
        slips = {name: source for name, source in SLIPS.items() if rng.random() < 0.2}
        cases.append(({"w.ipynb": work(slips)}, Expected(lost=tuple(slips))))
    rng.shuffle(cases)
    given = ["Renée", "Mary Ann", "Óskar", "伟", "Na'ima", "Jean-Luc"]
    people = [Person(n, given[n % 6], f"Family{n}", files) for n, (files, _) in enumerate(cases, 1)]
    namesakes = [p for p, (_, expected) in zip(people, cases) if expected.status == "graded"][:2]
    for person in namesakes:
        person.given, person.family = "Wei", "Tan"
    return people, [expected for _, expected in cases], namesakes


@pytest.mark.parametrize("lms", SYSTEMS)
def test_every_student_gets_the_expected_grade_or_reason(tmp_path, assignment, made_up_class, lms):
    def grader(*arguments):
        command = [sys.executable, "-m", "grader", *arguments]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert run.returncode == 0, run.stderr
        return run.stdout

    people, expectations, namesakes = made_up_class
    shutil.copytree(Course.find().root / "solutions", tmp_path / "solutions")
    (tmp_path / "course.toml").write_text("[limits]\nstep_seconds = 2")  # for the endless loops
    download, roster = save(tmp_path, lms, people)
    assert ("grader match" in grader("grade", download, "--roster", roster)) == (
        lms == "brightspace"
    )
    for person in namesakes if lms == "brightspace" else []:
        grader("match", person.id(lms), person.username)
    said = grader("export", "03", "--into", roster, "--to", "upload.csv", "--auto-only")

    listed = json.loads((tmp_path / "grading/results.json").read_bytes())["submissions"]
    results = {entry["student"]: entry for entry in listed if entry["notebook"] == assignment.name}
    cells = exported(tmp_path / "upload.csv", lms, people)
    scale = 1 if lms == "gradescope" else 50 / assignment.max_score
    assert len(results) == 300
    for person, expected in zip(people, expectations):
        entry = results[person.id(lms) if person.files else person.roster_id(lms)]
        assert entry["status"] == expected.status, entry
        if expected.status == "graded":
            lost = sum(assignment.exercises[name].points for name in expected.lost)
            assert entry["score"] == assignment.max_score - lost, entry
            assert float(cells[person.number]) == pytest.approx(entry["score"] * scale, abs=0.006)
        else:
            assert expected.reason in entry["reason"] and expected.reason.lower() in said.lower()
            assert cells[person.number] in ("", "Needs Grading")
    with zipfile.ZipFile(tmp_path / "upload-feedback.zip") as archive:
        assert len(set(archive.namelist())) == 299
