"""Say what the examples that pass have in common, against those that fail."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from course_utils.checking.compare import Rule
from course_utils.checking.examples import ExampleSet
from course_utils.checking.explain.values import all_numbers, could_be_chance, listed
from course_utils.checking.promises import named_arguments
from course_utils.checking.verdicts import fails_only_edges

_PREPOSITIONS = {"at", "by", "for", "from", "in", "near", "on", "when", "where", "with", "without"}


def contrast(example_set: ExampleSet, failed: Sequence[int]) -> str | None:
    """Sentences that set the passing examples against the failing ones, if there are both."""
    examples = example_set.examples
    wrong = list(dict.fromkeys(examples[i].about for i in failed))
    if fails_only_edges(example_set, failed):
        return f"It is right on every ordinary example, and wrong {_names(wrong) or 'at an edge'}."
    passed = [i for i in range(len(examples)) if i not in failed and not _is_easy(example_set, i)]
    right = list(dict.fromkeys(examples[i].about for i in passed if examples[i].about not in wrong))
    sentences = []
    if _names(right) and _names(wrong):
        sentences.append(f"It is right {_names(right)}, but wrong {_names(wrong)}.")
    is_loose = all(_is_loose(example_set.rule_for(examples[i])) for i in passed)
    if is_loose or could_be_chance([examples[i].right.result for i in passed]):
        if sentences:
            sentences.append(
                "Such examples can pass by luck, so that difference may not be the cause."
            )
    elif clue := _shared_feature(example_set, passed, failed):
        sentences.append(f"It may be a clue that it is right only where {clue}.")
    return " ".join(sentences) or None


def _is_easy(example_set: ExampleSet, index: int) -> bool:
    """Whether the result is one number that is judged so loosely that a pass shows nothing."""
    example = example_set.examples[index]
    rule, entries = example_set.rule_for(example), all_numbers(example.right.result)
    return (rule.up_to == "scale" or _is_loose(rule)) and entries is not None and len(entries) == 1


def _is_loose(rule: Rule) -> bool:
    return max(rule.tolerance, rule.floor) >= 0.001


def _names(abouts: Sequence[str]) -> str:
    """An example is named after its check, and a name that does not fit the sentence is quoted."""
    phrases = []
    for about in filter(None, abouts):
        first, _, rest = about.partition(" ")
        if first == "of":
            phrases.append(f"for {rest}")
        else:
            phrases.append(about if first in _PREPOSITIONS else f'on "{about}"')
    if len(phrases) > 3:
        phrases[2:] = [f"on {len(phrases) - 2} other examples"]
    return listed(phrases)


def _shared_feature(example_set: ExampleSet, passed: Sequence[int], failed: Sequence[int]) -> str:
    """The one thing that is true of every example that passes, and of none that fails."""
    features = [set(_features(named_arguments(example_set, e))) for e in example_set.examples]
    shared = set.intersection(*(features[i] for i in passed)).difference(
        *(features[i] for i in failed)
    )
    return shared.pop() if len(shared) == 1 else ""


def _features(arguments: dict[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        if isinstance(value, bool | int | float | str):
            yield f"`{name}` is {value!r}"
        elif isinstance(value, list):
            yield f"`{name}` has length {len(value)}"
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            yield f"`{name}` has {value.shape[1]} column{'s' * (value.shape[1] != 1)}"
        elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "i":
            counts = np.unique(value, return_counts=True)[1]
            yield f"`{name}` has {len(counts)} different values"
            if (np.diff(value) >= 0).all():
                yield f"`{name}` is sorted"
            if len(set(counts)) == 1 and counts[0] > 1:
                yield f"every value in `{name}` is equally common"
