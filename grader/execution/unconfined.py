"""`--unconfined`: kernels with all of the user's rights, started in the system's cheapest way."""

import os
import signal
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

import psutil
from msgspec.structs import replace

from grader.course.limits import Limits
from grader.errors import GraderFault
from grader.execution.channel import Closed
from grader.execution.forkserver import ForkServer
from grader.execution.preload import libraries_named_in
from grader.execution.process import Process
from grader.execution.spawn import spawn

T = TypeVar("T")


def can_fork() -> bool:
    """Whether unconfined kernels are forks. GRADER_NO_FORK in the environment turns that off."""
    return hasattr(os, "fork") and not os.environ.get("GRADER_NO_FORK")


class Unconfined:
    """Starts kernels as forks where the system can fork, and otherwise as new interpreters.

    No kernel serves two students, so nothing that one changes in a library reaches another.

    macOS ends a fork that uses certain system frameworks, through no fault of the student. So if
    a fork is ended by a signal, the submission is graded again in new interpreters, and that
    result counts.

    Create it before this process learns of the course, as for a `ForkServer`.
    """

    def __init__(self) -> None:
        self._server = ForkServer(confined=False) if can_fork() else None
        self._forking = self._fork_crashed = False
        self._libraries: list[str] = []

    def warm(self, released: list[str], bans: Iterable[Sequence[str]]) -> None:
        """Do once what every fork would do: see `ForkServer.warm`."""
        if self._server:
            with suppress(Closed):  # it has stopped, and `run` will do without it
                self._server.warm(released, bans)

    def run(self, grade: Callable[[], T], code: Iterable[str]) -> T:
        """Call `grade`, which starts the kernels of one submission, and return its result.

        code: the text of everything that those kernels may run.
        """
        if self._server:
            self._forking, self._fork_crashed = True, False
            with suppress(GraderFault):  # a fault that forking did not cause will come again
                result = grade()
                if not self._fork_crashed:
                    return result
        self._forking, self._libraries = False, libraries_named_in(code)
        return grade()

    def start(self, limits: Limits) -> Process:
        """Start a kernel in an empty folder."""
        if not (self._server and self._forking):
            return spawn(limits, self._libraries)
        fork = self._server.start(limits)

        def reap() -> int:
            status = fork.reap()
            self._fork_crashed |= status < 0 and status != -signal.SIGKILL  # which is our own
            return status

        return replace(fork, reap=reap)

    def abandon(self) -> None:
        """Kill the new interpreters, as this process is about to exit. Forks need no such help."""
        if not self._forking:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()

    def close(self) -> None:
        """End the fork server, if there is one."""
        if self._server:
            with suppress(OSError):  # it has stopped already
                self._server.close()
