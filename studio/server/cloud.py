"""`studio cloud serve`: a target on a server of the user's own."""

import asyncio
import gc
import socket
from collections.abc import Callable

from studio.home import Home
from studio.server.http_server import HttpServer
from studio.server.target_app import create_target_app
from studio.target.target import Target

REQUEST_PATIENCE = 5
ATTEMPT_PATIENCE = 25


class _DrainingServer(HttpServer):
    """It goes on answering while it drains, so that a balancer sees /healthz fail before the port closes."""

    def __init__(self, target: Target) -> None:
        super().__init__(create_target_app(target), REQUEST_PATIENCE)
        self._runtime = target.runtime
        self._draining: asyncio.Task[None] | None = None

    def stop(self) -> None:
        if not self._draining:
            self._draining = asyncio.create_task(self._runtime.drain(ATTEMPT_PATIENCE))
            self._draining.add_done_callback(lambda _: HttpServer.stop(self))


async def serve_cloud(
    home: Home, url: str | None, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    """On SIGTERM it begins no more steps, lets those under way commit, and leaves their runs to others."""
    target = Target(home, resident=True, url=url)
    try:
        await target.runtime.warm_up()
        server = _DrainingServer(target)
        gc.freeze()
        target.start()
        on_ready()
        await server.serve([listener])
    finally:
        await target.close(patience=0)
