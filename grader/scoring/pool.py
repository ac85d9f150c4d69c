"""Grade submissions side by side, on this machine's cores or on a Dask cluster."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from grader.course import Course
from grader.errors import Refusal
from grader.records import Cell, Result
from grader.scoring.jobs import Job, Setup, Workers
from grader.scoring.local import LocalWorkers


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
        self.course = course
        setup = Setup(str(course.root), seed, [str(path.resolve()) for path in secrets or []])
        self._workers: Workers
        if scheduler:
            from grader.scoring.cluster import Cluster  # Dask is optional, and slow to import

            self._workers = Cluster(scheduler, course, setup, confined)
        else:
            self._workers = LocalWorkers(setup, jobs or cores(), confined)
        self.jobs = jobs or self._workers.slots
        self._proved: set[str] = set()
        self._threads = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self) -> None:
        """Begin loading the libraries ahead of the first submission."""
        self._workers.start()

    def submit(self, notebook: str, cells: list[Cell]) -> Future[Result]:
        # Prose is never run, and with pasted pictures it can outgrow a message.
        cells = [c if c.kind == "code" else Cell(c.kind, c.source[:2000]) for c in cells]
        job = Job(notebook, self.course.assignments[notebook].version, cells)
        return self._threads.submit(self._workers.run, job)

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

    def close(self) -> None:
        """Cancel what is waiting, stop what is running, and end every process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.stop()
        self._threads.shutdown()
        self._workers.close()
