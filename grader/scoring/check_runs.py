"""Put one version of one answer through its checks."""

from msgspec import Struct
from msgspec.structs import replace

from course_utils.checking.context import CheckContext
from course_utils.checking.observe import Outcome
from course_utils.checking.promises import Breach, bind, find_breach, in_form_of
from course_utils.checking.wire import Tree
from grader.errors import GraderFault
from grader.execution.messages import OUT_OF_TIME, Selection
from grader.records import ExerciseStatus
from grader.scoring.collection import Check
from grader.scoring.diagnosis import is_misunderstanding
from grader.scoring.remote import Caller, Raised, Remote
from grader.scoring.solution import Solution
from grader.scoring.suite import CheckSuite

FULL, HALF, NONE = 1.0, 0.5, 0.0


class CheckRun(Struct, frozen=True):
    """How one version of an answer fared.

    credit: the share of the exercise's points that it earns.
    failed, error: the check that speaks for the loss, and what that raised.
    outcome: that of the call which ended the check, if one did.
    metrics: what scored checks measured.
    misshapen, near: whether the values were right but for a spare axis, or to within about 1%.
    breach: the promise that a result broke.
    reordered, rounded: whether a step's rows were in another order than the solution's, and
        whether its values were rounded for show.
    """

    selection: Selection
    credit: float
    failed: Check | None = None
    outcome: Outcome | None = None
    misshapen: bool = False
    error: BaseException | None = None
    metrics: dict[str, float] = {}
    near: bool = False
    breach: Breach | None = None
    reordered: bool = False
    rounded: bool = False


def best_run(
    suite: CheckSuite,
    caller: Caller,
    versions: list[Selection],
    checks: list[Check] | None = None,
    solution: Solution | None = None,
) -> CheckRun:
    """Try the versions in turn until one earns everything. Among equals the first is best."""
    check_runs = []
    for selection in versions:
        check_runs.append(run_checks(suite, caller, selection, checks, solution))
        if check_runs[-1].credit == FULL and check_runs[-1].failed is None:
            break
    return max(check_runs, key=lambda check_run: (check_run.credit, check_run.failed is None))


def run_checks(
    suite: CheckSuite,
    caller: Caller,
    selection: Selection,
    checks: list[Check] | None = None,
    solution: Solution | None = None,
) -> CheckRun:
    """Run these checks, by default all, against this solution, by default the master as it is.

    A test with points of its own earns those. The others decide the rest together.
    """
    exercise = suite.assignment.exercises[selection.exercise]
    groups: dict[str, list[Check]] = {}
    for check in suite.checks[exercise.name] if checks is None else checks:
        groups.setdefault("" if check.points is None else check.item.originalname, []).append(check)
    points = {name: group[0].points or 0 for name, group in groups.items()}
    if "" in points:
        points[""] = max(exercise.points - sum(points.values()), 0)
    solution = solution or suite.solution
    runs = {name: _run_group(suite, caller, selection, groups[name], solution) for name in groups}
    metrics = {name: value for run in runs.values() for name, value in run.metrics.items()}
    worst = min(runs.values(), key=_gravity, default=CheckRun(selection, FULL))
    worst = replace(
        worst,
        metrics=metrics,
        reordered=any(run.reordered for run in runs.values()),
        rounded=any(run.rounded for run in runs.values()),
    )
    total, is_banned = sum(points.values()), worst.outcome and worst.outcome.banned
    if len(runs) < 2 or not total or is_banned:
        return worst
    earned = sum(points[name] * run.credit for name, run in runs.items())
    return replace(worst, credit=round(earned / total, 12))


def status_of(check_run: CheckRun) -> ExerciseStatus:
    """The status that a run of the checks gives to its exercise."""
    if check_run.credit != NONE:
        return "correct" if check_run.credit == FULL else "partial"
    if check_run.outcome and check_run.outcome.banned:
        return "delegated"
    if check_run.outcome and check_run.outcome.error:
        return "timeout" if check_run.outcome.error == OUT_OF_TIME else "error"
    return "wrong"


