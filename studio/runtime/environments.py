"""Agents' environments, built by uv and cached by the content of their dependencies."""

import asyncio
import contextlib
import hashlib
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from uv import find_uv_bin

from studio.errors import NotFoundError
from studio.home import Home, try_lock
from studio.runtime.dependencies import Needs, needs_in
from studio.runtime.failures import LoadError
from studio.runtime.once import Once
from studio.runtime.records import Build, Failure
from studio.runtime.sdk_copy import PYDANTIC

LINES_KEPT = 30
_PYTHON = hashlib.sha256(repr([sys.version, sys.base_prefix]).encode()).hexdigest()[:8]
# Workers are given the SDK by path, and these names on an index are not ours.
NEVER_INSTALLED = "agent-studio-local\nagent-studio-local-sdk\n"


@dataclass(frozen=True)
class Interpreter:
    path: str
    stamp: int = 0
    """Changes when the user installs a package, after which warm workers no longer do."""


class Environments:
    def __init__(self, home: Home, read_blob: Callable[[str], bytes], on_change: Callable[[], None]) -> None:
        self.on_line: Callable[[str], None] = lambda line: None
        self._home = home
        self._read_blob = read_blob
        self._on_change = on_change
        self._once: Once[str, None] = Once(size=256)
        self._builds: dict[str, tuple[Build, asyncio.Task[object]]] = {}

    def builds(self) -> list[Build]:
        return [build for build, _ in self._builds.values()]

    def cancel(self, build_id: str) -> None:
        if build_id not in self._builds:
            raise NotFoundError("unknown_build", "That environment is no longer being installed.")
        self._builds[build_id][1].cancel()

    async def close(self) -> None:
        tasks = [task for _, task in self._builds.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def interpreter(self, needs: Needs, project: str, agent: str) -> Interpreter:
        if needs.kind == "studio":
            return Interpreter(sys.executable)
        folder = (
            Path(needs.path)
            if needs.kind == "venv"
            else self._home.folder("environments") / f"{needs.key[:24]}-{_PYTHON}"
        )
        if needs.kind != "venv" and not (folder / "ready").exists():
            try:
                await self._once.get(
                    needs.key, lambda: self._build(needs, folder, Build(needs.key, project, agent, []))
                )
            finally:
                self._once.forget(needs.key)
        stamps = (each.stat().st_mtime_ns for each in folder.glob("lib/*/site-packages"))
        return Interpreter(
            str(folder / "bin" / "python"), max(stamps, default=0) if needs.kind == "venv" else 0
        )

    async def _build(self, needs: Needs, folder: Path, build: Build) -> None:
        file = Path(needs.path)
        current = needs_in(needs.root, file) if file.is_file() else None
        if needs.kind == "requirements" and (current is None or current.key != needs.key):
            message = f"The run's environment is no longer cached, and {file} has changed. Start a new run."
            raise LoadError(Failure("environment_failed", message))
        task = asyncio.current_task()
        assert task
        self._builds[build.id] = build, task
        self._report(build.id, f"Installing the dependencies in {file.name or 'the lock'}")
        try:
            while not (lock := try_lock(folder.with_suffix(".lock"))):
                await asyncio.sleep(0.2)
            with lock:
                if not (folder / "ready").exists():
                    await self._install(current or needs, folder)
        except asyncio.CancelledError:
            raise LoadError(
                Failure("environment_cancelled", "Installing the environment was cancelled.")
            ) from None
        finally:
            del self._builds[build.id]
            self._on_change()

    async def _install(self, needs: Needs, folder: Path) -> None:
        await self._uv(
            needs, "venv", "--clear", "--no-project", "--python", needs.python or sys.executable, folder
        )
        (folder / "excluded.txt").write_text(NEVER_INSTALLED)
        if needs.kind == "locked":
            (folder / "lock.txt").write_bytes(self._read_blob(needs.key))
        options = ["--python", folder / "bin" / "python", "--excludes", folder / "excluded.txt"]
        if needs.path.endswith("pyproject.toml") and Path(needs.path).with_name("uv.lock").exists():
            export = ["--frozen", "--quiet", "--no-hashes", "--no-emit-local", "-o", folder / "lock.txt"]
            await self._uv(needs, "export", *export)
            options += ["-c", folder / "lock.txt"]
        if needs.libraries:  # uv would reuse a wheel that it built before an edit.
            options.append("--reinstall")
        await self._uv(needs, "pip", "install", *options, "-r", needs.path or folder / "lock.txt", PYDANTIC)
        (folder / "ready").touch()

    async def _uv(self, needs: Needs, *arguments: object) -> None:
        process = await asyncio.create_subprocess_exec(
            *(find_uv_bin(), "--color", "never", *map(str, arguments)),
            cwd=Path(needs.path).parent if needs.path else self._home.path,
            env=installer_environment(),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
            limit=2**24,
        )
        assert process.stdout
        try:
            async for line in process.stdout:
                self._report(needs.key, line.decode(errors="replace").rstrip()[:500])
            await process.wait()
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if process.returncode:
            output = "\n".join(self._builds[needs.key][0].lines)
            raise LoadError(
                Failure(
                    "environment_failed",
                    f"The dependencies in {needs.path or 'the lock'} did not install.\n{output}",
                )
            )

    def _report(self, build_id: str, line: str) -> None:
        build, task = self._builds[build_id]
        self._builds[build_id] = replace(build, lines=[*build.lines, line][-LINES_KEPT:]), task
        self.on_line(line)
        self._on_change()


def installer_environment() -> dict[str, str]:
    """The user's own, for their indexes and proxies. A build script gets no password of the Studio's."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("STUDIO_", "PGPASS"))}
