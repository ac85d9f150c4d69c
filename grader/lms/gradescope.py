"""Gradescope: the zip from "Export Submissions". It has no gradebook file to fill in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.files import File, tidy
from grader.lms.base import LMS, Entries
from grader.lms.records import Envelope, Sender

METADATA = "submission_metadata.yml"


class Gradescope(LMS):
    """Gradescope's files: `submission_803/work.ipynb`. A YAML file says who sent it, and when."""

    name = "gradescope"
    entry = re.compile(r"(?P<prefix>submission_\d+)$")
    latest_only = True

    def envelopes(self, entries: Entries, files: list[File]) -> Iterator[tuple[Envelope, File]]:
        """Say who sent each entry and when. A group's files are yielded once for each member."""
        depth = min(file.parts.index(found.string) for file, found in entries)
        submissions = _read_metadata([file for file in files if len(file.parts) == depth + 1])
        for file, found in entries:
            folder = found["prefix"]
            senders, time = submissions.get(folder, ([], None))
            for sender in senders or [Sender(folder, folder, self.name)]:
                yield Envelope(sender, time), file


class Submitter(Struct, rename=lambda name: f":{name}"):
    """One member of a submission's group, as the metadata lists them."""

    name: str = ""
    sid: str = ""
    email: str = ""


class SubmissionMetadata(Struct, rename=lambda name: f":{name}"):
    """The part of a submission's metadata that grading needs."""

    submitters: list[Submitter] = []
    created_at: str = ""


def _read_metadata(files: list[File]) -> dict[str, tuple[list[Sender], datetime | None]]:
    """By folder name. `files` are those that lie beside the submissions' folders."""
    import yaml  # slow to import, and only this format needs it

    file = next((file for file in files if file.parts[-1] == METADATA), None)
    if file is None:
        return {}
    if file.size > limits.METADATA_BYTES:
        raise Refusal(f"{file.path} is over {limits.METADATA_BYTES // limits.MB} MB.")
    submissions = {}
    try:
        # One submission at a time: with every attempt's results, the whole is very large.
        for block in re.split(rb"(?m)^(?=submission_\d+:)", file.read())[1:]:
            # BaseLoader builds only strings, lists and dicts, so an id keeps its leading zeros.
            loaded = yaml.load(_wanted(block), yaml.BaseLoader)
            for folder, entry in msgspec.convert(loaded, dict[str, SubmissionMetadata]).items():
                submissions[folder] = _senders(entry), _time(entry.created_at)
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError):
        raise Refusal(f"{file.path} is damaged. Export the submissions again.") from None
    return submissions


def _wanted(block: bytes) -> bytes:
    """Without the results and the history, which are most of the text and slow to parse."""
    heading, *keys = re.split(rb"(?m)^(?=  :\w+:)", block)
    return heading + b"".join(k for k in keys if k.startswith((b"  :submitters", b"  :created_at")))


def _senders(entry: SubmissionMetadata) -> list[Sender]:
    people = [(tidy(p.sid or p.email), tidy(p.name)) for p in entry.submitters]
    return [Sender(id, name or id, Gradescope.name) for id, name in people if id]


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", text))
        return time if time.tzinfo else time.replace(tzinfo=UTC)  # as YAML defines it
    return None
