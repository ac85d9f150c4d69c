"""Prove that an assignment's checks are fair and sharp before anyone sits them."""

from collections.abc import Iterator

from course_utils.checking.check import replay
from course_utils.checking.review import review
from grader.course.catalogue import Entry
from grader.execution.messages import Selection
from grader.execution.session import Session
from grader.records import Cell, ExerciseResult
from grader.scoring.check_runs import NONE, run_checks
from grader.scoring.remote import Caller
from grader.scoring.scorer import score_notebook
from grader.scoring.suite import CheckSuite, define


def problems(suite: CheckSuite) -> Iterator[str]:
    assignment = suite.assignment
    with Session(assignment, assignment.solution) as session:
        for name, result in score_notebook(suite, session).exercises.items():
            if result.status != "correct":
                where = assignment.exercises[name].where
                yield f"{where}: the solution to `{name}` is {result.status}. {result.message}"
    yield from _blank_problems(suite)
    for entry in suite.catalogue:
        if problem := _entry_problem(suite, entry):
            yield f'{entry.where}: `{entry.exercise}` ("{entry.name}") {problem}'


def _blank_problems(suite: CheckSuite) -> Iterator[str]:
    assignment = suite.assignment
    with Session(assignment, assignment.released) as session:
        for failure in session.ran.failures:
            yield (
                f"{assignment.path.name}, cell {failure.step.cell}: with nothing answered this "
                f"raises {failure.error}. Put it under `if ready(...):`."
            )
    # The grader never credits a stub, so these are tried with a disguised one.
    for name, exercise in assignment.exercises.items():
        empty = f"{name} = ..." if exercise.is_variable else f"def {name}(*args, **kwargs): pass"
        with Session(assignment, [Cell("code", empty)]) as session:
            if run_checks(suite, Caller(session), Selection(name)).credit != NONE:
                yield (
                    f"{exercise.where}: a blank answer to `{name}` earns marks. "
                    "Add a check that compares its result with the solution's."
                )


def grade_answer(suite: CheckSuite, name: str, source: str) -> ExerciseResult:
    """Grade one answer that stands alone. It is trusted: it runs in this process."""
    with Session(suite.assignment, [Cell("code", source)]) as session:
        return score_notebook(suite, session).exercises[name]


def _entry_problem(suite: CheckSuite, entry: Entry) -> str | None:
    result = grade_answer(suite, entry.exercise, entry.source)
    example_set = suite.example_set(entry.exercise, public=True)
    checked = review(example_set, replay(example_set, define(entry)))
    by_check = checked.mistake.name if checked.mistake else None
    if entry.kind == "right":
        if result.status != "correct":
            return f"should earn full marks, but is {result.status}. {result.message}"
        return None if checked.passed else f"is rejected by `check`.\n{checked.example}"
    if result.score == result.max_score:
        return "earns full marks. Add a check on which it differs from the solution."
    wanted = entry.name if entry.kind == "mistake" else None
    if example_set.examples and by_check != wanted:
        how = "passed" if checked.passed else f"named {by_check}"
        return (
            f"is {how} by `check`. Add a public example that tells it from the solution "
            "and from the other entries, and on which it returns a value."
        )
    if result.mistake != wanted:
        return f"is named {result.mistake} by the grader. Add a check that tells them apart."
    return None
