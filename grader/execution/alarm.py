"""Interrupt the notebook's code once it has used its CPU time."""

import _thread
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

# How the file names of the student's code begin: their cells, and then their folder's modules.
STUDENTS_FILES = ["<cell"]
REPEAT = 0.05  # seconds between rings, until one lands in the student's code


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in a loop does not swallow it."""


class Alarm:
    """A timer of CPU seconds. `rang` says whether it went off while it was last armed."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds  # None for trusted code
        self.rang = False
        if self.seconds:
            timer = _system_timer if hasattr(signal, "setitimer") else _thread_timer
            self._set_timer = timer(self._ring)

    @contextmanager
    def armed(self, share: float = 1) -> Iterator[None]:
        """Raise `OutOfTime` in the student's code once it has used this share of `seconds`."""
        self.rang = False
        if self.seconds:
            self._set_timer(self.seconds * share)
        try:
            yield
        finally:
            if self.seconds:
                self._set_timer(0)

    def _ring(self, number: int, frame: FrameType | None) -> None:
        self.rang = True
        while frame is not None:
            # Only inside the notebook's code, never in the middle of the grader's own.
            if frame.f_code.co_filename.startswith(tuple(STUDENTS_FILES)):
                raise OutOfTime
            frame = frame.f_back


Handler = Callable[[int, FrameType | None], None]


def _system_timer(ring: Handler) -> Callable[[float], object]:
    """Return a function that has `ring` called after so many CPU seconds, or never if given 0."""
    signal.signal(signal.SIGPROF, ring)
    return lambda seconds: signal.setitimer(signal.ITIMER_PROF, seconds, REPEAT)


def _thread_timer(ring: Handler) -> Callable[[float], object]:
    """The same for Windows, which has no such timer: a thread reads the clock instead."""
    deadline = math.inf

    def set_timer(seconds: float) -> None:
        nonlocal deadline
        deadline = time.process_time() + seconds if seconds else math.inf

    def ring_if_due(number: int, frame: FrameType | None) -> None:
        if time.process_time() >= deadline:  # the timer may have been set again meanwhile
            ring(number, frame)

    def watch_clock() -> None:
        while True:
            time.sleep(REPEAT)
            if time.process_time() >= deadline:
                _thread.interrupt_main(signal.SIGTERM)  # which Windows itself never sends

    signal.signal(signal.SIGTERM, ring_if_due)
    threading.Thread(target=watch_clock, daemon=True).start()
    return set_timer
