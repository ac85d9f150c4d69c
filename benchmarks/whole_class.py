"""CPU time for each submission of a class, against nbgrader and otter."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.classes import COURSE, Habit, grade, make_class, results
from benchmarks.peers.environments import install
from benchmarks.peers.graders import GRADERS, Scores, run_peer
from benchmarks.peers.recording import record
from benchmarks.table import Bound, Row
from benchmarks.unconfined import compare_unconfined
from grader.course import Assignment

Peers = dict[str, tuple[float, Scores]]  # each one's CPU seconds a submission, and its scores


def measure(scratch: Path, quick: bool) -> Iterator[Row | Bound]:
    """Grade three notebooks, each as handed in by classes of four habits."""
    size, sample = (10, 1) if quick else (200, 3)
    for peer in GRADERS:
        install(peer)
    for number in ["03"] if quick else ["03", "06", "08"]:
        assignment, folder = COURSE.assignment(number), scratch / number
        peers = _peers(assignment, size, sample, "functions only", folder / "peers, functions")
        yield compare(assignment, size, "functions only", peers, folder)
        peers = _peers(assignment, size, sample, "lived in", folder / "peers, lived in")
        yield (lived_in := compare(assignment, size, "lived in", peers, folder))
        played, released = (
            _our_cost(assignment, size, habit, folder) for habit in ("played with", "as released")
        )
        what = f"{number}, played with against as released ({played:.3g} and {released:.3g} CPU s)"
        yield Bound(what, played / released, 1.5, "times")
        if quick or number == "06":
            yield from compare_unconfined(lived_in, folder / "lived in")


def compare(assignment: Assignment, size: int, habit: Habit, peers: Peers, scratch: Path) -> Row:
    """Grade one class, make sure that the peers' scores agree, and set it against the faster."""
    ours = _our_cost(assignment, size, habit, scratch)
    graded = results(scratch / habit / "grading")
    compared = sum(verify(graded, scores, peer) for peer, (_, scores) in peers.items())
    cpu = {peer: seconds for peer, (seconds, _) in peers.items()}
    faster, slower = sorted(cpu, key=cpu.__getitem__)
    what = f"{assignment.name[:2]}, {habit}, class of {size} ({compared} scores agree)"
    target = 50 if habit == "functions only" else 40
    return Row(what, ours, f"{slower}: {cpu[slower]:.3g}; {faster}", cpu[faster], target)


def _our_cost(assignment: Assignment, size: int, habit: Habit, scratch: Path) -> float:
    folder = scratch / habit
    make_class(assignment, size, folder / "class", habit)
    return grade(folder / "class", folder / "grading").cpu / size


def _peers(assignment: Assignment, size: int, sample: int, habit: Habit, folder: Path) -> Peers:
    """Run both peers at once, so that they too run with both cores busy."""
    record(assignment)  # here, since pytest cannot collect in two threads at once
    files = make_class(assignment, sample + 2, folder / "class", habit)
    with ThreadPoolExecutor() as threads:
        runs = {
            peer: threads.submit(_peer, peer, assignment, files, size, folder / peer)
            for peer in GRADERS
        }
    return {peer: run.result() for peer, run in runs.items()}


def _peer(
    peer: str, assignment: Assignment, files: list[Path], size: int, folder: Path
) -> tuple[float, Scores]:
    """CPU time a submission for a class of `size`: start-up is paid once, as it is by us."""
    one, first = run_peer(peer, assignment, files[:1], folder / "one")
    several, others = run_peer(peer, assignment, files[1:], folder / "several")
    each_further = (several.cpu - one.cpu) / (len(files) - 2)
    return (one.cpu + each_further * (size - 1)) / size, first | others


def verify(ours: dict[str, Any], theirs: Scores, peer: str) -> int:
    """Stop at any difference that the rules do not explain, and count the scores compared."""
    compared = 0
    for student, scores in theirs.items():
        for name, score in scores.items():
            result = ours[student]["exercises"][name]
            # The peers have no part credit, follow-through or bans.
            if result["status"] not in ("partial", "follow_through", "delegated"):
                if score != result["score"]:
                    raise RuntimeError(f"{peer} gives {student} {score} for {name}: {result}")
                compared += 1
    return compared
