"""Find a master's exercises, and write the stubs that replace their answers."""

import ast
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from grader.course.master import MasterCell
from grader.errors import Refusal

Definition = ast.FunctionDef | ast.ClassDef


class ExerciseOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """An entry of `EXERCISES` in the checks file."""

    points: Annotated[float, msgspec.Meta(gt=0)] = 1
    tolerance: float = 1e-6
    floor: float = 1e-9
    up_to: Literal["row constant", "scale", "curve", "row order"] | None = None
    ban: list[Annotated[str, msgspec.Meta(pattern=r"^\w+(\.\w+)+$")]] = []
    choices: list[str] = []
    promises: dict[str, str] = {}  # a sentence, and an expression that is true when it is kept


class Exercise(ExerciseOptions, frozen=True, kw_only=True):
    name: str
    where: str
    is_variable: bool
    parameters: list[str]
    explanation: str  # of a concept question
    cell: int  # an index into the master
    lines: range  # the whole definition within that cell


def read_options(checks: Path) -> dict[str, ExerciseOptions]:
    if not checks.exists():
        return {}
    try:
        for node in ast.parse(checks.read_bytes()).body:
            if isinstance(node, ast.Assign) and _name(node) == "EXERCISES":
                return msgspec.convert(ast.literal_eval(node.value), dict[str, ExerciseOptions])
    except SyntaxError as error:
        raise Refusal(f"{checks.name}, line {error.lineno}: {error.msg}.") from error
    except ValueError as error:
        raise Refusal(f"{checks.name}: EXERCISES must be a plain literal. {error}") from error
    return {}


def find_exercises(
    master: list[MasterCell], options: dict[str, ExerciseOptions]
) -> dict[str, Exercise]:
    exercises: dict[str, Exercise] = {}
    for index, cell in enumerate(master):
        for region, name, node in _answers(cell, set(options)):
            lines = range(_first_line(node), node.end_lineno or 0)
            lines = range(min(lines.start, region.start), max(lines.stop, region.stop))
            earlier = exercises.get(name)
            if earlier and (earlier.cell, earlier.lines.start) != (index, lines.start):
                raise Refusal(
                    f"{cell.where}: `{name}` is already an exercise in {earlier.where}. "
                    "Rename one of them."
                )
            own = options.get(name, ExerciseOptions())
            comments = [line.lstrip("# ") for line in cell.inside(region) if line.startswith("#")]
            arguments = node.args.args if isinstance(node, ast.FunctionDef) else []
            exercises[name] = Exercise(
                **msgspec.structs.asdict(own),
                name=name,
                where=cell.where,
                is_variable=not isinstance(node, Definition),
                parameters=[argument.arg for argument in arguments],
                explanation=" ".join(comments) if own.choices else "",
                cell=index,
                lines=lines,
            )
    for name in options.keys() - exercises.keys():
        notebook = master[0].where.partition(",")[0] if master else "the notebook"
        raise Refusal(
            f"EXERCISES lists `{name}`, but {notebook} has no such exercise. "
            "Correct the name, or put solution markers around its answer."
        )
    return exercises


def blank_out(cell: MasterCell, exercises: dict[str, Exercise]) -> str:
    stubs: dict[range, list[str]] = {}
    for region, name, node in _answers(cell, set(exercises)):
        exercise = exercises[name]
        terms = f"{exercise.points:g} point{'' if exercise.points == 1 else 's'}"
        if exercise.is_variable:
            options = ", ".join(f'"{choice}"' for choice in exercise.choices)
            wanted = f"one of {options}" if options else "your answer"
            stubs.setdefault(region, []).append(
                f"{name} = None  # Replace with {wanted} ({terms})."
            )
            continue
        stub = [f"# Replace the `raise` line with your answer ({terms})."]
        if exercise.ban:
            banned = textwrap.wrap(f"Do not call: {', '.join(exercise.ban)}.", 88)
            stub += [f"# {line}" for line in banned]
        stub.append("raise NotImplementedError")
        marker = cell.lines[region.start]
        indent = marker[: len(marker) - len(marker.lstrip())]
        if node.lineno - 1 in region:  # the markers are around the whole definition
            indent = "    "
            if isinstance(node, ast.FunctionDef):
                head = [f"def {name}({ast.unparse(node.args)}):"]
            else:
                head, indent = [f"class {name}:", "    def __init__(self):"], indent * 2
            stubs.setdefault(region, []).extend(head)
        stubs.setdefault(region, []).extend(indent + line for line in stub)
    return cell.replacing(stubs)


def _answers(cell: MasterCell, listed: set[str]) -> Iterator[tuple[range, str, ast.stmt]]:
    """Each region's exercise: the definition around it, or what is defined inside it."""
    if cell.kind != "code" or not cell.regions:
        return
    try:
        body = ast.parse(re.sub(r"(?m)^[%!]", "#", cell.source)).body
    except SyntaxError as error:
        raise Refusal(f"{cell.where}, line {error.lineno}: {error.msg}.") from error
    listed = listed | set(re.findall(r"\bcheck\(\W?(\w+)", cell.source))
    for region in cell.regions:
        named = {name: node for node in body if (name := _name(node))}
        inside = {name: node for name, node in named.items() if node.lineno - 1 in region}
        above = [node for node in body if node.lineno - 1 < region.start]
        # Comments are no part of the tree, so it is the indent that places a marker in a body.
        if above and isinstance(above[-1], Definition) and cell.lines[region.start][:1].isspace():
            yield region, above[-1].name, above[-1]
        elif inside:
            # Any other name in the region is a step on the way to the last one.
            for name in [name for name in inside if name in listed] or list(inside)[-1:]:
                yield region, name, inside[name]
        else:
            raise Refusal(
                f"{cell.where}, line {region.start + 1}: this solution defines nothing to check. "
                "Indent the markers inside a function, or assign the answer to a name."
            )


def _name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
