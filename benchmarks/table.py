"""The lines of the results, as a Markdown table. For every figure, lower is better."""

from dataclasses import dataclass

HEADER = "| what | ours | against | ratio | target | |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    """A comparison. The target is the least ratio of their figure to ours."""

    what: str
    ours: float
    rival: str
    theirs: float
    target: float
    unit: str = "CPU s"

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        figures = _figure(self.ours, self.unit), f"{self.rival}: {_figure(self.theirs, self.unit)}"
        return _line(
            ratio >= self.target, self.what, *figures, f"{ratio:.2f}×", f"{self.target:g}×"
        )


@dataclass(frozen=True)
class Bound:
    """A figure of our own, and the most that it may be."""

    what: str
    ours: float
    most: float
    unit: str

    def __str__(self) -> str:
        ours, most = _figure(self.ours, self.unit), _figure(self.most, self.unit)
        return _line(self.ours <= self.most, self.what, ours, "", "", f"at most {most}")


def _figure(value: float, unit: str) -> str:
    return f"{float(f'{value:.3g}'):,g} {unit}"


def _line(met: bool, *cells: str) -> str:
    return f"| {' | '.join(cells)} | {'met' if met else 'MISSED'} |"
