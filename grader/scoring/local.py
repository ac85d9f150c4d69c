"""The worker processes of one machine. Only they import the scientific stack."""

import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress

from grader.errors import GraderFault, Refusal
from grader.execution import confinement
from grader.execution.channel import Channel, Closed
from grader.records import Result
from grader.scoring.jobs import Done, Failed, Job, Setup

# Students' code can read its environment, so the teacher's keys and tokens stay out of it.
_INHERITED = """PATH HOME TMPDIR TEMP TMP LD_LIBRARY_PATH PYTHONPATH MPLCONFIGDIR OPENBLAS_CORETYPE
    PYTHONTZPATH GRADER_NO_FORK
    APPDATA COMSPEC LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE SYSTEMDRIVE SYSTEMROOT USERPROFILE
    WINDIR"""
_FIXED = {
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # each arena would count against the memory limit
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # macOS's BLAS, whose threads would not survive a fork
}
# Imports make little garbage, so collecting during them is wasted time.
_START = "import gc, sys; gc.disable(); from grader.scoring.worker import main; main(*sys.argv[1:])"


class LocalWorkers:
    """Up to `slots` worker processes, started on first use. Call `run` from as many threads."""

    def __init__(self, setup: Setup, slots: int, confined: bool) -> None:
        self.slots = slots
        self._setup, self._confined = setup, confined
        self._idle: queue.LifoQueue[Channel] = queue.LifoQueue()  # the warmest worker first
        self._channels: set[Channel] = set()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False
        self._loads_whole_stack = False  # until a job needs it
        self._lean: set[Channel] = set()  # the workers that were started without it

    def start(self) -> None:
        """Begin loading the libraries ahead of the first job."""
        if self._confined and not self._processes and confinement.available():
            self._idle.put(self._take(needs_whole_stack=True))

    def run(self, job: Job) -> Result:
        """Grade one job on an idle worker, and wait for the result."""
        channel = self._take(job.needs_whole_stack)
        try:
            channel.send(job)
            reply = channel.receive()
        except Closed as error:
            self._retire(channel)
            raise GraderFault("A grading process died. Is the machine short of memory?") from error
        if isinstance(reply, Failed) and not reply.refused:
            self._retire(channel)  # its state is unknown; a new one takes its place
            raise GraderFault(reply.message)
        self._idle.put(channel)
        if isinstance(reply, Failed):
            raise Refusal(reply.message)
        return reply.result

    def stop(self) -> None:
        """Tell every worker to end, which makes the calls of `run` that are waiting fail."""
        with self._lock:
            self._closed = True
            for channel in self._channels:
                channel.hang_up()

    def close(self) -> None:
        """Stop the workers and wait until they have gone."""
        self.stop()
        for channel in list(self._channels):
            self._retire(channel)
        for process in self._processes:
            process.wait()

    def _take(self, needs_whole_stack: bool) -> Channel:
        with self._lock:
            if self._closed:
                raise GraderFault("Grading was stopped.")
            self._loads_whole_stack |= needs_whole_stack
            with suppress(queue.Empty):
                # A lean worker is replaced: libraries loaded late would see the kernel's stand-ins.
                channel = self._idle.get_nowait()
                while self._loads_whole_stack and channel in self._lean:
                    self._channels.discard(channel)
                    channel.close()
                    channel = self._idle.get_nowait()
                return channel
            # Confined workers share one start-up. The others start as needed, and are never
            # forks themselves: on macOS, only a kernel has a second chance.
            self._launch(max(self.slots - len(self._channels), 1) if self._confined else 1)
            return self._idle.get_nowait()

    def _retire(self, channel: Channel) -> None:
        with self._lock:
            self._channels.discard(channel)
            channel.close()

    def _launch(self, count: int) -> None:
        if self._confined and (obstacle := confinement.obstacle()):
            raise Refusal(obstacle)
        ours, theirs = [], []
        for _ in range(count):
            (jobs, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
            ours.append(Channel(from_worker, to_worker, Done | Failed))
            theirs += [jobs, replies]
        mode = "confined" if self._confined else "unconfined"
        stack = "whole" if self._loads_whole_stack else "lean"
        inherited = {name: os.environ[name] for name in _INHERITED.split() if name in os.environ}
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, mode, stack, *map(str, theirs[2:])],
            stdin=theirs[0],
            stdout=theirs[1],
            pass_fds=theirs[2:],
            env=inherited | _FIXED,
            # Ctrl-C is for the command, which then hangs up. Each system ignores the other's way.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._processes.append(process)
        for descriptor in theirs:
            os.close(descriptor)
        for channel in ours:
            self._channels.add(channel)
            if not self._loads_whole_stack:
                self._lean.add(channel)
            with suppress(Closed):  # the first job finds out
                channel.send(self._setup)
            self._idle.put(channel)
