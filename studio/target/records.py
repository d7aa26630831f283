"""What a target shows of itself. Times are Unix seconds."""

from dataclasses import dataclass, field
from typing import Literal

from studio.graph.model import Agent
from studio.runtime.records import Build, RunSummary
from studio.target.triggers.records import TriggerBrief

KeyScope = Literal["deploy", "run"]


@dataclass(frozen=True)
class Provenance:
    """Which agent a name stands for, so that another of the same name cannot take its place unasked."""

    origin: str
    """One Studio's id for the agent."""
    repository: str | None
    """A hash of its git remote and its folder there, which a team's Studios have in common."""
    source: str
    """Its project and file, for people."""

    def matches(self, other: "Provenance") -> bool:
        return self.origin == other.origin or (
            self.repository is not None and self.repository == other.repository
        )


@dataclass(frozen=True)
class Deployment:
    agent: str
    revision: str | None
    """The live revision. None for an agent that has only drafts, or was undeployed."""
    deployed_at: float | None
    provenance: Provenance
    concurrency: int | None
    revision_count: int
    triggers: list[TriggerBrief] = field(default_factory=list)
    """Empty unless a revision is live, as `links` is."""
    links: list[str] = field(default_factory=list)
    """The paths of its App Links, after the target's URL."""


@dataclass(frozen=True)
class Revision:
    id: str
    status: Literal["draft", "deployed", "archived"]
    created_at: float
    deployed_at: float | None


@dataclass(frozen=True)
class SecretValues:
    values: dict[str, str] = field(default_factory=dict, repr=False)
    plain: list[str] = field(default_factory=list)
    """The names whose values are plain configuration."""


@dataclass(frozen=True)
class Comparison:
    """What the target has, that a deploy would change."""

    live_graph: Agent | None
    missing_secrets: list[str]
    differing_secrets: list[str]


@dataclass(frozen=True)
class ApiKey:
    id: str
    name: str
    scope: KeyScope
    created_at: float
    revoked_at: float | None


@dataclass(frozen=True)
class NewKey(ApiKey):
    key: str
    """Shown this once. The target keeps only its hash."""


@dataclass(frozen=True)
class Activity:
    change: int
    """Give this as `since`, to get what happens next."""
    runs: list[RunSummary]
    builds: list[Build]
