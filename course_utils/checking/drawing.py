"""A figure as data, for checks that must not care how it was drawn."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Drawing:
    """What one or more panels (matplotlib's Axes) show. `drawn(student)` gives one.

    Each property gathers all the panels; each of `panels` is a Drawing of one.

        figure = drawn(student)
        assert figure.has_line(ks, errors) and figure.is_labelled
    """

    parts: tuple[dict[str, Any], ...]  # as `figures.read_panels` gives them

    @classmethod
    def of(cls, panels: list[dict[str, Any]]) -> "Drawing":
        """The drawing that has these panels."""
        return cls(tuple(panels))

    @property
    def panels(self) -> list["Drawing"]:
        """Each panel in which anything is drawn."""
        return [Drawing((part,)) for part in self.parts]

    @property
    def points(self) -> np.ndarray:
        """The (x, y) of every marker, sorted: (n, 2)."""
        points = np.vstack([np.empty((0, 2)), *self._all("points")])
        return points[np.lexsort(points.T[::-1])]

    @property
    def lines(self) -> list[np.ndarray]:
        """The (x, y) along each line, as drawn."""
        return self._all("lines")

    @property
    def bars(self) -> np.ndarray:
        """The length of each bar, histograms' included."""
        return np.concatenate([[], *self._all("bars")])

    @property
    def boxes(self) -> np.ndarray:
        """The median of each box plot."""
        return np.array(self._all("boxes"), float)

    @property
    def hlines(self) -> list[float]:
        """The heights of level lines."""
        return sorted(self._all("hlines"))

    @property
    def vlines(self) -> list[float]:
        """The positions of upright lines."""
        return sorted(self._all("vlines"))

    @property
    def legend(self) -> list[str]:
        """The entries of the legends."""
        return self._all("legend")

    @property
    def texts(self) -> list[str]:
        """Annotations and other text within the panels."""
        return self._all("texts")

    title = property(lambda self: self._first("title"))
    xlabel = property(lambda self: self._first("xlabel"))
    ylabel = property(lambda self: self._first("ylabel"))
    xscale = property(lambda self: self._first("xscale"))
    yscale = property(lambda self: self._first("yscale"))

    @property
    def is_labelled(self) -> bool:
        """Whether both axes have a label. Panels may share one."""
        return bool(self.xlabel and self.ylabel)

    @property
    def has_key(self) -> bool:
        """Whether a legend, a colour bar or text within a panel could say which is which."""
        return bool(self.legend or self.texts or any(p["colour_bar"] for p in self.parts))

    def has_points(self, x: ArrayLike, y: ArrayLike, tolerance: float = 1e-6) -> bool:
        """Whether there is a marker at each (x, y), to this share of the largest coordinate."""
        points = [
            reading
            for panel in self.panels
            for group in panel._all("points")
            for reading in panel._readings(group)
        ]
        return _among(_pairs(x, y), np.vstack([np.empty((0, 2)), *points]), tolerance)

    def has_line(
        self, x: ArrayLike, y: ArrayLike, tolerance: float = 1e-3, label: str | None = None
    ) -> bool:
        """Whether one line passes through each (x, y), to this share of the largest coordinate.

        label: if any line has just this label, then such a line must be the one.
        """
        named = [
            (panel, line)
            for panel in self.panels
            for name, line in panel._all("named_lines")
            if label and name.casefold() == label.casefold()
        ]
        every = [(panel, line) for panel in self.panels for line in panel.lines]
        return any(
            _passes_through(reading, _pairs(x, y), tolerance)
            for panel, line in named or every
            for reading in panel._readings(line)
        )

    def has_bars(self, heights: ArrayLike, tolerance: float = 1e-6) -> bool:
        """Whether a panel, or one group of bars, has just these heights, in any order.

        tolerance: a share of the longest bar.

        If the heights are a Series with words as labels, no bar may stand at another's label.
        """
        return any(
            _are_as_labelled(heights, bars, panel._all("named_bars"), tolerance)
            for panel in self.panels
            for bars in [*panel._all("bars"), panel.bars]
        )

    def has_boxes(self, medians: ArrayLike, tolerance: float = 1e-6) -> bool:
        """Whether the box plots have just these medians. Order and labels are as for bars."""
        return _are_as_labelled(medians, self.boxes, self._all("named_boxes"), tolerance)

    def _readings(self, xy: np.ndarray) -> list[np.ndarray]:
        """A panel's points as they were plotted, and as its ticks read, if those differ."""
        numbers = dict(self._all("numbered_ticks"))
        if not all(x in numbers for x in xy[:, 0]):
            return [xy]
        return [xy, np.c_[[numbers[x] for x in xy[:, 0]], xy[:, 1]]]

    def _all(self, kind: str) -> list[Any]:
        return [item for part in self.parts for item in part[kind]]

    def _first(self, kind: str) -> str:
        return next((part[kind] for part in self.parts if part[kind]), "")


def _pairs(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    pairs = np.c_[np.asarray(x, float).ravel(), np.asarray(y, float).ravel()]
    return pairs[np.isfinite(pairs).all(axis=1)]  # matplotlib draws no others


def _passes_through(line: np.ndarray, wanted: np.ndarray, tolerance: float) -> bool:
    if not len(line):
        return False
    xs, ys = line[np.argsort(line[:, 0], kind="stable")].T
    inside = np.clip(wanted[:, 0], xs[0], xs[-1])
    between = np.c_[inside, np.interp(inside, xs, ys)]
    return _among(wanted, np.vstack([line, between]), tolerance)


def _are_as_labelled(
    wanted: ArrayLike, shown: np.ndarray, named: list[tuple[str, float]], tolerance: float
) -> bool:
    """Whether the values shown are those wanted, and none stands at another's label."""
    values = np.sort(np.asarray(wanted, float).ravel())
    is_close = partial(np.isclose, rtol=0, atol=tolerance * np.abs(values).max(initial=0) + 1e-8)
    if len(shown) != len(values) or not is_close(np.sort(shown), values).all():
        return False
    for label, value in wanted.items() if isinstance(wanted, pd.Series) else []:
        there = [each for name, each in named if name == label]
        if there and not is_close(there, value).any():
            return False
    return True


def _among(wanted: np.ndarray, points: np.ndarray, tolerance: float) -> bool:
    from scipy.spatial import KDTree

    if not len(wanted) or not len(points):
        return False
    scale = np.maximum(np.abs(wanted).max(axis=0), 1e-300)
    distances, _ = KDTree(np.clip(points / scale, -2, 2)).query(wanted / scale)
    return bool((distances <= tolerance).all())
