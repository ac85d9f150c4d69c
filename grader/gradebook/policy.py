"""Deadlines and the late policy: read from course.toml, and kept in the gradebook."""

import difflib
import math
import tomllib
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct

from grader.errors import Refusal

# Each key of [late], with its largest value and what it is in a teacher's words.
LATE_KEYS = {
    "percent_per_day": (100, "a number from 0 to 100, with no % sign"),
    "grace_minutes": (1_000_000, "a whole number of minutes, 0 or more"),
    "zero_after_days": (1_000_000, "a whole number of days, 0 or more"),
}


class LatePolicy(Struct, frozen=True):
    """What lateness costs: the `[late]` table of course.toml."""

    percent_per_day: float = 0
    grace_minutes: int = 0
    zero_after_days: int | None = None

    @property
    def costs(self) -> bool:
        """Whether lateness can cost anything."""
        return self.percent_per_day > 0 or self.zero_after_days is not None

    def days(self, handed_in: datetime | None, deadline: datetime | None) -> int:
        """Periods of 24 hours begun since the deadline, or 0 if either time is unknown."""
        if handed_in is None or deadline is None:
            return 0
        # In UTC: within one zone Python subtracts clock times, an hour out when clocks change.
        delay = handed_in.astimezone(UTC) - deadline.astimezone(UTC)
        if delay <= timedelta(minutes=self.grace_minutes):
            return 0
        return math.ceil(delay / timedelta(days=1))

    def percent(self, days: int) -> float:
        """The percentage of the earned points that is lost for this many days late."""
        if self.zero_after_days is not None and days > self.zero_after_days:
            return 100
        return min(100, days * self.percent_per_day)


class Policy(Struct, frozen=True):
    """A course's time zone, deadlines and late policy.

    text: the course.toml that it was read from.
    deadlines: by the notebook's full name.
    """

    text: str = ""
    timezone: str | None = None
    deadlines: dict[str, datetime] = {}
    late: LatePolicy = LatePolicy()

    @property
    def zone(self) -> tzinfo | None:
        """The course's time zone, if it names one."""
        return ZoneInfo(self.timezone) if self.timezone else None

    def deadline(self, notebook: str) -> datetime | None:
        """The class's deadline, on the course's clock."""
        due = self.deadlines.get(notebook)
        return due.astimezone(self.zone) if due and self.timezone else due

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


def parse_policy(text: str, full_name: Callable[[str], str], *, limits_apply: bool) -> Policy:
    """Read a course.toml, or raise a Refusal that names the slip.

    full_name: gives the notebook that the start of a name means.
    limits_apply: whether the file lies in a course, which reads its `[limits]`.
    """
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refusal(_syntax_slip(error)) from error
    _refuse_unknown(document, ("timezone", "deadlines", "late", "limits"), "at the top")
    if "limits" in document and not limits_apply:
        raise Refusal("[limits] apply only in your own copy of the course: see `grader init`.")
    timezone = _timezone(document.get("timezone"))
    policy = Policy(text, timezone, {}, _late_policy(_table(document, "late")))
    for key, value in _table(document, "deadlines").items():
        if key == "timezone":
            raise Refusal("Move the timezone line to the top, above [deadlines].")
        name = full_name(key)
        if name in policy.deadlines:
            raise Refusal(f"{name} has two deadlines. Remove one.")
        policy.deadlines[name] = policy.moment(value)
    return policy


def _syntax_slip(error: tomllib.TOMLDecodeError) -> str:
    return (
        f"It cannot be read: {error}. Each line is a [heading], or a key and a value, as in "
        '03 = 2026-10-05T17:00:00, timezone = "Europe/Paris" or percent_per_day = 10.'
    )


def _table(document: dict[str, Any], name: str) -> dict[str, Any]:
    table = document.get(name, {})
    if not isinstance(table, dict):
        example = "percent_per_day = 10" if name == "late" else "03 = 2026-10-05"
        raise Refusal(f"Write [{name}] on a line of its own, and below it, for example, {example}.")
    return table


def _late_policy(table: dict[str, Any]) -> LatePolicy:
    _refuse_unknown(table, LATE_KEYS, "under [late]")
    for key, value in table.items():
        most, meaning = LATE_KEYS[key]
        kinds = (int, float) if key == "percent_per_day" else (int,)
        if type(value) not in kinds or not 0 <= value <= most:
            raise Refusal(f"Under [late], {key} must be {meaning}, not {value!r}.")
    return LatePolicy(**table)


def _refuse_unknown(table: dict[str, Any], known: Iterable[str], where: str) -> None:
    for key in table.keys() - set(known):
        close = difflib.get_close_matches(key, list(known), n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
        raise Refusal(f"{key} means nothing {where}. {advice}")


def _timezone(name: object) -> str | None:
    if name is None:
        return None
    try:
        return ZoneInfo(str(name)).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f'{name!r} is no time zone. Use a name such as "America/New_York".') from None
