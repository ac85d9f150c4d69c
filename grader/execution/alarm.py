"""Interrupt the notebook's code once it has used its CPU time."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

# How the file names of the student's code begin: their cells, and then their folder's modules.
STUDENTS_FILES = ["<cell"]


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in a loop does not swallow it."""


@dataclass
class Alarm:
    """A timer of CPU seconds. `rang` says whether it went off while it was last armed."""

    seconds: float | None  # None for trusted code. Windows has no timer: the watchdog steps in.
    rang: bool = False

    def __post_init__(self) -> None:
        if not hasattr(signal, "setitimer"):
            self.seconds = None
        if self.seconds:
            signal.signal(signal.SIGPROF, self._ring)

    @contextmanager
    def armed(self, share: float = 1) -> Iterator[None]:
        """Raise `OutOfTime` in the student's code once it has used this share of `seconds`."""
        self.rang = False
        if self.seconds:
            signal.setitimer(signal.ITIMER_PROF, self.seconds * share, 0.05)
        try:
            yield
        finally:
            if self.seconds:
                signal.setitimer(signal.ITIMER_PROF, 0)

    def _ring(self, number: int, frame: FrameType | None) -> None:
        self.rang = True
        while frame is not None:
            # Only inside the notebook's code, never in the middle of the grader's own.
            if frame.f_code.co_filename.startswith(tuple(STUDENTS_FILES)):
                raise OutOfTime
            frame = frame.f_back
