"""Find steps that may have failed through one slip in the student's own working.

Follow-through puts right the variables that the text asked for. It cannot put right a student's
own, such as an `X_test` that three steps use. So a person is asked to look at such steps, and
at any that fails on a frame which the student has sorted, perhaps only to look at it.
"""

import ast
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from course_utils.checking.flow import Flow, flows_of
from course_utils.running.statements import statements
from grader.course.exercises import Exercise
from grader.execution.messages import Position
from grader.execution.notebook_run import LONG_CELL
from grader.execution.session import Session
from grader.records import Doubt, ExerciseResult
from grader.scoring.own_order import own_sorts


class Working(Struct, frozen=True, order=True):
    """One of the student's own variables, as the statement at this position left it.

    is_part: the statement sets only a part of it, such as one column.
    """

    position: Position
    name: str
    is_part: bool


def with_shared_slips(
    session: Session, results: Mapping[str, ExerciseResult]
) -> dict[str, ExerciseResult]:
    """The steps that may have failed through such working, each with a doubt that says so.

    Working on which a step has passed is taken to be right. A figure is too weak a witness for
    that, and so is any step for one column of a frame, since it may have read only the others.
    """
    steps = session.assignment.steps
    attempted = [n for n in steps if not steps[n].choice and results[n].status != "unanswered"]
    failed = [n for n in attempted if results[n].status not in ("correct", "follow_through")]
    # The fault of a step with a named mistake, or with a measured score, is known.
    unexplained = [n for n in failed if not (results[n].mistake or results[n].metrics)]
    sorts = own_sorts(session) if unexplained else []
    if not (sorts or set(unexplained) - set(failed[:1])):
        return {}
    try:
        flows = _own_flows(session)
    except RecursionError:  # an expression that is nested too deeply to follow
        return {}
    behind = {name: _working_behind(steps[name], session, flows) for name in attempted}
    witnesses = [name for name in attempted if name not in failed and not steps[name].draws]
    proven = {each for name in witnesses for each in behind[name] if not each.is_part}
    doubted = {}
    for name in unexplained:
        places = {each.position for each in behind[name]}
        if frames := sorted(frame for at, frame in sorts if at in places):
            doubted[name] = _doubted_for_order(results[name], frames[0])
        for earlier in failed[: failed.index(name)]:
            if shared := (behind[name] & behind[earlier]) - proven:
                doubted[name] = _doubted(results[name], earlier, shared)
                break
    return doubted


def _own_flows(session: Session) -> list[tuple[Position, Flow]]:
    """What each statement that the student wrote reads and writes, leaving out imports."""
    placed = [
        ((number, index), statement.node)
        for number, cell in enumerate(session.cells, 1)
        # A long cell may be pasted output, which only a process with a time limit should read.
        if cell.kind == "code" and len(cell.source) <= LONG_CELL
        for index, statement in enumerate(statements(cell.source))
    ]
    flows = flows_of(node for _, node in placed)
    return [
        (position, flow)
        for (position, node), flow in zip(placed, flows)
        if position[0] not in session.layout.given
        and not isinstance(node, ast.Import | ast.ImportFrom)
    ]


def _working_behind(
    step: Exercise, session: Session, flows: list[tuple[Position, Flow]]
) -> set[Working]:
    """The working from which a step's result stems, back as far as other exercises' answers."""
    exercises, spans = session.assignment.exercises, session.ran.spans
    if step.name not in spans:
        return set()
    first, last = spans[step.name]
    functions = {name for name, each in exercises.items() if not each.is_variable}
    others = [(each, spans[n]) for n, each in exercises.items() if n in spans and each is not step]
    needed: set[str] = set(step.variables)
    working: set[Working] = set()
    for position, flow in reversed(flows):
        if position > last:
            continue
        is_shown = position >= first and (step.draws or step.prints)
        answers = functions.union(
            *(other.variables for other, (start, stop) in others if start <= position <= stop)
        )
        needed -= flow.writes & answers
        if (written := flow.writes & needed) or is_shown:
            working |= {Working(position, name, name in flow.fills) for name in written}
            needed = (needed - flow.replaces) | flow.reads
    return working


def _doubted(result: ExerciseResult, earlier: str, shared: set[Working]) -> ExerciseResult:
    names = list(dict.fromkeys(each.name[:40] for each in sorted(shared, reverse=True)))
    listed = ", ".join(f"`{name}`" for name in names[:4])
    detail = f"It builds on {listed}, as `{earlier}` does, so one slip may have cost both."
    return replace(
        result,
        doubt=Doubt("shared_slip", detail),
        message=f"{detail} Staff will look at it. Mend `{earlier}` first, then run `check`.",
        explained_by=None,
    )


def _doubted_for_order(result: ExerciseResult, frame: str) -> ExerciseResult:
    detail = f"It uses `{frame[:40]}` with its rows reordered, and that alone may be what differs."
    return replace(
        result,
        doubt=Doubt("sorted_rows", detail),
        message=f"{result.message} {detail} Staff will look at it.",
    )
