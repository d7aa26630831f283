"""An agent's secrets. Values go in and never come out."""

from dataclasses import dataclass

from studio.operations.caller import Caller
from studio.operations.registry import Done, Request, operation
from studio.runtime.dotenv_text import parse_dotenv
from studio.runtime.records import Secret
from studio.runtime.secret_rules import is_maskable


class AgentAddress(Request):
    agent: str


class SecretName(AgentAddress):
    name: str


class SetSecret(SecretName):
    value: str
    plain: bool = False
    """Plain configuration, which is not masked."""


class DotenvText(AgentAddress):
    text: str


class ImportSecrets(DotenvText):
    plain: list[str] = []  # noqa: RUF012 - pydantic copies defaults.
    """The names whose values are plain configuration."""


@dataclass(frozen=True)
class PreviewedSecret:
    name: str
    replaces: bool
    short: bool
    """Under 8 characters, so it will not be masked."""


@dataclass(frozen=True)
class Imported:
    names: list[str]


@operation("GET", "/api/secrets")
async def list_secrets(caller: Caller, request: AgentAddress) -> list[Secret]:
    """The names of an agent's secrets."""
    agent = await caller.workspace.identify(await caller.agent(request.agent))
    return caller.workspace.runtime.secrets.names(agent)


@operation("PUT", "/api/secrets")
async def set_secret(caller: Caller, request: SetSecret) -> Done:
    """Add or replace one secret."""
    agent = await caller.workspace.identify(await caller.agent(request.agent))
    plain = [request.name] if request.plain else []
    await caller.workspace.runtime.secrets.save(agent, {request.name: request.value}, plain)
    return Done()


@operation("DELETE", "/api/secrets")
async def delete_secret(caller: Caller, request: SecretName) -> Done:
    """Delete one secret."""
    agent = await caller.workspace.identify(await caller.agent(request.agent))
    await caller.workspace.runtime.secrets.delete(agent, request.name)
    return Done()


@operation("POST", "/api/secrets/preview")
async def preview_secrets(caller: Caller, request: DotenvText) -> list[PreviewedSecret]:
    """What importing the text of a `.env` file would do. Nothing is saved."""
    known = {secret.name for secret in await list_secrets(caller, request)}
    values = parse_dotenv(request.text)
    return [PreviewedSecret(name, name in known, not is_maskable(value)) for name, value in values.items()]


@operation("POST", "/api/secrets/import")
async def import_secrets(caller: Caller, request: ImportSecrets) -> Imported:
    """Save every value in the text of a `.env` file, or none if a line is wrong."""
    agent = await caller.workspace.identify(await caller.agent(request.agent))
    values = parse_dotenv(request.text)
    await caller.workspace.runtime.secrets.save(agent, values, request.plain)
    return Imported(list(values))
