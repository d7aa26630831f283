"""Terminal sessions."""

import os
from pathlib import Path

from pydantic import Field

from studio.operations.caller import Caller
from studio.operations.registry import Done, Request, operation
from studio.terminal.records import SessionInfo


class StartSession(Request):
    project: str
    kind: str = "shell"
    cols: int = Field(120, ge=2, le=1000)
    rows: int = Field(30, ge=1, le=1000)


class SessionId(Request):
    id: str


@operation("POST", "/api/sessions", for_sessions=False)
async def start_session(caller: Caller, request: StartSession) -> SessionInfo:
    """Start a shell or a coding agent at the project's root."""
    project, home = caller.project(request.project), caller.workspace.home
    path = os.pathsep.join([str(home.command_folder()), os.environ.get("PATH", os.defpath)])
    env = {"STUDIO_HOME": str(home.path), "PATH": path}
    return await caller.workspace.sessions.start(
        project.id, Path(project.root), request.kind, env, request.cols, request.rows
    )


@operation("POST", "/api/sessions/{id}/end", for_sessions=False)
async def end_session(caller: Caller, request: SessionId) -> Done:
    """End the session's whole process tree. Its last screen stays."""
    await caller.workspace.sessions.end(request.id)
    return Done()


@operation("DELETE", "/api/sessions/{id}", for_sessions=False)
async def remove_session(caller: Caller, request: SessionId) -> Done:
    """End the session, and take it off the rail."""
    await caller.workspace.sessions.remove(request.id)
    return Done()
