"""From what an answer did on the examples to the name of its mistake, and words for it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.compare import Agreement, Rule, choice, compare
from course_utils.checking.examples import Example, ExampleSet, Mistake
from course_utils.checking.observe import Outcome
from course_utils.checking.wire import decode


@dataclass(frozen=True)
class Review:
    passed: bool
    mistake: Mistake | None = None
    symptom: str = ""  # what went wrong, when no known mistake says it better
    example: str = ""  # the first failing example, in full
    outcome: Outcome | None = None  # on that example

    @property
    def advice(self) -> str:
        return self.mistake.message if self.mistake else self.symptom


def failures(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> list[tuple[Example, Outcome]]:
    return [
        (example, outcome)
        for example, outcome in zip(example_set.examples, outcomes, strict=True)
        if not _alike(outcome, example.right, example_set.rule) or outcome.mutated
    ]


def review(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> Review:
    """`outcomes` has one entry for each of the example_set's examples."""
    failed = failures(example_set, outcomes)
    if not failed:
        return Review(passed=True)

    def mildness(pair: tuple[Example, Outcome]) -> tuple[bool, bool, Agreement]:
        """Never say that the values are right while another example shows otherwise."""
        example, outcome = pair
        match = compare(outcome.result, example.right.result, example_set.rule)
        return not outcome.banned, example.minor, Agreement.DIFFERENT if outcome.error else match

    example, outcome = min(failed, key=mildness)
    mistake = recognise(example_set, outcomes)
    symptom, shown = _symptom(example_set, example, outcome), _show(example_set, example, outcome)
    return Review(False, mistake, symptom, shown, outcome)


def form_problem(example_set: ExampleSet, value: Any) -> str | None:
    """What is wrong with the form of a variable's value. Says nothing of whether it is right."""
    choices = example_set.rule.choices
    if choices and choice(value) not in map(choice, choices):
        return "Answer with one of " + ", ".join(f'"{c}"' for c in choices) + ", quotes included."
    return None


def _alike(outcome: Outcome, other: Outcome, rule: Rule) -> bool:
    if outcome.banned or other.banned:
        return bool(outcome.banned and other.banned)
    if outcome.error or other.error:
        return outcome.error == other.error
    if other.mutated and not outcome.mutated:
        return False
    if outcome.value == other.value:
        return True
    return compare(outcome.result, other.result, rule) == Agreement.SAME


def recognise(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> Mistake | None:
    """The one known mistake that behaves like this on every example that matters."""
    if any(outcome.banned for outcome in outcomes):
        return next((m for m in example_set.mistakes if any(o.banned for o in m.outcomes)), None)
    failed = failures(example_set, outcomes)
    if not failed:
        return None
    # A negated answer that also overflows is first of all negated.
    only_minor = all(example.minor for example, _ in failed)
    telling = [
        i for i, example in enumerate(example_set.examples) if only_minor or not example.minor
    ]
    if all(outcomes[i].error for i in telling):  # a crash alone identifies nothing
        return None
    rule = replace(example_set.rule, any_overflow=True)
    fitting = [
        mistake
        for mistake in example_set.mistakes
        if all(_alike(outcomes[i], mistake.outcomes[i], rule) for i in telling)
    ]
    if any(outcome.mutated for outcome in outcomes):
        # Such an answer also fits any entry that merely returns the same values.
        fitting = [m for m in fitting if any(o.mutated for o in m.outcomes)] or [
            m
            for m in fitting
            if not all(_alike(m.outcomes[i], example_set.examples[i].right, rule) for i in telling)
        ]
    return fitting[0] if len({mistake.name for mistake in fitting}) == 1 else None


def _symptom(example_set: ExampleSet, example: Example, outcome: Outcome) -> str:
    if outcome.banned:
        return f"It calls {outcome.banned}, which does the whole job. Write the steps yourself."
    if outcome.error == "NotImplementedError":
        return "It reached a `raise NotImplementedError` line. Delete that line once you answer."
    if outcome.error:
        where = f" on line {outcome.line}" if outcome.line else ""
        why = f": {outcome.detail}" if outcome.error == "NameError" else ""
        return f"It raised {outcome.error}{where}{why}."
    actual, expected = outcome.result, example.right.result
    if actual is None and expected is not None:
        return "It returned nothing. Is the `return` missing? Printing a value does not return it."
    match = compare(actual, expected, example_set.rule)
    if match == Agreement.SAME:
        return "The result is right, but it changed its arguments. Work on a copy."
    shapes = f"the shape is {_shape(actual)} and should be {_shape(expected)}"
    if match == Agreement.MISSHAPEN:
        return f"The values are right, but {shapes}."
    if isinstance(expected, np.ndarray) and _shape(actual) != _shape(expected):
        return f"The result does not fit: {shapes}."
    return "The result differs from the expected one. Try this example by hand."


def _shape(value: Any) -> str:
    if isinstance(value, tuple):
        return " and ".join(_shape(part) for part in value[:4])
    try:
        return str(np.asarray(value, dtype=object).shape)  # text would be padded to its longest
    except ValueError:
        return "ragged"


def _show(example_set: ExampleSet, example: Example, outcome: Outcome) -> str:
    args, kwargs = decode(example.arguments)
    names = [*example_set.parameters, *["argument"] * len(args)]
    rows = [(name, _text(value)) for name, value in [*zip(names, args), *kwargs.items()]]
    if outcome.error:
        rows.append(("raised", f"{outcome.error}: {outcome.detail}"))
    else:
        rows.append(("returned", _text(outcome.result)))
    rows.append(("expected", _text(example.right.result)))
    width = max(len(name) for name, _ in rows) + 2
    lines = [
        f"{name:<{width}}" + textwrap.indent(text, " " * width).lstrip() for name, text in rows
    ]
    allowance = f" (up to {example_set.rule.up_to})" if example_set.rule.up_to else ""
    return "\n".join([f"Example: {example_set.name} {example.about}{allowance}", *lines])


def _text(value: Any) -> str:
    match value:
        case np.ndarray():
            text = np.array2string(value, precision=6, separator=", ", threshold=200)
        case pd.DataFrame() | pd.Series():
            text = value.to_string(max_rows=30)
        case tuple():
            text = "(" + ",\n ".join(_text(part) for part in value[:20]) + ")"
        case float():
            text = f"{value:.8g}"
        case _:
            try:
                text = repr(value)
            except ValueError:  # Python refuses to print enormous integers
                text = "a number too long to print"
    return text if len(text) <= 2000 else text[:2000] + " ..."
