"""Each process that drives runs is an executor. It is alive for as long as it holds the lock in its folder.

A heartbeat would not do here: a laptop's sleep would expire it. Only a cluster has those too.
"""

import shutil
from collections.abc import Iterable

from studio.home import Home, try_lock


class Executor:
    def __init__(self, home: Home, id: str) -> None:
        self.id = id
        self._all = home.folder("executors")
        self.folder = self._all / self.id
        # Locked before it has its name, so that no one ever sees it unlocked.
        draft = self._all / f".{self.id}"
        draft.mkdir()
        self._lock = try_lock(draft / "lock")
        draft.rename(self.folder)

    def dead(self, owners: Iterable[str]) -> list[str]:
        """Those of `owners`, and of the executors that left a folder behind, that have died."""
        others = {*owners, *(each.name for each in self._all.glob("[!.]*"))} - {self.id}
        return [other for other in others if self._is_dead(other)]

    def bury(self, other: str) -> None:
        shutil.rmtree(self._all / other, ignore_errors=True)

    def close(self) -> None:
        self.bury(self.id)
        if self._lock:
            self._lock.close()

    def _is_dead(self, other: str) -> bool:
        try:
            lock = try_lock(self._all / other / "lock")
        except FileNotFoundError:
            return True
        if lock:
            lock.close()
        return lock is not None
