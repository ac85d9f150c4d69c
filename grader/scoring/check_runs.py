"""Put one version of one answer through its checks."""

from dataclasses import dataclass

from course_utils.checking.examples import ExampleSet, Mistake
from course_utils.checking.observe import Outcome
from course_utils.checking.review import Review, failures, recognise, review
from grader.errors import GraderFault
from grader.execution.messages import CRASH, OUT_OF_TIME, Selection
from grader.scoring.collection import Check
from grader.scoring.remote import Caller, Raised, Remote
from grader.scoring.suite import CheckSuite

FULL, HALF, NONE = 1.0, 0.5, 0.0


@dataclass(frozen=True)
class CheckRun:
    selection: Selection
    credit: float
    failed: Check | None = None
    outcome: Outcome | None = None  # of the call that ended the check, if one did
    misshapen: bool = False


def run_checks(suite: CheckSuite, caller: Caller, selection: Selection) -> CheckRun:
    name, check_run = selection.exercise, CheckRun(selection, FULL)
    student = Remote(caller, selection, suite.assignment.exercises)
    for check in suite.checks[name]:
        context = suite.solution.check_context(name, suite.seed, student)
        error = check.failure(context)
        if isinstance(error, MemoryError | OSError) and not isinstance(error, Raised):
            # The machine's doing, or that of a result such as a wrong path? Try the solution.
            if check.failure(suite.solution.check_context(name, suite.seed)):
                raise GraderFault(f"A check could not be run: {error!r}") from error
            error = check.failure(context)
        if error:
            outcome = getattr(error, "outcome", None)
            forgivable = check.minor and not (outcome and outcome.banned)
            check_run = CheckRun(selection, HALF if forgivable else NONE, check, outcome)
            if not forgivable:
                break
        if context.misshapen and check_run.credit == FULL:
            check_run = CheckRun(selection, HALF, check, misshapen=True)
    return check_run


def review_public(suite: CheckSuite, caller: Caller, selection: Selection) -> Review:
    """Replay the public examples, just as `check` does."""
    # Running the catalogue is put off until someone has made a mistake.
    example_set = suite.example_set(selection.exercise, public=True, with_mistakes=False)
    outcomes = _replay(example_set, caller, selection)
    if not failures(example_set, outcomes):
        return Review(passed=True)
    return review(suite.example_set(selection.exercise, public=True), outcomes)


def diagnose(suite: CheckSuite, caller: Caller, selection: Selection) -> Mistake | None:
    """The known mistake that behaves like this answer on all the calls that the checks make."""
    example_set = suite.example_set(selection.exercise, public=False)
    return (
        recognise(example_set, _replay(example_set, caller, selection))
        if example_set.mistakes
        else None
    )


def _replay(example_set: ExampleSet, caller: Caller, selection: Selection) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for example in example_set.examples:
        if outcomes and outcomes[-1].error in (OUT_OF_TIME, CRASH):
            outcomes.append(outcomes[-1])  # once is enough
        else:
            outcomes.append(caller.call(selection, example_set.name, example.arguments))
    return outcomes
