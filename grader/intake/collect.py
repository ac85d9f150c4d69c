"""Turn notebooks, folders and zips into hand-ins, reading one file at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from grader.intake.attempt import choose
from grader.intake.files import File
from grader.intake.matching import Match, match
from grader.intake.notebook import Unreadable, check_size
from grader.intake.paths import as_download, list_paths
from grader.lms import named
from grader.lms.records import Envelope, Roster, Student


@dataclass(frozen=True)
class HandIn:
    student: str  # from the download alone, so a roster never changes it
    name: str
    file: str
    data: bytes = field(repr=False)
    time: datetime | None = None  # naive where the LMS names no zone
    late: bool = False  # the LMS's own marker
    lms: str = ""
    problem: str = ""  # why there is nothing to read


def collect(paths: Iterable[Path], roster: Roster | None = None) -> Iterator[HandIn]:
    """One hand-in for each notebook, and one for each attempt that holds none.

    Every path is listed first, so a bad one is refused before anything is graded.
    """
    with ExitStack() as stack:
        envelopes = list_paths(paths, stack)
        matches = match(roster, (e.sender for e, _ in envelopes)) if roster else {}
        for envelope, files in envelopes:
            blank = _addressed(envelope, matches.get(envelope.sender.id, Match()).student)
            try:
                if as_download(envelope, files):
                    raise Unreadable("This is a whole class's download. Grade it on its own.")
                chosen = choose(files, named(envelope.sender.lms))
            except Unreadable as error:
                yield replace(blank, file=files[0].path, problem=str(error))
                continue
            for file in chosen:
                yield _filled(blank, file)


def _addressed(envelope: Envelope, row: Student | None) -> HandIn:
    sender = envelope.sender
    worksheet = row if named(sender.lms).per_assignment else None
    return HandIn(
        student=sender.id,
        name=row.name if row and row.name != row.id else sender.name,
        file="",
        data=b"",
        time=worksheet.time if worksheet else envelope.time,
        late=worksheet.late if worksheet else envelope.late,
        lms=sender.lms,
    )


def _filled(blank: HandIn, file: File) -> HandIn:
    try:
        check_size(file.size)
        return replace(blank, file=file.path, data=file.read())
    except Unreadable as error:
        return replace(blank, file=file.path, problem=str(error))
