"""What the pool and its workers say to each other."""

from typing import Any, Protocol

from msgspec import Struct

from grader.course.limits import Limits
from grader.records import Result, Submission


class Setup(Struct, tag=True):
    """A worker's first message: the seed of the hidden checks, and the paths to keep unreadable."""

    seed: str
    secrets: list[str]


class Job(Struct, tag=True):
    """One submission, and the assignment to grade it by.

    master: the path of the master notebook, with its checks and data around it.
    version: the assignment's version, by which a worker notices that the files have changed.
    settings: its limits. As a `Limits`, 10 would arrive as 10.0, and change the version.
    needs_whole_stack: false if NumPy, pandas and matplotlib are all that is worth loading ahead.
    """

    master: str
    version: str
    settings: dict[str, int | float]
    submission: Submission
    needs_whole_stack: bool = True

    @property
    def limits(self) -> Limits:
        """The assignment's limits."""
        settings: dict[str, Any] = self.settings
        return Limits(**settings)


class Done(Struct, tag=True):
    """The reply to a job that was graded."""

    result: Result


class Failed(Struct, tag=True):
    """The reply to a job that could not be graded, through no fault of the student."""

    message: str
    refused: bool  # the course or the machine is unfit, so trying again will not help


class Workers(Protocol):
    """Where a pool's jobs run: `LocalWorkers` or a `Cluster`."""

    slots: int  # how many jobs to hand over at once

    def start(self) -> None:
        """Begin loading the libraries ahead of the first job."""

    def run(self, job: Job) -> Result:
        """Grade one job, and wait for the result."""

    def stop(self) -> None:
        """Tell the workers to end, which makes the calls of `run` that are waiting fail."""

    def close(self) -> None:
        """Stop the workers and wait until they have gone."""
