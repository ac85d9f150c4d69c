"""What an edit is, and the kinds of slip that edits undo."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from course_utils.checking.repair.syntax import Change

Slip = Literal[
    "axis",
    "brackets",
    "comparison",
    "constant",
    "discarded",
    "extra",
    "factor",
    "function",
    "in place",
    "indentation",
    "index",
    "label",
    "missing sign",
    "missing step",
    "name",
    "off by one",
    "operator",
    "option",
    "order",
    "shape",
    "sign",
    "small constant",
    "update",
]


@dataclass(frozen=True, eq=False)
class Edit:
    """One small change: the kind of slip that it undoes, the node to point at, and the change."""

    slip: Slip
    place: Any
    changes: list[Change]


Proposals = Iterator[tuple[Slip, Any]]  # each with the node to put in place of the present one
