"""Find a master's exercises: functions, classes, concept questions, choices and steps."""

import ast
import re
from collections.abc import Collection, Iterator

import msgspec
from msgspec import Struct

from course_utils.checking.flow import RANDOM_STATE, call_of, flow_of, unguarded
from course_utils.conventions import STUDENT_ID
from grader.course.checks_file import ChecksFile
from grader.course.master import MasterCell
from grader.course.options import ExerciseOptions
from grader.course.slips import Slip, suggest

Definition = ast.FunctionDef | ast.ClassDef


class Exercise(ExerciseOptions, frozen=True, kw_only=True):
    """One automatically graded part of a master, with its entry of `EXERCISES`.

    where: the notebook and the cell, for an author's error messages.
    cell, regions: the index of its cell in the master, and its marked lines there.
    lines: the lines of the whole definition, or of the statements that hold the markers.
    is_variable: whether it is anything but a function or a class.
    parameters: those of a function.
    answer, explanation: the right option of a concept question, and the reason for it.
    draws, prints: whether its checks read the figures that it draws, or the text that it prints.

    Only a step (see `is_step`) has these:

    variables: those that it must leave for its checks.
    watched: all that its checks read, which are kept as they stood after it.
    handed_on: other variables of its cell that later cells of the master read.
    needs: the earlier exercises that its solution depends on, directly or not.
    """

    name: str
    where: str
    cell: int
    regions: list[range]
    lines: range
    is_variable: bool
    parameters: list[str] = []
    answer: str = ""
    explanation: str = ""
    draws: bool = False
    prints: bool = False
    variables: list[str] = []
    watched: list[str] = []
    handed_on: list[str] = []
    needs: list[str] = []

    @property
    def is_step(self) -> bool:
        """Whether it is a step of an analysis. A choice is one; a concept question is not."""
        return self.is_variable and not self.choices


class _Answer(Struct):
    """A marked region, with the name of its exercise and the statements that hold it."""

    name: str
    region: range
    nodes: list[ast.stmt]
    is_definition: bool = False


def find_exercises(
    master: list[MasterCell], checks: ChecksFile, hand_marked: Collection[int], slip: Slip
) -> dict[str, Exercise]:
    """The exercises by name, in the master's order. `with_variables` then completes the steps.

    hand_marked: the cells in which marked code is an exercise only if something checks it.
    """
    exercises: dict[str, Exercise] = {}
    for index, cell in enumerate(master):
        if cell.kind != "code" or not cell.regions:
            continue
        try:
            cell.parse()
        except SyntaxError as error:
            slip(f"{cell.where}, line {error.lineno}: {error.msg}.")
            continue
        for region in cell.regions:
            checked = _checks_after(master, index, region)
            answers = list(_answers(cell, region, checked, checks, exercises, index))
            if index in hand_marked:
                wanted = {*checked, *checks.options} - _elsewhere(exercises, index)
                answers = [a for a in answers if a.name in wanted or checks.has_test_of(a.name)]
                answers = [a for a in answers if a.name not in _elsewhere(exercises, index)]
            elif not answers:
                slip(
                    f"{cell.where}, line {region.start + 1}: this solution has no name. End the "
                    'cell with check("a_name"), or put it under a hand-marked question.'
                )
            for answer in answers:
                _add(exercises, answer, cell, index, checks, slip)
    notebook = master[0].where.partition(",")[0] if master else "the notebook"
    for name in [name for name in checks.options if name not in exercises]:
        slip(
            f"EXERCISES lists `{name}`, but {notebook} has no such exercise. Correct the name, "
            f"or put solution markers around its answer. {suggest(name, exercises)}"
        )
    for exercise in exercises.values():
        if problem := _misfit(exercise):
            slip(f"{exercise.where}: `{exercise.name}` {problem}")
    return exercises


def _elsewhere(exercises: dict[str, Exercise], index: int) -> set[str]:
    return {name for name, exercise in exercises.items() if exercise.cell != index}


def _checks_after(master: list[MasterCell], index: int, region: range) -> list[str]:
    """The names given to `check` below a region: in its cell, or alone in the next code cell."""
    below = [node for node in master[index].statements if node.lineno > region.stop]
    if not any(call_of("check", node) for node in below):
        following = next((cell for cell in master[index + 1 :] if cell.kind == "code"), None)
        below = following.statements if following and not following.regions else []
        below = below if all(call_of("check", node) for node in below) else []
    return [name for node in below for name in call_of("check", node) or []]


