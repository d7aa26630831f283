"""What a target shows of its triggers and their deliveries. Times are Unix seconds."""

from dataclasses import dataclass
from typing import Any, Literal

from studio.runtime.records import RunStatus

TriggerKind = Literal["schedule", "once", "event", "webhook"]
ReceiptKind = Literal["schedule", "once", "event", "webhook", "github", "stripe", "slack"]


@dataclass(frozen=True)
class TriggerBrief:
    kind: TriggerKind
    label: str
    """For people, such as "At 09:00 on Monday (UTC)", an event's type or a webhook's name."""
    paused: bool
    next_fire: float | None


@dataclass(frozen=True)
class TriggerInfo(TriggerBrief):
    id: str
    value: str
    """A cron line, a one-off's time, an event's type or a webhook's name."""
    timezone: str | None
    input: Any
    in_code: bool
    """The live revision declares it, so it can be paused but not removed."""
    path: str | None
    """A webhook's address, after the target's URL."""
    has_secret: bool
    """A webhook declared in code has none, and refuses every delivery, until it is first rotated."""
    old_secret_until: float | None
    """Until when the secret before the last rotation still works."""
    created_at: float


@dataclass(frozen=True)
class NewTrigger(TriggerInfo):
    secret: str | None
    """A webhook's signing secret, shown this once."""


@dataclass(frozen=True)
class Receipt:
    id: str
    kind: ReceiptKind
    label: str
    trigger: str | None
    link: str | None
    run: str | None
    """None for a Slack event that no agent listened for."""
    run_status: RunStatus | None
    """Also None once the run has been deleted."""
    replay_of: str | None
    received_at: float


@dataclass(frozen=True)
class FullReceipt(Receipt):
    payload: Any


@dataclass(frozen=True)
class Accepted:
    """The answer to a sender."""

    outcome: Literal["matched", "unmatched", "duplicate", "ignored"]
    runs: list[str]
