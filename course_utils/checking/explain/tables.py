"""Say how a frame or a labelled series differs from the right one.

No value is quoted, nor any text of the student's, so this may be told even of a hidden check.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from course_utils.checking.compare import Agreement, Rule, compare
from course_utils.checking.explain.values import listed

_MAX_NAMED = 5  # columns
_OTHER_LABELS = "it has the right values, but other labels on its rows"


def table_difference(mine: Any, right: Any, rule: Rule) -> str | None:
    """A clause such as "it has the right rows in another order". None unless both are tables."""
    if not isinstance(right, pd.DataFrame | pd.Series) or not isinstance(mine, type(right)):
        return None
    if isinstance(right, pd.DataFrame):
        if missing := [name for name in right if name not in mine]:
            return f"it lacks {_columns(missing)}"
        if len(mine.columns) > len(right.columns):
            return "it has more columns than it should"
    if len(mine) != len(right):
        return f"it has {'more' if len(mine) > len(right) else 'fewer'} rows than it should"
    if _is_same(mine, right, rule):
        return None
    if not rule.up_to and _is_same(mine, right, replace(rule, up_to="row order")):
        return "it has the right rows in another order"
    if rule.up_to:
        return None
    if isinstance(right, pd.Series):
        return _OTHER_LABELS if _is_same(mine.to_numpy(), right.to_numpy(), rule) else None
    wrong = [n for n in right if not _is_same(mine[n].to_numpy(), right[n].to_numpy(), rule)]
    if not wrong:
        return _OTHER_LABELS
    return f"it is right but for {_columns(wrong)}" if len(wrong) < len(right.columns) else None


def _is_same(mine: Any, right: Any, rule: Rule) -> bool:
    return compare(mine, right, rule) == Agreement.SAME


def _columns(names: list[Any]) -> str:
    named = [f"`{name}`" for name in names[:_MAX_NAMED]] + ["others"] * (len(names) > _MAX_NAMED)
    return f"the column{'s' * (len(names) > 1)} {listed(named)}"
