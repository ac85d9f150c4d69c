"""What a student is told of a run with test cells, without a word of the hidden tests.

A process that has held a hidden test could repeat it, so none of its text is shown. Most failures
need none: that an `assert` failed on a public line, or that a cell is not valid Python, can be put
in the master's words and the student's own. For any other, the notebook is run again with the
public tests alone, and that run supplies the words.
"""

import ast
import builtins
import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from course_utils.checking.cases import mismatch
from course_utils.running.statements import parse, statements
from grader.course.tested.alignment import words_of
from grader.course.tested.assignment import Case
from grader.execution.messages import CRASH, OUT_OF_TIME, Failure, Step, Verdict
from grader.execution.notebook_run import LONG_CELL
from grader.execution.session import Session
from grader.scoring import wording
from grader.scoring.cell_layout import TEACHERS, TestedNotebook
from grader.scoring.cell_runs import Runner, verdict_on

STDERR = "WroteToStderr"
TEST_FAILED = {"AssertionError", "WrongOutput", STDERR}  # as opposed to an error in the answer
_OUR_WORDS = {
    OUT_OF_TIME: "it ran out of time",
    CRASH: "Python stopped",
    STDERR: "something was written to standard error, which counts as a failure",
}


class Feedback(Struct):
    """What may be shown.

    failures: a message for each public test that fails, by its index in the master.
    notes: a sentence for each of the student's statements that failed.
    session: the run whose figures may be shown, if there is one.
    """

    failures: dict[int, str] = {}
    notes: list[str] = []
    session: Session | None = None


def feedback_on(runner: Runner, graded: Session) -> Feedback:
    """The feedback on the run that gave the score. It makes a second run only if it must."""
    if not runner.assignment.has_secrets:
        return _quoting(runner.notebook, graded)
    if not runner.submission.draw and (feedback := _without_quoting(runner.notebook, graded)):
        return feedback
    return _quoting(runner.notebook, runner.run(is_public=True, after=graded))


def hidden_failure(errors: list[str]) -> str:
    """What is told of an exercise that lost marks although its public tests pass."""
    if not errors:
        return "The test gave part credit."
    if errors[0] == OUT_OF_TIME:
        return "A hidden test ran out of time. Is there an endless loop?"
    if errors[0] == STDERR:
        return f"A hidden test fails: {_OUR_WORDS[STDERR]}."
    # Any other name could have been made up to spell out the test.
    is_built_in = isinstance(getattr(builtins, errors[0], None), type)
    if is_built_in and errors[0] not in TEST_FAILED:
        return f"A hidden test fails with {errors[0]}."
    return "A hidden test fails."


def _quoting(notebook: TestedNotebook, session: Session) -> Feedback:
    """The feedback from a process that never held a secret."""
    feedback = Feedback(notes=_notes(notebook, session), session=session)
    for case in notebook.assignment.cases:
        if case.has_public_code and (verdict := verdict_on(session, case)).error:
            feedback.failures[case.index] = _public_failure(case, verdict)
    return feedback


def _without_quoting(notebook: TestedNotebook, graded: Session) -> Feedback | None:
    """The same feedback from the run with the hidden tests, or None if it needs that run's text."""
    settings, feedback = notebook.assignment.settings, Feedback()
    for case in notebook.assignment.cases:
        verdict = verdict_on(graded, case)
        if not verdict.error or not case.has_public_code:
            continue
        if verdict.line in case.hidden and not _has_public_code_below(case, verdict.line):
            continue
        # With other files or another seed, the public test may pass.
        if settings.private_files or settings.seed_variable or not _is_foreseen(case, verdict):
            return None
        line = verdict.line - sum(number < verdict.line for number in case.hidden)
        feedback.failures[case.index] = _public_failure(case, replace(verdict, line=line))
    for failure in _own_failures(notebook, graded):
        if (evident := _evident(notebook, failure.step)) is None:
            return None
        feedback.notes.append(wording.describe(graded, evident))
    return feedback


def _has_public_code_below(case: Case, line: int) -> bool:
    lines = enumerate(case.source.split("\n"), 1)
    return any(
        text.strip() for number, text in lines if number > line and number not in case.hidden
    )


def _is_foreseen(case: Case, verdict: Verdict) -> bool:
    """Whether a verdict on a public line is one of the few that the test's own text allows."""
    if verdict.line in case.hidden or (case.hidden and not verdict.line):
        return False
    return verdict.error in _OUR_WORDS or (verdict.error, verdict.detail) in _foreseen(
        case.public, case.output
    )


@cache
def _foreseen(public: str, output: str) -> set[tuple[str, str]]:
    """Errors and their messages: a failed `assert`, a stub, a missing answer, a wrong truth."""
    found = {("AssertionError", ""), ("NotImplementedError", "")}
    found |= {("WrongOutput", mismatch(shown, output)) for shown in ("True", "False", "")}
    found |= {("NameError", f"name '{name}' is not defined") for name in words_of(public)}
    for node in (n for each in statements(public) for n in ast.walk(each.node)):
        match node:
            case ast.Assert(msg=ast.Constant(str(message))):
                found.add(("AssertionError", message))
    return found


def _evident(notebook: TestedNotebook, step: Step) -> Failure | None:
    """A statement's failure, if it can be seen from its cell's text without running it."""
    if not 0 < step.cell <= len(notebook.cells):
        return None
    source = notebook.cells[step.cell - 1].source
    if len(source) <= LONG_CELL and isinstance(error := parse(source, False), SyntaxError):
        place = Step(step.cell, 0, error.lineno or 1)
        return Failure(place, type(error).__name__, f"{error.msg}; none of this cell ran")
    line = "".join(source.split("\n")[step.line - 1 : step.line])
    is_stub = re.fullmatch(r"raise NotImplementedError(\(\))?\s*", line)
    return Failure(step, "NotImplementedError", "") if is_stub else None


def _own_failures(notebook: TestedNotebook, session: Session) -> list[Failure]:
    """Those in the student's cells. That an untouched stub raises is no news."""
    assignment = notebook.assignment
    stubs = {
        place + 1
        for index, place in notebook.places.items()
        if assignment.master[index].regions and notebook.cells[place] == assignment.released[index]
    }
    failures = session.ran.failures
    own = [each for each in failures if each.step.cell < TEACHERS and each.step.cell not in stubs]
    return own[: wording.MAX_NOTES]


def _notes(notebook: TestedNotebook, session: Session) -> list[str]:
    # What hung in the first run is left out of the second, and its failure is handed on.
    failures = [
        replace(each, detail=_OUR_WORDS[OUT_OF_TIME]) if each.error == OUT_OF_TIME else each
        for each in _own_failures(notebook, session)
    ]
    return [wording.describe(session, failure) for failure in failures]


def _public_failure(case: Case, verdict: Verdict) -> str:
    if verdict.error in _OUR_WORDS:
        problem = _OUR_WORDS[verdict.error]
    elif verdict.error in TEST_FAILED:
        problem = verdict.detail[:300]
    else:
        problem = f"{verdict.error[:60]}: {verdict.detail[:300]}"
    lines = case.public.split("\n")
    shown = lines[verdict.line - 1] if 0 < verdict.line <= len(lines) else case.public
    sentence = f"A public test fails: {problem}".rstrip(": .")
    return f"{sentence}. {case.header.failure}".strip() + f"\n{shown.strip()}"
