"""Turn notebooks, folders and zips into hand-ins, reading one file at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice, starmap, takewhile
from pathlib import Path

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.attempt import choose
from grader.intake.files import File, in_folder, in_zip, on_disk, open_zip, tidy
from grader.intake.layouts import Envelope, is_a_class, prefix_of, recognise, sort_by_sender, stem
from grader.intake.matching import Match, Sender, match
from grader.intake.notebook import Unreadable, check_size
from grader.intake.roster import Roster

Envelopes = list[tuple[Envelope, list[File]]]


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
    question: str = ""  # for staff, about who this is
    roster_ids: tuple[str, ...] = ()  # the rows that this may be; several for namesakes

    @property
    def prefix(self) -> str:
        """The LMS's part of the file's name, which returned feedback must repeat."""
        return prefix_of(self.file, self.lms)


def collect(paths: Iterable[Path], roster: Roster | None = None) -> Iterator[HandIn]:
    """One hand-in for each notebook, and one for each attempt that holds none.

    Every path is listed first, so a bad one is refused before anything is graded.
    """
    with ExitStack() as stack:
        envelopes = _list_all(list(paths), stack)
        matches = match(roster, (e.sender for e, _ in envelopes)) if roster else {}
        for envelope, files in envelopes:
            blank = _addressed(envelope, matches.get(envelope.sender.id, Match()))
            try:
                if _as_download(envelope, files):
                    raise Unreadable("This is a whole class's download. Grade it on its own.")
                chosen = choose(files)
            except Unreadable as error:
                yield replace(blank, file=files[0].path, problem=str(error))
                continue
            for file in chosen:
                yield _filled(blank, file)


def _list_all(paths: list[Path], stack: ExitStack) -> Envelopes:
    envelopes: Envelopes = []
    loose = []
    for path in dict.fromkeys(paths):
        try:
            if path.is_dir():
                envelopes += _list(path, in_folder(path), zipped=False)
            elif path.resolve(strict=True) and path.suffix.lower() == ".zip":
                envelopes += _list(path, in_zip(stack.enter_context(open_zip(path))), zipped=True)
            else:
                loose.append(path)
        except Unreadable as error:
            raise Refusal(f"{path}: {error} Download it again.") from None
        except OSError as error:
            raise Refusal(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    return envelopes + _list_loose(loose)


def _list(path: Path, listing: Iterator[File], zipped: bool) -> Envelopes:
    files = list(islice(listing, limits.DOWNLOAD_FILES + 1))
    if len(files) > limits.DOWNLOAD_FILES:
        raise Refusal(f"{path} holds over {limits.DOWNLOAD_FILES:,} files. Grade it in parts.")
    if zipped and sum(min(f.size, limits.HAND_IN_BYTES) for f in files) > limits.DOWNLOAD_BYTES:
        limit = limits.DOWNLOAD_BYTES // limits.MB
        raise Refusal(f"{path} unpacks to over {limit:,} MB. Grade it in parts.")
    envelopes = list(sort_by_sender(files, zipped).items())
    if not envelopes:
        raise Refusal(f"{path} holds no notebooks.")
    # A folder of downloads. Among students' own files, names like these must not be believed.
    downloads = list(takewhile(bool, starmap(_as_download, envelopes)))
    return list(chain(*downloads)) if len(downloads) == len(envelopes) else envelopes


def _as_download(envelope: Envelope, files: list[File]) -> Envelopes:
    if envelope.sender.lms:
        return []
    if len(files) == 1 and files[0].has_suffix(".zip") and files[0].size <= limits.HAND_IN_BYTES:
        with suppress(Unreadable):
            files = files[0].unzipped()
    return list(sort_by_sender(files, zipped=True).items()) if is_a_class(files) else []


def _list_loose(paths: list[Path]) -> Envelopes:
    """Files named one by one. In `*/hw3.ipynb`, it is the folders that name the students."""
    files = [on_disk(path.resolve(), (path.name,)) for path in paths]
    if recognise(files)[0]:
        return list(sort_by_sender(files, zipped=False).items())
    by_folder = len({stem(path.name) for path in paths}) < len(
        {p.with_name(stem(p.name)) for p in paths}
    )
    envelopes = []
    for path, file in zip(paths, files):
        name = tidy(path.absolute().parent.name) if by_folder else stem(file.path)
        parts = (name, *file.parts) if by_folder else file.parts
        envelopes.append((Envelope(Sender(name, name)), [replace(file, parts=parts)]))
    return envelopes


def _addressed(envelope: Envelope, found: Match) -> HandIn:
    sender, row = envelope.sender, found.student
    worksheet = row if sender.lms == "moodle" else None
    return HandIn(
        student=sender.id,
        name=row.name if row and row.name != row.id else sender.name,
        file="",
        data=b"",
        time=worksheet.time if worksheet else envelope.time,
        late=worksheet.late if worksheet else envelope.late,
        lms=sender.lms,
        question=found.question,
        roster_ids=tuple(candidate.id for candidate in found.candidates),
    )


def _filled(blank: HandIn, file: File) -> HandIn:
    try:
        check_size(file.size)
        return replace(blank, file=file.path, data=file.read())
    except Unreadable as error:
        return replace(blank, file=file.path, problem=str(error))
