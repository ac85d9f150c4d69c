"""Say how an answer's results relate to the right ones, or to those of a known mistake.

A relation is stated only if it holds on every ordinary example, so it is a fact about those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.compare import Agreement, Rule, as_array, compare
from course_utils.checking.examples import ExampleSet, Mistake
from course_utils.checking.explain import arithmetic
from course_utils.checking.explain.arithmetic import Pair
from course_utils.checking.explain.mistakes import has_wrong_values, only_returns
from course_utils.checking.explain.tables import table_difference
from course_utils.checking.explain.values import could_be_chance, listed, numbers, shape_text
from course_utils.checking.observe import Outcome
from course_utils.checking.promises import named_arguments
from course_utils.checking.verdicts import failures, telling

RIGHT = "the right value"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "transposed": np.transpose,
    "in reverse order": lambda array: array[::-1],
    "with the columns in reverse order": lambda array: array[:, ::-1],
    "with both rows and columns in reverse order": lambda array: array[::-1, ::-1],
    "with its first axis last": lambda array: np.moveaxis(array, -1, 0),
}


@dataclass(frozen=True)
class Comparison:
    """One example's result, the value that it is compared with, and the arguments by name."""

    mine: Any
    right: Any
    arguments: dict[str, Any]


def exact_relation(
    example_set: ExampleSet, outcomes: Sequence[Outcome], may_be_double: bool = True
) -> str | None:
    """A clause that gives the whole result from the right one, such as "it is 2 times ...".

    may_be_double: whether it may have two steps, such as a transpose and a factor.
    """
    found = _exact(comparisons(example_set, outcomes), example_set.rule, may_be_double)
    return found and found.replace("{right}", RIGHT)


