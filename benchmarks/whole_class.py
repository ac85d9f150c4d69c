"""CPU time for each submission of a class, against nbgrader and otter."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.classes import COURSE, grade, make_class, results
from benchmarks.peers.environments import install
from benchmarks.peers.graders import GRADERS, Scores, run_peer
from benchmarks.peers.recording import record
from benchmarks.table import Row
from grader.course import Assignment


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    size, sample = (10, 1) if quick else (200, 3)
    for peer in GRADERS:
        install(peer)
    for number in ["03"] if quick else ["03", "06", "08"]:
        assignment = COURSE.assignment(number)
        record(assignment)  # here, since pytest cannot collect in two threads at once
        for bare, label, target in [(True, "no illustrations", 20), (False, "as released", 40)]:
            folder = scratch / f"{number} {label}"
            files = make_class(assignment, size, folder / "class", bare)
            ours = grade(folder / "class", folder / "grading").cpu / size
            # Both at once, so that they too run with both cores busy.
            with ThreadPoolExecutor() as threads:
                runs = {
                    peer: threads.submit(_peer, peer, assignment, files, sample, folder / peer)
                    for peer in GRADERS
                }
            cpu, compared = {}, 0
            for peer, run in runs.items():
                cpu[peer], scores = run.result()
                compared += verify(results(folder / "grading"), scores, peer)
            faster, slower = sorted(cpu, key=cpu.__getitem__)
            what = f"{number}, {label}, class of {size} ({compared} scores agree)"
            yield Row(what, ours, f"{slower}: {cpu[slower]:.3g}; {faster}", cpu[faster], target)


def _peer(
    peer: str, assignment: Assignment, files: list[Path], sample: int, folder: Path
) -> tuple[float, Scores]:
    """CPU time a submission for the whole class: start-up is paid once, as it is by us."""
    one, first = run_peer(peer, assignment, files[:1], folder / "one")
    several, others = run_peer(peer, assignment, files[1 : sample + 2], folder / "several")
    each_further = (several.cpu - one.cpu) / sample
    return (one.cpu + each_further * (len(files) - 1)) / len(files), first | others


def verify(ours: dict[str, Any], theirs: Scores, peer: str) -> int:
    """Stop at any difference that the rules do not explain, and count the scores compared."""
    compared = 0
    for student, scores in theirs.items():
        for name, result in ours[student]["exercises"].items():
            # The peers have no part credit, follow-through or bans.
            if result["status"] not in ("partial", "follow_through", "delegated"):
                if scores[name] != result["score"]:
                    raise RuntimeError(
                        f"{peer} gives {student} {scores[name]} for {name}: {result}"
                    )
                compared += 1
    return compared
