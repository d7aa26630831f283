"""`studio cloud serve`: a target on a server of the user's own."""

import gc
import socket
from collections.abc import Callable

from studio.home import Home
from studio.server.http_server import HttpServer
from studio.server.target_app import create_target_app
from studio.target.target import Target

REQUEST_PATIENCE = 5
ATTEMPT_PATIENCE = 25


async def serve_cloud(home: Home, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """On SIGTERM it takes no more requests, lets attempts under way commit, and leaves the rest to others."""
    target = Target(home, resident=True)
    try:
        server = HttpServer(create_target_app(target), REQUEST_PATIENCE)
        await target.runtime.warm_up()
        gc.freeze()
        target.start()
        on_ready()
        await server.serve([listener])
    finally:
        await target.close(ATTEMPT_PATIENCE)