def _answers(
    cell: MasterCell,
    region: range,
    checked: list[str],
    checks: ChecksFile,
    known: dict[str, Exercise],
    index: int,
) -> Iterator[_Answer]:
    """The exercises that a region answers: the definition around it, or what stands in it."""
    body = unguarded(cell.statements)
    above = [node for node in body if node.lineno - 1 < region.start]
    inside = [node for node in body if node.lineno - 1 in region]
    # Comments are no part of the tree, so it is the indent that places a marker in a body.
    marker = cell.lines[region.start]
    if above and len(marker) - len(marker.lstrip()) > above[-1].col_offset:
        if isinstance(above[-1], Definition):
            yield _Answer(above[-1].name, region, above[-1:], is_definition=True)
            return
        if hasattr(above[-1], "body") or (above[-1].end_lineno or 0) > region.start:
            inside = [above[-1], *inside]  # a blank in a loop
    elif above and (above[-1].end_lineno or 0) > region.start:
        inside = [above[-1], *inside]

    taken = _elsewhere(known, index)
    named = {name: node for node in inside if (name := _name(node))}
    defined_in_cell = {_name(node) for node in body if _in_region(node, cell)}
    written = [name for node in inside for name in _written_by(node)]
    own = [name for name in named if name in checked or name in checks.options.keys() - taken]
    free = [name for name in checked if name not in taken | defined_in_cell]
    if free and not own:
        own = [next((name for name in free if name in written), free[0])]
    elif free and not set(own) & set(checked):
        own.append(free[0])
    if not own:
        # Any other name in the region is a step on the way to the last one.
        likely = [*reversed(named), *reversed(written)]
        fresh = [name for name in likely if name not in taken]
        wanted = [name for name in fresh if name in checks.options or checks.has_test_of(name)]
        own = (wanted or likely)[:1]
    for name in own:
        if isinstance(node := named.get(name), Definition):
            yield _Answer(name, region, [node], is_definition=True)
        else:
            yield _Answer(name, region, inside)


def _in_region(node: ast.stmt, cell: MasterCell) -> bool:
    return isinstance(node, Definition) or any(node.lineno - 1 in r for r in cell.regions)


def _add(
    exercises: dict[str, Exercise],
    answer: _Answer,
    cell: MasterCell,
    index: int,
    checks: ChecksFile,
    slip: Slip,
) -> None:
    name, region = answer.name, answer.region
    start = min([region.start, *map(_first_line, answer.nodes)])
    stop = max([region.stop, *(node.end_lineno or 0 for node in answer.nodes)])
    if earlier := exercises.get(name):
        if earlier.cell != index or (answer.is_definition and earlier.lines.start != start):
            slip(
                f"{cell.where}: `{name}` is already an exercise in {earlier.where}. Rename one "
                'of them. A step may keep its variable, if it ends with check("another_name").'
            )
        else:
            lines, regions = range(earlier.lines.start, stop), [*earlier.regions, region]
            exercises[name] = msgspec.structs.replace(earlier, lines=lines, regions=regions)
        return
    options = checks.options.get(name, {})
    if name == STUDENT_ID and not answer.is_definition:
        options = {"points": 0, "choice": True} | options
    comments = [line.lstrip("# ") for line in cell.inside(region) if line.startswith("#")]
    function = answer.nodes[0] if answer.is_definition else None
    arguments = function.args.args if isinstance(function, ast.FunctionDef) else []
    exercises[name] = Exercise(
        **options,
        name=name,
        where=cell.where,
        cell=index,
        regions=[region],
        lines=range(start, stop),
        is_variable=not answer.is_definition,
        parameters=[argument.arg for argument in arguments],
        answer=_literal(name, answer.nodes) if options.get("choices") else "",
        explanation=" ".join(comments) if options.get("choices") else "",
    )


def _literal(name: str, nodes: list[ast.stmt]) -> str:
    """The text that these statements assign to a name, if it is written out."""
    values = [getattr(node, "value", None) for node in nodes if _name(node) == name]
    return next((str(each.value) for each in values[::-1] if isinstance(each, ast.Constant)), "")


def _misfit(exercise: Exercise) -> str | None:
    """What is wrong with giving these options to an exercise of this kind."""
    if not exercise.name.isidentifier():
        return "cannot name a test. Use letters, digits and underscores."
    if exercise.choice and not exercise.is_step:
        return 'has "choice": True, which is for a variable that has no "choices".'
    if exercise.in_place and exercise.is_variable:
        return 'has "in_place": True, which is for a function. Remove it.'
    return None


def _written_by(node: ast.stmt) -> list[str]:
    """The variables that a statement sets, and the column in `auto["mpg01"] = ...`."""
    match node:
        case ast.Assign([ast.Subscript(ast.Name(frame), ast.Constant(str(column)))]):
            return [frame, re.sub(r"\W+", "_", column)]
        case ast.Import() | ast.ImportFrom():
            return []
    flow = flow_of(node)
    changed = [] if isinstance(node, ast.Expr) else sorted(flow.changes - {RANDOM_STATE})
    return [*flow.binds, *changed]


def _name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
