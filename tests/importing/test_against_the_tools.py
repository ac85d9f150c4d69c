"""A class that worked in the real tool's release gets the real tool's scores."""

import pytest

from benchmarks.peers.assignments import CLASS, nbgrader_cells, otter_cells
from benchmarks.peers.last_year import differences, our_scores, release, their_scores, write_class

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("peer", "cells", "students"),
    [
        ("nbgrader", nbgrader_cells(), list(CLASS)),
        ("otter", otter_cells(), ["right", "blank", "hidden", "part", "noisy"]),
        ("otter", otter_cells(as_functions=True), ["hidden", "noisy"]),
    ],
    ids=["nbgrader", "otter-outputs", "otter-functions"],
)
def test_scores_equal_the_tools_item_by_item(peer, cells, students, tmp_path):
    released = release(peer, cells, tmp_path)
    files = write_class(released, {name: CLASS[name] for name in students}, tmp_path / "class")

    _, theirs = their_scores(peer, files, tmp_path)
    _, ours = our_scores(tmp_path / "class", tmp_path)

    assert ours.keys() == theirs.keys() == set(students)
    assert all(len(scores) >= 4 for scores in ours.values())
    assert differences(ours, theirs) == []
