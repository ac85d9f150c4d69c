"""Grade Gradescope's one submission and write its results.json.

A fault of the grader's own writes no results, which Gradescope shows as an error, not as a zero.
"""

import json
import sys
import time
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import msgspec

from grader.assessment import Assessment
from grader.course import Course
from grader.errors import Refusal
from grader.intake.collect import HandIn, collect_one
from grader.intake.notebook import read_cells
from grader.records import Result
from grader.scoring.pool import Pool

MOST_NOTEBOOKS = 2  # of the one assignment, in one upload
MOST_SECONDS = 560.0  # Gradescope stops a run after ten minutes, and then shows nothing at all


class BundleSettings(msgspec.Struct):
    """What a bundle grades: which notebook, with which seed, and leaving out which exercises."""

    notebook: str
    seed: str
    dropped: list[str]


def main(home: Path, prove_only: bool) -> None:
    """Grade `home`/submission. With `prove_only`, grade just the solution."""
    deadline = time.monotonic() + MOST_SECONDS
    settings = msgspec.json.decode(
        (home / "source/settings.json").read_bytes(), type=BundleSettings
    )
    course = Course(home / "source/course")
    assignment = course.assignments[settings.notebook]
    secrets = [home / "source/settings.json", home / "submission", home / "results"]
    with Pool(settings.seed, jobs=1, secrets=secrets) as pool:
        pool.prove(assignment)
        if prove_only:
            return
        try:
            hand_ins = _notebooks(home / "submission", course, settings.notebook)
        except Refusal as refusal:
            report = _refused(str(refusal))
        else:
            begun = [Assessment(pool, assignment, each.data, each.beside) for each in hand_ins]
            done = wait([each.future for each in begun], deadline - time.monotonic()).done
            results = [each.result() for each in begun if each.future in done]
            report = _best([_report(each, settings.dropped) for each in results], len(begun))
    report |= {"output_format": "text", "stdout_visibility": "hidden"}
    (home / "results/results.json").write_text(json.dumps(report, indent=1), encoding="utf-8")


def _notebooks(folder: Path, course: Course, name: str) -> list[HandIn]:
    """The uploaded notebooks that are this assignment; the blank counts only if it is alone."""
    assignment = course.assignments[name]
    found, reasons = [], []
    for hand_in in collect_one(folder):
        try:
            if hand_in.problem:
                raise Refusal(hand_in.problem)
            cells = read_cells(hand_in.data)
            if course.recognise(cells) is not assignment:
                raise Refusal(f"This is not the notebook {name}.")
            found.append(hand_in)
        except Refusal as refusal:
            reasons.append(f"{Path(hand_in.file).name}: {refusal}")
    worked = [each for each in found if not assignment.is_blank(read_cells(each.data))]
    if len(worked) > MOST_NOTEBOOKS:
        raise Refusal(f"There are {len(worked)} versions of {name} here. Upload only one.")
    if not worked and (reasons or not found):
        raise Refusal("\n".join(reasons[:10]) or "The upload holds no notebook.")
    return worked or found[:1]


def _refused(reason: str) -> dict[str, Any]:
    return {"score": 0, "output": f"{reason}\nNothing was graded. Please upload again."}


def _best(reports: list[dict[str, Any]], uploaded: int) -> dict[str, Any]:
    """The report with the highest score, saying so if a version ran out of time."""
    if not reports:
        return _refused("The notebook was still running when Gradescope's time ran out.")
    best = max(reports, key=lambda report: report["score"])
    if len(reports) < uploaded:
        warning = "There was time to grade only one of your two versions. Upload only one."
        best["output"] = f"{warning}\n{best['output']}"
        best["tests"].append(_for_staff("a second version was not graded", warning))
    return best


def _for_staff(title: str, detail: str) -> dict[str, Any]:
    """An entry that only staff see, and that carries no points."""
    name = f"Needs a look: {title}"
    return {"name": name, "status": "failed", "output": detail, "visibility": "hidden"}


def _report(result: Result, dropped: list[str]) -> dict[str, Any]:
    counted = {name: each for name, each in result.exercises.items() if name not in dropped}
    public = [
        {
            "name": f"{name}: public checks",
            "status": "passed" if each.public_passed else "failed",
            "output": each.public_message,
            "visibility": "visible",
        }
        for name, each in counted.items()
        if each.public_passed is not None
    ]
    hidden = [
        {
            "name": name,
            "score": each.score,
            "max_score": each.max_score,
            "output": each.message,
            "tags": [each.status, *([each.doubt.kind] if each.doubt else [])],
            "visibility": "after_published",
        }
        for name, each in counted.items()
    ]
    doubts = [_for_staff(name, each.doubt.detail) for name, each in counted.items() if each.doubt]
    return {
        "score": sum(each.score for each in counted.values()),
        "output": "\n".join(["Scores appear once grades are published.", *result.notes]),
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [*doubts, *public, *hidden],
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]), prove_only="--prove" in sys.argv)
