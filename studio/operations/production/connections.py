"""Log in to servers, and choose which target `prod` means."""

from pydantic import Field

from studio.operations.caller import Caller
from studio.operations.production.records import TargetInfo
from studio.operations.registry import Done, Nothing, Request, operation


class LogIn(Request):
    url: str
    key: str = Field(repr=False)
    """A deploy key. It is kept encrypted in the Studio's home, and never given back."""


class WhichTarget(Request):
    target: str


@operation("GET", "/api/targets")
async def list_targets(caller: Caller, request: Nothing) -> list[TargetInfo]:
    """This machine, and the servers that the Studio is logged in to."""
    return caller.workspace.targets.all()


@operation("POST", "/api/targets", for_sessions=False)
async def log_in(caller: Caller, request: LogIn) -> TargetInfo:
    """Connect to a `studio cloud serve`, and make it the current target."""
    return await caller.workspace.targets.log_in(request.url, request.key)


@operation("PUT", "/api/targets/current", for_sessions=False)
async def choose_target(caller: Caller, request: WhichTarget) -> TargetInfo:
    """Make a target the one that `prod` means."""
    targets = caller.workspace.targets
    await targets.choose(targets.get(request.target).id)
    return targets.get("prod")


@operation("DELETE", "/api/targets", for_sessions=False)
async def log_out(caller: Caller, request: WhichTarget) -> Done:
    """Forget a server and its key. What is deployed there goes on running."""
    await caller.workspace.targets.log_out(caller.workspace.targets.get(request.target).id)
    return Done()