def _gravity(check_run: CheckRun) -> tuple[bool, bool, float]:
    is_banned = check_run.outcome and check_run.outcome.banned
    return not is_banned, check_run.failed is None, check_run.credit


def _run_group(
    suite: CheckSuite, caller: Caller, selection: Selection, checks: list[Check], solution: Solution
) -> CheckRun:
    """Checks that share their points: all of them, half, or none, times any scored share.

    Half is for an answer that fails only minor checks, changes its arguments, has a spare axis,
    or is a near miss and no catalogued misunderstanding. See docs/feedback.md.
    """
    name, check_run = selection.exercise, CheckRun(selection, FULL)
    exercises = suite.assignment.exercises
    calls: list[tuple[str, Tree, Outcome]] = []
    student = Remote(
        caller, selection, exercises, lambda *call: calls.append(call), forgives_changes=True
    )
    first_near: Check | None = None
    shares: list[float] = []
    metrics: dict[str, float] = {}
    reordered = rounded = False
    for check in checks:
        context = solution.check_context(name, suite.seed, student)
        # One number, such as a step's error rate, may well come close by a wrong method.
        context.forgives_near = not (
            check.minor or exercises[name].is_variable or exercises[name].is_step
        )
        calls.clear()
        error = check.failure(context)
        if isinstance(error, MemoryError | OSError) and not isinstance(error, Raised):
            # The machine's doing, or that of a result such as a wrong path? Try the solution.
            if check.failure(suite.solution.check_context(name, suite.seed)):
                raise GraderFault(f"A check could not be run: {error!r}") from error
            error = check.failure(context)
        metrics |= context.metrics
        reordered |= context.reordered
        rounded |= context.rounded
        shares += [] if context.share is None else [context.share]
        # A near miss is bound to miss a promise too, and by as little.
        if not (error or first_near) and (breach := _breach(suite, name, context, calls)):
            check_run = CheckRun(selection, HALF if check.minor else NONE, check, breach=breach)
            if not check.minor:
                break
        if error:
            outcome = getattr(error, "outcome", None)
            forgivable = check.minor and not (outcome and outcome.banned)
            check_run = CheckRun(
                selection, HALF if forgivable else NONE, check, outcome, error=error
            )
            if not forgivable:
                break
        if context.misshapen and check_run.credit == FULL:
            check_run = CheckRun(selection, HALF, check, misshapen=True)
        if student._changed and check_run.credit == FULL:
            check_run = CheckRun(selection, HALF, check, student._changed)
        if context.near:
            first_near = first_near or check
    if first_near and check_run.credit != NONE:
        credit = NONE if is_misunderstanding(suite, caller, selection) else HALF
        check_run = CheckRun(selection, credit, first_near, near=True)
    share = sum(shares) / len(shares) if shares else 1
    credit = check_run.credit * share
    return replace(check_run, credit=credit, metrics=metrics, reordered=reordered, rounded=rounded)


def _breach(
    suite: CheckSuite, name: str, context: CheckContext, calls: list[tuple[str, Tree, Outcome]]
) -> Breach | None:
    """The first promise that one of a check's calls breaks."""
    compared = context.comparisons
    # The solution keeps every promise, so a result that was found equal to its own does too.
    is_settled = len(compared) >= len(calls) and not any(each.rule.up_to for each in compared)
    if not context.rule.promises or is_settled or context.near or context.misshapen:
        return None
    example_set = suite.example_set(name, public=False, with_mistakes=False)
    model = example_set.examples[0].right.result if example_set.examples else None
    for called, arguments, outcome in calls:
        if called == name and not outcome.error:
            names = bind(example_set.parameters, arguments)
            names["result"] = in_form_of(outcome.result, model)
            if breach := find_breach(context.rule, names):
                return breach
    return None
