"""Read matplotlib's figures into plain data, without drawing them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch

# A box plot leaves only loose lines behind, so `output.recording` notes them on the Axes.
BOX_PLOTS = "_box_plots"
_NOTHING = ("None", "none", "", " ", None)


def read_panels(sources: Iterable[Any]) -> list[dict[str, Any]]:
    """What each Axes shows, of these Figures, Axes or arrays of Axes. See `Drawing`."""
    axes: list[Axes] = []
    for source in sources:
        for part in np.asarray(source, dtype=object).ravel():
            if not isinstance(part, FigureBase | Axes):
                raise TypeError(f"a {type(part).__name__} is no Figure and no Axes")
            axes += [part] if isinstance(part, Axes) else list(getattr(part, "axes", []))
    return [_read(ax) for ax in axes if ax.has_data() and ax.get_label() != "<colorbar>"]


def _read(ax: Axes) -> dict[str, Any]:
    figure: Any = ax.figure
    legends = filter(None, [ax.get_legend(), *figure.legends])
    titles = [ax.get_title(place) for place in ("center", "left", "right")]
    boxes = getattr(ax, BOX_PLOTS, [])
    panel: dict[str, Any] = {
        "title": " ".join(filter(None, titles)) or figure.get_suptitle(),
        "xlabel": (ax.get_xlabel() or figure.get_supxlabel()).strip(),
        "ylabel": (ax.get_ylabel() or figure.get_supylabel()).strip(),
        "xscale": ax.get_xscale(),
        "yscale": ax.get_yscale(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "texts": [text.get_text() for text in ax.texts],
        "boxes": [float(box["med"]) for statistics, _ in boxes for box in statistics],
        "bars": [
            *(
                np.asarray(c.datavalues, float)
                for c in ax.containers
                if isinstance(c, BarContainer)
            ),
            *(np.asarray(p.get_data()[0]) for p in ax.patches if isinstance(p, StepPatch)),
        ],
        "named_bars": _named_bars(ax),
        "points": [_finite(c.get_offsets()) for c in ax.collections if type(c) is PathCollection],
        "lines": [],
        "hlines": [],
        "vlines": [],
    }
    in_boxes = {id(part) for _, artists in boxes for kind in artists.values() for part in kind}
    for line in ax.lines:
        xy = _finite(_coordinates(line))
        if id(line) in in_boxes or not len(xy):
            continue
        in_data = line.get_transform().contains_branch_seperately(ax.transData)
        if line.get_linestyle() not in _NOTHING:
            _add_line(panel, xy, *in_data)
        if line.get_marker() not in _NOTHING and all(in_data):
            panel["points"].append(xy)
    for collection in ax.collections:
        if isinstance(collection, LineCollection):
            for segment in collection.get_segments():
                _add_line(panel, _finite(segment), True, True)
    return panel


def _coordinates(line: Line2D) -> np.ndarray:
    """A line's points. Numbers that were given as text, to space them evenly, count as numbers."""
    xy, given = np.array(line.get_xydata()), np.asarray(line.get_xdata())
    if given.dtype.kind == "U":
        with suppress(ValueError):  # they are words
            xy[:, 0] = given.astype(float)
    return xy


def _named_bars(ax: Axes) -> list[tuple[str, float]]:
    """The label and the length of each bar that stands on a tick of its own."""
    named = []
    for bars in (each for each in ax.containers if isinstance(each, BarContainer)):
        is_level = bars.orientation == "horizontal"
        axis = ax.yaxis if is_level else ax.xaxis
        ticks = list(axis.get_majorticklocs())
        labels = dict(zip(np.round(ticks, 6), axis.get_major_formatter().format_ticks(ticks)))
        for bar, length in zip(bars, np.asarray(bars.datavalues, float)):
            if (middle := round(float(bar.get_center()[int(is_level)]), 6)) in labels:
                named.append((labels[middle], float(length)))
    return named


def _add_line(panel: dict[str, Any], xy: np.ndarray, x_is_data: bool, y_is_data: bool) -> None:
    """`axhline` gives only its y in the data's units, and `axvline` only its x."""
    if len(xy) < 2:
        return
    x, y = xy.T
    if y_is_data and np.ptp(y) == 0:
        panel["hlines"].append(float(y[0]))
    elif x_is_data and np.ptp(x) == 0:
        panel["vlines"].append(float(x[0]))
    if x_is_data and y_is_data:
        panel["lines"].append(xy)


def _finite(points: Any) -> np.ndarray:
    xy: np.ndarray = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2)
    return xy[np.isfinite(xy).all(axis=1)]
