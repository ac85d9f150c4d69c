"""Who made each submission in a Gradescope export, and when."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from grader.errors import Refusal
from grader.intake import limits
from grader.intake.files import File, tidy
from grader.intake.matching import Sender

METADATA = "submission_metadata.yml"


class Submitter(Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class Submission(Struct, rename=lambda name: f":{name}"):
    submitters: list[Submitter] = []
    created_at: str = ""


def read_metadata(files: list[File]) -> dict[str, tuple[list[Sender], datetime | None]]:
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
            for folder, entry in msgspec.convert(loaded, dict[str, Submission]).items():
                submissions[folder] = _senders(entry), _time(entry.created_at)
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError):
        raise Refusal(f"{file.path} is damaged. Export the submissions again.") from None
    return submissions


def _wanted(block: bytes) -> bytes:
    """Without the results and the history, which are most of the text and slow to parse."""
    heading, *keys = re.split(rb"(?m)^(?=  :\w+:)", block)
    return heading + b"".join(k for k in keys if k.startswith((b"  :submitters", b"  :created_at")))


def _senders(entry: Submission) -> list[Sender]:
    people = [(tidy(p.sid or p.email), tidy(p.name)) for p in entry.submitters]
    return [Sender(id, name or id, "gradescope") for id, name in people if id]


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", text))
        return time if time.tzinfo else time.replace(tzinfo=UTC)  # as YAML defines it
    return None
