"""A shell in the Studio, in terminado or on a bare PTY, and what is timed in it."""

import contextlib
import hashlib
import json
import os
import random
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ptyprocess import PtyProcess

from bench import peers
from bench.client import Client
from bench.measure import BenchError, require
from bench.process import free_port, running
from bench.websocket import BINARY, TEXT, WebSocket
from tests.harness import environment


@dataclass(frozen=True)
class Flood:
    file: Path
    size: int
    digest: bytes

    @classmethod
    def write(cls, folder: Path, megabytes: int) -> Self:
        """Lines of 100 bytes of ASCII, which terminado's decoding leaves intact."""
        chance = random.Random(0)
        lines = (f"{number:09} {chance.randbytes(44).hex()}\r\n" for number in range(megabytes * 10_000))
        data = "".join(lines).encode()
        (folder / "flood").write_bytes(data)
        return cls(folder / "flood", len(data), hashlib.sha256(data).digest())

    @property
    def command(self) -> str:
        return f"cat {shlex.quote(str(self.file))}"


class Terminal(ABC):
    @abstractmethod
    def send(self, data: bytes) -> None: ...

    @abstractmethod
    def receive(self) -> bytes: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read_until(self, mark: bytes) -> None:
        seen = b""
        while mark not in seen:
            seen = seen[-len(mark) :] + self.receive()

    def start_raw(self, command: str) -> None:
        """From here on, the only output is the command's own."""
        self.receive()  # The prompt, or the Studio's snapshot.
        # The quotes keep the mark out of the echo of this line.
        self.send(f"stty raw -echo; printf REA''DY; {command}\n".encode())
        self.read_until(b"READY")

    def start_cat(self) -> None:
        self.start_raw("exec cat")
        for _ in range(50):
            self.echo()

    def echo(self) -> float:
        """The milliseconds for one key to come back from `cat`."""
        began = time.perf_counter()
        self.send(b"k")
        echoed = self.receive()
        seconds = time.perf_counter() - began
        require(echoed == b"k", f"A key was echoed as {echoed[:80]!r}.")
        return seconds * 1000

    def flood(self, flood: Flood) -> float:
        """Megabytes a second, from the key that starts `cat` to the last byte."""
        self.start_raw(f"head -c 1 >/dev/null; {flood.command}; exec cat")
        digest, left = hashlib.sha256(), flood.size
        began = time.perf_counter()
        self.send(b"k")
        while left > 0:
            try:
                data = self.receive()
            except TimeoutError:
                raise BenchError(f"The flood stopped {left:,} bytes short.") from None
            digest.update(data)
            left -= len(data)
        seconds = time.perf_counter() - began
        require(digest.digest() == flood.digest, "The bytes of the flood do not match the file's hash.")
        return flood.size / 1e6 / seconds


class StudioTerminal(Terminal):
    def __init__(self, client: Client, path: str) -> None:
        self._socket = WebSocket(client, path)

    def send(self, data: bytes) -> None:
        self._socket.send(BINARY, data)

    def receive(self) -> bytes:
        return self._socket.receive()

    def close(self) -> None:
        self._socket.close()


class TerminadoTerminal(Terminal):
    def __init__(self, client: Client) -> None:
        self._socket = WebSocket(client, "/terminal")

    def send(self, data: bytes) -> None:
        self._socket.send(TEXT, json.dumps(["stdin", data.decode()]).encode())

    def receive(self) -> bytes:
        while True:
            kind, content = json.loads(self._socket.receive())
            if kind == "stdout":
                return str(content).encode()

    def close(self) -> None:
        self._socket.close()


class BareTerminal(Terminal):
    def __init__(self, scratch: Path) -> None:
        self._shell = PtyProcess.spawn(["/bin/bash"], cwd=scratch, env=environment(scratch))

    def send(self, data: bytes) -> None:
        os.write(self._shell.fd, data)

    def receive(self) -> bytes:
        data = os.read(self._shell.fd, 1 << 16)
        require(data, "The shell on the bare PTY exited.")
        return data

    def close(self) -> None:
        self._shell.close(force=True)


@contextlib.contextmanager
def terminado(scratch: Path) -> Iterator[Client]:
    port = free_port()
    # -P keeps this folder's modules off its path.
    command = [peers.BIN / "python", "-P", Path(__file__).with_name("terminado_server.py"), port]
    with running("terminado", command, scratch, environment(scratch), scratch / "log") as process:
        process.await_log("listening")
        yield Client(port)
