"""The parent's end of a scan process: starts it, asks it, and starts it again when it dies."""

import asyncio
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from studio.errors import StudioError, UnavailableError
from studio.graph.model import Map
from studio.scan.wire import HEADER_BYTES, Pieces, Request, encode

_STARTS_WITHOUT_A_MAP = 2


class ScanChild:
    def __init__(self, root: Path, deliver: Callable[[Map | StudioError], None]) -> None:
        self._root = root
        self._deliver = deliver
        self._asked = 0
        self._waiting: dict[Request, asyncio.Future[None]] = {}
        self._pipe: asyncio.StreamWriter | None = None
        self._task = asyncio.create_task(self._supervise())

    async def recheck(self, folder: str | None, names: tuple[str, ...]) -> None:
        """Returns once the outcome has been delivered."""
        self._asked += 1
        request = Request(self._asked, folder, names)
        answered = self._waiting[request] = asyncio.get_running_loop().create_future()
        if self._task.done():
            self._task = asyncio.create_task(self._supervise())
        elif self._pipe and not self._pipe.is_closing():
            self._pipe.write(encode(request))
        await answered

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._answer(self._asked)

    async def _supervise(self) -> None:
        failures = 0
        while failures < _STARTS_WITHOUT_A_MAP:
            try:
                reported, reason = await self._run()
            except OSError as error:
                reported, reason = False, str(error)
            failures = 0 if reported else failures + 1
        self._deliver(UnavailableError("scan_failed", f"The scan of {self._root} failed: {reason}."))
        self._answer(self._asked)

    async def _run(self) -> tuple[bool, str]:
        """Whether the process ever gave a map, and why it ended."""
        # -E and -P keep PYTHONPATH and the working directory, which may be the project, off sys.path.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-E", "-P", "-m", "studio.scan.process", self._root),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            cwd="/",
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        self._pipe = process.stdin
        self._pipe.writelines(map(encode, self._waiting))
        pieces: dict[int, Any] = {}
        reports = 0
        try:
            with suppress(asyncio.IncompleteReadError):
                while True:
                    size = int.from_bytes(await process.stdout.readexactly(HEADER_BYTES))
                    message = pickle.loads(await process.stdout.readexactly(size))
                    if isinstance(message, Pieces):
                        pieces.update(message.pieces)
                        await asyncio.sleep(0)  # Buffered messages would otherwise never yield the loop.
                        continue
                    reports += 1
                    if isinstance(message.result, tuple):
                        pieces = {number: pieces[number] for field in message.result for number in field}
                        self._deliver(Map(*(tuple(map(pieces.__getitem__, f)) for f in message.result)))
                    elif message.result:
                        self._deliver(message.result)
                    self._answer(message.answers)
        finally:
            self._pipe = None
            process.stdin.close()
            await process.communicate()
        # The first report comes before watching starts, so it alone does not show a healthy process.
        return reports > 1, f"its process ended with status {process.returncode}"

    def _answer(self, number: int) -> None:
        for request in [request for request in self._waiting if request.number <= number]:
            if not (answered := self._waiting.pop(request)).done():
                answered.set_result(None)
