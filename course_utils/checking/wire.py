"""Values as plain trees, fit for JSON or MessagePack. Only data crosses; nothing is pickled.

A tree is None, a bool, an int, a float, a str, or a list that starts with a tag.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Mapping, MappingView
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from importlib import import_module
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

FUNCTION = -1  # the number of a handle that holds the source of a function
MAX_DEPTH = 32
MAX_ITEMS = 2_000_000  # in one value, all its parts together
_PLAIN_DTYPE = re.compile(r"[<|](b1|[iu][1248]|f[248]|c8|c16|[Mm]8\[\w+\])")
_SCALARS = {type(None), bool, int, float, str}
_NUMPY_SCALARS: dict[type, type] = {np.bool_: bool, np.int64: int, np.float64: float}
_CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)}
_ATOMS: dict[str, Any] = {
    "bytes": bytes.fromhex,
    "complex": complex,
    "date": date.fromisoformat,
    "datetime": pd.Timestamp,
    "int": lambda digits: int(digits, 16),
    "interval": pd.Interval,
    "period": pd.Period,
    "timedelta": pd.Timedelta,
}

Tree = Any


class WireError(ValueError):
    """A value is too large or too deep to send, or a tree is malformed."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not data. It equals nothing."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind} object>"


@dataclass(frozen=True)
class Function:
    """A function that a check passes, as source whose last line is an expression for it.

    It travels as a handle, so that only a side which asks for it, with `runnable`, runs any code.
    """

    source: str

    def __repr__(self) -> str:
        last = self.source.rpartition("\n")[2]
        return re.sub(r"__module__\('([\w.]+)'\)", r"\1", last)


