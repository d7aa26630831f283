"""Watches exactly the folders that the walk entered, so an ignored folder costs no watch."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from studio.graph.model import Problem
from studio.scan.sources import printable
from studio.scan.tree import WorkingTree

if TYPE_CHECKING:
    from watchfiles._rust_notify import RustNotify

POLL_SECONDS = 1.0
_QUIET_MS = 10
"""Changes are delivered once none has come for this long, which lets a save by rename finish."""
_LONGEST_BURST_MS = 200


class Watcher:
    def __init__(self, tree: WorkingTree, deliver: Callable[[set[str]], None]) -> None:
        self.problem: Problem | None = None
        """Set when the system refuses to watch, and the caller has to poll."""
        self._tree = tree
        self._deliver = deliver
        self._layout: int | None = None
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def renew(self) -> bool:
        """Follows a change of folders. If it did, changes may have been missed meanwhile."""
        if self._layout == self._tree.layout:
            return False
        # `watchfiles.watch` starts lazily; its backend is watching as soon as it is constructed.
        from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

        self.close()
        self._layout, self.problem = self._tree.layout, None
        folders = [str(self._tree.root / folder) for folder in self._tree.folders]
        readable = [
            folder for folder in folders if os.access(folder, os.R_OK) and printable(folder) == folder
        ]
        try:
            notify = RustNotify(readable, False, False, 0, False, False)
        except FileNotFoundError:
            self._layout = None  # A folder has just gone. The caller looks again, and asks again.
            return True
        except (OSError, WatchfilesRustInternalError) as error:
            reason = str(error).partition(" about [")[0].rstrip(".")
            message = (
                f"Files cannot be watched ({reason}), so the map checks them every second. "
                "On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances."
            )
            self.problem = Problem("watch_limit", message, "", 1, "warning")
            return True
        self._stop.clear()
        self._thread = threading.Thread(target=self._listen, args=(notify,), daemon=True)
        self._thread.start()
        return True

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
        self._layout = None

    def _listen(self, notify: "RustNotify") -> None:
        root = str(self._tree.root)
        with notify:
            while not self._stop.is_set():
                try:
                    changes = notify.watch(_LONGEST_BURST_MS, _QUIET_MS, 0, self._stop)
                except (OSError, RuntimeError):
                    self._deliver({""})  # Events were lost. A change of the root renews every watch.
                    return
                if isinstance(changes, set):
                    self._deliver({path.removeprefix(root).lstrip("/") for _, path in changes})
