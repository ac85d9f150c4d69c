"""Reading a figure as data."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from course_utils.checking.context import drawn
from course_utils.checking.output import recording

MEANS = pd.Series({"harbour": 9.0, "park": 2.0, "station": 5.0})
WAYS = {
    "upright": lambda ax, means: ax.bar(means.index, means),
    "level": lambda ax, means: ax.barh(means.index, means),
    "pandas": lambda ax, means: means.plot.bar(ax=ax),
    "at the edge": lambda ax, means: ax.bar(means.index, means, align="edge"),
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


SIZES, TEXTS, ERRORS = [10, 100, 1000], ["10", "100", "1000"], [3, 2, 1]
EVENLY_SPACED = {
    "text": lambda ax: ax.plot(TEXTS, ERRORS, "o-"),
    "scatter": lambda ax: ax.scatter(TEXTS, ERRORS),
    "ticks": lambda ax: (ax.plot(ERRORS, "o-"), ax.set_xticks(range(3), SIZES)),
    "pandas": lambda ax: pd.Series(ERRORS, TEXTS).plot(ax=ax, marker="o"),
}


@pytest.mark.parametrize("way", EVENLY_SPACED)
def test_numbers_on_the_ticks_count_as_those_numbers(way):
    ax = Figure().subplots()
    EVENLY_SPACED[way](ax)
    assert drawn(ax).has_points(SIZES, ERRORS)
    assert drawn(ax).has_line(SIZES, ERRORS) == (way != "scatter")
    assert not drawn(ax).has_points(SIZES, ERRORS[::-1])


def test_a_logarithmic_axis_loses_numbers_that_were_given_as_text():
    ax = Figure().subplots()
    ax.plot(TEXTS, ERRORS)
    ax.set_xscale("log")
    assert not drawn(ax).has_line(SIZES, ERRORS)


def test_a_line_must_not_have_given_its_label_to_another():
    ax = Figure().subplots()
    ax.plot(SIZES, ERRORS, label="Test")
    ax.plot(SIZES, [1, 1, 0], label="training")
    assert drawn(ax).has_line(SIZES, ERRORS, label="test")
    assert drawn(ax).has_line(SIZES, ERRORS, label="held out")
    assert not drawn(ax).has_line(SIZES, ERRORS, label="training")


@pytest.mark.filterwarnings("ignore:vert")  # which pandas passes on to matplotlib
@pytest.mark.parametrize("is_upright", [True, False])
@pytest.mark.parametrize(("labels", "is_right"), [("ab", True), ("ba", False), ("xy", True)])
def test_boxes_must_not_stand_at_each_others_labels(is_upright, labels, is_right):
    frame = pd.DataFrame([[1, 6], [2, 7], [3, 8]], columns=list(labels))
    with recording(figures=True):
        ax = frame.plot.box(ax=Figure().subplots(), vert=is_upright)
    assert drawn(ax).has_boxes(pd.Series({"a": 2, "b": 7})) == is_right
    assert not drawn(ax).has_boxes([2, 8])
