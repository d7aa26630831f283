"""The worker's side of each capability: it checks the arguments, and asks the host to make the call."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any, Literal, Protocol, TypeVar

from pydantic import BaseModel

from studio.sdk.errors import AgentDispatchError, CapabilityError
from studio.sdk.values import check_name, check_seconds, to_json

RUN_FINISHED = "studio.run.finished"
"""The signal that a launched agent's end sends. Its payload is a `RunResult`."""

T = TypeVar("T")
Pending = Coroutine[Any, Any, T]


class Caller(Protocol):
    def call(
        self,
        capability: str,
        arguments: dict[str, Any],
        read: Callable[[Any], T],
        error: type[CapabilityError] = CapabilityError,
    ) -> Pending[T]: ...


class RunError(BaseModel):
    code: str
    message: str


class RunResult(BaseModel):
    """How a child agent's run went. Only `rejected` means that nothing started."""

    status: Literal["completed", "flagged", "failed", "cancelled", "rejected", "timeout"]
    run_id: str | None = None
    output: Any = None
    error: RunError | None = None


class RunHandle(BaseModel):
    run_id: str


class Emitted(BaseModel):
    outcome: Literal["matched", "unmatched", "duplicate"]
    runs: list[str]


class Sent(BaseModel):
    matched: int


class Agents:
    """The project's other agents. Calls with one `idempotency_key` share one run of an agent."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def run(
        self,
        name: str,
        input: Any = None,
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> Pending[RunResult]:
        """Run an agent to its end. Failure, refusal and a wait past `timeout` come back as `status`."""
        arguments = _child(name, input, idempotency_key)
        if timeout is not None:
            arguments["timeout"] = check_seconds(timeout, "timeout")
        return self._caller.call("agents.run", arguments, RunResult.model_validate)

    def launch(
        self, name: str, input: Any = None, *, idempotency_key: str | None = None
    ) -> Pending[RunHandle]:
        """Start an agent, for `pause_until_signal(handle)`. A refusal raises `AgentDispatchError`."""
        arguments = _child(name, input, idempotency_key)
        return self._caller.call("agents.launch", arguments, RunHandle.model_validate, AgentDispatchError)


class Events:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def emit(self, type: str, payload: Any = None, *, id: str | None = None) -> Pending[Emitted]:
        """Start each of the project's agents that listens for `type`. A repeated `id` starts nothing."""
        arguments = {"type": check_name(type, "The event's type"), "payload": to_json(payload, "The payload")}
        if id is not None:
            arguments["id"] = check_name(id, "The event's id")
        return self._caller.call("events.emit", arguments, Emitted.model_validate)


class Signals:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def send(self, name: str, payload: Any = None, *, correlation_id: str) -> Pending[Sent]:
        """Resume each of the project's runs that waits for this name and correlation id."""
        arguments = {
            "name": check_name(name, "The signal"),
            "correlation_id": check_name(correlation_id, "correlation_id"),
            "payload": to_json(payload, "The payload"),
        }
        return self._caller.call("signals.send", arguments, Sent.model_validate)


def _child(name: str, input: Any, idempotency_key: str | None) -> dict[str, Any]:
    arguments = {"name": check_name(name, "The agent's name"), "input": to_json(input, "The child's input")}
    if idempotency_key is not None:
        arguments["idempotency_key"] = check_name(idempotency_key, "idempotency_key")
    return arguments
