"""`check`: try an answer on the public examples and say what is wrong with it."""

import html
import inspect
import linecache
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from IPython.display import display

from course_utils.checking.examples import ExampleSet, exercises_of, released
from course_utils.checking.observe import Outcome, is_stub, names_used, observe
from course_utils.checking.review import form_problem, review

# A mark as well as a colour, and a see-through background that suits light and dark themes.
_LOOKS = {"passed": ("✓", "#009E73"), "failed": ("✗", "#D55E00"), "open": ("○", "#888888")}

# NumPy's words for the commonest slips mean little to a beginner.
_TIPS = {
    "truth value of an array": "`if`, `and` and `or` take one value, not an array. For arrays use "
    "`np.where`, `&` and `|`, with brackets round each comparison.",
    "bitwise_xor": "A power is written `**`, not `^`.",
    "matmul: Input operand": "In `A @ B`, the last axis of A must be as long as the first of B. "
    "Print both shapes: is one transposed, or are they in the wrong order?",
    "could not be broadcast": "Arithmetic entry by entry lines shapes up from the right. "
    "Print both shapes: `v[:, None]` makes a vector into a column, and `@` is the matrix product.",
    "must have same number of dimensions": "`v[:, None]` makes a vector into a column.",
    "for -: 'int' and 'list'": "A list does no arithmetic entry by entry. Use `np.array`.",
    "can't multiply sequence": "A list does no arithmetic entry by entry. Use `np.array`.",
    "is not defined": "Check the spelling, and that a cell of this notebook which defines or "
    "imports it has been run.",
    "no attribute 'trapz'": "NumPy now calls it `np.trapezoid`.",
}


@dataclass(frozen=True, repr=False)
class Report:
    state: Literal["passed", "failed", "open"]
    name: str
    message: str
    example: str = ""

    def __repr__(self) -> str:
        return f"{self.name}: {self.message}\n{self.example}".rstrip()

    def _repr_html_(self) -> str:
        mark, color = _LOOKS[self.state]
        message = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(self.message))
        example = f'<pre style="margin:.6em 0 0;background:none">{html.escape(self.example)}</pre>'
        return (
            f'<div style="border-left:4px solid {color};background:{color}1a;padding:.5em .8em">'
            f"<b>{mark} {html.escape(self.name)}</b>: {message}"
            f"{example if self.example else ''}</div>"
        )


def check(answer: Any) -> None:
    """Check a function, `check(sigmoid)`, or the form of a variable, `check("my_choice")`."""
    frame = inspect.currentframe()
    namespace = (
        {**frame.f_back.f_globals, **frame.f_back.f_locals} if frame and frame.f_back else {}
    )
    try:
        report = _report(answer, namespace)
    except (Exception, KeyboardInterrupt) as error:  # Run All must go on
        report = Report("open", "check", f"could not finish ({type(error).__name__}).")
    display(report)


def outstanding(namespace: Mapping[str, Any]) -> dict[str, str]:
    """This notebook's exercises that are unanswered or failing, each with the reason."""
    example_sets = exercises_of(namespace)
    reports = [_try(example_set, namespace.get(name)) for name, example_set in example_sets.items()]
    return {report.name: report.message for report in reports if report.state != "passed"}


def waiting_for(exercises: Sequence[Any], namespace: Mapping[str, Any]) -> list[str]:
    """The names of those exercises, given as functions or by name, that cannot be used yet."""
    example_sets = exercises_of(namespace)
    missing = []
    for exercise in exercises:
        name = name_of(exercise, example_sets, namespace)
        answer = namespace.get(name) if isinstance(exercise, str) else exercise
        known = example_sets.get(name)
        if is_stub(answer) or (known and _try(known, answer).state != "passed"):
            missing.append(name)
    return missing


def name_of(answer: Any, names: Collection[str], namespace: Mapping[str, Any]) -> str:
    """The exercise that a student means by a name or a function, which may be a lambda."""
    if isinstance(answer, str):
        return answer
    own_name = getattr(answer, "__name__", "an answer above")
    aliases = (name for name in names if name in namespace and namespace[name] is answer)
    return own_name if own_name in names else next(aliases, own_name)


def replay(example_set: ExampleSet, answer: Any) -> list[Outcome]:
    outcomes = []
    notebook = next((found for found in released().values() if example_set.name in found), {})
    helpers = list(takewhile(example_set.name.__ne__, notebook))
    for example in example_set.examples:
        outcomes.append(observe(answer, example.arguments, example_set.ban, helpers=helpers))
        if outcomes[-1].error == "KeyboardInterrupt":
            raise KeyboardInterrupt
    return outcomes


def _report(answer: Any, namespace: Mapping[str, Any]) -> Report:
    notebooks = released()
    if not notebooks:
        return Report("open", "check", "cannot find the `examples` folder beside the notebook.")
    example_sets = {
        name: example_set for found in notebooks.values() for name, example_set in found.items()
    }
    if isinstance(answer, str) and answer in example_sets:
        name, answer = answer, namespace.get(answer)
    elif callable(answer):
        name = name_of(answer, example_sets, namespace)
    else:
        usage = 'pass a function, not its result: `check(f)`. For a variable: `check("its_name")`.'
        return Report("open", "check", usage)
    if name not in example_sets:
        return Report("open", name, "no exercise has this name. Keep the name that the stub had.")
    report = _try(example_sets[name], answer)
    if report.state == "failed":
        # A slip in a helper would be diagnosed as a different slip in its caller.
        neighbours = next(found for found in notebooks.values() if name in found)
        used = names_used(getattr(answer, "__code__", None))
        for helper, example_set in neighbours.items():
            if (
                helper in used - {name}
                and _try(example_set, namespace.get(helper)).state != "passed"
            ):
                message = f"it uses `{helper}`, which does not pass yet. Put that right first."
                return Report("failed", name, message)
    return report


def _try(example_set: ExampleSet, answer: Any) -> Report:
    if is_stub(answer):
        return Report("open", example_set.name, "not answered yet.")
    if problem := form_problem(example_set, answer):
        return Report("failed", example_set.name, problem)
    if not example_set.examples:
        return Report(
            "passed", example_set.name, "answered. Whether it is right is told after grading."
        )
    if not callable(answer):
        return Report(
            "failed", example_set.name, "this is no longer a function. Run its cell again."
        )
    verdict = review(example_set, replay(example_set, answer))
    if verdict.passed:
        return Report("passed", example_set.name, "passes all its public examples.")
    advice = verdict.advice
    if verdict.outcome and verdict.outcome.error and not verdict.mistake:
        advice += _about_error(verdict.outcome)
    return Report("failed", example_set.name, advice, verdict.example)


def _about_error(outcome: Outcome) -> str:
    """The line that raised, since cells show no line numbers, and what its error tends to mean."""
    line = linecache.getline(outcome.file, outcome.line).strip()
    tip = next((tip for words, tip in _TIPS.items() if words in outcome.detail), "")
    return f"{f' That line is `{line}`.' if line else ''} {tip}".rstrip()
