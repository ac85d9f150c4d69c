"""Work out which variables each step of a master sets, and which earlier exercises it needs."""

import ast

import msgspec

from course_utils.checking.flow import RANDOM_STATE, Flow, call_of, flows_of, unguarded
from grader.course.checks_file import ChecksFile
from grader.course.exercises import Exercise
from grader.course.master import MasterCell


def with_variables(
    exercises: dict[str, Exercise], master: list[MasterCell], checks: ChecksFile
) -> dict[str, Exercise]:
    """Fill in the exercises' fields that follow from their checks and from the flow of data."""
    words = {name: checks.words_of(name, exercises) for name in exercises}
    for name, each in words.items():
        draws, prints = "drawn" in each.names, bool(each.names & {"printed", "capsys", "capfd"})
        exercises[name] = msgspec.structs.replace(exercises[name], draws=draws, prints=prints)
    if not any(exercise.is_step for exercise in exercises.values()):
        return exercises

    placed = [
        (index, node)
        for index, cell in enumerate(master)
        if cell.kind == "code" and not cell.is_illustration
        for node in unguarded(cell.statements)
        if call_of("check", node) is None
    ]
    flows = flows_of(node for _, node in placed)
    needs = _needs(exercises, placed, flows)
    bound = {variable for flow in flows for variable in flow.binds}
    for name, exercise in exercises.items():
        if not exercise.is_step:
            continue
        others = [e for e in exercises.values() if e.cell == exercise.cell and e is not exercise]
        stop = min(
            (e.lines.start for e in others if e.lines.start > exercise.lines.start), default=0
        )
        written = [
            variable
            for (index, node), flow in zip(placed, flows)
            if index == exercise.cell
            and exercise.lines.start < node.lineno <= (stop or node.lineno)
            for variable in [*flow.binds, *sorted(flow.changes - {RANDOM_STATE})]
            if variable not in {other.name for other in others}
        ]
        written, read = list(dict.fromkeys(written)), words[name].read
        read_by_helpers = words[name].read_by_helpers & bound
        variables = [each for each in written if each in read]
        if exercise.choice or (name in written and not variables):
            variables = [name]
        elif not (variables or exercise.draws or exercise.prints):
            variables = written[-1:]
        later = [flow for (index, _), flow in zip(placed, flows) if index > exercise.cell]
        handed_on = [each for each in written if each not in variables and _is_read(each, later)]
        exercises[name] = msgspec.structs.replace(
            exercise,
            variables=variables,
            watched=sorted({*variables, *filter(str.isidentifier, read), *read_by_helpers}),
            handed_on=handed_on,
            needs=[other for other in exercises if other in needs[name] - {name}],
        )
    return exercises


def _needs(
    exercises: dict[str, Exercise], placed: list[tuple[int, ast.stmt]], flows: list[Flow]
) -> dict[str, set[str]]:
    """For each exercise, those whose answers reach its cell."""
    needs: dict[str, set[str]] = {name: set() for name in exercises}
    stems: dict[str, set[str]] = {}  # for each variable, the exercises that its value stems from
    for (index, node), flow in zip(placed, flows):
        reaching = set().union(*(stems.get(name, ()) for name in {*flow.reads, RANDOM_STATE}))
        for name, exercise in exercises.items():
            if exercise.cell == index and node.lineno > exercise.lines.start:
                needs[name] |= reaching
                if node.lineno <= exercise.lines.stop:
                    reaching = reaching | {name}
        for name in flow.writes:
            stems[name] = reaching if name in flow.replaces else reaching | stems.get(name, set())
    return needs


def _is_read(name: str, flows: list[Flow]) -> bool:
    for flow in flows:
        if name in flow.reads or name in flow.replaces:
            return name in flow.reads
    return False
