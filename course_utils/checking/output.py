"""Record the figures that code draws and the text that it prints."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from typing import Any

MAX_TEXT = 100_000  # characters
MAX_FIGURES = 20


@dataclass
class Output:
    """What a step or a call showed: matplotlib's Figures, and text."""

    figures: list[Any] = field(default_factory=list)
    text: str = ""

    def __add__(self, other: "Output") -> "Output":
        return Output(self.figures + other.figures, self.text + other.text)

    def panels(self) -> list[dict[str, Any]]:
        """The figures as data."""
        from course_utils.checking.figures import read_panels

        return read_panels(self.figures)


class Recorder(io.TextIOBase):
    """Stands in for standard output, and gathers new figures, until they are taken."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.output = Output()
        self.close_figures = lambda: None

    def write(self, text: str) -> int:
        """Add printed text to the output, until that holds MAX_TEXT characters."""
        if len(self.output.text) < MAX_TEXT:
            self.output.text += text[:MAX_TEXT]
        return len(text)

    def take(self) -> Output:
        """What was shown since the last time. As at a cell's end in Jupyter, figures close."""
        self.close_figures()
        output, self.output = self.output, Output()
        return output


@contextmanager
def recording(figures: bool) -> Iterator[Recorder]:
    """Record what code prints and draws instead of showing it. Open figures stay as they are."""
    recorder = Recorder()
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(recorder))
        if figures:
            _record_figures(recorder, stack)
        yield recorder


def _record_figures(recorder: Recorder, stack: ExitStack) -> None:
    import matplotlib.pyplot as plt
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from course_utils.checking.figures import BOX_PLOTS

    create, draw_boxes = Figure.__init__, Axes.bxp

    def note_figure(figure: Figure, *args: Any, **kwargs: Any) -> None:
        create(figure, *args, **kwargs)
        if len(recorder.output.figures) < MAX_FIGURES:
            recorder.output.figures.append(figure)

    def note_boxes(ax: Axes, bxpstats: Any, *args: Any, **kwargs: Any) -> Any:
        artists = draw_boxes(ax, bxpstats, *args, **kwargs)
        vars(ax).setdefault(BOX_PLOTS, []).append((bxpstats, artists))
        return artists

    def close_all(*args: Any, **kwargs: Any) -> None:
        Gcf.figs.clear()  # `plt.close` would also start a collection of garbage

    recorder.close_figures = close_all
    stack.callback(Gcf.figs.update, Gcf.figs.copy())
    stack.callback(Gcf.figs.clear)
    Gcf.figs.clear()
    # The grader comes here for every call of an answer, and `mock.patch` costs more than most.
    for owner, name, stand_in in (
        (Figure, "__init__", note_figure),
        (Axes, "bxp", note_boxes),
        (plt, "show", close_all),
    ):
        stack.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, stand_in)
