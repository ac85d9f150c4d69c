"""Which public examples an answer fails, and which of them say most about why."""

from collections.abc import Sequence

from course_utils.checking.compare import Agreement, Rule, compare
from course_utils.checking.examples import Example, ExampleSet
from course_utils.checking.observe import Outcome
from course_utils.checking.promises import breach_on


def alike(outcome: Outcome, other: Outcome, rule: Rule) -> bool:
    """Whether `outcome` returns or raises what `other` does. It may change its arguments too."""
    if outcome.banned or other.banned:
        return bool(outcome.banned and other.banned)
    if outcome.error or other.error:
        return outcome.error == other.error
    if other.mutated and not outcome.mutated:
        return False
    if outcome.value == other.value:
        return True
    return compare(outcome.result, other.result, rule) == Agreement.SAME


def failures(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> list[int]:
    """The positions of the examples that the answer fails. There is one outcome for each."""
    pairs = enumerate(zip(example_set.examples, outcomes, strict=True))
    return [index for index, pair in pairs if _fails(example_set, *pair)]


def _fails(example_set: ExampleSet, example: Example, outcome: Outcome) -> bool:
    if outcome.mutated or not alike(outcome, example.right, example_set.rule_for(example)):
        return True
    # Only where results may differ from the solution's can a right value break a promise.
    return bool(example_set.rule.up_to and breach_on(example_set, example, outcome))


def fails_only_edges(example_set: ExampleSet, failed: Sequence[int]) -> bool:
    """Whether there are ordinary examples, and the answer is right on all of them."""
    examples = example_set.examples
    return all(examples[i].minor for i in failed) and not all(each.minor for each in examples)


def telling(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> list[int]:
    """The examples by which to judge the fault: the ordinary ones, unless only edges fail.

    A negated answer that also overflows is first of all negated.
    """
    examples = example_set.examples
    ordinary = [index for index, each in enumerate(examples) if not each.minor]
    if any(_fails(example_set, examples[index], outcomes[index]) for index in ordinary):
        return ordinary
    return list(range(len(examples)))
