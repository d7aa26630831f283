"""A deployed agent's triggers, and the receipts of their deliveries."""

from typing import Any

from pydantic import Field

from studio.errors import InvalidError
from studio.operations.on_target.registry import AgentName, KeyHolder, target_operation
from studio.operations.registry import Done
from studio.runtime.arguments import checked_name, checked_payload
from studio.target.triggers.checks import check_schedule
from studio.target.triggers.records import FullReceipt, NewTrigger, Receipt, TriggerInfo, TriggerKind
from studio.worker.protocol import TriggerDefinition

DAY = 86_400


class AddTrigger(AgentName):
    kind: TriggerKind
    value: str
    """A cron line, a one-off's time in ISO 8601, an event's type or a webhook's name."""
    timezone: str = "UTC"
    """Of a cron line, or of a one-off's time that has no offset."""
    input: Any = None
    """For the runs of a schedule or a one-off."""


class OfAgent(AgentName):
    id: str


class PauseTrigger(OfAgent):
    paused: bool


class RotateSecret(OfAgent):
    overlap: float = Field(DAY, ge=0, le=30 * DAY)
    """For how many seconds the old secret goes on working."""


class ListReceipts(AgentName):
    trigger: str | None = None
    before: str | None = None
    """The id of the last receipt on the previous page."""
    limit: int = Field(50, ge=1, le=1000)


def agent_id(holder: KeyHolder, request: AgentName) -> int:
    return holder.target.deployments.agent_id(request.agent)


@target_operation("GET", "/api/triggers", forwarded=True)
async def list_triggers(holder: KeyHolder, request: AgentName) -> list[TriggerInfo]:
    """An agent's triggers, both those in its code and those that were added."""
    return holder.target.triggers.of(agent_id(holder, request))


@target_operation("POST", "/api/triggers", forwarded=True)
async def add_trigger(holder: KeyHolder, request: AddTrigger) -> NewTrigger:
    """Add a trigger to a deployed agent. A webhook's secret is shown this once."""
    target, pin = holder.target, holder.target.deployments.live(request.agent)
    given: TriggerDefinition = {
        "kind": request.kind,
        "value": checked_name(request.value, "A trigger's value"),
        "timezone": "",
        "input": checked_payload(request.input, "The input"),
    }
    if request.kind in ("schedule", "once"):
        given["timezone"] = request.timezone
        program, definition = await target.runtime.programs.load(pin)
        await check_schedule(target.runtime, program, definition["entry"], given)
    elif request.input is not None:
        raise InvalidError("invalid_request", "An event or a webhook brings its own input. Leave input out.")
    return await target.triggers.add(pin.agent_id, given)


@target_operation("PUT", "/api/triggers/{id}", forwarded=True)
async def pause_trigger(holder: KeyHolder, request: PauseTrigger) -> TriggerInfo:
    """Pause a trigger, or resume it. What it missed while paused never fires."""
    return await holder.target.triggers.set_paused(agent_id(holder, request), request.id, request.paused)


@target_operation("DELETE", "/api/triggers/{id}", forwarded=True)
async def remove_trigger(holder: KeyHolder, request: OfAgent) -> Done:
    """Remove a trigger that was added. Its receipts stay."""
    await holder.target.triggers.remove(agent_id(holder, request), request.id)
    return Done()


@target_operation("POST", "/api/triggers/{id}/rotate", forwarded=True)
async def rotate_secret(holder: KeyHolder, request: RotateSecret) -> NewTrigger:
    """Give a webhook a new secret, shown this once."""
    return await holder.target.triggers.rotate(agent_id(holder, request), request.id, request.overlap)


@target_operation("GET", "/api/receipts", forwarded=True)
async def list_receipts(holder: KeyHolder, request: ListReceipts) -> list[Receipt]:
    """What was delivered to an agent, newest first."""
    return await holder.target.receipts.page(
        agent_id(holder, request), request.trigger, request.before, request.limit
    )


@target_operation("GET", "/api/receipts/{id}", forwarded=True)
async def get_receipt(holder: KeyHolder, request: OfAgent) -> FullReceipt:
    """A receipt with its payload."""
    return holder.target.receipts.get(agent_id(holder, request), request.id)


@target_operation("POST", "/api/receipts/{id}/replay", forwarded=True)
async def replay_receipt(holder: KeyHolder, request: OfAgent) -> Receipt:
    """Start the agent's live revision with a receipt's payload, and give the new receipt."""
    return await holder.target.receipts.replay(agent_id(holder, request), request.id)
