"""What the pool and its workers say to each other."""

from typing import Protocol

from msgspec import Struct

from grader.records import Cell, Result


class Setup(Struct, tag=True):
    course: str
    seed: str
    secrets: list[str]


class Job(Struct, tag=True):
    notebook: str
    version: str
    cells: list[Cell]


class Done(Struct, tag=True):
    result: Result


class Failed(Struct, tag=True):
    message: str
    refused: bool  # the course or the machine is unfit, so trying again will not help


class Workers(Protocol):
    """Where a pool's jobs run: `LocalWorkers` or a `Cluster`."""

    slots: int  # how many jobs to hand over at once

    def start(self) -> None: ...
    def run(self, job: Job) -> Result: ...
    def stop(self) -> None: ...
    def close(self) -> None: ...
