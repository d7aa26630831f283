"""What a Studio shows of its targets."""

from dataclasses import dataclass

MACHINE = "machine"


@dataclass(frozen=True)
class TargetInfo:
    id: str
    """`machine`, or a server's host, port and path."""
    name: str
    url: str
    """Where its webhooks and links are. Empty for this machine until something is first deployed there."""
    is_current: bool
    """It is what `prod` means."""
    problem: str | None
    """Why it could not be reached at the last try. What is shown of it is then its last known state."""
    stamp: str
    """Changes when its deployments do."""


@dataclass(frozen=True)
class DeployProgress:
    id: str
    project: str
    agent: str
    """The name of the agent that the deploy was asked for."""
    stage: str
    lines: list[str]
    """The end of the installer's output."""
