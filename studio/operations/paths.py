"""Paths as they arrive from users."""

import itertools
import os
import tempfile
from pathlib import Path

from studio.errors import InvalidError, NotFoundError

MAX_PATH_LENGTH = 4096


def absolute(text: str) -> Path:
    if "\0" in text or len(text) > MAX_PATH_LENGTH or any(len(os.fsencode(p)) > 255 for p in text.split("/")):
        raise InvalidError("invalid_path", "That path is too long, or holds a null character.")
    path = os.path.expanduser(text)  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    if not path.startswith("/"):
        raise InvalidError("relative_path", f"Give an absolute path, not {text!r}.")
    return Path(os.path.realpath(path))


def existing_folder(text: str) -> Path:
    path = absolute(text)
    if not os.access(path, os.R_OK | os.X_OK) or not path.is_dir():
        raise NotFoundError("no_folder", f"{path} is not a folder that can be read.")
    return path


def is_too_wide(folder: Path) -> bool:
    """Such a folder holds unrelated projects, so it is never taken for one unasked."""
    return Path.home().resolve().is_relative_to(folder) or folder == Path(tempfile.gettempdir()).resolve()


def likely_root(folder: Path) -> Path:
    """The project of a folder that is in no open one: its repository, or else the folder of its siblings."""
    above = list(itertools.takewhile(lambda each: not is_too_wide(each), (folder, *folder.parents)))
    marked = [each for each in above if (each / ".git").exists()]
    marked += [each for each in above[1:] if (each / "pyproject.toml").exists()]
    if marked:
        return marked[0]
    if len(above) < 2 or not any(folder.glob("*.py")) or any(folder.glob("*/agent.py")):
        return folder
    return above[2] if above[1].name in ("agents", "src") and len(above) > 2 else above[1]
