"""The programs that a session can run, and whether this machine has them."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from studio.errors import InvalidError, UnavailableError
from studio.terminal.records import SessionKind

PROBE_TIMEOUT = 10.0


@dataclass(frozen=True)
class Program:
    """`command` is None for the user's own shell."""

    label: str
    command: str | None
    remedy: str

    def locate(self, env: Mapping[str, str]) -> str:
        command = self.command or env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
        path = shutil.which(command, path=env.get("PATH", os.defpath))
        if path is None:
            raise UnavailableError(
                "not_installed", f"{self.label} cannot start: `{command}` was not found. {self.remedy}"
            )
        return os.path.abspath(path)  # noqa: PTH100 (a shell reads its own name, so links stay unresolved)


PROGRAMS = {
    "shell": Program("Shell", None, "Set SHELL to an installed shell and restart the Studio."),
    "claude": Program("Claude Code", "claude", "Install it with `npm install -g @anthropic-ai/claude-code`."),
    "codex": Program("Codex", "codex", "Install it with `npm install -g @openai/codex`."),
}


def program_of(kind: str) -> Program:
    if kind not in PROGRAMS:
        raise InvalidError(
            "unknown_kind", f"Unknown session kind {kind!r}. Use one of: {', '.join(PROGRAMS)}."
        )
    return PROGRAMS[kind]


def session_kinds() -> list[SessionKind]:
    """Looks on PATH only, so it is cheap; `probe` finds out whether a program really starts."""
    kinds = []
    for kind, program in PROGRAMS.items():
        try:
            program.locate(os.environ)
        except UnavailableError as error:
            kinds.append(SessionKind(kind, program.label, available=False, reason=error.message))
        else:
            kinds.append(SessionKind(kind, program.label, available=True, reason=None))
    return kinds


def probe(kind: str) -> tuple[bool, str]:
    """Runs the program. Gives its version, or why it cannot start."""
    program = program_of(kind)
    try:
        path = program.locate(os.environ)
    except UnavailableError as error:
        return False, error.message
    # Not every shell has --version (dash has none), so a shell is named by its path.
    argv = [path, "--version"] if program.command else [path, "-c", "exit 0"]
    try:
        result = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=PROBE_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        return False, f"`{' '.join(argv)}` gave no answer in {PROBE_TIMEOUT:g} seconds."
    except OSError as error:
        return False, launch_failure(path, error)
    if result.returncode:
        cause = " ".join((result.stderr or result.stdout).split())[:400] or "it printed nothing"
        return False, f"`{' '.join(argv)}` exited with code {result.returncode}: {cause}"
    return True, result.stdout.strip().partition("\n")[0] or path


def launch_failure(path: str, error: OSError) -> str:
    """The program was found, so "no such file" is about its interpreter or its working directory."""
    cause = os.strerror(error.errno) if error.errno else str(error)
    return f"`{path}` cannot be run: {cause}. If it is a script, check the interpreter on its first line."
