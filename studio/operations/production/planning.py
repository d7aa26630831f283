"""What a deploy would do, worked out before anything is sent."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from studio.errors import InvalidError
from studio.graph.diff import GraphDiff, diff_graphs
from studio.operations.caller import Caller
from studio.operations.checking import check_path
from studio.operations.on_target.deployments import Compare, compare, secret_digest
from studio.operations.production.identity import provenance_of
from studio.operations.production.progress import Report
from studio.runtime.ledger.lifecycle import Pin
from studio.target.deployments import require_children
from studio.target.records import Comparison, Provenance

if TYPE_CHECKING:
    from studio.operations.workspace import Located


@dataclass(frozen=True)
class AgentPlan:
    name: str
    revision: str
    live_revision: str | None
    files: list[str]
    diff: GraphDiff
    """Against the live revision. With none, everything is added."""
    taken_by: str | None
    """The source of another agent that has this name on the target. Deploying needs `replace`."""
    missing_secrets: list[str]
    """These are copied."""
    differing_secrets: list[str]
    """The target keeps its own, except for those in `replace_secrets`."""


@dataclass(frozen=True)
class Planned:
    located: Located
    pin: Pin
    provenance: Provenance
    plan: AgentPlan


async def plan(caller: Caller, target: str, address: str, *, system: bool, report: Report) -> list[Planned]:
    """Children first. A failed check, or a child that the target would lack, is a refusal."""
    workspace = caller.workspace
    members = await _members(caller, await caller.agent(address), system)
    deployed = await workspace.targets.refresh(target)
    live = {name for name, deployment in deployed.items() if deployment.revision}
    planned = []
    for located in members:
        agent = located.agent
        report(f"Checking {agent.name}")
        pin = await _checked_pin(caller, located)
        provenance, known = await provenance_of(workspace, located), deployed.get(agent.name)
        values, salt = workspace.runtime.secrets.values(pin.agent_id), secrets.token_hex()
        comparison = Comparison(None, list(values), [])
        if known:
            digests = {name: secret_digest(salt, value) for name, value in values.items()}
            comparison = await workspace.targets.call(
                target, compare, Compare(agent=agent.name, salt=salt, secrets=digests)
            )
        shown = AgentPlan(
            name=agent.name,
            revision=pin.revision,
            live_revision=known.revision if known else None,
            files=list((await workspace.runtime.programs.revisions.checkout(pin.revision)).manifest.files),
            diff=diff_graphs(comparison.live_graph, agent),
            taken_by=known.provenance.source if known and not known.provenance.matches(provenance) else None,
            missing_secrets=comparison.missing_secrets,
            differing_secrets=comparison.differing_secrets,
        )
        planned.append(Planned(located, pin, provenance, shown))
    require_children((each.agent for each in members), live | {each.agent.name for each in members})
    return planned


async def _checked_pin(caller: Caller, located: Located) -> Pin:
    source = await caller.workspace.source_of(located)
    pin = await caller.workspace.runtime.programs.pin(source)
    _, problems = await check_path(caller, f"{located.project.root}/{located.agent.id}")
    # A child that is in another project is fine here, as long as the target has it.
    if errors := [each for each in problems if each.severity == "error" and each.code != "unknown_agent"]:
        lines = "".join(f"\n{each.file}:{each.line}: {each.message}" for each in errors)
        raise InvalidError(
            "check_failed", f"{source.name!r} does not pass its check, so nothing was deployed.{lines}"
        )
    return pin


async def _members(caller: Caller, located: Located, system: bool) -> list[Located]:
    current = await caller.workspace.map_of(located.project).refresh()
    agents = {agent.id: agent for agent in current.agents}
    own = located.agent.id
    ids = next((each.agents for each in current.systems if system and own in each.agents), (own,))
    ordered: dict[str, None] = {}
    seen = set()

    def after_its_children(agent_id: str) -> None:
        if agent_id not in seen:
            seen.add(agent_id)
            for edge in current.edges:
                if edge.source == agent_id and edge.target in ids:
                    after_its_children(edge.target)
            ordered[agent_id] = None

    for agent_id in ids:
        after_its_children(agent_id)
    return [replace(located, agent=agents.get(each, located.agent)) for each in ordered]
