"""The box in which `check` and `ready` speak to the student."""

import html
import re
from dataclasses import dataclass
from typing import Literal

# A mark as well as a colour, and a see-through background that suits light and dark themes.
_LOOKS = {
    "passed": ("✓", "#009E73"),
    "answered": ("✓", "#009E73"),
    "failed": ("✗", "#D55E00"),
    "open": ("○", "#888888"),
}
ANSWERED = "answered. Whether it is right is told after grading."
UNANSWERED = "not answered yet."


@dataclass(frozen=True, repr=False)
class Report:
    """A verdict on one exercise.

    state: `passed` if public examples ran and passed, `answered` if only the form is known to
        be right, and `open` if there is nothing to judge yet.
    example: the failing example, as text to be shown as it is.
    mistake: the name of the known mistake that the message is about.
    """

    state: Literal["passed", "answered", "failed", "open"]
    name: str
    message: str
    example: str = ""
    mistake: str | None = None

    @property
    def is_fine(self) -> bool:
        """Whether nothing is known to be wrong or missing."""
        return self.state in ("passed", "answered")

    def __repr__(self) -> str:
        return f"{self.name}: {self.message}\n{self.example}".rstrip()

    def _repr_html_(self) -> str:
        mark, color = _LOOKS[self.state]
        message = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(self.message))
        example = f'<pre style="margin:.6em 0 0;background:none">{html.escape(self.example)}</pre>'
        return (
            f'<div style="border-left:4px solid {color};background:{color}1a;padding:.5em .8em">'
            f"<b>{mark} {html.escape(self.name)}</b>: {message}"
            f"{example if self.example else ''}</div>"
        )
