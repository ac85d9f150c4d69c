"""Give credit to an answer that fails its test cells only because an earlier answer is wrong."""

from msgspec.structs import replace

from grader.course.names import written_names
from grader.course.tested.alignment import words_of
from grader.course.tested.assignment import Case, CellAssignment
from grader.execution.session import Session
from grader.records import ExerciseResult
from grader.scoring.cell_layout import TEACHERS, TestedNotebook, names_in
from grader.scoring.cell_runs import Runner


def follow_through(
    runner: Runner, results: dict[str, ExerciseResult], graded: Session
) -> dict[str, ExerciseResult]:
    """The exercises that do better with the master's answers in place of earlier wrong ones.

    These runs hold the master's code, so only the credit leaves them.
    """
    notebook, better, latest = runner.notebook, {}, graded
    wrong: dict[str, tuple[int, ...]] = {}  # the answer cells of each exercise that lost marks
    for name, cases in runner.assignment.cases_of.items():
        result, own = results[name], {index for case in cases for index in case.answers}
        if result.status == "correct":
            continue
        slips = {
            other: cells
            for other, cells in wrong.items()
            if not own.intersection(cells) and _builds_on(notebook, cases[0], cells)
        }
        wrong[name] = cases[0].answers
        solved = {index for cells in slips.values() for index in cells}
        if not slips or not _tests_own_answer(runner.assignment, cases, solved):
            continue
        retrying = [place + 1 for place in notebook.work_for(cases[0])]
        latest = runner.run(
            solved=solved,
            until=max(notebook.positions[case.index] for case in cases),
            after=latest,
            retrying=[*retrying, *(TEACHERS + case.index for case in cases)],
        )
        score, is_full = runner.score(latest, cases)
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


def _builds_on(notebook: TestedNotebook, case: Case, earlier: tuple[int, ...]) -> bool:
    """Whether the student's answer mentions anything that stems from these earlier answers."""
    if not earlier or not notebook.is_attempted(case):
        return False
    stemming, work = names_in(notebook.assignment, earlier), notebook.work_for(case)
    for place, cell in enumerate(notebook.cells):
        is_below = cell.kind == "code" and place > notebook.positions[earlier[0]]
        if is_below and words_of(cell.source) & stemming:
            if place in work:
                return True
            stemming |= written_names(cell.source)
    return False


def _tests_own_answer(assignment: CellAssignment, cases: list[Case], solved: set[int]) -> bool:
    """Whether each test is of this answer. One that tries an earlier answer would try ours."""
    own = names_in(assignment, cases[0].answers)
    ours = names_in(assignment, solved) - own
    for case in cases:
        words = words_of(case.source)
        if not words & own or (words - written_names(case.source)) & ours:
            return False
    return True
