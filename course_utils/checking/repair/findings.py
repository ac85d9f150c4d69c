"""What a search for edits reports. It crosses from the student's process, so it is plain data."""

from dataclasses import dataclass

from course_utils.checking.observe import Outcome
from course_utils.checking.repair.edits.edit import Slip
from course_utils.checking.repair.flaws import Flaw

MAX_RIVALS = 2


@dataclass(frozen=True)
class Place:
    """A stretch of a cell. Lines count from 1 and columns are UTF-8 offsets, as in `ast`.

    function_line: the line on which the function around it starts.
    """

    file: str
    function_line: int
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Suspect:
    """Where an edit was made, and the kind of slip that it undoes.

    The edit itself is not kept, for the student is to find it.

    repeated: whether the edit was also made wherever the same expression recurs.
    """

    slip: Slip
    place: Place
    repeated: bool = False


@dataclass(frozen=True)
class Repair:
    """An edit that helps.

    outcomes: what the edited function does on each public example. If some are still wrong, they
        are those of a known mistake, or are simply related to the right ones.
    rivals: other edits with the very same effect. The examples cannot tell which one undoes the
        student's slip, and which ones only make up for it.
    is_confirmed: false if the edit may only have turned one slip into another. Then the place is
        at fault, but the kind of slip is unknown.
    """

    suspect: Suspect
    outcomes: list[Outcome]
    rivals: tuple[Suspect, ...] = ()
    is_confirmed: bool = True


@dataclass(frozen=True)
class Findings:
    """What a search learnt: a helpful edit, and the parameters that the answer never reads.

    flaw: one that shows in the code, and its place.
    asymmetry: the clause of a symmetry that the answer breaks, and the example on which it does.
    """

    repair: Repair | None = None
    unused: tuple[str, ...] = ()
    flaw: tuple[Flaw, Place] | None = None
    asymmetry: tuple[str, int] | None = None
