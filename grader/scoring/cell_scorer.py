"""Grade a notebook by its master's test cells.

One run with every test gives the score. `cell_feedback` decides what may be said of it, and
follow-through comes last.
"""

from collections.abc import Callable

from msgspec.structs import replace

from grader.course.tested.assignment import Case, CellAssignment
from grader.execution.messages import OUT_OF_TIME
from grader.execution.process import Process
from grader.execution.session import Session
from grader.records import Doubt, ExerciseResult, ExerciseStatus, Result, Submission
from grader.scoring.cell_feedback import TEST_FAILED, Feedback, feedback_on, hidden_failure
from grader.scoring.cell_follow_through import follow_through
from grader.scoring.cell_layout import TEACHERS
from grader.scoring.cell_runs import Runner, verdict_on
from grader.scoring.doubts import doubt_from
from grader.scoring.scorer import pictures


def score_by_cells(
    assignment: CellAssignment, submission: Submission, launch: Callable[[], Process]
) -> Result:
    """The automatic grade. `launch` starts a confined process in an empty folder."""
    runner = Runner(assignment, submission, launch)
    graded = runner.run()
    feedback = feedback_on(runner, graded)
    results = {name: _result(runner, name, graded, feedback) for name in assignment.exercises}
    if assignment.settings.follow_through:
        results |= follow_through(runner, results, graded)
    figures = pictures(feedback.session) if feedback.session else {}
    return Result(results, feedback.notes, figures=figures)


def _result(runner: Runner, name: str, graded: Session, feedback: Feedback) -> ExerciseResult:
    cases = runner.assignment.cases_of[name]
    score, is_full = runner.score(graded, cases)
    told = next(filter(None, (feedback.failures.get(case.index) for case in cases)), "")
    result = ExerciseResult(
        score,
        runner.assignment.exercises[name].points,
        "correct",
        public_passed=not told if any(case.has_public_code for case in cases) else None,
        public_message=told,
    )
    if is_full:
        return result
    errors = [error for case in cases if (error := verdict_on(graded, case).error)]
    message = told or hidden_failure(errors)
    status: ExerciseStatus = "wrong"
    if score:
        status = "partial"
    elif not runner.notebook.is_attempted(cases[0]):
        status, message = "unanswered", "No answer was found above this test."
    elif errors and errors[0] not in TEST_FAILED:
        status = "timeout" if errors[0] == OUT_OF_TIME else "error"
    doubt = _doubt(runner, cases, graded)
    message = f"{doubt.detail} {message}" if doubt else message
    return replace(result, status=status, message=message, doubt=doubt)


def _doubt(runner: Runner, cases: list[Case], graded: Session) -> Doubt | None:
    """Why the marks may have been lost to this machine: in a test, its answer or a locked cell."""
    work = {place + 1 for place in runner.notebook.work_for(cases[0])}
    work |= {TEACHERS + index for index in runner.assignment.locked if index < cases[0].index}
    causes = [verdict_on(graded, case).cause for case in cases]
    causes += [failure.cause for failure in graded.ran.failures if failure.step.cell in work]
    return next(filter(None, (doubt_from(graded, cause) for cause in causes if cause)), None)
