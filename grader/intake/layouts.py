"""Recognise which LMS a download came from, and sort its files by who sent them."""

from grader.intake.files import File
from grader.lms import LMS, PLAIN, SYSTEMS, plain
from grader.lms.records import Envelope


def recognise(files: list[File]) -> tuple[LMS, int]:
    """The LMS whose pattern most names follow, and how many folders wrap its download."""
    for depth in range(max((len(file.parts) for file in files), default=0)):
        names = {name: _system_of(name) for name in {file.parts[depth] for file in files}}
        # Past an enclosing folder there may be a roster or a README, but no one's work.
        work = [f for f in files if names[f.parts[depth]] is not PLAIN or plain.is_work(f, depth)]
        votes = [names[name] for name in {file.parts[depth] for file in work}]
        for lms in SYSTEMS:
            lead = 2 * votes.count(lms) - len(votes)
            if lms in votes and (lead > 0 or lead == 0 and not lms.entry_is_loose):
                return lms, depth
        if len(votes) != 1:
            break
        files = [file for file in work if len(file.parts) > depth + 1]
    return PLAIN, 0


def sort_by_sender(files: list[File], zipped: bool) -> dict[Envelope, list[File]]:
    """Group a download's files by student and attempt."""
    lms, depth = recognise(files)
    if lms is PLAIN:
        depth = plain.enclosing_folders(files, zipped)
    names = [(f, lms.entry.match(f.parts[depth])) for f in files if len(f.parts) > depth]
    entries = [(file, found) for file, found in names if found]
    envelopes: dict[Envelope, list[File]] = {}
    for envelope, file in lms.envelopes(entries, [file for file, _ in names]):
        envelopes.setdefault(envelope, []).append(file)
    return envelopes | plain.by_own_names([file for file, found in names if not found], depth)


def is_a_class(files: list[File]) -> bool:
    """Whether files that seemed to be one student's are an LMS's download for several."""
    lms, _ = recognise(files)
    return len({lms.fields(file.path).get("prefix") for file in files} - {None}) > 1


def _system_of(name: str) -> LMS:
    return next((lms for lms in SYSTEMS if lms.entry.match(name)), PLAIN)
