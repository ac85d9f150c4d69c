"""Grade a notebook by its master's test cells.

The first run has every test, and gives the score. A process that has held a hidden test could
repeat it, so no text from that run is shown: if there is something to tell, a second run with the
public tests alone supplies the words. Follow-through comes last, and only credit leaves it.
"""

import builtins
import re

from msgspec.structs import replace

from grader.course.tested.alignment import bound_names, text_key
from grader.course.tested.assignment import Case, CellAssignment
from grader.execution.messages import CRASH, OUT_OF_TIME, Verdict
from grader.execution.session import Session, Start
from grader.records import Cell, Doubt, ExerciseResult, ExerciseStatus, Result
from grader.scoring import wording
from grader.scoring.cell_runs import TEACHERS, TestedNotebook
from grader.scoring.doubts import doubt_from

_FAILED = {"AssertionError", "WrongOutput", "WroteToStderr"}  # as opposed to an error in the answer


def score_by_cells(
    assignment: CellAssignment, cells: list[Cell], start: Start, start_public: Start
) -> Result:
    """The automatic grade. `start_public` starts a process that lacks the private files."""
    notebook = TestedNotebook(assignment, cells)
    graded = notebook.run(start)
    public = _public_run(notebook, graded, start_public)
    results = {name: _result(notebook, name, graded, public) for name in assignment.exercises}
    if assignment.settings.follow_through:
        results |= _follow_through(notebook, results, graded, start)
    if public is None:
        return Result(results)
    own = [failure for failure in public.ran.failures if failure.step.cell < TEACHERS]
    public.ran = replace(public.ran, failures=own)
    return Result(results, wording.notes(public))


def _verdict(session: Session, case: Case) -> Verdict:
    """How a test went. One that never reported has failed."""
    number = TEACHERS + case.index
    errors = (each.error for each in session.ran.failures if each.step.cell == number)
    stopped = session.stopped.error if session.stopped else CRASH
    return session.ran.verdicts.get(number) or Verdict(next(errors, stopped))


def _score(session: Session, cases: list[Case]) -> tuple[float, bool]:
    """The points that an exercise's tests earned, and whether that is all of them."""
    total, is_full = 0.0, True
    for case in cases:
        verdict, points = _verdict(session, case), case.header.points
        if verdict.error:
            is_full = False
        elif case.header.kind == "cell" and verdict.value is not None and verdict.value < points:
            total, is_full = total + max(verdict.value, 0), False
        else:
            total += points
    if not is_full and any(case.header.all_or_nothing for case in cases):
        return 0, False
    # A test that is worth nothing cannot spoil a full score.
    return round(total, 9), is_full or 0 < total == sum(case.header.points for case in cases)


def _public_run(notebook: TestedNotebook, graded: Session, start: Start) -> Session | None:
    """The run whose words may be shown, or None if nothing that students can see went wrong."""
    assignment = notebook.assignment
    settings = assignment.settings
    has_hidden_tests = any(case.hidden for case in assignment.cases)
    if not (has_hidden_tests or settings.private_files or settings.seed_variable):
        return graded
    for case in assignment.cases:
        verdict = _verdict(graded, case)
        is_last = verdict.line in case.hidden and not _has_public_code_below(case, verdict.line)
        if verdict.error and case.public.strip() and not is_last:
            return notebook.run(start, is_public=True, after=graded)
    # That a stub raises is no news, and many files have one under a hand-marked question.
    stubs = {
        place + 1
        for index, place in notebook.places.items()
        if assignment.master[index].regions and notebook.cells[place] == assignment.released[index]
    }
    failed = {failure.step.cell for failure in graded.ran.failures} - stubs
    if any(number < TEACHERS for number in failed):
        return notebook.run(start, is_public=True, after=graded)
    return None


def _has_public_code_below(case: Case, line: int) -> bool:
    lines = enumerate(case.source.split("\n"), 1)
    return any(
        text.strip() for number, text in lines if number > line and number not in case.hidden
    )


def _result(
    notebook: TestedNotebook, name: str, graded: Session, public: Session | None
) -> ExerciseResult:
    cases = notebook.assignment.cases_of[name]
    score, is_full = _score(graded, cases)
    visible = [case for case in cases if re.search(r"(?m)^\s*[^#\s]", case.public)]
    failures = [_public_failure(case, _verdict(public, case)) for case in visible if public]
    told = next(filter(None, failures), "")
    result = ExerciseResult(
        score,
        notebook.assignment.exercises[name].points,
        "correct",
        public_passed=not told if visible else None,
        public_message=told,
    )
    if is_full:
        return result
    errors = [error for case in cases if (error := _verdict(graded, case).error)]
    message = told or _hidden_failure(errors)
    status: ExerciseStatus = "wrong"
    if score:
        status = "partial"
    elif not _is_attempted(notebook, cases[0]):
        status, message = "unanswered", "No answer was found above this test."
    elif errors and errors[0] not in _FAILED:
        status = "timeout" if errors[0] == OUT_OF_TIME else "error"
    doubt = _doubt(notebook, cases, graded)
    message = f"{doubt.detail} {message}" if doubt else message
    return replace(result, status=status, message=message, doubt=doubt)


