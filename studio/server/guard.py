"""The Studio hands out shells, so one guard stands before every route, HTTP and WebSocket alike."""

import base64
import binascii
import re
import secrets
import time
from collections.abc import Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from studio.errors import ForbiddenError, StudioError, UnauthorizedError
from studio.server.responses import refusal

LAUNCH_PATH = "/api/launch"
LAUNCH_CODE_SECONDS = 3600
SUBPROTOCOL = "studio"

# Any port, since a tunnel may change it. The name is what a rebinding page cannot forge.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.I)
_OPEN = re.compile(r"/|/healthz|/assets/.*|/[\w-]+\.\w+")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Credentials:
    def __init__(self, token: str, project_of_session: Callable[[str], str | None]) -> None:
        self.token = token
        self._project_of_session = project_of_session
        self._codes: dict[str, float] = {}

    def new_launch_code(self) -> str:
        code = secrets.token_urlsafe(24)
        self._codes[code] = time.time() + LAUNCH_CODE_SECONDS
        return code

    def redeem(self, code: str) -> None:
        if self._codes.pop(code, 0) < time.time():
            raise UnauthorizedError(
                "bad_code", "This link was used already, or has expired. Run `studio` for a new one."
            )

    def scope_of(self, token: str) -> str | None:
        """The project that a session's token is limited to, or None for the user's token."""
        if secrets.compare_digest(token.encode(), self.token.encode()):
            return None
        if project := self._project_of_session(token):
            return project
        raise UnauthorizedError("bad_token", "The token is wrong, or its session has ended.")


class Guard:
    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app = app
        self._credentials = credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            self._admit(scope)
        except StudioError as error:
            await refusal(error)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers if scope["type"] == "http" else send)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host, origin, is_http = headers.get("host", ""), headers.get("origin"), scope["type"] == "http"
        if not _LOOPBACK.fullmatch(host):
            raise ForbiddenError(
                "foreign_host", "The Host header is not this machine. Use 127.0.0.1 or localhost."
            )
        if origin is not None and origin.lower() != f"http://{host.lower()}":
            raise ForbiddenError(
                "foreign_origin", "The request's Origin is another site, not the Studio's own page."
            )
        if is_http and _OPEN.fullmatch(scope["path"]):
            return
        token = bearer_token(scope, headers)
        if is_http and scope["path"] == LAUNCH_PATH:
            self._credentials.redeem(token)
            return
        scope["project"] = self._credentials.scope_of(token)
        if scope["project"] and not is_http:
            raise ForbiddenError("session_token", "A terminal session's token opens no sockets.")


def bearer_token(scope: Scope, headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and token.strip():
        return token.strip()
    for offered in scope.get("subprotocols", ()):  # A browser can set no header on a WebSocket.
        if offered.startswith("bearer."):
            try:
                return base64.urlsafe_b64decode(offered.removeprefix("bearer.") + "==").decode()
            except (binascii.Error, ValueError):
                break
    raise UnauthorizedError("no_token", "The request has no token. Send `Authorization: Bearer TOKEN`.")
