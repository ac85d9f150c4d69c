"""Only practice notebooks hold answers, and nothing that is released holds the unseen rows."""

import subprocess
import sys

import pytest

from grader.authoring.kit import write_kit
from grader.course import Course
from tests.conftest import ROOT
from tests.leaks import all_secret_places, files_under, leaks, letters, unpacked, unseen_rows


@pytest.fixture(scope="module")
def kits(tmp_path_factory):
    """The files of both kits. The practice kit is built first, and into the same folder."""
    folder, course, files = tmp_path_factory.mktemp("kits"), Course(ROOT), {}
    for name in ("practice", "credit"):
        path = folder / f"{name}.zip"
        write_kit(course, list(course.assignments.values()), path, practice=name == "practice")
        files[name] = list(unpacked([(path.name, path.read_bytes())]))
    return files


def test_the_search_finds_every_answer_key_and_explanation_in_the_practice_kit(kits):
    assert len(all_secret_places()) > 100
    assert leaks(kits["practice"]) == all_secret_places()


def test_a_kit_for_credit_holds_none_of_them(kits):
    assert not leaks(kits["credit"])


def test_the_committed_notebooks_hold_none_of_them():
    assert not leaks(files_under(ROOT / "notebooks"))


def test_the_kits_differ_only_in_their_notebooks_and_instructions(kits):
    practice, credit = (
        {name.partition("/")[2]: data for name, data in kits[kind]} for kind in kits
    )
    assert practice.keys() == credit.keys()
    differing = {name for name in credit if practice[name] != credit[name]}
    assert differing == {"README.md", *(path.name for path in ROOT.glob("solutions/*.ipynb"))}


@pytest.mark.parametrize("kind", ["practice", "credit"])
def test_no_kit_holds_the_rows_that_a_model_is_scored_on(kits, kind):
    text = letters("".join(data.decode() for _, data in kits[kind]))
    assert not [rows for rows in unseen_rows() if rows in text]


@pytest.mark.slow
def test_a_wheel_holds_answers_only_among_its_solutions(tmp_path):
    command = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    files = list(files_under(tmp_path))
    assert any("bundled/notebooks/" in name for name, _ in files)
    assert not leaks(file for file in files if "bundled/solutions/" not in file[0])
