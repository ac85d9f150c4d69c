"""Run a public check that was released as source, on a step's variables or on a function."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from course_utils.checking.compare import Rule
from course_utils.checking.context import (
    CheckContext,
    Comparison,
    assert_same,
    drawn,
    printed,
)
from course_utils.checking.examples import PublicCheck
from course_utils.checking.output import Output, recording
from course_utils.checking.wire import decode, encode

DRAWN, PRINTED = "<drawn>", "<printed>"  # stand for a step's output, among its variables
FIXTURES = {"student", "solution", "capsys"}


class Unset(AttributeError):
    """A check asked for a variable that the notebook does not have."""


class Variables:
    """A check's `student` or `solution`. Data is copied as it is for the grader.

    function: the exercise whose calls set the output, if it is no step.
    """

    def __init__(self, values: Mapping[str, Any], output: Output, function: str = "") -> None:
        self._values, self._output, self._function = values, output, function

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise Unset(name)
        if name == self._function:
            return partial(self._call, self._values[name])
        kept: list[Any] = []

        def keep(value: Any) -> int:
            kept.append(value)
            return len(kept) - 1

        return decode(encode(self._values[name], keep), lambda number, kind: kept[number])

    def _call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        with recording(figures=True) as recorder:
            result = function(*args, **kwargs)
        self._output = recorder.output
        return result

    def _drawn(self) -> Any:
        return self._values[DRAWN] if DRAWN in self._values else self._output.panels()

    def _printed(self) -> str:
        return self._values.get(PRINTED, self._output.text)


class _Approx:
    """As much of `pytest.approx` as checks commonly use. Students need not have pytest."""

    __array_ufunc__ = None  # so that an array leaves `==` to this class

    def __init__(self, expected: Any, rel: float | None = None, abs: float | None = None) -> None:
        self.expected = np.asarray(expected, float)
        relative = rel if rel is not None else 0 if abs is not None else 1e-6
        self.allowed = np.maximum(relative * np.abs(self.expected), 1e-12 if abs is None else abs)

    def __eq__(self, actual: Any) -> bool:
        values = np.asarray(actual)
        fits = values.dtype.kind in "biuf" and self.expected.shape in (values.shape, ())
        return fits and bool((np.abs(values - self.expected) <= self.allowed).all())


_PYTEST = SimpleNamespace(approx=_Approx)


@dataclass(frozen=True)
class Verdict:
    """How a public check went: its comparisons, and the exception that ended it, if one did."""

    check: PublicCheck
    comparisons: list[Comparison]
    error: BaseException | None

    @property
    def passed(self) -> bool:
        """Whether it ran to its end and every comparison agreed."""
        return self.error is None and all(each.agrees for each in self.comparisons)


def run_public(
    check: PublicCheck,
    student: Variables,
    rule: Rule,
    solution: Variables | None = None,
    own_columns: Callable[[], Collection[str]] = set,
) -> Verdict:
    """Run one check to its end, past any comparison that differs.

    solution: by default, the values that were released with the check.
    own_columns: as for `CheckContext`.
    """
    released = {name: decode(tree) for name, tree in check.solution.items()}
    solution = solution or Variables(released, Output())
    context = CheckContext(student, solution, rule, "", keep_going=True, own_columns=own_columns)
    context.is_step = not student._function
    capsys = SimpleNamespace(readouterr=lambda: SimpleNamespace(out=printed(student), err=""))
    fixtures = {"student": student, "solution": solution, "capsys": capsys}
    namespace: dict[str, Any] = {"__name__": "public_check", "pytest": _PYTEST}
    namespace |= {"assert_same": assert_same, "drawn": drawn, "printed": printed}
    try:
        with context.active():
            exec(check.source, namespace)
            namespace[check.function](**{name: fixtures[name] for name in check.fixtures})
    except Exception as error:
        return Verdict(check, context.comparisons, error)
    return Verdict(check, context.comparisons, None)
