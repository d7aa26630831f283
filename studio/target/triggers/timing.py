"""When cron lines and one-offs fire. The preview and the scheduler both ask here, so they agree."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from studio.errors import InvalidError
from studio.runtime.arguments import checked_name

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def fires(cron: str, timezone: str, after: float) -> Iterator[float]:
    for moment in _parsed(cron, datetime.fromtimestamp(after, _zone(timezone))):
        # From inside the hour that a clock change repeats, cronsim may give that hour's first pass.
        if moment.timestamp() > after:
            yield (after := moment.timestamp())


def next_fire(kind: str, value: str, timezone: str, after: float) -> float | None:
    if kind == "schedule":
        return next(fires(value, timezone, after), None)
    if kind == "once" and (at := _moment(value, timezone).timestamp()) > after:
        return at
    return None


def require_a_fire(kind: str, value: str, timezone: str, after: float) -> None:
    if next_fire(kind, value, timezone, after) is None:
        reason = "is in the past" if kind == "once" else "names no day that exists"
        raise InvalidError("invalid_schedule", f"{value!r} {reason}, so it would never fire.")


def in_words(kind: str, value: str, timezone: str) -> str:
    if kind == "schedule":
        return f"{_parsed(value, datetime.now(UTC)).explain()} ({timezone})"
    if kind == "once":
        return f"Once, at {_moment(value, timezone):%F %R} ({timezone})"
    return value


def _parsed(cron: str, start: datetime) -> CronSim:
    try:
        return CronSim(_NICKNAMES.get(checked_name(cron, "A cron line"), cron), start)
    except CronSimError as error:
        message = (
            f"{cron!r} is not a cron line: {str(error).lower()}. "
            "Give minute, hour, day, month and weekday, such as '0 9 * * MON'."
        )
        raise InvalidError("invalid_schedule", message) from None


def _moment(text: str, timezone: str) -> datetime:
    zone = _zone(timezone)
    try:
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC).astimezone(zone)
    except (ValueError, OverflowError):
        message = f"{text!r} is not a time. Give one such as 2030-01-31T09:00."
        raise InvalidError("invalid_schedule", message) from None


def _zone(name: str) -> ZoneInfo:
    try:
        if name != "localtime":  # It would differ from one server to the next.
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    raise InvalidError("invalid_schedule", f"{name!r} is not a time zone. Give one such as Europe/Paris.")
