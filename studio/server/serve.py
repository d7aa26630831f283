"""Run the Studio until it is told to stop."""

import asyncio
import contextlib
import gc
import resource
import signal
import socket
from collections.abc import Callable, Iterator

import uvicorn

from studio.errors import StudioError
from studio.home import Home
from studio.operations.workspace import Workspace
from studio.scan.live import LiveMap
from studio.server.app import create_app
from studio.server.guard import Credentials
from studio.server.instance import Running

# Each worker takes two descriptors, and macOS allows a process 256 unless it asks.
DESCRIPTORS = 10_000
WARM_UP_PATIENCE = 2


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again as it returns, before the workspace is closed.


async def serve(
    home: Home, listener: socket.socket, running: Running, first: LiveMap, on_link: Callable[[str], None]
) -> None:
    _allow_descriptors()
    workspace = Workspace(home, resident=True)
    try:
        credentials = Credentials(running.token, workspace.sessions.project_of_token)
        server = _Server(_config(create_app(workspace, credentials)))
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(each, setattr, server, "should_exit", True)
        project = await workspace.open_project(first.root, first)
        workspace.runtime.start_clock()
        on_link(running.link(project.id, credentials.new_launch_code()))
        warming = asyncio.create_task(_warm_up(workspace, first))
        await server.serve([listener])
        warming.cancel()
    finally:
        await workspace.close()


async def _warm_up(workspace: Workspace, first: LiveMap) -> None:
    """After the first map, which is what the user is waiting for."""
    with contextlib.suppress(StudioError, TimeoutError):  # Whoever asks for the map is told.
        await asyncio.wait_for(first.current(), WARM_UP_PATIENCE)
    await asyncio.sleep(0.05)
    await workspace.runtime.warm_up()
    gc.freeze()  # The libraries are here to stay; a collection that walked them would stall the terminals.


def _config(app: object) -> uvicorn.Config:
    return uvicorn.Config(
        app,  # type: ignore[arg-type]
        http="httptools",
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        ws_ping_interval=None,  # A viewer that stalls is to catch up, not be dropped.
        ws_max_size=16 * 1024 * 1024,
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=1,
    )


def _allow_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(DESCRIPTORS, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
