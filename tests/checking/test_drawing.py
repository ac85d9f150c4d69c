"""Reading a figure as data."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from course_utils.checking.context import drawn

MEANS = pd.Series({"harbour": 9.0, "park": 2.0, "station": 5.0})
WAYS = {
    "upright": lambda ax, means: ax.bar(means.index, means),
    "level": lambda ax, means: ax.barh(means.index, means),
    "pandas": lambda ax, means: means.plot.bar(ax=ax),
    "own ticks": lambda ax, means: ax.bar([0, 2, 4], means, tick_label=means.index),
}


@pytest.mark.parametrize("way", WAYS)
def test_bars_may_stand_in_any_order_but_not_at_each_others_labels(way):
    def shows_the_means(means):
        ax = Figure().subplots()
        WAYS[way](ax, means)
        return drawn(ax).has_bars(MEANS)

    assert shows_the_means(MEANS.sort_values())
    assert shows_the_means(MEANS.rename(str.title))
    assert not shows_the_means(MEANS.sort_values().set_axis(MEANS.index))


def test_numbers_that_are_plotted_as_text_count_as_numbers():
    ax = Figure().subplots()
    ax.plot(["10", "100", "1000"], [3, 2, 1], "o-")
    assert drawn(ax).has_line([10, 100, 1000], [3, 2, 1])
    assert not drawn(ax).has_points([10, 100, 1000], [1, 2, 3])
