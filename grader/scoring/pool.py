"""Grade on several cores. This side is light: only the workers import the scientific stack."""

import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.course import Course
from grader.errors import GraderFault, Refusal
from grader.execution import confinement
from grader.execution.channel import Channel, Closed
from grader.records import Cell, Result
from grader.scoring.jobs import Done, Failed, Job, Setup

if TYPE_CHECKING:
    from grader.scoring.cluster import Cluster

# Students' code can read its environment, so the teacher's keys and tokens stay out of it.
_INHERITED = """PATH HOME USERPROFILE SYSTEMROOT TMPDIR TEMP TMP LD_LIBRARY_PATH PYTHONPATH
    MPLCONFIGDIR OPENBLAS_CORETYPE"""
_FIXED = {
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # each arena would count against the memory limit
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# Imports make little garbage, so collecting during them is wasted time.
_START = "import gc, sys; gc.disable(); from grader.scoring.worker import main; main(*sys.argv[1:])"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Starts its processes on first use. `secrets` are kept from students wherever they lie."""

    def __init__(
        self,
        course: Course,
        seed: str,
        jobs: int | None = None,
        confined: bool = True,
        secrets: list[Path] | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.course, self.jobs, self._confined = course, jobs or cores(), confined
        self._setup = Setup(str(course.root), seed, [str(p.resolve()) for p in secrets or []])
        self._idle: queue.LifoQueue[Channel] = queue.LifoQueue()  # the warmest worker first
        self._channels: set[Channel] = set()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False
        self._proved: set[str] = set()
        self._cluster: Cluster | None = None
        if scheduler:
            from grader.scoring import cluster

            self._cluster = cluster.Cluster(scheduler, course, self._setup, confined)
            self.jobs = jobs or self._cluster.slots
        self._threads = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self) -> None:
        """Begin loading the libraries ahead of the first submission."""
        if self._confined and not (self._cluster or self._processes) and confinement.available():
            self._idle.put(self._take())

    def submit(self, notebook: str, cells: list[Cell]) -> Future[Result]:
        # Prose is never run, and with pasted pictures it can outgrow a message.
        cells = [c if c.kind == "code" else Cell(c.kind, c.source[:2000]) for c in cells]
        job = Job(notebook, self.course.assignments[notebook].version, cells)
        return self._threads.submit(self._cluster.run if self._cluster else self.run, job)

    def prove(self, notebook: str) -> None:
        """Grade the solution as a student's would be, and refuse if it loses a mark."""
        if notebook in self._proved:
            return
        result = self.submit(notebook, self.course.assignments[notebook].solution).result()
        for name, exercise in result.exercises.items():
            if exercise.status != "correct":
                raise Refusal(
                    f"The solution to `{name}` in {notebook} does not earn full marks, so nobody "
                    f"was graded. {exercise.message} {' '.join(result.notes)}".strip()
                )
        self._proved.add(notebook)

    def run(self, job: Job) -> Result:
        channel = self._take()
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

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._cluster:
            self._cluster.close()
        with self._lock:
            self._closed = True
            for channel in self._channels:
                channel.hang_up()
        self._threads.shutdown()
        for channel in list(self._channels):
            self._retire(channel)
        for process in self._processes:
            process.wait()

    def _take(self) -> Channel:
        with self._lock:
            if self._closed:
                raise GraderFault("Grading was stopped.")
            with suppress(queue.Empty):
                return self._idle.get_nowait()
            # Confined workers share one start-up. The others cannot fork, and start as needed.
            self._launch(max(self.jobs - len(self._channels), 1) if self._confined else 1)
            return self._idle.get_nowait()

    def _retire(self, channel: Channel) -> None:
        with self._lock:
            self._channels.discard(channel)
            channel.close()

    def _launch(self, count: int) -> None:
        if self._confined and not confinement.available():
            raise Refusal(confinement.WAYS_ON)
        ours, theirs = [], []
        for _ in range(count):
            (jobs, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
            ours.append(Channel(from_worker, to_worker, Done | Failed))
            theirs += [jobs, replies]
        mode = "confined" if self._confined else "unconfined"
        inherited = {name: os.environ[name] for name in _INHERITED.split() if name in os.environ}
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, mode, *map(str, theirs[2:])],
            stdin=theirs[0],
            stdout=theirs[1],
            pass_fds=theirs[2:],
            env=inherited | _FIXED,
            start_new_session=True,  # Ctrl-C is for the command, which then hangs up
        )
        self._processes.append(process)
        for descriptor in theirs:
            os.close(descriptor)
        for channel in ours:
            self._channels.add(channel)
            with suppress(Closed):  # the first job finds out
                channel.send(self._setup)
            self._idle.put(channel)
