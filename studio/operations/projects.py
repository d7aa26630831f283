"""Projects on the rail, their maps and their source."""

import asyncio
import os
import tokenize
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from studio.errors import InvalidError, NotFoundError
from studio.graph.model import Map
from studio.operations.caller import Caller
from studio.operations.paths import existing_folder
from studio.operations.registry import Done, Request, operation
from studio.runtime.records import Project

MAX_FOLDERS = 2_000
MAX_SOURCE_LINES = 400


class OpenProject(Request):
    root: str


class ProjectId(Request):
    id: str


class GetMap(ProjectId):
    ref: str = ""
    """Empty for the working copy."""
    refresh: bool = False
    """Look at every file again, rather than rely on the watcher."""


class GetSource(ProjectId):
    file: str
    line: int = Field(ge=1)
    end_line: int = Field(ge=1)


class ListFolders(Request):
    path: str = "~"


@dataclass(frozen=True)
class Source:
    lines: list[str]


@dataclass(frozen=True)
class Folders:
    path: str
    parent: str | None
    folders: list[str]
    truncated: bool


@operation("POST", "/api/projects", for_sessions=False)
async def open_project(caller: Caller, request: OpenProject) -> Project:
    """Put a folder on the rail. Nothing is written into it."""
    return await caller.workspace.open_project(existing_folder(request.root))


@operation("DELETE", "/api/projects/{id}", for_sessions=False)
async def remove_project(caller: Caller, request: ProjectId) -> Done:
    """Take a project off the rail and end its sessions. Its files, runs and secrets stay."""
    await caller.workspace.remove_project(caller.project(request.id))
    return Done()


@operation("GET", "/api/projects/{id}/map")
async def get_map(caller: Caller, request: GetMap) -> Map:
    """The project's Agent Map, read from its source."""
    if request.ref:
        raise InvalidError("unsupported_ref", "Only the working copy can be mapped. Leave ref empty.")
    live = caller.workspace.map_of(caller.project(request.id))
    return await (live.refresh() if request.refresh else live.current())


@operation("GET", "/api/projects/{id}/source")
async def get_source(caller: Caller, request: GetSource) -> Source:
    """Up to 400 lines of a file that holds one of the map's agents or steps."""
    project = caller.project(request.id)
    agents = (await caller.workspace.map_of(project).current()).agents
    if not any(request.file in (agent.file, *(step.file for step in agent.steps)) for agent in agents):
        raise NotFoundError("unknown_file", f"No agent or step on the map comes from {request.file}.")
    try:
        with tokenize.open(Path(project.root, request.file)) as file:
            lines = file.read().split("\n")
    except (OSError, SyntaxError, UnicodeDecodeError) as error:
        raise NotFoundError("unreadable_file", f"{request.file} cannot be read: {error}") from None
    shown = "\n".join(lines[request.line - 1 : request.end_line][:MAX_SOURCE_LINES])
    return Source(caller.workspace.runtime.vault.mask_text(shown).split("\n"))


@operation("GET", "/api/folders", for_sessions=False)
async def list_folders(caller: Caller, request: ListFolders) -> Folders:
    """The visible folders in a folder, for the picker."""
    folder = existing_folder(request.path)
    names = await asyncio.to_thread(_folder_names, folder)
    parent = None if folder == folder.parent else str(folder.parent)
    return Folders(str(folder), parent, names[:MAX_FOLDERS], len(names) > MAX_FOLDERS)


def _folder_names(folder: Path) -> list[str]:
    _, names, _ = next(os.walk(folder), (folder, [], []))
    return sorted((name for name in names if name.isprintable() and name[0] != "."), key=str.casefold)
