"""What may start an agent, as its code declares it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from studio.sdk.errors import RuleError
from studio.sdk.values import check_name, to_json


@dataclass(frozen=True)
class Trigger:
    kind: str
    value: str
    timezone: str = ""
    input: Any = None


def on_event(type: str) -> Trigger:
    """Start a run for each event of this type, with the event's payload as input."""
    return Trigger("event", check_name(type, "An event's type"))


def on_schedule(cron: str, timezone: str = "UTC", input: Any = None, *, tz: str | None = None) -> Trigger:
    """Once deployed, start a run with this input at each time of a cron line. `tz` means `timezone`."""
    if tz is not None and timezone not in ("UTC", tz):
        raise RuleError("timezone= and tz= are the same thing. Give one.")
    zone = check_name(timezone if tz is None else tz, "A time zone")
    return Trigger("schedule", check_name(cron, "A cron line"), zone, to_json(input, "A schedule's input"))


def on_webhook(name: str = "default") -> Trigger:
    """Once deployed, start a run for each signed POST to this webhook, with its JSON body as input."""
    return Trigger("webhook", check_name(name, "A webhook's name"))
