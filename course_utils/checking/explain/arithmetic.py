"""How numbers relate to the right ones: a scale, a shift, a function, rounding, a pattern.

Each function takes the results of several examples, and speaks only if all of them agree. It
returns a clause in which `{right}` stands for what the result was compared with.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from course_utils.checking.explain.values import could_be_chance, listed, number_text, numbers


@dataclass(frozen=True)
class Pair:
    """One example's result and the right one, as floats, with the arguments by name."""

    mine: np.ndarray
    right: np.ndarray
    arguments: dict[str, Any]


_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "1 minus {right}": lambda right: 1 - right,
    "the absolute value of {right}": np.abs,
    "the square of {right}": np.square,
    "the square root of {right}": np.sqrt,
    "1 divided by {right}": lambda right: 1 / right,
    "the exponential of {right}": np.exp,
    "the logarithm of {right}": np.log,
    "the odds, p / (1 - p), of {right}": lambda right: right / (1 - right),
    "the log odds of {right}": lambda right: np.log(right / (1 - right)),
    "the logistic function of {right}": lambda right: 1 / (1 + np.exp(-right)),
}
_SUMMARIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sum": np.sum,
    "mean": np.mean,
    "product": np.prod,
    "diagonal": lambda array: np.diagonal(array, axis1=-2, axis2=-1),
    "sum over the rows": lambda array: array.sum(axis=0),
    "sum over the columns": lambda array: array.sum(axis=1),
    "mean over the rows": lambda array: array.mean(axis=0),
    "mean over the columns": lambda array: array.mean(axis=1),
}
_FACTORS: dict[str, Callable[[float], float]] = {
    "n": lambda n: n,
    "1/n": lambda n: 1 / n,
    "(n - 1)/n": lambda n: (n - 1) / n,
    "n/(n - 1)": lambda n: n / (n - 1),
    "1/(n - 1)": lambda n: 1 / (n - 1),
    "(n - 1)": lambda n: n - 1,
    "n²": lambda n: n**2,
    "1/n²": lambda n: n**-2,
    "√n": np.sqrt,
    "1/√n": lambda n: 1 / np.sqrt(n),
}
_FAMILIAR_FACTORS = {
    1 / np.log(10): "as when logarithms are taken to base 10",
    1 / np.log(2): "as when logarithms are taken to base 2",
    100.0: "as when a share is given as a percentage",
}


def same(mine: Any, right: Any) -> bool:
    """Whether two arrays agree to six figures. Tiny values count: they may be probabilities."""
    if np.shape(mine) != np.shape(right):
        return False
    mine, right = np.asarray(mine), np.asarray(right)
    # Most guesses are far off, which one entry shows at a fraction of the cost.
    if right.size and abs(mine.item(-1) - right.item(-1)) > 2e-6 * np.abs(right).max():
        return False
    return bool(_agree(mine, right).all())


def _agree(mine: np.ndarray, right: np.ndarray) -> np.ndarray:
    size = np.abs(np.where(np.isfinite(right), right, 0))
    return np.abs(mine - right) <= 1e-6 * size + 1e-12 * size.max(initial=0)


def exact(pairs: Sequence[Pair]) -> str | None:
    """A relation that gives every entry of the result from the right one."""
    if any(pair.mine.shape != pair.right.shape for pair in pairs):
        return None
    if all(same(pair.mine, pair.right) for pair in pairs) or not _is_informative(pairs):
        return None
    subject = "every entry is" if pairs[0].right.size > 1 else "it is"
    if all(same(pair.mine, -pair.right) for pair in pairs):
        return f"{subject} {{right}} with its sign reversed"
    for digits in range(9 if np.abs(pairs[0].mine - pairs[0].right).max() < 0.51 else 0):
        if all(same(pair.mine, pair.right.round(digits)) for pair in pairs):
            places = f"{digits} decimal place{'s' * (digits != 1)}" if digits else "a whole number"
            return f"{subject} {{right}} rounded to {places}"
    if all(same(pair.mine, np.trunc(pair.right)) for pair in pairs):
        return f"{subject} {{right}} cut down to a whole number, as in an array of integers"
    for words, function in _FUNCTIONS.items():
        if all(same(pair.mine, function(pair.right)) for pair in pairs):
            return f"{subject} {words}"
    if linear := _scale(pairs) or _shift(pairs):
        return f"{subject} {linear}"
    if all(_is_inverse(pair) for pair in pairs):
        return "it is the matrix inverse of {right}"
    return None


