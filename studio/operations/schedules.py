"""What a cron line means. It needs no agent and no target."""

import itertools
import time
from dataclasses import dataclass

from pydantic import Field

from studio.operations.caller import Caller
from studio.operations.registry import Request, operation
from studio.target.triggers import timing

_YEAR_3000 = 32_503_680_000


class PreviewSchedule(Request):
    cron: str
    timezone: str = "UTC"
    count: int = Field(5, ge=1, le=100)
    after: float | None = Field(None, ge=0, le=_YEAR_3000)
    """By default, now."""


@dataclass(frozen=True)
class SchedulePreview:
    label: str
    fires: list[float]


@operation("POST", "/api/schedules/preview")
async def preview_schedule(caller: Caller, request: PreviewSchedule) -> SchedulePreview:
    """A cron line in words, and when it would next fire."""
    schedule, after = (
        (request.cron, request.timezone),
        time.time() if request.after is None else request.after,
    )
    timing.require_a_fire("schedule", *schedule, after)
    fires = itertools.islice(timing.fires(*schedule, after), request.count)
    return SchedulePreview(timing.in_words("schedule", *schedule), list(fires))
