"""Create an agent, check it, and learn what it takes."""

import asyncio
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.errors import UnavailableError
from studio.graph.model import Problem
from studio.operations.caller import Caller, outside_project
from studio.operations.checking import check_path
from studio.operations.paths import absolute
from studio.operations.registry import Done, Nothing, Request, operation
from studio.operations.secrets import AgentAddress
from studio.templates.scaffold import DEFAULT_TEMPLATE, TEMPLATES, Template, scaffold


class NewAgent(Request):
    path: str
    """The folder to create. Its name is the agent's name."""
    template: str = DEFAULT_TEMPLATE


class CheckPath(Request):
    path: str
    """An agent's address, or a folder: every agent below it is checked."""


@dataclass(frozen=True)
class Created:
    name: str
    path: str
    files: list[str]


@dataclass(frozen=True)
class Checked:
    ok: bool
    """No problem is an error."""
    agents: list[str]
    problems: list[Problem]


@dataclass(frozen=True)
class Contract:
    input_schema: dict[str, Any] | None
    """The JSON Schema of the entry step's input. None takes any JSON."""
    input: Any
    """The last input that the user gave, or else the empty one, which stands for the defaults."""
    ready: bool
    """That input is valid, so the agent can run with it at once."""


@operation("GET", "/api/templates")
async def list_templates(caller: Caller, request: Nothing) -> list[Template]:
    """The starters that a new agent can be made from."""
    return list(TEMPLATES.values())


@operation("POST", "/api/agents")
async def new_agent(caller: Caller, request: NewAgent) -> Created:
    """Write a new agent's folder from a template."""
    folder = absolute(request.path)
    if caller.scope and not folder.is_relative_to(caller.project(caller.scope).root):
        raise outside_project()
    return Created(folder.name, str(folder), await asyncio.to_thread(scaffold, folder, request.template))


@operation("POST", "/api/agents/check")
async def check_agents(caller: Caller, request: CheckPath) -> Checked:
    """Read agents' source, then import them, and report what is wrong. No step runs."""
    names, problems = await check_path(caller, request.path)
    return Checked(all(problem.severity != "error" for problem in problems), names, problems)


@operation("POST", "/api/agents/contract")
async def get_contract(caller: Caller, request: AgentAddress) -> Contract:
    """Import an agent, as a run would, to learn what input it takes."""
    runtime = caller.workspace.runtime
    source = await caller.workspace.source_of(await caller.agent(request.agent))
    program, definition = await runtime.programs.from_source(source)
    last, is_whole = await runtime.reader.last_input(source.agent_id)
    is_valid = await runtime.programs.refusal(program, definition["entry"], last) is None
    schema = runtime.vault.mask(definition["steps"][definition["entry"]]["input_schema"])
    return Contract(schema, last, is_whole and is_valid)


@operation("POST", "/api/agents/reveal", for_sessions=False)
async def reveal_agent(caller: Caller, request: AgentAddress) -> Done:
    """Show the folder of an agent on an open project's map in the file manager."""
    located = await caller.workspace.locate(request.agent, listed_only=True)
    await _show_folder(located.folder)
    return Done()


async def _show_folder(folder: Path) -> None:
    command = ["open", "-R"] if sys.platform == "darwin" else ["xdg-open"]
    missing = UnavailableError("no_file_manager", f"No file manager could be opened. The folder is {folder}.")
    if not shutil.which(command[0]):
        raise missing
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *command, folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    # Some openers stay in the foreground for as long as their window is open.
    done, _ = await asyncio.wait([asyncio.ensure_future(process.wait())], timeout=2)
    if done and process.returncode:
        raise missing
