"""The database, without holding up the event loop.

Writes are made one after another, by one thread. Whatever is waiting when it becomes free goes into one
transaction, so that many runs share a sync to disk, and none is told of success before that sync.
"""

import asyncio
import logging
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa

from studio.runtime.off_loop import off_loop_unless
from studio.runtime.store.backend import Backend
from studio.runtime.store.backend import Row as Row
from studio.runtime.store.outage import OutageError
from studio.runtime.store.sqlite import Sqlite
from studio.runtime.store.tables import settings

if TYPE_CHECKING:
    from studio.runtime.store.postgres import Postgres

T = TypeVar("T")
LARGEST_BATCH = 256
QUICK_COMMIT_SECONDS = 0.003
logger = logging.getLogger(__name__)


PutOff = defaultdict[sa.Executable, list[dict[str, Any]]]
Together = defaultdict[Callable[[sa.Connection, list[Any]], None], list[Any]]


@dataclass
class Transaction:
    connection: sa.Connection
    together: Together
    """Items to write in one go, by the function that does it, after every write that shares this commit."""
    known: dict[Hashable, Any]
    """What the writes that share this commit have looked up, and need not again."""
    put_off: PutOff
    effects: list[Callable[[], object]] = field(default_factory=list)
    """Called on the event loop, once the transaction has committed."""

    def execute(self, statement: sa.Executable, values: Any = None) -> sa.CursorResult[Any]:
        _catch_up(self.connection, self.put_off)
        return self.connection.execute(statement, values)

    def execute_later(self, statement: sa.Executable, values: dict[str, Any]) -> None:
        """With its like from other writes, before the next `execute`. Their order must not matter."""
        self.put_off[statement].append(values)


def _catch_up(connection: sa.Connection, put_off: PutOff) -> None:
    while put_off:
        connection.execute(*put_off.popitem())


@dataclass
class _Write:
    work: Callable[[Transaction], Any]
    future: asyncio.Future[Any]


@dataclass
class _Written:
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None
    effects: list[Callable[[], object]] = field(default_factory=list)


class Database:
    def __init__(self, place: Path | str) -> None:
        """A SQLite file, or the URL of a PostgreSQL database."""
        self.executor = secrets.token_hex(8)
        """The name under which this process writes, and owns runs."""
        self.server: Postgres | None = None
        """Set if the database is one that a cluster can share."""
        if isinstance(place, Path):
            self._backend: Backend = Sqlite(place)
        else:
            from studio.runtime.store import postgres  # Its driver is slow to import.

            self._backend = self.server = postgres.Postgres(place, self.executor)
        self.engine = self._backend.engine
        self._loop = asyncio.get_running_loop()
        self._writes: SimpleQueue[_Write | None] = SimpleQueue()
        self.linger: Callable[[], float] = lambda: 0
        """How long a write may wait for others to share its commit."""
        self._gathered: list[_Write] = []
        self._unfinished = 0
        self._commit_seconds = 0.0
        self._writer = threading.Thread(target=self._write_batches, name="database", daemon=True)
        self._writer.start()

    def write(self, work: Callable[[Transaction], T]) -> asyncio.Future[T]:
        """`work` may be called again after a rollback, so it puts other effects in `Transaction.effects`."""
        write = _Write(work, self._loop.create_future())
        if not self._gathered:
            self._loop.call_later(self.linger(), self._submit)
        self._gathered.append(write)
        return write.future

    def _submit(self) -> None:
        writes, self._gathered = self._gathered, []
        # Waking a thread twice takes as long as a commit to a fast disk, so a lone write is made in place.
        is_alone = len(writes) == 1 and not self._unfinished and self.engine.pool.checkedin()  # type: ignore[attr-defined]
        if is_alone and not self.server and self._commit_seconds < QUICK_COMMIT_SECONDS:
            _deliver(self._timed_commit(writes))
            return
        self._unfinished += len(writes)
        for write in writes:
            self._writes.put(write)

    def _finish(self, batch: list[_Written]) -> None:
        self._unfinished -= len(batch)
        _deliver(batch)

    def _timed_commit(self, batch: list[_Write]) -> list[_Written]:
        began = time.perf_counter()
        written = self._commit(batch)
        self._commit_seconds += (time.perf_counter() - began - self._commit_seconds) / 8
        return written

    async def read(self, work: Callable[[sa.Connection], T], *, is_small: bool = False) -> T:
        """Several queries, or large ones, on one consistent view."""

        def on_snapshot() -> T:
            with self._backend.snapshot() as connection:
                return work(connection)

        return await off_loop_unless(is_small and not self.server, on_snapshot)

    def rows(self, statement: sa.Executable, values: Any = None) -> list[Row]:
        """A small indexed query, on the event loop. A reader waits for no lock."""
        return self._backend.rows(statement, values)

    def settle(self, name: str, value: str) -> str:
        """The value of a setting, which is this one if it had none. It blocks, so it is for start-up."""
        stored = sa.select(settings.c.value).where(settings.c.name == name)

        def write(connection: sa.Connection) -> str:
            if connection.scalar(stored) is None:
                connection.execute(settings.insert(), {"name": name, "value": value})
            return str(connection.scalar(stored))

        return str(rows[0].value) if (rows := self.rows(stored)) else self._backend.transact(write)

    async def close(self) -> None:
        if self.server:
            self.server.stop_waiting()
        self._submit()
        self._writes.put(None)
        await asyncio.to_thread(self._writer.join)
        self._backend.close()

    def _write_batches(self) -> None:
        while True:
            taken = [self._writes.get()]
            while len(taken) < LARGEST_BATCH and not self._writes.empty():
                taken.append(self._writes.get())
            if batch := [write for write in taken if write]:
                self._loop.call_soon_threadsafe(self._finish, self._timed_commit(batch))
            if len(batch) < len(taken):
                return

    def _commit(self, batch: list[_Write]) -> list[_Written]:
        written: list[_Written] = []

        def work(connection: sa.Connection) -> list[_Written]:
            written.clear()
            together: Together = defaultdict(list)
            known: dict[Hashable, Any] = {}
            put_off: PutOff = defaultdict(list)
            for write in batch:
                transaction = Transaction(connection, together, known, put_off)
                written.append(_Written(write.future, write.work(transaction), None, transaction.effects))
            _catch_up(connection, put_off)
            for write_all, items in together.items():
                write_all(connection, items)
            return list(written)

        try:
            return self._backend.transact(work)
        except Exception as error:
            if len(batch) == 1 or isinstance(error, OutageError):
                return [_Written(write.future, error=error) for write in batch]
        # The write that failed is tried alone, and those on each side of it still share a commit.
        at = min(len(written), len(batch) - 1)
        parts = batch[:at], batch[at : at + 1], batch[at + 1 :]
        return [each for part in parts if part for each in self._commit(part)]


def _deliver(batch: list[_Written]) -> None:
    for written in batch:
        for effect in written.effects:
            try:
                effect()
            except Exception:  # The commit stands, and the rest of its writes must hear so.
                logger.exception("What follows from a commit failed")
        if written.future.cancelled():
            continue
        if written.error:
            written.future.set_exception(written.error)
        else:
            written.future.set_result(written.result)
