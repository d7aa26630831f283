"""A target's routes. It has no terminal, no Studio page, and no call that reads the server's files."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from studio.errors import StudioError, UnavailableError
from studio.operations.on_target.catalog import TARGET_OPERATIONS
from studio.operations.on_target.registry import KeyHolder
from studio.server.api import api_routes
from studio.server.guard import bearer_token
from studio.server.link_page.routes import page_route
from studio.server.responses import application, refusal
from studio.server.senders import sender_routes
from studio.target.target import Target

# These prove themselves in other ways: a signature, or an address that cannot be guessed.
_OPEN = re.compile(r"/healthz|/(webhooks|links)/.*")


def create_target_app(target: Target, own_key: str | None = None) -> ASGIApp:
    """`own_key` is a deploy key that is stored nowhere, for the Studio that started this target."""

    async def health(request: Request) -> Response:
        if target.runtime.is_draining:
            raise UnavailableError("stopping", "The server is draining.")
        target.keys.all()  # It is only well if its database answers.
        return JSONResponse({"ok": True})

    routes = [
        *api_routes(
            TARGET_OPERATIONS.values(), lambda request: KeyHolder(target, request.scope["key_scope"])
        ),
        Route("/healthz", health),
    ]
    if target.is_resident:
        routes += [*sender_routes(target), page_route(target)]
    return _KeyGuard(application(routes), target, own_key)


class _KeyGuard:
    """Host and Origin are not checked: a proxy chooses the first, and no browser holds a key by itself."""

    def __init__(self, app: ASGIApp, target: Target, own_key: str | None) -> None:
        self._app = app
        self._target = target
        self._own_key = own_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._target.runtime.secrets.catch_up()
            if not _OPEN.fullmatch(scope["path"]):
                key = bearer_token(scope, Headers(scope=scope))
                is_own = self._own_key and secrets.compare_digest(key.encode(), self._own_key.encode())
                scope["key_scope"] = "deploy" if is_own else self._target.keys.scope_of(key)
        except StudioError as error:
            await refusal(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
