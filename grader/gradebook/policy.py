"""Deadlines and the late policy, from course.toml."""

import math
import tomllib
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from grader.course import Course
from grader.errors import Refusal


class Late(Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    grace_minutes: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    zero_after_days: Annotated[int, Meta(ge=0)] | None = None

    @property
    def costs(self) -> bool:
        return self.percent_per_day > 0 or self.zero_after_days is not None

    def days(self, handed_in: datetime, deadline: datetime) -> int:
        """Periods of 24 hours begun since the deadline."""
        # In UTC: within one zone Python subtracts clock times, an hour out when clocks change.
        delay = handed_in.astimezone(UTC) - deadline.astimezone(UTC)
        if delay <= timedelta(minutes=self.grace_minutes):
            return 0
        return math.ceil(delay / timedelta(days=1))

    def percent(self, days: int) -> float:
        if self.zero_after_days is not None and days > self.zero_after_days:
            return 100
        return min(100, days * self.percent_per_day)


class CourseToml(Struct, forbid_unknown_fields=True):
    timezone: str | None = None
    deadlines: dict[str, Any] = {}
    late: Late = Late()
    limits: dict[str, Any] = {}  # read by the course


class Policy(Struct, frozen=True):
    zone: tzinfo | None = None
    deadlines: dict[str, datetime] = {}
    late: Late = Late()

    def moment(self, value: object) -> datetime:
        """A deadline as a teacher gives it. A day alone means the end of that day."""
        if isinstance(value, str):
            try:
                value = (datetime if len(value) > 10 else date).fromisoformat(value)
            except ValueError:
                raise Refusal(f"Write {value!r} as 2026-10-05 or 2026-10-05T17:00.") from None
        if not isinstance(value, date):
            raise Refusal(f"{value} has no date. Write 2026-10-05 or 2026-10-05T17:00:00.")
        if not 2000 <= value.year < 3000:
            raise Refusal(f"{value} is no likely deadline. Check its year.")
        when = value if isinstance(value, datetime) else datetime.combine(value, time.max)
        if when.tzinfo is None and self.zone is None:
            raise Refusal(
                f'{value} has no time zone. Put one, such as timezone = "Europe/Paris", at the '
                "top of course.toml, or give an offset: 2026-10-05T17:00:00+02:00."
            )
        return when if when.tzinfo else when.replace(tzinfo=self.zone)

    def local(self, stored: str, notebook: str | None) -> datetime:
        """A stored time on the course's clock. Some LMSs give clock times with no zone."""
        when, deadline = datetime.fromisoformat(stored), self.deadlines.get(notebook or "")
        zone = self.zone or (deadline.tzinfo if deadline else UTC)
        return when.astimezone(zone) if when.tzinfo else when.replace(tzinfo=zone)


def read_policy(path: Path, course: Course) -> Policy:
    if not path.exists():
        return Policy()
    try:
        settings = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), CourseToml)
        if settings.limits and path.parent != course.root:
            raise Refusal("[limits] apply only in your own copy of the course: see `grader init`.")
        policy = Policy(_zone(settings.timezone), late=settings.late)
        for key, value in settings.deadlines.items():
            name = course.assignment(key).name
            if name in policy.deadlines:
                raise Refusal(f"{name} has two deadlines. Remove one.")
            policy.deadlines[name] = policy.moment(value)
    except (ValueError, msgspec.ValidationError, Refusal) as error:
        raise Refusal(f"{path}: {error}") from error
    return policy


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f'{name!r} is no time zone. Use a name such as "America/New_York".') from None
