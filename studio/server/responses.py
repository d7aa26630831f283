"""The one shape of an error."""

from starlette.responses import JSONResponse

from studio.errors import StudioError


def error_response(status: int, code: str, message: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


def refusal(error: StudioError) -> JSONResponse:
    return error_response(error.status, error.code, error.message)
