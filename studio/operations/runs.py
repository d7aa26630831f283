"""Start, read, resume and cancel runs."""

from typing import Any, Literal

from pydantic import Field

from studio.errors import ConflictError
from studio.operations.caller import Caller
from studio.operations.registry import Done, Request, operation
from studio.runtime.records import Delivery, Emission, Run, RunStatus, RunSummary


class Targeted(Request):
    target: Literal["local", "prod"] = "local"

    def require_local(self) -> None:
        if self.target != "local":
            raise ConflictError("not_deployed", "Nothing is deployed. Use the target 'local'.")


class StartRun(Targeted):
    agent: str
    """The absolute path of the agent's folder, or FILE:NAME."""
    input: Any = None
    live: bool = False
    wait: bool = False
    """Answer once the run ends or pauses."""


class RunId(Request):
    id: str


class GetRun(RunId):
    wait: bool = False
    """Answer once the run ends or pauses."""


class ListRuns(Request):
    agent: str | None = None
    project: str | None = None
    status: RunStatus | None = None
    before: str | None = None
    """The id of the last run on the previous page."""
    limit: int = Field(50, ge=1, le=1000)


class SendSignal(Targeted):
    name: str
    correlation_id: str
    payload: Any = None
    project: str | None = None
    """Resume only this project's runs."""


class EmitEvent(Targeted):
    type: str
    payload: Any = None
    id: str | None = None
    """An event with an id that was seen before starts nothing."""
    project: str | None = None
    """Start only this project's agents, rather than those of every open project."""
    folder: str | None = None
    """Start the agents of this folder's project too, even if it is not open."""


class BuildId(Request):
    id: str


@operation("POST", "/api/runs")
async def start_run(caller: Caller, request: StartRun) -> Run:
    """Run an agent's working copy. Invalid input is refused before any step runs."""
    request.require_local()
    runtime = caller.workspace.runtime
    source = await caller.workspace.source_of(await caller.agent(request.agent))
    run_id = await runtime.starter.start(source, request.input, live=request.live)
    return await (runtime.settled(run_id) if request.wait else runtime.reader.run(run_id))


@operation("GET", "/api/runs")
async def list_runs(caller: Caller, request: ListRuns) -> list[RunSummary]:
    """Runs, newest first."""
    workspace = caller.workspace
    agent = await workspace.identify(await caller.agent(request.agent)) if request.agent else None
    project = caller.narrow(request.project)
    return await workspace.runtime.reader.runs(agent, project, request.status, request.before, request.limit)


@operation("GET", "/api/runs/{id}")
async def get_run(caller: Caller, request: GetRun) -> Run:
    """A run with its attempts."""
    runtime = caller.workspace.runtime
    _allow_run(caller, request.id)
    return await (runtime.settled(request.id) if request.wait else runtime.reader.run(request.id))


@operation("POST", "/api/runs/{id}/cancel")
async def cancel_run(caller: Caller, request: RunId) -> Run:
    """Stop a run and the child agents that it started."""
    _allow_run(caller, request.id)
    await caller.workspace.runtime.cancel(request.id)
    return await caller.workspace.runtime.reader.run(request.id)


@operation("POST", "/api/runs/{id}/resume")
async def resume_run(caller: Caller, request: RunId) -> Run:
    """Go on with a live run that was interrupted."""
    _allow_run(caller, request.id)
    await caller.workspace.runtime.resume(request.id)
    return await caller.workspace.runtime.reader.run(request.id)


@operation("POST", "/api/signals")
async def send_signal(caller: Caller, request: SendSignal) -> Delivery:
    """Resume every run that waits for this name and correlation id."""
    request.require_local()
    signals, project = caller.workspace.runtime.signals, caller.narrow(request.project)
    return await signals.send(request.name, request.correlation_id, request.payload, project)


@operation("POST", "/api/events")
async def emit_event(caller: Caller, request: EmitEvent) -> Emission:
    """Start every agent that listens for this type of event."""
    request.require_local()
    workspace, project = caller.workspace, caller.narrow(request.project)
    projects = [project] if project else await workspace.present_projects(request.folder)
    listeners = [source for each in projects for source in await workspace.listeners(each, request.type)]
    return await workspace.runtime.starter.emit(request.type, request.payload, request.id, listeners)


@operation("DELETE", "/api/builds/{id}", for_sessions=False)
async def cancel_build(caller: Caller, request: BuildId) -> Done:
    """Stop installing an agent's environment."""
    caller.workspace.runtime.environments.cancel(request.id)
    return Done()


def _allow_run(caller: Caller, run_id: str) -> None:
    if caller.scope is not None:
        caller.workspace.runtime.reader.require_in_project(run_id, caller.scope)
