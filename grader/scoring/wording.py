"""Feedback in words. Of a hidden call only an error's type and line may be told."""

import re

from course_utils.checking.observe import Outcome
from grader.execution.messages import CRASH, OUT_OF_TIME, Failure, filename
from grader.execution.session import Session
from grader.scoring.check_runs import CheckRun
from grader.scoring.remote import known_error

MAX_NOTES = 10


def notes(session: Session) -> list[str]:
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
    kind = "" if failure.error in (OUT_OF_TIME, CRASH) else f"{failure.error[:60]}: "
    place = _place(session, failure.step.cell, failure.step.line) or "the notebook"
    return f"In {place}: {kind}{failure.detail[:300]}".rstrip(". ") + "."


def why_missing(session: Session, name: str) -> Failure | None:
    """The failed statement that would have defined this name."""
    return next((failure for failure in session.ran.failures if name in failure.binds), None)


def not_found(session: Session, name: str) -> str:
    sentence = f"No answer was found under the name `{name}`."
    definition = re.compile(rf"^(?:def|class) {name}\b|^{name} *=", re.M)
    for number, cell in enumerate(session.cells, 1):
        if cell.kind != "code" and definition.search(cell.source):
            return f"{sentence} Cell {number} has one, but is not a code cell, so it did not run."
    return sentence


def public_error(session: Session, outcome: Outcome) -> str:
    """Where a public call failed, and the earlier failure behind a missing name."""
    lines = [hidden_error(session, outcome)]
    missing = re.match(r"name '(\w+)' is not defined", outcome.detail)
    if missing and (cause := why_missing(session, missing[1])):
        lines.append(f"`{missing[1]}` was never defined. {describe(session, cause)}")
    return " ".join(lines)


def hidden_error(session: Session, outcome: Outcome) -> str:
    numbers = (
        n for n, cell in enumerate(session.cells, 1) if filename(cell.source) == outcome.file
    )
    place = _place(session, next(numbers, 0), outcome.line)
    where = f" in {place}" if place else ""
    if outcome.error == OUT_OF_TIME:
        return f"It was still running{where}: {outcome.detail}. Is there an endless loop?"
    if outcome.error == CRASH:
        return f"It could not finish: {outcome.detail}."
    return f"It raised {known_error(outcome.error or '')}{where}."


def failed_check(session: Session, check_run: CheckRun) -> str:
    about = f': "{check_run.failed.about}"' if check_run.failed and check_run.failed.about else ""
    sentence = f"It fails a check{about}."
    if check_run.misshapen:
        return f"{sentence} The values are right, but their shape is not the one asked for."
    if check_run.outcome and check_run.outcome.error:
        return f"{sentence} {hidden_error(session, check_run.outcome)}"
    if check_run.outcome and check_run.outcome.mutated:
        return f"{sentence} It changed its arguments. Work on a copy."
    return sentence


def _place(session: Session, number: int, line: int) -> str:
    """Quotes the line, since notebooks show no cell numbers. Empty unless both exist."""
    lines = session.cells[number - 1].source.split("\n") if 0 < number <= len(session.cells) else []
    if not 0 < line <= len(lines):
        return ""
    return f"cell {number}, line {line} (`{lines[line - 1].strip()[:80]}`)"
