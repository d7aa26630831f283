"""How many runs go at once, and how long they are kept."""

from dataclasses import dataclass

from pydantic import Field

from studio.operations.on_target.registry import AgentName, KeyHolder, target_operation
from studio.operations.registry import Done, Nothing, Request


class SetConcurrency(AgentName):
    limit: int | None
    """None lifts the limit."""


class SetRetention(Request):
    days: float | None = Field(gt=0, le=36_500)
    """None keeps everything."""


@dataclass(frozen=True)
class Retention:
    days: float | None


@target_operation("PUT", "/api/deployments/concurrency", forwarded=True)
async def set_concurrency(holder: KeyHolder, request: SetConcurrency) -> Done:
    """Let at most this many of the agent's runs go at once. Others stay queued; paused ones do not count."""
    agent_id = holder.target.deployments.agent_id(request.agent)
    await holder.target.runtime.set_concurrency(agent_id, request.limit)
    return Done()


@target_operation("GET", "/api/retention", forwarded=True)
async def get_retention(holder: KeyHolder, request: Nothing) -> Retention:
    """For how many days the target keeps ended runs and receipts."""
    return Retention(holder.target.retention.days())


@target_operation("PUT", "/api/retention", forwarded=True)
async def set_retention(holder: KeyHolder, request: SetRetention) -> Retention:
    """Delete ended runs and receipts that are older than this, from the next hourly sweep on."""
    await holder.target.retention.set_days(request.days)
    return Retention(request.days)
