"""CPU time for each submission of an imported assignment, against the tool it was written for."""

import shutil
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.peers.assignments import CLASS, nbgrader_cells, otter_cells
from benchmarks.peers.last_year import differences, our_scores, release, their_scores, write_class
from benchmarks.table import Row

KINDS = [answers for answers in CLASS.values() if answers]  # one is right, and the others slip


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    """We grade the whole class, start-up included. The tool's cost for it is extrapolated.

    The tool grades one file, and then that file and one of each kind. The difference is its cost
    for further files, so that it too pays for its start-up only once.
    """
    size, sample = (10, 1) if quick else (200, len(KINDS))
    # Files that are the same would be graded only once.
    students = {
        f"student{number:03}": {clue: f"{code}\n# {number}" for clue, code in answers.items()}
        for number, answers in zip(range(size), cycle(KINDS))
    }
    for peer, cells in [("nbgrader", nbgrader_cells()), ("otter", otter_cells())]:
        first, second = scratch / peer / "one", scratch / peer / "several"
        released = release(peer, cells, first)
        shutil.copytree(first, second)
        files = write_class(released, students, scratch / peer / "class")
        one, _ = their_scores(peer, files[:1], first)
        cost, ours = our_scores(scratch / peer / "class", first)
        several, scores = their_scores(peer, files[: sample + 1], second)
        if found := differences(ours, scores):
            raise RuntimeError(f"The scores differ from {peer}'s: {found}")
        theirs = one.cpu + (several.cpu - one.cpu) / sample * (size - 1)
        yield Row(
            f"imported from {peer}, class of {size}", cost.cpu / size, peer, theirs / size, 20
        )
