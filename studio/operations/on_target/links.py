"""A deployed agent's App Links."""

from pydantic import Field

from studio.errors import InvalidError
from studio.operations.on_target.registry import AgentName, KeyHolder, target_operation
from studio.operations.on_target.triggers import OfAgent, agent_id
from studio.operations.registry import Done
from studio.target.links.records import Link, Provider


class PublishLink(AgentName):
    title: str | None = None
    """By default, the agent's name."""
    per_minute: int = Field(30, ge=1, le=100_000)
    """How many times a minute its form may be sent, by all visitors together."""


class WhichHook(OfAgent):
    provider: Provider


class SetHookSecret(WhichHook):
    secret: str = Field(max_length=4096, repr=False)


@target_operation("GET", "/api/links", forwarded=True)
async def list_links(holder: KeyHolder, request: AgentName) -> list[Link]:
    """An agent's App Links."""
    return holder.target.links.of(agent_id(holder, request))


@target_operation("POST", "/api/links", forwarded=True)
async def publish_link(holder: KeyHolder, request: PublishLink) -> Link:
    """Publish a deployed agent as a page, at an address that cannot be guessed."""
    pin = holder.target.deployments.live(request.agent)
    return await holder.target.links.publish(pin.agent_id, request.title or pin.agent, request.per_minute)


@target_operation("DELETE", "/api/links/{id}", forwarded=True)
async def revoke_link(holder: KeyHolder, request: OfAgent) -> Done:
    """End a link for good, with its results and hooks. Its runs and receipts stay."""
    await holder.target.links.revoke(agent_id(holder, request), request.id)
    return Done()


@target_operation("PUT", "/api/links/{id}/hooks", forwarded=True)
async def set_hook_secret(holder: KeyHolder, request: SetHookSecret) -> Link:
    """Turn a hook on with its provider's signing secret, which is never shown again."""
    if not (secret := request.secret.strip()):
        raise InvalidError("invalid_secret", "The signing secret is empty. Copy it from the provider.")
    return await holder.target.links.set_secret(
        agent_id(holder, request), request.id, request.provider, secret
    )


@target_operation("DELETE", "/api/links/{id}/hooks", forwarded=True)
async def remove_hook_secret(holder: KeyHolder, request: WhichHook) -> Link:
    """Turn a hook off, and forget its secret."""
    return await holder.target.links.set_secret(agent_id(holder, request), request.id, request.provider, None)
