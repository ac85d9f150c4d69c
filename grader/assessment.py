"""Assess one hand-in: inspect it, run its checks, and compare the two.

This is the one way from a file to a result, for `grader grade`, the site and Gradescope.
"""

import platform
from collections.abc import Mapping, Sequence
from concurrent.futures import Future

from msgspec.structs import replace

from grader.course import Assignment
from grader.inspection import Inspector
from grader.records import Doubt, ExerciseResult, Inspection, Result
from grader.scoring.pool import Pool


class Assessment:
    """A hand-in that is being graded. The checks run in the pool while the caller goes on.

        assessment = Assessment(pool, assignment, data, beside={})
        assessment.result().score, assessment.inspection.answers

    data: the notebook file.
    beside: the files handed in with it.
    earlier: other editions of the notebook, which the student may have worked from.
    """

    def __init__(
        self,
        pool: Pool,
        assignment: Assignment,
        data: bytes,
        beside: Mapping[str, bytes],
        earlier: Sequence[Assignment] = (),
    ) -> None:
        inspector = Inspector(assignment, data, beside, earlier)
        self.future: Future[Result] = pool.submit(assignment, inspector.submission())
        self.inspection = inspector.inspection()

    def result(self) -> Result:
        """Wait for the checks. Raises GraderFault if the grader or its machine failed."""
        result = self.future.result()
        exercises = {
            name: _with_doubt(name, exercise, self.inspection)
            for name, exercise in result.exercises.items()
        }
        return replace(result, exercises=exercises)


def _with_doubt(name: str, exercise: ExerciseResult, saved: Inspection) -> ExerciseResult:
    """Doubt a failure of the very examples that the saved notebook shows to have passed."""
    contradicted = name in saved.passed_checks and exercise.public_passed is False
    if exercise.doubt or not contradicted or exercise.score >= exercise.max_score:
        return exercise
    here = platform.python_version()
    pythons = ""
    if saved.python and saved.python.split(".")[:2] != here.split(".")[:2]:
        pythons = f" It was saved under Python {saved.python}, and graded under {here}."
    symptom = exercise.public_message.partition("\n")[0]
    detail = f"The saved notebook shows that `check` passed `{name}`, but here it fails.{pythons}"
    advice = (
        "The code may have been changed after that check, be right only for the example's values, "
        "or rely on something that only that machine or kernel had. Staff will look at it."
    )
    return replace(
        exercise,
        doubt=Doubt("machine", f"{detail} {symptom}"),
        message=f"{detail} {advice} {exercise.message}",
    )
