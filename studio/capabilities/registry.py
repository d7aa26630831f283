"""A capability is an async function of the host and a call's arguments. A `StudioError` reaches the step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar


class Host(Protocol):
    """The runtime, acting for one attempt. Each effect happens once per key, and only while it is open."""

    async def start_child(self, name: str, input: Any, key: str) -> str: ...

    async def child_result(self, run_id: str, timeout: float | None) -> dict[str, Any] | None:
        """None if the wait, or the attempt, ends first."""

    async def emit(self, type: str, payload: Any, key: str) -> dict[str, Any]: ...

    async def signal(self, name: str, correlation_id: str, payload: Any, key: str) -> int: ...


@dataclass(frozen=True)
class Answer:
    result: Any
    reusable: bool = True
    """False when a later attempt should ask again."""


Capability = Callable[..., Awaitable[Answer]]
C = TypeVar("C", bound=Capability)

CAPABILITIES: dict[str, Capability] = {}


def capability(name: str) -> Callable[[C], C]:
    """The function takes the host, a key that this call has in every attempt, and the arguments."""

    def register(function: C) -> C:
        CAPABILITIES[name] = function
        return function

    return register
