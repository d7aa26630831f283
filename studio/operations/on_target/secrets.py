"""A deployed agent's secrets."""

from studio.operations.on_target.registry import AgentName, KeyHolder, target_operation
from studio.operations.registry import Done
from studio.runtime.records import Secret
from studio.target.records import SecretValues


class SaveSecrets(AgentName):
    secrets: SecretValues


class DeleteSecret(AgentName):
    name: str


@target_operation("GET", "/api/secrets")
async def list_secrets(holder: KeyHolder, request: AgentName) -> list[Secret]:
    """The names of an agent's secrets."""
    return holder.target.runtime.secrets.names(holder.target.deployments.agent_id(request.agent))


@target_operation("PUT", "/api/secrets")
async def save_secrets(holder: KeyHolder, request: SaveSecrets) -> Done:
    """Add or replace secrets. Each run gets them from its next start or resume."""
    agent_id = holder.target.deployments.agent_id(request.agent)
    await holder.target.runtime.secrets.save(agent_id, request.secrets.values, request.secrets.plain)
    return Done()


@target_operation("DELETE", "/api/secrets")
async def delete_secret(holder: KeyHolder, request: DeleteSecret) -> Done:
    """Delete one secret."""
    await holder.target.runtime.secrets.delete(
        holder.target.deployments.agent_id(request.agent), request.name
    )
    return Done()
