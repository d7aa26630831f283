"""The working copy: which source files it holds, and which of them have changed."""

import os
import posixpath
import stat
from collections.abc import Iterable
from pathlib import Path

from studio.errors import NotFoundError
from studio.ignore import RULE_FILES, is_ignored, walk
from studio.scan.stamps import Stamp, stamp

MAX_FILE_BYTES = 1_000_000


class WorkingTree:
    """Paths are relative to the root. Each look returns those that were added, changed or removed."""

    def __init__(self, root: Path, suffixes: tuple[str, ...]) -> None:
        self.root = root
        self.folders = {""}
        self.layout = 0
        """Grows whenever a folder may have been added or replaced, and so needs a new watch."""
        self._prefix = f"{root}/"
        self._suffixes = suffixes
        self._stamps: dict[str, Stamp | None] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._stamps

    def read(self, path: str) -> bytes:
        """At most one byte more than the limit."""
        # Without O_NONBLOCK, opening a named pipe would wait for a writer.
        descriptor = os.open(self._prefix + path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(0, "Not a regular file")
            return os.read(descriptor, min(status.st_size, MAX_FILE_BYTES) + 1)
        finally:
            os.close(descriptor)

    def files_in(self, folder: str) -> list[str]:
        prefix = folder and folder + "/"
        return [path for path in self._stamps if path.startswith(prefix) and "/" not in path[len(prefix) :]]

    def look_everywhere(self) -> set[str]:
        return self._look_below("")

    def look_at(self, paths: Iterable[str]) -> set[str]:
        """`paths` may name anything: files or folders, ignored or gone."""
        changed: set[str] = set()
        folders = set()
        for path in paths:
            parent, _, name = path.rpartition("/")
            if path in self.folders or (self.root / path).is_dir():
                if path in self.folders or not is_ignored(self.root, path):
                    folders.add(path)
                    self.layout += 1
            elif name.endswith(self._suffixes) and (path in self or not is_ignored(self.root, path)):
                changed.update(self._look_at_file(path))
            if name in RULE_FILES:
                folders.add(parent)
        for folder in folders:
            if not folder or posixpath.dirname(folder) not in folders:
                changed |= self._look_below(folder)
        return changed

    def _look_below(self, folder: str) -> set[str]:
        if not (self.root.is_dir() and os.access(self.root, os.R_OK | os.X_OK)):
            raise NotFoundError("project_missing", f"{self.root} is not a folder that can be read.")
        prefix = folder and folder + "/"
        folders = {known for known in self.folders if not f"{known}/".startswith(prefix)}
        gone = {path for path in self._stamps if path.startswith(prefix)}
        changed: set[str] = set()
        if not folder or (_is_real_folder(self.root / folder) and not is_ignored(self.root, folder)):
            folders.add(folder)
            for path, entry in walk(self.root, folder, suffixes=self._suffixes):
                if entry.is_dir(follow_symlinks=False):
                    folders.add(path)
                else:
                    gone.discard(path)
                    changed.update(self._look_at_file(path))
        for path in gone:
            del self._stamps[path]
        if folders != self.folders:
            self.folders = folders
            self.layout += 1
        return changed | gone

    def _look_at_file(self, path: str) -> tuple[str, ...]:
        try:
            now = stamp(os.stat(self._prefix + path))  # noqa: PTH116 (a Path costs more than the call)
        except (FileNotFoundError, NotADirectoryError):
            if path not in self._stamps:
                return ()
            del self._stamps[path]
            return (path,)
        except OSError:
            now = None  # Reading it gives the reason.
        if now is not None and self._stamps.get(path) == now:
            return ()
        self._stamps[path] = now
        return (path,)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
