"""SQLite, in WAL mode with full sync."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from studio.errors import StudioError
from studio.runtime.store.backend import Row
from studio.runtime.store.schema import migrate

T = TypeVar("T")


class Sqlite:
    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        # DBOS shares this engine. Writers queue for its one connection, where SQLite would make them poll.
        self.engine = _engine(path, pool_size=1, max_overflow=0, pool_timeout=120)
        self._readers = _engine(path, pool_size=4, max_overflow=-1)
        try:
            self.transact(migrate)
        except sa.exc.DatabaseError as error:
            raise StudioError("unreadable_database", f"{path} cannot be opened: {error.orig}.") from None
        self._quick = self._readers.connect()

    def transact(self, work: Callable[[sa.Connection], T]) -> T:
        with self.engine.begin() as connection:
            # The driver would begin at the first change, which leaves the reads before it unprotected.
            _driver(connection).execute("BEGIN IMMEDIATE")
            return work(connection)

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        with self._readers.connect() as connection:
            _driver(connection).execute("BEGIN")
            yield connection

    def rows(self, statement: sa.Executable, values: Any) -> list[Row]:
        return list(self._quick.execute(statement, values).all())

    def close(self) -> None:
        self._quick.close()
        self._readers.dispose()
        self.engine.dispose()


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
