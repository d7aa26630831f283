"""The capabilities that link agents: child runs, events and signals."""

from typing import Any

from studio.capabilities.registry import Answer, Host, capability
from studio.errors import StudioError


@capability("agents.launch")
async def launch_agent(
    host: Host, key: str, name: str, input: Any, idempotency_key: str | None = None
) -> Answer:
    return Answer({"run_id": await host.start_child(name, input, idempotency_key or key)})


@capability("agents.run")
async def run_agent(
    host: Host,
    key: str,
    name: str,
    input: Any,
    idempotency_key: str | None = None,
    timeout: float | None = None,
) -> Answer:
    try:
        run_id = await host.start_child(name, input, idempotency_key or key)
    except StudioError as error:
        return Answer(
            {"status": "rejected", "error": {"code": error.code, "message": error.message}}, reusable=False
        )
    if result := await host.child_result(run_id, timeout):
        return Answer(result)
    late = {"code": "timeout", "message": f"The wait for {name!r} ended first. Its run goes on."}
    return Answer({"status": "timeout", "run_id": run_id, "error": late}, reusable=False)


@capability("events.emit")
async def emit_event(host: Host, key: str, type: str, payload: Any, id: str | None = None) -> Answer:
    return Answer(await host.emit(type, payload, id or key))


@capability("signals.send")
async def send_signal(host: Host, key: str, name: str, correlation_id: str, payload: Any) -> Answer:
    return Answer({"matched": await host.signal(name, correlation_id, payload, key)})