def _public_failure(case: Case, verdict: Verdict) -> str:
    if not verdict.error:
        return ""
    if verdict.error in (OUT_OF_TIME, CRASH):
        problem = "it ran out of time" if verdict.error == OUT_OF_TIME else "Python stopped"
    elif verdict.error in _FAILED:
        problem = verdict.detail[:300]
    else:
        problem = f"{verdict.error[:60]}: {verdict.detail[:300]}"
    lines = case.public.split("\n")
    shown = lines[verdict.line - 1] if 0 < verdict.line <= len(lines) else case.public
    sentence = f"A public test fails: {problem}".rstrip(": .")
    return f"{sentence}. {case.header.failure}".strip() + f"\n{shown.strip()}"


def _hidden_failure(errors: list[str]) -> str:
    if not errors:
        return "The test gave part credit."
    if errors[0] == OUT_OF_TIME:
        return "A hidden test ran out of time. Is there an endless loop?"
    # Any other name could have been made up to spell out the test.
    is_built_in = isinstance(getattr(builtins, errors[0], None), type)
    if is_built_in and errors[0] not in _FAILED:
        return f"A hidden test fails with {errors[0]}."
    return "A hidden test fails."


def _is_attempted(notebook: TestedNotebook, case: Case) -> bool:
    released = {text_key(cell) for cell in notebook.assignment.released} | {""}
    work = [notebook.cells[place] for place in notebook.work_for(case)]
    return not case.answers or any(text_key(cell) not in released for cell in work)


def _doubt(notebook: TestedNotebook, cases: list[Case], graded: Session) -> Doubt | None:
    work = {place + 1 for place in notebook.work_for(cases[0])}
    causes = [_verdict(graded, case).cause for case in cases]
    causes += [failure.cause for failure in graded.ran.failures if failure.step.cell in work]
    return next(filter(None, (doubt_from(graded, cause) for cause in causes if cause)), None)


def _follow_through(
    notebook: TestedNotebook, results: dict[str, ExerciseResult], graded: Session, start: Start
) -> dict[str, ExerciseResult]:
    """The exercises that do better with the master's answers in place of earlier wrong ones."""
    assignment, better, latest = notebook.assignment, {}, graded
    wrong: dict[str, tuple[int, ...]] = {}
    for name, cases in assignment.cases_of.items():
        result, own = results[name], {index for case in cases for index in case.answers}
        if result.status == "correct":
            continue
        slips = {other: cells for other, cells in wrong.items() if not own.intersection(cells)}
        wrong[name] = cases[0].answers
        slips = {
            other: cells for other, cells in slips.items() if _builds_on(notebook, cases, cells)
        }
        solved = {index for cells in slips.values() for index in cells}
        if not slips or not _tests_own_answer(notebook, cases, solved):
            continue
        retrying = [place + 1 for place in notebook.work_for(cases[0])]
        latest = notebook.run(
            start,
            solved=solved,
            until=max(map(notebook.test_position, cases)),
            after=latest,
            retrying=[*retrying, *(TEACHERS + case.index for case in cases)],
        )
        score, is_full = _score(latest, cases)
        if score > result.score:
            listed = ", ".join(f"`{other}`" for other in slips)
            message = (
                f"{'Right' if is_full else 'Partly right'}, given a right {listed}. That slip is "
                "not counted twice: the tests alone, as in nbgrader or otter, give "
                f"{result.score:g}."
            )
            better[name] = replace(
                result,
                score=score,
                status="follow_through" if is_full else "partial",
                message=message,
                doubt=None if is_full else result.doubt,
            )
    return better


def _words(source: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", source)))


def _names_in(assignment: CellAssignment, answers: set[int] | tuple[int, ...]) -> set[str]:
    return {name for index in answers for name in bound_names(assignment.solution[index].source)}


def _builds_on(notebook: TestedNotebook, cases: list[Case], earlier: tuple[int, ...]) -> bool:
    """Whether the student's answer mentions anything that stems from these earlier answers."""
    if not earlier or not _is_attempted(notebook, cases[0]):
        return False
    stemming, work = _names_in(notebook.assignment, earlier), notebook.work_for(cases[0])
    for place, cell in enumerate(notebook.cells):
        is_below = cell.kind == "code" and place > notebook.position(earlier[0])
        if is_below and _words(cell.source) & stemming:
            if place in work:
                return True
            stemming |= bound_names(cell.source)
    return False


def _tests_own_answer(notebook: TestedNotebook, cases: list[Case], solved: set[int]) -> bool:
    """Whether each test is of this answer. One that tries an earlier answer would try ours."""
    own = _names_in(notebook.assignment, cases[0].answers)
    ours = _names_in(notebook.assignment, solved) - own
    for case in cases:
        words = _words(case.source)
        if not words & own or (words - bound_names(case.source)) & ours:
            return False
    return True
