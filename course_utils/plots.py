"""The course's one palette (Okabe-Ito) and the few plotting steps that every notebook repeats."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

BLUE, ORANGE, SKY, GREY = "#0072B2", "#E69F00", "#56B4E9", "#777777"
VERMILION, GREEN, PURPLE = "#D55E00", "#009E73", "#CC79A7"
# From Paul Tol's muted scheme. Okabe-Ito has no hue left that is neither a class nor a method.
WINE = "#882255"

CLASS_COLORS = (BLUE, ORANGE, WINE)
CLASS_MARKERS = ("o", "^", "s")
METHODS: dict[str, dict[str, Any]] = {
    "Bayes": {"color": "black", "linestyle": "--"},
    "logistic": {"color": VERMILION, "linestyle": "-"},
    "LDA": {"color": GREEN, "linestyle": "-."},
    "QDA": {"color": PURPLE, "linestyle": ":"},
    "baseline": {"color": GREY, "linestyle": "-"},
}

_SLIDER_ADVICE = (
    "Sliders work only while Python is running. If they are stuck, or you have reopened the "
    'notebook and see "model not found", choose Run All Cells from the Run menu.'
)


def use_style() -> None:
    """Give every later figure the course's look."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=[*CLASS_COLORS, VERMILION, GREEN, PURPLE]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.facecolor": "white",  # stays readable in a dark theme
            "figure.figsize": (6.4, 3.8),
            "legend.frameon": False,
            "lines.linewidth": 2,
        }
    )


def show(fig: Figure, alt: str) -> None:
    """Display a figure and close it. `alt` states its finding, for those who cannot see it."""
    display(fig, metadata={"image/png": {"alt": alt}})
    # JupyterLab ignores that metadata, so the text follows the image as well. Its `sr-only` class
    # shows it to screen readers alone; a viewer without the class shows a caption.
    caption = f'<p class="sr-only">{html.escape(alt)}</p>'
    display({"text/html": caption, "text/plain": alt}, raw=True)
    plt.close(fig)


def slider(draw: Callable[..., None], **controls: tuple[float, float, float, float]) -> None:
    """Show a slider for each argument of `draw`, and call it again whenever one is moved.

    Each control is (start, least, most, step). An integer step gives integer values.

        slider(draw_bells, prior=(0.5, 0.05, 0.95, 0.05), n=(40, 8, 400, 8))
    """
    # A saved notebook keeps ordinary output but loses its widgets, so the advice is not a widget.
    note = f"<small>{html.escape(_SLIDER_ADVICE)}</small>"
    display({"text/html": note, "text/plain": _SLIDER_ADVICE}, raw=True)
    sliders = {}
    for name, (start, least, most, step) in controls.items():
        kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
        decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
        sliders[name] = kind(
            value=start,
            min=least,
            max=most,
            step=step,
            readout_format=f".{decimals}f",
            continuous_update=False,
            style={"description_width": "7em"},
            layout={"width": "36em", "max_width": "95%"},  # long enough to drag by single steps
        )
    ipywidgets.interact(draw, **sliders)


def scatter_classes(
    ax: Axes, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None, **style: Any
) -> None:
    """Plot two predictors, with one colour and marker for each of up to three classes.

    X: (n, 2). y: (n,) labels. names: the legend's entries, in the sorted order of the labels.
    Other keywords go to `Axes.scatter`.
    """
    X, y = np.asarray(X), np.asarray(y)
    style = {"s": 16, "alpha": 0.75, "linewidths": 0} | style
    for k, label in enumerate(np.unique(y)):
        name = names[k] if names else str(label)
        x1, x2 = X[y == label].T
        ax.scatter(x1, x2, color=CLASS_COLORS[k], marker=CLASS_MARKERS[k], label=name, **style)


def ellipse(ax: Axes, mean: ArrayLike, cov: ArrayLike, share: float = 0.95, **style: Any) -> None:
    """Draw the contour of a normal density that encloses the given share of its probability.

    mean: (2,). cov: (2, 2). Other keywords go to `Axes.plot`.
    """
    # In two dimensions, the probability beyond Mahalanobis distance r is exp(-r^2 / 2).
    radius = np.sqrt(-2 * np.log1p(-share))
    angles = np.linspace(0, 2 * np.pi, 200)
    circle = radius * np.array([np.cos(angles), np.sin(angles)])
    x1, x2 = np.asarray(mean)[:, None] + np.linalg.cholesky(np.asarray(cov, dtype=float)) @ circle
    ax.plot(x1, x2, **style)


def boundary(ax: Axes, scores: Callable[[np.ndarray], ArrayLike], method: str) -> None:
    """Draw, across the present axes, where the class of highest score changes.

    scores: maps (m, 2) points to (m, K) posteriors or discriminants. method: a key of METHODS.
    """
    x1, x2 = np.meshgrid(np.linspace(*ax.get_xlim(), 200), np.linspace(*ax.get_ylim(), 200))
    # In batches, since `scores` may be a student's function that builds an (m, m) matrix, as
    # np.diag(D @ P @ D.T) does. For the whole grid that would take 13 GB.
    batches = np.split(np.column_stack([x1.ravel(), x2.ravel()]), 40)
    delta = np.vstack([scores(points) for points in batches]).reshape(*x1.shape, -1)
    color, linestyle = METHODS[method]["color"], METHODS[method]["linestyle"]
    best = delta.argmax(axis=-1)
    # Pair by pair, so that no stretch is drawn twice and the dashes stay dashes.
    for k, l in zip(*np.triu_indices(delta.shape[-1], 1)):
        lead = np.ma.masked_where((best != k) & (best != l), delta[..., k] - delta[..., l])
        if lead.count() and lead.min() < 0 < lead.max():
            ax.contour(x1, x2, lead, levels=[0], colors=color, linestyles=linestyle)
    ax.plot([], [], label=method, **METHODS[method])
