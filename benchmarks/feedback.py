"""How often the grader explains a fault that no catalogue lists, and what that costs.

    python -m benchmarks.feedback           # the figures
    python -m benchmarks.feedback --read    # and every explanation, to judge its truth

The figures are those of held_out_answers.txt, on which nothing was tuned. Tune on
faulty_answers.txt, with `--tuning`. All are made up, and must never be added to a catalogue. Each
has a heading, `## exercise | label | number of slips | what is wrong`, and a function's body.
"""

import ast
import io
import linecache
import statistics
import textwrap
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import click

from grader.course import Assignment, Course
from grader.course.catalogue import Entry
from grader.execution.session import Session
from grader.records import Cell, ExerciseResult
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite

ANSWERS = Path(__file__).with_name("faulty_answers.txt")
HELD_OUT = ANSWERS.with_name("held_out_answers.txt")
COURSE = Course(ANSWERS.parents[1])
IMPORTS = """import math
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from course_utils import check
"""


@dataclass(frozen=True)
class Answer:
    """A faulty answer. Its label is near, edge, misunderstanding or slip."""

    exercise: str
    label: str
    slips: int
    fault: str
    body: str

    @property
    def assignment(self) -> Assignment:
        """The notebook that sets the exercise."""
        return next(a for a in COURSE.assignments.values() if self.exercise in a.exercises)

    def cells(self, is_right: bool = False) -> list[str]:
        """The imports, the functions that it calls, and the answer or its own solution."""
        exercise = self.assignment.exercises[self.exercise]
        solutions = suite_of(self.assignment.name, True).solution.sources
        head = f"def {self.exercise}({', '.join(exercise.parameters)}):\n"
        own = solutions[self.exercise] if is_right else head + textwrap.indent(self.body, "    ")
        names = {node.id for node in ast.walk(ast.parse(own)) if isinstance(node, ast.Name)}
        functions = [name for name, e in self.assignment.exercises.items() if not e.is_variable]
        used = names.intersection(functions) - {self.exercise, *self.assignment.steps}
        helpers = [solutions[name] for name in solutions if name in used]
        given = [
            cell.source
            for cell in self.assignment.released
            if any(cell.source.startswith(f"def {name}(") for name in names.difference(functions))
        ]
        return [IMPORTS, *given, *helpers, own]


class SuiteWithoutCatalogue(CheckSuite):
    """The checks as they are for a teacher's own assignment, which lists no mistakes."""

    @property
    def catalogue(self) -> list[Entry]:
        """No entries."""
        return []


@cache
def suite_of(notebook: str, with_catalogue: bool) -> CheckSuite:
    """A notebook's checks, under a fixed seed."""
    kind = CheckSuite if with_catalogue else SuiteWithoutCatalogue
    return kind(COURSE.assignments[notebook], "benchmark")


def read_answers(file: Path = ANSWERS) -> Iterator[Answer]:
    """The faulty answers in a file."""
    for entry in f"\n{file.read_text()}".split("\n## ")[1:]:
        heading, _, body = entry.partition("\n")
        exercise, label, slips, fault = heading.split(" | ")
        yield Answer(exercise, label, int(slips), fault, body)


def graded(answer: Answer, with_catalogue: bool = True) -> ExerciseResult:
    """What the grader makes of an answer. It runs in this process."""
    suite = suite_of(answer.assignment.name, with_catalogue)
    with Session(suite.assignment, [Cell("code", cell) for cell in answer.cells()]) as session:
        return score_notebook(suite, session).exercises[answer.exercise]


def seconds_in_check(answer: Answer, is_right: bool) -> float:
    """The CPU time of `check`, with the cells known to `linecache` as they are in Jupyter."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for number, cell in enumerate(answer.cells(is_right)):
        file = f"cell {number}"
        linecache.cache[file] = (len(cell), None, cell.splitlines(keepends=True), file)
        with redirect_stdout(io.StringIO()):
            exec(compile(cell, file, "exec"), namespace)
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        exec(f"check({answer.exercise})", namespace)
    return time.process_time() - start


def share(flags: list[bool]) -> str:
    """A count with its percentage."""
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / max(len(flags), 1):.0%})"


def spread(seconds: list[float]) -> str:
    """The median and the maximum."""
    return f"median {statistics.median(seconds):.3f} s, at most {max(seconds):.3f} s"


@click.command()
@click.option("--read", is_flag=True, help="Print each fault with its explanations.")
@click.option("--tuning", is_flag=True, help="Use the answers that the mechanism was tuned on.")
def main(read: bool, tuning: bool) -> None:
    """Grade the faulty answers, with the catalogues and without, and print the figures."""
    answers = list(read_answers(ANSWERS if tuning else HELD_OUT))
    results = [graded(answer) for answer in answers]
    bare = [graded(answer, with_catalogue=False) for answer in answers]
    if read:
        for answer, result, other in zip(answers, results, bare):
            earned = result.score / result.max_score
            click.echo(f"{answer.exercise}, {answer.label}, earns {earned:g}: {answer.fault}")
            firsts = {
                each.message.partition("\n")[0]: each.explained_by for each in (result, other)
            }
            for words, kind in firsts.items():
                click.echo(f"    [{kind}] {words}")

    def earning(*labels: str) -> list[bool]:
        return [r.score > 0 for a, r in zip(answers, results) if a.label in labels]

    doubles = [bool(r.explained_by) for a, r in zip(answers, results) if a.slips == 2]
    figures = {
        "Explained": share([bool(result.explained_by) for result in results]),
        "  of those with two slips": share(doubles),
        "  by kind": dict(Counter(result.explained_by for result in results)),
        "Explained without catalogues": share([bool(result.explained_by) for result in bare]),
        "  by kind ": dict(Counter(result.explained_by for result in bare)),
        "Near misses and edge failures with part credit": share(earning("near", "edge")),
        "Misunderstandings with any credit": share(earning("misunderstanding")),
        "Other slips with any credit": share(earning("slip")),
        "Full marks": share([result.status == "correct" for result in results]),
        "Pass `check`, yet lose marks": share(
            [bool(r.public_passed) and r.status != "correct" for r in results]
        ),
        "`check` on the right answer": spread([seconds_in_check(each, True) for each in answers]),
        "`check` on the faulty one": spread([seconds_in_check(each, False) for each in answers]),
    }
    for what, figure in figures.items():
        click.echo(f"{what.rstrip()}: {figure}")


if __name__ == "__main__":
    main()