def of_other_shape(pairs: Sequence[Pair]) -> str | None:
    """A relation between a result and a right one that has more or fewer entries."""
    if not _is_informative(pairs):
        return None
    # The product of a few class codes is as likely as not to be one of them.
    by_chance = could_be_chance([each for pair in pairs for each in (pair.mine, pair.right)])
    for name, summary in () if by_chance else _SUMMARIES.items():
        if _holds(
            pairs, lambda p, f=summary: p.mine.ndim > p.right.ndim and same(f(p.mine), p.right)
        ):
            return f"it stops one step short: its {name} is {{right}}"
        if _holds(
            pairs, lambda p, f=summary: p.mine.ndim < p.right.ndim and same(p.mine, f(p.right))
        ):
            return f"it is only the {name} of {{right}}"
    axes = ["entry"] if pairs[0].right.ndim == 1 else ["row", "column"]
    for axis, unit in enumerate(axes):
        for end, index in (("first", 0), ("last", -1)):

            def is_without(
                whole: np.ndarray, part: np.ndarray, i: int = index, a: int = axis
            ) -> bool:
                return same(np.delete(whole, i, a), part)

            if _holds(pairs, lambda p: p.mine.size > 0 and is_without(p.right, p.mine)):
                return f"it is {{right}} without its {end} {unit}"
            if _holds(pairs, lambda p: is_without(p.mine, p.right)):
                return f"it is {{right}} with an extra {end} {unit}"
            if axis < pairs[0].right.ndim and _holds(
                pairs, lambda p, i=index, a=axis: same(p.mine.squeeze(), p.right.take(i, a))
            ):
                return f"it is only the {end} {unit} of {{right}}"
    if _holds(pairs, lambda p: p.mine.ndim == p.right.ndim + 1 and same(p.mine[:, -1], p.right)):
        return "its last column alone is {right}"
    return None


def pattern(pairs: Sequence[Pair]) -> str | None:
    """Something true of all the differences, where no formula gives the result exactly."""
    if any(pair.mine.shape != pair.right.shape for pair in pairs):
        return None
    first = pairs[0]
    if _holds(pairs, lambda p: np.abs(p.mine).max() < 1e-7 * np.abs(p.right).max()):
        return "it is 0, or very nearly"
    if _holds(pairs, lambda p: (np.abs(p.mine - p.right) <= 0.01 * np.abs(p.right) + 1e-9).all()):
        return (
            "it is within 1% of the right value but not close enough, as when something is "
            "rounded or approximated, a small constant is added, or a loop stops early"
        )
    for name in first.arguments:
        if _holds(pairs, lambda p, n=name: same(p.mine, numbers(p.arguments[n]))):
            return f"it is the argument `{name}`, unchanged"
    rich = [pair for pair in pairs if len(np.unique(pair.right)) > 2]
    if not rich:
        return None
    if _holds(pairs, lambda p: same(np.sort(p.mine, None), np.sort(p.right, None))):
        return "it has the right entries in the wrong order"
    if _holds(pairs, lambda p: np.ptp(p.mine) == 0):
        return "all its entries are the same"
    if _holds(pairs, lambda p: same(np.abs(p.mine), np.abs(p.right))):
        return "its entries have the right sizes, but not all of them have the right sign"
    return (
        _evenly_off(pairs) or _right_in_part(pairs) or _off_by_line(pairs) or _but_for_first(pairs)
    )


def evenly_off_in_twos(pairs: Sequence[Pair]) -> str | None:
    """As `pattern` does for longer results: two entries suffice if several examples agree."""
    if len(pairs) < 2 or any(pair.mine.shape != pair.right.shape for pair in pairs):
        return None
    if sum(len(np.unique(pair.right)) > 1 and (pair.right % 1 != 0).any() for pair in pairs) < 2:
        return None
    return _evenly_off(pairs) or _right_in_part(pairs)


def tendency(pairs: Sequence[Pair]) -> str | None:
    """The weakest relations: the entries err the same way, or at least rank as they should."""
    if any(pair.mine.shape != pair.right.shape for pair in pairs):
        return None
    is_list = all(pair.right.ndim == 1 and len(np.unique(pair.right)) > 2 for pair in pairs)
    if is_list and (words := _right_in_part(pairs, one_entry_counts=True)):
        return words
    wrong = [~_agree(pair.mine, pair.right) for pair in pairs]
    mine = np.concatenate([pair.mine[each] for pair, each in zip(pairs, wrong)])
    right = np.concatenate([pair.right[each] for pair, each in zip(pairs, wrong)])
    subject = "every entry that is wrong is" if pairs[0].right.size > 1 else "it is"
    if len(mine) >= 3 and len(set(mine > right)) == 1:
        return f"{subject} too {'high' if mine[0] > right[0] else 'low'}"
    is_larger = np.abs(mine) > np.abs(right)
    if len(mine) >= 4 and (mine * right > 0).all() and len(set(is_larger)) == 1:
        where = "far from" if is_larger[0] else "close to"
        return f"{subject} of the right sign, but too {where} 0"
    return _ranking(pairs)


