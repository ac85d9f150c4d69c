"""What an assignment's pytest file shows as text, before it is imported."""

import ast
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from grader.course.catalogue import is_entry, needed_by, parts_of
from grader.course.options import read_options
from grader.course.slips import Slip
from grader.errors import Refusal


class Words(Struct, frozen=True):
    """What the tests of one exercise mention.

    read: the variables that they read of `student` or `solution`.
    read_by_helpers: what their helpers read of their arguments, which may be those two.
    names: every name that they use.
    """

    read: set[str]
    read_by_helpers: set[str]
    names: set[str]


class ChecksFile:
    """The statements of a pytest file, which need not exist.

    options: the keys that `EXERCISES` gives for each name.
    tests: the definition of each test function, by its name.
    helpers: every other top-level statement, but for entries of the catalogue.
    """

    def __init__(self, path: Path, slip: Slip) -> None:
        try:
            body = ast.parse(path.read_bytes()).body if path.exists() else []
        except SyntaxError as error:
            raise Refusal(f"{path.name}, line {error.lineno}: {error.msg}.") from error
        self.options = read_options(body, path.name, slip)
        body = [node for node in body if not is_entry(node)]
        methods = [inner for node in body if isinstance(node, ast.ClassDef) for inner in node.body]
        self.tests = {
            node.name: node
            for node in [*body, *methods]
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test")
        }
        self.helpers = [node for node in body if getattr(node, "name", "") not in self.tests]

    def has_test_of(self, name: str) -> bool:
        """Whether the name of some test would fit an exercise of this name."""
        return any(owner(test, [name]) for test in self.tests)

    def words_of(self, name: str, exercises: Collection[str]) -> Words:
        """What an exercise's tests, and the helpers that they call, mention."""
        tests = [
            node
            for test, node in self.tests.items()
            if owner(test, [name]) and owner(test, exercises) == name
        ]
        helpers = {helper for test in tests for helper in needed_by(test, self.helpers)}
        parameters = {n.arg for each in helpers for n in ast.walk(each) if isinstance(n, ast.arg)}
        read, passed_on, names, strings = set(), set(), set(), set()
        for node in (part for statement in [*tests, *helpers] for part in parts_of(statement)):
            match node:
                case ast.Attribute(ast.Name("student" | "solution"), attribute):
                    read.add(attribute)
                case ast.Attribute(ast.Name(holder), attribute):  # a helper's name for `student`
                    strings.add(attribute)
                    if holder in parameters:
                        passed_on.add(attribute)
                case ast.Name(word) | ast.arg(word):
                    names.add(word)
                case ast.Constant(str(word)):
                    strings.add(word)
        return Words(read | strings if "getattr" in names or not read else read, passed_on, names)


def owner(test: str, exercises: Collection[str]) -> str | None:
    """The exercise that `test_<exercise>_<property>` belongs to: the longest name that fits."""
    fitting = [name for name in exercises if f"{test}_".startswith(f"test_{name}_")]
    return max(fitting, key=len, default=None)
