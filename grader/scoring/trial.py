"""Put one version of one answer through its checks."""

from dataclasses import dataclass

from course_utils.checking.examples import Mistake, Sheet
from course_utils.checking.observe import Outcome
from course_utils.checking.review import Review, failures, recognise, review
from grader.errors import GraderFault
from grader.execution.messages import CRASH, OUT_OF_TIME, Selection
from grader.scoring.bench import Bench
from grader.scoring.remote import Caller, Raised, Remote
from grader.scoring.suite import Check

FULL, HALF, NONE = 1.0, 0.5, 0.0


@dataclass(frozen=True)
class Trial:
    selection: Selection
    credit: float
    failed: Check | None = None
    outcome: Outcome | None = None  # of the call that ended the check, if one did
    misshapen: bool = False


def run_checks(bench: Bench, caller: Caller, selection: Selection) -> Trial:
    name, trial = selection.exercise, Trial(selection, FULL)
    student = Remote(caller, selection, bench.assignment.exercises)
    for check in bench.checks[name]:
        scene = bench.solution.scene(name, bench.seed, student)
        error = check.failure(scene)
        if isinstance(error, MemoryError | OSError) and not isinstance(error, Raised):
            # The machine's doing, or that of a result such as a wrong path? Try the solution.
            if check.failure(bench.solution.scene(name, bench.seed)):
                raise GraderFault(f"A check could not be run: {error!r}") from error
            error = check.failure(scene)
        if error:
            outcome = getattr(error, "outcome", None)
            forgivable = check.minor and not (outcome and outcome.banned)
            trial = Trial(selection, HALF if forgivable else NONE, check, outcome)
            if not forgivable:
                break
        if scene.misshapen and trial.credit == FULL:
            trial = Trial(selection, HALF, check, misshapen=True)
    return trial


def review_public(bench: Bench, caller: Caller, selection: Selection) -> Review:
    """Replay the public examples, just as `check` does."""
    # Running the catalogue is put off until someone has made a mistake.
    sheet = bench.sheet(selection.exercise, public=True, with_mistakes=False)
    outcomes = _replay(sheet, caller, selection)
    if not failures(sheet, outcomes):
        return Review(passed=True)
    return review(bench.sheet(selection.exercise, public=True), outcomes)


def diagnose(bench: Bench, caller: Caller, selection: Selection) -> Mistake | None:
    """The known mistake that behaves like this answer on all the calls that the checks make."""
    sheet = bench.sheet(selection.exercise, public=False)
    return recognise(sheet, _replay(sheet, caller, selection)) if sheet.mistakes else None


def _replay(sheet: Sheet, caller: Caller, selection: Selection) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for example in sheet.examples:
        if outcomes and outcomes[-1].error in (OUT_OF_TIME, CRASH):
            outcomes.append(outcomes[-1])  # once is enough
        else:
            outcomes.append(caller.call(selection, sheet.name, example.arguments))
    return outcomes
