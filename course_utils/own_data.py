"""Each student's own data, seeded by the id that they put in the notebook."""

import hashlib
from typing import TypeVar

import numpy as np
import pandas as pd

Table = TypeVar("Table", pd.DataFrame, pd.Series)


def plain_id(student_id: object) -> str | None:
    """The id as text, without case or surrounding spaces. None if it cannot be an id."""
    if isinstance(student_id, bool) or not isinstance(student_id, str | int | np.integer):
        return None
    text = str(student_id).strip().casefold()
    return text if 0 < len(text) <= 100 else None


def own_seed(student_id: str | int) -> int:
    """A seed below 2**32 that is the same for this id on every machine."""
    text = plain_id(student_id)
    if text is None:
        raise ValueError(f'student_id is {student_id!r}. Set it to your id, in quotes: "ab1234".')
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])


def own_rng(student_id: str | int) -> np.random.Generator:
    """A new NumPy generator, seeded by the id."""
    return np.random.default_rng(own_seed(student_id))


def own_sample(table: Table, student_id: str | int, n: int) -> Table:
    """n of the table's rows, drawn by the id, in their first order and numbered from 0."""
    # NumPy promises that RandomState never changes, and promises that of no other generator.
    rows = np.random.RandomState(own_seed(student_id)).choice(len(table), n, replace=False)
    return table.iloc[np.sort(rows)].reset_index(drop=True)
