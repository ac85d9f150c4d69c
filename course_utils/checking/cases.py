"""Run the test cells that share no names with the notebook, for students and the grader alike."""

import ast
import inspect
import io
import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from IPython.display import display

from course_utils.checking.report import Report

# NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed `True` and `0.5`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")


class WrongOutput(AssertionError):
    """A test showed something other than what it should."""


def run_case(kind: str, source: str, output: str, namespace: dict[str, Any]) -> None:
    """Run one test on a notebook's variables, and raise if it fails.

    kind: "function" for a definition whose parameters name variables, or else "output".
    output: what the last statement must show. As in a doctest, the others must show nothing.
    """
    if kind == "function":
        _call(source, namespace)
        return
    scope, statements = dict(namespace), ast.parse(source).body
    for statement in statements:
        shown = _plain(_shown_by(statement, scope))
        wanted = _plain(output) if statement is statements[-1] else ""
        if shown != wanted and (shown, wanted) not in [("True", "1"), ("False", "0")]:
            raise WrongOutput(mismatch(shown, wanted))


def mismatch(shown: str, wanted: str) -> str:
    """The message for a test that showed the wrong text."""
    return f"it shows {shown or 'nothing'}, and should show {_plain(wanted) or 'nothing'}"


def _call(source: str, namespace: dict[str, Any]) -> None:
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    scope: dict[str, Any] = {}
    exec(compile(ast.Module([definition], []), "<cell test>", "exec"), scope)
    test = scope[definition.name]
    names = inspect.signature(test).parameters
    test(**{name: namespace if name == "env" else namespace.get(name) for name in names})


def _shown_by(statement: ast.stmt, scope: dict[str, Any]) -> str:
    hook, sys.displayhook = sys.displayhook, _show
    try:
        with redirect_stdout(io.StringIO()) as text:
            exec(compile(ast.Interactive([statement]), "<cell test>", "single"), scope)
    finally:
        sys.displayhook = hook
    return text.getvalue()


def _show(value: object) -> None:
    if value is not None:
        sys.stdout.write(f"{value!r}\n")


def _plain(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda scalar: scalar[1] or scalar[2], text).removesuffix("\n")


class PublicTests:
    """The public tests of a notebook that is graded by test cells.

    notebook: its name. The tests are read from `examples/NAME.json`.

    Example:

        grader = PublicTests("lab03")
        grader.check("q1")
    """

    def __init__(self, notebook: str) -> None:
        self._path = Path("examples", f"{notebook}.json").absolute()

    def check(self, name: str) -> None:
        """Run a question's public tests on the caller's variables, and show how they went."""
        self._show(name, sys._getframe(1).f_globals)

    def check_all(self) -> None:
        """Run every question's public tests, and show how they went."""
        names = json.loads(self._path.read_bytes())["tests"] if self._path.is_file() else ["tests"]
        for name in names:
            self._show(name, sys._getframe(1).f_globals)

    def _show(self, name: str, namespace: dict[str, Any]) -> None:
        report = self._report(name, namespace)
        display(report, metadata={"check": {"name": report.name, "state": report.state}})

    def _report(self, name: str, namespace: dict[str, Any]) -> Report:
        if not self._path.is_file():
            return Report("open", name, "cannot find the `examples` folder beside the notebook.")
        cases = json.loads(self._path.read_bytes())["tests"].get(name)
        if cases is None:
            return Report("open", name, "no question has this name.")
        if not cases:
            return Report("answered", name, "has no public tests. It is tested when graded.")
        for case in cases:
            try:
                run_case(case["kind"], case["source"], case["output"], namespace)
            except Exception as error:
                problem = f"{type(error).__name__}: {error}".rstrip(": .")
                return Report("failed", name, f"{problem}. {case['failure']}", case["source"])
        praise = [case["success"] for case in cases if case["success"]]
        return Report("passed", name, " ".join(["passes all its public tests.", *praise]))
