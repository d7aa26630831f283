"""An agent's dependencies as exact versions, for a target on any platform to install."""

import asyncio
import re
import tempfile
from pathlib import Path
from urllib.parse import unquote

from uv import find_uv_bin

from studio.runtime.dependencies import Needs, index_options
from studio.runtime.environments import NEVER_INSTALLED, installer_environment
from studio.runtime.failures import LoadError
from studio.runtime.records import Failure
from studio.runtime.sdk_copy import PYDANTIC

_ON_THIS_MACHINE = re.compile(r"^(-e |\.|/)|@ file:")


async def lock(needs: Needs, tested_with: str) -> str:
    """The versions in the interpreter `tested_with` are kept wherever they fit."""
    file = Path(needs.path)
    with tempfile.TemporaryDirectory() as folder:
        output, extra, excluded = (Path(folder, name) for name in ("lock.txt", "extra.txt", "excluded.txt"))
        installed = await _uv(file, "pip", "freeze", "--python", tested_with)
        output.write_text("\n".join(line for line in installed.splitlines() if "==" in line))
        extra.write_text(PYDANTIC)
        excluded.write_text(NEVER_INSTALLED)
        options = [
            "--universal",
            "--no-header",
            "--no-annotate",
            "--python",
            tested_with,
            "--excludes",
            excluded,
        ]
        await _uv(file, "pip", "compile", file.name, extra, *options, "-o", output)
        lines = [line for line in output.read_text().splitlines() if not _is_in_revision(needs, line)]
    for line in lines:
        if _ON_THIS_MACHINE.search(line):
            message = f"{file} depends on {line}, which the target lacks. Use an index or a git URL."
            raise LoadError(Failure("local_dependency", message))
    return "\n".join([*index_options(file), *lines]) + "\n"


def _is_in_revision(needs: Needs, line: str) -> bool:
    """The project's own packages travel as source. What they depend on is in the lock."""
    path = line.split(" ;")[0].removeprefix("-e ").rpartition("file://")[2]
    folder = (Path(needs.path).parent / unquote(path)).resolve()
    return bool(_ON_THIS_MACHINE.search(line)) and folder.is_dir() and folder.is_relative_to(needs.root)


async def _uv(file: Path, *arguments: object) -> str:
    process = await asyncio.create_subprocess_exec(
        *(find_uv_bin(), "--color", "never", *map(str, arguments)),
        cwd=file.parent,
        env=installer_environment(),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode:
        message = (
            f"The dependencies in {file} could not be locked.\n{errors.decode(errors='replace')[-2000:]}"
        )
        raise LoadError(Failure("environment_failed", message))
    return output.decode()
