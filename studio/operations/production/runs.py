"""Production runs, as the Studio's own operations reach them."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from studio.errors import NotFoundError, StudioError
from studio.operations.caller import Caller
from studio.operations.on_target import runs as remote
from studio.operations.production.standing import place_agents
from studio.operations.registry import Request
from studio.operations.run_requests import GetRun, RunId
from studio.runtime.records import Run

In = TypeVar("In", bound=Request)
Out = TypeVar("Out")
ById = TypeVar("ById", bound=RunId)


def as_remote(kind: type[In], request: Request, **changes: Any) -> In:
    """The part of a Studio's request that a target takes."""
    shared = kind.model_fields.keys() & type(request).model_fields.keys() - {"target"}
    return kind(**{**{name: getattr(request, name) for name in shared}, **changes})


async def on_its_target(caller: Caller, handler: Callable[[Any, ById], Awaitable[Out]], request: ById) -> Out:
    """Ask each target in turn, for a run that is not local."""
    targets = caller.workspace.targets
    failure: StudioError = NotFoundError("unknown_run", f"There is no run with the id {request.id!r}.")
    for target in targets.in_use():
        try:
            if caller.scope:
                await place_agents(caller.workspace, target, caller.scope)
                found = await targets.call(target, remote.get_run, GetRun(id=request.id))
                if targets.localised(target, found).project != caller.scope:
                    continue
            result = await targets.call(target, handler, request)
            return targets.localised(target, result) if isinstance(result, Run) else result
        except StudioError as error:
            if error.code == "unknown_run":
                continue
            if not targets.get(target).problem:
                raise
            failure = error  # It may be there.
    raise failure
