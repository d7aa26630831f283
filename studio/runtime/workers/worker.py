"""One worker process, as its host sees it."""

import asyncio
import contextlib
import json
import os
import signal
import socket
from collections.abc import Callable
from typing import Protocol

from studio.runtime.workers.output import FLOOD_BYTES, Output
from studio.runtime.workers.warm_parent import WarmParent
from studio.worker.protocol import Message, encode

LONGEST_LINE = 32 * 1024 * 1024
FRAMES_PATIENCE = 0.5


class Listener(Protocol):
    output: Output

    def on_output(self) -> None: ...

    def on_request(self, request: Message, reply: Callable[[Message], None]) -> None: ...


class Bystander:
    """Hears what a worker does outside any attempt."""

    def __init__(self) -> None:
        self.output = Output()

    def on_output(self) -> None:
        pass

    def on_request(self, request: Message, reply: Callable[[Message], None]) -> None:
        reply({"error": {"code": "no_attempt", "message": "The attempt has ended."}})


class Worker(asyncio.Protocol):
    _transport: asyncio.WriteTransport
    _jobs: asyncio.WriteTransport

    def __init__(self, pid: int, exited: asyncio.Future[int | None], pipe: int) -> None:
        self.is_usable = True
        self._loop = asyncio.get_running_loop()
        self._pid = pid
        self._exited = exited
        self._pipe: int | None = pipe
        self._partial = bytearray()
        self._listener: Listener = Bystander()
        self._done: asyncio.Future[Message] | None = None
        self._frames: list[Message] = []
        self._verdict: Message | None = None
        os.set_blocking(pipe, False)
        self._loop.add_reader(pipe, self._read_output)

    @classmethod
    async def fork(cls, parent: WarmParent) -> "Worker":
        ours, theirs = socket.socketpair()
        jobs, their_jobs = socket.socketpair()
        pipe, their_pipe = os.pipe()
        try:
            pid, exited = await parent.fork(theirs.fileno(), their_jobs.fileno(), their_pipe)
        except BaseException:
            ours.close()
            jobs.close()
            os.close(pipe)
            raise
        finally:
            theirs.close()
            their_jobs.close()
            os.close(their_pipe)
        worker = cls(pid, exited, pipe)
        try:
            await worker._loop.create_unix_connection(lambda: worker, sock=ours)
            worker._jobs, _ = await worker._loop.create_unix_connection(asyncio.Protocol, sock=jobs)
        finally:
            # Later than the exit, so that the worker's last words are read first.
            exited.add_done_callback(lambda _: worker._loop.call_later(0.01, worker._on_exit))
        return worker

    async def do(self, job: Message, timeout: float, listener: Listener | None = None) -> Message:
        """The worker's `done`, or one with a `failure` if it had to be stopped or died."""
        self._listener, self._frames = listener or Bystander(), []
        self._done = self._loop.create_future()
        timer = self._loop.call_later(
            timeout, self._stop, "timeout", f"ran past its timeout of {timeout:g} s"
        )
        try:
            if not self._jobs.is_closing():
                self._jobs.write(encode(job))
            return await self._done
        except asyncio.CancelledError:
            self.kill()
            raise
        finally:
            timer.cancel()
            self._listener = Bystander()

    def kill(self) -> None:
        self.is_usable = False
        if not self._exited.done() or self._exited.result() is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_usable = False
        self._loop.call_later(FRAMES_PATIENCE, self.kill)  # Not at once, which would hide its exit code.

    def data_received(self, data: bytes) -> None:
        self._partial += data
        if b"\n" in data:
            *lines, self._partial = self._partial.split(b"\n")
            for line in lines:
                self._receive(json.loads(line))
        elif len(self._partial) > LONGEST_LINE:
            self.kill()

    def _receive(self, message: Message) -> None:
        if message["op"] == "frames":
            self._frames = message["frames"]
            if self._verdict:
                self.kill()
        elif message["op"] == "done":
            self._drain_output()
            if not self._verdict:
                self._finish(message)
        elif not self._verdict:
            self._listener.on_request(
                message, lambda reply: self._send({"op": "reply", "id": message["id"], **reply})
            )

    def _send(self, message: Message) -> None:
        if not self._transport.is_closing():
            self._transport.write(encode(message))

    def _drain_output(self) -> None:
        while self._read_output() and not self._verdict:
            pass

    def _read_output(self) -> bool:
        if self._pipe is None:
            return False
        try:
            chunk = os.read(self._pipe, 256 * 1024)
        except BlockingIOError:
            return False
        if not chunk:
            self._loop.remove_reader(self._pipe)
            return False
        self._listener.output.add(chunk)
        self._listener.on_output()
        if self._listener.output.size > FLOOD_BYTES:
            self._loop.remove_reader(self._pipe)
            self._stop("output_limit", f"printed more than {FLOOD_BYTES >> 20} MiB", final=True)
        return True

    def _stop(self, code: str, what: str, *, final: bool = False) -> None:
        """Ask where the step is, then kill it."""
        if not self._verdict:
            self.is_usable = False
            self._verdict = {"code": code, "message": f"The code {what}, and was stopped.", "final": final}
            self._send({"op": "where"})
            self._loop.call_later(FRAMES_PATIENCE, self.kill)

    def _on_exit(self) -> None:
        self.kill()
        self._drain_output()
        if self._pipe is not None:
            self._loop.remove_reader(self._pipe)
            os.close(self._pipe)
            self._pipe = None
        for name in ("_transport", "_jobs"):
            if hasattr(self, name):
                getattr(self, name).abort()
        verdict = self._verdict or {"code": "crashed", "message": _describe_exit(self._exited.result())}
        failure = {"code": verdict["code"], "message": verdict["message"], "frames": self._frames}
        self._finish({"failure": failure, "final": verdict.get("final", False)})

    def _finish(self, result: Message) -> None:
        if self._done and not self._done.done():
            self._done.set_result(result)


def _describe_exit(code: int | None) -> str:
    if code is None:
        return "The worker process was lost."
    if code < 0:
        return f"The worker process was killed by signal {-code} ({signal.strsignal(-code)})."
    return f"The worker process exited with code {code} before the code returned."
