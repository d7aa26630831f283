"""SQLite, without holding up the event loop.

Writes are made one after another, by one thread. Whatever is waiting when it becomes free goes into one
transaction, so that many runs share a sync to disk, and none is told of success before that sync.
"""

import asyncio
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import sqlalchemy as sa

from studio.errors import StudioError
from studio.runtime.off_loop import off_loop_unless
from studio.runtime.store.schema import SCHEMA_VERSION, metadata, version

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]
LARGEST_BATCH = 256
QUICK_COMMIT_SECONDS = 0.003


Together = defaultdict[Callable[[sa.Connection, list[Any]], None], list[Any]]


@dataclass
class Transaction:
    connection: sa.Connection
    together: Together
    """Items to write in one go, by the function that does it, after every write that shares this commit."""
    effects: list[Callable[[], object]] = field(default_factory=list)
    """Called on the event loop, once the transaction has committed."""

    def execute(self, statement: sa.Executable, values: Any = None) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, values)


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
    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        # DBOS shares this engine. Writers queue for its one connection, where SQLite would make them poll.
        self.engine = _engine(path, pool_size=1, max_overflow=0, pool_timeout=120)
        self._readers = _engine(path, pool_size=4, max_overflow=-1)
        self._migrate(path)
        self._quick = self._readers.connect()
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
        if is_alone and self._commit_seconds < QUICK_COMMIT_SECONDS:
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
            with self._readers.connect() as connection:
                _driver(connection).execute("BEGIN")
                return work(connection)

        return await off_loop_unless(is_small, on_snapshot)

    def rows(self, statement: sa.Executable, values: Any = None) -> list[Row]:
        """A small indexed query, on the event loop. A reader waits for no lock."""
        return list(self._quick.execute(statement, values).all())

    async def close(self) -> None:
        self._submit()
        self._writes.put(None)
        await asyncio.to_thread(self._writer.join)
        self._quick.close()
        self._readers.dispose()
        self.engine.dispose()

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
        try:
            with self._immediate() as connection:
                written = []
                together: Together = defaultdict(list)
                for write in batch:
                    transaction = Transaction(connection, together)
                    written.append(_Written(write.future, write.work(transaction), None, transaction.effects))
                for write_all, items in together.items():
                    write_all(connection, items)
                return written
        except Exception as error:
            if len(batch) == 1:
                return [_Written(batch[0].future, error=error)]
        return [written for write in batch for written in self._commit([write])]

    @contextmanager
    def _immediate(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            # The driver would begin at the first change, which leaves the reads before it unprotected.
            _driver(connection).execute("BEGIN IMMEDIATE")
            yield connection

    def _migrate(self, path: Path) -> None:
        try:
            with self._immediate() as connection:
                if not sa.inspect(connection).has_table(version.name):
                    # As the migrations would leave it, without the time that importing Alembic takes.
                    metadata.create_all(connection)
                    version.create(connection)
                    connection.execute(version.insert(), {"version_num": SCHEMA_VERSION})
                elif connection.scalar(version.select()) != SCHEMA_VERSION:
                    from studio.runtime.store.migrations.upgrade import upgrade

                    upgrade(connection)
        except sa.exc.DatabaseError as error:
            raise StudioError("unreadable_database", f"{path} cannot be opened: {error.orig}.") from None


def _deliver(batch: list[_Written]) -> None:
    for written in batch:
        for effect in written.effects:
            effect()
        if written.future.cancelled():
            continue
        if written.error:
            written.future.set_exception(written.error)
        else:
            written.future.set_result(written.result)


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def _engine(path: Path, **pool: int) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"}, **pool)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
