"""Feedback in words. Of a hidden call only an error's type and line may be told."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from course_utils.checking.explain.errors import meaning
from course_utils.checking.explain.values import listed
from course_utils.checking.observe import Outcome
from course_utils.checking.review import Review
from course_utils.conventions import filename
from grader.course.exercises import Exercise
from grader.execution.messages import CRASH, OUT_OF_TIME, Failure
from grader.execution.session import Session
from grader.records import ExerciseResult, ExplainedBy
from grader.scoring.check_runs import FULL, CheckRun
from grader.scoring.remote import known_error

MAX_NOTES = 10
RAISING_THE_LIMIT = (
    'If it really needs longer, staff can give the exercise "seconds" in EXERCISES, or raise '
    "step_seconds and total_seconds under [limits] in course.toml."
)


def notes(session: Session) -> list[str]:
    """What went wrong while the cells ran."""
    failures = session.ran.failures
    lines = [describe(session, failure) for failure in failures[:MAX_NOTES]]
    if len(failures) > MAX_NOTES:
        lines.append("More statements failed than are listed here.")
    if cells := session.ran.reordered[:MAX_NOTES]:
        lines.append(
            f"Cell {', '.join(map(str, cells))} worked only after the cells below. "
            "Restart the kernel and run all cells before you hand in."
        )
    return lines


def describe(session: Session, failure: Failure) -> str:
    """A statement's failure, placed in the notebook."""
    kind = "" if failure.error in (OUT_OF_TIME, CRASH) else f"{failure.error[:60]}: "
    place = _place(session, failure.step.cell, failure.step.line) or "the notebook"
    advice = f" {RAISING_THE_LIMIT}" if failure.error == OUT_OF_TIME else ""
    return f"In {place}: {kind}{failure.detail[:300]}".rstrip(".: ") + f".{advice}"


def failures_of_step(session: Session, step: Exercise) -> list[Failure]:
    """The failed statements in the student's own cells for a step, the likeliest cause first."""
    layout, (start, stop) = session.layout, session.layout.homes[step.name]
    checked = layout.checks[step.name]
    own = [each for each in session.ran.failures if each.step.cell not in layout.given]
    at_home = [each for each in own if start <= each.step.cell <= stop]
    others = [home for name, home in layout.homes.items() if name != step.name]
    binding = [
        each
        for each in own
        if set(each.binds) & set(step.variables)
        and (each in at_home or not any(first <= each.step.cell <= last for first, last in others))
    ]
    cells = {*checked, *(each.step.cell for each in binding if each in at_home)}
    if step.name in session.ran.bindings and checked:  # then any other is a scratch cell
        return [each for each in own if each.step.cell in cells]
    return [each for each in own if each.step.cell in cells] or at_home or binding


def why_missing(session: Session, name: str) -> Failure | None:
    """The failed statement that would have defined this name."""
    return next((failure for failure in session.ran.failures if name in failure.binds), None)


def not_found(session: Session, name: str) -> str:
    """That an exercise is unanswered, and why if its answer is in a cell that holds no code."""
    sentence = f"No answer was found under the name `{name}`."
    definition = re.compile(rf"^(?:def|class) {name}\b|^{name} *=", re.M)
    for number, cell in enumerate(session.cells, 1):
        if cell.kind != "code" and definition.search(cell.source):
            return f"{sentence} Cell {number} has one, but is not a code cell, so it did not run."
    return sentence


def public_advice(session: Session, verdict: Review) -> str:
    """The explanation of a failed public example, with any exception placed in the notebook."""
    raised = verdict.outcome
    if verdict.explained_by == "error" and raised and raised.error != "NotImplementedError":
        return f"{public_error(session, raised)} {verdict.hint}".rstrip()
    return verdict.advice


def public_error(session: Session, outcome: Outcome) -> str:
    """Where a public call failed, and the earlier failure behind a missing name."""
    lines = [hidden_error(session, outcome)]
    missing = re.match(r"name '(\w+)' is not defined", outcome.detail)
    if missing and (cause := why_missing(session, missing[1])):
        lines.append(f"`{missing[1]}` was never defined. {describe(session, cause)}")
    return " ".join(lines)


def hidden_error(session: Session, outcome: Outcome) -> str:
    """A failed call, in words that tell nothing of its arguments."""
    numbers = (
        n for n, cell in enumerate(session.cells, 1) if filename(cell.source) == outcome.file
    )
    place = _place(session, next(numbers, 0), outcome.line)
    where = f" in {place}" if place else ""
    if outcome.error == OUT_OF_TIME:
        return (
            f"It was still running{where}: {outcome.detail}. Is there an endless loop? "
            + RAISING_THE_LIMIT
        )
    if outcome.error == CRASH:
        return f"It could not finish: {outcome.detail}."
    return f"It raised {known_error(outcome.error or '')}{where}."


