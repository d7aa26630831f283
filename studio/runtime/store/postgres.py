"""PostgreSQL, which many servers share.

Each write transaction begins by taking one advisory lock, so the ledger has one writer at a time, as it has
on SQLite. The same statement updates the process's row in `executors`. That is its heartbeat, and also
numbers the commit, which settles whether one whose answer was lost took effect.
"""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import sqlalchemy as sa

from studio.errors import UnavailableError
from studio.runtime.store.backend import Row
from studio.runtime.store.outage import RETRY_SECONDS, OutageError
from studio.runtime.store.postgres_engines import engine_for, parse_url, will_pass
from studio.runtime.store.schema import migrate
from studio.runtime.store.tables import executors

T = TypeVar("T")

WRITE_LOCK = 0x53747564
LOOP_PATIENCE = 3
READ_PATIENCE = 30
LONGEST_STEADY_GAP = 5
_UNFREEZING = {"idle_in_transaction_session_timeout": "5s"}
logger = logging.getLogger(__name__)

_LOCK = sa.text(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
_LOCK_AND_MARK = sa.text(f"""
    INSERT INTO executors (id, state, seen_at, commits)
    SELECT :id, 'alive', extract(epoch FROM clock_timestamp()), :commits
    FROM pg_advisory_xact_lock({WRITE_LOCK})
    ON CONFLICT (id) DO UPDATE SET state = 'alive', seen_at = excluded.seen_at, commits = excluded.commits
""")
# The idle timeout does not run for a client that froze halfway through sending or reading a statement.
_EVICT = sa.text(f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objid = {WRITE_LOCK} AND granted AND datname = current_database()
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '5 seconds'
""")


class Postgres:
    def __init__(self, address: str, executor: str) -> None:
        url = parse_url(address)
        self._last_outage = -math.inf
        self.last_turn = self._steady_since = time.monotonic()
        self._executor = executor
        self._is_this = executors.c.id == executor
        self._commits = 0
        self._closing = threading.Event()
        self.engine = engine_for(url, _UNFREEZING, None, pool_size=4, max_overflow=4, pool_pre_ping=True)
        self._writer = engine_for(
            url, {**_UNFREEZING, "lock_timeout": "7s"}, None, isolation_level="READ COMMITTED"
        )
        self._readers = engine_for(
            url,
            {"idle_in_transaction_session_timeout": "60s", "default_transaction_read_only": "on"},
            READ_PATIENCE,
            isolation_level="REPEATABLE READ",
            pool_size=4,
            max_overflow=4,
            pool_pre_ping=True,
        )
        self._for_loop = engine_for(url, {}, LOOP_PATIENCE, isolation_level="AUTOCOMMIT")
        try:
            with self._writer.begin() as connection:
                connection.execute(sa.text("SET LOCAL lock_timeout = 0"))  # Another may be migrating.
                connection.execute(sa.text("SET LOCAL idle_in_transaction_session_timeout = '30s'"))
                connection.execute(_LOCK)
                migrate(connection)
            self._quick: sa.Connection | None = self._for_loop.connect()
        except sa.exc.DBAPIError as error:
            self._writer.dispose()
            message = f"The database cannot be opened: {' '.join(str(error.orig).split())}"
            raise UnavailableError("unreadable_database", message) from None

    def steady_for(self) -> float:
        """For how long this process has had its turns at the lock, and so any other could have."""
        now = time.monotonic()
        is_stalled = now - self.last_turn > LONGEST_STEADY_GAP
        return 0 if is_stalled else now - max(self._steady_since, self._last_outage)

    def was_away(self, seconds: float) -> bool:
        """Whether it could not be reached at some time in the last `seconds`."""
        return self._quick is None or time.monotonic() - self._last_outage < seconds

    def transact(self, work: Callable[[sa.Connection], T]) -> T:
        self._commits += 1
        in_doubt: list[T] = []

        def attempt() -> T:
            with self._writer.begin() as connection:
                if in_doubt:
                    connection.execute(_LOCK)  # Once we have it, the lost transaction has ended.
                    marked = connection.scalar(sa.select(executors.c.commits).where(self._is_this))
                    if marked == self._commits:
                        return in_doubt[0]
                    in_doubt.clear()
                connection.execute(_LOCK_AND_MARK, {"id": self._executor, "commits": self._commits})
                self._note_turn()
                in_doubt.append(work(connection))
                return in_doubt[0]

        while True:
            try:
                return attempt()
            except sa.exc.DBAPIError as error:
                if not will_pass(error):
                    raise
                self._recover_from(error)

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        self._require_quick()
        try:
            with self._readers.connect() as connection:
                yield connection
        except sa.exc.TimeoutError:
            raise OutageError from None
        except sa.exc.DBAPIError as error:
            if will_pass(error):
                raise OutageError from None
            raise

    def rows(self, statement: sa.Executable, values: Any) -> list[Row]:
        connection = self._require_quick()
        try:
            return list(connection.execute(statement, values).all())
        except sa.exc.DBAPIError as error:
            if not will_pass(error):
                raise
            logger.warning("The database does not answer: %s", " ".join(str(error.orig).split()))
        self._quick, self._last_outage = None, time.monotonic()
        connection.invalidate()
        connection.close()
        threading.Thread(target=self._reconnect, name="reconnect", daemon=True).start()
        raise OutageError

    def stop_waiting(self) -> None:
        """From now on, a write fails if the database is away."""
        self._closing.set()

    def close(self) -> None:
        leave = executors.update().where(self._is_this).values(state="left")
        with contextlib.suppress(OutageError):  # Its heartbeat expires instead.
            if self._commits:
                self.transact(lambda connection: connection.execute(leave).rowcount)
        if self._quick:
            self._quick.close()
        for engine in (self.engine, self._writer, self._readers, self._for_loop):
            engine.dispose()

    def _note_turn(self) -> None:
        now = time.monotonic()
        if now - self.last_turn > LONGEST_STEADY_GAP:
            self._steady_since = now
        self.last_turn = now

    def _recover_from(self, error: sa.exc.DBAPIError) -> None:
        self._last_outage = time.monotonic()
        if getattr(error.orig, "sqlstate", None) == "55P03":
            with contextlib.suppress(sa.exc.DBAPIError), self._writer.begin() as connection:
                connection.execute(_EVICT)
        else:
            self._writer.dispose()  # The address may lead to another server by now.
        if self._closing.wait(RETRY_SECONDS):
            raise OutageError from None

    def _require_quick(self) -> sa.Connection:
        """While it is lost, reads fail at once, and the event loop never waits to connect."""
        if (connection := self._quick) is None:
            raise OutageError
        return connection

    def _reconnect(self) -> None:
        while not self._closing.is_set():
            try:
                connection = self._for_loop.connect()
            except sa.exc.DBAPIError:
                self._closing.wait(RETRY_SECONDS)
            else:
                self._quick, self._last_outage = connection, time.monotonic()
                logger.warning("The database answers again.")
                return
