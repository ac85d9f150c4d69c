"""A class that worked in the real tool's release gets the real tool's scores."""

import nbformat
import pytest

from benchmarks.peers.assignments import CLASS, nbgrader_cells, otter_cells
from benchmarks.peers.last_year import differences, our_scores, release, their_scores, write_class
from grader.course import Course
from grader.course.tested.alignment import text_key
from grader.inspection import inspect_hand_in
from grader.records import Cell
from tests.importing import every_feature as more

pytestmark = pytest.mark.slow


def some(*names):
    return {name: CLASS[name] for name in names}


@pytest.mark.parametrize(
    ("peer", "cells", "other_files", "students"),
    [
        ("nbgrader", nbgrader_cells(), {}, CLASS),
        ("nbgrader", more.nbgrader_cells(), more.NBGRADER_FILES, more.NBGRADER_CLASS),
        ("otter", otter_cells(), {}, some("right", "blank", "hidden", "part", "noisy")),
        ("otter", otter_cells(as_functions=True), {}, some("hidden", "noisy")),
        ("otter", more.otter_cells(), more.OTTER_FILES, more.OTTER_CLASS),
    ],
    ids=["nbgrader", "nbgrader-configured", "otter-outputs", "otter-functions", "otter-configured"],
)
def test_scores_equal_the_tools_item_by_item(peer, cells, other_files, students, tmp_path):
    released = release(peer, cells, tmp_path, other_files)
    files = write_class(released, students, tmp_path / "class")

    _, theirs = their_scores(peer, files, tmp_path)
    _, ours = our_scores(tmp_path / "class", tmp_path)

    assert ours.keys() == theirs.keys() == set(students)
    assert all(len(scores) >= 4 for scores in ours.values())
    assert len({tuple(scores.values()) for scores in ours.values()}) >= min(len(students), 4)
    assert differences(ours, theirs) == []

    # The tool's own cells are taken neither for an answer nor for a copy.
    assignment = Course(tmp_path / "course").assignment("work")
    untouched = inspect_hand_in(assignment, released.read_bytes(), {})
    assert not any(untouched.answers.values())
    assert (untouched.fingerprint, untouched.master_traces) == (None, [])
    if peer == "nbgrader":
        cells = [Cell(cell.cell_type, cell.source) for cell in nbformat.read(released, 4).cells]
        assert list(map(text_key, assignment.released)) == list(map(text_key, cells))
