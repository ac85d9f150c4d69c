"""Explain why a step failed one of its public checks."""

import ast
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import choices
from course_utils.checking.compare import Agreement, compare
from course_utils.checking.context import Comparison
from course_utils.checking.examples import ExampleSet, PublicCheck
from course_utils.checking.explain.relations import relation_between
from course_utils.checking.explain.show import side_by_side
from course_utils.checking.history import fingerprint
from course_utils.checking.likeness import behaves_like, the_only
from course_utils.checking.observe import describe
from course_utils.checking.public import Unset, Verdict
from course_utils.checking.report import Report
from course_utils.checking.rerun import Rerun
from course_utils.checking.wire import decode
from course_utils.checking.workbook import Workbook

TYPED_CHOICE = (
    "answered, but `check` cannot try it on an example, since your code spells out your choice "
    "instead of using `{0}`. It is graded on your own choice. To have it checked now, use `{0}`."
)


def explain_failure(
    example_set: ExampleSet,
    failed: Verdict,
    comparisons: list[list[Comparison]],
    state: Rerun,
    book: Workbook,
) -> Report:
    """The report on a failed check: a known mistake if one fits, or else what went wrong.

    comparisons: those of all the step's checks, by which a known mistake is recognised.
    state: the variables that the failed check saw.
    """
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