def _ranking(pairs: Sequence[Pair]) -> str | None:
    """Whether, within each row, the result rises and falls with the right one, or against it."""
    if any(not 1 <= pair.right.ndim <= 2 for pair in pairs):
        return None
    signs = []
    for pair in pairs:
        order = pair.right.argsort(axis=-1)
        mine, right = (np.diff(np.take_along_axis(a, order, -1)) for a in (pair.mine, pair.right))
        signs += np.sign(mine[right > 1e-9]).tolist()
    if len(signs) < 6 or set(signs) not in ({1}, {-1}):
        return None
    entries = "its entries" if pairs[0].right.ndim == 1 else "the entries of each row"
    if signs[0] > 0:
        return f"{entries} rank as the right ones do, from least to greatest, but differ in size"
    return f"{entries} rank in reverse: the greatest is where the least should be"


def _holds(pairs: Sequence[Pair], test: Callable[..., Any]) -> bool:
    try:
        return all(test(pair) for pair in pairs)
    except (ValueError, IndexError, TypeError):  # the result has no such axis
        return False


def _is_informative(pairs: Sequence[Pair]) -> bool:
    """A result that is all zeros is a multiple, a rounding and a sum of almost anything."""
    return any(pair.mine.any() for pair in pairs) and any(pair.right.any() for pair in pairs)


def _is_inverse(pair: Pair) -> bool:
    mine, right = pair.mine, pair.right
    is_square = right.ndim == 2 and len(right) == len(right.T)
    return is_square and np.allclose(mine @ right, np.eye(len(right)))


def _ratio(mine: np.ndarray, right: np.ndarray) -> float | None:
    if not right.any():
        return None
    largest = np.abs(right).argmax()
    ratio = float(mine.flat[largest] / right.flat[largest])
    return ratio if ratio and np.isfinite(ratio) and same(mine, ratio * right) else None


def _offset(mine: np.ndarray, right: np.ndarray) -> float | None:
    gaps = mine - right
    allowed = 1e-6 * np.abs(gaps).max() + 1e-12 * np.abs(right).max()
    return float(gaps.flat[0]) if np.ptp(gaps) <= allowed else None


def _is_no_accident(pairs: Sequence[Pair], constant: float) -> bool:
    """Any one number is some multiple of any other, so that takes a second or a round figure.

    Small counts and their shares are too often equally far apart to be that second.
    """
    distinct = np.unique(np.abs(np.concatenate([pair.right.ravel() for pair in pairs])))
    is_repeated = len(distinct[distinct > 0]) > 1 and not could_be_chance([distinct])
    return is_repeated or round(abs(constant), 9) in (0.01, 0.5, 1, 2, 100)


def _scale(pairs: Sequence[Pair]) -> str | None:
    pairs = [pair for pair in pairs if pair.right.any() or pair.mine.any()]
    ratios = np.array([_ratio(pair.mine, pair.right) for pair in pairs], dtype=float)
    if np.isnan(ratios).any():
        return None
    if same(ratios, np.full_like(ratios, ratios[0])):
        if not _is_no_accident(pairs, ratios[0]):
            return None
        why = [words for factor, words in _FAMILIAR_FACTORS.items() if same(ratios[0], factor)]
        return ", ".join([f"{number_text(ratios[0])} times {{right}}", *why])
    sizes = [dict(_sizes(pair.arguments)) for pair in pairs]
    for what in sizes[0]:
        values = np.array([each.get(what, np.nan) for each in sizes], dtype=float)
        for formula, function in _FACTORS.items():
            for sign, factor in (("", 1), ("-", -1)):
                if same(ratios, factor * function(values)):  # type: ignore[arg-type]
                    return f"{sign}{formula} times {{right}}, where n is {what}"
    return None


def _shift(pairs: Sequence[Pair]) -> str | None:
    offsets = np.array([_offset(pair.mine, pair.right) for pair in pairs], dtype=float)
    if not same(offsets, np.full_like(offsets, offsets[0])) or not _is_no_accident(
        pairs, offsets[0]
    ):
        return None
    return f"{number_text(abs(offsets[0]))} {'more' if offsets[0] > 0 else 'less'} than {{right}}"


