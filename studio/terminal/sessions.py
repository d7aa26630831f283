"""Every terminal session of one Studio."""

import asyncio
import itertools
import os
import secrets
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from studio.errors import ConflictError, InvalidError, NotFoundError, UnavailableError
from studio.terminal.kinds import launch_failure, program_of
from studio.terminal.process_tree import TOKEN_VARIABLE
from studio.terminal.pty import spawn
from studio.terminal.records import SessionInfo
from studio.terminal.session import Session, checked_size

if TYPE_CHECKING:
    from studio.terminal.screen import Colors, Screen

MAX_RUNNING = 32
MAX_EXITED = 32

STUDIO_SECRETS = {"STUDIO_TOKEN", "STUDIO_SECRET_KEY"}
# These describe the terminal that the Studio was started from, and would mislead programs in ours.
OUTER_TERMINAL = {"COLUMNS", "LINES", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"}


class Sessions:
    """`on_change` is called, on the event loop, whenever `list()` has changed."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._sessions: dict[str, Session] = {}
        self._starting = asyncio.Lock()
        self._closed = False
        self._colors: Colors | None = None

    async def start(
        self, project: str, cwd: Path, kind: str, env: Mapping[str, str], cols: int = 120, rows: int = 30
    ) -> SessionInfo:
        # A request cancelled halfway must not leave a process that no session owns.
        return await asyncio.shield(self._start(project, cwd, kind, env, cols, rows))

    def list(self) -> list[SessionInfo]:
        """Oldest first."""
        return [session.info for session in self._sessions.values()]

    def get(self, id: str) -> Session:
        if id not in self._sessions:
            raise NotFoundError("session_not_found", f"There is no session {id!r}. It may have been removed.")
        return self._sessions[id]

    def info(self, id: str) -> SessionInfo:
        return self.get(id).info

    async def end(self, id: str) -> None:
        """Ends every process of the session. Its row and its last screen stay."""
        await self.get(id).end()

    async def remove(self, id: str) -> None:
        await self.end(id)
        if self._sessions.pop(id, None):
            self._on_change()

    def project_of_token(self, token: str) -> str | None:
        offered = token.encode(errors="replace")
        for session in self._sessions.values():
            if secrets.compare_digest(session.token.encode(), offered) and session.info.status == "running":
                return session.info.project
        return None

    def set_colors(self, id: str, colors: "Colors") -> None:
        """Later sessions start with these too, as programs ask before any viewer has attached."""
        self._colors = colors
        self.get(id).screen.set_colors(colors)

    async def close(self) -> None:
        async with self._starting:
            self._closed = True
        await asyncio.gather(*(session.end() for session in self._sessions.values()))

    async def _start(
        self, project: str, cwd: Path, kind: str, env: Mapping[str, str], cols: int, rows: int
    ) -> SessionInfo:
        program = program_of(kind)
        size = checked_size(cols, rows)
        token = secrets.token_urlsafe(32)
        environment = _environment(cwd, env, token)
        path = program.locate(environment)
        async with self._starting:
            self._check_can_start(cwd)
            screen = await asyncio.to_thread(_new_screen, *size)
            if self._colors:
                screen.set_colors(self._colors)
            try:
                process = await asyncio.to_thread(spawn, path, cwd, environment, *size, reaps=kind == "shell")
            except OSError as error:
                raise UnavailableError("cannot_start", launch_failure(path, error)) from error
            title = self._free_title(project, program.label)
            info = SessionInfo(secrets.token_hex(8), project, kind, title, "running", None, time.time())
            self._sessions[info.id] = Session(info, token, process, screen, self._on_exit)
        self._on_change()
        return info

    def _check_can_start(self, cwd: Path) -> None:
        if self._closed:
            raise UnavailableError("shutting_down", "The Studio is shutting down.")
        if not cwd.is_dir():
            raise InvalidError("folder_missing", f"A session cannot start in {cwd}: that folder is gone.")
        if sum(info.status == "running" for info in self.list()) >= MAX_RUNNING:
            raise ConflictError("too_many_sessions", f"{MAX_RUNNING} sessions are running. End one first.")

    def _free_title(self, project: str, label: str) -> str:
        taken = {info.title for info in self.list() if info.project == project}
        titles = (f"{label} {number}" if number > 1 else label for number in itertools.count(1))
        return next(title for title in titles if title not in taken)

    def _on_exit(self, id: str) -> None:
        others = [info.id for info in self.list() if info.status == "exited" and info.id != id]
        if len(others) >= MAX_EXITED:
            del self._sessions[others[0]]
        self._on_change()


def _environment(cwd: Path, extra: Mapping[str, str], token: str) -> dict[str, str]:
    withheld = STUDIO_SECRETS | OUTER_TERMINAL
    inherited = {name: value for name, value in os.environ.items() if name not in withheld}
    terminal = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PWD": str(cwd)}
    return {**inherited, **terminal, **extra, TOKEN_VARIABLE: token}


def _new_screen(cols: int, rows: int) -> "Screen":
    from studio.terminal.screen import Screen  # Loads Ghostty, which is too slow for start-up.

    return Screen(cols, rows)
