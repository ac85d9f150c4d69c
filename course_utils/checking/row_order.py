"""Match a step's rows to the solution's by their labels, where their order is no part of it.

Students sort a frame to look at it, and carry on with it sorted. If the solution has left its rows
in the order of their numbers, then the step did not ask for any order.
"""

from typing import Any

import pandas as pd


def is_reordered(actual: Any, expected: Any) -> bool:
    """Whether a table has the expected one's row numbers, but no longer in their rising order."""
    if not (isinstance(expected, pd.DataFrame | pd.Series) and isinstance(actual, type(expected))):
        return False
    mine, wanted = actual.index, expected.index
    return (
        mine.dtype.kind == wanted.dtype.kind == "i"
        and wanted.names == [None]  # a named index holds data, as after a groupby
        and wanted.is_unique
        and not mine.is_monotonic_increasing
        and mine.sort_values().equals(wanted)
    )
