"""One viewer's place in a session's output.

A viewer gets a snapshot of the screen, then every byte. When its backlog is full the child is held back,
as by any slow terminal, but only for `PATIENCE` seconds. After that the backlog is dropped, and the viewer
starts again from a new snapshot when it next reads. So memory is bounded and a dead tab stops nothing.
"""

import asyncio
import math
from collections import deque
from collections.abc import AsyncGenerator, Callable
from typing import NamedTuple, Protocol

FRAME_BYTES = 128 * 1024
MAX_BACKLOG = 1024 * 1024
MAX_UNACKNOWLEDGED = 1024 * 1024
PATIENCE = 2.0
# Seconds for which a viewer that fell behind is not waited for, or a slow one would hold the child forever.
PROBATION = 10.0


class Size(NamedTuple):
    cols: int
    rows: int


class Source(Protocol):
    def capture(self) -> tuple[Size, Callable[[], bytes]]:
        """The screen as it is now, and a blocking call that turns it into a snapshot."""

    def hold(self, viewer: "Viewer") -> None: ...

    def release(self, viewer: "Viewer") -> None: ...


class Viewer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._loop = asyncio.get_running_loop()
        self._backlog: deque[bytearray | Size] = deque()
        self._backlog_bytes = 0
        self._needs_snapshot = True
        self._fell_behind_at = -math.inf
        self._deadline: asyncio.TimerHandle | None = None
        self._sent = 0
        self._acknowledged = math.inf  # No limit applies until a first acknowledgement.
        self._finished = False
        self._changed = asyncio.Event()

    async def output(self) -> AsyncGenerator[bytes | Size, None]:
        """Bytes to draw and sizes to take, in order. It ends once the session has."""
        while True:
            if self._sent - self._acknowledged > MAX_UNACKNOWLEDGED:
                await self._change()
            elif self._needs_snapshot:
                self._needs_snapshot = False
                size, render = self._source.capture()
                snapshot = await asyncio.to_thread(render)
                yield size
                for start in range(0, len(snapshot), FRAME_BYTES):
                    yield self._count(snapshot[start : start + FRAME_BYTES])
            elif self._backlog:
                yield self._take()
            elif self._finished:
                return
            else:
                await self._change()

    def acknowledge(self, total: int) -> None:
        self._acknowledged = total
        self._changed.set()

    def push(self, item: bytes | Size) -> None:
        if self._needs_snapshot:
            return
        last = self._backlog[-1] if self._backlog else None
        if isinstance(item, Size):
            if isinstance(last, Size):
                self._backlog.pop()
            self._backlog.append(item)
        else:
            if isinstance(last, bytearray) and len(last) + len(item) <= FRAME_BYTES:
                last += item
            else:
                self._backlog.append(bytearray(item))
            self._backlog_bytes += len(item)
            if self._backlog_bytes > MAX_BACKLOG and self._deadline is None:
                self._overflow()
        self._changed.set()

    def finish(self) -> None:
        self._finished = True
        self._changed.set()

    def stop_holding(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
            self._deadline = None
            self._source.release(self)

    def _take(self) -> bytes | Size:
        item = self._backlog.popleft()
        if isinstance(item, Size):
            return item
        self._backlog_bytes -= len(item)
        if self._backlog_bytes <= MAX_BACKLOG // 2:
            self.stop_holding()
        return self._count(bytes(item))

    def _count(self, frame: bytes) -> bytes:
        self._sent += len(frame)
        return frame

    def _overflow(self) -> None:
        if self._loop.time() - self._fell_behind_at < PROBATION:
            self._fall_behind()
        else:
            self._deadline = self._loop.call_later(PATIENCE, self._fall_behind)
            self._source.hold(self)

    def _fall_behind(self) -> None:
        self._backlog.clear()
        self._backlog_bytes = 0
        self._needs_snapshot = True
        self._fell_behind_at = self._loop.time()
        self.stop_holding()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
