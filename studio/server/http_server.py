"""uvicorn, as both the Studio and a target run it."""

import asyncio
import contextlib
import signal
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp


class HttpServer(uvicorn.Server):
    """`serve` returns on a signal to stop, once open requests have ended or had `patience` seconds."""

    def __init__(self, app: ASGIApp, patience: int) -> None:
        super().__init__(_config(app, patience))
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(each, self.stop)

    def stop(self) -> None:
        self.should_exit = True

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again as it returns, before anything is closed.


def _config(app: ASGIApp, patience: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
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
        timeout_graceful_shutdown=patience,
    )
