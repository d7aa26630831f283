"""A child process whose whole tree is measured, and ended when its block is left."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.measure import BenchError, poll, require

GRACE = 10


@dataclass(frozen=True)
class Process:
    name: str
    popen: subprocess.Popen[bytes]
    log: Path
    began: float

    def require_alive(self) -> None:
        require(self.popen.poll() is None, f"{self.name} exited with status {self.popen.returncode}.")

    def await_log(self, text: str) -> None:
        def is_written() -> bool:
            self.require_alive()
            return text in self.log.read_text()

        poll(is_written, f"{self.name} to print {text!r}")

    def await_exit(self) -> int:
        # Popen.wait, given a timeout, looks only every 50 ms.
        poll(lambda: self.popen.poll() is not None, f"{self.name} to exit")
        return self.popen.returncode

    def tree(self) -> list[psutil.Process]:
        try:
            root = psutil.Process(self.popen.pid)
            return [root, *root.children(recursive=True)]
        except psutil.NoSuchProcess:
            return []

    def megabytes(self) -> float:
        require(psutil.LINUX, "PSS is only reported on Linux.")
        return self._total(lambda each: each.memory_full_info().pss) / 1e6

    def threads(self) -> float:
        return self._total(psutil.Process.num_threads)

    def cpu_seconds(self) -> float:
        # User and system time, then the same for reaped children, so that an exit does not lower the sum.
        return self._total(lambda each: sum(each.cpu_times()[:4]))

    def _total(self, read: Callable[[psutil.Process], float]) -> float:
        self.require_alive()
        total = 0.0
        for each in self.tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += read(each)
        return total

    def end(self) -> None:
        tree = self.tree() if self.popen.poll() is None else []
        try:
            self.popen.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.popen.wait(GRACE)
        finally:  # Also on a second Ctrl-C.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            for each in tree:  # Workers and shells have groups of their own.
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
            self.popen.wait()


@contextlib.contextmanager
def running(
    name: str, command: Sequence[object], cwd: Path, env: dict[str, str], log: Path
) -> Iterator[Process]:
    """A failure inside the block is given the end of the process's log."""
    with log.open("wb") as output:
        began = time.perf_counter()
        popen = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    process = Process(name, popen, log, began)
    try:
        yield process
    except (BenchError, OSError) as error:
        tail = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
        raise BenchError(f"{error}\nThe log of {name} ends:\n{tail or '(empty)'}") from error
    finally:
        process.end()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