def _sizes(arguments: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """The counts and numbers in the arguments by which a result may have been multiplied."""
    tables = {name: value for name, value in arguments.items() if getattr(value, "ndim", 0)}
    for name, table in sorted(tables.items(), key=lambda item: -item[1].ndim):
        yield f"the {'length' if table.ndim == 1 else 'number of rows'} of `{name}`", len(table)
        if table.ndim == 2:
            yield f"the number of columns of `{name}`", table.shape[1]
        elif table.ndim == 1 and table.dtype.kind == "i":
            yield f"the number of different values in `{name}`", len(np.unique(table))
    for name, value in arguments.items():
        if type(value) in (int, float):
            yield f"`{name}`", value


def _evenly_off(pairs: Sequence[Pair]) -> str | None:
    ratios = [_ratio(pair.mine, pair.right) for pair in pairs]
    if None not in ratios and ratios[0]:
        return (
            "all its entries are off by one common factor, which in the example below is "
            + number_text(ratios[0])
        )
    offsets = [_offset(pair.mine, pair.right) for pair in pairs]
    if None not in offsets and offsets[0]:
        return (
            "all its entries are off by one common amount, which in the example below is "
            + number_text(offsets[0])
        )
    return None


def _right_in_part(pairs: Sequence[Pair], one_entry_counts: bool = False) -> str | None:
    """Name the part that is right on every example, where all the rest is wrong on the first.

    one_entry_counts: whether to tell of a single right entry, which is often right by chance.
    """
    if all((pair.right % 1 == 0).all() and pair.right.ndim == 1 for pair in pairs):
        return None  # which of a few class codes are right is mostly chance
    ndim = pairs[0].right.ndim
    regions: dict[str, Callable[[tuple[int, ...]], np.ndarray]] = {}
    if ndim > 1:
        regions["the diagonal"] = lambda shape: np.indices(shape)[-1] == np.indices(shape)[-2]
    units = {1: ["entry"], 2: ["row", "column"]}.get(ndim, ["matrix"])
    for axis, unit in enumerate(units):
        regions[f"the first {unit}"] = lambda shape, a=axis: np.indices(shape)[a] == 0  # type: ignore[misc]
        regions[f"the last {unit}"] = lambda shape, a=axis: np.indices(shape)[a] == shape[a] - 1  # type: ignore[misc]
    wrong = [~_agree(pair.mine, pair.right) for pair in pairs]
    if any(each.ndim != ndim for each in wrong):
        return None
    if sum(each.any() for each in wrong) < min(2, len(wrong)):
        return None  # one example of several may well have its few wrong entries in one part
    for name, region in regions.items():
        if name == "the diagonal" and any(len({*each.shape[-2:]}) > 1 for each in wrong):
            continue
        masks = [(each, region(each.shape)) for each in wrong]
        if masks[0][1].all():
            continue
        if not any(each[~mask].any() for each, mask in masks):
            return f"it is right but for {name}"
        if ndim == 1 and not one_entry_counts:
            continue
        if not any(each[mask].any() for each, mask in masks) and wrong[0][~masks[0][1]].all():
            return f"{name} is right, and the rest is not"
    return None


def _but_for_first(pairs: Sequence[Pair]) -> str | None:
    """A relation among all entries but the first, which is often an intercept."""
    if any(pair.right.ndim != 1 or (pair.right % 1 == 0).all() for pair in pairs):
        return None
    rest = [replace(pair, mine=pair.mine[1:], right=pair.right[1:]) for pair in pairs]
    if not all(pair.right.size for pair in rest) or sum(len(pair.right) - 1 for pair in rest) < 1:
        return None
    if len(pairs[0].right) > 1 and _evenly_off(pairs[:1]):
        return None  # in the example that is shown, the first entry is no exception
    words = exact(rest) or _evenly_off(rest)
    return words and f"leaving the first entry aside, {words}"


def _off_by_line(pairs: Sequence[Pair]) -> str | None:
    """Each row, column or matrix is off by a factor or an amount of its own."""
    ndim = pairs[0].right.ndim
    if ndim < 2 or any(pair.right.ndim != ndim for pair in pairs):
        return None
    for axis, unit in enumerate(["row", "column"] if ndim == 2 else ["matrix"]):
        for what, measure in (("a factor", _ratio), ("an amount", _offset)):
            lines = [list(zip(p.mine.swapaxes(0, axis), p.right.swapaxes(0, axis))) for p in pairs]
            found = [[measure(*line) for line in each] for each in lines]
            is_tested = any(len(np.unique(right)) > 1 for each in lines for _, right in each)
            if is_tested and not any(None in each for each in found):
                figures = listed([number_text(value) if value else "0" for value in found[0][:4]])
                which = "the first four are" if len(found[0]) > 4 else "they are"
                figures = f"in the example below {which} {figures}"
                return f"each {unit} is off by {what} of its own: {figures}"
    return None
