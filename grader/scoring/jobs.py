"""What the pool and its workers say to each other."""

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
