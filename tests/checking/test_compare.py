import numpy as np
import pandas as pd
import pytest

from course_utils.checking.compare import Agreement, Rule, compare

SAME, MISSHAPEN, DIFFERENT = Agreement.SAME, Agreement.MISSHAPEN, Agreement.DIFFERENT
V, M = np.array([1.0, 2.0]), np.array([[1.0, 2.0], [3.0, 5.0]])
TABLE = pd.DataFrame({"year": [2001, 2002], "move": ["Up", "Down"]})
SUMS = pd.DataFrame({"x": [3, 7]}, index=["north", "south"])
DAYS = pd.to_datetime(["2001-01-02", None])
STAIR = (np.array([0, 0, 1.0]), np.array([0, 1, 1.0]))


@pytest.mark.parametrize(
    ("actual", "expected", "up_to", "match"),
    [
        ([1, 2], V, None, SAME),
        ({"south": 7, "north": 3}, SUMS["x"], None, SAME),
        ({"south": 3, "north": 7}, SUMS["x"], None, DIFFERENT),
        ({"south": 7, "north": 3}, SUMS["x"][::-1], None, SAME),
        ({"north": 3, "south": 7}, SUMS["x"][::-1], None, DIFFERENT),  # a ranking
        (SUMS["x"][::-1], SUMS["x"], None, DIFFERENT),
        (SUMS["x"][::-1], SUMS["x"], "row order", SAME),
        (V * (1 + 1e-8), V, None, SAME),
        (V * (1 + 1e-4), V, None, DIFFERENT),
        (V[:, None], V, None, MISSHAPEN),
        (np.array([0.5]), 0.5, None, MISSHAPEN),
        (1.0, np.ones(2), None, DIFFERENT),  # no broadcasting
        (M.T, M, None, DIFFERENT),
        (M.ravel(), M, None, DIFFERENT),
        (["1", "2"], V, None, DIFFERENT),
        ([np.nan, np.nan], V, None, DIFFERENT),
        (10**9 + 1, 10**9, None, DIFFERENT),
        ([True, False], np.array([1, 0]), None, SAME),
        (pd.Series(["Up"], index=[7]), np.array(["Up"]), None, SAME),
        (M, (M[0], M[1]), None, SAME),
        ({"a": 1, "b": 2}, {"a": 1}, None, DIFFERENT),
        (M + [[10], [-3]], M, "row constant", SAME),
        (M + [10, -3], M, "row constant", DIFFERENT),
        (-3 * V, V, "scale", SAME),
        (0 * V, V, "scale", DIFFERENT),
        (([0, 0, 0, 0.5, 1], [0, 0.5, 1, 1, 1]), STAIR, "curve", SAME),
        (([0, 1], [0, 1]), STAIR, "curve", DIFFERENT),
        (([0, 1], [1, 1]), STAIR, "curve", DIFFERENT),
        (([1, 0, 0], [1, 1, 0]), STAIR, "curve", DIFFERENT),
        (TABLE[["move", "year"]].set_axis([5, 9]), TABLE, None, SAME),
        (TABLE[::-1], TABLE, None, DIFFERENT),
        (TABLE[::-1], TABLE, "row order", SAME),
        (TABLE.set_index("move").set_axis(["a", "b"]), TABLE.set_index("move"), None, DIFFERENT),
        (SUMS[::-1] - 1e-13, SUMS, "row order", SAME),
        (SUMS["x"].set_axis(["south", "north"]), SUMS["x"], None, DIFFERENT),
        (pd.Series([3, 7]), SUMS["x"], None, SAME),
        (2**60 + 1, 2**60, None, DIFFERENT),
        (list(DAYS), pd.Series(DAYS), None, SAME),
        (DAYS[0] + pd.Timedelta(1, "s"), DAYS[0], None, DIFFERENT),
        (DAYS[0].value, DAYS[0], None, DIFFERENT),
    ],
)
def test_values_match_only_as_the_rule_allows(actual, expected, up_to, match):
    assert compare(actual, expected, Rule(up_to=up_to)) == match
