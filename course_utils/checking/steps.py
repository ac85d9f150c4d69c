"""`check` for a step of an analysis, a choice, or a function whose checks came as source."""

import ast
import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import choices
from course_utils.checking.compare import Agreement, compare
from course_utils.checking.context import Comparison
from course_utils.checking.examples import ExampleSet, PublicCheck, StepOutline
from course_utils.checking.explain.relations import relation_between
from course_utils.checking.explain.show import side_by_side
from course_utils.checking.flow import call_of, flow_of
from course_utils.checking.history import Code, fingerprint
from course_utils.checking.likeness import behaves_like, the_only
from course_utils.checking.observe import describe
from course_utils.checking.output import Output
from course_utils.checking.own_columns import columns_added
from course_utils.checking.public import Unset, Variables, Verdict, run_public
from course_utils.checking.report import ANSWERED, UNANSWERED, Report
from course_utils.checking.rerun import Rerun, rerun
from course_utils.checking.wire import decode

MAX_CELLS = 4  # over which a step's drawing may be spread
TYPED_CHOICE = (
    "answered, but `check` cannot try it on an example, since your code spells out your choice "
    "instead of using `{0}`. It is graded on your own choice. To have it checked now, use `{0}`."
)


@dataclass
class Workbook:
    """What `check` knows of the student's session.

    namespace: its variables. cells: the code that it has run.
    given: the fingerprints of the notebook's cells as they were released.
    """

    namespace: Mapping[str, Any]
    cells: list[Code]
    given: Collection[int] = ()

    def up_to_check(self, name: str) -> "Workbook":
        """The same, if the running cell had ended at its `check` of this exercise."""
        last = self.cells[-1] if self.cells else []
        stop = next((i for i, node in enumerate(last) if _checks(node, name)), len(last) - 1)
        return Workbook(self.namespace, [*self.cells[:-1], last[: stop + 1]], self.given)

    def own_cells(self, name: str) -> list[Code]:
        """The cells in which the step seems to be written: those that end at its last `check`."""
        checked = [i for i, cell in enumerate(self.cells) if any(_checks(n, name) for n in cell)]
        start = stop = checked[-1] if checked else len(self.cells) - 1
        while start > max(stop - MAX_CELLS + 1, 0) and self._is_scratch(self.cells[start - 1]):
            start -= 1
        return self.cells[start:]

    def own_columns(self, step: StepOutline | None) -> set[str]:
        """The columns that the student has added to frames, and the master does not."""
        if step is None:
            return set()
        return columns_added(node for cell in self.cells for node in cell) - {*step.columns}

    def _is_scratch(self, cell: Code) -> bool:
        return fingerprint(cell) not in self.given and not any(call_of("check", n) for n in cell)


def is_answered(name: str, step: StepOutline, book: Workbook) -> bool:
    """Whether the student has written anything for this step."""
    if step.blanks:
        return any(book.namespace.get(blank) is not None for blank in step.blanks)
    if not any(book.cells):  # as outside Jupyter
        return all(book.namespace.get(variable) is not None for variable in step.variables)
    own = [cell for cell in book.own_cells(name) if fingerprint(cell) not in book.given]
    flows = [flow_of(node) for cell in own for node in cell if call_of("check", node) is None]
    is_checked_there = any(_checks(node, name) for cell in own for node in cell)
    return any(is_checked_there or flow.writes & set(step.variables) for flow in flows) or (
        not step.variables and bool(flows)
    )


def try_checks(example_set: ExampleSet, book: Workbook) -> Report:
    """The verdict on an exercise by the public checks that were released as source."""
    name, step = example_set.name, example_set.step
    if step and not is_answered(name, step, book):
        return Report("open", name, UNANSWERED)
    if step and (problem := _form_problem(name, step, book.namespace)):
        return Report("failed", name, problem)
    if not any(book.cells) and any(check.given for check in example_set.checks):
        return Report("answered", name, ANSWERED)  # outside Jupyter there is no code to run again
    verdicts = run_checks(example_set, book)
    for verdict, state in verdicts:
        if not verdict.passed:
            return _failure(example_set, verdict, telling(verdicts), state, book)
    if not example_set.checks:
        return Report("answered", name, "noted." if step and step.is_choice else ANSWERED)
    return Report("passed", name, "passes all its public checks.")


def run_checks(example_set: ExampleSet, book: Workbook) -> list[tuple[Verdict, Rerun]]:
    """Each public check's verdict, with the variables that it saw."""
    states: dict[str, Rerun] = {}
    verdicts = []
    for check in example_set.checks:
        if (case := repr(check.given)) not in states:
            states[case] = _state_for(example_set, check, book)
        verdicts.append((_best_verdict(example_set, check, states[case], book), states[case]))
    return verdicts


def telling(verdicts: list[tuple[Verdict, Rerun]]) -> list[list[Comparison]]:
    """The comparisons by which a known mistake can be told, check by check."""
    return [verdict.comparisons for verdict, _ in verdicts if verdict.check.is_fixed]


def _checks(node: Any, name: str) -> bool:
    return name in (call_of("check", node) or [])


def _form_problem(name: str, step: StepOutline, namespace: Mapping[str, Any]) -> str | None:
    if unset := [variable for variable in step.variables if namespace.get(variable) is None]:
        return f"`{unset[0]}` has no value yet. This step must set it."
    if not step.is_choice:
        return None
    return choices.plainness_problem(name, namespace[name]) or choices.fault_of(
        choices.plain(namespace[name]), step.faults, step.allowed
    )