def encode(value: Any, keep: Callable[[Any], int | Function] = id, binary: bool = True) -> Tree:
    """Turn a value into a tree of plain data.

    keep: gives a number to each object that is not data, and so stays behind.
    binary: whether arrays become bytes. Otherwise they are readable lists.
    """
    entries = 0

    def count(more: int) -> None:
        nonlocal entries
        if (entries := entries + more) > MAX_ITEMS:
            raise WireError(f"the value has more than {MAX_ITEMS:,} entries")

    def walk(value: Any, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise WireError(f"the value is nested more than {MAX_DEPTH} deep")

        def each(items: Any) -> list[Tree]:
            count(len(items))
            # Long columns of numbers or words are common, and need little work.
            return [item if _is_tree(item) else walk(item, depth + 1) for item in items]

        if plain := _NUMPY_SCALARS.get(type(value)):
            return plain(value)
        match value:
            case Function():
                return ["handle", FUNCTION, value.source]
            case tuple():
                return ["tuple", *each(value)]
            case np.ma.MaskedArray() if np.ma.is_masked(value):
                return walk(np.where(value.mask, np.nan, value.data), depth)
            case np.ndarray():
                array = np.asarray(value)
                if array.dtype.kind == "f" and array.itemsize > 8:
                    array = array.astype(float)
                shape, dtype = list(array.shape), array.dtype.str
                if not _PLAIN_DTYPE.fullmatch(dtype):
                    return ["objects", array.dtype.kind == "U", shape, each(array.ravel())]
                count(array.size)
                if binary:
                    return ["array", dtype, shape, array.tobytes()]
                numbers = array.ravel().view("i8" if "[" in dtype else dtype)
                return ["array", dtype, shape, [walk(n, depth) for n in numbers]]
            case Mapping():
                return ["dict", *each(value.items())]
            case None:
                return None
            case bool() | np.bool_():
                return bool(value)
            case _ if value is pd.NA or value is pd.NaT:
                return np.nan
            case timedelta() | np.timedelta64():  # NumPy's is also an integer
                return ["timedelta", str(pd.Timedelta(value))]
            case int() | np.integer():
                return int(value) if -(2**63) <= value < 2**63 else ["int", hex(value)]
            case float() | Real() | Decimal():
                return float(value)
            case str():
                return str.encode(value, errors="replace").decode()  # lone surrogates
            case bytes():
                return ["bytes", value.hex()]
            case datetime() | np.datetime64():
                return ["datetime", pd.Timestamp(value).isoformat()]
            case date():
                return ["date", value.isoformat()]
            case pd.Period():
                return ["period", str(value), value.freqstr]
            case pd.Interval():
                return ["interval", *each([value.left, value.right, value.closed])]
            case complex():
                return ["complex", value.real, value.imag]
            case list() | range() | deque() | MappingView():
                return ["list", *each(value)]
            case set() | frozenset():
                return ["set" if isinstance(value, set) else "frozenset", *each(value)]
            case _ if type(value).__module__.startswith("scipy.sparse._"):
                count(np.prod(value.shape, dtype=float))  # before it is made dense
                return walk(value.toarray(), depth)
            case pd.DataFrame():
                columns = [column.array for _, column in value.items()]
                return ["frame", *each([value.columns, value.index, *columns])]
            case pd.Series():
                return ["series", *each([value.array, value.index, value.name])]
            case pd.Index():
                return ["index", *each([value.to_numpy(), list(value.names)])]
            case pd.Categorical():
                return ["categorical", *each([value.codes, value.categories, value.ordered])]
            case pd.api.extensions.ExtensionArray():
                return walk(value.to_numpy(), depth)
        kept = keep(value)
        is_function = isinstance(kept, Function)
        return walk(kept, depth) if is_function else ["handle", kept, type(value).__name__]

    return walk(value, 0)


def _is_tree(value: Any) -> bool:
    """Whether a value is a number or a word that is its own tree."""
    kind = type(value)
    if kind is int:
        return -(2**63) <= value < 2**63
    return kind is float or kind is bool or (kind is str and value.isascii())


def opaque(number: int, kind: str) -> Opaque | Function:
    """Resolve a handle to something that only names it."""
    return Function(kind) if number == FUNCTION else Opaque(kind)


def runnable(number: int, kind: str) -> Any:
    """Like `opaque`, but define a function. For a check's arguments only, never for results."""
    return _define(kind) if number == FUNCTION else Opaque(kind)


@lru_cache(maxsize=256)  # and so an argument is seen to be the same after the call
def _define(source: str) -> Any:
    namespace: dict[str, Any] = {"nan": math.nan, "inf": math.inf}
    namespace |= {"__module__": import_module, "__function__": _define, "__value__": decode}
    definitions, _, expression = source.rpartition("\n")
    exec(definitions, namespace)
    return eval(expression, namespace)


def decode(tree: Tree, fetch: Callable[[int, str], Any] = opaque) -> Any:
    """Rebuild a value from a tree that anyone may have written. `fetch` resolves handles."""

    def walk(tree: Tree, depth: int) -> Any:
        if type(tree) in _SCALARS:
            return tree
        if depth > MAX_DEPTH:
            raise ValueError("nested too deep")
        match tree:
            case ["array", str(dtype), list(shape), data] if _PLAIN_DTYPE.fullmatch(dtype):
                if isinstance(data, bytes):
                    return _shaped(np.frombuffer(data, dtype).copy(), shape)
                return _shaped(np.array([walk(item, depth + 1) for item in data], dtype), shape)
            case ["objects", bool(text), list(shape), list(items)]:
                if not _SCALARS.issuperset(map(type, items)):
                    items = [walk(item, depth + 1) for item in items]
                array = np.fromiter(items, object, len(items))
                # Fixed-width text pads every entry to the longest.
                if text and len(items) * max(map(len, map(str, array)), default=0) <= MAX_ITEMS:
                    array = array.astype(str)
                return _shaped(array, shape)
            case ["handle", int(number), str(kind)]:
                return fetch(number, kind)
            case [str(tag), *parts]:
                if not _SCALARS.issuperset(map(type, parts)):
                    parts = [walk(part, depth + 1) for part in parts]
                return _assemble(tag, parts)
        raise ValueError("unknown form")

    try:
        return walk(tree, 0)
    except Exception as error:  # NumPy and pandas refuse bad parts in many different ways
        raise WireError(f"malformed value ({type(error).__name__})") from error


def _shaped(flat: np.ndarray, shape: list[int]) -> np.ndarray:
    # An empty array could otherwise claim any number of rows.
    if math.prod(max(float(length), 1) for length in shape) > MAX_ITEMS:
        raise ValueError("too large")
    return flat.reshape(shape)


def _assemble(tag: str, parts: list[Any]) -> Any:
    match tag, parts:
        case "index", [np.ndarray() as labels, [name]]:
            return pd.Index(labels, name=name)
        case "index", [np.ndarray() as labels, names]:
            return pd.MultiIndex.from_tuples(labels, names=names)
        case "categorical", [codes, categories, ordered]:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case "series", [np.ndarray() | pd.Categorical() as values, pd.Index() as index, name]:
            return pd.Series(values, index, name=name)
        case "frame", [pd.Index() as names, pd.Index() as index, *columns]:
            if any(np.shape(column) != index.shape for column in columns):
                raise ValueError("ragged frame")
            return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)
    return _ATOMS[tag](*parts) if tag in _ATOMS else _CONTAINERS[tag](parts)
