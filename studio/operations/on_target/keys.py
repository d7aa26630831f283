"""API keys."""

from studio.operations.on_target.registry import KeyHolder, target_operation
from studio.operations.registry import Done, Nothing, Request
from studio.target.records import ApiKey, NewKey


class CreateRunKey(Request):
    name: str


class KeyId(Request):
    id: str


@target_operation("GET", "/api/keys", forwarded=True)
async def list_keys(holder: KeyHolder, request: Nothing) -> list[ApiKey]:
    """The target's keys, without their values."""
    return holder.target.keys.all()


@target_operation("POST", "/api/keys", forwarded=True)
async def create_run_key(holder: KeyHolder, request: CreateRunKey) -> NewKey:
    """Make a run-only key. Deploy keys are made on the server itself."""
    return await holder.target.keys.create(request.name, "run")


@target_operation("DELETE", "/api/keys/{id}", forwarded=True)
async def revoke_key(holder: KeyHolder, request: KeyId) -> Done:
    """Revoke a key, on every server at once."""
    await holder.target.keys.revoke(request.id)
    return Done()
