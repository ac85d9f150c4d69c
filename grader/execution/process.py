"""The trusted side's hold on a student's process, with a watchdog for what no alarm can stop."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec import Struct

from grader.course.limits import Limits
from grader.errors import GraderFault
from grader.execution.channel import Channel, Closed
from grader.execution.messages import CRASH, OUT_OF_TIME, Ran, Reply, Request, Step

TICK = 0.2  # seconds between looks
GRACE = 1.0  # for the process's own alarm to work first
STALL = 3.0  # seconds without CPU, after which a process that is called running must be blocked


class Process(Struct):
    """A kernel that has been started: how to talk to it, where it works and how to end it."""

    pid: int
    channel: Channel
    folder: Path
    reap: Callable[[], int]  # kills it, removes its folder and returns its exit status
    most_memory: float = math.inf  # resident bytes, where no rlimit holds it back
    confined: bool = True
    given_files: int = 0  # what the folder held at the start, which counts against no limit
    given_bytes: int = 0


class Stopped(Exception):
    """The process is gone, by the student's doing. `error` names the cause, as a type would."""

    def __init__(self, error: str, detail: str) -> None:
        super().__init__(error, detail)
        self.error, self.detail = error, detail


class Watched:
    """A process under a watchdog thread, which kills it when it passes one of the `limits`.

    spent: the seconds that this submission's earlier processes used.
    """

    def __init__(self, process: Process, limits: Limits, spent: float) -> None:
        self.spent = spent  # seconds, with those of the submission's earlier processes
        self._process, self._limits = process, limits
        self._turn = 0  # changes whenever the process starts on something new
        self._waiting = False
        self._verdict: Exception | None = None
        self._status: int | None = None
        self._done = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        try:
            # No student code has run yet, so this much can be believed.
            self._start_up = process.channel.receive().cpu
        except Closed as error:
            process.reap()
            process.channel.close()
            raise GraderFault("A student's process could not be started.") from error
        self._watchdog.start()

    def respond(self, request: Request, announce: Callable[[Step], None]) -> Ran | Reply:
        """Send a request and wait for its response. Raises `Stopped` if the process ends."""
        self._turn += 1
        self._waiting = True
        try:
            self._process.channel.send(request)
            while isinstance(response := self._process.channel.receive(), Step):
                self._turn += 1
                announce(response)
            if not isinstance(response, Ran | Reply):
                raise Closed
            return response
        except Closed:
            # Before our own SIGKILL, one can only have come from outside, as from the OOM killer.
            outside = self._has_died() and self.close() == -9
            self.close()
            if self._verdict is None and outside:
                raise GraderFault("The system killed a student's process.") from None
            raise self._verdict or Stopped(CRASH, "Python itself exited or crashed") from None
        finally:
            self._waiting = False

    def close(self) -> int:
        """End the process, if it has not ended, and return its exit status."""
        if self._status is None:
            self._status = 0
            self._done.set()
            self._watchdog.join()
            try:
                self._status = self._process.reap()
            finally:
                self._process.channel.close()
        return self._status

    def _has_died(self) -> bool:
        """Its pipes close a moment before it can be seen to be dead."""
        for _ in range(20):
            try:
                if psutil.Process(self._process.pid).status() == psutil.STATUS_ZOMBIE:
                    return True
            except psutil.NoSuchProcess:
                return True
            self._done.wait(0.01)
        return False

    def _watch(self) -> None:
        limits, earlier = self._limits, self.spent
        turn, cpu, turn_began, idle, all_idle, ticks = -1, 0.0, 0.0, 0.0, 0.0, 0
        stalled = 0.0
        with suppress(psutil.Error):
            while self._verdict is None and not self._done.wait(TICK):
                process = psutil.Process(self._process.pid)
                before, cpu = cpu, sum(process.cpu_times()[:2]) - self._start_up
                if turn != self._turn or not self._waiting:
                    turn, turn_began, idle, stalled, ticks = self._turn, cpu, 0, 0, 0
                elif cpu - before > TICK / 100:
                    stalled = 0
                elif (status := process.status()) in (
                    psutil.STATUS_SLEEPING,
                    psutil.STATUS_RUNNING,
                ):
                    # Waiting on a lock uses no CPU, and counts. Waiting for a busy core does not.
                    # Only Linux tells them apart: macOS and Windows call both running.
                    stalled += TICK
                    if status == psutil.STATUS_SLEEPING or stalled > STALL:
                        idle, all_idle = idle + TICK, all_idle + TICK
                ticks += 1
                self.spent = earlier + cpu + all_idle
                if self.spent > limits.total_seconds:
                    self._verdict = out_of_budget(limits)
                elif cpu - turn_began + idle > limits.step_seconds + GRACE:
                    self._verdict = Stopped(OUT_OF_TIME, f"stopped after {limits.step_seconds:g} s")
                elif process.memory_info().rss > self._process.most_memory:
                    self._verdict = Stopped(CRASH, f"stopped for using {limits.memory_mb:g} MB")
                elif self._folder_is_full():
                    most = f"{limits.disk_mb:g} MB or {limits.files:g} files"
                    self._verdict = Stopped(CRASH, f"stopped for writing more than {most}")
                elif ticks * TICK > 100 * (limits.step_seconds + GRACE):
                    self._verdict = GraderFault("The machine is too busy to grade.")
                if self._verdict:
                    process.kill()

    def _folder_is_full(self) -> bool:
        count, size = -self._process.given_files, -self._process.given_bytes
        waiting = [str(self._process.folder)]
        while waiting:
            with suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                    if count > self._limits.files or size > self._limits.disk_mb * 2**20:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        return False


def out_of_budget(limits: Limits) -> Stopped:
    """The verdict on a notebook that has used all of its time."""
    return Stopped(OUT_OF_TIME, f"the notebook as a whole used up its {limits.total_seconds:g} s")