def failed_check(session: Session, check_run: CheckRun) -> str:
    """The property that a hidden check is named for, and how the answer failed it."""
    about = f': "{check_run.failed.about}"' if check_run.failed and check_run.failed.about else ""
    sentence = f"It fails a check{about}."
    if check_run.misshapen:
        return f"{sentence} The values are right, but their shape is not the one asked for."
    if check_run.near:
        return f"{sentence} The values are close to the right ones, but not close enough."
    if check_run.breach:
        return f"{sentence} It breaks a promise: {check_run.breach.clause}."
    if check_run.outcome and check_run.outcome.error:
        usually = meaning(known_error(check_run.outcome.error))
        return f"{sentence} {hidden_error(session, check_run.outcome)} {usually}".rstrip()
    if check_run.outcome and check_run.outcome.mutated:
        return f"{sentence} It changed its arguments. Work on a copy."
    return sentence


def kind_of_hidden_failure(check_run: CheckRun, passed_public: bool) -> ExplainedBy | None:
    """Which kind of explanation `failed_check` gives."""
    outcome = check_run.outcome or Outcome()
    if check_run.misshapen or check_run.near:
        return "relation"
    if outcome.error:
        return "error"
    if check_run.breach or outcome.mutated:
        return "property"
    return "cases" if passed_public and check_run.failed and check_run.failed.about else None


def failed_public_check(session: Session, check_run: CheckRun) -> str:
    """A step's failed public check, in its author's words unless those could quote the solution."""
    error, check = check_run.error, check_run.failed
    if type(error) is AssertionError and error.args and check and not check.uses_solution:
        return str(error)[:500]
    return failed_check(session, check_run)


def scored(check_run: CheckRun) -> str:
    """What scored checks measured, and what that earns."""
    measured = ", ".join(f"{name} = {value:.4g}" for name, value in check_run.metrics.items())
    earned = f"earns {check_run.credit:.0%} of the points."
    if measured:
        return f"With {measured}, it {earned}"
    return "" if check_run.failed else f"It {earned}"


def to_mend(results: Mapping[str, ExerciseResult], used: list[str], slips: list[str]) -> list[str]:
    """The earlier exercises to name as the cause of a follow-through. Empty if that is unknown.

    slips: all that were put right for it. used: those of them that it is known to use.
    """

    def at_fault(names: list[str]) -> list[str]:
        return [n for n in names if results[n].status not in ("correct", "follow_through")]

    if direct := at_fault(used) or [name for name in used if results[name].status == "correct"]:
        return direct
    # It reaches one of the others in some other way, and only if there is just one is that known.
    others = at_fault(slips) or slips
    return others if len(others) == 1 else []


def followed_through(
    result: ExerciseResult, credit: float, causes: list[str], is_tainted: bool
) -> ExerciseResult:
    """A result, once the answer has earned this credit with earlier slips put right.

    causes: the exercises to name, as `to_mend` gives them.
    is_tainted: whether it uses one of them, so that its own symptoms cannot be trusted.
    """
    names = listed([f"`{name}`" for name in causes])
    given = f"a right {names}" if names else "right answers to the earlier exercises"
    that, slip_is = ("that", "That slip is") if len(causes) == 1 else ("those", "Those slips are")
    advice, score = f"Mend {that} first, then run `check`.", result.max_score * credit
    unexplained = replace(result, mistake=None, explained_by=None, behaviour="")
    if credit == FULL:
        message = f"Right, given {given}. {slip_is} not counted twice."
        return replace(unexplained, score=score, status="follow_through", message=message)
    if score > result.score:
        message = f"Partly right, given {given}. {advice}"
        return replace(unexplained, score=score, status="partial", message=message)
    if not is_tainted or (result.metrics and result.score):
        return result
    message = f"It uses {names or 'earlier answers'}, and falls short even with {that} put right."
    # Two slips together can look like a third. An exception or a banned call is a fact, though.
    has_raised = result.explained_by == "error" or (
        result.status in ("error", "timeout") and result.explained_by is None
    )
    if has_raised or result.status == "delegated":
        first, newline, example = result.message.partition("\n")
        return replace(result, message=f"{first} {message} {advice}{newline}{example}")
    return replace(unexplained, message=f"{message} {advice}")


def with_masters_helpers(
    result: ExerciseResult, credit: float, helpers: list[str]
) -> ExerciseResult:
    """A result, once the answer has earned this credit with the solution's right helpers."""
    score = result.max_score * credit
    if score <= result.score:
        return result
    names = listed([f"`{name}`" for name in helpers])
    message = (
        f"{'Right' if credit == FULL else 'Partly right'}, given the solution's {names}. It fails "
        "with yours, though that has its marks. Do you return the type that the docstring states?"
    )
    return replace(
        result,
        score=score,
        status="follow_through" if credit == FULL else "partial",
        message=message,
        mistake=None,
        explained_by=None,
        behaviour="",
    )


def _place(session: Session, number: int, line: int) -> str:
    """Quotes the line, since notebooks show no cell numbers. Empty unless both exist."""
    lines = session.cells[number - 1].source.split("\n") if 0 < number <= len(session.cells) else []
    if not 0 < line <= len(lines):
        return ""
    return f"cell {number}, line {line} (`{lines[line - 1].strip()[:80]}`)"
