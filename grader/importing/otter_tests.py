"""Convert the test cells of one of otter's questions, and share its points among them."""

import ast
import re
from typing import Any

from msgspec import Struct

from grader.course.tested import markup
from grader.errors import Refusal
from grader.importing.draft import header, read_yaml

_HIDDEN = re.compile(r"[ \t]*#.*\bhidden\b", re.I)
_CONFIG = re.compile(
    r"\A.*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?:.*\n)*?).*#\s*END\s*TEST\s*CONFIG.*", re.I
)


class OtterTest(Struct):
    """A test cell: its code, its saved output and its `TEST CONFIG`."""

    source: str
    output: str
    config: dict[str, Any]

    @property
    def has_lost_its_output(self) -> bool:
        """Whether it ends in a comparison or a name, which would show something, and has none."""
        match ast.parse(self.source).body:
            case [*_, ast.Expr(ast.Compare() | ast.BoolOp() | ast.Name())]:
                return not self.output
        return False


def is_secret_test(source: str) -> bool:
    """Whether a cell begins as only a test does that may be hidden."""
    return bool(_CONFIG.match(source) or re.match(r"\s*#+ *HIDDEN( TEST)? *#* *\n", source))


def read_test(cell: Any, where: str) -> OtterTest:
    """A cell between `# BEGIN TESTS` and `# END TESTS`."""
    source, config = cell.source.lstrip("\n"), {}
    if _HIDDEN.match(source):
        source, config = source.partition("\n")[2], {"hidden": True}
    if stated := _CONFIG.match(source):
        source, config = source[stated.end() :], config | read_yaml(stated[1], where)
        config = {"hidden": bool(_HIDDEN.match(source.lstrip("\n")))} | config
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise Refusal(f"{where}: this test is not valid Python ({error.msg}).") from error
    output = "".join(
        each.get("text", "") + each.get("data", {}).get("text/plain", "")
        for each in cell.outputs
        if each.get("name") != "stderr"  # a warning on the author's machine
    )
    return OtterTest(source.strip("\n"), output, config)


def convert_tests(
    question: dict[str, Any], tests: list[OtterTest], are_functions: bool
) -> list[list[str]]:
    """The lines of each of a question's test cells."""
    cells = []
    for test, points in zip(tests, _share_points(question, tests)):
        first = header(
            markup.TEST,
            str(question["name"]),
            points,
            kind="function" if are_functions else "output",
            all_or_nothing=bool(question.get("all_or_nothing")),
            hidden=bool(test.config.get("hidden")),
            success=str(test.config.get("success_message") or ""),
            failure=str(test.config.get("failure_message") or ""),
        )
        lines = test.source.split("\n")
        if test.config.get("hidden"):  # so that a master read as any other kind is refused
            lines = [markup.BEGIN_HIDDEN, *lines, markup.END_HIDDEN]
        shown = [] if are_functions else test.output.splitlines()
        cells.append([first, *lines, *(f"{markup.OUTPUT} {line}" for line in shown)])
    return cells


def _share_points(question: dict[str, Any], tests: list[OtterTest]) -> list[float]:
    """Tests that state no points share what is left of the question's, which is 1 by default."""
    total: Any = question.get("points")
    stated = [test.config.get("points") for test in tests]
    if isinstance(total, dict):
        total = total.get("each", 1) * len(tests)
    elif isinstance(total, list):
        total, stated = None, total
    numbers = [each for each in [total, *stated] if each is not None]
    if len(stated) != len(tests) or not all(isinstance(each, int | float) for each in numbers):
        raise Refusal(f"question {question['name']}: give one number of points, or one a test.")
    given = sum(filter(None, stated))
    if total is None:
        total = given or 1
    if given > total + 1e-9:
        raise Refusal(f"question {question['name']}: its tests have more points than it has.")
    share = max(total - given, 0) / max(stated.count(None), 1)
    return [share if points is None else points for points in stated]
