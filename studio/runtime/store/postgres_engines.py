"""Connections to PostgreSQL, and which of their errors pass with time."""

from typing import Any, TypeVar

import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer, PQGen
from psycopg.types.string import StrDumperUnknown

from studio.errors import InvalidError

T = TypeVar("T")

# So that a host that vanishes without closing its sockets is noticed in seconds.
_SOCKET = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
    "application_name": "agent-studio",
}
# Lost connections, deadlocks, a lack of resources, lock timeouts, shutdowns, and a primary turned standby.
_PASSING_STATES = ("08", "40", "53", "55P03", "57", "58", "25P03", "25006")


def parse_url(text: str) -> sa.URL:
    """The refusal does not quote it, since it may hold a password."""
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.drivername not in ("postgres", "postgresql") or "@" in (url.host or ""):
        form = "postgresql://USER:PASSWORD@HOST:PORT/NAME"
        raise InvalidError("invalid_database", f"Write the database as {form}, with %40 for an @ in a part.")
    query = {**_SOCKET, **url.query, "client_encoding": "utf8"}
    return url.set(drivername="postgresql+psycopg", query=query)


def engine_for(url: sa.URL, settings: dict[str, str], patience: float | None, **options: Any) -> sa.Engine:
    """A statement that has no answer after `patience` seconds loses its connection."""
    engine = sa.create_engine(url, hide_parameters=True, **options)

    @sa.event.listens_for(engine, "do_connect")
    def connect(dialect: object, record: object, arguments: Any, keywords: Any) -> _Connection:
        connection = _Connection.connect(*arguments, **keywords)
        connection.patience = patience
        connection.adapters.register_dumper(str, _TextDumper)
        for setting in settings.items():
            connection.execute("SELECT set_config(%s, %s, false)", setting)
        connection.commit()
        return connection

    return engine


def will_pass(error: sa.exc.DBAPIError) -> bool:
    state = getattr(error.orig, "sqlstate", None) or ""
    could_not_connect = error.statement is None and isinstance(error, sa.exc.OperationalError)
    return error.connection_invalidated or could_not_connect or state.startswith(_PASSING_STATES)


class _Connection(psycopg.Connection[Any]):
    patience: float | None = None

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        """The server's own statement timeout is no help when the server is what hangs."""
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.OperationalError:
            if self.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                self.pgconn.finish()
            raise


class _TextDumper(StrDumperUnknown):
    """Text cannot hold NUL. Run data is JSON, which escapes it, so only a malformed name or id is altered."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))
