"""An operation is an async function from one typed request to one typed result, with its HTTP address."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from studio.errors import ForbiddenError, InvalidError, StudioError
from studio.operations.caller import Caller
from studio.worker.contracts import explain

Method = Literal["GET", "POST", "PUT", "DELETE"]
Handler = TypeVar("Handler", bound=Callable[[Caller, Any], Awaitable[Any]])


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, use_attribute_docstrings=True)


class Nothing(Request):
    pass


@dataclass(frozen=True)
class Done:
    ok: bool = True


@dataclass(frozen=True)
class Operation:
    name: str
    method: Method
    path: str
    request: type[Request]
    result: Any
    handler: Callable[[Caller, Any], Awaitable[Any]]
    for_sessions: bool
    """Whether a terminal session's token may call it, within that session's project."""

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.result)

    async def invoke(self, caller: Caller, arguments: dict[str, Any]) -> bytes:
        """The result as JSON."""
        if caller.scope is not None and not self.for_sessions:
            raise ForbiddenError(
                "session_token", "A terminal session may not do this. Use the Studio's page."
            )
        try:
            request = self.request.model_validate(arguments)
        except ValidationError as error:
            raise InvalidError("invalid_request", explain(error)) from None
        try:
            return self.adapter.dump_json(await self.handler(caller, request), by_alias=True)
        except StudioError as error:  # It may quote what user code raised.
            error.message = caller.workspace.runtime.vault.mask_text(error.message)
            raise


OPERATIONS: dict[str, Operation] = {}


def operation(method: Method, path: str, *, for_sessions: bool = True) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        types = inspect.get_annotations(handler)
        name = handler.__name__
        OPERATIONS[name] = Operation(
            name, method, path, types["request"], types["return"], handler, for_sessions
        )
        return handler

    return register
