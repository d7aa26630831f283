"""What a target shows of its App Links."""

from dataclasses import dataclass
from typing import Literal

Provider = Literal["github", "stripe", "slack"]


@dataclass(frozen=True)
class Hook:
    provider: Provider
    path: str
    has_secret: bool
    """It refuses every delivery until it has the provider's signing secret."""


@dataclass(frozen=True)
class Link:
    id: str
    title: str
    path: str
    """The page's address, after the target's URL. Whoever has it can run the agent."""
    per_minute: int
    """How many times a minute its form may be sent, by all visitors together."""
    hooks: list[Hook]
    created_at: float
