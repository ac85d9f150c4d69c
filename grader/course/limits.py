"""What one submission may use. `[limits]` in course.toml changes these."""

import math
import tomllib
from pathlib import Path

import msgspec

from grader.course.slips import suggest
from grader.errors import Refusal


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The limits on one submission. Seconds are CPU seconds, so a busy machine changes no grade."""

    step_seconds: float = 10  # one statement of a cell, or one call from a check
    total_seconds: float = 180
    memory_mb: float = 1024
    disk_mb: float = 100
    files: float = 1000


def read_limits(path: Path) -> Limits:
    """The `[limits]` of a course.toml, which need not exist. Raises Refusal if any is unsound."""
    if not path.exists():
        return Limits()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("limits", {})
    except ValueError as error:
        raise Refusal(f"{path}: {error}") from error
    if not isinstance(table, dict):
        raise Refusal(f"{path}: write [limits] on a line of its own, with the limits below it.")
    slips = []
    for key, value in table.items():
        if key not in Limits.__struct_fields__:
            slips.append(f"[limits] has no `{key}`. {suggest(key, Limits.__struct_fields__)}")
        elif type(value) not in (int, float) or not 0 < value < math.inf:
            slips.append(
                f"under [limits], `{key}` is {value!r}. Give a number above 0, with no quotes "
                f"or unit, as in {key} = {getattr(Limits(), key)}."
            )
    if slips:
        raise Refusal("\n".join(f"{path}: {slip}" for slip in slips))
    return msgspec.convert(table, Limits)
