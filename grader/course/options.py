"""`EXERCISES` in a checks file: each exercise's points and how its answer is compared."""

import ast
from typing import Annotated, Any, Literal

import msgspec

from grader.course.slips import Slip, suggest

NotNegative = Annotated[float, msgspec.Meta(ge=0, lt=1e9)]


class ExerciseOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """An entry of `EXERCISES`. The manual for authors describes each key."""

    points: NotNegative = 1
    extra_credit: bool = False
    seconds: Annotated[float, msgspec.Meta(gt=0, lt=1e9)] | None = None
    tolerance: NotNegative = 1e-6
    floor: NotNegative = 1e-9
    up_to: Literal["row constant", "scale", "curve", "row order"] | None = None
    ban: list[Annotated[str, msgspec.Meta(pattern=r"^\w+(\.\w+)+$")]] = []
    choices: list[str] = []
    choice: bool = False
    in_place: bool = False
    promises: dict[str, str] = {}  # a sentence, and an expression that is true when it is kept


_WANTED = {
    "points": "a number, 0 or more",
    "extra_credit": "True or False",
    "seconds": "a number above 0",
    "tolerance": "a number, such as 1e-3",
    "floor": "a number, such as 1e-6",
    "up_to": '"row constant", "scale", "curve" or "row order"',
    "ban": 'a list of dotted names, such as ["sklearn.LogisticRegression"]',
    "choices": 'the options of a concept question, such as ["a", "b"]. For a free choice, '
    'write "choice": True',
    "choice": 'True or False. For the options of a concept question, write "choices"',
    "in_place": "True or False",
    "promises": 'a dictionary of sentences and expressions, such as {"it is odd": "result % 2"}',
}


def read_options(body: list[ast.stmt], file: str, slip: Slip) -> dict[str, dict[str, Any]]:
    """Read `EXERCISES` from a checks file's statements. A faulty key is reported and left out."""
    options: dict[str, dict[str, Any]] = {}
    for name, entry in _items(_table(body), f"{file}: EXERCISES", slip):
        options[name] = {}
        for key, node in _items(entry, f"{file}, line {entry.lineno}: the entry of `{name}`", slip):
            where = f"{file}, line {node.lineno}: in EXERCISES, `{name}`"
            if key not in ExerciseOptions.__struct_fields__:
                slip(f'{where} has the unknown key "{key}". {suggest(key, _WANTED)}')
                continue
            try:
                entry_of_one = msgspec.convert({key: ast.literal_eval(node)}, ExerciseOptions)
                options[name][key] = getattr(entry_of_one, key)
            except (ValueError, TypeError, msgspec.ValidationError):
                wanted = _WANTED.get(key, "a plain value")
                slip(f'{where} has "{key}": {ast.unparse(node)}. Write out {wanted}.')
    return options


def _table(body: list[ast.stmt]) -> ast.expr:
    for node in body:
        match node:
            case ast.Assign([ast.Name("EXERCISES")], value):
                return value
            case ast.AnnAssign(ast.Name("EXERCISES"), value=ast.expr() as value):
                return value
    return ast.Dict([], [])


def _items(node: ast.expr, what: str, slip: Slip) -> list[tuple[str, ast.expr]]:
    """The entries of a dictionary that is written out with strings for keys."""
    if not isinstance(node, ast.Dict):
        slip(f'{what} must be a dictionary, as in EXERCISES = {{"name": {{"points": 2}}}}.')
        return []
    items: dict[str, ast.expr] = {}
    for key, value in zip(node.keys, node.values):
        if not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
            slip(f"{what} is read without being run. Write each key out, in quotes.")
        elif key.value in items:
            slip(f'{what} has "{key.value}" twice. Remove one.')
        else:
            items[key.value] = value
    return list(items.items())
