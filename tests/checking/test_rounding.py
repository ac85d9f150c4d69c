"""How far a step's value may be rounded."""

import numpy as np
import pandas as pd
import pytest

from course_utils.checking.compare import Rule
from course_utils.checking.rounding import is_rounded_for_show

RATES = pd.Series({"LDA": 0.12734, "QDA": 0.09871})


@pytest.mark.parametrize(
    ("actual", "expected", "is_accepted"),
    [
        (0.127, 0.12734, True),
        (0.128, 0.12734, False),
        (0.13, 0.12734, False),
        (15.24, 15.2372, True),
        (15.2, 15.2372, False),
        (0.0, 0.0004, False),
        ([0.127, 0.0], np.array([0.12734, 0.0004]), True),
        ({"bill": 15.24, "count": 3}, {"bill": 15.2372, "count": 3}, True),
        (RATES.round(3), RATES, True),
        (RATES.round(3).set_axis(["QDA", "LDA"]), RATES, False),
        (RATES.to_frame().assign(kind="a").round(4), RATES.to_frame().assign(kind="a"), True),
        ("0.127", 0.12734, False),
    ],
)
def test_only_a_fine_rounding_of_the_right_value_is_accepted(actual, expected, is_accepted):
    assert is_rounded_for_show(actual, expected, Rule()) == is_accepted