def loose_relation(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> str | None:
    """A clause that says what the differences have in common, or which parts are right."""
    found = relate(comparisons(example_set, outcomes), example_set.rule)
    return found and found.replace("{right}", RIGHT)


def relation_to_mistake(
    example_set: ExampleSet, outcomes: Sequence[Outcome]
) -> tuple[str, Mistake] | None:
    """An exact relation to the results of just one known mistake."""
    indices = telling(example_set, outcomes)
    if could_be_chance([outcomes[i].result for i in indices]):
        return None
    found: dict[str, tuple[str, Mistake]] = {}
    cases = _cases(example_set, outcomes)
    for mistake in example_set.mistakes:
        if only_returns(mistake, indices):
            against = [replace(case, right=mistake.outcomes[i].result) for i, case in cases.items()]
            words = _exact(against, example_set.rule, may_be_double=False)
            if words and _is_of_substance(example_set, mistake, indices):
                words = words.replace("{right}", "the result of a known mistake")
                found.setdefault(mistake.name, (words, mistake))
    return next(iter(found.values())) if len(found) == 1 else None


def _is_of_substance(example_set: ExampleSet, mistake: Mistake, indices: Sequence[int]) -> bool:
    """Whether a mistake is more than a sign or a layout, which a relation to it might undo."""
    examples = example_set.examples
    return (
        has_wrong_values(example_set, mistake, indices)
        and not exact_relation(example_set, mistake.outcomes)
        and all(
            shape_text(mistake.outcomes[i].result) == shape_text(examples[i].right.result)
            for i in indices
        )
    )


def tendency(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> str | None:
    """A clause that says which way the results err, such as "it is too high"."""
    cases, rule = comparisons(example_set, outcomes), example_set.rule
    parts = _parts(cases) if cases else {}
    found = {name: _tendency(each, rule) for name, each in parts.items()}
    clauses = [f"as for {name}, {words}" for name, words in found.items() if words]
    return "; ".join(clauses[:2]) or _tendency(cases, rule)


def _tendency(cases: Sequence[Comparison], rule: Rule) -> str | None:
    pairs = _pairs(cases)
    if not pairs or rule.up_to or all((p.right % 1 == 0).all() for p in pairs):
        return None  # class codes are neither high nor low
    return arithmetic.tendency(pairs)


def relation_between(
    mine: Any, right: Any, rule: Rule, is_shown: bool, is_hidden: bool = False
) -> str:
    """A sentence on how one value, such as a step's, relates to the right one. It may be empty.

    is_shown: whether both are printed below it, so that it may quote their figures.
    is_hidden: whether they come from a hidden check, so that not even a factor may be told.
    """
    cases = [Comparison(mine, right, {})]
    try:
        if is_shown:
            found = relate(cases, rule)
        else:
            found = (None if is_hidden else _exact(cases, rule)) or _of_tables(cases, rule)
    except (ValueError, TypeError, LookupError, AttributeError):  # an object that is not data
        return ""
    return f"{found[0].upper()}{found[1:]}.".replace("{right}", RIGHT) if found else ""


def comparisons(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> list[Comparison]:
    """The ordinary examples, a failing one first; or the edges that fail, if only they do."""
    return list(_cases(example_set, outcomes).values())


def _cases(example_set: ExampleSet, outcomes: Sequence[Outcome]) -> dict[int, Comparison]:
    examples, indices = example_set.examples, telling(example_set, outcomes)
    if any(examples[i].minor for i in indices):
        indices = failures(example_set, outcomes)
    if any(outcomes[i].error for i in indices):
        return {}
    return {
        i: Comparison(
            outcomes[i].result, examples[i].right.result, named_arguments(example_set, examples[i])
        )
        for i in sorted(
            indices, key=lambda i: _verdict(outcomes[i], examples[i].right, example_set)
        )
    }


def _verdict(outcome: Outcome, right: Outcome, example_set: ExampleSet) -> Agreement:
    return compare(outcome.result, right.result, example_set.rule)


def relate(cases: Sequence[Comparison], rule: Rule) -> str | None:
    """The most telling relation that holds in all the cases, with `{right}` for the right value.

    The first case is the one that the student is shown.
    """
    if not cases or _all_same(cases, rule):
        return None
    with np.errstate(all="ignore"):
        found = _exact(cases, rule) or _by_parts(cases, rule)
        return found or _of_tables(cases, rule) or _loose(cases, rule)


def _all_same(cases: Sequence[Comparison], rule: Rule) -> bool:
    return all(compare(case.mine, case.right, rule) == Agreement.SAME for case in cases)


def _changed(cases: Sequence[Comparison], change: Callable[[Any], Any]) -> list[Comparison]:
    """The cases with each result rearranged. Empty if one of them cannot be."""
    try:
        return [replace(case, mine=change(case.mine)) for case in cases]
    except (ValueError, IndexError, TypeError, KeyError):
        return []


def _pairs(cases: Sequence[Comparison]) -> list[Pair]:
    """The cases as finite numbers. Empty if one of them is anything else."""
    pairs = []
    for case in cases:
        mine, right = numbers(case.mine), numbers(case.right)
        if mine is None or right is None or isinstance(case.right, tuple) or not right.size:
            return []
        if not (np.isfinite(mine).all() and np.isfinite(right).all()):
            return []
        if mine.squeeze().shape == right.squeeze().shape:
            mine = mine.reshape(right.shape)
        pairs.append(Pair(mine, right, case.arguments))
    return pairs


def _exact(cases: Sequence[Comparison], rule: Rule, may_be_double: bool = True) -> str | None:
    if not cases or _all_same(cases, rule):
        return None
    with np.errstate(all="ignore"):
        if isinstance(cases[0].right, tuple | dict):
            return _exact_of_parts(cases, rule)
        if words := _scaled(cases, rule):
            return words
        layouts = {
            name: moved
            for name, layout in _LAYOUTS.items()
            if (moved := _changed(cases, lambda mine, f=layout: f(_table(mine))))  # type: ignore[misc]
        }
        if len(cases) == 1 and _is_two_counts(cases[0].right):
            return None  # one row in the wrong group is enough to exchange them
        for name, moved in layouts.items():
            # Transposing a Series only drops its labels, and it was those that differed.
            if _all_same(moved, rule) and not (name == "transposed" and _is_series(cases)):
                return f"it is {{right}} {name}"
        for name in ("transposed", "in reverse order") if may_be_double else ():
            if words := _scaled(layouts.get(name, []), rule):
                return f"it is {name}, and apart from that {words}"
    return None


def _is_series(cases: Sequence[Comparison]) -> bool:
    return any(isinstance(case.mine, pd.Series) for case in cases)


def _is_two_counts(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "i" and value.size == 2


def _table(value: Any) -> np.ndarray:
    array = as_array(value)
    if array is None or not array.ndim:
        raise TypeError("not a table")
    return array


def _scaled(cases: Sequence[Comparison], rule: Rule) -> str | None:
    pairs = _pairs(cases)
    if not pairs or rule.up_to in ("scale", "curve"):
        return None
    if rule.up_to == "row constant":
        words = arithmetic.exact(_centred(pairs))
        return words and f"{words}, apart from a constant in each row"
    return arithmetic.exact(pairs)


def _centred(pairs: list[Pair]) -> list[Pair]:
    if any(pair.mine.shape != pair.right.shape or not pair.right.ndim for pair in pairs):
        return pairs
    return [
        replace(p, mine=p.mine - p.mine[..., :1], right=p.right - p.right[..., :1]) for p in pairs
    ]


def _parts(cases: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    """Tuples, dicts and frames taken apart, by the name of each part. Empty if they do not fit."""
    model = cases[0].right
    keys: dict[str, Any] = {}
    if isinstance(model, tuple):
        keys = {f"the {word} value": index for index, word in zip(range(len(model)), _ORDINALS)}
    elif isinstance(model, dict):
        keys = {f"`{key}`": key for key in model}
    elif isinstance(model, pd.DataFrame):
        keys = {f"the column `{key}`": key for key in model}
    try:
        if any(np.ndim(c.mine) == 0 for c in cases if not isinstance(c.mine, tuple | list | dict)):
            return {}
        if any(len(case.mine) != len(case.right) for case in cases):
            return {}
        return {
            name: [Comparison(case.mine[key], case.right[key], case.arguments) for case in cases]
            for name, key in keys.items()
        }
    except (TypeError, KeyError, IndexError):
        return {}


def _exact_of_parts(cases: Sequence[Comparison], rule: Rule) -> str | None:
    parts = _parts(cases)
    if not parts:
        return None
    if isinstance(cases[0].right, tuple):
        swapped = _changed(cases, lambda mine: tuple(mine)[::-1])
        if swapped and _all_same(swapped, rule):
            return "it has the parts of {right} in reverse order"
        backwards = _changed(cases, lambda mine: tuple(_table(part)[::-1] for part in mine))
        if backwards and _all_same(backwards, rule):
            return "it is {right} with each part in reverse order"
    if rule.up_to == "curve":
        return None
    found = {_exact(each, rule) for each in parts.values()}
    words = found.pop()
    return f"in each of its parts, {words}" if words and not found else None


def _by_parts(cases: Sequence[Comparison], rule: Rule) -> str | None:
    """Say which parts are right, and how the first wrong one relates to its own right value."""
    if rule.up_to == "curve" or (
        rule.up_to == "row order" and not isinstance(cases[0].right, tuple)
    ):
        return None
    parts = _parts(cases)
    wrong = [name for name, each in parts.items() if not _all_same(each, rule)]
    if not wrong:
        return None
    found = {name: _about_part(name, parts, rule) for name in wrong[:2]}
    right = [name for name in parts if name not in wrong]
    if not right and not any(found.values()):
        return None  # which way they err is left to `tendency`, for when nothing else can be said
    details = []
    for name, words in found.items():
        if not words and (way := _tendency(parts[name], rule)):
            words = f"as for {name}, {way}"
        details += [words] if words else []
    if right:
        verdict = f"{listed(right)} {'are' if len(right) > 1 else 'is'} right"
        verdict += f", but {listed(wrong)} {'are' if len(wrong) > 1 else 'is'} not"
        details.insert(0, verdict)
    return "; ".join(details) or None


def _about_part(name: str, parts: dict[str, list[Comparison]], rule: Rule) -> str | None:
    for other, others in parts.items():
        crossed = [replace(case, right=each.right) for case, each in zip(parts[name], others)]
        if other != name and _all_same(crossed, rule):
            return f"{name} holds what {other} should"
    # The example that is shown comes first, and a clause may quote its figures.
    if _all_same(parts[name][:1], rule):
        return None
    words = relate(parts[name], rule)
    return words and f"as for {name}, {words}"


def _loose(cases: Sequence[Comparison], rule: Rule) -> str | None:
    first = cases[0]
    if all(compare(case.mine, case.right, rule) != Agreement.DIFFERENT for case in cases):
        shapes = f"the shape is {shape_text(first.mine)} and should be {shape_text(first.right)}"
        return f"the values are right, but in the example below {shapes}"
    if isinstance(first.right, pd.DataFrame):
        return None
    if words := _of_labels(cases, rule):
        return words
    pairs = _pairs(cases)
    if not pairs or rule.up_to in ("scale", "curve"):
        return None
    if any(pair.mine.shape != pair.right.shape for pair in pairs):
        if all(arithmetic.same(pair.mine.ravel(), pair.right.ravel()) for pair in pairs):
            return "it has the right entries, in another shape"
        return arithmetic.of_other_shape(pairs)
    if rule.up_to == "row constant":
        gaps = [pair.mine - pair.right for pair in _centred(pairs)]
        if any(len(gap) > 1 for gap in gaps) and all(np.allclose(gap, gap[:1]) for gap in gaps):
            return (
                "each column is off by an amount of its own, the same in every row: the fault is "
                "in a term that does not change from row to row"
            )
        return None
    return arithmetic.pattern(pairs) or arithmetic.evenly_off_in_twos(pairs)


def _of_tables(cases: Sequence[Comparison], rule: Rule) -> str | None:
    """How frames or series differ, if they differ alike wherever the answer fails."""
    wrong = [case for case in cases if not _all_same([case], rule)]
    found = {table_difference(case.mine, case.right, rule) for case in wrong}
    return found.pop() if len(found) == 1 else None


def _of_labels(cases: Sequence[Comparison], rule: Rule) -> str | None:
    """What is wrong with the kind of entries, if it is the same wherever the answer fails."""
    wrong = [case for case in cases if not _all_same([case], rule)]
    found = {_kind_of_entries(as_array(case.mine), as_array(case.right)) for case in wrong}
    if len(found) == 1 and (words := found.pop()):
        return words
    if all(_has_every_label_wrong(as_array(c.mine), as_array(c.right)) for c in cases):
        return "every label is wrong, as when two are exchanged"
    return None


def _kind_of_entries(mine: np.ndarray | None, right: np.ndarray | None) -> str | None:
    if mine is None or right is None or mine.shape != right.shape:
        return None
    if right.dtype.kind == "O" and mine.dtype.kind != "O":
        return "it holds numbers, where labels are wanted"
    if right.dtype.kind != "O" and mine.dtype.kind == "O":
        return "it holds text, where numbers are wanted"
    if right.dtype.kind in "biu" and mine.dtype.kind == "f" and (mine % 1 > 0).any():
        return "it holds fractions, where whole numbers are wanted"
    if right.dtype.kind == "f" and (right % 1 > 0).any() and mine.dtype.kind in "biu":
        return "it holds whole numbers, such as counts or labels, where fractions are wanted"
    if right.dtype.kind == mine.dtype.kind == "O":
        wanted = set(map(str, right.flat))
        strange = set(map(str, mine.flat)) - wanted
        if set(map(str.casefold, strange)) & set(map(str.casefold, wanted)):
            return "its labels have other capitals than are wanted"
    return None


def _has_every_label_wrong(mine: np.ndarray | None, right: np.ndarray | None) -> bool:
    if mine is None or right is None or mine.shape != right.shape:
        return False
    return mine.dtype.kind == right.dtype.kind == "O" and bool((mine != right).all())
