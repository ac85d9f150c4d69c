"""Match an answer's results with those of the catalogued mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from course_utils.checking.compare import Agreement, Rule, compare, is_rounded
from course_utils.checking.examples import ExampleSet, Mistake
from course_utils.checking.explain.values import all_numbers, could_be_chance, numbers
from course_utils.checking.observe import Outcome
from course_utils.checking.verdicts import alike, failures, telling


def recognise(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> Mistake | None:
    """The one known mistake that behaves like this on every example that matters."""
    if any(outcome.banned for outcome in outcomes):
        return next((m for m in example_set.mistakes if any(o.banned for o in m.outcomes)), None)
    if not failures(example_set, outcomes):
        return None
    indices = telling(example_set, outcomes)
    if all(outcomes[i].error for i in indices):
        # A crash alone identifies nothing, but code for one number still works at that edge.
        if len(failures(example_set, outcomes)) == len(outcomes):
            return None
        indices = list(range(len(outcomes)))
    rule = replace(example_set.rule, any_overflow=True)
    fitting = [
        mistake
        for mistake in example_set.mistakes
        if all(alike(outcomes[i], mistake.outcomes[i], rule) for i in indices)
        and not _only_seems_alike(example_set, mistake, outcomes, indices)
    ]
    if any(outcome.mutated for outcome in outcomes):
        # Such an answer also fits any entry that merely returns the same values.
        fitting = [m for m in fitting if any(o.mutated for o in m.outcomes)] or [
            m for m in fitting if has_wrong_values(example_set, m, indices)
        ]
    return _the_only(fitting)


def may_be_known(example_set: ExampleSet, index: int, outcome: Outcome) -> bool:
    """Whether `recognise` could still name an answer that does this on one ordinary example."""
    rule = replace(example_set.rule, any_overflow=True)
    return any(
        outcome.banned or alike(outcome, mistake.outcomes[index], rule)
        for mistake in example_set.mistakes
    )


def recognise_disguised(
    example_set: ExampleSet, outcomes: Sequence[Outcome]
) -> tuple[Mistake, str] | None:
    """A known mistake that the answer matches but for its shape or rounding, and which of them."""
    indices = telling(example_set, outcomes)
    if any(outcomes[i].error for i in indices):
        return None
    rule = replace(example_set.rule, any_overflow=True)
    disguises: dict[str, Callable[[Any, Any], bool]] = {
        "the shape": lambda mine, other: compare(mine, other, rule) != Agreement.DIFFERENT,
        "rounding": lambda mine, other: is_rounded(mine, other, rule),
    }
    for disguise, matches in disguises.items():
        if all(matches(outcomes[i].result, example_set.examples[i].right.result) for i in indices):
            return None  # the disguise is the whole fault
        fitting = [
            mistake
            for mistake in example_set.mistakes
            if all(matches(outcomes[i].result, mistake.outcomes[i].result) for i in indices)
            and only_returns(mistake, indices)
            and not _only_seems_alike(example_set, mistake, outcomes, indices)
        ]
        if mistake := _the_only(fitting):
            return mistake, disguise
    return None


def message_for(mistake: Mistake, example_set: ExampleSet, outcomes: Sequence[Outcome]) -> str:
    """The message of a mistake that the answer matches: a suggestion, if that may be chance."""
    results = [outcomes[i].result for i in telling(example_set, outcomes)]
    if any(outcome.banned for outcome in outcomes) or not could_be_chance(results):
        return mistake.message
    return (
        "Its results are those of a known mistake, but they are so simple that another fault "
        f'could give them too. See whether this fits your code: "{mistake.message}"'
    )


def only_returns(mistake: Mistake, indices: Sequence[int]) -> bool:
    """Whether the mistake is told by its results alone: not by an exception, a change or a ban."""
    outcomes = (mistake.outcomes[i] for i in indices)
    return not any(each.error or each.mutated or each.banned for each in outcomes)


def has_wrong_values(example_set: ExampleSet, mistake: Mistake, indices: Sequence[int]) -> bool:
    """Whether the mistake's results differ from the right ones on any of these examples."""
    examples, rule = example_set.examples, example_set.rule
    return not all(alike(mistake.outcomes[i], examples[i].right, rule) for i in indices)


def _the_only(fitting: list[Mistake]) -> Mistake | None:
    return fitting[0] if len({mistake.name for mistake in fitting}) == 1 else None


def _only_seems_alike(
    example_set: ExampleSet, mistake: Mistake, outcomes: Sequence[Outcome], indices: Sequence[int]
) -> bool:
    """Whether the match is owed to an allowance that was meant for right answers."""
    pairs = [(outcomes[i].result, mistake.outcomes[i].result) for i in indices]
    flat = [(all_numbers(mine), all_numbers(other)) for mine, other in pairs]
    # A tiny result, such as the last step of a search, is not the zero that it started from.
    if all(other is not None and not other.any() for _, other in flat):
        return any(mine is not None and mine.any() for mine, _ in flat)
    # With no finite entry to go by, NaN is no sign of a mistake that gives infinities.
    known = [(mine, other) for mine, other in flat if mine is not None and other is not None]
    if known and not any(np.isfinite(other).any() for _, other in known):
        return any(np.isnan(mine).any() != np.isnan(other).any() for mine, other in known)
    if example_set.rule.up_to != "row constant":
        return False
    # The rows of a transposed result are the columns, where a constant is a fault.
    shapes = [
        (np.shape(numbers(other)), np.shape(example_set.examples[i].right.result))  # type: ignore[arg-type]
        for i, (_, other) in zip(indices, pairs)
    ]
    if all(shape == right_shape for shape, right_shape in shapes):
        return False
    is_transposed = all(shape == right_shape[::-1] for shape, right_shape in shapes)
    rule: Rule = replace(example_set.rule, up_to="row constant" if is_transposed else None)
    return any(
        compare(np.transpose(mine), np.transpose(other), rule) == Agreement.DIFFERENT
        for mine, other in pairs
    )
