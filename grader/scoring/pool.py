"""Grade submissions side by side, on this machine's cores or on a Dask cluster."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from msgspec.structs import asdict, replace

from grader.course import Assignment, Course
from grader.course.tested.assignment import CellAssignment
from grader.errors import Refusal
from grader.records import Cell, Result, Submission
from grader.scoring.cell_libraries import needs_whole_stack
from grader.scoring.jobs import Job, Setup, Workers
from grader.scoring.local import LocalWorkers


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Grades submissions of any assignments side by side. Its processes start on first use.

    seed: decides the inputs of the hidden checks.
    jobs: how many to grade at once. By default, one for each core.
    confined: whether students' code is shut in. Without it, that code has the user's rights.
    secrets: files and folders that students must not read, besides the assignment's own.
    scheduler: the address of a Dask scheduler, to grade on its workers.

        with Pool(seed, secrets=[Path("grading")]) as pool:
            pool.prove(assignment)
            result = pool.submit(assignment, Submission(cells)).result()
    """

    def __init__(
        self,
        seed: str,
        jobs: int | None = None,
        confined: bool = True,
        secrets: list[Path] | None = None,
        scheduler: str | None = None,
    ) -> None:
        setup = Setup(seed, [str(path.resolve()) for path in secrets or []])
        self._workers: Workers
        if scheduler:
            from grader.scoring.cluster import Cluster  # Dask is optional, and slow to import

            self._workers = Cluster(scheduler, setup, confined)
        else:
            self._workers = LocalWorkers(setup, jobs or cores(), confined)
        self.jobs = jobs or self._workers.slots
        self._proved: set[tuple[Path, str]] = set()
        self._threads = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self, course: Course | None = None) -> None:
        """Begin loading the libraries ahead of the first submission.

        If all the course's masters have test cells, it waits: the files say which are needed.
        """
        masters = course.assignments.values() if course else []
        if not (masters and all(isinstance(master, CellAssignment) for master in masters)):
            self._workers.start()

    def submit(self, assignment: Assignment, submission: Submission) -> Future[Result]:
        """Queue one submission. The future raises `GraderFault` or `Refusal` if it is ungraded."""
        # Prose is never run, and with pasted pictures it can be most of the file.
        cells = [
            cell if cell.kind == "code" else Cell(cell.kind, cell.source[:2000])
            for cell in submission.cells
        ]
        master, limits = str(assignment.path.absolute()), asdict(assignment.limits)
        whole = needs_whole_stack(assignment, submission)
        job = Job(master, assignment.version, limits, replace(submission, cells=cells), whole)
        return self._threads.submit(self._workers.run, job)

    def prove(self, assignment: Assignment) -> None:
        """Grade the solution as a student's would be, and refuse if it loses a mark."""
        edition = assignment.path, assignment.version
        if edition in self._proved:
            return
        result = self.submit(assignment, Submission(assignment.solution)).result()
        for name, exercise in result.exercises.items():
            if exercise.status != "correct":
                raise Refusal(
                    f"The solution to `{name}` in {assignment.name} does not earn full marks, so "
                    f"nobody was graded. {exercise.message} {' '.join(result.notes)}".strip()
                )
        self._proved.add(edition)

    def close(self) -> None:
        """Cancel what is waiting, stop what is running, and end every process."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.stop()
        self._threads.shutdown()
        self._workers.close()