def _state_for(example_set: ExampleSet, check: PublicCheck, book: Workbook) -> Rerun:
    """The variables and output that a check is to see: the student's own, or a rerun's."""
    step = example_set.step
    if step is None or not (check.given or step.shows):
        return Rerun(dict(book.namespace), [])
    given = {name: decode(tree) for name, tree in check.given.items()}
    whole = len(book.own_cells(example_set.name)) if step.shows else 0
    return rerun(book.cells, step.watched, given, book.namespace, whole)


def _best_verdict(
    example_set: ExampleSet, check: PublicCheck, state: Rerun, book: Workbook
) -> Verdict:
    """A figure may be in the last cell that showed anything, or be spread over several."""
    shown = [output for output in state.outputs if output.figures or output.text]
    function = "" if example_set.step else example_set.name
    own = partial(book.own_columns, example_set.step)
    verdicts = []
    for output in [*reversed(shown), sum(shown, Output())]:
        student = Variables(state.variables, output, function)
        verdicts.append(run_public(check, student, example_set.rule, own_columns=own))
        if verdicts[-1].passed:
            return verdicts[-1]
    return verdicts[0]


def _failure(
    example_set: ExampleSet,
    failed: Verdict,
    comparisons: list[list[Comparison]],
    state: Rerun,
    book: Workbook,
) -> Report:
    name, check = example_set.name, failed.check
    given = {variable: decode(tree) for variable, tree in check.given.items()}
    differing = next((each for each in failed.comparisons if not each.agrees), None)
    # Where the example is the student's own case, its expected value is the answer.
    is_other_case = any(
        compare(book.namespace.get(variable), value, example_set.rule) != Agreement.SAME
        for variable, value in given.items()
    )
    example = _example(check, given, differing) if is_other_case else ""
    fitting = {
        mistake.name: mistake.message
        for mistake in example_set.mistakes
        if behaves_like(comparisons, [outcome.result for outcome in mistake.outcomes])
    }
    if not state.error and (mistake := the_only(fitting)):
        return Report("failed", name, mistake[1], example, mistake[0])
    if is_other_case and (typed := _typed_choice(example_set, given, state, book)):
        return Report("answered", name, TYPED_CHOICE.format(typed))
    about = f' "{check.about}"' if check.about else ""
    if state.error:
        message = f"when your code is run again{' on an example' * bool(given)}, {state.error}"
    elif differing:
        message = f"it fails the check{about}. "
        # On the student's own case, a relation would give the answer away.
        values = differing.actual, differing.expected, differing.rule
        relation = relation_between(*values, is_shown=True) if is_other_case else ""
        message += relation or _difference(differing)
        if is_other_case and not relation:
            message += " Your code was run again on an example: compute values, do not type them."
    elif isinstance(failed.error, Unset):
        message = f"`{failed.error}` has no value yet."
    elif isinstance(failed.error, AssertionError):
        message = describe(failed.error) or f"it fails the check{about}."
    else:
        kind, words = type(failed.error).__name__, describe(failed.error or Exception())
        message = f"the check{about} cannot use your result ({kind}: {words})."
    return Report("failed", name, message, example)


def _typed_choice(
    example_set: ExampleSet, given: Mapping[str, Any], state: Rerun, book: Workbook
) -> str | None:
    """A choice whose value the code has typed again, so that no example can take its place."""
    nodes = [node for statement in state.statements for node in ast.walk(statement)]
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    lists = {ast.unparse(node) for node in nodes if isinstance(node, ast.List)}
    own_code = [node for cell in book.cells if fingerprint(cell) not in book.given for node in cell]
    constants = [_constants(statement) for statement in state.statements if statement in own_code]
    needs = example_set.step.needs if example_set.step else []
    for name in sorted({*needs} & given.keys() & book.namespace.keys() - {choices.STUDENT_ID}):
        own = choices.plain(book.namespace[name])
        if compare(own, given[name], example_set.rule) == Agreement.SAME:
            continue
        entries = list(own) if isinstance(own, list | tuple) else [own]
        patterns = [rf"(?<![\w.]){re.escape(str(entry))}(?![\w.])" for entry in entries]
        is_spelled_out = any(all(re.search(p, text) for p in patterns) for text in constants)
        if repr(entries) in lists or (is_spelled_out and name not in read):
            return name
    return None


def _constants(statement: ast.stmt) -> str:
    return " ".join(str(n.value) for n in ast.walk(statement) if isinstance(n, ast.Constant))


def _difference(comparison: Comparison) -> str:
    actual, expected = comparison.actual, comparison.expected
    if isinstance(actual, str) != isinstance(expected, str):
        return f"The result should {'' if isinstance(expected, str) else 'not '}be text."
    shapes = [getattr(value, "shape", None) for value in (actual, expected)]
    if None not in shapes and shapes[0] != shapes[1]:
        return f"The shape is {shapes[0]} and should be {shapes[1]}."
    return "The values differ from the expected ones."


def _example(check: PublicCheck, given: dict[str, Any], differing: Comparison | None) -> str:
    rows = [(name, _text(value)) for name, value in given.items()]
    if differing:
        mine, right = _text(differing.actual), _text(differing.expected)
        in_full = side_by_side(differing.actual, differing.expected) if mine == right else None
        rows += in_full or [("yours", mine), ("expected", right)]
    width = max(len(label) for label, _ in rows) + 2
    lines = [
        f"{label:<{width}}" + textwrap.indent(text, " " * width).lstrip() for label, text in rows
    ]
    return "\n".join([f"Example: {check.about}".rstrip(": "), *lines])


def _text(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return value.to_string(max_rows=8, max_cols=8)
    if isinstance(value, np.ndarray | pd.Series):
        return np.array2string(np.asarray(value), precision=8, separator=", ", threshold=60)
    return repr(value)[:1000]
