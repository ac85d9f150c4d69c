"""Turn notebooks, folders and zips into hand-ins, reading one file at a time."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.attempt import split_attempt
from grader.intake.beside import FilesBeside
from grader.intake.files import File, in_folder
from grader.intake.notebook import Unreadable, check_size
from grader.intake.paths import LOOSE, as_download, list_paths
from grader.lms import named
from grader.lms.records import Envelope, Sender


class HandIn(Struct, frozen=True):
    """One notebook that a student handed in, or the reason why their attempt holds none.

    sender: who sent it, from the download alone.
    time: when, if the download says. It is naive where the LMS names no zone.
    late: whether the LMS marks it as late.
    problem: why there is nothing to read.
    beside: the files that came with the notebook, by their paths relative to it.
    named_by_file: the sender's id is merely this file's name, as for `homework.ipynb`.
    download: which of the teacher's downloads it came from.
    """

    sender: Sender
    file: str
    data: bytes
    time: datetime | None = None
    late: bool = False
    problem: str = ""
    beside: dict[str, bytes] = {}
    named_by_file: bool = False
    download: str = LOOSE

    @property
    def loose(self) -> bool:
        """Whether the teacher named this very file, rather than a folder or a zip."""
        return self.download == LOOSE


def collect(
    paths: Iterable[Path], notebooks: Collection[str] = (), students: Collection[str] = ()
) -> Iterator[HandIn]:
    """One hand-in for each notebook, and one for each attempt that holds none.

    Every path is listed first, so a bad one is refused before anything is graded. `notebooks` and
    `students` are as for `list_paths`.
    """
    with ExitStack() as stack:
        for download, envelopes in list_paths(paths, stack, notebooks, students).items():
            for envelope, files in envelopes:
                yield from _hand_ins(envelope, files, download)


def collect_one(folder: Path) -> Iterator[HandIn]:
    """The hand-ins in a folder that is known to hold one student's files, whatever their names."""
    if files := list(in_folder(folder)):
        yield from _hand_ins(Envelope(Sender(folder.name, folder.name)), files, str(folder))


def _hand_ins(envelope: Envelope, files: list[File], download: str) -> Iterator[HandIn]:
    lms = named(envelope.sender.lms)
    blank = HandIn(
        envelope.sender,
        file=files[0].path,
        data=b"",
        time=envelope.time,
        late=envelope.late,
        named_by_file=envelope.named_by_file,
        download=download,
    )
    try:
        if as_download(envelope, files):
            raise Unreadable("This is a whole class's download. Grade it on its own.")
        chosen, rest = split_attempt(files, lms)
    except Unreadable as error:
        yield replace(blank, problem=str(error))
        return
    companions = FilesBeside(rest, lms)
    for file in chosen:
        try:
            check_size(file.size)
            data = file.read()
        except Unreadable as error:
            yield replace(blank, file=file.path, problem=str(error))
        else:
            yield replace(blank, file=file.path, data=data, beside=companions.beside(file, data))
