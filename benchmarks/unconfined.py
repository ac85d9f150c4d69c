"""CPU time a submission with `--unconfined`, in each of the two ways that it starts kernels.

Both are measured on Linux. macOS takes the first way and Windows the second, at costs of their own.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.classes import grade, results
from benchmarks.table import Row

TARGET = 5
FEW = 10  # students: a new interpreter for each kernel takes seconds


def compare_unconfined(confined: Row, folder: Path) -> Iterator[Row]:
    """Grade a class again without confinement, and make sure that no result differs.

    confined: the class's row. Its `class` and `grading` folders are in `folder`.
    """
    expected = results(folder / "grading")
    files = sorted((folder / "class").iterdir())
    for way, chosen, variables in [
        ("forks, as on macOS", files, {}),
        ("new interpreters, as on Windows", files[:FEW], {"GRADER_NO_FORK": "1"}),
    ]:
        submitted, grading = folder / way / "class", folder / way / "grading"
        for each in (submitted, grading):
            each.mkdir(parents=True)
        shutil.copy(folder / "grading/seed", grading)
        for file in chosen:
            shutil.copy(file, submitted)
        cost = grade(submitted, grading, options=["--unconfined"], variables=variables)
        for student, result in results(grading).items():
            if result["exercises"] != expected[student]["exercises"]:
                raise RuntimeError(f"{student} has another result unconfined, with {way}.")
        what = (
            f"{confined.what.partition(', class')[0]}, unconfined ({way}), class of {len(chosen)}"
        )
        yield Row(what, cost.cpu / len(chosen), confined.rival, confined.theirs, TARGET)
