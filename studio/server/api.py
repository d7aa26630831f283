"""The operations as HTTP routes. Arguments come from the path, and from the query or a JSON body."""

from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from studio.errors import StudioError, TooLargeError
from studio.operations.caller import Caller
from studio.operations.catalog import OPERATIONS
from studio.operations.registry import Operation
from studio.operations.workspace import Workspace

MAX_BODY_BYTES = 8 * 1024 * 1024


def api_routes(workspace: Workspace) -> list[Route]:
    return [_route(workspace, operation) for operation in OPERATIONS.values()]


def _route(workspace: Workspace, operation: Operation) -> Route:
    async def endpoint(request: Request) -> Response:
        given = await _body(request) if operation.method in ("POST", "PUT") else request.query_params
        result = await operation.invoke(
            Caller(workspace, request.scope["project"]), {**given, **request.path_params}
        )
        return Response(result, media_type="application/json")

    return Route(operation.path, endpoint, methods=[operation.method])


async def _body(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLargeError("too_large", f"A request's body may be at most {MAX_BODY_BYTES >> 20} MiB.")
    try:
        arguments = from_json(body.removeprefix(b"\xef\xbb\xbf") or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise StudioError("invalid_json", f"The request's body is not JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise StudioError("invalid_json", "The request's body must be a JSON object.")
    return arguments
