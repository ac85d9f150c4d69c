"""`check` for a step of an analysis, a choice, or a function whose checks came as source."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from course_utils.checking import choices
from course_utils.checking.context import Comparison
from course_utils.checking.examples import ExampleSet, PublicCheck, StepOutline
from course_utils.checking.output import Output
from course_utils.checking.public import Variables, Verdict, run_public
from course_utils.checking.report import ANSWERED, UNANSWERED, Report
from course_utils.checking.rerun import Rerun, rerun
from course_utils.checking.step_feedback import explain_failure
from course_utils.checking.wire import decode
from course_utils.checking.workbook import Workbook, is_answered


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
            return explain_failure(example_set, verdict, fixed_comparisons(verdicts), state, book)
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


def fixed_comparisons(verdicts: list[tuple[Verdict, Rerun]]) -> list[list[Comparison]]:
    """The comparisons of the checks whose inputs are the same for every student.

    A known mistake is recognised by these.
    """
    return [verdict.comparisons for verdict, _ in verdicts if verdict.check.is_fixed]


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
