"""One running program, its screen, and the viewers that come and go. It knows nothing of HTTP."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ptyprocess import PtyProcess

from studio.errors import InvalidError, TooLargeError
from studio.terminal.process_tree import end_tree
from studio.terminal.pty import MAX_UNREAD_INPUT, Pty
from studio.terminal.records import SessionInfo
from studio.terminal.viewer import Size, Viewer

if TYPE_CHECKING:
    from studio.terminal.screen import Screen

MAX_COLS = 1000
MAX_ROWS = 500
INPUT_PATIENCE = 5.0


def checked_size(cols: int, rows: int) -> Size:
    if not (1 <= cols <= MAX_COLS and 1 <= rows <= MAX_ROWS):
        raise InvalidError("bad_size", f"A terminal has 1 to {MAX_COLS} cols and 1 to {MAX_ROWS} rows.")
    return Size(cols, rows)


class Session:
    def __init__(
        self,
        info: SessionInfo,
        token: str,
        process: PtyProcess,
        screen: "Screen",
        on_exit: Callable[[str], None],
    ) -> None:
        self.info = info
        self.token = token
        self.screen = screen
        self._viewers: set[Viewer] = set()
        self._holders: set[Viewer] = set()
        self._pty = Pty(process, self._on_output)
        self._end_requested: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._life = asyncio.create_task(self._live(on_exit))

    @contextlib.contextmanager
    def attach(self) -> Iterator[Viewer]:
        viewer = Viewer(self)
        if self.info.status == "exited":
            viewer.finish()
        self._viewers.add(viewer)
        try:
            yield viewer
        finally:
            self._viewers.remove(viewer)
            viewer.stop_holding()

    async def write(self, data: bytes) -> None:
        if not self._pty.has_room.is_set():
            try:
                await asyncio.wait_for(self._pty.has_room.wait(), INPUT_PATIENCE)
            except TimeoutError:
                message = f"The program is not reading, and {MAX_UNREAD_INPUT >> 20} MiB of input is waiting."
                raise TooLargeError("input_full", message) from None
        self._pty.write(data)

    def resize(self, cols: int, rows: int) -> None:
        """The latest request wins, whichever viewer made it."""
        size = checked_size(cols, rows)
        if size == self.screen.size:
            return
        self.screen.resize(*size)
        self._pty.resize(*size)
        for viewer in self._viewers:
            viewer.push(size)

    async def end(self) -> None:
        self._end_requested.cancel()
        await asyncio.shield(self._life)

    def capture(self) -> tuple[Size, Callable[[], bytes]]:
        return Size(*self.screen.size), self.screen.capture()

    def hold(self, viewer: Viewer) -> None:
        self._holders.add(viewer)
        self._pty.pause_output()

    def release(self, viewer: Viewer) -> None:
        self._holders.remove(viewer)
        if not self._holders:
            self._pty.resume_output()

    def _on_output(self, data: bytes) -> None:
        for viewer in self._viewers:
            viewer.push(data)
        replies = self.screen.feed(data)
        if replies and self._pty.has_room.is_set():
            self._pty.write(replies)

    async def _live(self, on_exit: Callable[[str], None]) -> None:
        await asyncio.wait([self._pty.exit_code, self._end_requested], return_when=asyncio.FIRST_COMPLETED)
        # Also after a plain exit: what is left would hold its ports with no session to end it from.
        await asyncio.to_thread(end_tree, self._pty.pid, self.token)
        # Before the wait, as only a hang-up reaches a program that runs as another user (`exec sudo`).
        self._pty.close()
        exit_code = await self._pty.exit_code
        self.info = dataclasses.replace(self.info, status="exited", exit_code=exit_code)
        for viewer in self._viewers:
            viewer.finish()
        on_exit(self.info.id)
