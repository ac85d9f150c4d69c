"""What a Gradescope run reports, without building its image."""

import json
from concurrent.futures import Future

import pytest

from grader.authoring import made_up
from grader.gradescope import autograde
from grader.records import Cell, Doubt, ExerciseResult, Result
from tests.scoring import tiny_course
from tests.scoring.tiny_course import ANSWER


@pytest.fixture
def upload(tmp_path):
    assignment = tiny_course.write(tmp_path / "source/course")
    settings = {"notebook": "tiny", "seed": "a seed", "dropped": []}
    (tmp_path / "source/settings.json").write_text(json.dumps(settings))
    for name in ("submission", "results"):
        (tmp_path / name).mkdir()

    def run(files):
        for name, code in files.items():
            cells = [*assignment.released, Cell("code", code)]
            content = made_up.as_file(cells) if name.endswith(".ipynb") else code.encode()
            (tmp_path / "submission" / name).write_bytes(content)
        autograde.main(tmp_path, prove_only=False)
        return json.loads((tmp_path / "results/results.json").read_bytes())

    return run


@pytest.fixture
def answers(monkeypatch):
    """What the pool gives for each submission in turn. None is one that never finishes."""
    waiting = []

    def submit(pool, assignment, submission):
        future = Future()
        if exercise := waiting.pop(0):
            future.set_result(Result({"double": exercise}))
        return future

    monkeypatch.setattr(autograde.Pool, "prove", lambda pool, assignment: None)
    monkeypatch.setattr(autograde.Pool, "submit", submit)
    monkeypatch.setattr(autograde, "MOST_SECONDS", 0)
    return waiting


def for_staff(report):
    return [test["output"] for test in report["tests"] if test["visibility"] == "hidden"]


def test_staff_are_shown_a_doubt(upload, answers):
    answers.append(ExerciseResult(0, 1, "error", doubt=Doubt("missing_library", "No numba.")))
    assert for_staff(upload({"hw.ipynb": ANSWER})) == ["No numba."]


def test_when_time_runs_out_the_finished_version_counts_and_everyone_is_told(upload, answers):
    answers += [ExerciseResult(1, 1, "correct"), None]
    report = upload({"a.ipynb": ANSWER, "b.ipynb": f"{ANSWER} + 0"})
    assert report["score"] == 1
    assert for_staff(report)[0] in report["output"]


def test_when_nothing_finishes_the_student_is_asked_to_upload_again(upload, answers):
    answers.append(None)
    assert "time ran out" in upload({"hw.ipynb": ANSWER})["output"]


@pytest.mark.slow
def test_a_module_uploaded_with_the_notebook_can_be_imported(upload):
    assert upload({"hw.ipynb": "from mine import double", "mine.py": ANSWER})["score"] == 1
