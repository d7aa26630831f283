"""What the rest of the Studio sees of terminal sessions."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SessionInfo:
    """`exit_code` is None while running, and 128 plus the signal's number after a signal."""

    id: str
    project: str
    kind: str
    title: str
    status: Literal["running", "exited"]
    exit_code: int | None
    created_at: float


@dataclass(frozen=True)
class SessionKind:
    """`reason` says why an unavailable kind cannot start, and how to install it."""

    kind: str
    label: str
    available: bool
    reason: str | None
