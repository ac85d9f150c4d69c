"""What one submission may use. `[limits]` in course.toml changes these."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from grader.errors import Refusal

Positive = Annotated[float, msgspec.Meta(gt=0)]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # Seconds are CPU seconds, so that a busy machine changes no grade.
    step_seconds: Positive = 10  # one statement of a cell, or one call from a check
    total_seconds: Positive = 180
    memory_mb: Positive = 1024
    disk_mb: Positive = 100
    files: Positive = 1000


def read_limits(path: Path) -> Limits:
    if not path.exists():
        return Limits()
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return msgspec.convert(settings.get("limits", {}), Limits)
    except ValueError as error:
        raise Refusal(f"{path}: {error}") from error
