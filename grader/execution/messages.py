"""What the trusted side and a student's process say to each other. Replies are never trusted."""

import zlib

from msgspec import Struct

from course_utils.checking.observe import Outcome
from course_utils.checking.wire import Tree

OUT_OF_TIME = "OutOfTime"
CRASH = "Crash"


class CodeCell(Struct, frozen=True):
    number: int  # among all the notebook's cells, from 1
    source: str
    skippable: bool = False  # an illustration, unchanged


class Ready(Struct, frozen=True, tag=True):
    cpu: float  # seconds spent starting up, which are not the student's


class Step(Struct, frozen=True, tag=True):
    """A statement. Sent just before it runs, so that a crash can be placed."""

    cell: int
    index: int
    line: int


class Failure(Struct, frozen=True):
    step: Step
    error: str
    detail: str
    binds: list[str] = []  # the names that the statement would have defined


class Run(Struct, frozen=True, tag=True):
    cells: list[CodeCell]
    functions: list[str]
    variables: list[str]
    avoid: list[Step]  # these brought an earlier process down
    stubs: list[int] = []  # the exercises' cells that are still as they were released


class Binding(Struct, frozen=True):
    versions: int  # worth checking, best first; none if unanswered
    uses: list[str] = []  # the other exercises that it mentions


class Ran(Struct, frozen=True, tag=True):
    bindings: dict[str, Binding]
    failures: list[Failure]
    reordered: list[int]  # cells with a statement that worked only after the rest


class Selection(Struct, frozen=True):
    """Which answer is being checked, and under what conditions."""

    exercise: str
    version: int = 0
    ban: tuple[str, ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()  # (earlier exercise, its solution's source)


class Call(Struct, frozen=True, tag=True):
    number: int
    selection: Selection
    target: str | int  # a global name or a handle
    attribute: str | None
    arguments: Tree  # (args, kwargs), or None to read the value


class Reply(Struct, frozen=True, tag=True):
    number: int
    outcome: Outcome


Request = Run | Call
Response = Ready | Step | Ran | Reply


def filename(source: str) -> str:
    """What tracebacks call a cell. Not its number, so that compiled cells can be shared."""
    return f"<cell {zlib.crc32(source.encode()):08x}>"
