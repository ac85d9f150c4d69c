"""The settings of `nbgrader_config.py` that change an assignment. The file is read, never run."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from grader.errors import Refusal

FILE_NAME = "nbgrader_config.py"
_LEVELS = 5  # of folders above a notebook in which the course's root is looked for

# Each setting that is carried over, and the field of `Config` that holds it. The later of two
# settings for one field wins, as the more specific class does in nbgrader.
_FIELDS = {
    "ClearSolutions.begin_solution_delimeter": "begin_solution",
    "ClearSolutions.end_solution_delimeter": "end_solution",
    "ClearSolutions.code_stub": "code_stub",
    "ClearSolutions.text_stub": "text_stub",
    "ClearHiddenTests.begin_test_delimeter": "begin_hidden",
    "ClearHiddenTests.end_test_delimeter": "end_hidden",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "begin_scheme",
    "ClearMarkScheme.end_mark_scheme_delimeter": "end_scheme",
    "IncludeHeaderFooter.header": "header",
    "IncludeHeaderFooter.footer": "footer",
    "ExecutePreprocessor.timeout": "timeout",
    "Execute.timeout": "timeout",
    "IgnorePattern.pattern": "ignored_stderr",
    "InstantiateTests.autotest_filename": "autotest_file",
    "InstantiateTests.autotest_delimiter": "autotest",
    "InstantiateTests.hashed_delimiter": "hashed",
    "IgnorePattern.enabled": "ignores_stderr",
    "CourseDirectory.source_directory": "source_folder",
    "CourseDirectory.ignore": "ignore",
    "CourseDirectory.include": "include",
    "Autograde.exclude_overwriting": "students_own",
}
# How the fields begin without which a secret could be released, or a test be lost.
_ESSENTIAL = ("begin_", "end_", "ignore", "include", "autotest", "hashed")
_PREPROCESSORS = "Preprocessors do not run. Make their changes in the master."
_NOT_CARRIED = {
    "AssignLatePenalties.plugin_class": "Set the penalty under [late] in course.toml.",
    "LateSubmissionPlugin.penalty_method": "Set the penalty under [late] in course.toml.",
    "GenerateAssignment.preprocessors": _PREPROCESSORS,
    "Autograde.sanitize_preprocessors": _PREPROCESSORS,
    "Autograde.autograde_preprocessors": _PREPROCESSORS,
    "Execute.extra_arguments": "Put what the kernel needs in a locked cell of the master.",
    "InstantiateTests.sanitizers": "Read the tests that were written for the AUTOTEST lines.",
}


class Config(Struct):
    """An nbgrader course's settings. The defaults are nbgrader's.

    root: the course's folder, from which `header`, `footer` and `autotest_file` are found.
    students_own: by assignment, the files of which the student's copy is graded.
    notes: the settings that are not carried over, each with its line and what to do.
    """

    root: Path = Path()
    begin_solution: str = "BEGIN SOLUTION"
    end_solution: str = "END SOLUTION"
    begin_hidden: str = "BEGIN HIDDEN TESTS"
    end_hidden: str = "END HIDDEN TESTS"
    begin_scheme: str = "BEGIN MARK SCHEME"
    end_scheme: str = "END MARK SCHEME"
    code_stub: str | dict[str, str] = ""
    text_stub: str | None = None
    header: str = ""
    footer: str = ""
    timeout: float | None = 30
    ignored_stderr: str = ""
    ignores_stderr: bool = False
    autotest_file: str = "autotests.yml"
    autotest: str = "AUTOTEST"
    hashed: str = "HASHED"
    source_folder: str = "source"
    ignore: list[str] = field(default_factory=lambda: ["*.pyc", "feedback"])
    include: list[str] = field(default_factory=lambda: ["*"])
    students_own: dict[str, list[str]] = {}
    notes: list[str] = []


def read_config(source: Path) -> Config:
    """The settings of the course that a source notebook is in. Raises Refusal."""
    folders = source.resolve().parents[:_LEVELS]
    path = next((each / FILE_NAME for each in folders if (each / FILE_NAME).is_file()), None)
    if path is None:
        return Config(root=folders[:3][-1])  # as in ROOT/source/ps1/problem1.ipynb
    try:
        module = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise Refusal(f"{path} is not valid Python ({error}).") from error
    reader = _Reader(path)
    for statement in module.body:
        reader.read(statement)
    stated = {_FIELDS[key]: reader.values[key] for key in _FIELDS if key in reader.values}
    try:
        config = msgspec.convert(stated, Config)
    except msgspec.ValidationError as error:
        raise Refusal(f"{path} has a setting of the wrong type: {error}") from error
    config.root, config.notes = path.parent, reader.notes
    return config


class _Reader:
    """Follows the plain assignments of a configuration file, in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.values: dict[str, Any] = {}  # of settings, and of the file's own variables
        self.notes: list[str] = []

    def read(self, statement: ast.stmt) -> None:
        try:
            self._carry_out(statement)
            unread = [key for key in _settings_in(statement) if key not in _FIELDS]
        except (ValueError, TypeError, KeyError):
            unread = list(_settings_in(statement))
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    self.values.pop(node.id, None)
        where = f"{self._path}, line {statement.lineno}"
        for key in unread:
            if key in _NOT_CARRIED:
                self.notes.append(f"{where}: `{key}` is not carried over. {_NOT_CARRIED[key]}")
                continue
            problem = f"{where}: `{key}` is computed, and the file is not run."
            advice = "Write its value out, outside any `if`, and import again."
            if _FIELDS[key].startswith(_ESSENTIAL):
                raise Refusal(f"{problem} {advice}")
            self.notes.append(f"{problem} {advice}")

    def _carry_out(self, statement: ast.stmt) -> None:
        """Raises ValueError unless it sets or extends something with plain values."""
        match statement:
            case ast.Assign([ast.Subscript(target, key)], value):
                self._extend(target, {self._value(key): self._value(value)})
            case ast.Assign([target], value):
                self.values[_name(target)] = self._value(value)
            case ast.AugAssign(target, ast.Add(), value) | ast.Expr(
                ast.Call(ast.Attribute(target, "extend" | "update"), [value])
            ):
                self._extend(target, self._value(value))
            case ast.Expr(ast.Call(ast.Attribute(target, "append"), [value])):
                self._extend(target, [self._value(value)])
            case _:
                raise ValueError

    def _extend(self, target: ast.expr, more: Any) -> None:
        key = _name(target)
        old = self.values.get(key) or getattr(Config(), _FIELDS[key]) or type(more)()
        self.values[key] = old | more if isinstance(more, dict) else old + more

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self.values[name]
            case ast.Call(ast.Name("dict"), [], keywords):
                return {each.arg: self._value(each.value) for each in keywords}
            case ast.Dict(keys, values):
                return {self._value(k): self._value(v) for k, v in zip(keys, values) if k}
            case ast.BinOp(left, ast.Add(), right):
                return self._value(left) + self._value(right)
            case ast.BinOp(left, ast.Mult(), right):
                return float(self._value(left)) * float(self._value(right))
        return ast.literal_eval(node)


def _name(target: ast.expr) -> str:
    """`Execute.timeout` for `c.Execute.timeout`, and a variable's own name."""
    return ".".join(ast.unparse(target).split(".")[-2:])


def _settings_in(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute) and _name(node) in _FIELDS | _NOT_CARRIED:
            yield _name(node)
