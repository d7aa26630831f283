"""The one shape of an error."""

from collections.abc import Sequence
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute

from studio.errors import StudioError


def error_response(status: int, code: str, message: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


def refusal(error: StudioError) -> JSONResponse:
    return error_response(error.status, error.code, error.message)


def application(routes: Sequence[BaseRoute]) -> Starlette:
    """An app that answers every failure in that shape."""
    handlers = dict.fromkeys((StudioError, HTTPException, ClientDisconnect, Exception), _explain)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.router.redirect_slashes = False
    return app


async def _explain(connection: Any, error: Exception) -> Response:
    if isinstance(error, StudioError):
        return refusal(error)
    if isinstance(error, HTTPException):
        code = error.detail.lower().replace(" ", "_")
        return error_response(error.status_code, code, f"{error.detail}. docs/api.md lists the calls.")
    return error_response(500, "internal", "The server failed on this request. Its log shows why.")
