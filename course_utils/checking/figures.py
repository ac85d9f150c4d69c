"""Read matplotlib's figures into plain data, without drawing them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import FigureBase
from matplotlib.patches import Rectangle, StepPatch
from matplotlib.ticker import LogFormatter, ScalarFormatter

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
        "colour_bar": any(each.colorbar for each in ax.collections),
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
        "named_boxes": _named_boxes(ax, boxes),
        "named_lines": [],
        "numbered_ticks": _numbered_ticks(ax.xaxis),
        "points": [_finite(c.get_offsets()) for c in ax.collections if type(c) is PathCollection],
        "lines": [],
        "hlines": [],
        "vlines": [],
    }
    in_boxes = {id(part) for _, artists in boxes for kind in artists.values() for part in kind}
    for line in ax.lines:
        xy = _finite(line.get_xydata())
        if id(line) in in_boxes or not len(xy):
            continue
        in_data = line.get_transform().contains_branch_seperately(ax.transData)
        if line.get_linestyle() not in _NOTHING:
            _add_line(panel, xy, *in_data)
            panel["named_lines"] += [(str(line.get_label()), xy)] if all(in_data) else []
        if line.get_marker() not in _NOTHING and all(in_data):
            panel["points"].append(xy)
    for collection in ax.collections:
        if isinstance(collection, LineCollection):
            for segment in collection.get_segments():
                _add_line(panel, _finite(segment), True, True)
    return panel


def _labels(axis: Axis) -> dict[float, str]:
    """The text at each tick, by its position."""
    ticks = list(axis.get_majorticklocs())
    return dict(zip(ticks, axis.get_major_formatter().format_ticks(ticks)))


def _numbered_ticks(axis: Axis) -> list[tuple[float, float]]:
    """The position and the number of each tick, where numbers were given as text or as labels.

    That is how students space 10, 100 and 1000 evenly.
    """
    if isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter):
        return []
    numbered = []
    for position, text in _labels(axis).items():
        with suppress(ValueError):  # it is a word
            numbered.append((float(position), float(text)))
    return numbered


def _named_bars(ax: Axes) -> list[tuple[str, float]]:
    """The label and the length of each bar that has a tick in its middle or at its start."""
    named = []
    for bars in (each for each in ax.containers if isinstance(each, BarContainer)):
        across = int(bars.orientation == "horizontal")
        labels = {round(at, 6): text for at, text in _labels([ax.xaxis, ax.yaxis][across]).items()}
        for anchor in (Rectangle.get_center, Rectangle.get_xy):
            places = [round(float(anchor(bar)[across]), 6) for bar in bars]
            lengths = zip(places, np.asarray(bars.datavalues, float))
            if found := [(labels[at], float(length)) for at, length in lengths if at in labels]:
                named += found
                break
    return named


def _named_boxes(ax: Axes, boxes: list[Any]) -> list[tuple[str, float]]:
    """The label and the median of each box that stands on a tick."""
    named = []
    for statistics, artists in boxes:
        for box, median in zip(statistics, artists["medians"]):
            xy = np.asarray(median.get_xydata())
            across = int(np.ptp(xy[:, 0]) == 0)
            for position, text in _labels([ax.xaxis, ax.yaxis][across]).items():
                if np.isclose(position, xy[:, across].mean()):
                    named.append((text, float(box["med"])))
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
