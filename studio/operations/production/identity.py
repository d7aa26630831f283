"""Which deployed agent is which of ours."""

from __future__ import annotations

import asyncio
import secrets
import subprocess
from functools import lru_cache
from typing import TYPE_CHECKING

from studio.errors import ConflictError
from studio.operations.caller import Caller
from studio.operations.registry import Request
from studio.runtime.vault import digest
from studio.target.deployments import name_taken
from studio.target.records import Deployment, Provenance

if TYPE_CHECKING:
    from studio.operations.workspace import Located, Workspace

LOCAL = "local"


class Targeted(Request):
    target: str = LOCAL
    """`local`, `prod` for the current target, or a target's id."""


class InProduction(Request):
    target: str = "prod"
    """`prod` for the current target, or a target's id."""


async def provenance_of(workspace: Workspace, located: Located) -> Provenance:
    origin = digest(workspace.home.keep("id", secrets.token_hex), await workspace.identify(located))
    remote = await asyncio.to_thread(_git_remote, located.project.root)
    return Provenance(
        origin, digest(remote) if remote else None, f"{located.project.name}/{located.agent.file}"
    )


async def is_ours(workspace: Workspace, target: str, located: Located, deployment: Deployment) -> bool:
    if matches := deployment.provenance.matches(await provenance_of(workspace, located)):
        workspace.targets.place(target, deployment.agent, located.project.id)
    return matches


async def deployed_name(caller: Caller, target: str, address: str) -> str:
    """The name that the agent at `address` has on the target, where that must not be another agent's."""
    workspace, located = caller.workspace, await caller.agent(address)
    name = located.agent.name
    deployment = (await workspace.targets.refresh(target)).get(name)
    if deployment is None:
        raise ConflictError(
            "not_deployed",
            f"{name!r} is not deployed to {workspace.targets.get(target).name}. Deploy it first.",
        )
    if not await is_ours(workspace, target, located, deployment):
        raise name_taken(name, deployment.provenance)
    return name


@lru_cache(maxsize=256)
def _git_remote(root: str) -> str | None:
    """The same for an SSH clone and an HTTPS one. `git config` runs none of a project's commands."""
    try:
        found = subprocess.run(
            ["git", "-C", root, "config", "--get", "remote.origin.url"], capture_output=True, text=True
        )
    except FileNotFoundError:
        return None
    return (
        found.stdout.strip().split("://")[-1].split("@")[-1].replace(":", "/").removesuffix(".git").lower()
        or None
    )
