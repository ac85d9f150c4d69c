"""Grade Gradescope's one submission and write its results.json.

A fault of the grader's own writes no results, which Gradescope shows as an error, not as a zero.
"""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec

from grader.course import Course
from grader.errors import Refusal
from grader.intake.collect import collect
from grader.intake.notebook import read_cells
from grader.records import Cell, Result, Submission
from grader.scoring.pool import Pool

MOST_NOTEBOOKS = 2  # each may use its whole budget, and Gradescope allows ten minutes


class BundleSettings(msgspec.Struct):
    notebook: str
    seed: str
    dropped: list[str]


def main(home: Path, prove_only: bool) -> None:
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
            notebooks = _notebooks(home / "submission", course, settings.notebook)
        except Refusal as refusal:
            report = {"score": 0, "output": f"{refusal}\nNothing was graded. Please upload again."}
        else:
            results = [pool.submit(assignment, Submission(cells)).result() for cells in notebooks]
            report = max((_report(each, settings.dropped) for each in results), key=_score)
    report |= {"output_format": "text", "stdout_visibility": "hidden"}
    (home / "results/results.json").write_text(json.dumps(report, indent=1), encoding="utf-8")


def _notebooks(folder: Path, course: Course, name: str) -> list[list[Cell]]:
    """The uploaded notebooks that are this assignment; the blank counts only if it is alone."""
    assignment = course.assignments[name]
    found, reasons = [], []
    for hand_in in collect([folder]) if any(folder.iterdir()) else []:
        try:
            if hand_in.problem:
                raise Refusal(hand_in.problem)
            cells = read_cells(hand_in.data)
            if course.recognise(cells) is not assignment:
                raise Refusal(f"This is not the notebook {name}.")
            found.append(cells)
        except Refusal as refusal:
            reasons.append(f"{Path(hand_in.file).name}: {refusal}")
    worked = [cells for cells in found if not assignment.is_blank(cells)]
    if len(worked) > MOST_NOTEBOOKS:
        raise Refusal(f"There are {len(worked)} versions of {name} here. Upload only one.")
    if not worked and (reasons or not found):
        raise Refusal("\n".join(reasons[:10]) or "The upload holds no notebook.")
    return worked or found[:1]


def _score(report: dict[str, Any]) -> float:
    return report["score"]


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
            "tags": [each.status],
            "visibility": "after_published",
        }
        for name, each in counted.items()
    ]
    return {
        "score": sum(each.score for each in counted.values()),
        "output": "\n".join(["Scores appear once grades are published.", *result.notes]),
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [*public, *hidden],
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]), prove_only="--prove" in sys.argv)
