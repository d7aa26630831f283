"""Where a project's agents stand in production."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from studio.errors import StudioError
from studio.operations.caller import Caller
from studio.operations.production.identity import InProduction, is_ours
from studio.operations.production.records import TargetInfo
from studio.operations.registry import operation
from studio.runtime.once import detached
from studio.target.records import Deployment

if TYPE_CHECKING:
    from studio.operations.workspace import Located, Workspace

REFRESH_PATIENCE = 1.5


class ProjectOnTarget(InProduction):
    id: str


@dataclass(frozen=True)
class Standing:
    agent: str
    """Its id on the map."""
    state: Literal["draft", "deployed", "changed", "taken"]
    """`changed`: the working copy is not the live revision. `taken`: the name is another agent's there."""
    deployment: Deployment


@dataclass(frozen=True)
class Standings:
    target: TargetInfo
    agents: list[Standing]
    """An agent that is not here is a draft that the target has never seen."""
    sourceless: list[Deployment]
    """Live agents that came from this project, and are no longer in it. Calls take their bare names."""


@operation("GET", "/api/projects/{id}/deployments")
async def get_standings(caller: Caller, request: ProjectOnTarget) -> Standings:
    """Which of the project's agents are deployed. If the target is silent, its last known state."""
    workspace, project = caller.workspace, caller.project(request.id)
    target = workspace.targets.get(request.target).id
    refreshing = detached(workspace.targets.refresh(target))
    await asyncio.wait([refreshing], timeout=REFRESH_PATIENCE)  # If it is late, a new `stamp` tells of it.
    known = workspace.targets.last_known(target)
    agents = [
        Standing(
            each.agent.id,
            await _state(workspace, target, each, known[each.agent.name]),
            known[each.agent.name],
        )
        for each in await workspace.agents_named(project, known)
    ]
    sourceless = [
        each
        for each in known.values()
        if each.revision
        and each.provenance.source.startswith(f"{project.name}/")
        and all(each is not ours.deployment for ours in agents)
    ]
    return Standings(workspace.targets.get(target), agents, sourceless)


async def place_agents(workspace: "Workspace", target: str, scope: str | None = None) -> None:
    """Work out which open project each of a target's agents is in."""
    known = workspace.targets.last_known(target)
    for project in workspace.projects.listed() if known else ():
        if scope in (None, project.id):
            with contextlib.suppress(StudioError):  # Its folder is gone.
                for each in await workspace.agents_named(project, known):
                    await is_ours(workspace, target, each, known[each.agent.name])


async def _state(
    workspace: "Workspace", target: str, located: "Located", deployment: Deployment
) -> Literal["draft", "deployed", "changed", "taken"]:
    if not await is_ours(workspace, target, located, deployment):
        return "taken"
    if deployment.revision is None:
        return "draft"
    with contextlib.suppress(StudioError):  # What cannot even be snapshotted is not what was deployed.
        if (
            await workspace.runtime.programs.pin(await workspace.source_of(located))
        ).revision == deployment.revision:
            return "deployed"
    return "changed"
