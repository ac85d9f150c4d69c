"""CPU time for each submission of an imported assignment, against the tool it was written for."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.peers.assignments import CLASS, nbgrader_cells, otter_cells
from benchmarks.peers.last_year import (
    differences,
    our_scores,
    release,
    their_scores,
    write_class,
)
from benchmarks.table import Row


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    """The tool grades a sample. As for us, its start-up is shared by the whole class."""
    size, sample = (10, 1) if quick else (200, 3)
    # Files that are the same would be graded only once.
    kinds = cycle(answers for answers in CLASS.values() if answers)
    students = {
        f"student{number:03}": {clue: f"{code}\n# {number}" for clue, code in answers.items()}
        for number, answers in zip(range(size), kinds)
    }
    for peer, cells in [("nbgrader", nbgrader_cells()), ("otter", otter_cells())]:
        first, second = scratch / peer / "one", scratch / peer / "several"
        files = write_class(release(peer, cells, first), students, first / "class")
        release(peer, cells, second)
        one, scores = their_scores(peer, files[:1], first)
        several, more = their_scores(peer, files[1 : sample + 2], second)
        cost, ours = our_scores(first / "class", first)
        if found := differences(ours, scores | more):
            raise RuntimeError(f"The scores differ from {peer}'s: {found}")
        theirs = one.cpu + (several.cpu - one.cpu) / sample * (size - 1)
        yield Row(
            f"imported from {peer}, class of {size}", cost.cpu / size, peer, theirs / size, 20
        )
